/*
 * Each value is computed right after its anchor, for whole warps, whichever threads are running. That is safe in SSA: a
 * thread that still needs the value has not changed its operands since it last passed here. Only phis and results have
 * to be written thread by thread.
 */
#include "analysis/engine/plan/program.h"
#include "analysis/engine/plan/lifetimes.h"

struct builder {
    const struct kernel *kernel;
    const enum exactness *floats;
    struct program *program;
    value_id *first_anchored, *next_anchored; /* by anchor, a list of the operations that it makes available */
    uint32_t *uses_left;                      /* by value; NO_NODE if it must keep its cell */
    VEC(cell_id) free_cells;
    block_id *landing; /* by block: the nearest block of the slice that post-dominates it */
};

/* An op makes all its results available at once. */
static value_id batch_of(const struct kernel *kernel, value_id id)
{
    value_id anchor = kernel_value(kernel, id)->anchor;
    const struct value *value = kernel_value(kernel, anchor);
    if (value->kind == VALUE_PHI)
        return kernel->blocks[value->phi.block].phis.first;
    return value->kind == VALUE_RESULT ? anchor - value->result.index : NO_VALUE;
}

static void keep_cell(struct builder *b, value_id id)
{
    int64_t offset;
    b->uses_left[id] = NO_NODE;
    b->uses_left[value_split_offset(&b->kernel->values, id, &offset)] = NO_NODE;
}

/* A value that only its own batch uses can give up its cell afterward. Predicates stay, to be steered. */
static void count_uses(struct builder *b)
{
    const struct kernel *kernel = b->kernel;
    const struct slice *slice = &b->program->slice;
    for (value_id id = kernel->values.count; id-- > 1;) {
        if (!slice->values[id])
            continue;
        const struct value *value = kernel_value(kernel, id);
        value_id batch = batch_of(kernel, id);
        if (value_is_operation(value)) {
            b->next_anchored[id] = b->first_anchored[batch];
            b->first_anchored[batch] = id;
        }
        if (!value_is_operation(value) || value->bits == 1)
            b->uses_left[id] = NO_NODE;
        struct ids inputs = value_inputs(&kernel->values, id);
        vec_each (input, &inputs) {
            if (value->kind == VALUE_PHI || batch_of(kernel, *input) != batch)
                b->uses_left[*input] = NO_NODE;
            else
                b->uses_left[*input] += b->uses_left[*input] != NO_NODE;
        }
    }
    vec_each (op, &kernel->ops)
        if (slice->ops[op_id(kernel, op)])
            vec_each (input, &op->inputs)
                keep_cell(b, *input);
    for (block_id block = 0; block < kernel->cfg.count; block++)
        keep_cell(b, kernel->blocks[block].selector);
}

static void emit_batch(struct builder *b, value_id batch)
{
    struct program *program = b->program;
    for (value_id id = b->first_anchored[batch]; id; id = b->next_anchored[id]) {
        bool borrows = b->uses_left[id] != NO_NODE && b->free_cells.count;
        program->cell_of[id] = borrows ? vec_pop(&b->free_cells) : program->cell_count++;
        struct step step = {.kind = program->slice.values[id] & NEEDS_NUMBER ? STEP_COMPUTE : STEP_TRACK,
                            .is_fleeting = b->uses_left[id] != NO_NODE,
                            .subject = id,
                            .result = program->cell_of[id],
                            .formula = formula_of(b->kernel, id, b->floats[id])};
        struct ids inputs = value_inputs(&b->kernel->values, id);
        for (uint32_t i = 0; i < inputs.count; i++) {
            value_id input = inputs.items[i];
            step.args[i] = program->cell_of[input];
            if (step.args[i] && b->uses_left[input] != NO_NODE && --b->uses_left[input] == 0)
                vec_push(b->kernel->arena, &b->free_cells, step.args[i]);
        }
        vec_push(b->kernel->arena, &program->steps, step);
    }
}

static void emit_block(struct builder *b, block_id block)
{
    const struct kernel *kernel = b->kernel;
    struct program *program = b->program;
    if (!block || kernel->blocks[block].phis.count)
        emit_batch(b, block ? kernel->blocks[block].phis.first : NO_VALUE);
    struct op_span ops = block_ops(kernel, block);
    vec_each (op, &ops) {
        if (program->slice.ops[op_id(kernel, op)])
            vec_push(kernel->arena, &program->steps, (struct step){STEP_OP, .subject = op_id(kernel, op)});
        if (op->results.count)
            emit_batch(b, op->results.first);
    }
    vec_push(kernel->arena, &program->steps, (struct step){STEP_BRANCH, .subject = block});
}

static void find_landings(struct builder *b)
{
    const struct kernel *kernel = b->kernel;
    b->landing = no_nodes(kernel->arena, kernel->cfg.count + 1);
    vec_each (block, &kernel->post_dominators.tree.preorder) {
        bool stays = *block == kernel->cfg.count || b->program->slice.blocks[*block];
        b->landing[*block] = stays ? *block : b->landing[block_join(kernel, *block)];
    }
}

/* Phis are assigned all at once, so one that another reads is saved first. */
static void add_moves(struct builder *b, struct path *path, uint32_t column)
{
    const struct kernel *kernel = b->kernel;
    struct program *program = b->program;
    struct range phis = kernel->blocks[path->target].phis;
    VEC(struct move) saves = {0}, moves = {0};
    for (value_id phi = phis.first; phi < phis.first + phis.count; phi++) {
        value_id input = value_inputs(&kernel->values, phi).items[column];
        if (!program->slice.values[phi] || input == phi)
            continue;
        cell_id from = program->cell_of[input];
        enum lanes lanes = lanes_for(kernel_value(kernel, phi)->bits);
        if (input >= phis.first && input < phi) {
            vec_push(kernel->arena, &saves, (struct move){program->cell_count, from, lanes});
            from = program->cell_count++;
        }
        vec_push(kernel->arena, &moves, (struct move){program->cell_of[phi], from, lanes});
    }
    if (saves.count)
        vec_each (move, &moves)
            vec_push(kernel->arena, &saves, *move);
    path->moves = saves.count ? saves.items : moves.items;
    path->move_count = saves.count ? saves.count : moves.count;
}

static void connect(struct builder *b, block_id block, const uint32_t *columns)
{
    const struct kernel *kernel = b->kernel;
    const struct ids *successors = &kernel->cfg.successors[block];
    bool follows_edges = b->program->slice.branches[block] || successors->count == 1;
    struct path *paths = arena_array(kernel->arena, struct path, follows_edges ? successors->count : 1);
    b->program->paths[block] = paths;
    if (!follows_edges) {
        block_id join = block_join(kernel, block);
        paths[0].target = join == NO_NODE ? kernel->cfg.count : b->landing[join];
        return;
    }

    struct path live = {.target = kernel->cfg.count};
    for (uint32_t i = 0; i < successors->count; i++) {
        if (kernel->blocks[successors->items[i]].doomed)
            continue;
        paths[i].target = b->landing[successors->items[i]];
        if (paths[i].target == successors->items[i])
            add_moves(b, &paths[i], columns[i]);
        live = paths[i];
    }
    live.traps = true;
    for (uint32_t i = 0; i < successors->count; i++)
        if (kernel->blocks[successors->items[i]].doomed)
            paths[i] = live;
}

static void connect_all(struct builder *b)
{
    const struct graph *cfg = &b->kernel->cfg;
    uint32_t *edges_into = arena_array(b->kernel->arena, uint32_t, cfg->count);
    VEC(uint32_t) columns = {0};
    find_landings(b);
    for (block_id block = 0; block < cfg->count; block++) {
        columns.count = 0;
        vec_each (successor, &cfg->successors[block])
            vec_push(b->kernel->arena, &columns, edges_into[*successor]++);
        if (b->program->slice.blocks[block])
            connect(b, block, columns.items);
    }
}

static size_t count_steps(const struct kernel *kernel, const struct slice *slice)
{
    size_t count = kernel->cfg.count;
    for (value_id id = 0; id < kernel->values.count; id++)
        count += slice->values[id] != 0;
    for (uint32_t op = 0; op < kernel->ops.count; op++)
        count += slice->ops[op];
    return count;
}

const struct program *make_program(const struct facts *facts, const enum exactness *floats, struct slice slice)
{
    const struct kernel *kernel = facts->kernel;
    struct arena *arena = kernel->arena;
    uint32_t values = kernel->values.count;
    struct program *program = arena_new(arena, struct program);
    *program = (struct program){.slice = slice,
                                .first_step = arena_array(arena, uint32_t, kernel->cfg.count + 1),
                                .paths = arena_array(arena, const struct path *, kernel->cfg.count),
                                .cell_of = arena_array(arena, cell_id, values),
                                .cell_count = 1};
    struct builder b = {kernel,
                        floats,
                        program,
                        arena_array(arena, value_id, values),
                        arena_array(arena, value_id, values),
                        arena_array(arena, uint32_t, values)};
    vec_reserve(arena, &program->steps, count_steps(kernel, &slice));
    count_uses(&b);

    for (value_id id = 1; id < values; id++) {
        const struct value *value = kernel_value(kernel, id);
        if (!slice.values[id] || value_is_operation(value))
            continue;
        program->cell_of[id] = program->cell_count++;
        if (!value->anchor)
            vec_push(arena, &program->leaves, id);
    }
    for (block_id block = 0; block < kernel->cfg.count; block++) {
        program->first_step[block] = program->steps.count;
        if (slice.blocks[block])
            emit_block(&b, block);
    }
    program->first_step[kernel->cfg.count] = program->steps.count;
    connect_all(&b);
    program->expiries = find_expiries(facts, program);
    return program;
}

struct way_out find_way_out(const struct kernel *kernel, const struct program *program, block_id block,
                            const bool *ending)
{
    const struct path *paths = program->paths[block];
    const struct loop *inner = block_loop(kernel, block);
    uint32_t count = inner ? kernel->cfg.successors[block].count : 0;
    for (uint32_t i = 0; i < count; i++)
        for (const struct loop *loop = inner; !paths[i].traps && !loop_contains(loop, paths[i].target);
             loop = loop->parent)
            if (ending[loop->id])
                return (struct way_out){loop, i};
    /* A loop with several back edges may offer its way out only at the last. */
    for (uint32_t i = 0; count == 2 && i < count && ending[inner->id]; i++)
        if (paths[i].target == inner->header && paths[!i].target != inner->header && !paths[!i].traps)
            return (struct way_out){inner, !i};
    return (struct way_out){0};
}
