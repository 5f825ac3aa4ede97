/* Another block's shared memory, used when that block may not be running. */
#include "analysis/rules/witness.h"

static void report_first(struct lint *lint, enum fault_kind kind, const char *state, const char *help)
{
    convictions_each (conviction, lint, kind) {
        const struct fault *fault = &conviction->fault;
        struct diagnostic *diagnostic =
            lint_report(lint, fault->op->site, "the shared memory of a block that may %s is accessed", state);
        add_witness(lint, diagnostic, conviction, "%s reaches into block %u",
                    thread_name(lint, conviction, fault->thread), fault->other_thread / conviction->threads_per_cta);
        diagnostic->help = help;
        return;
    }
}

static void check(struct lint *lint)
{
    report_first(lint, FAULT_PEER_NOT_STARTED, "not have started",
                 "synchronise the cluster before the first remote access");
    report_first(lint, FAULT_PEER_MAY_HAVE_LEFT, "have ended", "synchronise the cluster after the last remote access");
    convictions_each (conviction, lint, FAULT_SENDER_MAY_HAVE_LEFT) {
        struct diagnostic *diagnostic =
            lint_report(lint, conviction->fault.op->site,
                        "a block can end while its copy to another block still reads its shared memory");
        diagnostic->level = LEVEL_WARNING;
        add_witness(lint, diagnostic, conviction,
                    "%s starts the copy, and no thread of its block learns that it is over",
                    thread_name(lint, conviction, conviction->fault.thread));
        diagnostic->help = "synchronise the cluster after the receiver's wait";
        break;
    }
}

const struct rule rule_cluster_lifetime = {
    .id = "cluster-lifetime",
    .group = RULES_PIPELINES,
    .level = LEVEL_ERROR,
    .summary = "Another block's shared memory is accessed before that block is known to have started, or when it may "
               "have ended.",
    .why = "A block's shared memory exists only while the block runs, and a block barrier says nothing about other "
           "blocks.",
    .silent_on =
        "Accesses between two cluster barriers; an mbarrier on which the owner waits for the last remote access.",
    .bad = "cluster.sync();\n"
           "out[i] = *cluster.map_shared_rank(&tile[t], peer);",
    .fixed = "cluster.sync();\n"
             "out[i] = *cluster.map_shared_rank(&tile[t], peer);\n"
             "cluster.sync();",
    .check = check,
};
