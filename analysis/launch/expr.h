/*
 * Expressions over the numbers that a host program does not fix. They are hash-consed and simplified as they are made,
 * so equal ids mean equal values, and an operand's id is below its user's. A number of n bits is kept zero-extended.
 */
#ifndef PTXLINT_ANALYSIS_LAUNCH_EXPR_H
#define PTXLINT_ANALYSIS_LAUNCH_EXPR_H

#include "support/map.h"
#include "support/vec.h"

#include <stdbool.h>

/* 0 is no expression: the value is unknown, and so is whatever is made from it. */
typedef uint32_t expr_id;
typedef VEC(expr_id) expr_list;

/* Deeper expressions are unknown, which bounds every recursion over them. */
enum { MAX_EXPR_DEPTH = 160 };

enum __attribute__((packed)) expr_kind {
    EXPR_NONE,
    EXPR_CONSTANT,
    EXPR_SYMBOL,  /* `number` is its index among the symbols */
    EXPR_ADDRESS, /* of the host's object `number`; none is left in a launch site */
    EXPR_ADD,
    EXPR_SUB,
    EXPR_MUL,
    EXPR_MULHI_U,
    EXPR_MULHI_S,
    EXPR_DIV_U,
    EXPR_DIV_S,
    EXPR_REM_U,
    EXPR_REM_S,
    EXPR_AND,
    EXPR_OR,
    EXPR_XOR,
    EXPR_SHL,
    EXPR_SHR_U,
    EXPR_SHR_S,
    EXPR_EQ,
    EXPR_LT_U,
    EXPR_LT_S,
    EXPR_SELECT, /* a ? b : c */
    EXPR_ZEXT,
    EXPR_SEXT,
    EXPR_EXTRACT, /* the bits of a from `number` upward */
    EXPR_CONCAT,  /* a is the low part */
    EXPR_FLOAT_ADD,
    EXPR_FLOAT_SUB,
    EXPR_FLOAT_MUL,
    EXPR_FLOAT_DIV,
    EXPR_FLOAT_POW,
    EXPR_FLOAT_EQ,
    EXPR_FLOAT_LT,
    EXPR_TO_FLOAT, /* of a signed integer */
    EXPR_TO_INTEGER,
    EXPR_FLOAT_CONVERT,
    EXPR_CEIL,
    EXPR_FLOOR,
    EXPR_ROUND,
    EXPR_SQRT,
    EXPR_LOG2,
    EXPR_KIND_COUNT
};

struct expr {
    enum expr_kind kind;
    uint8_t bits;
    uint8_t depth;
    bool has_address;
    expr_id a, b, c;
    uint64_t number;
};

enum unknown_kind {
    UNKNOWN_INPUT,        /* the program's user chooses it, as on its command line */
    UNKNOWN_MOST_THREADS, /* that the driver says the kernel can have in a block */
    UNKNOWN_OPAQUE,       /* from code that was not read, so it may be tied to others in ways that cannot be seen */
    /* These stand for parts of the launch in what the user promises. */
    UNKNOWN_PARAM,
    UNKNOWN_NAMED_PARAM,
    UNKNOWN_BLOCK_SIZE,
    UNKNOWN_GRID_SIZE,
};

/* What a symbol stands for. */
struct unknown {
    enum unknown_kind kind;
    const char *name;       /* or NULL */
    uint32_t index, offset; /* of a parameter; the index of a size is its axis */
};

/* Set `arena`, and zero the rest. */
struct exprs {
    struct arena *arena;
    VEC(struct expr) nodes;
    VEC(struct unknown) unknowns;
    struct map ids;
};

static inline struct expr expr_at(const struct exprs *exprs, expr_id id)
{
    return id ? exprs->nodes.items[id] : (struct expr){0};
}

static inline uint64_t low_bits(uint64_t x, unsigned bits)
{
    return bits >= 64 ? x : x & ((UINT64_C(1) << bits) - 1);
}

static inline int64_t as_signed(uint64_t x, unsigned bits)
{
    uint64_t sign = UINT64_C(1) << ((bits - 1) & 63);
    return (int64_t)((low_bits(x, bits) ^ sign) - sign);
}

unsigned expr_operand_count(enum expr_kind kind);

/* The node as it is given, with no simplification. */
expr_id expr_intern(struct exprs *exprs, struct expr node);

/* The simplest known form of the node. */
expr_id expr_make(struct exprs *exprs, struct expr node);

expr_id expr_constant(struct exprs *exprs, unsigned bits, uint64_t number);
expr_id expr_new_symbol(struct exprs *exprs, unsigned bits, struct unknown unknown);
bool expr_is_constant(const struct exprs *exprs, expr_id id, uint64_t *number);

/* The result is as wide as `a`, or one bit for a comparison. */
expr_id expr_binary(struct exprs *exprs, enum expr_kind kind, expr_id a, expr_id b);
expr_id expr_unary(struct exprs *exprs, enum expr_kind kind, unsigned bits, expr_id a);
expr_id expr_offset(struct exprs *exprs, expr_id a, int64_t distance);
expr_id expr_not(struct exprs *exprs, expr_id condition);
expr_id expr_select(struct exprs *exprs, expr_id condition, expr_id if_true, expr_id if_false);
expr_id expr_extract(struct exprs *exprs, expr_id a, unsigned lowest, unsigned bits);
expr_id expr_concat(struct exprs *exprs, expr_id low, expr_id high);

/* Cuts it, or extends it with zeros. */
expr_id expr_resize(struct exprs *exprs, expr_id a, unsigned bits);

/* Copies expressions to another table. Set `from` and `to`. Symbols get new ones, unless `expr_copy_as` says other. */
struct expr_copier {
    const struct exprs *from;
    struct exprs *to;
    struct map copies;
};

expr_id expr_copy(struct expr_copier *copier, expr_id id);
void expr_copy_as(struct expr_copier *copier, expr_id id, expr_id copy);

#endif
