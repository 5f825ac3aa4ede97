/* The bytes of shared memory that a matrix descriptor names, by the canonical layouts of the ISA. */
#ifndef PTXLINT_ANALYSIS_ENGINE_MACHINE_OPERANDS_H
#define PTXLINT_ANALYSIS_ENGINE_MACHINE_OPERANDS_H

#include "analysis/engine/machine/machine.h"

enum { MAX_OPERAND_RUNS = 1024 };

/* Rows run along M or N. */
struct operand_part {
    uint32_t start, leading, stride; /* as the descriptor gives them, in bytes */
    uint32_t span;                   /* of the swizzle; 16 without one */
    uint32_t first_row, rows;
    uint32_t row_bytes;
    uint32_t depth; /* the K of an operand whose rows are not contiguous, as it is transposed; else 0 */
};

struct byte_run {
    uint32_t start, size;
};

/* What the product of one thread reads in one block. Of `wgmma`, that is the part of its warp. */
struct operand_part operand_part_of(const struct machine *m, const struct access *access, uint32_t thread,
                                    uint64_t descriptor);

/* Returns how many there are. */
uint32_t operand_runs(const struct operand_part *part, struct byte_run runs[MAX_OPERAND_RUNS]);

/* The instruction descriptor of a `tcgen05.mma`. All 0 if it rests on a guess. */
struct product_shape {
    uint32_t m, n;
    bool is_sparse, transposes[2];
};

struct product_shape product_shape_of(const struct machine *m, const struct op *op, uint32_t thread);

#endif
