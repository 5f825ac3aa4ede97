/* Arithmetic on columns. This is the hot path. */
#ifndef PTXLINT_ANALYSIS_ENGINE_PLAN_FORMULAS_H
#define PTXLINT_ANALYSIS_ENGINE_PLAN_FORMULAS_H

#include "analysis/engine/plan/columns.h"
#include "analysis/engine/plan/floats.h"

/* How an operation is applied to columns. */
enum __attribute__((packed)) method {
    BY_NARROW_LOOP,
    BY_WIDE_LOOP,
    BY_WIDENING_LOOP,
    BY_NARROWING_LOOP,
    BY_MASKS,
    BY_CHOICE,
    BY_COPY,
    BY_WARP, /* for any mixture of lanes, by way of wide ones */
};

/* An operation, as a run computes it. */
struct formula {
    enum value_kind kind;
    enum method method;
    enum lanes lanes; /* of its result */
    uint8_t width;    /* of its first operand */
    bool is_float, is_exact;
    uint64_t mask; /* of its result */
    union {
        uint64_t name;                /* of an opaque function */
        const struct mnemonic *exact; /* of floating-point arithmetic that is computed in earnest */
    };
};

struct formula formula_of(const struct kernel *kernel, value_id id, enum exactness exactness);

static inline uint64_t compute_one(const struct formula *formula, uint64_t a, uint64_t b, uint64_t c)
{
    return formula->mask & (formula->is_exact ? compute_float(formula->exact, a, b, c)
                                              : arith(formula->kind, formula->width, formula->name, a, b, c));
}

/* For some of the warps. `out` is the room of no operand. */
void compute_column(const struct formula *formula, void *out, const struct column *const operands[3],
                    struct range warps);

#endif
