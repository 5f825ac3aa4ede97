/* A second load of a location that stands in for the value which a compare-and-swap validates. */
#include "analysis/facts/linear.h"
#include "analysis/facts/uses.h"
#include "analysis/ir/walk.h"
#include "analysis/rules/atomics/cas_loops.h"
#include "analysis/rules/atomics/cas_paths.h"

enum { MAX_CHECKS = 8, NEARBY = 64 /* accesses */ };

static const char second_load_message[] =
    "the new value is computed from a second load, not from the value that is validated";
static const char one_load_help[] = "load the location once for each attempt, and use that value for both operands";

struct search_for_reloads {
    struct lint *lint;
    const struct swap *swap;
    struct map *reported; /* loads */
};

/* NULL if the load is reported already: the copies of an unrolled swap all lead to it. */
static struct diagnostic *report(struct search_for_reloads *search, const struct access *load, const char *message,
                                 const char *help)
{
    struct lint *lint = search->lint;
    if ((*map_slot(lint->arena, search->reported, access_id(lint->facts, load)))++)
        return NULL;
    struct diagnostic *diagnostic = lint_report(lint, load->op->site, "%s", message);
    lint_relate(lint, diagnostic, search->swap->access->op->site, ROLE_ACCESS, "the compare-and-swap is here");
    diagnostic->help = help;
    return diagnostic;
}

static bool precedes(const struct kernel *kernel, const struct op *first, const struct op *second)
{
    return first < second && dominates(&kernel->dominators, first->block, second->block);
}

/* Whether a load supplies a later write of the location, or does no more than decide whether to make one. */
static bool begins_update(struct search_for_reloads *search, const struct access *load, bool or_decides)
{
    struct lint *lint = search->lint;
    struct neighbours near = accesses_near(search->swap->location, load);
    vec_each (other, &near) {
        if (!access_writes(*other) || !(*other)->data.count)
            continue;
        struct reads reads = reads_behind(lint, search->swap, (*other)->data.items[0]);
        if (reads_include(&reads, load) || (or_decides && precedes(lint->kernel, load->op, (*other)->op)))
            return true;
    }
    return false;
}

/* Whether the location is polled, from this load on, in a loop that the swap is not in. */
static bool begins_wait(struct search_for_reloads *search, const struct access *load)
{
    const struct kernel *kernel = search->lint->kernel;
    struct neighbours near = accesses_near(location_of(search->lint->facts, load), load);
    vec_each (poll, &near) {
        const struct op *op = (*poll)->op;
        if (!loop_contains(block_loop(kernel, op->block), search->swap->access->op->block) &&
            (*poll)->kind == ACCESS_READ && op_fate(uses_of(search->lint->facts), op) & USE_DECIDES &&
            (*poll == load || precedes(kernel, load->op, op)))
            return true;
    }
    return false;
}

/* After a barrier, a ticket or a flag, the location may well have its final value. */
static bool waits_for_others(struct lint *lint, const struct op *op)
{
    const struct access *access = op_access(lint->facts, op);
    if (op->effect == EFFECT_ATOMIC || op->effect == EFFECT_LOAD)
        return access && access->order != ORDER_WEAK && op_fate(uses_of(lint->facts), op) & USE_DECIDES;
    return op->effect == EFFECT_BARRIER || op->effect == EFFECT_CLUSTER_BARRIER || op->effect == EFFECT_MBARRIER ||
           op->effect == EFFECT_UNKNOWN || op_opcode(op) == OP_WARP_SYNC;
}

/* A load of one field of the word, as of `tail` where head and tail are swapped as a pair. */
static bool reads_field(const struct kernel *kernel, const struct swap *swap, const struct access *load)
{
    int64_t offset;
    return load && load->kind == ACCESS_READ && load->size < swap->access->size && load->root == swap->access->root &&
           constant_difference(kernel, load->address, swap->access->address, &offset) && offset > 0 &&
           offset < swap->access->size;
}

static bool visit_op_after_success(void *context, const struct op *op)
{
    struct search_for_reloads *search = context;
    const struct access *load = op_access(search->lint->facts, op);
    if (!touches_swapped(search->lint, search->swap, load) && !reads_field(search->lint->kernel, search->swap, load))
        return !waits_for_others(search->lint, op);
    use_set fate = op_fate(uses_of(search->lint->facts), op);
    if (load->kind == ACCESS_READ && fate && !precedes(search->lint->kernel, op, search->swap->access->op) &&
        !begins_update(search, load, fate == USE_DECIDES) && !begins_wait(search, load))
        report(search, load, "the location is loaded again after its compare-and-swap succeeded, and may have changed",
               "use the value that the compare-and-swap returned, or the one that it stored");
    return load->kind == ACCESS_READ;
}

static void check_after_success(struct search_for_reloads *search)
{
    const struct swap *swap = search->swap;
    if (!swap->bits_test && !swap->float_test)
        return;
    struct neighbours near = accesses_near(swap->alias ? swap->alias : swap->location, swap->access);
    bool has_other_load = false;
    vec_each (other, &near)
        has_other_load |= (*other)->kind == ACCESS_READ && !reads_include(&swap->behind_expected, *other);
    const struct accesses *all = &search->lint->facts->accesses;
    uint32_t own = access_id(search->lint->facts, swap->access);
    for (uint32_t i = own + 1; i < all->count && i < own + NEARBY && !has_other_load; i++)
        has_other_load =
            reads_field(search->lint->kernel, swap, &all->items[i]) ||
            (all->items[i].size < swap->access->size && touches_swapped(search->lint, swap, &all->items[i]));
    if (has_other_load)
        visit_after_success(search->lint->kernel, swap->access, swap->retry, visit_op_after_success, search);
}

static const struct access *last_load(const struct reads *reads)
{
    const struct access *last = NULL;
    vec_each (read, reads)
        if ((*read)->kind == ACCESS_READ && (!last || *read > last))
            last = *read;
    return last;
}

/* Whether the code holds the two loads against each other, so that either stands for both. */
static bool are_compared(struct lint *lint, const struct access *a, const struct access *b)
{
    struct ids users = uses_of(lint->facts)->users[a->op->results.first];
    for (uint32_t i = 0; i < users.count && i < MAX_WALK; i++) {
        const struct value *test = kernel_value(lint->kernel, users.items[i]);
        if (test->kind == VALUE_EQ && (test->args[0] == b->op->results.first || test->args[1] == b->op->results.first))
            return true;
    }
    return false;
}

/* The desired value and the expected one come from different reads. Returns whether they do. */
static bool check_operands(struct search_for_reloads *search)
{
    const struct swap *swap = search->swap;
    const struct reads *compared = &swap->behind_expected, *computed = &swap->behind_desired;
    const struct access *a = last_load(compared), *b = last_load(computed);
    if (!a || !b || compared->partial || computed->partial || reads_overlap(compared, computed) ||
        are_compared(search->lint, a, b) || desired_is_bound(search->lint, swap) ||
        desired_is_stale(search->lint, swap))
        return false;
    struct diagnostic *diagnostic =
        report(search, a > b ? a : b,
               a > b ? "the expected value is loaded again after the new value was computed from an earlier load"
                     : second_load_message,
               one_load_help);
    if (diagnostic)
        lint_relate(search->lint, diagnostic, (a > b ? b : a)->op->site, ROLE_ORIGIN, "the first load is here");
    return true;
}

/* The desired value is made from the validated one and from a second load too, as a byte that goes into its word is. */
static void check_mixed_operand(struct search_for_reloads *search)
{
    const struct swap *swap = search->swap;
    const struct access *validated = last_load(&swap->behind_expected);
    struct reads operands = reads_behind(search->lint, swap, swap->desired);
    vec_each (each, &operands) {
        const struct access *load = *each;
        if (load->kind == ACCESS_READ && swap->retry && loop_contains(swap->retry, load->op->block) && validated &&
            !swap->behind_expected.partial && !reads_include(&swap->behind_expected, load) &&
            !are_compared(search->lint, load, validated))
            report(search, load, second_load_message, one_load_help);
    }
}

/* The load that is the expected value as it stands, if the code never looks at it. A masked one is itself a check. */
static const struct access *unexamined_load(struct lint *lint, const struct swap *swap)
{
    const struct access *load = last_load(&swap->behind_expected);
    if (!load || !may_be_copy_of(lint->kernel, swap->expected, load->op->results.first))
        return NULL;
    vec_each (read, &swap->behind_expected)
        if (is_examined(lint, (*read)->op->results.first))
            return NULL;
    return load;
}

/* A test ahead of the loop may only be there to save work. That is sound if doing the update twice does no harm. */
static bool may_be_shortcut(const struct kernel *kernel, const struct swap *swap, block_id branch)
{
    enum value_kind kind = kernel_value(kernel, before_resizing(kernel, swap->desired))->kind;
    bool accumulates = swap->modifies ? kind == VALUE_ADD || kind == VALUE_SUB : swap->behind_desired.count > 0;
    return !accumulates && !(swap->retry && loop_contains(swap->retry, branch));
}

/* A branch on one load decides whether the swap runs, but the swap validates another. */
static void check_guards(struct search_for_reloads *search)
{
    struct lint *lint = search->lint;
    const struct kernel *kernel = lint->kernel;
    const struct swap *swap = search->swap;
    const struct access *load = swap->location->accesses.count > 2 || swap->alias ? unexamined_load(lint, swap) : NULL;
    if (!load)
        return;
    struct walk controllers;
    walk_start(&controllers, swap->access->op->block);
    walk_each (block, &controllers) {
        if (controllers.visited > MAX_CHECKS)
            return;
        walk_add_all(&controllers, kernel->controllers[block]);
        /* What follows a wait does not depend on it for control, but has passed its test all the same. */
        if (kernel->cfg.predecessors[block].count == 1)
            walk_add_all(&controllers, kernel->cfg.predecessors[block]);
        struct reads tested = reads_behind(lint, swap, kernel->blocks[block].selector);
        const struct access *checked = last_load(&tested);
        if (!checked || block == swap->access->op->block || reads_overlap(&tested, &swap->behind_expected) ||
            begins_update(search, checked, false) || may_be_shortcut(kernel, swap, block))
            continue;
        struct diagnostic *diagnostic =
            report(search, load, "the location is loaded again between its check and the compare-and-swap",
                   "load the location once for each attempt, and check the value that the swap expects");
        if (diagnostic)
            lint_relate(lint, diagnostic, checked->op->site, ROLE_ORIGIN, "only this load is checked");
        return;
    }
}

/* An attempt fetches its item by one load, as in `items[*head]`, and has a later load validated. */
static void check_fetches(struct search_for_reloads *search)
{
    struct lint *lint = search->lint;
    const struct swap *swap = search->swap;
    const struct access *load = last_load(&swap->behind_expected);
    if (!load || !swap->retry || !loop_contains(swap->retry, load->op->block))
        return;
    struct neighbours near = accesses_near(swap->location, load);
    vec_each (each, &near) {
        const struct access *first = *each;
        if (first->kind != ACCESS_READ || first->size != load->size || first->op->results.count != 1 ||
            !loop_contains(swap->retry, first->op->block) || !precedes(lint->kernel, first->op, load->op) ||
            !(op_fate(uses_of(lint->facts), first->op) & USE_ADDRESSES) ||
            reads_include(&swap->behind_expected, first) || are_compared(lint, first, load) ||
            begins_update(search, first, false))
            continue;
        struct diagnostic *diagnostic = report(
            search, load, "the expected value is loaded again after an earlier load was used as an index or pointer",
            "load the location once for each attempt, and have the swap expect that value");
        if (diagnostic)
            lint_relate(lint, diagnostic, first->op->site, ROLE_ORIGIN, "the first load is here");
        return;
    }
}

static void check(struct lint *lint)
{
    struct map reported = {0};
    vec_each (swap, &swaps_of(lint)->all) {
        struct search_for_reloads search = {lint, swap, &reported};
        if (!check_operands(&search)) {
            check_guards(&search);
            if (swap->modifies && !desired_is_bound(lint, swap))
                check_mixed_operand(&search);
        }
        check_fetches(&search);
        check_after_success(&search);
    }
}

const struct rule rule_cas_reload = {
    .id = "cas-reload",
    .group = RULES_ATOMICS,
    .level = LEVEL_WARNING,
    .summary =
        "A location that `atom.cas` validates is loaded again, and the new load stands in for the validated value.",
    .why = "A compare-and-swap vouches for one value: the one that it was told to expect. Other threads can change the "
           "location between any two loads, so a load after the loop, between the check and the swap, or for only one "
           "of the two operands can see something else. Two threads then take the same slot, or an update is lost.",
    .silent_on = "Reloading at the top of a retry, if the check is made again on that value; using the value that "
                 "`atom.cas` returned; reading data under a lock; a reload after a barrier; polling the location.",
    .bad = "do seen = *tail;\n"
           "while (atomicCAS(tail, seen, seen + 1) != seen);\n"
           "queue[*tail - 1] = item;",
    .fixed = "do seen = *tail;\n"
             "while (atomicCAS(tail, seen, seen + 1) != seen);\n"
             "queue[seen] = item;",
    .check = check,
};
