/* The numbers that a run has computed, with where they come from and whether they are defined. */
#ifndef PTXLINT_ANALYSIS_ENGINE_MACHINE_CELLS_H
#define PTXLINT_ANALYSIS_ENGINE_MACHINE_CELLS_H

#include "analysis/engine/machine/machine.h"

/* Names the fault that made a value undefined: its index plus 1, or 0 for a defined value. */
typedef uint16_t undefined_id;

/* A value in every thread. */
struct cell {
    struct column numbers;
    struct column room;
    bool has_undefined;
    bool held_by_all; /* see `holders` */
    origin_set origin;
    uint32_t version;
    undefined_id *undefined;
    struct threads *holders; /* of a phi or a result: the threads that may still need what they put here */
};

static inline struct cell *cell_of(const struct machine *m, value_id value)
{
    return &m->cells[m->program->cell_of[value]];
}

static inline uint64_t cell_at(const struct cell *cell, uint32_t thread)
{
    return column_at(cell->numbers, thread);
}

static inline bool cell_varies(const struct cell *cell)
{
    return cell->numbers.lanes != NO_LANES;
}

static inline uint64_t number_at(const struct machine *m, value_id value, uint32_t thread)
{
    return cell_at(cell_of(m, value), thread);
}

static inline undefined_id undefined_at(const struct cell *cell, uint32_t thread)
{
    return cell->has_undefined ? cell->undefined[thread] : 0;
}

static inline bool has_number(const struct machine *m, value_id value)
{
    return (m->program->slice.values[value] & NEEDS_NUMBER) != 0;
}

/* Takes back the room of the cells that no thread needs, none being before that step. */
void expire_cells(struct machine *m, uint32_t lowest_step);

void compute_step(struct machine *m, const struct step *step);

/* Readies a result for the caller to set in the given threads. Other threads keep what they need. */
void cell_open(struct machine *m, value_id result, const struct threads *threads, origin_set origin);
void cell_set(struct machine *m, value_id id, const struct threads *threads, struct column numbers, origin_set origin);
void cell_move(struct machine *m, const struct move *move, const struct threads *threads);
void cell_undefine(struct machine *m, struct cell *cell, uint32_t thread, undefined_id origin);

/* Leaves in `threads` those whose number is not 0. */
void keep_true(const struct cell *cell, struct threads *threads);
void keep_equal(const struct cell *cell, uint64_t number, struct threads *threads);
void keep_outcome(const struct cell *cell, bool outcome, struct threads *threads);

#endif
