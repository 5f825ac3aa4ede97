/* Threads that leave the kernel while the rest of their block waits at a barrier. */
#include "analysis/rules/leavers.h"

/* What shows that the threads which stay needed the leavers, or NULL. */
static const struct conviction *find_harm(const struct lint *lint)
{
    vec_each (conviction, &lint->evidence->convictions)
        if (conviction->fault.approximation & EARLY_EXIT &&
            (conviction->fault.kind == FAULT_UNWRITTEN || family_of(&conviction->fault) == FAMILY_COUNT))
            return conviction;
    return NULL;
}

static void report(struct lint *lint, const struct conviction *exit, const struct conviction *harm)
{
    const struct fault *fault = &exit->fault;
    struct diagnostic *diagnostic =
        lint_report(lint, fault->op->site, "some threads have left the kernel before this barrier");
    explain_parting(lint, diagnostic, exit, volume(exit->trial->shape.cta));
    const char *sequel = "";
    if (harm && harm->fault.kind == FAULT_UNWRITTEN) {
        lint_relate(lint, diagnostic, harm->fault.op->site, ROLE_ACCESS, "what they would have written is read here");
        sequel = arena_printf(lint->arena, ", and %s reads %s, which nothing has written",
                              thread_name(lint, harm, harm->fault.thread), byte_name(lint, &harm->fault));
    } else if (harm) {
        lint_relate(lint, diagnostic, harm->fault.op->site, ROLE_BARRIER, "the rest wait for them here");
    }
    if (harm || lint->arch < INDEPENDENT_SCHEDULING_ARCH)
        diagnostic->level = LEVEL_WARNING;
    add_witness(lint, diagnostic, exit, "%s waits here after %s has left%s", thread_name(lint, exit, fault->thread),
                thread_name(lint, exit, fault->other_thread), sequel);
    diagnostic->remedy = REMEDY_MOVED_BARRIER;
    diagnostic->help = "keep those threads until the last barrier, and put the condition on their work instead";
}

/* Every later barrier misses the same threads, so only the first is reported. */
static void check(struct lint *lint)
{
    convictions_each (conviction, lint, FAULT_BARRIER_AFTER_EXIT) {
        if (only_leaves(lint->kernel, &conviction->fault) && !is_reported(lint, &conviction->fault)) {
            report(lint, conviction, find_harm(lint));
            return;
        }
    }
}

const struct rule rule_exit_before_barrier = {
    .id = "exit-before-barrier",
    .group = RULES_BARRIERS,
    .level = LEVEL_NOTE,
    .summary = "Some threads leave the kernel while the rest wait at a later barrier.",
    .why = "A barrier waits only for threads that have not left, so an early `return`, or a barrier inside a last "
           "`if`, is only noted. It is a warning where it does harm: the rest read what the leavers would have "
           "written, or wait for them in another way, or the target is before sm_70.",
    .silent_on = "Whole blocks that leave; failed assertions and traps; barriers with a thread count.",
    .bad = "if (i >= n)\n"
           "    return;\n"
           "tile[t] = in[i];\n"
           "__syncthreads();",
    .fixed = "tile[t] = i < n ? in[i] : 0;\n"
             "__syncthreads();\n"
             "if (i >= n)\n"
             "    return;",
    .check = check,
};
