#include "analysis/ir/control.h"

#include "analysis/ir/limits.h"

/* A block is doomed once all its successors are, which leaves an endless loop alive. */
static void mark_doomed(struct kernel *kernel)
{
    const struct graph *cfg = &kernel->cfg;
    uint32_t *doomed_successors = arena_array(kernel->arena, uint32_t, cfg->count);
    VEC(block_id) pending = {0};
    for (block_id block = 0; block < cfg->count; block++)
        if (kernel->blocks[block].traps)
            vec_push(kernel->arena, &pending, block);
    while (pending.count) {
        block_id block = vec_pop(&pending);
        kernel->blocks[block].doomed = true;
        vec_each (predecessor, &cfg->predecessors[block])
            if (++doomed_successors[*predecessor] == cfg->successors[*predecessor].count)
                vec_push(kernel->arena, &pending, *predecessor);
    }
}

/* The loops that have no way out but a trap are given one, so that every live block has post-dominators. */
static struct graph graph_of_live_blocks(const struct kernel *kernel)
{
    const struct graph *cfg = &kernel->cfg;
    bool *has_exit = arena_array(kernel->arena, bool, kernel->loops.count);
    VEC(struct edge) edges = {0};
    for (block_id block = 0; block < cfg->count; block++) {
        if (!cfg->successors[block].count && !kernel->blocks[block].doomed)
            vec_push(kernel->arena, &edges, (struct edge){block, cfg->count});
        vec_each (successor, &cfg->successors[block]) {
            if (kernel->blocks[*successor].doomed)
                continue;
            vec_push(kernel->arena, &edges, (struct edge){block, *successor});
            for (const struct loop *l = block_loop(kernel, block); !loop_contains(l, *successor); l = l->parent)
                has_exit[l->id] = true;
        }
    }
    vec_each (loop, &kernel->loops)
        if (!has_exit[loop->id])
            vec_push(kernel->arena, &edges, (struct edge){loop->header, cfg->count});
    return graph_from_edges(kernel->arena, cfg->count + 1, edges.items, edges.count);
}

bool find_control_dependence(struct kernel *kernel)
{
    mark_doomed(kernel);
    struct graph live = graph_of_live_blocks(kernel), reversed = graph_reversed(&live);
    kernel->post_dominators = dominators_find(kernel->arena, &reversed, kernel->cfg.count);
    kernel->controllers = dominance_frontiers(kernel->arena, &reversed, &kernel->post_dominators, MAX_FRONTIER_MEMBERS);
    return kernel->controllers != NULL;
}

struct ids all_controllers(const struct kernel *kernel, block_id block)
{
    struct map seen = {0};
    VEC(block_id) found = {0};
    for (uint32_t next = 0;; block = found.items[next++]) {
        vec_each (controller, &kernel->controllers[block]) {
            uint32_t *was_seen = map_slot(kernel->arena, &seen, *controller);
            if (!*was_seen)
                vec_push(kernel->arena, &found, *controller);
            *was_seen = true;
        }
        if (next == found.count)
            return (struct ids){found.items, found.count};
    }
}

bool can_trap(const struct kernel *kernel, block_id block)
{
    vec_each (successor, &kernel->cfg.successors[block])
        if (kernel->blocks[*successor].doomed)
            return !kernel->blocks[block].doomed;
    return false;
}

const bool *spread_along(const struct kernel *kernel, const struct ids *edges, bool *marked)
{
    VEC(block_id) pending = {0};
    for (block_id block = 0; block < kernel->cfg.count; block++)
        if (marked[block])
            vec_push(kernel->arena, &pending, block);
    while (pending.count) {
        block_id block = vec_pop(&pending);
        vec_each (next, &edges[block]) {
            if (!marked[*next])
                vec_push(kernel->arena, &pending, *next);
            marked[*next] = true;
        }
    }
    return marked;
}

const bool *reached_from(const struct kernel *kernel, enum opcode opcode, const struct ids *edges)
{
    bool *marked = arena_array(kernel->arena, bool, kernel->cfg.count);
    vec_each (op, &kernel->ops)
        marked[op->block] |= op_opcode(op) == opcode;
    return spread_along(kernel, edges, marked);
}
