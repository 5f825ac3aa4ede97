/* The state of a run, shared by the files that carry it out. */
#ifndef PTXLINT_ANALYSIS_ENGINE_MACHINE_MACHINE_H
#define PTXLINT_ANALYSIS_ENGINE_MACHINE_MACHINE_H

#include "analysis/engine/machine/threads.h"
#include "analysis/engine/machine/trial.h"
#include "analysis/engine/plan/rooms.h"

struct thread_group {
    uint32_t step;
    struct threads threads;
};

struct machine {
    const struct subject *subject;
    const struct kernel *kernel;
    const struct facts *facts;
    const struct trial *trial;
    const struct program *program;
    struct arena *arena;
    struct outcome outcome;

    uint32_t ctas, warps_per_cta, warps, thread_count;
    struct cta *places;     /* by block */
    uint16_t *index_in_cta; /* by thread: the linear index in its block */
    uint8_t cta_of_warp[MAX_WARPS];
    struct cell *cells;
    struct rooms rooms;
    uint32_t expired; /* how many of the program's expiries are past */
    void *spare[2];   /* rooms for columns that are of use only for a moment */

    /* Scheduling. `running` is in no group. */
    struct threads existing, live, running, parked, spinning;
    VEC(struct thread_group *) groups, spare_groups;
    struct range stretch; /* the warps from the first that runs to the last */
    uint32_t step;
    bool reschedule;
    struct loop_state *loops;
    bool *ending;            /* by loop: it is to be left at the next chance */
    struct threads yielding; /* held back from a lock until nobody else can run */
    bool has_yielded, has_cut_loop;
    uint8_t *times_steered;       /* by block */
    const struct op **waiting_at; /* by thread */
    uint32_t changes;             /* counts what a polling loop could be waiting for */
    uint32_t idle_wakes;
    uint64_t soft_limit, hard_limit;

    uint32_t now; /* advances with every op */
    approximation_set approximation;
    origin_set branch_origin;                   /* of all branches so far */
    uint32_t last_arrival;                      /* the time of the last at a barrier */
    uint32_t last_forced_exit, last_false_step; /* times; see `note_test` for the second */
    uint64_t forced_words;                      /* as in `struct inputs` */
    value_id last_forced;
    uint32_t last_bypass;          /* a time */
    const struct op *last_barrier; /* that the whole block passed */
    uint32_t faults_before_barrier;
    struct map fault_numbers;
    struct parting *partings; /* a ring */
    uint32_t parting_count;
    struct work *last_work; /* by thread; NULL unless confirming */

    struct dice *dice;
    struct order_state *order;
    struct memory *memory;
    struct shadows *shadows;
    struct remote_access *last_visits; /* by thread and block, or NULL */
    struct last_copies *last_copies;
    struct cluster *cluster;
    struct barriers *barriers;
    struct collectives *collectives;
    struct mbarriers *mbarriers;
    struct responses *responses;
    struct tensor_copies *tensor_copies;
    struct tensor_memory *tensor_memory;
};

static inline uint32_t threads_per_cta(const struct machine *m)
{
    return m->warps_per_cta * WARP_SIZE;
}

static inline uint32_t cta_of_thread(const struct machine *m, uint32_t thread)
{
    return m->cta_of_warp[thread / WARP_SIZE];
}

static inline struct threads threads_of_cta(const struct machine *m, const struct threads *set, uint32_t cta)
{
    struct threads threads;
    threads_clear(&threads, m->warps);
    for (uint32_t w = cta * m->warps_per_cta; w < (cta + 1) * m->warps_per_cta; w++)
        threads.warp[w] = set->warp[w];
    return threads;
}

static inline struct threads only_thread(const struct machine *m, uint32_t thread)
{
    struct threads threads;
    threads_clear(&threads, m->warps);
    threads_put(&threads, thread);
    return threads;
}

static inline check_set checks_of(const struct machine *m, const struct op *op)
{
    return m->subject->agenda.checks[op_id(m->kernel, op)];
}

/* One step is about the work of one operation on one warp. */
static inline void spend(struct machine *m, uint64_t steps)
{
    m->outcome.steps += steps;
}

#endif
