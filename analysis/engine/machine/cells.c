#include "analysis/engine/machine/cells.h"

#include <string.h>

/* Room for a number in every thread, all of which the caller sets. */
static inline struct column overwrite(struct machine *m, struct cell *cell, enum lanes lanes)
{
    cell->version++;
    return cell->numbers = column_in_room(&m->rooms, &cell->room, lanes);
}

/* The same, for a caller that sets only some. */
static struct column widen(struct machine *m, struct cell *cell, enum lanes lanes)
{
    struct column before = cell->numbers, numbers = overwrite(m, cell, lanes);
    spend(m, m->warps);
    if (!before.lanes)
        copy_column(numbers, before, m->warps);
    return numbers;
}

void cell_undefine(struct machine *m, struct cell *cell, uint32_t thread, undefined_id origin)
{
    if (!cell->has_undefined && !origin)
        return;
    if (!cell->undefined)
        cell->undefined = arena_alloc(m->arena, m->thread_count, sizeof *cell->undefined);
    if (!cell->has_undefined)
        memset(cell->undefined, 0, m->thread_count * sizeof *cell->undefined);
    cell->has_undefined = true;
    cell->undefined[thread] = origin;
}

/* Whether an operand decides the result whatever the other is. */
static bool absorbs(const struct machine *m, const struct value *value, unsigned operand, const struct cell *cell,
                    uint32_t thread)
{
    if (value->kind != VALUE_AND && value->kind != VALUE_MUL && value->kind != VALUE_OR)
        return false;
    return has_number(m, value->args[operand]) && !undefined_at(cell, thread) &&
           cell_at(cell, thread) == (value->kind == VALUE_OR ? bit_mask(value->bits) : 0);
}

/* Of two undefined operands, the result names the first to have come about. */
static undefined_id earlier(undefined_id a, undefined_id b)
{
    return a && (!b || a < b) ? a : b;
}

__attribute__((noinline)) static void pass_undefined(struct machine *m, const struct step *step,
                                                     const struct value *value)
{
    const struct cell *a = &m->cells[step->args[0]], *b = &m->cells[step->args[1]], *c = &m->cells[step->args[2]];
    spend(m, 4 * (uint64_t)m->warps);
    for (uint32_t thread = 0; thread < m->thread_count; thread++) {
        undefined_id origin = undefined_at(a, thread);
        if (!origin && value->kind == VALUE_SELECT)
            origin = undefined_at(cell_at(a, thread) ? b : c, thread);
        else if (value->kind != VALUE_SELECT)
            origin = earlier(origin, earlier(undefined_at(b, thread), undefined_at(c, thread)));
        if (origin && !absorbs(m, value, 0, a, thread) && !absorbs(m, value, 1, b, thread))
            cell_undefine(m, &m->cells[step->result], thread, origin);
    }
}

/* A hash of data is as good a float as any. A hash of known numbers, or one used as an integer, is not. */
static origin_set origin_of_result(const struct formula *formula, origin_set operands)
{
    bool is_hashed = formula->kind >= VALUE_OPAQUE && !formula->is_exact;
    return is_hashed && !(formula->is_float && operands & FROM_DATA) ? operands | FROM_STAND_IN : operands;
}

void compute_step(struct machine *m, const struct step *step)
{
    const struct cell *a = &m->cells[step->args[0]], *b = &m->cells[step->args[1]], *c = &m->cells[step->args[2]];
    struct cell *result = &m->cells[step->result];
    result->has_undefined = false;
    if (a->has_undefined | b->has_undefined | c->has_undefined)
        pass_undefined(m, step, kernel_value(m->kernel, step->subject));
    spend(m, 1);
    if (step->kind == STEP_TRACK)
        return;

    const struct formula *formula = &step->formula;
    origin_set origin = a->origin | b->origin | c->origin;
    result->origin = origin_of_result(formula, origin);
    if (!(a->numbers.lanes | b->numbers.lanes | c->numbers.lanes)) {
        result->numbers = uniform_column(compute_one(formula, a->numbers.same, b->numbers.same, c->numbers.same));
        /* Sums and products of zeros are no hash, so an iteration that starts from zero is real. */
        if (formula->kind >= VALUE_FLOAT_ADD && !result->numbers.same)
            result->origin = origin;
        result->version++;
        return;
    }
    /* Threads that are elsewhere keep what they have computed. */
    if (m->stretch.count == m->warps || cell_varies(result) ||
        (step->is_fleeting && !m->program->slice.questions.follows_undefined))
        overwrite(m, result, formula->lanes);
    else
        widen(m, result, formula->lanes);
    spend(m, m->stretch.count);
    compute_column(formula, result->numbers.room, (const struct column *[]){&a->numbers, &b->numbers, &c->numbers},
                   m->stretch);
}

/* Makes the threads holders of the cell. Returns whether any other thread still is one. */
static bool others_hold(struct machine *m, struct cell *cell, const struct threads *threads)
{
    if (threads_within(&m->live, threads)) {
        cell->held_by_all = true;
        return false;
    }
    if (cell->held_by_all)
        return true;
    if (!cell->holders) {
        cell->holders = arena_alloc(m->arena, 1, sizeof *cell->holders);
        threads_clear(cell->holders, m->warps);
    }
    threads_keep(cell->holders, &m->live);
    bool others = !threads_within(cell->holders, threads);
    threads_add(cell->holders, threads);
    return others;
}

static void clear_for(struct cell *cell, const struct threads *threads, bool others, origin_set origin)
{
    cell->origin = others ? cell->origin | origin : origin;
    cell->has_undefined &= others;
    if (cell->has_undefined)
        threads_each (thread, threads)
            cell->undefined[thread] = 0;
}

void cell_open(struct machine *m, value_id result, const struct threads *threads, origin_set origin)
{
    struct cell *cell = cell_of(m, result);
    clear_for(cell, threads, others_hold(m, cell, threads), origin);
    widen(m, cell, lanes_for(kernel_value(m->kernel, result)->bits));
}

static void assign(struct machine *m, struct cell *to, enum lanes lanes, const struct threads *threads,
                   struct column from, origin_set origin)
{
    bool others = others_hold(m, to, threads);
    clear_for(to, threads, others, origin);
    spend(m, 1);
    if (!from.lanes && (!others || (!cell_varies(to) && to->numbers.same == from.same))) {
        to->numbers = from;
        to->version++;
    } else if (others) {
        copy_lanes(widen(m, to, lanes), from, threads->warp, m->warps);
    } else {
        spend(m, m->warps);
        copy_column(overwrite(m, to, lanes), from, m->warps);
    }
}

void cell_set(struct machine *m, value_id id, const struct threads *threads, struct column numbers, origin_set origin)
{
    assign(m, cell_of(m, id), lanes_for(kernel_value(m->kernel, id)->bits), threads, numbers, origin);
}

void cell_move(struct machine *m, const struct move *move, const struct threads *threads)
{
    struct cell *to = &m->cells[move->to];
    const struct cell *from = &m->cells[move->from];
    assign(m, to, move->lanes, threads, from->numbers, from->origin);
    if (from->has_undefined)
        threads_each (thread, threads)
            cell_undefine(m, to, thread, from->undefined[thread]);
}

void keep_true(const struct cell *cell, struct threads *threads)
{
    keep_outcome(cell, true, threads);
}

void keep_equal(const struct cell *cell, uint64_t number, struct threads *threads)
{
    for (uint32_t w = 0; w < threads->warps; w++)
        if (threads->warp[w])
            threads->warp[w] &= ~lanes_other_than(cell->numbers, w, number);
}

void keep_outcome(const struct cell *cell, bool outcome, struct threads *threads)
{
    struct column numbers = cell->numbers;
    for (uint32_t w = 0, warps = threads->warps; w < warps; w++)
        threads->warp[w] &= true_lanes(numbers, w) ^ (outcome ? 0 : UINT32_MAX);
}

void expire_cells(struct machine *m, uint32_t lowest_step)
{
    const struct expiries *expiries = &m->program->expiries;
    uint32_t end = expiries->count_at[lowest_step];
    for (uint32_t i = m->expired; i < end; i++) {
        struct cell *cell = &m->cells[expiries->cells[i]];
        give_back_room(&m->rooms, &cell->room);
        cell->numbers = uniform_column(0);
    }
    m->expired = end;
}
