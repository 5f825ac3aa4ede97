#include "analysis/facts/intervals.h"

#include "analysis/ir/limits.h"

#define SHARED_CLASSES UINT64_C(0x00000000ffffffff)
#define GLOBAL_CLASSES UINT64_C(0x7fffffff00000000)
#define LOCAL_CLASS UINT64_C(0x8000000000000000)
enum { FIRST_GLOBAL_CLASS = 32, CLASSES_PER_SPACE = 31 };

value_id barrier_thread_count(const struct op *op)
{
    if (op_opcode(op) == OP_BARRIER_RED)
        return op->operand_count == 4 ? op_operand(op, 2) : NO_VALUE;
    return op_operand(op, 1);
}

bool op_is_block_barrier(const struct op *op)
{
    return op->effect == EFFECT_BARRIER && op_opcode(op) != OP_BARRIER_ARRIVE && op->guard == TRUE_VALUE &&
           !barrier_thread_count(op);
}

struct classifier {
    const struct kernel *kernel;
    struct map numbers;
    uint32_t used[2]; /* in shared memory, and in global */
};

static alias_set classify(struct classifier *classifier, const struct access *access)
{
    bool shared = access->space == SPACE_SHARED;
    if (!shared && access->space != SPACE_GLOBAL)
        return access->space == SPACE_GENERIC ? UINT64_MAX : access->space == SPACE_LOCAL ? LOCAL_CLASS : 0;
    if (!access->root)
        return shared ? SHARED_CLASSES : GLOBAL_CLASSES;

    /* The arrays of dynamic shared memory all start at one address. */
    const struct variable *variable = root_variable(classifier->kernel, access->root);
    value_id root = shared && variable && !variable->size ? NO_VALUE : access->root;
    uint32_t *number = map_slot(classifier->kernel->arena, &classifier->numbers, pair_key(shared, root));
    if (!*number)
        *number = 1 + classifier->used[!shared]++ % CLASSES_PER_SPACE + (shared ? 0 : FIRST_GLOBAL_CLASS);
    return UINT64_C(1) << (*number - 1);
}

/* What flows along the CFG, in one direction, from `sources` until it meets a barrier. */
struct flow {
    const struct kernel *kernel;
    const alias_set *sources; /* by op; a barrier's is what flows on from it */
    alias_set *at_op;         /* what arrives there */
    alias_set *leaving;       /* by block */
    bool backward;
};

static bool flow_through(struct flow *flow, block_id block)
{
    const struct kernel *kernel = flow->kernel;
    alias_set set = block ? 0 : flow->leaving[0];
    vec_each (neighbour, flow->backward ? &kernel->cfg.successors[block] : &kernel->cfg.predecessors[block])
        set |= flow->leaving[*neighbour];

    struct range ops = kernel->blocks[block].ops;
    for (uint32_t i = 0; i < ops.count; i++) {
        uint32_t op = ops.first + (flow->backward ? ops.count - 1 - i : i);
        flow->at_op[op] = set;
        set = flow->sources[op] | (op_is_block_barrier(&kernel->ops.items[op]) ? 0 : set);
    }
    bool changed = set != flow->leaving[block];
    flow->leaving[block] = set;
    return changed;
}

static struct flow solve(const struct kernel *kernel, const alias_set *sources, alias_set at_entry, bool backward)
{
    uint32_t count = kernel->cfg.count;
    struct flow flow = {kernel, sources, arena_array(kernel->arena, alias_set, kernel->ops.count),
                        arena_array(kernel->arena, alias_set, count), backward};
    flow.leaving[0] = at_entry;
    bool changed = true;
    for (unsigned pass = 0; changed; pass++) {
        for (block_id block = 0; pass == MAX_DATAFLOW_PASSES && block < count; block++)
            flow.leaving[block] = UINT64_MAX;
        changed = false;
        for (uint32_t i = 0; i < count; i++)
            changed |= flow_through(&flow, backward ? count - 1 - i : i);
        changed &= kernel->loops.count && pass < MAX_DATAFLOW_PASSES;
    }
    return flow;
}

struct intervals find_intervals(const struct kernel *kernel, const struct accesses *accesses)
{
    struct classifier classifier = {.kernel = kernel};
    alias_set *touches = arena_array(kernel->arena, alias_set, accesses->count);
    alias_set *writes = arena_array(kernel->arena, alias_set, kernel->ops.count);
    alias_set written = 0, unbounded = 0;
    for (uint32_t i = 0; i < accesses->count; i++) {
        const struct access *access = &accesses->items[i];
        touches[i] = classify(&classifier, access);
        if (!access_writes(access))
            continue;
        written |= touches[i];
        writes[op_id(kernel, access->op)] |= touches[i];
        /* No block barrier ends an asynchronous write, or one that another block of the cluster makes. */
        if (access->queue != QUEUE_NONE || kernel->uses[OP_MAPA])
            unbounded |= touches[i];
    }

    /* First each barrier learns what its interval writes. Then each op learns which intervals it is in. */
    struct flow ahead = solve(kernel, writes, 0, true);
    vec_each (op, &kernel->ops)
        writes[op_id(kernel, op)] = op_is_block_barrier(op) ? ahead.at_op[op_id(kernel, op)] : 0;
    alias_set *concurrent = solve(kernel, writes, ahead.leaving[0], false).at_op;
    for (uint32_t op = 0; op < kernel->ops.count; op++)
        concurrent[op] |= unbounded;
    return (struct intervals){touches, concurrent, written};
}
