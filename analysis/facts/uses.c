#include "analysis/facts/uses.h"

static struct graph flow_graph(const struct kernel *kernel)
{
    VEC(struct edge) edges = {0};
    vec_reserve(kernel->arena, &edges, 2 * (size_t)kernel->values.count);
    for (value_id id = 0; id < kernel->values.count; id++) {
        const struct op *op = value_op(kernel, id);
        bool passes_on = op && op->effect == EFFECT_COLLECTIVE && id < op->results.first + 2;
        struct ids inputs = passes_on ? op->inputs : value_inputs(&kernel->values, id);
        vec_each (input, &inputs)
            vec_push(kernel->arena, &edges, (struct edge){*input, id});
    }
    return graph_from_edges(kernel->arena, kernel->values.count, edges.items, edges.count);
}

static void mark_direct_uses(const struct facts *facts, use_set *fate)
{
    const struct kernel *kernel = facts->kernel;
    for (block_id block = 0; block < kernel->cfg.count; block++)
        fate[kernel->blocks[block].selector] |= USE_DECIDES;
    vec_each (op, &kernel->ops) {
        fate[op->guard] |= USE_DECIDES;
        if (op->effect == EFFECT_COLLECTIVE)
            continue;
        const struct access *access = op_access(facts, op);
        use_set of_data = access && access->space == SPACE_GLOBAL ? USE_LEAVES : USE_ESCAPES;
        vec_each (input, &op->inputs)
            fate[*input] |= access && *input == access->address ? USE_ADDRESSES : of_data;
    }
}

const struct uses *uses_of(const struct facts *facts)
{
    if (facts->on_demand->uses)
        return facts->on_demand->uses;
    struct graph flow = flow_graph(facts->kernel);
    use_set *fate = arena_array(facts->kernel->arena, use_set, flow.count);
    mark_direct_uses(facts, fate);

    VEC(value_id) pending = {0};
    for (value_id id = 0; id < flow.count; id++)
        if (fate[id])
            vec_push(facts->kernel->arena, &pending, id);
    while (pending.count) {
        value_id id = vec_pop(&pending);
        vec_each (input, &flow.predecessors[id]) {
            if (fate[id] & ~fate[*input])
                vec_push(facts->kernel->arena, &pending, *input);
            fate[*input] |= fate[id];
        }
    }
    facts->on_demand->uses =
        arena_copy(facts->kernel->arena, &(struct uses){flow.successors, fate}, 1, sizeof(struct uses));
    return facts->on_demand->uses;
}

use_set op_fate(const struct uses *uses, const struct op *op)
{
    use_set set = 0;
    for (uint32_t i = 0; i < op->results.count; i++)
        set |= uses->fate[op->results.first + i];
    return set;
}
