/* A block barrier that some threads reach while others carry on without it. */
#include "analysis/rules/barriers/moving_counter.h"
#include "analysis/rules/hangs.h"
#include "analysis/rules/leavers.h"

static void report(struct lint *lint, const struct conviction *conviction)
{
    const struct fault *fault = &conviction->fault;
    struct diagnostic *diagnostic = lint_report(lint, fault->op->site, "only part of the block reaches this barrier");
    bool has_left = fault->kind == FAULT_BARRIER_AFTER_EXIT;
    if (fault->other)
        lint_relate(lint, diagnostic, fault->other->site, has_left ? ROLE_ACCESS : ROLE_BARRIER,
                    has_left ? "the others carry on to here" : "the others wait here instead");
    explain_parting(lint, diagnostic, conviction, volume(conviction->trial->shape.cta));
    relate_waiters(lint, diagnostic, conviction);
    add_witness(lint, diagnostic, conviction, "%s waits here, while %s goes past",
                thread_name(lint, conviction, fault->thread), thread_name(lint, conviction, fault->other_thread));
    diagnostic->remedy = REMEDY_MOVED_BARRIER;
    diagnostic->help = "move the barrier out of the branch, or branch on a value that the whole block shares";
}

static void report_two_arms(struct lint *lint, const struct conviction *conviction)
{
    const struct fault *fault = &conviction->fault;
    struct diagnostic *diagnostic =
        lint_report(lint, fault->op->site,
                    "the warps of a block meet at different barrier instructions, which CUDA leaves undefined");
    diagnostic->level = LEVEL_WARNING;
    lint_relate(lint, diagnostic, fault->other ? fault->other->site : NULL, ROLE_BARRIER, "the other warps wait here");
    explain_parting(lint, diagnostic, conviction, volume(conviction->trial->shape.cta));
    add_witness(lint, diagnostic, conviction, "%s waits here, and %s in the other arm",
                thread_name(lint, conviction, fault->thread), thread_name(lint, conviction, fault->other_thread));
    diagnostic->remedy = REMEDY_MOVED_BARRIER;
    diagnostic->help = "put one barrier where the arms meet, or use `barrier.sync` without `.aligned` in both";
}

static void check(struct lint *lint)
{
    uint32_t before = lint->diagnostics.count;
    vec_each (conviction, &lint->evidence->convictions) {
        const struct fault *fault = &conviction->fault;
        if (is_skipped(lint->kernel, fault) && !is_reported(lint, fault))
            report(lint, conviction);
    }
    convictions_each (conviction, lint, FAULT_BARRIER_IN_TWO_ARMS)
        if (!is_reported(lint, &conviction->fault))
            report_two_arms(lint, conviction);
    if (lint->diagnostics.count == before)
        check_moving_counters(lint);
}

const struct rule rule_divergent_barrier = {
    .id = "divergent-barrier",
    .group = RULES_BARRIERS,
    .level = LEVEL_ERROR,
    .summary =
        "Some threads reach a block barrier while others carry on without it, or reach it another number of times.",
    .why = "The block can hang, or go on before the data that it waits for is written. The finding is a warning if "
           "only some parameters or some data bring it about, or if whole warps meet at barriers in two arms, which "
           "today's hardware lets pass.",
    .silent_on = "Conditions on parameters, on `blockIdx`, on the result of `__syncthreads_or`, on a value broadcast "
                 "through shared memory or loaded from one address; conditions that mention `threadIdx` yet agree "
                 "across the block; named barriers that whole warps reach; `barrier.sync` without `.aligned` on both "
                 "arms, from sm_70 on; threads that only leave, which is `exit-before-barrier`.",
    .bad = "if (i < n) {\n"
           "    tile[t] = in[i];\n"
           "    __syncthreads();\n"
           "}\n"
           "out[i] = tile[0];",
    .fixed = "if (i < n)\n"
             "    tile[t] = in[i];\n"
             "__syncthreads();\n"
             "out[i] = tile[0];",
    .refutes = 1 << PROPERTY_CONVERGENCE,
    .check = check,
};
