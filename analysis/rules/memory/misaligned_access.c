/* An access whose address is no multiple of its size. */
#include "analysis/rules/breaches.h"
#include "analysis/rules/witness.h"

static void check(struct lint *lint)
{
    report_breaches(lint);
    convictions_each (conviction, lint, FAULT_MISALIGNED) {
        const struct fault *fault = &conviction->fault;
        if (is_reported(lint, fault))
            continue;
        struct diagnostic *diagnostic = lint_report(lint, fault->op->site, "an access of %u bytes to %s is misaligned",
                                                    fault->access->size, memory_name(lint, fault->root));
        add_witness(lint, diagnostic, conviction, "%s accesses %s", thread_name(lint, conviction, fault->thread),
                    byte_name(lint, fault));
        diagnostic->help = "pad the rows or the header to a multiple of that size, or use narrower accesses";
    }
}

const struct rule rule_misaligned_access = {
    .id = "misaligned-access",
    .group = RULES_MEMORY,
    .level = LEVEL_ERROR,
    .summary = "An address is no multiple of the size of its access.",
    .why = "The GPU stops the kernel with a misaligned-address error, which poisons the whole context. A bulk copy "
           "moves a multiple of 16 bytes.",
    .silent_on = "Pointer parameters, which are taken to be aligned, and offsets that a parameter decides, unless host "
                 "code gives them; offsets from data.",
    .bad = "__shared__ float tile[16][17];\n"
           "v = *(float4 *)&tile[t][0];",
    .fixed = "__shared__ __align__(16) float tile[16][20];\n"
             "v = *(float4 *)&tile[t][0];",
    .check = check,
};
