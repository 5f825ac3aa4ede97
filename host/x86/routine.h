/* The shape of one function of the assembly: its blocks, its loops and the variables in its frame. */
#ifndef PTXLINT_HOST_X86_ROUTINE_H
#define PTXLINT_HOST_X86_ROUTINE_H

#include "analysis/ir/loops.h"
#include "host/x86/assembly.h"

/* Blocks are named by their position in the layout of the loops. NO_NODE is none. */
struct routine_block {
    uint32_t first, end; /* instructions */
    uint32_t next, target;
};

struct routine {
    const struct routine_block *blocks;
    struct loop_nest loops;
    VEC(int64_t) variable_starts; /* in order, from the stack pointer at entry */
};

const struct routine *routine_build(struct arena *arena, const struct assembly *assembly, label_id function);

/* Where the variable around an offset in the frame ends, at the latest. */
int64_t routine_variable_end(const struct routine *routine, int64_t offset);

#endif
