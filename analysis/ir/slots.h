/*
 * Slot promotion: finds the loads and stores of `.param` and `.local` memory that can be treated as register moves.
 * Under `nvcc -G` nearly every value passes through such a slot, often by way of a pointer that is kept in another.
 */
#ifndef PTXLINT_ANALYSIS_IR_SLOTS_H
#define PTXLINT_ANALYSIS_IR_SLOTS_H

#include "analysis/ir/kernel.h"

#define NO_OBJECT UINT32_MAX

struct slot {
    uint32_t object, offset;
};

/* The objects are cut at the ends of every access. Piece i runs from cut i to the next, and is 8 bytes at most. */
struct slots {
    struct kernel *kernel;
    struct map objects;   /* by frame and variable, to the object's number plus 1 */
    struct slot *of_site; /* NO_OBJECT for an instruction that is not a promoted access */
    VEC(struct slot) cuts;
};

struct slots promote_slots(struct kernel *kernel);

/* Adds the object to the kernel at its first mention. A callee's parameter is the caller's argument. */
uint32_t object_of(struct slots *slots, const struct call_frame *frame, const struct variable *variable);

/* The piece that starts at a promoted slot. */
uint32_t piece_at(const struct slots *slots, struct slot slot);

static inline uint32_t piece_size(const struct slots *slots, uint32_t piece)
{
    return slots->cuts.items[piece + 1].offset - slots->cuts.items[piece].offset;
}

/* In bytes, of each element that a plain load or store moves. */
static inline uint32_t element_size(const struct mnemonic *mnemonic)
{
    return mnemonic->types[0].bits / 8U;
}

/* The size of a `.param` variable that takes its value from a register or gives it to one; else 0. */
static inline uint32_t scalar_size(const struct operand *operand)
{
    return operand->kind == OPERAND_VARIABLE && operand->variable->size <= 8 ? (uint32_t)operand->variable->size : 0;
}

#endif
