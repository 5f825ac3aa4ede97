/* What the instructions that only compute mean, in terms of the operations of arith.h. */
#ifndef PTXLINT_ANALYSIS_IR_COMPUTE_H
#define PTXLINT_ANALYSIS_IR_COMPUTE_H

#include "analysis/ir/values.h"
#include "grammar/opcode.h"

enum { MAX_COMPUTATION_VALUES = 8 };

/* Vectors and pairs are spread out. An input may have any width, and the caller fits the outputs to their registers. */
struct computation {
    struct values *values;
    const struct mnemonic *mnemonic;
    value_id inputs[MAX_COMPUTATION_VALUES], outputs[MAX_COMPUTATION_VALUES];
    uint32_t input_count, output_count;
    value_id carry;           /* in and out */
    bool has_selectors;       /* some operand is a part of its register, as in `%r1.b0` */
    bool is_constant_address; /* the first input points into a `.const` variable */
    bool may_be_remote;       /* or, after a `mapa`, into another block */
};

/* Integer instructions are exact. Floating-point arithmetic and the rarities become opaque functions. */
void compute(struct computation *computation);

#endif
