/* A wait that cannot end. */
#include "analysis/facts/places.h"
#include "analysis/facts/selection.h"
#include "analysis/facts/spins.h"
#include "analysis/ir/walk.h"
#include "analysis/rules/atomics/cas_loops.h"
#include "analysis/rules/sections.h"

static const char poll_help[] = "poll inside the loop, with a `volatile`, relaxed or acquire load";

static void report_stuck(struct lint *lint, struct spin spin)
{
    const struct site *branch = block_branch(lint->kernel, spin.exit);
    struct diagnostic *diagnostic;
    if (spin.kind == SPIN_PLAIN_LOAD) {
        diagnostic = lint_report(lint, spin.read->op->site,
                                 "the loop waits on a plain load, which the compiler may take out of the loop");
        lint_relate(lint, diagnostic, branch, ROLE_BRANCH, "nothing else can end the loop");
    } else {
        diagnostic = lint_report(lint, branch, "the loop waits on a value that it never changes, so it cannot end");
        if (spin.read)
            lint_relate(lint, diagnostic, spin.read->op->site, ROLE_ORIGIN, "the value is read once, here");
    }
    diagnostic->help = spin.read ? poll_help : "update the tested value inside the loop";
}

static bool block_has_several_threads(const struct lint *lint)
{
    uint32_t threads = most_block_threads(lint->facts, &lint->options->launch);
    if (threads)
        return threads > 1;
    return reads_special(lint->kernel, SPECIAL_TID) || reads_special(lint->kernel, SPECIAL_LANEID);
}

/* Whether the wait is for a turn that an atomic handed out, as with a ticket lock. */
static bool waits_for_ticket(const struct lint *lint, const struct loop *loop, struct spin spin)
{
    const struct kernel *kernel = lint->kernel;
    bool negated;
    value_id predicate = value_split_not(&kernel->values, kernel->blocks[spin.exit].selector, &negated);
    const struct value *test = kernel_value(kernel, predicate);
    for (unsigned i = 0; test->kind == VALUE_EQ && i < 2; i++) {
        const struct access *ticket = value_read(lint->facts, before_resizing(kernel, test->args[i]));
        if (ticket && ticket->kind == ACCESS_ATOMIC && !loop_contains(loop, ticket->op->block) &&
            !(depends_on(lint->facts, ticket->address) & DEPENDS_ON_LANE))
            return true;
    }
    return false;
}

/* Whether it takes a lock, which one lane at most can win. The winner of a lock-free update is done, and leaves. */
static bool takes_lock(const struct lint *lint, const struct loop *loop, const struct access *read)
{
    enum mode mode = read->op->mnemonic->mode;
    vec_each (operand, &read->data)
        if (changes_in(lint->kernel, *operand, loop))
            return false;
    return read->kind == ACCESS_ATOMIC && (mode == MODE_CAS || mode == MODE_EXCH || mode == MODE_OR);
}

/* The write that frees the lock after the loop; NULL if there is none, or if there is one inside. */
static const struct access *release_after(struct lint *lint, const struct loop *loop, const struct access *attempt)
{
    const struct access *release = NULL;
    struct neighbours near = accesses_near(location_of(lint->facts, attempt), attempt);
    vec_each (other, &near) {
        block_id block = (*other)->op->block;
        if (!access_writes(*other) || repeats_attempt(attempt, *other))
            continue;
        if (loop_contains(loop, block))
            return NULL;
        if (!release && block > loop->last)
            release = *other;
    }
    return release;
}

/* Whether two lanes of the first warp come to one lock, as they do to `locks[thread / 8]`. */
static bool lanes_share_lock(const struct lint *lint, const struct access *attempt)
{
    uint32_t threads = lint->options->launch.block.x ? lint->options->launch.block.x : WARP_SIZE;
    struct map wanted = {0};
    for (uint32_t lane = 0; lane < WARP_SIZE && lane < threads; lane++) {
        uint64_t offset;
        if (offset_at_place(lint->facts, attempt, (struct thread_place){lane, threads, 0, 1, 0}, &offset) &&
            (*map_slot(lint->arena, &wanted, offset))++)
            return true;
    }
    return false;
}

static void check_lock(struct lint *lint, const struct loop *loop, struct spin spin)
{
    const struct access *attempt = spin.read;
    dependence_set of_address = depends_on(lint->facts, attempt->address);
    bool is_sure = !(of_address & DEPENDS_ON_LANE) || lanes_share_lock(lint, attempt);
    bool own_lock = !is_sure && !(of_address & DEPENDS_ON_MEMORY);
    if (own_lock || !location_of(lint->facts, attempt) ||
        !(takes_lock(lint, loop, attempt) || waits_for_ticket(lint, loop, spin)))
        return;
    const struct access *release = release_after(lint, loop, attempt);
    if (!release || may_run_in_one_lane(lint->facts, loop->header, attempt->op->guard) ||
        !block_has_several_threads(lint))
        return;
    struct diagnostic *diagnostic =
        lint_report(lint, attempt->op->site, "before sm_70, a warp whose lanes contend for this lock hangs%s",
                    is_sure ? "" : ", unless they all want different locks");
    diagnostic->level = is_sure ? LEVEL_ERROR : LEVEL_WARNING;
    lint_relate(lint, diagnostic, block_branch(lint->kernel, spin.exit), ROLE_BRANCH,
                "the lane that wins waits here for the lanes that lost");
    lint_relate(lint, diagnostic, release->op->site, ROLE_ACCESS, "they wait for this release, after the loop");
    diagnostic->help = "release the lock inside the loop, or let one lane of each warp take it";
}

static void check(struct lint *lint)
{
    vec_each (loop, &lint->kernel->loops) {
        if (loop->irreducible || lint->kernel->blocks[loop->header].doomed)
            continue;
        struct spin spin = classify_loop(lint->facts, loop);
        if (spin.kind == SPIN_REGISTER || spin.kind == SPIN_PLAIN_LOAD)
            report_stuck(lint, spin);
        else if (spin.kind == SPIN_POLL && lint->arch < INDEPENDENT_SCHEDULING_ARCH)
            check_lock(lint, loop, spin);
    }
}

const struct rule rule_spin_deadlock = {
    .id = "spin-deadlock",
    .group = RULES_ATOMICS,
    .level = LEVEL_ERROR,
    .summary = "A loop waits for something that it can never see.",
    .why = "A plain load may be made once, before the loop, and a register that the loop does not write stays as it "
           "is. Before sm_70 there is a third way to hang: a warp has one program counter, so the lane that wins a "
           "lock waits at the end of the loop for the lanes that are waiting for the lock.",
    .silent_on = "`volatile`, relaxed or acquire polling; a fence or a barrier in the loop; a lock that is released "
                 "inside the loop, or that one lane of each warp takes.",
    .bad = "while (*ready == 0) {}",
    .fixed = "cuda::atomic_ref<int> flag(*ready);\n"
             "while (flag.load(cuda::memory_order_acquire) == 0) {}",
    .check = check,
};
