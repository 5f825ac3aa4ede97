/* What runs have come to. */
#ifndef PTXLINT_ANALYSIS_ENGINE_PLAN_COVERAGE_H
#define PTXLINT_ANALYSIS_ENGINE_PLAN_COVERAGE_H

#include "analysis/engine/plan/program.h"

struct coverage {
    bool *blocks, *ops;
    bool *repeated;  /* by loop: it went round */
    uint32_t *paths; /* by block, a `path_bit` for each that was taken */
};

/* The last stands for all the later targets of a wide switch. */
enum { PATH_BITS = 32 };

static inline uint32_t path_bit(uint32_t index)
{
    return UINT32_C(1) << (index < PATH_BITS ? index : PATH_BITS - 1);
}

struct coverage no_coverage(const struct kernel *kernel);
void add_coverage(const struct kernel *kernel, struct coverage *total, const struct coverage *more);

#endif
