/* Registers that other code touches while they belong to an asynchronous warpgroup product. */
#include "analysis/rules/check.h"
#include "analysis/rules/pipelines/wgmma_registers.h"

static void report_early_touch(struct lint *lint, const struct op *product, const struct site *touch, const char *what)
{
    struct diagnostic *diagnostic = lint_report(lint, touch, "%s while its `wgmma` may still be running", what);
    lint_relate(lint, diagnostic, product->site, ROLE_ACCESS, "the product starts here");
    diagnostic->help = "commit its group, and wait with a `wgmma.wait_group` small enough to cover it, before this";
}

static void report_missing_fence(struct lint *lint, const struct op *product, const struct site *touch)
{
    bool is_first = touch == product->site;
    struct diagnostic *diagnostic = lint_report(
        lint, product->site, "no `wgmma.fence` comes %s",
        is_first ? "before the first `wgmma`" : "between this `wgmma` and other code's use of its registers");
    lint_relate(lint, diagnostic, is_first ? NULL : touch, ROLE_ACCESS, "they are touched here");
    diagnostic->help = "put `wgmma.fence.sync.aligned` between the last use of its registers and this `wgmma`";
}

static void check(struct lint *lint)
{
    const struct kernel *kernel = lint->kernel;
    if (!kernel->uses[OP_WGMMA])
        return;
    struct wgmma_tracker *tracker = wgmma_tracker_new(kernel);
    const struct site *reported = NULL;
    vec_each (product, &kernel->ops) {
        if (op_opcode(product) != OP_WGMMA || !product->operand_count || kernel->blocks[product->block].doomed)
            continue;
        const struct site *before = touch_without_fence(tracker, product), *after = touch_before_wait(tracker, product);
        if (before)
            report_missing_fence(lint, product, before);
        if (after && after != reported)
            report_early_touch(lint, product, reported = after, "an accumulator is touched");
        const struct site *overwrite = overwrite_before_wait(tracker, product);
        if (overwrite && !after && overwrite != reported)
            report_early_touch(lint, product, reported = overwrite, "the operand A is overwritten");
        if (wgmma_tracker_is_spent(tracker)) {
            leave_open(lint->ledger, product->site, "too many warpgroup products in flight");
            return;
        }
    }
}

const struct rule rule_wgmma_hazard = {
    .id = "wgmma-hazard",
    .group = RULES_PIPELINES,
    .level = LEVEL_WARNING,
    .summary = "A `wgmma`'s registers are touched before `wgmma.wait_group`, or with no `wgmma.fence` before the next "
               "`wgmma`.",
    .why = "A `wgmma.mma_async` reads and writes its registers in the background, from the fence before it until a "
           "wait that covers its group. The result of touching them in between is undefined. ptxas may repair this by "
           "serialising the products, at a cost.",
    .silent_on = "Chained `wgmma` on one accumulator; copies between registers; a wait that leaves only later groups "
                 "pending.",
    .bad = "wgmma.commit_group.sync.aligned;\n"
           "st.global.f32 [%rd1], %accumulator;\n"
           "wgmma.wait_group.sync.aligned 0;",
    .fixed = "wgmma.commit_group.sync.aligned;\n"
             "wgmma.wait_group.sync.aligned 0;\n"
             "st.global.f32 [%rd1], %accumulator;",
    .check = check,
};
