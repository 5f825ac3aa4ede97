/* One x86-64 instruction, from a line of assembly in AT&T syntax. */
#ifndef PTXLINT_HOST_X86_INSTRUCTION_H
#define PTXLINT_HOST_X86_INSTRUCTION_H

#include "support/text.h"

/* A vector register is two of these, its low half first. */
enum __attribute__((packed)) x86_register {
    RAX,
    RCX,
    RDX,
    RBX,
    RSP,
    RBP,
    RSI,
    RDI,
    R8,
    R9,
    R10,
    R11,
    R12,
    R13,
    R14,
    R15,
    XMM0,
    XMM1 = XMM0 + 2,
    REGISTER_COUNT = XMM0 + 32,
    NO_REGISTER,
    OTHER_REGISTER, /* one that is not modelled */
};

enum __attribute__((packed)) x86_operation {
    X86_OTHER, /* it leaves something unknown in its last operand */
    X86_NOTHING,
    X86_MOVE,
    X86_ZERO_EXTEND,
    X86_SIGN_EXTEND,
    X86_LEA,
    X86_PUSH,
    X86_POP,
    X86_LEAVE,
    X86_WIDEN_RAX,
    X86_SIGN_TO_RDX,
    X86_FILL,
    X86_COPY,
    X86_EXCHANGE,
    X86_ADD,
    X86_SUB,
    X86_AND,
    X86_OR,
    X86_XOR,
    X86_SHL,
    X86_SHR,
    X86_SAR,
    X86_IMUL,
    X86_MUL,
    X86_DIV,
    X86_IDIV,
    X86_NEG,
    X86_NOT,
    X86_INC,
    X86_DEC,
    X86_COMPARE,
    X86_TEST,
    X86_SET,
    X86_MOVE_IF,
    X86_JUMP,
    X86_JUMP_IF,
    X86_CALL,
    X86_RETURN,
    X86_TRAP,
    X86_MOVE_VECTOR,
    X86_MOVE_SCALAR,
    X86_MOVE_HIGH,
    X86_XOR_VECTOR,
    X86_FLOAT_ADD,
    X86_FLOAT_SUB,
    X86_FLOAT_MUL,
    X86_FLOAT_DIV,
    X86_FLOAT_COMPARE,
    X86_TO_FLOAT,
    X86_TO_INTEGER,
    X86_FLOAT_CONVERT,
};

/* Of the last comparison of a with b. */
enum __attribute__((packed)) x86_test {
    IF_EQUAL,
    IF_LESS,
    IF_GREATER,
    IF_BELOW,
    IF_ABOVE,
    IF_SIGN,
    IF_UNORDERED,
    IF_OTHER
};

enum __attribute__((packed)) x86_operand_kind { X86_ABSENT, X86_IMMEDIATE, X86_REGISTER, X86_MEMORY };

/* An index into the assembly's labels, or 0. */
typedef uint32_t label_id;

struct x86_operand {
    enum x86_operand_kind kind;
    enum x86_register base, index; /* a register operand is its `base` */
    uint8_t scale;
    uint8_t bytes, lowest_bit; /* of a register */
    label_id label;
    int64_t number;
};

struct x86_instruction {
    enum x86_operation operation;
    enum x86_test test;
    bool is_negated, repeats;
    uint8_t bytes, source_bytes;
    uint8_t operand_count;
    struct x86_operand operands[3]; /* the destination is the last */
    const char *variable;           /* what the source calls the memory that it moves, if the compiler says */
    uint32_t file, line, column;
};

/* Set the first three members. */
struct x86_decoder {
    struct arena *arena;
    label_id (*label_named)(void *context, struct span name);
    void *context;
};

/* `line` has no leading blank. What is not understood comes back as X86_OTHER. */
struct x86_instruction x86_decode(const struct x86_decoder *decoder, const char *line);

/* Reads "name+8", "name" or "8", and moves past it. */
struct x86_operand x86_take_constant(const struct x86_decoder *decoder, const char **text);

#endif
