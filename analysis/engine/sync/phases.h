/* An mbarrier object: its counts, its phases, and who may use it. */
#ifndef PTXLINT_ANALYSIS_ENGINE_SYNC_PHASES_H
#define PTXLINT_ANALYSIS_ENGINE_SYNC_PHASES_H

#include "analysis/engine/machine/areas.h"
#include "analysis/engine/machine/clocks.h"

/* The last wait to pass on an mbarrier, unless the phase then under way is known to end only after it. */
struct passed_wait {
    const struct access *access; /* or NULL */
    uint32_t phase, time, first;
    struct threads threads; /* whole warps */
};

/* The part of a phase's bytes that the host decides. */
struct host_bytes {
    uint32_t terms;
    value_id base; /* of the last term, if that is an expectation, without the constant that it adds */
    uint32_t number;
};

struct mbarrier {
    uint32_t actor, cta, address;
    const struct area *area; /* or NULL */
    value_id root;
    int64_t offset;

    const struct op *init, *last_arrival, *last_expectation; /* `init` is NULL while it is not valid */
    uint32_t init_thread, init_time;
    origin_set origin;           /* of its counts of arrivals, and its place */
    origin_set bytes_origin;     /* of this phase's bytes */
    origin_set any_bytes_origin; /* of those of any phase so far */
    struct host_bytes host_bytes;
    int64_t expected, pending, bytes, bytes_expected;
    uint32_t phase, ended_at;
    uint32_t unsized_copy_at; /* when the oldest tensor copy that has yet to land was issued, or 0 */
    bool is_seen;             /* some wait has seen the last phase end */
    struct threads waiters;   /* those whose last test of it failed */
    struct threads timed_out; /* on the last phase, though it had ended */
    struct passed_wait last_wait;
    struct vector_clock *gathering, *completed;
};

struct mbarriers {
    struct map numbers;
    VEC(struct mbarrier *) items;
    struct mbarrier **awaited; /* by thread: where its last test failed */
    bool has_unseen_order; /* a flag or a relaxed operation may hold threads back, and leave no trace in the clocks */
};

/* One thread's use of one mbarrier. */
struct use {
    const struct access *access;
    struct mbarrier *barrier;
    uint32_t thread;
};

/* Returns whether the access's mbarriers can be followed. If not, the run is over. */
bool prepare_mbarriers(struct machine *m, const struct access *access);

/* Its `barrier` is NULL if it cannot be used. `cta` is NO_NODE for the one that the address names. */
struct use use_of(struct machine *m, const struct access *access, uint32_t thread, uint32_t cta);

struct fault *blame_use(struct machine *m, const struct use *use, enum fault_kind kind, const struct op *other);
void blame_breach(struct machine *m, const struct use *use, enum breach breach, const struct op *other, int64_t number,
                  origin_set origin);

/* Bytes that are about to be added or taken off come from this value. */
void trace_bytes(const struct machine *m, const struct use *use, value_id bytes);
void add_bytes(struct machine *m, const struct use *use, int64_t bytes);
void arrive(struct machine *m, const struct use *use, int64_t count);
void end_phase(struct machine *m, struct mbarrier *barrier);

/* The blocks that an op goes to, as a mask of ranks; 0 for the one that its address names. */
uint32_t multicast_mask(const struct machine *m, const struct op *op, uint32_t thread);

/* Takes the next block off such a mask, or gives NO_NODE. */
uint32_t next_cta(uint32_t *mask);

#endif
