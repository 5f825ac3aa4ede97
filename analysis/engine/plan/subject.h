/* A kernel, made ready to be run. */
#ifndef PTXLINT_ANALYSIS_ENGINE_PLAN_SUBJECT_H
#define PTXLINT_ANALYSIS_ENGINE_PLAN_SUBJECT_H

#include "analysis/engine/plan/floats.h"
#include "analysis/engine/plan/inputs.h"
#include "analysis/engine/plan/program.h"
#include "analysis/ledger/checks.h"

/* What need not be looked up each time that an access is run. */
struct route {
    value_id base; /* its address is this plus the offset, cut to the mask */
    uint64_t offset, mask;
    const struct region *region;     /* that its root names, or NULL */
    const struct variable *variable; /* likewise */
    unsigned page_shift;             /* of the granules in global memory */
};

/* All that stays the same from one run of a kernel to the next. */
struct subject {
    const struct facts *facts;
    const struct kernel *kernel;
    const struct launch *launch;
    unsigned arch;
    struct agenda agenda;
    struct layout layout;
    const struct route *routes; /* by access */
    struct inputs inputs;
    const enum exactness *floats; /* by value */
    uint32_t wanted_trips;
    struct map *race_free_intervals; /* by hash, as runs have found them; this saves work and changes no outcome */
};

/* Fills in the layout, the routes, the floats and the inputs. Returns the program that checks its agenda. */
const struct program *prepare_subject(struct subject *subject);

const struct program *program_for(const struct subject *subject, enum purpose purpose, struct questions questions);

/* Whether another run in the same shape could give it another number. What is given is a constant. */
bool is_steerable(const struct subject *subject, value_id id);

static inline const struct route *route_of(const struct subject *subject, const struct access *access)
{
    return &subject->routes[access_id(subject->facts, access)];
}

static inline const struct loop_traits *traits_of(const struct subject *subject, const struct loop *loop)
{
    return &subject->agenda.waits.loops[loop->id];
}

#endif
