/*
 * What one thread computes, as expressions over symbols: its number in the block, the parameters, and whatever is not
 * known. Terms are values (ir/values.h) in a table of their own. Arithmetic wraps, and all that is kept about a term
 * holds for every value of its symbols.
 */
#ifndef PTXLINT_ANALYSIS_PROVE_TERMS_TERMS_H
#define PTXLINT_ANALYSIS_PROVE_TERMS_TERMS_H

#include "analysis/ir/values.h"

typedef value_id term;

/* The widest group whose threads all have the same number. */
enum __attribute__((packed)) sharing { SAME_IN_GRID, SAME_IN_CTA, SAME_IN_WARP, OWN_TO_THREAD };

struct bounds {
    uint64_t low, high; /* unsigned, and both possible */
    uint64_t ones;      /* the bits that can be set */
};

struct term_traits {
    struct bounds bounds;
    const uint64_t *numbers; /* see `term_numbers` */
    enum sharing sharing;
    bool is_concrete; /* it depends on the thread's number alone */
};

struct terms {
    struct values values;
    VEC(struct term_traits) traits;
    uint32_t threads;
    term thread;   /* from 0 to `threads` - 1 */
    uint64_t work; /* done so far, in rough nanoseconds */
};

void terms_init(struct terms *terms, struct arena *arena, uint32_t threads);

static inline struct bounds any_number(unsigned bits)
{
    return (struct bounds){0, bit_mask(bits), bit_mask(bits)};
}

static inline struct bounds between(uint64_t low, uint64_t high)
{
    return (struct bounds){low, high, high ? UINT64_MAX >> __builtin_clzll(high) : 0};
}

term term_constant(struct terms *terms, unsigned bits, uint64_t number);

/* Equal to no other term. */
term term_symbol(struct terms *terms, unsigned bits, enum sharing sharing, struct bounds bounds);

/* Some fixed function, of which only the name is known. */
term term_function(struct terms *terms, uint64_t name, unsigned bits, const term args[3]);

/* The operation of `model`, which is a value of any table, on other operands. */
term term_like(struct terms *terms, struct value model, const term args[3]);

term term_binary(struct terms *terms, enum value_kind kind, term a, term b);
term term_with(struct terms *terms, enum value_kind kind, term a, uint64_t b);
term term_not(struct terms *terms, term a);
term term_select(struct terms *terms, term condition, term if_true, term if_false);
term term_resize(struct terms *terms, term a, unsigned bits); /* cuts, or extends with zeros */

/* `a` less `b`, without the parts of the two sums that cancel. */
term term_difference(struct terms *terms, term a, term b);

/* The number of a concrete term in each thread. */
const uint64_t *term_numbers(struct terms *terms, term id);

/* A concrete predicate that holds wherever `condition` does. */
term term_possible(struct terms *terms, term condition);

static inline const struct value *term_at(const struct terms *terms, term id)
{
    return value_at(&terms->values, id);
}

static inline const struct term_traits *term_traits(const struct terms *terms, term id)
{
    return &terms->traits.items[id];
}

static inline bool term_is_constant(const struct terms *terms, term id)
{
    return term_at(terms, id)->kind == VALUE_CONSTANT;
}

static inline enum sharing narrower(enum sharing a, enum sharing b)
{
    return a > b ? a : b;
}

static inline term term_and(struct terms *terms, term a, term b)
{
    return term_binary(terms, VALUE_AND, a, b);
}

static inline term term_or(struct terms *terms, term a, term b)
{
    return term_binary(terms, VALUE_OR, a, b);
}

static inline term term_implies(struct terms *terms, term a, term b)
{
    return term_or(terms, term_not(terms, a), b);
}

static inline term term_equal(struct terms *terms, term a, term b)
{
    return term_binary(terms, VALUE_EQ, a, b);
}

/* Whether the bit of `mask` for the lane of `thread` is set. */
term term_has_lane(struct terms *terms, term mask, term thread);

#endif
