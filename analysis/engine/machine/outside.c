#include "analysis/engine/machine/outside.h"
#include "analysis/engine/machine/cells.h"

#include <string.h>

/* A leaf that differs within a block fits 32 bits, and is the same in every block. */
static struct column leaf_of_threads(struct machine *m, value_id id)
{
    uint32_t *numbers = m->spare[1], differing = 0;
    number_threads(m->places, id, numbers, threads_per_cta(m));
    for (uint32_t thread = 0; thread < threads_per_cta(m); thread++)
        differing |= numbers[thread] ^ numbers[0];
    for (size_t cta = 1; cta < m->ctas; cta++)
        memcpy(&numbers[cta * threads_per_cta(m)], numbers, threads_per_cta(m) * sizeof *numbers);
    return differing ? column_in(numbers, NARROW_LANES) : uniform_column(numbers[0]);
}

static struct column leaf_of_ctas(struct machine *m, value_id id)
{
    struct column first = uniform_column(leaf_number(m->places, id, 0)), all = first;
    for (uint32_t cta = 1; cta < m->ctas; cta++) {
        struct column own = uniform_column(leaf_number(&m->places[cta], id, 0));
        if (own.same == first.same)
            continue;
        all = column_as(WIDE_LANES, all, m->warps, m->spare[1]);
        copy_column(column_from_warp(all, cta * m->warps_per_cta), own, m->warps_per_cta);
    }
    return all;
}

static void set_leaf(struct machine *m, value_id id, const struct threads *threads)
{
    struct column numbers = leaf_differs_in_cta(m->subject, id) ? leaf_of_threads(m, id) : leaf_of_ctas(m, id);
    cell_set(m, id, threads, numbers, leaf_origin(m->subject, id));
}

void set_leaves(struct machine *m)
{
    vec_each (id, &m->program->leaves) {
        const struct value *value = kernel_value(m->kernel, *id);
        if (value->kind == VALUE_CONSTANT)
            cell_of(m, *id)->numbers = uniform_column(value->number);
        else if (value->kind != VALUE_UNDEFINED)
            set_leaf(m, *id, &m->live);
    }
}

/* A word that a lead wants for one thread is there for all that load its address. */
static void plant_words(const struct machine *m, value_id id, const struct cell *base, uint64_t *words,
                        struct range all)
{
    vec_each (wanted, &m->trial->lead->words) {
        if (wanted->result != id || wanted->thread - all.first >= all.count)
            continue;
        for (uint32_t thread = all.first; thread < all.first + all.count; thread++)
            if (cell_at(base, thread) == cell_at(base, wanted->thread))
                words[thread] = wanted->number;
    }
}

static const struct dice *dice_of(struct machine *m)
{
    if (!m->dice) {
        m->dice = arena_new(m->arena, struct dice);
        for (uint32_t lane = 0; lane < WARP_SIZE; lane++)
            load_dice(m->dice, lane, &m->trial->assignment);
    }
    return m->dice;
}

static void draw_result(struct machine *m, value_id id, const struct cell *base, uint64_t offset,
                        const struct threads *threads)
{
    struct drawing drawing = drawing_for(m->subject, id, offset);
    bool is_one_pointer = drawing.is_pointer && !cell_varies(base);
    struct range warps = cell_varies(base) ? m->stretch : (struct range){0, 1};
    struct range all = {warps.first * WARP_SIZE, cell_varies(base) ? warps.count * WARP_SIZE : 1};
    uint64_t *words = m->spare[1];
    union warp_room spare;
    for (uint32_t w = warps.first; w < warps.first + warps.count; w++)
        draw_words(&drawing, dice_of(m), &words[(size_t)w * WARP_SIZE],
                   column_as(WIDE_LANES, column_from_warp(base->numbers, w), 1, &spare).wide);
    if (m->trial->lead)
        plant_words(m, id, base, words, all);
    spend(m, all.count / 16);
    cell_set(m, id, threads, cell_varies(base) ? column_in(words, WIDE_LANES) : uniform_column(words[0]),
             (base->origin & FROM_STAND_IN) | (is_one_pointer ? 0 : FROM_DATA));
}

void draw_memory(struct machine *m, const struct access *access, const struct threads *threads)
{
    const struct op *op = access->op;
    const struct route *route = route_of(m->subject, access);
    uint64_t offset = route->offset;
    for (uint32_t i = 0; i < op->results.count; i++, offset += access->size / op->results.count) {
        value_id id = op->results.first + i;
        if (has_number(m, id) && m->subject->inputs.of_value[id] != NO_INPUT)
            set_leaf(m, id, threads);
        else if (has_number(m, id))
            draw_result(m, id, cell_of(m, route->base), offset, threads);
    }
}

/* Time stands still, so that no wait times out. Other guesses are the same in all threads, so that none diverges. */
void guess_results(struct machine *m, const struct op *op, const struct threads *threads)
{
    bool is_timer = mnemonic_info(op->mnemonic)->effect == EFFECT_PURE;
    for (value_id id = op->results.first; id < op->results.first + op->results.count; id++) {
        if (!has_number(m, id))
            continue;
        uint64_t noise = is_timer ? 0 : scramble(pair_key(id, m->now));
        cell_set(m, id, threads, uniform_column(noise & bit_mask(kernel_value(m->kernel, id)->bits)),
                 FROM_DATA | FROM_STAND_IN);
    }
}
