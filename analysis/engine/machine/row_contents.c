#include "analysis/engine/machine/row_contents.h"

#include "analysis/engine/machine/words.h"

static origin_set origin_of_words(const struct area *area, const struct rows *rows, uint32_t size)
{
    origin_set origin = area->is_murky ? MADE_UP : 0, all = area->stored_origins | MADE_UP;
    vec_each (row, rows) {
        for (uint32_t i = 0; i < row->count && origin != all; i++) {
            uint32_t first = row_offset(rows, row, i) >> area->shift;
            origin_set own = area->origins[first];
            bool written = area->written[first];
            for (uint32_t granule = 1; granule < size >> area->shift; granule++) {
                own |= area->origins[first + granule];
                written |= area->written[first + granule];
            }
            origin |= written ? own : MADE_UP;
            if (!row->stride)
                break;
        }
    }
    return origin;
}

/* With constant lanes and size, this is a move for each thread. */
ALWAYS_INLINE void get_numbers(struct column numbers, const uint8_t *bytes, struct rows rows, uint32_t size,
                               uint64_t mask)
{
    vec_each (each, &rows) {
        struct row row = *each;
        if (numbers.lanes == size * 8 && is_dense(&row, size) && mask == bit_mask(numbers.lanes))
            memcpy((char *)numbers.room + (size_t)row.thread * size, &bytes[row_offset(&rows, &row, 0)],
                   (size_t)row.count * size);
        else
            offsets_each (offset, thread, &rows, &row)
                column_put(numbers, thread, get_number(&bytes[offset], size) & mask);
    }
}

static void pass_undefined(struct machine *m, struct cell *cell, const struct area *area, const struct rows *rows,
                           uint32_t size, undefined_id unwritten)
{
    vec_each (row, rows) {
        offsets_each (offset, thread, rows, row) {
            struct word word = read_word(area, offset, size);
            if (word.undefined || (!word.written && unwritten))
                cell_undefine(m, cell, thread, word.undefined ? word.undefined : unwritten);
        }
    }
}

void load_rows(struct machine *m, const struct touch *touch, const struct rows *rows, undefined_id unwritten)
{
    struct range results = touch->access->op->results;
    uint32_t size = touch->size / results.count;
    need_contents(m, touch->area);
    const struct area *area = touch->area;
    struct rows elements = *rows;
    for (value_id id = results.first; id < results.first + results.count && size; id++, elements.shift_by += size) {
        struct cell *cell = cell_of(m, id);
        uint64_t mask = bit_mask(kernel_value(m->kernel, id)->bits);
        if (!m->program->cell_of[id])
            continue;
        spend(m, rows->threads / 8);
        if (size == sizeof(uint32_t) && cell->numbers.lanes == NARROW_LANES)
            get_numbers(column_in(cell->numbers.room, NARROW_LANES), area->bytes, elements, sizeof(uint32_t), mask);
        else if (size == sizeof(uint64_t) && cell->numbers.lanes == WIDE_LANES)
            get_numbers(column_in(cell->numbers.room, WIDE_LANES), area->bytes, elements, sizeof(uint64_t), mask);
        else
            get_numbers(cell->numbers, area->bytes, elements, size, mask);
        cell->origin |= origin_of_words(area, &elements, size);
        if (m->program->slice.questions.follows_undefined)
            pass_undefined(m, cell, area, &elements, size, unwritten);
    }
}

/* Sets a byte for each granule that the threads touch. */
static void fill_granules(uint8_t *restrict granules, unsigned shift, struct rows rows, uint32_t size, uint8_t byte)
{
    vec_each (row, &rows) {
        if (is_dense(row, size) && size >> shift) {
            memset(&granules[row_offset(&rows, row, 0) >> shift], byte, (size_t)row->count * size >> shift);
            continue;
        }
        for (uint32_t part = 0; part < size; part += 1U << shift)
            offsets_each (offset, thread, &rows, row)
                granules[(offset + part) >> shift] = byte;
    }
}

void mark_rows_written(const struct touch *touch, const struct rows *rows)
{
    fill_granules((uint8_t *)touch->area->written, touch->area->shift, *rows, touch->size, true);
    touch->area->any_written = true;
}

ALWAYS_INLINE void put_numbers(uint8_t *restrict bytes, struct column numbers, struct rows rows, uint32_t size)
{
    vec_each (row, &rows) {
        if (numbers.lanes == size * 8 && is_dense(row, size))
            memcpy(&bytes[row_offset(&rows, row, 0)], (const char *)numbers.room + (size_t)row->thread * size,
                   (size_t)row->count * size);
        else
            offsets_each (offset, thread, &rows, row)
                put_number(&bytes[offset], size, column_at(numbers, thread));
    }
}

WIDEST_VECTORS static void make_up_numbers(struct column numbers, struct rows rows, uint32_t time, uint64_t mask)
{
    vec_each (each, &rows) {
        struct row row = *each;
        uint32_t first = row_offset(&rows, &row, 0), stride = (uint32_t)row.stride;
        for (uint32_t i = 0; i < row.count && numbers.lanes == NARROW_LANES; i++)
            numbers.narrow[(size_t)row.thread + i] = (uint32_t)made_up_number(time, first + i * stride, mask);
        for (uint32_t i = 0; i < row.count && numbers.lanes == WIDE_LANES; i++)
            numbers.wide[(size_t)row.thread + i] = made_up_number(time, first + i * stride, mask);
    }
}

static void store_element(struct machine *m, struct area *area, value_id value, const struct rows *rows, uint32_t size)
{
    const struct cell *cell = cell_of(m, value);
    bool is_computed = value && has_number(m, value);
    struct column numbers = is_computed ? cell->numbers : column_in(m->spare[0], lanes_for(8 * size));
    origin_set origin = is_computed ? cell->origin : MADE_UP;
    if (!is_computed)
        make_up_numbers(numbers, *rows, m->now, data_mask(&m->trial->assignment));
    if (m->program->slice.questions.follows_undefined || size < 1U << area->shift) {
        vec_each (row, rows)
            offsets_each (offset, thread, rows, row)
                write_word(area, offset, size,
                           (struct word){column_at(numbers, thread), origin, undefined_at(cell, thread)});
        return;
    }
    if (size == sizeof(uint32_t) && numbers.lanes == NARROW_LANES)
        put_numbers(area->bytes, column_in(numbers.room, NARROW_LANES), *rows, sizeof(uint32_t));
    else if (size == sizeof(uint64_t) && numbers.lanes == WIDE_LANES)
        put_numbers(area->bytes, column_in(numbers.room, WIDE_LANES), *rows, sizeof(uint64_t));
    else
        put_numbers(area->bytes, numbers, *rows, size);
    fill_granules(area->origins, area->shift, *rows, size, origin);
    area->stored_origins |= origin;
}

void store_rows(struct machine *m, const struct touch *touch, const struct rows *rows)
{
    struct ids data = touch->access->data;
    uint32_t size = element_bytes(touch);
    struct rows elements = *rows;
    need_contents(m, touch->area);
    for (uint32_t i = 0; i < touch->size / size; i++, elements.shift_by += size) {
        spend(m, rows->threads / 8);
        store_element(m, touch->area, i < data.count ? data.items[i] : NO_VALUE, &elements, size);
    }
}
