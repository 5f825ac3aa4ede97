/*
 * Dependences flow from operands to users, and from a branch to the phis at which its arms meet (Coutinho and others).
 * Threads that leave a loop at different times disagree on its phis afterward, so they are taken to disagree
 * throughout.
 */
#include "analysis/facts/uniformity.h"

#include "analysis/ir/limits.h"

enum {
    DIFFERS = DEPENDS_ON_BLOCK | DEPENDS_ON_WARP | DEPENDS_ON_LANE,
    UNKNOWABLE = DIFFERS | DEPENDS_ON_MEMORY | DEPENDS_ON_OPAQUE,
    BY_CONTROL = DIFFERS | DEPENDS_ON_CTAID | DEPENDS_ON_PARAMETER | DEPENDS_ON_MEMORY,
};

struct solver {
    const struct kernel *kernel;
    const struct accesses *accesses;
    const struct intervals *intervals;
    dependence_set *of_value;
    dependence_set *of_join;   /* by block: what chooses among its predecessors */
    dependence_set *announced; /* by block: what its branch has passed to the joins */
    uint32_t *visited, visit;
    VEC(block_id) pending;
    uint32_t budget;
    dependence_set everywhere; /* for every join, once the budget is spent */
};

static dependence_set special_dependences(enum special special)
{
    switch (special) {
    case SPECIAL_NTID:
    case SPECIAL_RESERVED_SHARED:
    case SPECIAL_CLUSTER_NCTAID:
    case SPECIAL_CLUSTER_NCTARANK: return 0;
    case SPECIAL_NCTAID:
    case SPECIAL_NCLUSTERID:
    case SPECIAL_DYNAMIC_SMEM_SIZE:
    case SPECIAL_OTHER_GRID: return DEPENDS_ON_PARAMETER;
    case SPECIAL_CTAID:
    case SPECIAL_CLUSTERID:
    case SPECIAL_CLUSTER_CTAID:
    case SPECIAL_CLUSTER_CTARANK: return DEPENDS_ON_BLOCK | DEPENDS_ON_CTAID;
    case SPECIAL_OTHER_BLOCK: return DEPENDS_ON_BLOCK | DEPENDS_ON_PARAMETER;
    case SPECIAL_WARPID: return DEPENDS_ON_BLOCK | DEPENDS_ON_WARP;
    case SPECIAL_TIMER: return UNKNOWABLE;
    default: return DEPENDS_ON_WARP | DEPENDS_ON_LANE;
    }
}

static dependence_set union_of(const struct solver *solver, struct ids values)
{
    dependence_set set = 0;
    vec_each (value, &values)
        set |= solver->of_value[*value];
    return set;
}

/* A kernel's own parameter is a load only if its index is computed. Any other comes from an unfollowed call. */
static bool is_returned_value(const struct kernel *kernel, const struct access *access)
{
    int64_t offset;
    return access->op->mnemonic->spaces[0] == SPACE_PARAM &&
           value_split_offset(&kernel->values, access->address, &offset) == access->root;
}

/* Threads that load from one address get one value, unless a write can come between their loads. */
static dependence_set load_dependences(const struct solver *solver, const struct op *op)
{
    struct access_span span = accesses_of_op(solver->accesses, op_id(solver->kernel, op));
    if (!span.count)
        return UNKNOWABLE;
    const struct access *access = span.items;
    if (is_returned_value(solver->kernel, access))
        return UNKNOWABLE;
    alias_set touched = solver->intervals->touches[access - solver->accesses->items];
    if (access->space == SPACE_LOCAL || access->order != ORDER_WEAK ||
        meets_write(solver->kernel, solver->accesses, solver->intervals, access))
        return DIFFERS | DEPENDS_ON_MEMORY;
    bool per_block = access->space == SPACE_SHARED || touched & solver->intervals->written;
    return DEPENDS_ON_MEMORY | (per_block ? DEPENDS_ON_BLOCK : 0);
}

/* Whether all the lanes of a warp get the same result from a collective. */
static bool agrees_in_warp(const struct solver *solver, const struct op *op, uint32_t index)
{
    enum { WHOLE_WARP = 31 };
    const struct values *values = &solver->kernel->values;
    if (mnemonic_has(op->mnemonic, MOD_SYNC) &&
        solver->of_value[op_operand(op, op->operand_count - 1)] & DEPENDS_ON_LANE)
        return false;
    if (op_opcode(op) != OP_SHFL)
        return mnemonic_info(op->mnemonic)->result == RESULT_PER_WARP || op->mnemonic->mode == MODE_ALL;
    return index == 0 && (!(solver->of_value[op_operand(op, 1)] & DEPENDS_ON_LANE) ||
                          (op->mnemonic->mode == MODE_IDX && value_is_constant(values, op_operand(op, 3), WHOLE_WARP) &&
                           !(solver->of_value[op_operand(op, 2)] & DEPENDS_ON_LANE)));
}

static dependence_set result_dependences(const struct solver *solver, const struct op *op, uint32_t index)
{
    dependence_set inputs = union_of(solver, op->inputs);
    enum result_kind result = mnemonic_info(op->mnemonic)->result;
    if (result == RESULT_PER_BLOCK && !barrier_thread_count(op))
        return (dependence_set)((inputs & ~DIFFERS) | DEPENDS_ON_BLOCK);
    if (op->effect == EFFECT_COLLECTIVE || op->effect == EFFECT_BARRIER) {
        bool agrees = op->effect == EFFECT_BARRIER || agrees_in_warp(solver, op, index);
        return (dependence_set)((inputs & ~DEPENDS_ON_LANE) | DEPENDS_ON_WARP | (agrees ? 0 : DEPENDS_ON_LANE));
    }
    if (result == RESULT_AS_INPUTS && op->effect == EFFECT_LOAD)
        return (dependence_set)((inputs & ~DEPENDS_ON_OPAQUE) | load_dependences(solver, op));
    if (op->effect == EFFECT_ATOMIC || op->effect == EFFECT_MBARRIER)
        return inputs | DIFFERS | DEPENDS_ON_MEMORY;
    return inputs | (result == RESULT_AS_INPUTS ? DEPENDS_ON_MEMORY | DEPENDS_ON_OPAQUE : UNKNOWABLE);
}

static dependence_set value_dependences(const struct solver *solver, value_id id)
{
    const struct value *value = kernel_value(solver->kernel, id);
    const dependence_set *of = solver->of_value;
    switch (value->kind) {
    case VALUE_NONE:
    case VALUE_CONSTANT:
    case VALUE_UNDEFINED:
    case VALUE_ADDRESS: return 0;
    case VALUE_EXTERNAL: return UNKNOWABLE;
    case VALUE_PARAM: return DEPENDS_ON_PARAMETER;
    case VALUE_SPECIAL: return special_dependences((enum special)value->special.which);
    case VALUE_PHI:
        return union_of(solver, value_inputs(&solver->kernel->values, id)) | solver->of_join[value->phi.block] |
               solver->everywhere;
    case VALUE_RESULT: {
        /* The results of a matrix product are many, and alike. */
        const struct op *op = value_op(solver->kernel, id);
        return value->result.index > 1 ? of[id - 1] : result_dependences(solver, op, value->result.index);
    }
    default:
        return of[value->args[0]] | of[value->args[1]] | of[value->args[2]] |
               (value_is_opaque(value) ? DEPENDS_ON_OPAQUE : 0);
    }
}

/* Whether the threads that part at `branch` can come to `join` by different edges. */
static bool can_meet(const struct kernel *kernel, block_id branch, block_id join)
{
    const struct loop *loop = block_loop(kernel, join);
    bool enters_loop = loop && loop->header == join && !loop_contains(loop, branch);
    uint32_t edges = 0;
    vec_each (predecessor, &kernel->cfg.predecessors[join])
        if ((!enters_loop || !loop_contains(loop, *predecessor)) && ++edges == 2)
            return true;
    return false;
}

static void visit_all(struct solver *solver, const struct ids *blocks)
{
    vec_each (block, blocks) {
        solver->budget -= solver->budget != 0;
        if (solver->visited[*block] != solver->visit && !solver->kernel->blocks[*block].doomed) {
            solver->visited[*block] = solver->visit;
            vec_push(solver->kernel->arena, &solver->pending, *block);
        }
    }
}

/* The arms of a branch can meet only in their iterated dominance frontiers, up to the branch's post-dominator. */
static void announce(struct solver *solver, block_id branch, dependence_set set)
{
    const struct kernel *kernel = solver->kernel;
    block_id end = block_join(kernel, branch);
    for (const struct loop *loop = block_loop(kernel, branch); !loop_contains(loop, end); loop = loop->parent)
        solver->of_join[loop->header] |= set;
    if (!solver->budget) {
        solver->everywhere |= set;
        return;
    }
    solver->visit++;
    visit_all(solver, &kernel->cfg.successors[branch]);
    while (solver->pending.count) {
        block_id block = vec_pop(&solver->pending);
        if (can_meet(kernel, branch, block))
            solver->of_join[block] |= set;
        if (block != end)
            visit_all(solver, &kernel->frontiers[block]);
    }
}

/* Returns the first phi that is out of date, or the number of values. */
static value_id announce_branches(struct solver *solver)
{
    const struct kernel *kernel = solver->kernel;
    for (block_id block = 0; block < kernel->cfg.count; block++) {
        dependence_set set = solver->of_value[kernel->blocks[block].selector] & BY_CONTROL;
        if (set & ~solver->announced[block] && !kernel->blocks[block].doomed) {
            solver->announced[block] = set;
            announce(solver, block, set);
        }
    }
    vec_each (block, &kernel->dominators.tree.preorder) {
        struct range phis = kernel->blocks[*block].phis;
        for (value_id id = phis.first; id < phis.first + phis.count; id++)
            if (value_dependences(solver, id) != solver->of_value[id])
                return id;
    }
    return kernel->values.count;
}

static const dependence_set *block_dependences(const struct kernel *kernel, const dependence_set *of_value)
{
    dependence_set *of_block = arena_array(kernel->arena, dependence_set, kernel->cfg.count);
    bool changed = true;
    for (unsigned pass = 0; changed; pass++) {
        changed = false;
        for (block_id block = 0; block < kernel->cfg.count; block++) {
            dependence_set set = pass >= MAX_DATAFLOW_PASSES ? BY_CONTROL : of_block[block];
            vec_each (controller, &kernel->controllers[block])
                set |= of_block[*controller] | (of_value[kernel->blocks[*controller].selector] & BY_CONTROL);
            changed |= set != of_block[block];
            of_block[block] = set;
        }
    }
    return of_block;
}

struct dependences find_dependences(const struct kernel *kernel, const struct accesses *accesses,
                                    const struct intervals *intervals)
{
    struct solver solver = {.kernel = kernel,
                            .accesses = accesses,
                            .intervals = intervals,
                            .of_value = arena_array(kernel->arena, dependence_set, kernel->values.count),
                            .of_join = arena_array(kernel->arena, dependence_set, kernel->cfg.count),
                            .announced = arena_array(kernel->arena, dependence_set, kernel->cfg.count),
                            .visited = arena_array(kernel->arena, uint32_t, kernel->cfg.count),
                            .budget = MAX_FRONTIER_MEMBERS};
    value_id stale = 0;
    for (unsigned pass = 0; stale < kernel->values.count; pass++) {
        if (pass == MAX_DATAFLOW_PASSES) {
            solver.everywhere = UINT8_MAX;
            stale = 0;
        }
        for (value_id id = stale; id < kernel->values.count; id++)
            solver.of_value[id] = value_dependences(&solver, id);
        stale = announce_branches(&solver);
    }
    return (struct dependences){solver.of_value, block_dependences(kernel, solver.of_value)};
}

value_id dependence_source(const struct kernel *kernel, const struct dependences *dependences, value_id value,
                           dependence_set wanted)
{
    /* Taking only earlier inputs keeps the walk from going round a loop. */
    for (;;) {
        const struct op *op = value_op(kernel, value);
        struct ids inputs = op && op->effect == EFFECT_COLLECTIVE ? op->inputs : value_inputs(&kernel->values, value);
        value_id next = NO_VALUE;
        vec_each (input, &inputs)
            if (!next && *input < value && dependences->of_value[*input] & wanted)
                next = *input;
        if (!next)
            return kernel_value(kernel, value)->kind == VALUE_PHI ? NO_VALUE : value;
        value = next;
    }
}
