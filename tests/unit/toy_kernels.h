/*
 * Random kernels in a toy instruction set, their PTX, and an evaluator that runs every thread of every block. None of
 * it shares code with analysis/, so it can judge the prover.
 */
#ifndef PTXLINT_TESTS_UNIT_TOY_KERNELS_H
#define PTXLINT_TESTS_UNIT_TOY_KERNELS_H

#include "support/arena.h"
#include "tests/unit/random.h"

#include <stdbool.h>

enum { TOY_LENGTH = 400, TOY_REGISTERS = 256, TOY_THREADS = 64, TOY_WARP = 32 };

/* Register 0 stands for none, or for the immediate operand. These hold their numbers from the start. */
enum { TOY_TID = 1, TOY_X, TOY_Y, TOY_CTA, TOY_P0, TOY_P1, TOY_FIRST_FREE };

/* TOY(id, the PTX of d = a op b) */
#define EACH_TOY_OPERATION(TOY)                                                                                        \
    TOY(ADD, "add.s32 D, A, B;")                                                                                       \
    TOY(SUB, "sub.s32 D, A, B;")                                                                                       \
    TOY(MUL, "mul.lo.s32 D, A, B;")                                                                                    \
    TOY(AND, "and.b32 D, A, B;")                                                                                       \
    TOY(OR, "or.b32 D, A, B;")                                                                                         \
    TOY(XOR, "xor.b32 D, A, B;")                                                                                       \
    TOY(SHL, "shl.b32 D, A, B;")                                                                                       \
    TOY(SHR, "shr.u32 D, A, B;")                                                                                       \
    TOY(SAR, "shr.s32 D, A, B;")                                                                                       \
    TOY(MIN, "min.s32 D, A, B;")                                                                                       \
    TOY(MAX, "max.u32 D, A, B;")                                                                                       \
    TOY(DIV, "div.s32 D, A, B;")                                                                                       \
    TOY(REM, "rem.u32 D, A, B;")                                                                                       \
    TOY(ADD16, "cvt.u16.u32 %h, A; mov.b32 %t, B; cvt.u16.u32 %i, %t; add.s16 %h, %h, %i; cvt.u32.u16 D, %h;")         \
    TOY(ADD8, "add.s32 %t, A, B; cvt.s32.s8 D, %t;")                                                                   \
    TOY(BELOW, "setp.lt.u32 %q, A, B; selp.u32 D, 1, 0, %q;")                                                          \
    TOY(LESS, "setp.lt.s32 %q, A, B; selp.u32 D, 1, 0, %q;")                                                           \
    TOY(EQUAL, "setp.eq.s32 %q, A, B; selp.u32 D, 1, 0, %q;")                                                          \
    TOY(UNEQUAL, "setp.ne.s32 %q, A, B; selp.u32 D, 1, 0, %q;")                                                        \
    TOY(FLOAT_LESS, "mov.b32 %t, B; setp.lt.f32 %q, A, %t; selp.u32 D, 1, 0, %q;")                                     \
    TOY(FLOAT_AT_LEAST, "mov.b32 %t, B; setp.ge.f32 %q, A, %t; selp.u32 D, 1, 0, %q;")                                 \
    TOY(COPY, "mov.b32 D, B;")                                                                                         \
    TOY(INPUT, "mul.wide.u32 %w, A, 4; add.s64 %w, %in, %w; ld.global.u32 D, [%w];")                                   \
    TOY(SHUFFLE, "shfl.sync.idx.b32 D, A, B, 31, -1;")                                                                 \
    TOY(BALLOT, "setp.ne.s32 %q, A, 0; vote.sync.ballot.b32 D, %q, -1;")                                               \
    TOY(SYNC_WARP, "bar.warp.sync B;")                                                                                 \
    TOY(SYNC, "bar.sync 0;")                                                                                           \
    TOY(SYNC_COUNTED, "bar.sync B, 32;")                                                                               \
    TOY(EXIT, "ret;")

enum toy_opcode {
#define TOY(id, text) TOY_##id,
    EACH_TOY_OPERATION(TOY)
#undef TOY
        TOY_JUMP, /* to `target` */
    TOY_LOAD,     /* d from the element a, at `immediate` bytes; the others store b there */
    TOY_STORE,
    TOY_ATOMIC,
};

enum toy_array { TOY_SHARED_A, TOY_SHARED_B, TOY_GLOBAL };

struct toy_insn {
    enum toy_opcode opcode;
    uint8_t d, a, b;
    uint8_t guard; /* it runs if this register is not 0, or else if `negated` */
    bool negated;
    uint32_t immediate, target;
    enum toy_array array;
    uint32_t size; /* of the access; an element has 4 bytes */
};

struct toy_kernel {
    uint32_t width, height, ctas;
    uint32_t count;
    struct toy_insn insns[TOY_LENGTH];
};

void toy_generate(struct toy_kernel *kernel, struct random *random);

/* Each instruction is a line that starts with `L` and its number. */
const char *toy_ptx(struct arena *arena, const struct toy_kernel *kernel);

struct toy_inputs {
    uint32_t params[2];
    uint64_t memory; /* a seed for the input array */
};

struct toy_faults {
    bool diverges;
    bool races[TOY_LENGTH];    /* by instruction */
    bool accesses[TOY_LENGTH]; /* likewise: it has touched memory */
};

/* A run that gets long is cut short, and tells what it saw until then. */
struct toy_faults toy_run(const struct toy_kernel *kernel, struct toy_inputs inputs);

#endif
