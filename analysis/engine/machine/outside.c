#include "analysis/engine/machine/outside.h"
#include "analysis/engine/machine/cells.h"

static void set_leaf(struct machine *m, value_id id, const struct threads *threads)
{
    struct cell number = {
        .scalar = leaf_number(m->places, id, 0), .threads = m->spare[1], .origin = leaf_origin(m->subject, id)};
    uint32_t span = leaf_differs_in_cta(m->subject, id) ? 1 : threads_per_cta(m);
    for (uint32_t first = 0; first < m->thread_count && span < m->thread_count; first += span) {
        uint64_t here = leaf_number(&m->places[cta_of_thread(m, first)], id, m->index_in_cta[first]);
        number.varies |= here != number.scalar;
        for (uint32_t thread = first; thread < first + span; thread++)
            number.threads[thread] = here;
    }
    cell_move(m, cell_of(m, id), &number, threads);
}

void set_leaves(struct machine *m)
{
    vec_each (id, &m->program->leaves) {
        const struct value *value = kernel_value(m->kernel, *id);
        if (value->kind == VALUE_CONSTANT)
            cell_of(m, *id)->scalar = value->number;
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

static void draw_result(struct machine *m, value_id id, const struct cell *base, uint64_t offset,
                        const struct threads *threads)
{
    bool is_one_pointer = is_pointer_root(&m->subject->layout, id) && !base->varies;
    struct cell word = {.threads = m->spare[1],
                        .varies = base->varies,
                        .origin = (base->origin & FROM_STAND_IN) | (is_one_pointer ? 0 : FROM_DATA)};
    struct range all = word.varies ? m->stretch : (struct range){0, 1};
    draw_words(m->subject, &m->trial->assignment, id, &word.threads[all.first],
               word.varies ? &base->threads[all.first] : &base->scalar, all.count, offset);
    if (m->trial->lead)
        plant_words(m, id, base, word.threads, all);
    word.scalar = word.threads[0];
    spend(m, all.count / 16);
    cell_move(m, cell_of(m, id), &word, threads);
}

void draw_memory(struct machine *m, const struct access *access, const struct threads *threads)
{
    const struct op *op = access->op;
    int64_t offset;
    const struct cell *base = cell_of(m, value_split_offset(&m->kernel->values, access->address, &offset));
    for (uint32_t i = 0; i < op->results.count; i++, offset += access->size / op->results.count) {
        value_id id = op->results.first + i;
        if (has_number(m, id) && m->subject->inputs.of_value[id] != NO_INPUT)
            set_leaf(m, id, threads);
        else if (has_number(m, id))
            draw_result(m, id, base, (uint64_t)offset, threads);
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
        cell_set(m, cell_of(m, id), threads, noise & bit_mask(kernel_value(m->kernel, id)->bits),
                 FROM_DATA | FROM_STAND_IN);
    }
}
