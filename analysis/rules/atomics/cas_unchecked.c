/* A read-modify-write by compare-and-swap that does not find out whether it succeeded. */
#include "analysis/facts/conditions.h"
#include "analysis/facts/spins.h"
#include "analysis/facts/uses.h"
#include "analysis/ir/walk.h"
#include "analysis/rules/atomics/cas_loops.h"

enum { NEARBY = 32 }; /* accesses */

static const char old_value_help[] = "it returns the old value: it succeeded if that equals the expected value";

/* Someone else can test it: a caller, a reader of the memory that it went to, or the host, given both values. */
static bool may_be_tested(struct lint *lint, const struct swap *swap)
{
    const struct function *function = lint->kernel->function;
    use_set fate = uses_of(lint->facts)->fate[swap->result];
    if (!function->is_entry || function->is_listing || fate & (USE_DECIDES | USE_ESCAPES) ||
        is_examined(lint, swap->result))
        return true;
    const struct accesses *all = &lint->facts->accesses;
    uint32_t own = access_id(lint->facts, swap->access);
    for (uint32_t i = own > NEARBY ? own - NEARBY : 0; fate & USE_LEAVES && i < all->count && i < own + NEARBY; i++)
        vec_each (element, &all->items[i].data)
            if (all->items[i].kind == ACCESS_WRITE && *element == swap->expected)
                return true;
    return false;
}

/* The last of a bounded number of attempts, or one in a loop that goes by what it finds at the location. */
static bool is_one_of_several_attempts(struct lint *lint, const struct swap *swap)
{
    const struct kernel *kernel = lint->kernel;
    block_id block = swap->access->op->block;
    const struct loop *loop = block_loop(kernel, block);
    vec_each (controller, &kernel->controllers[loop ? loop->header : block]) {
        struct reads tested = reads_behind(lint, swap, kernel->blocks[*controller].selector);
        vec_each (read, &tested)
            if (access_is_cas(*read) || (loop && loop_contains(loop, *controller)))
                return true;
    }
    struct neighbours near = accesses_near(swap->location, swap->access);
    vec_each (other, &near) {
        const struct loop *later = block_loop(kernel, (*other)->op->block);
        if (access_is_cas(*other) && *other > swap->access && !loop_contains(later, block) &&
            (*other)->op->site->insn->loc == swap->access->op->site->insn->loc)
            return true;
    }
    return false;
}

/* The constant that a test holds a value equal to, or NULL. */
static const struct value *tested_constant(const struct kernel *kernel, value_id predicate, value_id value)
{
    const struct value *test = kernel_value(kernel, predicate);
    if (test->kind != VALUE_EQ || before_resizing(kernel, test->args[0]) != before_resizing(kernel, value))
        return NULL;
    const struct value *constant = kernel_value(kernel, test->args[1]);
    return constant->kind == VALUE_CONSTANT ? constant : NULL;
}

/* The test of `while (!atomicCAS(..))`, if the result has no other use. */
static value_id test_as_flag(struct lint *lint, const struct swap *swap)
{
    const struct kernel *kernel = lint->kernel;
    const struct uses *uses = uses_of(lint->facts);
    const struct op *op = swap->access->op;
    const struct loop *loop = block_loop(kernel, op->block);
    struct ids users = uses->users[swap->result];
    const struct value *constant = users.count == 1 ? tested_constant(kernel, users.items[0], swap->result) : NULL;
    if (!constant || constant->number > 1 || swap->desired == swap->expected ||
        !(swap->modifies || (loop && !changes_in(kernel, swap->access->address, loop))))
        return NO_VALUE;
    return users.items[0];
}

static bool writes_nothing_else(const struct lint *lint, const struct loop *loop, const struct access *attempt)
{
    for (block_id block = loop->header; block <= loop->last; block++) {
        struct op_span ops = block_ops(lint->kernel, block);
        vec_each (op, &ops)
            if (op != attempt->op && op->effect != EFFECT_HINT && op->effect != EFFECT_FENCE)
                return false;
    }
    return true;
}

/* The write after the loop that puts back what the attempt expects, or NULL. */
static const struct access *find_release(const struct lint *lint, const struct loop *loop, const struct access *attempt,
                                         uint64_t unlocked)
{
    struct neighbours near = accesses_near(location_of(lint->facts, attempt), attempt);
    vec_each (other, &near)
        if ((*other)->op->block > loop->last && (*other)->data.count &&
            value_is_constant(&lint->kernel->values, *vec_last(&(*other)->data), unlocked))
            return *other;
    return NULL;
}

/* A wait for a lock that goes on when the swap of two constants succeeds, and ends when it fails. */
static void check_lock(struct lint *lint, const struct loop *loop)
{
    const struct kernel *kernel = lint->kernel;
    struct spin spin = classify_loop(lint->facts, loop);
    const struct access *attempt = spin.read;
    if (spin.kind != SPIN_POLL || !access_is_cas(attempt) || !writes_nothing_else(lint, loop, attempt))
        return;
    const struct value *expected = kernel_value(kernel, attempt->data.items[0]);
    struct ids ways = kernel->cfg.successors[spin.exit];
    struct condition stays = edge_condition(kernel, spin.exit, ways.items[loop_contains(loop, ways.items[1])]);
    const struct value *tested = tested_constant(kernel, stays.predicate, attempt->op->results.first);
    if (!tested || expected->kind != VALUE_CONSTANT ||
        value_is_constant(&kernel->values, attempt->data.items[1], expected->number) ||
        (tested->number == expected->number) != stays.holds)
        return;
    const struct access *release = find_release(lint, loop, attempt, expected->number);
    if (!release)
        return;
    struct diagnostic *diagnostic = lint_report(
        lint, attempt->op->site, "the wait for this lock ends when it fails to take it, so it keeps nobody out");
    lint_relate(lint, diagnostic, value_site(kernel, stays.predicate), ROLE_BRANCH, "the test is here");
    lint_relate(lint, diagnostic, release->op->site, ROLE_ACCESS, "the lock is released here");
    diagnostic->section_end = release->op->site;
    diagnostic->help = old_value_help;
}

static void check(struct lint *lint)
{
    vec_each (loop, &lint->kernel->loops)
        if (lint->kernel->uses[OP_ATOM] && !loop->irreducible)
            check_lock(lint, loop);
    vec_each (swap, &swaps_of(lint)->all) {
        const struct site *site = swap->access->op->site;
        if (swap->bits_test || swap->float_test)
            continue;
        value_id flag_test = swap->desired_test ? NO_VALUE : test_as_flag(lint, swap);
        if (flag_test) {
            struct diagnostic *diagnostic = lint_report(
                lint, site, "the result of this compare-and-swap is tested as if it told success from failure");
            lint_relate(lint, diagnostic, value_site(lint->kernel, flag_test), ROLE_BRANCH, "the test is here");
            diagnostic->help = old_value_help;
            continue;
        }
        if (!swap->modifies && (swap->desired_test || !desired_is_bound(lint, swap)))
            continue;
        if (swap->desired_test) {
            struct diagnostic *diagnostic = lint_report(
                lint, site,
                "the result of this compare-and-swap is tested against the new value, not the expected one");
            lint_relate(lint, diagnostic, value_site(lint->kernel, swap->desired_test), ROLE_BRANCH,
                        "the test is here");
            diagnostic->help = old_value_help;
        } else if (!may_be_tested(lint, swap) && !is_one_of_several_attempts(lint, swap)) {
            struct diagnostic *diagnostic = lint_report(
                lint, site, "the result of this compare-and-swap is never tested, so a failure loses the update");
            lint_relate(lint, diagnostic, swap->behind_expected.items[0]->op->site, ROLE_ORIGIN,
                        "it fails if the location has changed since this read");
            diagnostic->help = "repeat it until it returns the expected value";
        }
    }
}

const struct rule rule_cas_unchecked = {
    .id = "cas-unchecked",
    .group = RULES_ATOMICS,
    .level = LEVEL_WARNING,
    .summary = "The result of a read-modify-write by `atom.cas` is never tested, or is tested against the new value or "
               "as a flag.",
    .why = "A compare-and-swap stores nothing if another thread came first, and says so only by returning something "
           "other than the expected value. Without that test the update is lost. With a test against the new value, "
           "a success is taken for a failure and the update is made again. `while (!atomicCAS(lock, 0, 1))` lets a "
           "thread in just when another holds the lock.",
    .silent_on = "Set-once from a constant; helping a linked structure along, where a failure means that another "
                 "thread has done the work; a result that is handed on with the expected value.",
    .bad = "unsigned seen = *bits;\n"
           "atomicCAS(bits, seen, seen ^ bit);",
    .fixed = "do seen = *(volatile unsigned *)bits;\n"
             "while (atomicCAS(bits, seen, seen ^ bit) != seen);",
    .check = check,
};
