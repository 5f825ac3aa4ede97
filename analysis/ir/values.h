/*
 * Value numbering. Every value is an expression over leaves, built once, so two registers hold the same thing exactly
 * when their ids are equal. Operands have smaller ids than their users, the inputs of a loop's phi aside.
 *
 * Expressions are kept in a normal form. A constant is the second operand. A sum has its constant outermost, so an
 * address is a base plus an offset. Comparisons are only EQ and LT; `not p` is `xor p, 1`, and `neg x` is `sub 0, x`.
 */
#ifndef PTXLINT_ANALYSIS_IR_VALUES_H
#define PTXLINT_ANALYSIS_IR_VALUES_H

#include "analysis/ir/arith.h"
#include "analysis/ir/graph.h"

typedef uint32_t value_id;
enum { NO_VALUE, FALSE_VALUE, TRUE_VALUE };

struct value {
    enum value_kind kind;
    uint8_t bits;    /* 1 to 64 */
    bool is_pointer; /* `cvta` or `.ptr` says that it is a global address */
    bool is_float;   /* floating-point arithmetic made it */
    uint32_t site;   /* the instruction that first computed it, as an index into the kernel's sites */
    value_id anchor; /* the latest phi or result that it depends on, where it becomes available; or NO_VALUE */
    union {
        value_id args[3]; /* of an operation; NO_VALUE where unused */
        struct {
            uint32_t index, offset;
        } param;
        struct {
            uint32_t which, component; /* enum special */
        } special;
        struct {
            uint32_t block, first, count; /* one input in `phi_inputs` for each predecessor of the block */
        } phi;
        struct {
            uint32_t op, index;
        } result;
        uint32_t object;   /* of an ADDRESS */
        uint32_t variable; /* of an UNDEFINED or EXTERNAL: see `kernel_register` */
    };
    uint64_t number; /* of a constant, or the name of an opaque function */
};

struct values {
    struct arena *arena;
    struct value *items;
    uint32_t count, capacity;
    VEC(value_id) phi_inputs;
    struct value_slot *table;
    uint32_t table_size;
    uint32_t site; /* given to new values */
};

struct operation {
    const char *name;
    uint8_t arity;
    bool commutative;
};

extern const struct operation operations[VALUE_KIND_COUNT];

void values_init(struct values *values, struct arena *arena, uint32_t expected);

/* The one value equal to `value`, which is taken as it is. */
value_id value_intern(struct values *values, struct value value);
value_id value_operation(struct values *values, enum value_kind kind, unsigned bits, value_id a, value_id b,
                         value_id c);

/* A phi or a result: equal to no other value. */
value_id value_unique(struct values *values, struct value value);

value_id value_constant(struct values *values, unsigned bits, uint64_t number);

static inline const struct value *value_at(const struct values *values, value_id id)
{
    return &values->items[id];
}

static inline bool value_is_operation(const struct value *value)
{
    return value->kind > VALUE_RESULT;
}

static inline bool value_is_opaque(const struct value *value)
{
    return value->kind >= VALUE_OPAQUE;
}

static inline bool value_is_constant(const struct values *values, value_id id, uint64_t number)
{
    const struct value *value = value_at(values, id);
    return value->kind == VALUE_CONSTANT && value->number == (number & bit_mask(value->bits));
}

/* The operands of an operation or the inputs of a phi. Other leaves have none. */
static inline struct ids value_inputs(const struct values *values, value_id id)
{
    struct value *value = &values->items[id];
    if (value->kind == VALUE_PHI)
        return (struct ids){&values->phi_inputs.items[value->phi.first], value->phi.count};
    uint32_t count = operations[value->kind].arity;
    while (count && value->args[count - 1] == NO_VALUE)
        count--;
    return (struct ids){value->args, count};
}

/* Returns the base, which is NO_VALUE for a constant. */
static inline value_id value_split_offset(const struct values *values, value_id id, int64_t *offset)
{
    const struct value *value = value_at(values, id);
    *offset = 0;
    if (value->kind == VALUE_CONSTANT) {
        *offset = sign_extend(value->number, value->bits);
        return NO_VALUE;
    }
    if (value->kind != VALUE_ADD || value_at(values, value->args[1])->kind != VALUE_CONSTANT)
        return id;
    *offset = sign_extend(value_at(values, value->args[1])->number, value->bits);
    return value->args[0];
}

/* Returns the predicate without its negation. */
value_id value_split_not(const struct values *values, value_id id, bool *negated);

#endif
