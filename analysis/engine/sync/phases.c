#include "analysis/engine/sync/phases.h"

#include "analysis/engine/machine/conflicts.h"
#include "analysis/engine/machine/memory.h"
#include "analysis/engine/machine/record.h"
#include "analysis/engine/machine/remote.h"
#include "analysis/engine/machine/schedule.h"
#include "analysis/engine/sync/tensor_copies.h"

enum { MOST_BYTES = (1 << 20) - 1 };

bool prepare_mbarriers(struct machine *m, const struct access *access)
{
    if (!m->mbarriers) {
        m->mbarriers = arena_new(m->arena, struct mbarriers);
        m->mbarriers->awaited = arena_array(m->arena, struct mbarrier *, m->thread_count);
        m->mbarriers->has_unseen_order = m->order->has_relaxed_mbarriers;
        vec_each (each, &m->facts->accesses)
            m->mbarriers->has_unseen_order |=
                each->kind != ACCESS_MBARRIER && each->op->results.count &&
                (access_is_strong(each) || m->subject->agenda.waits.polls[op_id(m->kernel, each->op)]);
    }
    bool known = !(address_origin(m, access) & FROM_STAND_IN) && m->kernel->uses[OP_MBARRIER_INIT];
    m->approximation |= known ? 0 : DERAILED;
    return known;
}

static struct mbarrier *mbarrier_at(struct machine *m, uint32_t cta, uint32_t address)
{
    struct mbarriers *all = m->mbarriers;
    uint32_t *number = map_slot(m->arena, &all->numbers, pair_key(cta, address));
    if (!*number) {
        const struct region *region = region_at(&m->subject->layout, SPACE_SHARED, address);
        struct mbarrier *barrier = arena_new(m->arena, struct mbarrier);
        uint32_t room = m->order->actor_count - m->order->first_mbarrier;
        *barrier = (struct mbarrier){.actor = m->order->first_mbarrier + all->items.count % room,
                                     .cta = cta,
                                     .address = address,
                                     .area = region ? region_area(m, region, cta) : NULL,
                                     .root = region ? region->root : NO_VALUE,
                                     .offset = region ? address - region->base : address};
        vec_push(m->arena, &all->items, barrier);
        m->outcome.mbarriers = *number = all->items.count;
    }
    return all->items.items[*number - 1];
}

struct fault *blame_use(struct machine *m, const struct use *use, enum fault_kind kind, const struct op *other)
{
    const struct mbarrier *barrier = use->barrier;
    uint32_t other_thread = other && other == barrier->init ? barrier->init_thread : NO_THREAD;
    struct fault *fault = record_fault(m, kind, use->access->op, use->thread, other, other_thread);
    if (!fault)
        return NULL;
    fault->access = use->access;
    fault->root = barrier->root;
    fault->offset = barrier->offset;
    /* The inputs may choose the stage of a ring. It is at the init that they could put an mbarrier in a wrong place. */
    fault->origin = barrier->origin | (address_origin(m, use->access) & (barrier->init ? ~FROM_INPUT : ~0));
    /* Bytes decide when a phase ends, but not how many arrivals it gets. */
    if (kind != FAULT_ARRIVALS_MISSING && kind != FAULT_PHASE_NEVER_COMES)
        fault->origin |= barrier->any_bytes_origin;
    fault->count.expected = barrier->expected;
    fault->count.last_arrival = barrier->last_arrival;
    return fault;
}

void blame_breach(struct machine *m, const struct use *use, enum breach breach, const struct op *other, int64_t number,
                  origin_set origin)
{
    struct fault *fault =
        record_breach(m, breach, use->access->op, use->thread, other, number, origin | address_origin(m, use->access));
    if (fault) {
        fault->root = use->barrier->root;
        fault->offset = use->barrier->offset;
    }
}

static bool must_be_local(const struct op *op)
{
    enum opcode opcode = op_opcode(op);
    return opcode == OP_MBARRIER_INIT || opcode == OP_MBARRIER_TEST_WAIT || opcode == OP_MBARRIER_TRY_WAIT;
}

/* `fence.mbarrier_init` passes on an init alone, as the time of the mbarrier's own actor. */
static void check_ready(struct machine *m, const struct use *use)
{
    const struct mbarrier *barrier = use->barrier;
    if (!barrier->init || !(is_known_in_shared(m, use->thread, barrier->init_thread, barrier->init_time) ||
                            is_known(m, use->thread, barrier->actor, barrier->init_time)))
        blame_use(m, use, FAULT_MBARRIER_NOT_READY, barrier->init);
    if (!barrier->init || !barrier->area)
        return;
    struct last_write write = last_write_to(m, barrier->area, (uint32_t)barrier->offset);
    if (write.time > barrier->init_time) {
        blame_breach(m, use, BREACH_MBARRIER_OVERWRITTEN, write.access->op, barrier->phase, write.origin);
        m->approximation |= DERAILED;
    }
}

struct use use_of(struct machine *m, const struct access *access, uint32_t thread, uint32_t cta)
{
    uint64_t address = address_at(m, access, thread);
    struct use use = {access, NULL, thread};
    cta = cta == NO_NODE ? cta_of_address(m, address, thread) : cta;
    if (cta >= m->ctas) {
        refuse_launch(m, access->op, thread);
        return use;
    }
    use.barrier = mbarrier_at(m, cta, shared_offset(address));
    if (cta != cta_of_thread(m, thread) && must_be_local(access->op))
        blame_breach(m, &use, BREACH_MBARRIER_REMOTE, NULL, cta, 0);
    else if (cta != cta_of_thread(m, thread))
        note_remote_access(m, access, thread, cta);
    if (op_opcode(access->op) == OP_MBARRIER_INIT)
        return use;
    check_ready(m, &use);
    if (!use.barrier->init) {
        m->approximation |= DERAILED;
        use.barrier = NULL;
    }
    return use;
}

void end_phase(struct machine *m, struct mbarrier *barrier)
{
    clock_join(m, &barrier->completed, barrier->gathering);
    clock_drop(m, &barrier->gathering);
    barrier->phase++;
    m->outcome.phases++;
    barrier->ended_at = m->now;
    barrier->pending = barrier->expected;
    barrier->bytes = barrier->bytes_expected = 0;
    barrier->bytes_origin = 0;
    barrier->host_bytes = (struct host_bytes){0};
    barrier->is_seen = false;
    threads_clear(&barrier->timed_out, m->warps);
    announce_change(m);
    if (m->outcome.faults.count)
        stop_if_shown_enough(m);
}

/* A tensor copy for which no bytes are expected misses its phase, unless their number was only a sample. */
static void check_phase(struct machine *m, struct mbarrier *barrier)
{
    if (barrier->pending || barrier->bytes)
        return;
    if (barrier->unsized_copy_at && barrier->bytes_origin)
        land_tensor_copies(m, barrier);
    end_phase(m, barrier);
}

void trace_bytes(const struct machine *m, const struct use *use, value_id bytes)
{
    struct mbarrier *barrier = use->barrier;
    origin_set origin = cell_of(m, bytes)->origin;
    if (!origin)
        return;
    int64_t offset;
    value_id base = value_split_offset(&m->kernel->values, bytes, &offset);
    barrier->bytes_origin |= origin;
    barrier->any_bytes_origin |= origin;
    barrier->host_bytes =
        (struct host_bytes){barrier->host_bytes.terms + 1, use->access->op->effect == EFFECT_MBARRIER ? base : NO_VALUE,
                            (uint32_t)(number_at(m, bytes, use->thread) - (uint64_t)offset)};
}

void add_bytes(struct machine *m, const struct use *use, int64_t bytes)
{
    struct mbarrier *barrier = use->barrier;
    barrier->bytes += bytes;
    if (bytes > 0) {
        barrier->bytes_expected += bytes;
        barrier->last_expectation = use->access->op;
    }
    if (barrier->bytes > MOST_BYTES && !barrier->bytes_origin)
        blame_breach(m, use, BREACH_MBARRIER_BYTES, NULL, barrier->bytes, 0);
    check_phase(m, barrier);
}

void arrive(struct machine *m, const struct use *use, int64_t count)
{
    struct mbarrier *barrier = use->barrier;
    /* One instruction that ends a phase and goes on into the next leaves nobody time to see the first. */
    if (count > barrier->pending || barrier->ended_at == m->now) {
        blame_use(m, use, FAULT_TOO_MANY_ARRIVALS, barrier->init);
        m->approximation |= DERAILED;
        count = count > barrier->pending ? barrier->pending : count;
    } else if (barrier->phase && !barrier->is_seen) {
        blame_use(m, use, FAULT_PHASE_UNSEEN, NULL);
    }
    barrier->pending -= count;
    barrier->last_arrival = use->access->op;
    check_phase(m, barrier);
}

uint32_t multicast_mask(const struct machine *m, const struct op *op, uint32_t thread)
{
    if (!mnemonic_has(op->mnemonic, MOD_MULTICAST))
        return 0;
    if (op_opcode(op) == OP_CLUSTERLAUNCHCONTROL_TRY_CANCEL)
        return (uint32_t)bit_mask(volume(m->trial->shape.cluster));
    uint32_t operand = op->operand_count - 1 - mnemonic_has(op->mnemonic, MOD_CACHE_HINT);
    return (uint16_t)number_at(m, op_operand(op, operand), thread);
}

uint32_t next_cta(uint32_t *mask)
{
    uint32_t cta = *mask ? (uint32_t)__builtin_ctz(*mask) : NO_NODE;
    *mask &= *mask - 1;
    return cta;
}
