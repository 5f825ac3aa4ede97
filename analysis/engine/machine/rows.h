/* The addresses of many threads. Neighbours mostly lie at even steps, so a few rows stand for a whole block. */
#ifndef PTXLINT_ANALYSIS_ENGINE_MACHINE_ROWS_H
#define PTXLINT_ANALYSIS_ENGINE_MACHINE_ROWS_H

#include "analysis/engine/machine/threads.h"
#include "analysis/engine/plan/columns.h"

/* Addresses count modulo the width of their lanes, so a row may wrap round. */
struct row {
    uint64_t address; /* of its first thread */
    int32_t stride;
    uint16_t thread, count;
};

/* In the order of their threads. */
struct rows {
    struct row *items;
    uint32_t count;
    uint32_t threads;  /* in all of them */
    uint32_t shift_by; /* what an address needs added, to be an offset in its area */
};

static inline uint64_t row_address(const struct row *row, uint32_t index)
{
    return row->address + (uint64_t)((int64_t)row->stride * index);
}

static inline uint32_t row_offset(const struct rows *rows, const struct row *row, uint32_t index)
{
    return (uint32_t)row_address(row, index) + rows->shift_by;
}

static inline struct row part_of_row(const struct row *row, struct range part)
{
    return (struct row){row_address(row, part.first), part.count > 1 ? row->stride : 0,
                        (uint16_t)(row->thread + part.first), (uint16_t)part.count};
}

/* Visits the threads of a row, each with its offset. */
#define offsets_each(offset, each, rows, row)                                                                          \
    for (uint32_t offset = row_offset(rows, row, 0), offset##_step = (uint32_t)(row)->stride, each = (row)->thread,    \
                  each##_end = each + (row)->count;                                                                    \
         each != each##_end; each++, offset += offset##_step)

/* Whether accesses of that size by its threads make one unbroken run of bytes. */
static inline bool is_dense(const struct row *row, uint32_t size)
{
    return (uint32_t)row->stride == size;
}

/* Replaces the rows with those of some threads. `rows` has room for a row for each. */
void find_rows(struct rows *rows, struct column addresses, const struct threads *threads);

/* Adds threads that come after all that are there. */
void append_row(struct rows *rows, struct row row);

uint64_t hash_rows(const struct rows *rows);

/* Two threads are kept of each run that reads one address: enough to show a race with any writer. */
void drop_repeats(struct column addresses, struct threads *threads);

#endif
