/* A shuffle, vote or warp barrier whose mask does not fit the lanes that run it. */
#include "analysis/rules/barriers/active_lanes.h"
#include "analysis/rules/witness.h"

#include <inttypes.h>

static void report_outsider(struct lint *lint, const struct conviction *conviction)
{
    const struct fault *fault = &conviction->fault;
    struct diagnostic *diagnostic =
        lint_report(lint, fault->op->site, "a lane runs this `%s` without being in its mask",
                    mnemonic_info(fault->op->mnemonic)->spelling);
    explain_parting(lint, diagnostic, conviction, WARP_SIZE);
    add_witness(lint, diagnostic, conviction, "%s is lane %u, and its mask is 0x%08" PRIx32,
                thread_name(lint, conviction, fault->thread), fault->thread % WARP_SIZE, fault->divergence.mask);
    diagnostic->help = "take the mask from a ballot of the condition that leads here";
}

static void report_absentee(struct lint *lint, const struct conviction *conviction)
{
    const struct fault *fault = &conviction->fault;
    struct diagnostic *diagnostic =
        lint_report(lint, fault->op->site, "the mask of this `%s` names a lane that never arrives",
                    mnemonic_info(fault->op->mnemonic)->spelling);
    if (fault->other)
        lint_relate(lint, diagnostic, fault->other->site, ROLE_BARRIER, "that lane waits here");
    explain_parting(lint, diagnostic, conviction, WARP_SIZE);
    add_witness(lint, diagnostic, conviction, "%s waits with mask 0x%08" PRIx32 " for %s",
                thread_name(lint, conviction, fault->thread), fault->divergence.mask,
                thread_name(lint, conviction, fault->other_thread));
    diagnostic->help = "let the whole warp run it, or name only the lanes that do";
}

static void report_source(struct lint *lint, const struct conviction *conviction)
{
    const struct fault *fault = &conviction->fault;
    struct diagnostic *diagnostic =
        lint_report(lint, fault->op->site, "a shuffle reads from a lane outside its mask, and the result is used");
    lint_relate(lint, diagnostic, fault->undefined.use, ROLE_OTHER, "the undefined value is used here");
    add_witness(lint, diagnostic, conviction, "%s reads from lane %u, which mask 0x%08" PRIx32 " leaves out",
                thread_name(lint, conviction, fault->thread), fault->other_thread % WARP_SIZE, fault->undefined.mask);
    diagnostic->help = "read from a lane in the mask, or widen the mask and let that lane take part";
    if (fault->origin)
        diagnostic->level = LEVEL_WARNING;
}

static void check(struct lint *lint)
{
    check_active_lanes(lint);
    vec_each (conviction, &lint->evidence->convictions) {
        enum fault_kind kind = conviction->fault.kind;
        if (kind == FAULT_OUTSIDE_MASK && !is_reported(lint, &conviction->fault))
            report_outsider(lint, conviction);
        if (kind == FAULT_MASK_INCOMPLETE && !is_reported(lint, &conviction->fault))
            report_absentee(lint, conviction);
        if (kind == FAULT_SOURCE_OUTSIDE_MASK && !is_reported(lint, &conviction->fault))
            report_source(lint, conviction);
    }
}

const struct rule rule_warp_mask = {
    .id = "warp-mask",
    .group = RULES_BARRIERS,
    .level = LEVEL_ERROR,
    .summary =
        "The mask of a `shfl.sync`, `vote.sync`, `match`, `redux` or `__syncwarp` does not fit the lanes that run it.",
    .why = "A lane outside its own mask is undefined behaviour. A lane that is named but waits elsewhere hangs the "
           "warp. A shuffle from a lane outside the mask gives an undefined value, which is reported if it reaches a "
           "store, an address or a branch. `activemask` names only the lanes that happen to run together, so after a "
           "branch it need not name the whole warp.",
    .silent_on =
        "Masks from a ballot of the same condition; `activemask` in code that works with whichever lanes it names; "
        "tiles smaller than a warp; lanes that have left the kernel; undefined values that are dropped.",
    .bad = "if (t < 8)\n"
           "    v += __shfl_xor_sync(0xffffffff, v, 4);\n"
           "__syncthreads();",
    .fixed = "if (t < 8)\n"
             "    v += __shfl_xor_sync(0xff, v, 4);\n"
             "__syncthreads();",
    .refutes = 1 << PROPERTY_CONVERGENCE,
    .check = check,
};
