/* One execution of an access by some threads. */
#ifndef PTXLINT_ANALYSIS_ENGINE_MACHINE_SLOW_ACCESS_H
#define PTXLINT_ANALYSIS_ENGINE_MACHINE_SLOW_ACCESS_H

#include "analysis/engine/machine/memory.h"
#include "analysis/engine/machine/shadow.h"

enum {
    STEPS_PER_WARP = 24,
    LOWEST_GLOBAL = 1 << 24, /* anything below comes from a null pointer */
};

struct visit {
    struct touch touch; /* of the thread whose turn it is */
    const struct delivery *delivery;
    const struct route *route;
    const struct cell *base;
    origin_set origin;
    bool checks_place, checks_races, checks_unwritten;
    bool wants_results, is_flag;
    bool compares;      /* a write's data is held against what was there */
    bool is_lost;       /* some thread's address is in no array */
    bool has_unwritten; /* some thread has read bytes that were not written, and this is their undefined value */
    undefined_id unwritten;
};

/* Checks the place of each thread's bytes, and hands them to the shadow and the contents. */
void run_slow_access(struct machine *m, struct visit *visit, const struct threads *threads);

/* The bytes that the visit's delivery names. Their address was computed when the copy was issued. */
bool run_rest_of_copy(struct machine *m, struct visit *visit, uint32_t thread);

/* These two are about the thread and the bytes that the sweep's `touch` names. */
/* Guessed sizes that lead past all the shared memory there is are wrong, and leave the access untried. */
static inline bool is_overrun_of_note(const struct visit *visit, const struct region *region)
{
    return region->sized || (region->space == SPACE_SHARED && visit->origin & FROM_INPUT);
}

void blame_overrun(struct machine *m, struct visit *visit, const struct region *region);
undefined_id check_written(struct machine *m, struct visit *visit);

/* Of an access that the engine runs: SHARED, LOCAL, or GLOBAL for all the rest. */
enum space space_of(const struct access *access, uint64_t address);

static inline uint64_t thread_address(const struct visit *visit, uint32_t thread)
{
    return (cell_at(visit->base, thread) + visit->route->offset) & visit->route->mask;
}

#endif
