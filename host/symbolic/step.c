#include "host/symbolic/step.h"

#include "host/symbolic/pointers.h"

/* What is set aside for an array of variable length, whose own bytes are not followed. */
enum { VARIABLE_ARRAY_BYTES = 1 << 20 };

struct stepper {
    struct world *world;
    struct exprs *exprs;
    struct state *state;
    const struct x86_instruction *instruction;
    const struct x86_operand *source, *destination;
    unsigned bytes;
};

expr_id step_register(struct world *world, struct state *state, enum x86_register reg, unsigned bytes)
{
    if (reg >= REGISTER_COUNT)
        return world_opaque(world, 8 * bytes);
    if (!state->registers[reg])
        state->registers[reg] = world_opaque(world, 64);
    expr_id value = expr_resize(&world->exprs, state->registers[reg], 8 * bytes);
    return value ? value : world_opaque(world, 8 * bytes);
}

static expr_id address_of(struct world *world, struct state *state, const struct x86_operand *operand, unsigned bytes)
{
    struct exprs *exprs = &world->exprs;
    expr_id sum = expr_constant(exprs, 8 * bytes, (uint64_t)operand->number);
    if (operand->base != NO_REGISTER)
        sum = expr_binary(exprs, EXPR_ADD, step_register(world, state, operand->base, bytes), sum);
    if (operand->label)
        sum = expr_binary(exprs, EXPR_ADD, expr_resize(exprs, region_address(world, operand->label), 8 * bytes), sum);
    if (operand->index == NO_REGISTER)
        return sum;
    expr_id scale = expr_constant(exprs, 8 * bytes, operand->scale);
    return expr_binary(exprs, EXPR_ADD, sum,
                       expr_binary(exprs, EXPR_MUL, step_register(world, state, operand->index, bytes), scale));
}

expr_id step_operand(struct world *world, struct state *state, const struct x86_operand *operand, unsigned bytes)
{
    switch (operand->kind) {
    case X86_IMMEDIATE: return address_of(world, state, operand, bytes);
    case X86_MEMORY: return memory_load(world, state, address_of(world, state, operand, 8), bytes);
    case X86_REGISTER:
        if (operand->lowest_bit)
            return expr_resize(&world->exprs,
                               expr_extract(&world->exprs, step_register(world, state, operand->base, 2), 8, 8),
                               8 * bytes);
        return step_register(world, state, operand->base, bytes);
    default: return 0;
    }
}

static expr_id get(const struct stepper *s, const struct x86_operand *operand)
{
    return step_operand(s->world, s->state, operand, s->bytes);
}

/* A write of 4 bytes clears the rest of the register, and a narrower one leaves it. */
static void set_register(const struct stepper *s, enum x86_register reg, expr_id value)
{
    if (reg >= REGISTER_COUNT)
        return;
    unsigned bits = expr_at(s->exprs, value).bits;
    if (value && bits < 32 && s->state->registers[reg])
        value = expr_concat(s->exprs, value, expr_extract(s->exprs, s->state->registers[reg], bits, 64 - bits));
    s->state->registers[reg] = expr_resize(s->exprs, value, 64);
}

static void set(const struct stepper *s, const struct x86_operand *operand, expr_id value)
{
    if (operand->kind == X86_MEMORY)
        memory_store(s->world, s->state, address_of(s->world, s->state, operand, 8), s->bytes, value);
    else if (operand->kind == X86_REGISTER)
        set_register(s, operand->base, operand->lowest_bit ? 0 : value);
}

static expr_id number(const struct stepper *s, uint64_t n)
{
    return expr_constant(s->exprs, 8 * s->bytes, n);
}

expr_id step_condition(struct world *world, const struct state *state, const struct x86_instruction *instruction)
{
    struct exprs *exprs = &world->exprs;
    struct flags flags = state->flags;
    enum x86_test test = instruction->test;
    bool is_swapped = test == IF_GREATER || test == IF_ABOVE;
    expr_id a = is_swapped ? flags.b : flags.a, b = is_swapped ? flags.a : flags.b, holds = 0;
    if (flags.kind == FLAGS_FLOATS_COMPARED && test != IF_OTHER) {
        holds = test == IF_UNORDERED ? expr_constant(exprs, 1, 0)
                                     : expr_binary(exprs, test == IF_EQUAL ? EXPR_FLOAT_EQ : EXPR_FLOAT_LT, a, b);
    } else if (flags.kind != FLAGS_UNKNOWN && test == IF_EQUAL) {
        holds = pointer_binary(world, state, EXPR_EQ, a, b);
    } else if (flags.kind != FLAGS_UNKNOWN && test == IF_SIGN) {
        holds = expr_binary(exprs, EXPR_LT_S, pointer_binary(world, state, EXPR_SUB, a, b),
                            expr_constant(exprs, expr_at(exprs, a).bits, 0));
    } else if (flags.kind == FLAGS_COMPARED && test < IF_SIGN) {
        holds = pointer_binary(world, state, test == IF_LESS || test == IF_GREATER ? EXPR_LT_S : EXPR_LT_U, a, b);
    }
    holds = instruction->is_negated ? expr_not(exprs, holds) : holds;
    return holds ? holds : world_opaque(world, 1);
}

static void move_stack(const struct stepper *s, int64_t distance)
{
    s->state->registers[RSP] = expr_offset(s->exprs, s->state->registers[RSP], distance);
}

static expr_id pop(const struct stepper *s)
{
    expr_id value = memory_load(s->world, s->state, s->state->registers[RSP], s->bytes);
    move_stack(s, 8);
    return value;
}

static expr_id shift_count(const struct stepper *s)
{
    if (s->instruction->operand_count == 1)
        return number(s, 1);
    expr_id count = step_operand(s->world, s->state, s->source, 1);
    return expr_resize(s->exprs,
                       expr_binary(s->exprs, EXPR_AND, count, expr_constant(s->exprs, 8, s->bytes == 8 ? 63 : 31)),
                       8 * s->bytes);
}

static void arithmetic(const struct stepper *s, enum expr_kind kind)
{
    uint64_t constant;
    bool is_shift = kind >= EXPR_SHL;
    expr_id b = is_shift ? shift_count(s) : get(s, s->source);
    expr_id a = get(s, &s->instruction->operands[s->instruction->operand_count > 1]);
    if (s->destination->kind == X86_REGISTER && s->destination->base == RSP &&
        (kind == EXPR_AND || !expr_is_constant(s->exprs, b, &constant))) {
        move_stack(s, kind == EXPR_SUB ? -VARIABLE_ARRAY_BYTES : 0);
        return;
    }
    expr_id result =
        kind == EXPR_SUB ? pointer_binary(s->world, s->state, kind, a, b) : expr_binary(s->exprs, kind, a, b);
    /* A region is taken to be as aligned as its code asks. */
    if (kind == EXPR_AND && expr_at(s->exprs, a).has_address && expr_is_constant(s->exprs, b, &constant) &&
        s->bytes == 8 && (int64_t)constant < 0) {
        struct pointer pointer = pointer_split(s->world, a);
        result = expr_binary(s->exprs, EXPR_ADD, pointer.base, expr_binary(s->exprs, kind, pointer.offset, b));
    }
    set(s, s->destination, result);
    bool is_logic = kind >= EXPR_AND && !is_shift;
    s->state->flags = kind == EXPR_SUB ? (struct flags){FLAGS_COMPARED, a, b}
                                       : (struct flags){is_logic ? FLAGS_COMPARED : FLAGS_RESULT, result, number(s, 0)};
}

/* Compilers fill RDX with no more than the sign or zeros before they divide. */
static void into_rax_and_rdx(const struct stepper *s, enum expr_kind low, enum expr_kind high)
{
    expr_id a = step_register(s->world, s->state, RAX, s->bytes), b = get(s, s->source);
    set_register(s, RAX, s->bytes == 1 ? 0 : expr_binary(s->exprs, low, a, b));
    if (s->bytes > 1)
        set_register(s, RDX, expr_binary(s->exprs, high, a, b));
    s->state->flags = (struct flags){FLAGS_UNKNOWN};
}

static void repeat(const struct stepper *s)
{
    struct state *state = s->state;
    uint64_t count = 1, filler;
    bool is_counted =
        !s->instruction->repeats || (expr_is_constant(s->exprs, state->registers[RCX], &count) && count <= UINT32_MAX);
    int64_t bytes = is_counted ? (int64_t)count * s->bytes : FAR_OFFSET;
    if (s->instruction->operation == X86_COPY) {
        memory_copy(s->world, state, state->registers[RDI], state->registers[RSI], bytes);
        state->registers[RSI] = is_counted ? expr_offset(s->exprs, state->registers[RSI], bytes) : 0;
    } else if (expr_is_constant(s->exprs, step_register(s->world, state, RAX, s->bytes), &filler) && !filler) {
        memory_clear(s->world, state, state->registers[RDI], bytes);
    } else {
        memory_forget(s->world, state, state->registers[RDI], bytes);
    }
    state->registers[RDI] = is_counted ? expr_offset(s->exprs, state->registers[RDI], bytes) : 0;
    if (s->instruction->repeats)
        state->registers[RCX] = expr_constant(s->exprs, 64, 0);
}

static struct x86_operand high_half(const struct x86_operand *operand)
{
    struct x86_operand half = *operand;
    if (half.kind == X86_MEMORY)
        half.number = (int64_t)((uint64_t)half.number + 8);
    else if (half.base >= XMM0 && half.base < REGISTER_COUNT)
        half.base |= 1;
    return half;
}

static void forget(const struct stepper *s, const struct x86_operand *operand)
{
    struct x86_operand high = high_half(operand);
    if (operand->kind == X86_MEMORY) {
        memory_forget(s->world, s->state, address_of(s->world, s->state, operand, 8), s->instruction->bytes);
    } else if (operand->kind == X86_REGISTER) {
        set_register(s, operand->base, 0);
        set_register(s, high.base, 0);
    }
}

/* Only what can carry a size is computed: whole moves, and arithmetic on the lowest float. */
static void step_vector(const struct stepper *s)
{
    const struct x86_instruction *instruction = s->instruction;
    struct x86_operand high_source = high_half(s->source), high_destination = high_half(s->destination);
    const struct x86_operand *first = &instruction->operands[instruction->operand_count > 1];
    unsigned from = instruction->source_bytes;
    switch (instruction->operation) {
    case X86_MOVE_VECTOR: set(s, &high_destination, get(s, &high_source)); /* fall through */
    case X86_MOVE_SCALAR: set(s, s->destination, get(s, s->source)); break;
    case X86_MOVE_HIGH:
        if (s->source->kind == X86_MEMORY)
            set(s, &high_destination, get(s, s->source));
        else
            set(s, s->destination, get(s, &high_source));
        break;
    case X86_XOR_VECTOR: {
        bool clears = s->source->kind == X86_REGISTER && s->source->base == first->base;
        set(s, s->destination, clears ? number(s, 0) : 0);
        set(s, &high_destination, clears ? number(s, 0) : 0);
        break;
    }
    case X86_FLOAT_COMPARE:
        s->state->flags = (struct flags){FLAGS_FLOATS_COMPARED, get(s, first), 0};
        s->state->flags.b = get(s, s->source);
        break;
    case X86_TO_FLOAT:
        set_register(s, s->destination->base, expr_unary(s->exprs, EXPR_TO_FLOAT, 8 * from, get(s, s->source)));
        break;
    case X86_TO_INTEGER:
    case X86_FLOAT_CONVERT:
        set(s, s->destination,
            expr_unary(s->exprs, instruction->operation == X86_TO_INTEGER ? EXPR_TO_INTEGER : EXPR_FLOAT_CONVERT,
                       8 * s->bytes, step_operand(s->world, s->state, s->source, from)));
        break;
    default: {
        expr_id a = get(s, first);
        set(s, s->destination,
            expr_binary(s->exprs, EXPR_FLOAT_ADD + (instruction->operation - X86_FLOAT_ADD), a, get(s, s->source)));
    }
    }
}

static void step_move(const struct stepper *s)
{
    struct world *world = s->world;
    struct state *state = s->state;
    unsigned bits = 8 * s->bytes, from = s->instruction->source_bytes;
    switch (s->instruction->operation) {
    case X86_MOVE: set(s, s->destination, get(s, s->source)); break;
    case X86_ZERO_EXTEND:
    case X86_SIGN_EXTEND: {
        enum expr_kind kind = s->instruction->operation == X86_ZERO_EXTEND ? EXPR_ZEXT : EXPR_SEXT;
        set(s, s->destination,
            from < s->bytes ? expr_unary(s->exprs, kind, bits, step_operand(world, state, s->source, from)) : 0);
        break;
    }
    case X86_LEA: set(s, s->destination, address_of(world, state, s->source, s->bytes)); break;
    case X86_PUSH: {
        expr_id value = get(s, s->source);
        move_stack(s, -8);
        memory_store(world, state, state->registers[RSP], 8, value);
        break;
    }
    case X86_POP: set(s, s->destination, pop(s)); break;
    case X86_LEAVE:
        state->registers[RSP] = state->registers[RBP];
        set_register(s, RBP, pop(s));
        break;
    case X86_WIDEN_RAX:
        set_register(s, RAX, expr_unary(s->exprs, EXPR_SEXT, bits, step_register(world, state, RAX, s->bytes / 2)));
        break;
    case X86_SIGN_TO_RDX:
        set_register(
            s, RDX, expr_binary(s->exprs, EXPR_SHR_S, step_register(world, state, RAX, s->bytes), number(s, bits - 1)));
        break;
    case X86_EXCHANGE:
        forget(s, s->destination);
        forget(s, s->source);
        set_register(s, RAX, 0);
        state->flags = (struct flags){FLAGS_UNKNOWN};
        break;
    default: repeat(s);
    }
}

static void step_integer(const struct stepper *s)
{
    static const enum expr_kind kinds[] = {
        [X86_ADD] = EXPR_ADD,   [X86_SUB] = EXPR_SUB,   [X86_AND] = EXPR_AND,
        [X86_OR] = EXPR_OR,     [X86_XOR] = EXPR_XOR,   [X86_SHL] = EXPR_SHL,
        [X86_SHR] = EXPR_SHR_U, [X86_SAR] = EXPR_SHR_S, [X86_IMUL] = EXPR_MUL,
    };
    enum x86_operation operation = s->instruction->operation;
    if (operation == X86_IMUL && s->instruction->operand_count == 1) {
        into_rax_and_rdx(s, EXPR_MUL, EXPR_MULHI_S);
    } else if (operation <= X86_IMUL) {
        arithmetic(s, kinds[operation]);
    } else if (operation == X86_MUL) {
        into_rax_and_rdx(s, EXPR_MUL, EXPR_MULHI_U);
    } else if (operation == X86_DIV || operation == X86_IDIV) {
        into_rax_and_rdx(s, operation == X86_DIV ? EXPR_DIV_U : EXPR_DIV_S,
                         operation == X86_DIV ? EXPR_REM_U : EXPR_REM_S);
    } else if (operation == X86_NOT) {
        expr_id a = get(s, s->source);
        set(s, s->destination, expr_binary(s->exprs, EXPR_XOR, a, number(s, UINT64_MAX)));
    } else {
        expr_id a = get(s, s->source);
        expr_id result = operation == X86_NEG ? expr_binary(s->exprs, EXPR_SUB, number(s, 0), a)
                                              : expr_offset(s->exprs, a, operation == X86_INC ? 1 : -1);
        set(s, s->destination, result);
        s->state->flags = (struct flags){FLAGS_RESULT, result, number(s, 0)};
    }
}

static void step_test(const struct stepper *s)
{
    enum x86_operation operation = s->instruction->operation;
    if (operation == X86_SET) {
        set(s, s->destination, expr_resize(s->exprs, step_condition(s->world, s->state, s->instruction), 8));
        return;
    }
    expr_id a = get(s, s->destination), b = get(s, s->source);
    if (operation == X86_MOVE_IF) {
        set(s, s->destination, expr_select(s->exprs, step_condition(s->world, s->state, s->instruction), b, a));
        return;
    }
    if (operation == X86_TEST) {
        a = expr_binary(s->exprs, EXPR_AND, a, b);
        b = number(s, 0);
    }
    s->state->flags = (struct flags){FLAGS_COMPARED, a, b};
}

void step(struct world *world, struct state *state, const struct x86_instruction *instruction)
{
    unsigned last = instruction->operand_count ? instruction->operand_count - 1U : 0;
    const struct stepper s = {world,
                              &world->exprs,
                              state,
                              instruction,
                              &instruction->operands[0],
                              &instruction->operands[last],
                              instruction->bytes < 8 ? instruction->bytes : 8};
    enum x86_operation operation = instruction->operation;
    if (operation == X86_OTHER) {
        if (instruction->operand_count)
            forget(&s, s.destination);
        state->flags = (struct flags){FLAGS_UNKNOWN};
    } else if (operation >= X86_MOVE && operation <= X86_EXCHANGE) {
        step_move(&s);
    } else if (operation >= X86_ADD && operation <= X86_DEC) {
        step_integer(&s);
    } else if (operation >= X86_COMPARE && operation <= X86_MOVE_IF) {
        step_test(&s);
    } else if (operation >= X86_MOVE_VECTOR) {
        step_vector(&s);
    }
}
