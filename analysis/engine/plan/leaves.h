/* Gives numbers to what comes from outside the kernel: the launch, the parameters and the contents of memory. */
#ifndef PTXLINT_ANALYSIS_ENGINE_PLAN_LEAVES_H
#define PTXLINT_ANALYSIS_ENGINE_PLAN_LEAVES_H

#include "analysis/engine/plan/subject.h"

/* What a number was computed from, besides constants and the thread's place in the block. */
enum origin {
    FROM_INPUT = 1 << 0,    /* an input that the user did not give */
    FROM_DATA = 1 << 1,     /* sampled memory, which may break a promise that the host keeps */
    FROM_STAND_IN = 1 << 2, /* a stand-in for what the engine does not compute, so no real execution need have it */
};
typedef uint8_t origin_set;

/* One of the blocks that a run simulates. */
struct cta {
    const struct subject *subject;
    struct shape shape;
    const struct assignment *assignment;
    struct dim3 index, grid;
    uint32_t rank; /* in its cluster */
};

/* The simulated blocks are one cluster, or else lie along one axis. This is block `number` of `count`. */
struct cta place_cta(const struct subject *subject, struct shape shape, const struct assignment *assignment,
                     uint32_t number, uint32_t count);

/* `thread` is the linear index in the block. */
uint64_t leaf_number(const struct cta *cta, value_id id, uint32_t thread);
origin_set leaf_origin(const struct subject *subject, value_id id);

static inline bool leaf_differs_in_cta(const struct subject *subject, value_id id)
{
    return kernel_value(subject->kernel, id)->kind == VALUE_SPECIAL && depends_on(subject->facts, id) & IN_CTA;
}

/* Whether it is the same under every assignment, in every thread of a block. */
static inline bool leaf_is_fixed(const struct subject *subject, value_id id)
{
    return kernel_value(subject->kernel, id)->kind != VALUE_SPECIAL && subject->inputs.of_value[id] == NO_INPUT;
}

/* `leaf_number` of a leaf that differs within a block, for its first threads. */
void number_threads(const struct cta *cta, value_id id, uint32_t *numbers, uint32_t count);

/* How a load gets its result from memory that the run has not written. */
struct drawing {
    const struct kernel *kernel;
    uint64_t offset; /* from each address */
    unsigned bits;
    bool is_pointer, is_exact;
    bool is_number; /* it is neither of those nor any other float, and stays in the range of the data */
};

struct drawing drawing_for(const struct subject *subject, value_id result, uint64_t offset);

/* What the assignment of each lane of a warp says about its data. */
struct dice {
    uint64_t seeds[WARP_SIZE], address_masks[WARP_SIZE], number_masks[WARP_SIZE];
    uint64_t sentinels[WARP_SIZE], sentinel_masks[WARP_SIZE]; /* the second is 0 where there are none */
    bool has_sentinels;
};

void load_dice(struct dice *dice, uint32_t lane, const struct assignment *assignment);

/* For a warp. */
void draw_words(const struct drawing *drawing, const struct dice *dice, uint64_t *words, const uint64_t *addresses);

#endif
