#include "analysis/rules/atomics/cas_paths.h"

#include "analysis/ir/walk.h"

#include <stdlib.h>

enum { MAX_BINDINGS = 12, MAX_PENDING_PATHS = 32, MAX_EXPRESSION = 32, MAX_VISITED_OPS = 1024 };

/* What a path knows of a value. Names are hashes of expressions, so equal names stand for equal values. */
struct symbol {
    enum { SYMBOL_NAME, SYMBOL_CONSTANT, SYMBOL_EXPECTED, SYMBOL_UNEXPECTED, SYMBOL_NONZERO } kind;
    uint64_t number;
};

struct binding {
    value_id value;
    struct symbol symbol;
};

struct path {
    block_id block;
    uint32_t count;
    struct binding items[MAX_BINDINGS];
};

struct explorer {
    const struct kernel *kernel;
    const struct op *swap;
    const struct loop *bounds, *retry;
    op_visitor *visit; /* or NULL */
    void *context;
    uint32_t visited_ops;
    bool came_back;
    struct walk seen; /* hashes of paths */
    struct path pending[MAX_PENDING_PATHS];
    uint32_t pending_count;
};

static struct symbol constant(uint64_t number)
{
    return (struct symbol){SYMBOL_CONSTANT, number};
}

static bool is_constant(struct symbol symbol, uint64_t number)
{
    return symbol.kind == SYMBOL_CONSTANT && symbol.number == number;
}

static uint64_t symbol_hash(struct symbol symbol)
{
    return scramble(symbol.number) + symbol.kind;
}

static bool are_same(struct symbol a, struct symbol b)
{
    return a.kind == b.kind && a.number == b.number;
}

static bool is_mismatch(struct symbol a, struct symbol b)
{
    return (a.kind == SYMBOL_EXPECTED && b.kind == SYMBOL_UNEXPECTED) ||
           (a.kind == SYMBOL_UNEXPECTED && b.kind == SYMBOL_EXPECTED) ||
           (a.kind == SYMBOL_NONZERO && is_constant(b, 0));
}

static struct symbol apply(const struct kernel *kernel, const struct value *value, const struct symbol args[3])
{
    struct symbol a = args[0], b = args[1], c = args[2];
    uint64_t ones = bit_mask(value->bits);
    if (a.kind == SYMBOL_CONSTANT && b.kind == SYMBOL_CONSTANT && c.kind == SYMBOL_CONSTANT && !value_is_opaque(value))
        return constant(
            arith(value->kind, kernel_value(kernel, value->args[0])->bits, 0, a.number, b.number, c.number) & ones);
    bool compares = value->kind == VALUE_EQ || value->kind == VALUE_FLOAT_EQ;
    bool subtracts = value->kind == VALUE_XOR || value->kind == VALUE_SUB;
    if ((compares || subtracts) && are_same(a, b))
        return constant(compares);
    if ((compares || subtracts) && is_mismatch(a, b))
        return compares ? constant(false) : (struct symbol){SYMBOL_NONZERO, 0};
    if (value->kind == VALUE_SELECT && a.kind == SYMBOL_CONSTANT)
        return a.number ? b : c;
    uint64_t absorbing = value->kind == VALUE_AND ? 0 : ones;
    if ((value->kind == VALUE_AND || value->kind == VALUE_OR) &&
        (is_constant(a, absorbing) || is_constant(b, absorbing)))
        return constant(absorbing);
    if (value->kind == VALUE_OR && (a.kind == SYMBOL_NONZERO || b.kind == SYMBOL_NONZERO))
        return (struct symbol){SYMBOL_NONZERO, 0};
    uint64_t name = value->number + value->kind;
    for (unsigned i = 0; i < 3; i++)
        name = scramble(name + symbol_hash(args[i]));
    return (struct symbol){SYMBOL_NAME, name};
}

/* NOLINTNEXTLINE(misc-no-recursion): `fuel` bounds it */
static struct symbol evaluate_within(const struct kernel *kernel, const struct path *path, value_id id, unsigned *fuel)
{
    const struct value *value = kernel_value(kernel, id);
    if (value->kind == VALUE_CONSTANT || value->kind == VALUE_NONE)
        return constant(value->number);
    for (uint32_t i = 0; i < path->count; i++)
        if (path->items[i].value == id)
            return path->items[i].symbol;
    if (!value_is_operation(value) || !value->anchor || !*fuel)
        return (struct symbol){SYMBOL_NAME, id};
    --*fuel;
    struct symbol args[3];
    for (unsigned i = 0; i < 3; i++)
        args[i] = evaluate_within(kernel, path, value->args[i], fuel);
    /* A failure is taken to differ in both halves, which is enough to tell which way it goes. */
    bool is_outcome = args[0].kind == SYMBOL_EXPECTED || args[0].kind == SYMBOL_UNEXPECTED;
    if ((resized_value(kernel, id) && args[0].kind != SYMBOL_CONSTANT) || (unpacked_whole(kernel, id) && is_outcome))
        return args[0];
    return apply(kernel, value, args);
}

static struct symbol evaluate(const struct kernel *kernel, const struct path *path, value_id id)
{
    unsigned fuel = MAX_EXPRESSION;
    return evaluate_within(kernel, path, id, &fuel);
}

static void bind(struct path *path, value_id value, struct symbol symbol)
{
    if (symbol.kind != SYMBOL_NAME && path->count < MAX_BINDINGS)
        path->items[path->count++] = (struct binding){value, symbol};
}

static int compare_blocks(const void *left, const void *right)
{
    const block_id *a = left, *b = right;
    return (*a > *b) - (*a < *b);
}

/* Predecessors are listed in the order of their numbers. */
static uint32_t predecessor_index(const struct kernel *kernel, block_id block, block_id predecessor)
{
    struct ids all = kernel->cfg.predecessors[block];
    const block_id *found = bsearch(&predecessor, all.items, all.count, sizeof predecessor, compare_blocks);
    return (uint32_t)(found - all.items);
}

/* Entering a block makes its values anew. Counters are not followed round a loop, as each trip would be a new path. */
static struct path extend(const struct kernel *kernel, const struct path *path, block_id to)
{
    struct path next = {.block = to};
    vec_each (binding, path)
        if (!kernel_value(kernel, binding->value)->anchor || value_block(kernel, binding->value) != to)
            bind(&next, binding->value, binding->symbol);

    uint32_t column = predecessor_index(kernel, to, path->block);
    struct range phis = kernel->blocks[to].phis;
    for (value_id phi = phis.first; phi < phis.first + phis.count; phi++) {
        value_id input = value_inputs(&kernel->values, phi).items[column];
        struct symbol symbol = evaluate(kernel, path, input);
        if (kernel_value(kernel, input)->kind != VALUE_ADD || symbol.kind != SYMBOL_CONSTANT)
            bind(&next, phi, symbol);
    }
    return next;
}

static void take_edge(struct explorer *explorer, const struct path *path, block_id to)
{
    const struct kernel *kernel = explorer->kernel;
    const struct loop *loop = block_loop(kernel, to);
    bool repeats_other_loop =
        to <= path->block && loop != explorer->retry && loop_contains(loop, explorer->swap->block);
    if (repeats_other_loop || !loop_contains(explorer->bounds, to) || kernel->blocks[to].doomed)
        return;
    explorer->came_back |= to == explorer->swap->block;
    struct path next = extend(kernel, path, to);
    uint64_t hash = scramble(to);
    vec_each (binding, &next)
        hash += scramble(binding->value + symbol_hash(binding->symbol));
    if (to != explorer->swap->block && explorer->pending_count < MAX_PENDING_PATHS &&
        walk_add(&explorer->seen, (uint32_t)hash))
        explorer->pending[explorer->pending_count++] = next;
}

static void follow(struct explorer *explorer, const struct path *path, uint32_t first_op)
{
    const struct kernel *kernel = explorer->kernel;
    const struct block *block = &kernel->blocks[path->block];
    for (uint32_t i = first_op; explorer->visit && i < block->ops.first + block->ops.count; i++) {
        const struct op *op = &kernel->ops.items[i];
        if (++explorer->visited_ops > MAX_VISITED_OPS ||
            (!is_constant(evaluate(kernel, path, op->guard), false) && !explorer->visit(explorer->context, op)))
            return;
    }
    struct ids successors = kernel->cfg.successors[path->block];
    struct symbol choice = evaluate(kernel, path, block->selector);
    for (uint32_t i = 0; i < successors.count && !explorer->seen.truncated; i++)
        if (choice.kind != SYMBOL_CONSTANT || choice.number == i || (choice.number > i && i + 1 == successors.count))
            take_edge(explorer, path, successors.items[i]);
}

static void explore(struct explorer *explorer, const struct access *swap, bool succeeded)
{
    const struct kernel *kernel = explorer->kernel;
    const struct op *op = explorer->swap = swap->op;
    struct path start = {.block = op->block};
    bool negated;
    value_id guard = value_split_not(&kernel->values, op->guard, &negated);
    bind(&start, guard, constant(!negated));
    bind(&start, before_resizing(kernel, swap->data.items[0]), (struct symbol){SYMBOL_EXPECTED, 0});
    struct ids halves = packed_halves(kernel, swap->data.items[0]);
    vec_each (half, &halves)
        bind(&start, *half, (struct symbol){SYMBOL_EXPECTED, 0});
    bind(&start, op->results.first, (struct symbol){succeeded ? SYMBOL_EXPECTED : SYMBOL_UNEXPECTED, 0});

    explorer->came_back = false;
    walk_start(&explorer->seen, 0);
    follow(explorer, &start, op_id(kernel, op) + 1);
    while (explorer->pending_count) {
        struct path path = explorer->pending[--explorer->pending_count];
        follow(explorer, &path, kernel->blocks[path.block].ops.first);
    }
}

bool retries_on_failure(const struct kernel *kernel, const struct access *swap)
{
    const struct loop *loop = block_loop(kernel, swap->op->block);
    if (!loop)
        return false;
    struct explorer explorer = {.kernel = kernel, .bounds = loop, .retry = loop};
    explore(&explorer, swap, true);
    if (explorer.came_back || explorer.seen.truncated)
        return false;
    explore(&explorer, swap, false);
    return explorer.came_back;
}

void visit_after_success(const struct kernel *kernel, const struct access *swap, const struct loop *retry,
                         op_visitor *visit, void *context)
{
    struct explorer explorer = {.kernel = kernel, .retry = retry, .visit = visit, .context = context};
    explore(&explorer, swap, true);
}
