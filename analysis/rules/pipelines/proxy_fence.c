/* Ordinary shared stores that the asynchronous proxy reads with no fence between. */
#include "analysis/rules/breaches.h"
#include "analysis/rules/witness.h"

static bool changes_global_map(const struct op *op)
{
    return op_opcode(op) == OP_TENSORMAP_CP_FENCEPROXY ||
           (op_opcode(op) == OP_TENSORMAP_REPLACE && op->mnemonic->spaces[0] == SPACE_GLOBAL);
}

/* Copies read their tensor map through a proxy of its own. Only a kernel that never acquires through it is judged. */
static void check_tensor_maps(struct lint *lint)
{
    const struct kernel *kernel = lint->kernel;
    struct map changes = {0}; /* by root */
    vec_each (op, &kernel->ops)
        if (op->effect == EFFECT_UNKNOWN ||
            (op_opcode(op) == OP_FENCE_PROXY_TENSORMAP && op->mnemonic->order == ORDER_ACQUIRE))
            return;
    vec_each (op, &kernel->ops) {
        if (changes_global_map(op))
            *map_slot(lint->arena, &changes, lint->facts->provenance[op_operand(op, 0)].root) = op_id(kernel, op) + 1;
        value_id root =
            op_opcode(op) == OP_CP_ASYNC_BULK_TENSOR ? lint->facts->provenance[tensor_map_of(op)].root : NO_VALUE;
        if (!root || !map_get(&changes, root))
            continue;
        struct diagnostic *diagnostic =
            lint_report(lint, op->site, "a copy uses a tensor map that the kernel has changed, with no proxy fence");
        lint_relate(lint, diagnostic, kernel->ops.items[map_get(&changes, root) - 1].site, ROLE_ACCESS,
                    "it is changed here");
        diagnostic->help =
            "release with fence.proxy.tensormap::generic after the change, and acquire with it before the copy";
        return;
    }
}

static void check(struct lint *lint)
{
    if (lint->kernel->uses[OP_CP_ASYNC_BULK_TENSOR])
        check_tensor_maps(lint);
    report_breaches(lint);
    convictions_each (conviction, lint, FAULT_NO_PROXY_FENCE) {
        const struct fault *fault = &conviction->fault;
        if (is_reported(lint, fault))
            continue;
        struct diagnostic *diagnostic =
            lint_report(lint, fault->op->site, "`%s` reads %s with no proxy fence after the stores to it",
                        mnemonic_info(fault->op->mnemonic)->spelling, memory_name(lint, fault->root));
        lint_relate(lint, diagnostic, fault->other->site, ROLE_ACCESS, "the store is here");
        add_witness(lint, diagnostic, conviction, "%s has %s read, which %s stored",
                    thread_name(lint, conviction, fault->thread), byte_name(lint, fault),
                    thread_name(lint, conviction, fault->other_thread));
        diagnostic->help = "in each writer, put fence.proxy.async between the store and the barrier";
    }
}

const struct rule rule_proxy_fence = {
    .id = "proxy-fence",
    .group = RULES_PIPELINES,
    .level = LEVEL_WARNING,
    .summary =
        "A bulk copy, `wgmma` or `tcgen05.mma` reads ordinary shared stores with no `fence.proxy.async` between.",
    .why =
        "These instructions read through another path than loads do. A barrier orders the stores for other threads, "
        "but not for that path. A tensor map that the kernel has rewritten needs `fence.proxy.tensormap` in the "
        "same way, and the answer to a `clusterlaunchcontrol.try_cancel` needs the fence between its readers and the "
        "next request.",
    .silent_on = "Data that `cp.async` wrote; a fence in the issuing thread alone; `mbarrier.init`; a read followed by "
                 "a copy that overwrites it.",
    .bad = "st.shared.u32 [%own], %v;\n"
           "bar.sync 0;\n"
           "@%first cp.async.bulk.global.shared::cta.bulk_group [%to], [tile], 1024;",
    .fixed = "st.shared.u32 [%own], %v;\n"
             "fence.proxy.async;\n"
             "bar.sync 0;\n"
             "@%first cp.async.bulk.global.shared::cta.bulk_group [%to], [tile], 1024;",
    .check = check,
};
