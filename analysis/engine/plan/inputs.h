/* What a run is given: a shape, and an assignment of everything else that the host and the data decide. */
#ifndef PTXLINT_ANALYSIS_ENGINE_PLAN_INPUTS_H
#define PTXLINT_ANALYSIS_ENGINE_PLAN_INPUTS_H

#include "analysis/engine/plan/floats.h"
#include "analysis/engine/plan/layout.h"

struct shape {
    struct dim3 cta, cluster;
};

static inline uint32_t volume(struct dim3 extent)
{
    return extent.x * extent.y * extent.z;
}

static inline uint32_t component_of(struct dim3 extent, uint32_t component)
{
    return component == 0 ? extent.x : component == 1 ? extent.y : component == 2 ? extent.z : 0;
}

static inline struct dim3 coordinates(struct dim3 extent, uint32_t index)
{
    return (struct dim3){index % extent.x, index / extent.x % extent.y, index / extent.x / extent.y};
}

enum input_kind {
    INPUT_DATA,    /* how large the numbers in memory are */
    INPUT_NUMBER,  /* a parameter, or a word that the whole block loads */
    INPUT_FLOAT,   /* the same, in units of 1 / FLOAT_UNIT */
    INPUT_POINTER, /* null, or else some address */
    INPUT_CTA,     /* %ctaid */
    INPUT_GRID,    /* %nctaid */
};

/* One input that an assignment sets. */
struct input {
    enum input_kind kind;
    value_id value;
    bool is_given; /* by the user, as `value` */
    int64_t number;
    uint8_t rank;       /* of its default value, among those of loaded numbers */
    bool is_flag;       /* it is a byte */
    bool shapes_shared; /* it feeds a shared address */
};

enum { FLOAT_UNIT = 4, MAX_INPUTS = 64, DATA_INPUT = 0, NO_INPUT = 255 };
typedef uint64_t input_set;

/* The data input is a power of two that numbers stay below, or 0. With these, half of all words are a sentinel too. */
enum { DEFAULT_DATA_RANGE = 256, WITH_ZEROS = -256, WITH_MINUS_ONES = -128 };

struct inputs {
    struct input items[MAX_INPUTS];
    uint32_t count;
    uint8_t *of_value;       /* or NO_INPUT */
    input_set *feeding;      /* by value */
    uint64_t *words;         /* by value: a hash bit for the address of each load that it is made from */
    input_set loaded;        /* those that stand for loads */
    input_set loaded_by_cta; /* and those of them whose address differs between blocks */
    input_set given;
    input_set deciding; /* some branch goes by them */
    input_set counting; /* they say how often some loop goes round */
    input_set wrapped;  /* they reach a remainder or a mask along with the thread's index */
    input_set pointers;
    uint8_t cta_index[3], grid_size[3]; /* for each component of %ctaid and of %nctaid, or NO_INPUT */
};

struct assignment {
    int64_t values[MAX_INPUTS];
    uint64_t seed;      /* of the data */
    uint64_t grain;     /* the bits of an address that its word does not depend on */
    int64_t flag_start; /* what the host left in the global words that the kernel synchronises on */
    bool spans_ctas;    /* several blocks are simulated, besides those of a cluster */
    uint32_t axis;      /* along which they lie */
    uint32_t far_cta;   /* the index of the last of them, or 0 if they are neighbours */
    bool is_mirrored;   /* they are blocks (0,1) and (1,0) */
    bool is_square;     /* the grid is as wide as it is high */
};

/* Only what is given, or `needed` by value, becomes an input. */
struct inputs find_inputs(const struct facts *facts, const struct layout *layout, const struct launch *launch,
                          const enum exactness *floats, const uint8_t *needed);

/* Large enough that every thread passes the usual bounds checks. */
struct assignment default_assignment(const struct inputs *inputs, struct shape shape);

/* Null pointers and cleared flags switch features off, perhaps as no host would. Returns those that it has set. */
input_set turn_switches_on(const struct inputs *inputs, struct assignment *assignment);

static inline uint64_t data_mask(const struct assignment *assignment)
{
    int64_t range = assignment->values[DATA_INPUT];
    return (uint64_t)(range < 0 ? -range : range) - 1;
}

static inline bool is_free_number(const struct input *input)
{
    return input->kind == INPUT_NUMBER && !input->is_given && !input->is_flag;
}

static inline input_set input_bit(uint32_t input)
{
    return UINT64_C(1) << input;
}

static inline input_set free_numbers(const struct inputs *inputs)
{
    input_set set = 0;
    for (uint32_t i = 0; i < inputs->count; i++)
        set |= is_free_number(&inputs->items[i]) ? input_bit(i) : 0;
    return set;
}

#endif
