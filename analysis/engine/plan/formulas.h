/* Arithmetic on columns. This is the hot path. */
#ifndef PTXLINT_ANALYSIS_ENGINE_PLAN_FORMULAS_H
#define PTXLINT_ANALYSIS_ENGINE_PLAN_FORMULAS_H

#include "analysis/engine/plan/columns.h"
#include "analysis/engine/plan/subject.h"

/* An operation, as a run computes it. */
struct formula {
    enum value_kind kind;
    bool is_float;
    unsigned width;               /* of its first operand */
    uint64_t mask;                /* of its result */
    uint64_t name;                /* of an opaque function */
    const struct mnemonic *exact; /* of floating-point arithmetic that is computed in earnest; else NULL */
};

static inline struct formula formula_of(const struct subject *subject, const struct step *step)
{
    /* A hash that stands in for an integer is kept small, as an index or a count would be. */
    enum { LARGEST_STAND_IN = 7 };
    struct formula formula = {step->operation, .width = step->width, .mask = bit_mask(step->bits)};
    if (formula.kind < VALUE_OPAQUE)
        return formula;
    const struct value *value = kernel_value(subject->kernel, step->subject);
    formula.is_float = value->is_float;
    formula.name = value->number;
    if (subject->floats[step->subject] == EXACT_OPERATION)
        formula.exact = value_site(subject->kernel, step->subject)->insn->mnemonic;
    else if (!value->is_float)
        formula.mask &= LARGEST_STAND_IN;
    return formula;
}

static inline uint64_t compute_one(const struct formula *formula, uint64_t a, uint64_t b, uint64_t c)
{
    return formula->mask & (formula->exact ? compute_float(formula->exact, a, b, c)
                                           : arith(formula->kind, formula->width, formula->name, a, b, c));
}

/* `out` has lanes, and its room is that of no operand. */
void compute_column(const struct formula *formula, struct column out, const struct column operands[3], uint32_t warps);

#endif
