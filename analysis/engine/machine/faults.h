/* What a run can see go wrong. Whether it is reported is for the search and the rules to say. */
#ifndef PTXLINT_ANALYSIS_ENGINE_MACHINE_FAULTS_H
#define PTXLINT_ANALYSIS_ENGINE_MACHINE_FAULTS_H

#include "analysis/engine/machine/threads.h"
#include "analysis/engine/plan/leaves.h"
#include "analysis/facts/merges.h"
#include "analysis/ledger/ledger.h"

enum fault_kind {
#define FAULT(kind, ...) FAULT_##kind,
#include "analysis/engine/machine/faults.def"
#undef FAULT
    FAULT_KIND_COUNT
};

enum breach {
#define BREACH(name, ...) BREACH_##name,
#include "analysis/engine/machine/breaches.def"
#undef BREACH
};

/* Says which member of a fault's union is in use. */
enum fault_family {
    FAMILY_RACE,
    FAMILY_PLACE,
    FAMILY_UNDEFINED,
    FAMILY_DIVERGENCE,
    FAMILY_COUNT,
    FAMILY_PROTOCOL, /* it has a `count` too */
    FAMILY_REFUSAL,  /* the kernel turns its launch away, which is only ever evidence against the launch */
};

/* Ways in which a run has left the path of a real execution. */
enum approximation {
    SKIPPED_STORES = 1 << 0,   /* stores may have been skipped */
    SKIPPED_ARRIVALS = 1 << 1, /* so may arrivals and waits */
    FORCED_BRANCH = 1 << 2,    /* a branch was taken against its condition */
    ABANDONED_WAIT = 1 << 3,   /* a wait for another block was given up */
    EARLY_EXIT = 1 << 4,       /* threads have left before a barrier, and what they would have stored is missing */
    DERAILED = 1 << 5,         /* nothing from here on would mean anything, so the run stops */
};
typedef uint8_t approximation_set;

/* How much the value that a racing write stores matters. The worst instance of a pair is kept. */
enum harm {
    HARM_SAME_VALUE, /* all the writers store the same */
    HARM_REWRITE,    /* it stores what the byte held */
    HARM_UNKNOWN,    /* the values were not computed */
    HARM_DIFFERENT,
};

struct fault_traits {
    const char *name;
    enum fault_family family;
    enum obligation_kind obligation;
    approximation_set spoilt_by;
    uint8_t weight;
};

extern const struct fault_traits fault_traits[FAULT_KIND_COUNT];

struct race {
    const struct access *other_access;
    origin_set other_origin;
    enum harm harm;
    bool across_warps, across_rows, across_ctas;
    bool is_overlap;        /* threads store to one place through one base, as they do in too wide a block */
    bool is_past_steering;  /* between its accesses, no branch was forced or hung on one that was */
    bool spans_bypass;      /* between them, a branch was forced round a wait */
    bool spans_forced_exit; /* between its accesses, a loop with a barrier was left early */
    uint32_t time, other_time;
    const struct op *barrier_before, *barrier_after;
    const struct op *signal, *poll; /* the last flag that the earlier thread wrote, and that the later one read */
};

/* An undefined value matters only if it is used. */
struct undefined_value {
    const struct site *use; /* where it first mattered, or NULL */
    uint32_t mask;          /* of a shuffle */
    bool is_first_visit;    /* of its op, in the run */
    bool is_explained;      /* a racing write accounts for it */
};

struct divergence {
    block_id branch; /* at which the two threads parted, or NO_NODE */
    uint32_t time;   /* of that, or 0 */
    uint32_t mask;
    bool follows_stand_in; /* some branch before it went by one */
};

struct miscount {
    int64_t expected, found;
    uint32_t phase; /* of the mbarrier */
    const struct op *last_arrival;
    bool partner_has_left;
    const struct loop *uneven_loop; /* that one block of the cluster has left and another has not, or NULL */
    enum breach breach;
};

/* Threads that wait at one instruction when the block hangs, and what the first of them waits for. */
struct waiters {
    const struct op *op;
    uint32_t first, count;
    int64_t arrived, expected; /* threads, or arrivals on an mbarrier */
    value_id root;             /* the rest is about an mbarrier */
    int64_t offset, missing_bytes;
    uint32_t phase;
};

struct stall {
    VEC(struct waiters) rows;
};

struct fault {
    enum fault_kind kind;
    const struct op *op, *other;
    uint32_t thread, other_thread; /* NO_THREAD if there is no second */
    origin_set origin;             /* of its address, its condition or its count */
    approximation_set approximation;
    bool follows_cut_loop;       /* a loop was left early, so its counters are lower than they would be */
    const struct access *access; /* of `op`, or NULL */
    value_id root;               /* and the byte */
    int64_t offset;
    const struct stall *stall; /* of a hang, or NULL */
    union {
        struct race race;
        uint64_t room; /* of an overrun, the size of the array */
        struct undefined_value undefined;
        struct divergence divergence;
        struct miscount count;
    };
};

static inline enum fault_family family_of(const struct fault *fault)
{
    return fault_traits[fault->kind].family;
}

/* Two accesses that nothing orders. A missing proxy fence has two accesses as well, but they are ordered. */
static inline bool is_race(const struct fault *fault)
{
    return family_of(fault) == FAMILY_RACE && fault->kind != FAULT_NO_PROXY_FENCE;
}

/* Between threads, with no copy on either side. */
static inline bool is_plain_race(const struct fault *fault)
{
    return fault->kind == FAULT_SHARED_RACE || fault->kind == FAULT_GLOBAL_RACE;
}

static inline bool is_barrier_divergence(const struct fault *fault)
{
    return fault->kind >= FAULT_BARRIER_SKIPPED && fault->kind <= FAULT_BARRIER_AFTER_EXIT;
}

static inline bool is_mbarrier_hang(const struct fault *fault)
{
    return fault->kind >= FAULT_ARRIVALS_MISSING && fault->kind <= FAULT_PHASE_NEVER_COMES;
}

/* These ask about any fault. */

static inline const struct access *other_access(const struct fault *fault)
{
    return family_of(fault) == FAMILY_RACE ? fault->race.other_access : NULL;
}

static inline origin_set either_origin(const struct fault *fault)
{
    return fault->origin | (other_access(fault) ? fault->race.other_origin : 0);
}

static inline block_id parting_branch(const struct fault *fault)
{
    return family_of(fault) == FAMILY_DIVERGENCE ? fault->divergence.branch : NO_NODE;
}

static inline bool is_overlap(const struct fault *fault)
{
    return fault->kind == FAULT_SHARED_RACE && fault->race.is_overlap;
}

static inline bool is_across_warps(const struct fault *fault)
{
    return is_race(fault) && fault->race.across_warps;
}

static inline bool is_across_ctas(const struct fault *fault)
{
    return is_race(fault) && fault->race.across_ctas;
}

/* These ask about a race. */

/* The loop over whose back edge it is, or NULL. */
const struct loop *loop_between(const struct kernel *kernel, const struct fault *fault);

/* The merge whose store races with itself or with its load, if the two threads can choose differently. Or none. */
struct merge merge_behind(const struct facts *facts, const struct fault *fault);

/* The later one, if both write. */
static inline const struct access *racing_write(const struct fault *fault)
{
    return access_writes(fault->access) ? fault->access : fault->race.other_access;
}

static inline bool is_between_writes(const struct fault *fault)
{
    return access_writes(fault->access) && access_writes(fault->race.other_access);
}

static inline bool is_within_one_access(const struct fault *fault)
{
    return fault->op == fault->other && fault->race.time == fault->race.other_time;
}

static inline bool share_an_access(const struct fault *a, const struct fault *b)
{
    return a->op == b->op || a->op == b->other || a->other == b->op || a->other == b->other;
}

#endif
