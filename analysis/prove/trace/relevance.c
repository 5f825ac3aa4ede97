#include "analysis/prove/trace/relevance.h"

value_id barrier_count(const struct op *op)
{
    bool reduces = op_opcode(op) == OP_BARRIER_RED;
    return op->operand_count > (reduces ? 3 : 1) ? op_operand(op, reduces ? 2 : 1) : NO_VALUE;
}

value_id lane_mask(const struct op *op)
{
    bool may_lack = op_opcode(op) == OP_SHFL || op_opcode(op) == OP_VOTE;
    if (op_group(op) != GROUP_MASK || (may_lack && !mnemonic_has(op->mnemonic, MOD_SYNC)))
        return NO_VALUE;
    return op_operand(op, op->operand_count - 1);
}

bool is_meeting(const struct op *op)
{
    return op_group(op) != GROUP_THREAD && (op_opcode(op) != OP_VOTE || lane_mask(op));
}

bool is_plain_barrier(const struct op *op)
{
    return op->effect == EFFECT_BARRIER && !barrier_count(op) && op->guard == TRUE_VALUE;
}

enum steadiness load_steadiness(const struct trace_request *request, const struct op *op)
{
    const struct access *access = op_access(request->facts, op);
    if (!access || (op_opcode(op) != OP_LD && op_opcode(op) != OP_LDU))
        return UNSTEADY;
    root_set roots = request->roots->of_access[access_id(request->facts, access)];
    if (roots && !(roots & ~SHARED_ROOTS))
        return request->may_trust_shared && access->order <= ORDER_VOLATILE ? STEADY_IF_RACE_FREE : UNSTEADY;
    /* The parameters of a call are the thread's own. */
    if (!roots)
        return access->space == SPACE_CONST || !request->facts->kernel->uses[OP_CALL] ? STEADY : UNSTEADY;
    if (roots & ~GLOBAL_ROOTS || access->order != ORDER_WEAK)
        return UNSTEADY;
    return !(roots & request->roots->written) ? STEADY : UNSTEADY;
}

root_set raced_roots(const struct trace_request *request, const struct access *access)
{
    return request->roots->of_access[access_id(request->facts, access)] & request->space & request->roots->written;
}

struct marker {
    const struct trace_request *request;
    const struct kernel *kernel;
    struct relevance found;
    bool *has_block;
    VEC(value_id) values;
    VEC(block_id) blocks;
};

static void need_value(struct marker *m, value_id id, block_id user)
{
    block_id *until = &m->found.needed_until[id];
    if (id && !*until)
        vec_push(m->kernel->arena, &m->values, id);
    if (id && *until <= user)
        *until = user + 1;
}

static void need_block(struct marker *m, block_id block)
{
    if (!m->has_block[block])
        vec_push(m->kernel->arena, &m->blocks, block);
    m->has_block[block] = true;
}

static void need_branch(struct marker *m, block_id block)
{
    m->found.has_branch[block] = true;
    need_value(m, m->kernel->blocks[block].selector, block);
    need_block(m, block);
}

static void need_op(struct marker *m, const struct op *op)
{
    m->found.has_op[op_id(m->kernel, op)] = true;
    need_value(m, op->guard, op->block);
    need_block(m, op->block);
}

static void need_operands(struct marker *m, value_id id)
{
    const struct value *value = kernel_value(m->kernel, id);
    const struct op *op = value_op(m->kernel, id);
    struct ids inputs = value_inputs(&m->kernel->values, id);
    for (uint32_t i = 0; i < inputs.count && value->kind == VALUE_PHI; i++) {
        block_id from = m->kernel->cfg.predecessors[value->phi.block].items[i];
        need_value(m, inputs.items[i], from);
        need_branch(m, from);
    }
    for (uint32_t i = 0; i < inputs.count && value->kind != VALUE_PHI; i++)
        need_value(m, inputs.items[i], value_block(m->kernel, id));
    if (!op)
        return;
    need_op(m, op);
    if (op_opcode(op) == OP_SHFL || op_opcode(op) == OP_VOTE || load_steadiness(m->request, op) != UNSTEADY)
        need_value(m, op_operand(op, 1), op->block);
}

static void need_purpose(struct marker *m, const struct op *op)
{
    struct access_span accesses = accesses_of_op(&m->request->facts->accesses, op_id(m->kernel, op));
    vec_each (access, &accesses) {
        if (raced_roots(m->request, access)) {
            need_op(m, op);
            need_value(m, access->address, op->block);
            need_value(m, access->extent, op->block);
        }
    }
    if (!is_meeting(op))
        return;
    need_op(m, op);
    need_value(m, lane_mask(op), op->block);
    if (op->effect == EFFECT_BARRIER) {
        need_value(m, op_operand(op, op_opcode(op) == OP_BARRIER_RED), op->block);
        need_value(m, barrier_count(op), op->block);
    } else if (op_opcode(op) == OP_SHFL) {
        need_value(m, op_operand(op, 2), op->block);
        need_value(m, op_operand(op, 3), op->block);
    }
}

static void close_needs(struct marker *m)
{
    while (m->values.count || m->blocks.count) {
        if (m->values.count) {
            need_operands(m, vec_pop(&m->values));
            continue;
        }
        const struct ids *controllers = &m->kernel->controllers[vec_pop(&m->blocks)];
        vec_each (controller, controllers)
            need_branch(m, *controller);
    }
}

static void list_by_place(struct marker *m)
{
    const struct kernel *kernel = m->kernel;
    struct relevance *found = &m->found;
    uint32_t *capacity = arena_array(kernel->arena, uint32_t, kernel->loops.count);
    for (value_id id = kernel->values.count; id-- > 1;) {
        if (!found->needed_until[id])
            continue;
        value_id anchor = kernel_value(kernel, id)->anchor;
        if (anchor != id) {
            found->next_computed[id] = found->next_computed[anchor];
            found->next_computed[anchor] = id;
        }
        for (const struct loop *loop = block_loop(kernel, value_block(kernel, id)); loop; loop = loop->parent) {
            struct ids *list = &found->outliving[loop->id];
            found->size[loop->id]++;
            if (found->needed_until[id] <= loop->last + 1)
                continue;
            if (list->count == capacity[loop->id])
                list->items = vec_grow(kernel->arena, list->items, list->count, &capacity[loop->id], 1, sizeof id);
            list->items[list->count++] = id;
        }
    }
    vec_each (op, &kernel->ops)
        for (const struct loop *loop = block_loop(kernel, op->block); loop; loop = loop->parent)
            found->size[loop->id] += found->has_op[op_id(kernel, op)];
}

struct relevance find_relevance(const struct trace_request *request)
{
    const struct kernel *kernel = request->facts->kernel;
    struct arena *arena = kernel->arena;
    struct marker m = {.request = request,
                       .kernel = kernel,
                       .has_block = arena_array(arena, bool, kernel->cfg.count),
                       .found = {.has_op = arena_array(arena, bool, kernel->ops.count),
                                 .has_branch = arena_array(arena, bool, kernel->cfg.count),
                                 .only_leaves = arena_array(arena, bool, kernel->cfg.count),
                                 .needed_until = arena_array(arena, block_id, kernel->values.count),
                                 .next_computed = arena_array(arena, value_id, kernel->values.count),
                                 .outliving = arena_array(arena, struct ids, kernel->loops.count),
                                 .size = arena_array(arena, uint32_t, kernel->loops.count)}};
    for (block_id block = kernel->cfg.count; block-- > 0;) {
        if (kernel->blocks[block].doomed)
            continue;
        struct op_span ops = block_ops(kernel, block);
        vec_each (op, &ops)
            need_purpose(&m, op);
        if (kernel->blocks[block].selector && mnemonic_has(block_branch(kernel, block)->insn->mnemonic, MOD_UNI))
            need_branch(&m, block);
        if (is_asked_about(request, block))
            need_block(&m, block);
        m.found.only_leaves[block] = !ops.count && !is_asked_about(request, block);
        vec_each (successor, &kernel->cfg.successors[block])
            m.found.only_leaves[block] &= *successor > block && m.found.only_leaves[*successor];
    }
    m.found.has_any = m.blocks.count != 0;
    close_needs(&m);
    list_by_place(&m);
    return m.found;
}
