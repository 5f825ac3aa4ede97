/* A named barrier whose thread count cannot be met. */
#include "analysis/rules/breaches.h"
#include "analysis/rules/hangs.h"
#include "analysis/rules/witness.h"

#include <inttypes.h>

static void report_unreached(struct lint *lint, const struct conviction *conviction)
{
    const struct fault *fault = &conviction->fault;
    struct diagnostic *diagnostic =
        lint_report(lint, fault->op->site, "this barrier waits for threads that never arrive");
    if (fault->other)
        lint_relate(lint, diagnostic, fault->other->site, ROLE_BARRIER, "other threads wait here meanwhile");
    relate_waiters(lint, diagnostic, conviction);
    add_witness(lint, diagnostic, conviction, "%s waits for %" PRId64 " threads, and %" PRId64 " arrive",
                thread_name(lint, conviction, fault->thread), fault->count.expected, fault->count.found);
    diagnostic->help = "count only the warps that use this barrier, and let each arrive before it waits for another";
}

static void report_mismatch(struct lint *lint, const struct conviction *conviction)
{
    const struct fault *fault = &conviction->fault;
    struct diagnostic *diagnostic =
        lint_report(lint, fault->op->site, "users of one barrier give different thread counts");
    lint_relate(lint, diagnostic, fault->other->site, ROLE_BARRIER, "the other count is given here");
    add_witness(lint, diagnostic, conviction, "%s gives %" PRId64 ", and %s gives %" PRId64,
                thread_name(lint, conviction, fault->thread), fault->count.expected,
                thread_name(lint, conviction, fault->other_thread), fault->count.found);
    diagnostic->help = "give the same count everywhere: the threads that arrive plus those that wait";
}

static void check(struct lint *lint)
{
    report_breaches(lint);
    convictions_each (conviction, lint, FAULT_COUNT_NOT_WHOLE_WARPS) {
        const struct fault *fault = &conviction->fault;
        struct diagnostic *diagnostic =
            lint_report(lint, fault->op->site, "a barrier's thread count is no multiple of 32");
        add_witness(lint, diagnostic, conviction, "%s gives the count %" PRId64,
                    thread_name(lint, conviction, fault->thread), fault->count.expected);
        diagnostic->help = "round the count up to whole warps, and let those whole warps arrive";
    }
    convictions_each (conviction, lint, FAULT_COUNTS_DIFFER)
        report_mismatch(lint, conviction);
    convictions_each (conviction, lint, FAULT_COUNT_NOT_REACHED)
        report_unreached(lint, conviction);
}

const struct rule rule_barrier_count = {
    .id = "barrier-count",
    .group = RULES_BARRIERS,
    .level = LEVEL_ERROR,
    .summary = "A barrier's thread count is no multiple of 32, differs between its users, or is never reached.",
    .why = "A named barrier counts whole warps, and completes only when exactly its count has arrived. Otherwise the "
           "block hangs, or a later use of the barrier is released early. Barriers that wait on each other are "
           "reported too. A barrier with a count still waits for warps that have exited. There are 16 barriers, and a "
           "warp arrives at each once in a phase.",
    .silent_on = "Producer and consumer warps that pair `bar.arrive` with `bar.sync`.",
    .bad = "@%producer bar.arrive 1, 128;\n"
           "@%consumer bar.sync 1, 96;",
    .fixed = "@%producer bar.arrive 1, 128;\n"
             "@%consumer bar.sync 1, 128;",
    .refutes = 1 << PROPERTY_CONVERGENCE,
    .check = check,
};
