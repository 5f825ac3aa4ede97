#include "analysis/engine/sync/copies.h"

#include "analysis/engine/machine/cells.h"
#include "analysis/engine/machine/memory.h"
#include "analysis/engine/machine/remote.h"
#include "analysis/engine/sync/late_waits.h"
#include "analysis/engine/sync/responses.h"
#include "analysis/engine/sync/tensor_copies.h"

/* With `.cta_group::2`, each target's signal goes to that block of its pair which is odd or even as the named one is.
 */
static uint32_t signalled_cta(const struct machine *m, const struct access *signal, uint32_t thread, uint32_t target)
{
    uint32_t named = cta_of_address(m, address_at(m, signal, thread), thread);
    if (target == NO_NODE || named == NO_NODE || !mnemonic_has(signal->op->mnemonic, MOD_CTA_PAIR))
        return target;
    return (target & ~1U) | (named & 1);
}

static void deliver(struct machine *m, struct access_span accesses, uint32_t thread, uint32_t cta, uint32_t issued_at)
{
    const struct access *data = &accesses.items[0], *signal = &accesses.items[accesses.count - 1];
    struct use use = use_of(m, signal, thread, signalled_cta(m, signal, thread, cta));
    if (!use.barrier)
        return;
    note_signal(m, &use);
    uint32_t target = cta == NO_NODE ? cta_of_address(m, address_at(m, data, thread), thread) : cta;
    uint32_t watcher = use.barrier->cta, pair = mnemonic_has(data->op->mnemonic, MOD_CTA_PAIR);
    if (target < m->ctas && (target | pair) != (watcher | pair)) {
        blame_breach(m, &use, BREACH_MBARRIER_ELSEWHERE, NULL, target, address_origin(m, data));
        m->approximation |= DERAILED;
    }
    struct threads issuer = only_thread(m, thread);
    for (const struct access *access = data; access != signal; access++) {
        run_access(m, access, &issuer,
                   &(struct delivery){use.barrier->actor, access == data ? cta : NO_NODE, issued_at});
        if (access->space == SPACE_SHARED && target == watcher)
            note_copy(m, access, thread, access == data ? target : cta_of_thread(m, thread), use.barrier->actor,
                      watcher);
    }
    if (data->footprint == FOOTPRINT_UNKNOWN) {
        if (target < m->ctas)
            start_tensor_copy(m, data, &use, target);
        return;
    }
    clock_advance(m, &use.barrier->gathering, use.barrier->actor, m->now);
    trace_bytes(m, &use, data->extent);
    add_bytes(m, &use, -(int64_t)(data->extent ? (uint32_t)number_at(m, data->extent, thread) : data->size));
}

bool run_signalling_copy(struct machine *m, const struct op *op, const struct threads *threads)
{
    struct access_span accesses = accesses_of_op(&m->facts->accesses, op_id(m->kernel, op));
    if (!prepare_mbarriers(m, &accesses.items[accesses.count - 1]))
        return false;
    threads_each (thread, threads) {
        uint32_t mask = multicast_mask(m, op, thread), issued_at = m->now;
        note_blind_signal(m, thread);
        if (op_opcode(op) == OP_CLUSTERLAUNCHCONTROL_TRY_CANCEL) {
            m->memory->cancellations++;
            start_request(m, accesses.items, thread);
        }
        do
            deliver(m, accesses, thread, next_cta(&mask), issued_at);
        while (mask);
    }
    return true;
}
