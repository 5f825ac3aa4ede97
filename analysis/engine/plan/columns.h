/* Arithmetic on a value in many threads at once. This is the hot path, and its loops are written to vectorise. */
#ifndef PTXLINT_ANALYSIS_ENGINE_PLAN_COLUMNS_H
#define PTXLINT_ANALYSIS_ENGINE_PLAN_COLUMNS_H

#include "analysis/engine/plan/subject.h"

/* For a loop over threads: compiles it also for wider vectors, and picks at start-up. ThreadSanitizer starts too late.
 */
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__)
#define WIDEST_VECTORS __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define WIDEST_VECTORS
#endif

/* A number for each thread, or one that all share. */
struct column {
    const uint64_t *each; /* or NULL */
    uint64_t same;
};

static inline uint64_t column_at(struct column column, uint32_t i)
{
    return column.each ? column.each[i] : column.same;
}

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

/* For whole warps, in which some operand differs. The operands are used up. `spare` has room for `count` numbers. */
void compute_column(const struct formula *formula, uint64_t *out, struct column operands[3], uint32_t count,
                    uint64_t *spare);

/* Uninitialised, and aligned for the widest vectors. */
uint64_t *new_column(struct arena *arena, uint32_t count);
uint64_t *fill_column(uint64_t *numbers, uint32_t count, uint64_t number);

/* These two take the 32 numbers of a warp. */
uint32_t lanes_other_than(const uint64_t *numbers, uint64_t number);
void copy_lanes(uint64_t *to, const uint64_t *from, uint32_t lanes);

#endif
