/* A warp that nothing makes rejoin before a barrier, on hardware whose barriers count warps. */
#include "analysis/ir/control.h"
#include "analysis/rules/check.h"

enum { MAX_STRAIGHT_BLOCKS = 8 };

/* The barrier that control comes to from `join` with no branch between, or NULL. */
static const struct op *barrier_at(const struct kernel *kernel, block_id join)
{
    for (unsigned i = 0; i < MAX_STRAIGHT_BLOCKS && join < kernel->cfg.count; i++) {
        struct op_span ops = block_ops(kernel, join);
        vec_each (op, &ops)
            if (op_is_block_barrier(op))
                return op;
        if (ops.count || kernel->cfg.successors[join].count != 1)
            return NULL;
        join = kernel->cfg.successors[join].items[0];
    }
    return NULL;
}

/* The branch around `split` that has an arm out of the kernel, if the barrier is also reached without passing it. */
static block_id leaving_region(const struct kernel *kernel, block_id split, const struct op *barrier)
{
    vec_each (region, &kernel->controllers[split]) {
        bool bypasses = !dominates(&kernel->post_dominators, barrier->block, *region);
        if (bypasses && *region < split && block_join(kernel, *region) > barrier->block &&
            !dominates(&kernel->dominators, *region, barrier->block))
            return *region;
    }
    return NO_NODE;
}

static void check(struct lint *lint)
{
    const struct kernel *kernel = lint->kernel;
    const struct op *reported = NULL;
    for (block_id split = 0; split < kernel->cfg.count && kernel->uses[OP_BARRIER_SYNC]; split++) {
        if (!(depends_on(lint->facts, kernel->blocks[split].selector) & DEPENDS_ON_LANE) ||
            kernel->blocks[split].doomed)
            continue;
        const struct op *barrier = barrier_at(kernel, block_join(kernel, split));
        block_id region = barrier && barrier != reported ? leaving_region(kernel, split, barrier) : NO_NODE;
        if (region == NO_NODE)
            continue;
        reported = barrier;
        struct diagnostic *diagnostic =
            lint_report(lint, barrier->site, "a warp may still be split when it reaches this barrier");
        lint_relate(lint, diagnostic, block_branch(kernel, split), ROLE_BRANCH, "the warp splits here");
        lint_relate(lint, diagnostic, block_branch(kernel, region), ROLE_OTHER,
                    "the other arm of this branch leaves the kernel, so the region has no point at which warps rejoin");
        diagnostic->help = "let that arm reach the barrier too and leave after it, or add a barrier inside the region";
        if (lint->arch >= INDEPENDENT_SCHEDULING_ARCH)
            diagnostic->level = LEVEL_NOTE;
    }
}

const struct rule rule_barrier_reconvergence = {
    .id = "barrier-reconvergence",
    .group = RULES_BARRIERS,
    .level = LEVEL_WARNING,
    .summary =
        "A warp splits inside a region whose other arm leaves the kernel, and its halves meet only at a barrier.",
    .why = "Before sm_70 a barrier counts warps. Nothing makes this warp rejoin first, so part of it passes for the "
           "whole. From sm_70 on the result is right, and the finding is a note.",
    .silent_on = "Structured regions; a plain early return of the whole block.",
    .bad = "if (n > 0) {\n"
           "    if (d == 0)\n"
           "        return;\n"
           "    if (t & 1)\n"
           "        row[t] /= d;\n"
           "}\n"
           "__syncthreads();",
    .fixed = "if (n > 0 && d != 0 && t & 1)\n"
             "    row[t] /= d;\n"
             "__syncthreads();\n"
             "if (d == 0)\n"
             "    return;",
    .check = check,
};
