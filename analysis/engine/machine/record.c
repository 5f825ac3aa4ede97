#include "analysis/engine/machine/record.h"
#include "analysis/engine/machine/cells.h"
#include "analysis/engine/machine/schedule.h"

enum { PARTINGS_KEPT = 64 };

/* Where some threads last went another way than others. */
struct parting {
    block_id block;
    uint32_t time;
    struct threads all, some;
};

static uint32_t op_number(const struct machine *m, const struct op *op)
{
    return op ? op_id(m->kernel, op) + 1 : 0;
}

static uint64_t hash_lines(const struct machine *m, const struct op *op)
{
    const struct loc *locs = m->kernel->module->locs.items;
    uint64_t hash = op->site->insn->loc ? 0 : op_number(m, op);
    for (const struct site *site = op->site; site; site = site->caller)
        for (uint32_t loc = site->insn->loc; loc; loc = locs[loc].inlined_at)
            hash = scramble(hash ^ pair_key(locs[loc].file, locs[loc].line));
    return hash;
}

/* One race in unrolled code can fill the list and end the run. So in a long list, its copies share the worst record. */
static uint64_t key_of(const struct machine *m, enum fault_kind kind, const struct op *op, const struct op *other)
{
    uint32_t a = op_number(m, op), b = op_number(m, other);
    uint64_t key = (a < b ? pair_key(a, b) : pair_key(b, a)) * FAULT_KIND_COUNT + kind;
    if (m->outcome.faults.count < MAX_FAULTS / 2 || !is_race(&(struct fault){.kind = kind}) ||
        map_get(&m->fault_numbers, key))
        return key;
    return scramble(hash_lines(m, op) + (other ? hash_lines(m, other) : 0)) + kind;
}

struct fault *fault_between(struct machine *m, enum fault_kind kind, const struct op *op, const struct op *other)
{
    uint32_t *number = map_slot(m->arena, &m->fault_numbers, key_of(m, kind, op, other));
    if (!*number) {
        struct fault fault = {.kind = kind, .op = op, .other = other, .thread = NO_THREAD, .other_thread = NO_THREAD};
        if (family_of(&fault) == FAMILY_DIVERGENCE)
            fault.divergence.branch = NO_NODE;
        vec_push(m->kernel->arena, &m->outcome.faults, fault);
        *number = m->outcome.faults.count;

        if (*number == MAX_FAULTS)
            give_up(m, op, "it has too many faults to go on");
    }
    return &m->outcome.faults.items[*number - 1];
}

struct fault *record_fault(struct machine *m, enum fault_kind kind, const struct op *op, uint32_t thread,
                           const struct op *other, uint32_t other_thread)
{
    struct fault *fault = fault_between(m, kind, op, other);
    if (fault->thread != NO_THREAD)
        return NULL;
    fault->thread = thread;
    fault->other_thread = other_thread;
    fault->approximation = m->approximation;
    fault->follows_cut_loop = m->has_cut_loop;
    return fault;
}

struct fault *record_breach(struct machine *m, enum breach breach, const struct op *op, uint32_t thread,
                            const struct op *other, int64_t number, origin_set origin)
{
    struct fault *fault = record_fault(m, FAULT_BREACH, op, thread, other, NO_THREAD);
    if (fault) {
        fault->count.breach = breach;
        fault->count.found = number;
        fault->origin = origin;
    }
    return fault;
}

void refuse_launch(struct machine *m, const struct op *op, uint32_t thread)
{
    m->outcome.lacks_cta = true;
    record_fault(m, FAULT_ASSERTION, op, thread, NULL, NO_THREAD);
    m->approximation |= DERAILED;
}

void record_parting(struct machine *m, block_id block, const struct threads *all, const struct threads *some)
{
    if (!m->partings)
        m->partings = arena_alloc(m->arena, PARTINGS_KEPT, sizeof *m->partings);
    struct parting *parting = &m->partings[m->parting_count++ % PARTINGS_KEPT];
    parting->block = block;
    parting->time = m->now;
    threads_copy(&parting->all, all);
    threads_copy(&parting->some, some);
}

/* The last time that the two threads were together, or NULL if that is forgotten. */
static const struct parting *last_parting(const struct machine *m, uint32_t a, uint32_t b)
{
    for (uint32_t age = 1; age <= m->parting_count && age <= PARTINGS_KEPT; age++) {
        const struct parting *parting = &m->partings[(m->parting_count - age) % PARTINGS_KEPT];
        if (threads_has(&parting->all, a) && threads_has(&parting->all, b) &&
            threads_has(&parting->some, a) != threads_has(&parting->some, b))
            return parting;
    }
    return NULL;
}

struct fault *record_divergence(struct machine *m, enum fault_kind kind, const struct op *op, uint32_t thread,
                                uint32_t absent_thread)
{
    struct fault *fault = record_fault(m, kind, op, thread, NULL, absent_thread);
    if (!fault)
        return NULL;
    const struct parting *parting = last_parting(m, thread, absent_thread);
    fault->other = threads_has(&m->parked, absent_thread) ? m->waiting_at[absent_thread] : NULL;
    fault->origin = cell_of(m, op->guard)->origin;
    fault->divergence.follows_stand_in = m->branch_origin & FROM_STAND_IN;
    if (parting) {
        fault->divergence.branch = parting->block;
        fault->divergence.time = parting->time;
        fault->origin |= m->outcome.branch_origins[parting->block];
    }
    /* For a thread that has left, `other` is the last work that it did alone. */
    if (!threads_has(&m->live, absent_thread) && m->last_work && m->last_work[absent_thread].op &&
        m->last_work[absent_thread].time > (parting ? parting->time : m->last_arrival))
        fault->other = m->last_work[absent_thread].op;
    return fault;
}

undefined_id undefined_by(const struct machine *m, const struct fault *fault)
{
    return m->program->slice.questions.follows_undefined ? (undefined_id)(fault - m->outcome.faults.items + 1) : 0;
}

void record_undefined_use(struct machine *m, const struct cell *cell, const struct threads *threads,
                          const struct site *site)
{
    threads_each (thread, threads) {
        struct fault *fault = cell->undefined[thread] ? &m->outcome.faults.items[cell->undefined[thread] - 1] : NULL;
        if (fault && !fault->undefined.use) {
            fault->undefined.use = site;
            fault->approximation |= m->approximation & (FORCED_BRANCH | DERAILED);
        }
    }
}
