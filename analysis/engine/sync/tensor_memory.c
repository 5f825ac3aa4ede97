#include "analysis/engine/sync/tensor_memory.h"

#include "analysis/engine/machine/clocks.h"
#include "analysis/engine/machine/memory.h"
#include "analysis/engine/machine/record.h"
#include "analysis/engine/sync/tensor_tiles.h"

#include <string.h>

enum { UNIT = 32, UNITS = TENSOR_COLUMNS / UNIT, READERS_KEPT = 3 };

/* A load or a store is its warp's, and a product or a copy its thread's. */
struct tensor_access {
    const struct op *op;
    uint32_t thread, time;
    uint32_t awaited_at; /* of a load or a store, or 0 */
    origin_set origin;
    struct tensor_access *next_unawaited;
    const struct tensor_access *follower; /* of a store: the first load that was issued after it, and read it */
};

struct tensor_cell {
    struct tensor_access *write, *reads[READERS_KEPT];
};

struct cta_memory {
    const struct tensor_access *owners[UNITS]; /* the allocation that holds these columns, or NULL */
    const struct op *freed_by[UNITS], *relinquishment;
    const struct tensor_access *last_allocation;
    uint32_t last_size;
    struct tensor_cell cells[TENSOR_BANDS][TENSOR_COLUMNS];
};

struct tensor_memory {
    struct cta_memory *of_cta;
    struct tensor_access *unawaited[MAX_WARPS][2]; /* the loads, and the stores */
    struct map uses;                               /* by load: 1 plus whether it is used at once */
};

static bool is_by_warp(const struct tensor_access *access)
{
    return access->op->effect == EFFECT_TENSOR_MEMORY;
}

/* The lanes of a warp make such an access together, so what one of them knows will do. */
static bool has_learnt(const struct machine *m, const struct tensor_access *access, uint32_t actor, uint32_t time)
{
    uint32_t w = access->thread / WARP_SIZE;
    bits_each (thread, w, is_by_warp(access) ? m->existing.warp[w] : lane_bit(access->thread))
        if (is_known(m, thread, actor, time))
            return true;
    return false;
}

static bool has_heard_from_warp(const struct machine *m, const struct tensor_access *access, uint32_t w, uint32_t time)
{
    bits_each (thread, w, m->existing.warp[w])
        if (has_learnt(m, access, thread, time))
            return true;
    return false;
}

/* A warp's loads and stores keep their order, and so do products and copies that are issued one after the other. */
static bool is_ordered(const struct machine *m, const struct tensor_access *earlier, const struct tensor_access *later)
{
    uint32_t w = earlier->thread / WARP_SIZE;
    if (is_by_warp(earlier))
        return (is_by_warp(later) && w == later->thread / WARP_SIZE) ||
               (earlier->awaited_at && has_heard_from_warp(m, later, w, earlier->awaited_at));
    return has_learnt(m, later, actor_of(m, QUEUE_TCGEN05, earlier->thread), earlier->time) ||
           (!is_by_warp(later) && has_learnt(m, later, earlier->thread, earlier->time));
}

static bool is_issued_before(const struct machine *m, const struct tensor_access *earlier,
                             const struct tensor_access *later)
{
    return is_by_warp(earlier) && has_heard_from_warp(m, later, earlier->thread / WARP_SIZE, earlier->time);
}

static bool is_load_over(struct machine *m, const struct tensor_access *load, const struct tensor_access *later)
{
    if (!is_issued_before(m, load, later))
        return false;
    uint32_t *use = map_slot(m->arena, &m->tensor_memory->uses, op_id(m->kernel, load->op));
    *use = *use ? *use : 1U + is_used_at_once(m, load->op);
    return *use > 1;
}

/* Whether a load or a store with no wait is over all the same, as CUTLASS's attention takes it to be. */
static bool is_over_in_practice(struct machine *m, const struct tensor_access *earlier,
                                const struct tensor_access *later)
{
    if (!is_issued_before(m, earlier, later))
        return false;
    /* Freed columns may go to another block, whose products do not queue behind these loads. */
    if (is_by_warp(later) && (op_opcode(later->op) != OP_TCGEN05_DEALLOC || op_opcode(earlier->op) == OP_TCGEN05_ST))
        return true;
    if (op_opcode(earlier->op) != OP_TCGEN05_ST)
        return is_load_over(m, earlier, later);
    const struct tensor_access *follower = earlier->follower;
    return follower && (is_ordered(m, follower, later) || is_load_over(m, follower, later));
}

static void compare(struct machine *m, struct tensor_access *earlier, const struct tensor_access *later,
                    uint32_t column)
{
    if (!earlier || earlier == later || is_ordered(m, earlier, later))
        return;
    bool lacks_wait = is_issued_before(m, earlier, later);
    enum fault_kind kind = is_over_in_practice(m, earlier, later) ? FAULT_TRANSFER_UNAWAITED
                           : lacks_wait                           ? FAULT_TENSOR_WAIT_MISSING
                                                                  : FAULT_TENSOR_RACE;
    if (lacks_wait && op_opcode(later->op) == OP_TCGEN05_LD && !earlier->follower)
        earlier->follower = later;
    struct fault *fault = record_fault(m, kind, later->op, later->thread, earlier->op, earlier->thread);
    if (fault) {
        fault->offset = column;
        fault->origin = later->origin | earlier->origin;
    }
}

/* The latest read by each warp speaks for its earlier ones. */
static void remember_read(struct tensor_cell *cell, struct tensor_access *read)
{
    struct tensor_access **slot = cell->reads;
    for (struct tensor_access **each = cell->reads; each < cell->reads + READERS_KEPT; each++) {
        if (!*each || ((*each)->thread == read->thread && is_by_warp(*each) == is_by_warp(read))) {
            slot = each;
            break;
        }
        slot = (*each)->time < (*slot)->time ? each : slot;
    }
    *slot = read;
}

static void touch_tile(struct machine *m, struct cta_memory *memory, struct tensor_access *access,
                       struct tensor_tile tile)
{
    struct tensor_cell before = {0}, after = {0};
    bool is_first = true;
    for (uint32_t band = 0; band < TENSOR_BANDS; band++) {
        for (uint32_t column = tile.first; tile.bands >> band & 1 && column < tile.first + tile.columns; column++) {
            struct tensor_cell *cell = &memory->cells[band][column];
            if (is_first || memcmp(cell, &before, sizeof before) != 0) {
                before = after = *cell;
                is_first = false;
                compare(m, cell->write, access, column);
                for (uint32_t i = 0; i < READERS_KEPT && tile.writes; i++)
                    compare(m, cell->reads[i], access, column);
                if (tile.writes)
                    after = (struct tensor_cell){access};
                else
                    remember_read(&after, access);
            }
            *cell = after;
        }
    }
    spend(m, 1 + tile.columns * (uint32_t)__builtin_popcount(tile.bands) / 128);
}

static bool check_held(struct machine *m, const struct cta_memory *memory, const struct tensor_access *access,
                       struct tensor_tile tile)
{
    for (uint32_t column = tile.first; column < tile.first + tile.columns; column += UNIT - column % UNIT) {
        if (column < TENSOR_COLUMNS && memory->owners[column / UNIT])
            continue;
        /* Code that allocates nothing itself works in what its caller holds. */
        if (m->kernel->uses[OP_TCGEN05_ALLOC] && !m->order->horizon)
            record_breach(m, BREACH_TENSOR_NOT_HELD, access->op, access->thread,
                          column < TENSOR_COLUMNS ? memory->freed_by[column / UNIT] : NULL, column, access->origin);
        return tile.first + tile.columns <= TENSOR_COLUMNS;
    }
    return true;
}

static void run_tiles(struct machine *m, struct tensor_access *access)
{
    struct tensor_tiles tiles = tiles_of(m, access->op, access->thread);
    uint32_t own = cta_of_thread(m, access->thread);
    bool is_pair = mnemonic_has(access->op->mnemonic, MOD_CTA_PAIR) && (own ^ 1) < m->ctas;
    access->origin = tiles.origin;
    if (tiles.origin & FROM_STAND_IN)
        return;
    if (tiles.names_foreign_lanes && !tiles.origin)
        record_fault(m, FAULT_FOREIGN_LANES, access->op, access->thread, NULL, NO_THREAD);
    vec_each (tile, &tiles)
        for (uint32_t peer = 0; peer <= is_pair; peer++)
            if (tile->columns && check_held(m, &m->tensor_memory->of_cta[own ^ peer], access, *tile))
                touch_tile(m, &m->tensor_memory->of_cta[own ^ peer], access, *tile);
    if (is_by_warp(access)) {
        struct tensor_access **list =
            &m->tensor_memory->unawaited[access->thread / WARP_SIZE][op_opcode(access->op) == OP_TCGEN05_ST];
        access->next_unawaited = *list;
        *list = access;
    }
}

static uint32_t free_place(const struct cta_memory *memory, uint32_t units)
{
    for (uint32_t first = 0, end = 0; end < UNITS; end++) {
        first = memory->owners[end] ? end + 1 : first;
        if (end + 1 - first == units)
            return first;
    }
    return NO_NODE;
}

static void allocate(struct machine *m, struct cta_memory *memory, const struct tensor_access *access)
{
    const struct op *op = access->op, *previous = memory->last_allocation ? memory->last_allocation->op : NULL;
    uint32_t size = (uint32_t)number_at(m, op_operand(op, 1), access->thread);
    origin_set origin = cell_of(m, op_operand(op, 1))->origin;
    bool is_legal = size >= UNIT && size <= TENSOR_COLUMNS && !(size & (size - 1));
    if (origin)
        size = TENSOR_COLUMNS; /* the host asks for enough */
    else if (!is_legal)
        record_breach(m, BREACH_TENSOR_SIZE, op, access->thread, NULL, size, 0);
    uint32_t first = origin ? 0 : is_legal ? free_place(memory, size / UNIT) : NO_NODE;
    if (memory->relinquishment)
        record_breach(m, BREACH_TENSOR_LATE, op, access->thread, memory->relinquishment, size, 0);
    else if (first == NO_NODE)
        record_breach(m, BREACH_TENSOR_FULL, op, access->thread, is_legal ? previous : NULL, size, 0);
    else if (previous && size > memory->last_size && !origin)
        record_breach(m, BREACH_TENSOR_GROWS, op, access->thread, previous, size, 0);
    if (first == NO_NODE) {
        m->approximation |= DERAILED;
        return;
    }
    deposit(m, op_access(m->facts, op), access->thread, first * UNIT);
    for (uint32_t unit = first; unit < first + size / UNIT; unit++)
        memory->owners[unit] = access;
    memory->last_allocation = access;
    memory->last_size = size;
}

static void deallocate(struct machine *m, struct cta_memory *memory, struct tensor_access *access)
{
    const struct cell *address = cell_of(m, op_operand(access->op, 0)), *size = cell_of(m, op_operand(access->op, 1));
    struct tensor_tile tile = {cell_at(address, access->thread) & COLUMN_MASK,
                               cell_at(size, access->thread) & COLUMN_MASK, UINT8_MAX, true};
    if (address->origin | size->origin)
        tile = (struct tensor_tile){0, TENSOR_COLUMNS};
    else if (check_held(m, memory, access, tile))
        touch_tile(m, memory, access, tile);
    for (uint32_t column = tile.first; column < tile.first + tile.columns && column < TENSOR_COLUMNS; column++) {
        memory->owners[column / UNIT] = NULL;
        memory->freed_by[column / UNIT] = access->op;
        for (uint32_t band = 0; band < TENSOR_BANDS; band++)
            memory->cells[band][column] = (struct tensor_cell){0};
    }
}

static void await(struct machine *m, struct tensor_access **list)
{
    for (; *list; *list = (*list)->next_unawaited)
        (*list)->awaited_at = m->now;
}

static void run_for(struct machine *m, const struct op *op, uint32_t thread)
{
    struct cta_memory *memory = &m->tensor_memory->of_cta[cta_of_thread(m, thread)];
    struct tensor_access *access = arena_new(m->arena, struct tensor_access);
    *access = (struct tensor_access){op, thread, m->now};
    switch (op_opcode(op)) {
    case OP_TCGEN05_ALLOC: allocate(m, memory, access); break;
    case OP_TCGEN05_DEALLOC: deallocate(m, memory, access); break;
    case OP_TCGEN05_RELINQUISH_ALLOC_PERMIT: memory->relinquishment = op; break;
    case OP_TCGEN05_WAIT_LD: await(m, &m->tensor_memory->unawaited[thread / WARP_SIZE][0]); break;
    case OP_TCGEN05_WAIT_ST: await(m, &m->tensor_memory->unawaited[thread / WARP_SIZE][1]); break;
    default: run_tiles(m, access);
    }
}

void run_tensor_op(struct machine *m, const struct op *op, const struct threads *threads)
{
    if (!m->tensor_memory) {
        m->tensor_memory = arena_new(m->arena, struct tensor_memory);
        m->tensor_memory->of_cta = arena_array(m->arena, struct cta_memory, m->ctas);
    }
    for (uint32_t w = 0; w < m->warps; w++)
        if (threads->warp[w])
            run_for(m, op, lowest_thread(w, threads->warp[w]));
}

void check_tensor_memory_freed(struct machine *m)
{
    for (uint32_t cta = 0; m->tensor_memory && cta < m->ctas && m->kernel->function->is_entry; cta++) {
        const struct tensor_access *owner = NULL;
        uint32_t columns = 0;
        for (uint32_t unit = 0; unit < UNITS; unit++) {
            const struct tensor_access *each = m->tensor_memory->of_cta[cta].owners[unit];
            owner = each ? each : owner;
            columns += each ? UNIT : 0;
        }
        struct fault *fault =
            owner ? record_fault(m, FAULT_TENSOR_NOT_FREED, owner->op, owner->thread, NULL, NO_THREAD) : NULL;
        if (fault)
            fault->count.found = columns;
    }
}
