/* An mbarrier that is used before it is ready, or whose phase cannot end as its waiters expect. */
#include "analysis/rules/breaches.h"
#include "analysis/rules/hangs.h"
#include "analysis/rules/witness.h"

#include <inttypes.h>

/* The relaxed arrival at a cluster barrier that follows an init with no fence between them, or NULL. */
static const struct op *unfenced_arrival(const struct kernel *kernel, const struct op *init, const struct op *use)
{
    const struct op *arrival = NULL;
    for (const struct op *op = init; op && op < use; op++) {
        if (!arrival && op->effect == EFFECT_FENCE && op_opcode(op) != OP_TCGEN05_FENCE)
            return NULL;
        if (op_opcode(op) == OP_CLUSTER_ARRIVE && op->mnemonic->order == ORDER_RELAXED)
            arrival = op;
        if (arrival && op_opcode(op) == OP_CLUSTER_WAIT && dominates(&kernel->dominators, op->block, use->block))
            return arrival;
    }
    return NULL;
}

static void report_not_ready(struct lint *lint, const struct conviction *conviction)
{
    const struct fault *fault = &conviction->fault;
    struct diagnostic *diagnostic = lint_report(
        lint, fault->op->site, "an mbarrier in %s is used before its init is visible", memory_name(lint, fault->root));
    if (fault->other)
        lint_relate(lint, diagnostic, fault->other->site, ROLE_ACCESS, "it is initialised here");
    add_witness(lint, diagnostic, conviction, "%s uses %s, and nothing orders that after the init",
                thread_name(lint, conviction, fault->thread), byte_name(lint, fault));
    diagnostic->remedy = fault->other ? REMEDY_BLOCK_BARRIER : 0;
    diagnostic->help = "put a block barrier after mbarrier.init, or a cluster barrier if other blocks use it";
    /* The init does come first. Only the memory model lets it stay unseen. */
    const struct op *arrival = unfenced_arrival(lint->kernel, fault->other, fault->op);
    if (arrival) {
        diagnostic->level = LEVEL_WARNING;
        lint_relate(lint, diagnostic, arrival->site, ROLE_BARRIER, "this arrival is relaxed, and publishes nothing");
        diagnostic->help = "put fence.mbarrier_init.release.cluster after the last mbarrier.init";
    }
}

static void report_excess(struct lint *lint, const struct conviction *conviction)
{
    const struct fault *fault = &conviction->fault;
    struct diagnostic *diagnostic =
        lint_report(lint, fault->op->site, "more threads arrive on an mbarrier than it counts");
    lint_relate(lint, diagnostic, fault->other->site, ROLE_ACCESS, "its count is set here");
    add_witness(lint, diagnostic, conviction, "%s arrives on %s when all %" PRId64 " of the phase's arrivals are in",
                thread_name(lint, conviction, fault->thread), byte_name(lint, fault), fault->count.expected);
    diagnostic->help = "initialise it with the number of threads that arrive in each phase";
}

static void report_hang(struct lint *lint, const struct conviction *conviction)
{
    const struct fault *fault = &conviction->fault;
    bool lacks_bytes = fault->kind == FAULT_BYTES_MISSING, is_untouched = fault->kind == FAULT_PHASE_NEVER_COMES;
    struct diagnostic *diagnostic =
        lint_report(lint, fault->op->site, "this wait never ends: %s",
                    lacks_bytes    ? "the bytes that come are not those that the mbarrier expects"
                    : is_untouched ? "nobody arrives in the phase that it waits for"
                                   : "fewer threads arrive than the mbarrier counts");
    if (fault->other)
        lint_relate(lint, diagnostic, fault->other->site, ROLE_ACCESS,
                    lacks_bytes ? "the bytes are expected here" : "its count is set here");
    if (fault->count.last_arrival && fault->count.last_arrival != fault->other)
        lint_relate(lint, diagnostic, fault->count.last_arrival->site, ROLE_BARRIER, "the last arrival is here");
    relate_waiters(lint, diagnostic, conviction);
    add_witness(lint, diagnostic, conviction,
                "%s waits for phase %u of %s, which gets %" PRId64 " of its %" PRId64 " %s",
                thread_name(lint, conviction, fault->thread), fault->count.phase, byte_name(lint, fault),
                fault->count.found, fault->count.expected, lacks_bytes ? "bytes" : "arrivals");
    diagnostic->help = lacks_bytes    ? "make expect_tx the sum of the copies' sizes in bytes"
                       : is_untouched ? "flip the parity each time the ring wraps, and arrive once for every wait"
                                      : "initialise it with the number of threads that arrive in each phase";
}

/* A warning, since the waiter has to fall a whole phase behind. */
static void report_overtaken(struct lint *lint, const struct conviction *conviction)
{
    const struct fault *fault = &conviction->fault;
    struct diagnostic *diagnostic = lint_report(
        lint, fault->op->site, "this wait never ends if it comes late: the next phase does not wait for it");
    diagnostic->level = LEVEL_WARNING;
    if (fault->other)
        lint_relate(lint, diagnostic, fault->other->site, ROLE_BARRIER, "that phase's last arrival is here");
    add_witness(lint, diagnostic, conviction, "%s passes %s only before phase %u ends, and no later one does",
                thread_name(lint, conviction, fault->thread), byte_name(lint, fault), fault->count.phase);
    diagnostic->help = "check the parity, or let the next phase count an arrival that follows this wait";
}

static void check(struct lint *lint)
{
    bool is_unready = false;
    report_breaches(lint);
    vec_each (conviction, &lint->evidence->convictions) {
        enum fault_kind kind = conviction->fault.kind;
        if (kind == FAULT_MBARRIER_NOT_READY && !is_unready)
            report_not_ready(lint, conviction);
        else if (kind == FAULT_TOO_MANY_ARRIVALS && !is_reported(lint, &conviction->fault))
            report_excess(lint, conviction);
        else if (is_mbarrier_hang(&conviction->fault) && !is_reported(lint, &conviction->fault))
            report_hang(lint, conviction);
        else if (kind == FAULT_WAIT_OVERTAKEN && !is_reported(lint, &conviction->fault))
            report_overtaken(lint, conviction);
        is_unready |= kind == FAULT_MBARRIER_NOT_READY;
    }
}

const struct rule rule_mbarrier_misuse = {
    .id = "mbarrier-misuse",
    .group = RULES_PIPELINES,
    .level = LEVEL_ERROR,
    .summary = "An mbarrier is used before its init is visible, or its arrivals, bytes or parity cannot match.",
    .why = "A phase ends only when exactly the counted arrivals and the expected bytes are in. Too few hang the block, "
           "and too many, or a parity out of step, let a waiter through early. So does a plain store over a live "
           "mbarrier. A wait on another block's mbarrier, or a count beyond its 20 bits, stops the kernel. A wait for "
           "a parity hangs if it can come after the next phase has ended.",
    .silent_on = "Rings with full and empty barriers; `mbarrier.inval` by the last thread to leave.",
    .bad = "mbarrier.init.shared.b64 [empty], 128;\n"
           "@%lane0 mbarrier.arrive.shared.b64 _, [empty];",
    .fixed = "mbarrier.init.shared.b64 [empty], 4;\n"
             "@%lane0 mbarrier.arrive.shared.b64 _, [empty];",
    .check = check,
};
