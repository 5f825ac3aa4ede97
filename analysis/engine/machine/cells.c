#include "analysis/engine/machine/cells.h"
#include "analysis/engine/plan/columns.h"

#include <string.h>

uint64_t *cell_overwrite(struct machine *m, struct cell *cell)
{
    if (!cell->threads && m->free_columns.count)
        cell->threads = vec_pop(&m->free_columns);
    if (!cell->threads)
        cell->threads = new_column(m->arena, m->thread_count);
    cell->varies = true;
    cell->version++;
    return cell->threads;
}

const uint64_t *cell_spread(struct machine *m, const struct cell *cell, unsigned operand)
{
    return cell->varies ? cell->threads : fill_column(m->spare[operand], m->thread_count, cell->scalar);
}

static struct column running_part(const struct machine *m, const struct cell *cell)
{
    return (struct column){cell->varies ? &cell->threads[m->stretch.first] : NULL, cell->scalar};
}

static uint64_t *widen(struct machine *m, struct cell *cell)
{
    bool varied = cell->varies;
    uint64_t *numbers = cell_overwrite(m, cell);
    spend(m, m->warps);
    return varied ? numbers : fill_column(numbers, m->thread_count, cell->scalar);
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

static void pass_undefined(struct machine *m, const struct step *step, const struct value *value)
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
    bool is_hashed = formula->kind >= VALUE_OPAQUE && !formula->exact;
    return is_hashed && !(formula->is_float && operands & FROM_DATA) ? operands | FROM_STAND_IN : operands;
}

void compute_step(struct machine *m, const struct step *step)
{
    const struct cell *a = &m->cells[step->args[0]], *b = &m->cells[step->args[1]], *c = &m->cells[step->args[2]];
    struct cell *result = &m->cells[step->result];
    result->has_undefined = false;
    if (a->has_undefined || b->has_undefined || c->has_undefined)
        pass_undefined(m, step, kernel_value(m->kernel, step->subject));
    spend(m, 1);
    if (step->kind == STEP_TRACK)
        return;

    struct formula formula = formula_of(m->subject, step);
    result->origin = origin_of_result(&formula, a->origin | b->origin | c->origin);
    if (!a->varies && !b->varies && !c->varies) {
        result->scalar = compute_one(&formula, a->scalar, b->scalar, c->scalar);
        /* Sums and products of zeros are no hash, so an iteration that starts from zero is real. */
        if (formula.kind >= VALUE_FLOAT_ADD && !result->scalar)
            result->origin = a->origin | b->origin | c->origin;
        result->varies = false;
        result->version++;
        return;
    }
    struct column operands[] = {running_part(m, a), running_part(m, b), running_part(m, c)};
    /* Threads that are elsewhere keep what they have computed. */
    bool replaces_all =
        m->stretch.count == m->thread_count || (step->is_fleeting && !m->program->slice.questions.follows_undefined);
    uint64_t *numbers = replaces_all || result->varies ? cell_overwrite(m, result) : widen(m, result);
    spend(m, m->stretch.count / WARP_SIZE);
    compute_column(&formula, &numbers[m->stretch.first], operands, m->stretch.count, m->spare[0]);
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
        threads_each(thread, threads) cell->undefined[thread] = 0;
}

uint64_t *cell_open(struct machine *m, struct cell *cell, const struct threads *threads, origin_set origin)
{
    clear_for(cell, threads, others_hold(m, cell, threads), origin);
    return widen(m, cell);
}

void cell_set(struct machine *m, struct cell *cell, const struct threads *threads, uint64_t number, origin_set origin)
{
    cell_move(m, cell, &(struct cell){.scalar = number, .origin = origin}, threads);
}

void cell_move(struct machine *m, struct cell *to, const struct cell *from, const struct threads *threads)
{
    bool others = others_hold(m, to, threads);
    clear_for(to, threads, others, from->origin);
    if (from->has_undefined)
        threads_each(thread, threads) cell_undefine(m, to, thread, from->undefined[thread]);

    spend(m, 1);
    if (!from->varies && (!others || (!to->varies && to->scalar == from->scalar))) {
        to->scalar = from->scalar;
        to->varies = false;
        to->version++;
    } else if (others) {
        uint64_t *numbers = widen(m, to);
        const uint64_t *same = from->varies ? NULL : fill_column(m->spare[0], WARP_SIZE, from->scalar);
        for (size_t w = 0; w < threads->warps; w++)
            if (threads->warp[w])
                copy_lanes(&numbers[w * WARP_SIZE], same ? same : &from->threads[w * WARP_SIZE], threads->warp[w]);
    } else {
        spend(m, m->warps);
        memcpy(cell_overwrite(m, to), from->threads, m->thread_count * sizeof *to->threads);
    }
}

void keep_true(const struct cell *cell, struct threads *threads)
{
    for (size_t w = 0; w < threads->warps; w++) {
        if (!cell->varies)
            threads->warp[w] = cell->scalar ? threads->warp[w] : 0;
        else if (threads->warp[w])
            threads->warp[w] &= lanes_other_than(&cell->threads[w * WARP_SIZE], 0);
    }
}

void keep_equal(const struct cell *cell, uint64_t number, struct threads *threads)
{
    for (size_t w = 0; w < threads->warps; w++) {
        if (!cell->varies)
            threads->warp[w] = cell->scalar == number ? threads->warp[w] : 0;
        else if (threads->warp[w])
            threads->warp[w] &= ~lanes_other_than(&cell->threads[w * WARP_SIZE], number);
    }
}

void keep_outcome(const struct cell *cell, bool outcome, struct threads *threads)
{
    struct threads true_threads;
    threads_copy(&true_threads, threads);
    keep_true(cell, &true_threads);
    if (outcome)
        threads_keep(threads, &true_threads);
    else
        threads_remove(threads, &true_threads);
}

void expire_cells(struct machine *m, uint32_t lowest_step)
{
    const struct expiries *expiries = &m->program->expiries;
    uint32_t end = expiries->count_at[lowest_step];
    for (uint32_t i = m->expired; i < end; i++) {
        struct cell *cell = &m->cells[expiries->cells[i]];
        if (cell->threads)
            vec_push(m->arena, &m->free_columns, cell->threads);
        cell->threads = NULL;
        cell->varies = false;
    }
    m->expired = end;
}
