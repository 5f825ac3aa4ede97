/* A read of shared memory that no thread has written. */
#include "analysis/rules/witness.h"

static void check(struct lint *lint)
{
    value_id reported = NO_VALUE;
    convictions_each (conviction, lint, FAULT_UNWRITTEN) {
        const struct fault *fault = &conviction->fault;
        if (fault->approximation & EARLY_EXIT || fault->root == reported || is_reported(lint, fault))
            continue;
        reported = fault->root;
        bool updates = fault->access->kind == ACCESS_ATOMIC;
        struct diagnostic *diagnostic = lint_report(lint, fault->op->site, "%s is %s before any thread has written it",
                                                    memory_name(lint, fault->root), updates ? "updated" : "read");
        lint_relate(lint, diagnostic, fault->undefined.use, ROLE_OTHER, "the value is used here");
        add_witness(lint, diagnostic, conviction, "%s %s %s, which holds what an earlier block left there",
                    thread_name(lint, conviction, fault->thread), updates ? "updates" : "reads",
                    byte_name(lint, fault));
        diagnostic->help = "write every element that is read, with a barrier after it, or leave these out of the read";
    }
}

const struct rule rule_uninit_shared = {
    .id = "uninit-shared",
    .group = RULES_MEMORY,
    .level = LEVEL_WARNING,
    .summary = "A thread reads or updates shared bytes that no thread can have written yet, and the value is used.",
    .why = "Shared memory starts with whatever the last block left in it. That is often zero in a test and seldom in "
           "production.",
    .silent_on = "Padding that is loaded and then dropped by a select; reads and writes whose extent a parameter or "
                 "the data decides.",
    .bad = "__shared__ int bins[32];\n"
           "atomicAdd(&bins[x & 31], 1);",
    .fixed = "__shared__ int bins[32];\n"
             "if (t < 32)\n"
             "    bins[t] = 0;\n"
             "__syncthreads();\n"
             "atomicAdd(&bins[x & 31], 1);",
    .check = check,
};
