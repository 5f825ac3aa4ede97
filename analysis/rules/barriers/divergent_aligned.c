/* An instruction that a whole warp or warpgroup must run together, and that part of one skips. */
#include "analysis/rules/witness.h"

static void check(struct lint *lint)
{
    convictions_each (conviction, lint, FAULT_GROUP_INCOMPLETE) {
        const struct fault *fault = &conviction->fault;
        if (is_reported(lint, fault))
            continue;
        bool by_warp = op_group(fault->op) == GROUP_WARP;
        struct diagnostic *diagnostic =
            lint_report(lint, fault->op->site, "only part of a %s runs this `%s`", by_warp ? "warp" : "warpgroup",
                        mnemonic_info(fault->op->mnemonic)->spelling);
        explain_parting(lint, diagnostic, conviction, by_warp ? WARP_SIZE : WARPGROUP_WARPS * WARP_SIZE);
        add_witness(lint, diagnostic, conviction, "%s runs it without %s", thread_name(lint, conviction, fault->thread),
                    thread_name(lint, conviction, fault->other_thread));
        diagnostic->help =
            by_warp ? "test the warp's index, not the thread's, and guard only the loads and stores by thread"
                    : "test the warpgroup's index, and guard only the loads and stores more finely";
    }
    convictions_each (conviction, lint, FAULT_BRANCH_NOT_UNIFORM) {
        const struct fault *fault = &conviction->fault;
        struct diagnostic *diagnostic = lint_report(lint, block_branch(lint->kernel, fault->divergence.branch),
                                                    "the lanes of a warp go different ways at a `.uni` branch");
        explain_parting(lint, diagnostic, conviction, WARP_SIZE);
        add_witness(lint, diagnostic, conviction, "%s and %s disagree", thread_name(lint, conviction, fault->thread),
                    thread_name(lint, conviction, fault->other_thread));
        diagnostic->help = "drop `.uni`, or branch on a value that the whole warp shares";
    }
}

const struct rule rule_divergent_aligned = {
    .id = "divergent-aligned",
    .group = RULES_BARRIERS,
    .level = LEVEL_ERROR,
    .summary = "Part of a warp or warpgroup skips an `.aligned` instruction, or a warp splits at `bra.uni`.",
    .why = "`mma`, `wmma`, `ldmatrix`, `stmatrix` and `wgmma` spread one matrix over the registers of all their "
           "threads. If some are missing, the result is undefined and the warp can hang.",
    .silent_on = "Conditions on the index of the warp, or of the warpgroup; a product in a loop that strides by lane "
                 "up to a parameter, which is taken to be a whole number of tiles.",
    .bad = "if (threadIdx.x / 2 < rows)\n"
           "    wmma::mma_sync(c, a, b, c);",
    .fixed = "if (threadIdx.x / 32 * 16 < rows)\n"
             "    wmma::mma_sync(c, a, b, c);",
    .refutes = 1 << PROPERTY_CONVERGENCE,
    .check = check,
};
