#include "analysis/prove/trace/roots.h"

#include "analysis/ir/limits.h"

enum { GLOBAL_CLASSES = 30, SHARED_CLASSES = 31, LARGEST_REMAINDER = 0xffff };

#define DYNAMIC_ROOT ((root_set)1 << 63)

/* In a sum, the term of the higher rank is the pointer. */
enum __attribute__((packed)) rank { RANK_NUMBER, RANK_WIDE_NUMBER, RANK_POINTER, RANK_VARIABLE };

struct pointing {
    root_set roots;
    enum rank rank;
    root_set disguised; /* of what went in by way of other arithmetic, and so may be a pointer put together again */
    bool is_seen;
    bool has_window; /* somehow made from a generic address of shared or local memory */
};

struct tracer {
    const struct kernel *kernel;
    struct pointing *of_value;
    uint32_t globals, shareds;
};

static root_set new_root(struct tracer *tracer, enum space space)
{
    if (space == SPACE_SHARED)
        return (root_set)1 << (32 + tracer->shareds++ % SHARED_CLASSES);
    return space == SPACE_LOCAL ? LOCAL_ROOT : (root_set)2 << tracer->globals++ % GLOBAL_CLASSES;
}

static struct pointing of_leaf(struct tracer *tracer, const struct value *value)
{
    const struct kernel *kernel = tracer->kernel;
    if (value->kind == VALUE_ADDRESS) {
        const struct variable *variable = kernel->objects.items[value->object].variable;
        return (struct pointing){is_dynamic_shared(variable) ? DYNAMIC_ROOT : new_root(tracer, variable->space),
                                 RANK_VARIABLE};
    }
    bool is_param = value->kind == VALUE_PARAM;
    if (is_param && kernel->function->parameters.items[value->param.index].variable->pointee == SPACE_SHARED)
        return (struct pointing){new_root(tracer, SPACE_SHARED), RANK_VARIABLE};
    if (value->bits != kernel->address_bits || (!is_param && value->kind != VALUE_RESULT))
        return (struct pointing){0};
    /* What another lane or the stack hands over may well be a parameter. */
    const struct op *op = is_param ? NULL : &kernel->ops.items[value->result.op];
    enum space from = op && op->effect == EFFECT_LOAD ? op->mnemonic->spaces[0] : SPACE_REG;
    root_set loaded = from == SPACE_GLOBAL || from == SPACE_CONST ? LOADED_ROOT : GLOBAL_ROOTS;
    return (struct pointing){is_param ? new_root(tracer, SPACE_GLOBAL) : loaded,
                             value->is_pointer ? RANK_POINTER : RANK_WIDE_NUMBER};
}

static struct pointing of_sum(struct pointing a, struct pointing b)
{
    if (a.rank != b.rank)
        return a.rank > b.rank ? a : b;
    return (struct pointing){a.roots | b.roots, a.rank};
}

/* The distance between two pointers can be added to any third. */
static struct pointing of_difference(struct pointing a, struct pointing b)
{
    struct pointing result = of_sum(a, b);
    result.roots |= b.rank >= RANK_POINTER ? GLOBAL_ROOTS : 0;
    return result;
}

static struct pointing of_choice(const struct tracer *tracer, struct ids choices)
{
    struct pointing result = {0};
    bool may_be_number = false;
    vec_each (choice, &choices) {
        struct pointing one = tracer->of_value[*choice];
        bool is_nowhere = value_is_constant(&tracer->kernel->values, *choice, 0) ||
                          kernel_value(tracer->kernel, *choice)->kind == VALUE_UNDEFINED;
        may_be_number |= one.is_seen && !one.roots && !is_nowhere;
        result.roots |= one.roots;
        result.rank = one.rank > result.rank ? one.rank : result.rank;
    }
    result.roots |= may_be_number && result.roots ? GLOBAL_ROOTS : 0;
    return result;
}

static struct pointing of_operation(const struct tracer *tracer, value_id id)
{
    const struct value *value = kernel_value(tracer->kernel, id),
                       *second = kernel_value(tracer->kernel, value->args[1]);
    struct pointing a = tracer->of_value[value->args[0]], b = tracer->of_value[value->args[1]], none = {0};
    struct ids operands = value_inputs(&tracer->kernel->values, id);
    switch (value->kind) {
    case VALUE_AND: return second->kind == VALUE_CONSTANT && second->number <= LARGEST_REMAINDER ? none : of_sum(a, b);
    case VALUE_ADD:
    case VALUE_OR:
    case VALUE_XOR: return of_sum(a, b);
    case VALUE_SUB: return of_difference(a, b);
    case VALUE_SELECT: return of_choice(tracer, (struct ids){operands.items + 1, 2});
    case VALUE_MIN_U:
    case VALUE_MAX_U: return of_choice(tracer, operands);
    case VALUE_ZEXT:
    case VALUE_SEXT:
    case VALUE_EXTRACT: return a.rank == RANK_VARIABLE ? a : none;
    case VALUE_TO_GENERIC: {
        root_set window = second->number == LOCAL_WINDOW ? LOCAL_ROOT : SHARED_ROOTS;
        return (struct pointing){a.roots && !(a.roots & ~window) ? a.roots : window, RANK_VARIABLE};
    }
    default: return none;
    }
}

/* The roots that an operation loses sight of. Scaling up a number that is not known for a pointer makes an index. */
static root_set disguised_by(const struct tracer *tracer, const struct value *value)
{
    const struct kernel *kernel = tracer->kernel;
    struct pointing a = tracer->of_value[value->args[0]], b = tracer->of_value[value->args[1]];
    bool is_wide = value->bits == kernel->address_bits;
    switch (value->kind) {
    case VALUE_ADD:
    case VALUE_SUB:
    case VALUE_AND:
    case VALUE_OR:
    case VALUE_XOR:
    case VALUE_SELECT:
    case VALUE_MIN_U:
    case VALUE_MAX_U:
    case VALUE_REM_U:
    case VALUE_TO_GENERIC: return 0;
    case VALUE_SHL:
        if (is_wide && value_is_constant(&kernel->values, value->args[1], value->bits / 2))
            return GLOBAL_ROOTS;
        return a.rank >= RANK_POINTER ? a.roots : 0;
    case VALUE_MUL: return (a.rank >= RANK_POINTER ? a.roots : 0) | (b.rank >= RANK_POINTER ? b.roots : 0);
    case VALUE_CONCAT: return is_wide ? GLOBAL_ROOTS : 0;
    case VALUE_MIN_S:
    case VALUE_MAX_S: return a.roots | b.roots;
    default: return is_wide && value_is_opaque(value) ? GLOBAL_ROOTS : a.roots;
    }
}

/*
 * A wide number that only seems to be the pointer may be the offset to a disguised one. And the distance from a true
 * pointer to another, however it was scaled, leads into the other's buffer.
 */
static root_set possible_roots(struct pointing address)
{
    if (address.rank == RANK_WIDE_NUMBER)
        return address.roots | address.disguised;
    root_set space = address.roots & SHARED_ROOTS ? SHARED_ROOTS : GLOBAL_ROOTS;
    return address.roots | (address.roots & address.disguised ? address.disguised & space : 0);
}

/* What is known of a value only grows. Returns whether it did. */
static bool update(struct tracer *tracer, value_id id)
{
    const struct value *value = kernel_value(tracer->kernel, id);
    struct pointing *known = &tracer->of_value[id], before = *known, found = before;
    struct ids inputs = value_inputs(&tracer->kernel->values, id);
    if (value_is_operation(value))
        found = of_operation(tracer, id);
    else if (value->kind == VALUE_PHI)
        found = of_choice(tracer, inputs);
    else if (!before.is_seen)
        found = of_leaf(tracer, value);
    known->has_window |= value->kind == VALUE_TO_GENERIC;
    known->disguised |= value->bits > 1 && value_is_operation(value) ? disguised_by(tracer, value) : 0;
    for (uint32_t i = 0; i < inputs.count && value->bits > 1; i++) {
        known->has_window |= tracer->of_value[inputs.items[i]].has_window;
        known->disguised |= tracer->of_value[inputs.items[i]].disguised;
    }
    if (value->is_pointer && found.rank == RANK_WIDE_NUMBER)
        found = (struct pointing){found.roots | known->disguised, RANK_POINTER};

    bool accumulates = value->kind == VALUE_PHI;
    known->roots = found.roots | (accumulates ? before.roots : 0);
    known->rank = accumulates && before.rank > found.rank ? before.rank : found.rank;
    known->is_seen = true;
    return known->roots != before.roots || known->rank != before.rank || known->has_window != before.has_window ||
           known->disguised != before.disguised;
}

static bool settle(struct tracer *tracer)
{
    const struct kernel *kernel = tracer->kernel;
    for (unsigned pass = 0; pass < MAX_DATAFLOW_PASSES; pass++) {
        for (value_id id = 0; id < kernel->values.count; id++)
            update(tracer, id);
        bool changed = false;
        vec_each (loop, &kernel->loops) {
            struct range phis = kernel->blocks[loop->header].phis;
            for (value_id id = phis.first; id < phis.first + phis.count; id++)
                changed |= update(tracer, id);
        }
        if (!changed)
            return true;
    }
    return false;
}

/* Whether a generic address of shared or local memory is stored or handed over, and so can come back as any result. */
static bool window_escapes(const struct tracer *tracer, const struct facts *facts)
{
    vec_each (op, &tracer->kernel->ops) {
        const struct access *access = op_access(facts, op);
        struct ids handed = access ? access->data : op_opcode(op) == OP_SHFL ? op->inputs : (struct ids){0};
        vec_each (input, &handed)
            if (tracer->of_value[*input].has_window)
                return true;
    }
    return false;
}

/* What a pointer that is loaded may point into besides: a variable, or a buffer whose address the kernel stores. */
static root_set published_roots(const struct tracer *tracer, const struct facts *facts)
{
    const struct kernel *kernel = tracer->kernel;
    root_set roots = 0;
    for (value_id id = 0; id < kernel->values.count; id++) {
        const struct value *value = kernel_value(kernel, id);
        if (value->kind == VALUE_ADDRESS && kernel->objects.items[value->object].variable->space == SPACE_GLOBAL)
            roots |= tracer->of_value[id].roots;
    }
    vec_each (access, &facts->accesses) {
        vec_each (data, &access->data) {
            struct pointing stored = tracer->of_value[*data];
            bool is_traced = stored.rank >= RANK_POINTER || stored.roots != GLOBAL_ROOTS;
            roots |= is_traced ? stored.roots & GLOBAL_ROOTS : 0;
        }
    }
    return roots;
}

static root_set within(root_set roots, root_set space)
{
    return roots && !(roots & ~space) ? roots : space;
}

static root_set roots_of(const struct access *access, struct pointing address, bool escapes)
{
    address.roots = possible_roots(address);
    if (access->space == SPACE_SHARED && (!access->is_generic || access->kind == ACCESS_MBARRIER))
        return within(address.roots, SHARED_ROOTS);
    if (!access->is_generic && access->space == SPACE_GLOBAL)
        return within(address.roots, GLOBAL_ROOTS);
    if (!access->is_generic)
        return access->space == SPACE_LOCAL ? LOCAL_ROOT : 0;
    root_set roots = address.roots ? address.roots : GLOBAL_ROOTS;
    bool is_lost = address.has_window && !(roots & ~GLOBAL_ROOTS);
    return is_lost || (roots & LOADED_ROOT && (escapes || address.has_window)) ? UINT64_MAX : roots;
}

/* These write to global memory, which their accesses do not show. */
static bool writes_unseen(const struct op *op)
{
    enum opcode opcode = op_opcode(op);
    return (op->effect == EFFECT_ASYNC_COPY && opcode != OP_CP_ASYNC) || opcode == OP_MULTIMEM_ST ||
           opcode == OP_MULTIMEM_RED || opcode == OP_DISCARD || opcode == OP_TENSORMAP_CP_FENCEPROXY;
}

struct roots find_roots(const struct facts *facts, bool are_distinct)
{
    const struct kernel *kernel = facts->kernel;
    struct tracer tracer = {kernel, arena_array(kernel->arena, struct pointing, kernel->values.count)};
    bool is_settled = settle(&tracer), escapes = !is_settled || window_escapes(&tracer, facts);
    root_set *of_access = arena_array(kernel->arena, root_set, facts->accesses.count), written = 0;
    root_set published = published_roots(&tracer, facts);
    vec_each (access, &facts->accesses) {
        root_set roots =
            roots_of(access, is_settled ? tracer.of_value[access->address] : (struct pointing){0}, escapes);
        roots |= roots & LOADED_ROOT ? published : 0;
        roots |= roots & GLOBAL_ROOTS && !are_distinct ? GLOBAL_ROOTS : 0;
        of_access[access_id(facts, access)] = roots;
        written |= access->kind == ACCESS_READ ? 0 : roots;
    }
    vec_each (op, &kernel->ops)
        written |= writes_unseen(op) ? GLOBAL_ROOTS : 0;
    root_set *of_pointer = arena_array(kernel->arena, root_set, kernel->values.count);
    for (value_id id = 0; id < kernel->values.count && is_settled; id++)
        of_pointer[id] = tracer.of_value[id].rank >= RANK_POINTER ? tracer.of_value[id].roots : 0;
    return (struct roots){of_access, of_pointer, written};
}
