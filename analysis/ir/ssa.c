/* Renames variables along the dominator tree (Cytron and others), lowering each block on the way. */
#include "analysis/ir/ssa.h"

#include "analysis/ir/lower.h"
#include "analysis/ir/phis.h"
#include "analysis/ir/simplify.h"

static void describe_variables(struct ssa *ssa)
{
    struct kernel *kernel = ssa->kernel;
    ssa->variable_count = kernel->register_count + ssa->slots.cuts.count + 1;
    ssa->bits = arena_array(kernel->arena, uint8_t, ssa->variable_count);
    ssa->is_external = arena_array(kernel->arena, bool, ssa->variable_count);
    ssa->current = arena_array(kernel->arena, value_id, ssa->variable_count);

    uint32_t variable = 0;
    vec_each (frame, &kernel->frames) {
        vec_each (reg, &(*frame)->function->registers) {
            ssa->is_external[variable] = reg->external || kernel->function->is_listing;
            ssa->bits[variable++] = reg->type.bits && reg->type.bits < 64 ? (uint8_t)reg->type.bits : 64;
        }
    }
    vec_each (formal, &kernel->function->parameters)
        if (formal->kind == OPERAND_REGISTER)
            ssa->is_external[formal->reg] = true;
    /* The piece after an object's last cut, like one in a gap between accesses, is never used. */
    for (uint32_t piece = 0; piece + 1 < ssa->slots.cuts.count; piece++)
        ssa->bits[variable++] = (uint8_t)(8 * piece_size(&ssa->slots, piece));
    ssa->bits[carry_variable(ssa)] = 1;
}

static value_id initial_value(struct ssa *ssa, uint32_t variable)
{
    const struct kernel *kernel = ssa->kernel;
    struct value value = {.kind = ssa->is_external[variable] ? VALUE_EXTERNAL : VALUE_UNDEFINED,
                          .bits = ssa->bits[variable]};
    value.variable = variable;

    uint32_t piece = variable - kernel->register_count;
    if (piece < ssa->slots.cuts.count) {
        struct slot slot = ssa->slots.cuts.items[piece];
        const struct object *object = &kernel->objects.items[slot.object];
        if (object->param_index != NO_NODE && kernel->function->is_entry) {
            value.kind = VALUE_PARAM;
            value.param.index = object->param_index;
            value.param.offset = slot.offset;
            value.is_pointer = object->variable->is_pointer;
        } else if (object->param_index != NO_NODE || kernel->function->is_listing) {
            value.kind = VALUE_EXTERNAL;
        }
    }
    return value_intern(ssa->values, value);
}

value_id ssa_read(struct ssa *ssa, uint32_t variable)
{
    return ssa->current[variable] ? ssa->current[variable] : initial_value(ssa, variable);
}

void ssa_write(struct ssa *ssa, uint32_t variable, value_id value, value_id guard)
{
    if (guard != TRUE_VALUE)
        value = make_select(ssa->values, guard, value, ssa_read(ssa, variable));
    vec_push(ssa->kernel->arena, &ssa->undo, (struct renamed){variable, ssa->current[variable]});
    ssa->current[variable] = value;
}

/* The inputs of a block's phis are a table in `phi_inputs`, with a row for each phi. */
struct renamer {
    struct ssa *ssa;
    const struct ids *phis; /* the variables that have one, for each block */
    uint32_t *first_input;
    uint32_t *first_edge;
    uint32_t *edge_column; /* which predecessor of its target an edge is */
};

static void allot_phi_inputs(struct renamer *renamer)
{
    struct kernel *kernel = renamer->ssa->kernel;
    const struct graph *cfg = &kernel->cfg;
    uint32_t *columns = arena_array(kernel->arena, uint32_t, cfg->count);
    renamer->first_input = no_nodes(kernel->arena, cfg->count);
    renamer->first_edge = no_nodes(kernel->arena, cfg->count);

    VEC(uint32_t) edge_column = {0};
    uint32_t inputs = 0;
    for (block_id block = 0; block < cfg->count; block++) {
        renamer->first_input[block] = inputs;
        inputs += renamer->phis[block].count * cfg->predecessors[block].count;
        renamer->first_edge[block] = edge_column.count;
        vec_each (successor, &cfg->successors[block])
            vec_push(kernel->arena, &edge_column, columns[*successor]++);
    }
    renamer->edge_column = edge_column.items;
    kernel->values.phi_inputs.items = arena_array(kernel->arena, value_id, inputs);
    kernel->values.phi_inputs.count = kernel->values.phi_inputs.capacity = inputs;
}

static bool all_same(const value_id *inputs, uint32_t count)
{
    for (uint32_t i = 1; i < count; i++)
        if (inputs[i] != inputs[0])
            return false;
    return inputs[0] != NO_VALUE;
}

static void define_phis(struct renamer *renamer, block_id block)
{
    struct ssa *ssa = renamer->ssa;
    uint32_t first = renamer->first_input[block], count = ssa->kernel->cfg.predecessors[block].count;
    struct range *phis = &ssa->kernel->blocks[block].phis;
    phis->first = ssa->values->count;
    ssa->values->site = ssa->kernel->blocks[block].sites.count ? ssa->kernel->blocks[block].sites.first : 0;

    vec_each (variable, &renamer->phis[block]) {
        /* An input that a back edge has yet to bring is NO_VALUE, so a loop's phi is always kept. */
        const value_id *inputs = &ssa->values->phi_inputs.items[first];
        struct value phi = {.kind = VALUE_PHI, .bits = ssa->bits[*variable], .phi = {block, first, count}};
        ssa_write(ssa, *variable, all_same(inputs, count) ? inputs[0] : value_unique(ssa->values, phi), TRUE_VALUE);
        first += count;
    }
    phis->count = ssa->values->count - phis->first;
}

static void feed_successors(struct renamer *renamer, block_id block)
{
    struct ssa *ssa = renamer->ssa;
    const uint32_t *column = &renamer->edge_column[renamer->first_edge[block]];
    vec_each (successor, &ssa->kernel->cfg.successors[block]) {
        uint32_t input = renamer->first_input[*successor] + *column++;
        vec_each (variable, &renamer->phis[*successor]) {
            ssa->values->phi_inputs.items[input] = ssa_read(ssa, *variable);
            input += ssa->kernel->cfg.predecessors[*successor].count;
        }
    }
}

bool build_ssa(struct kernel *kernel, struct watch *watch)
{
    values_init(&kernel->values, kernel->arena, kernel->sites.count + kernel->sites.count / 4 + 16);
    struct ssa ssa = {.kernel = kernel, .values = &kernel->values, .slots = promote_slots(kernel)};
    describe_variables(&ssa);
    struct renamer renamer = {.ssa = &ssa, .phis = place_phis(&ssa)};
    if (!renamer.phis)
        return false;
    allot_phi_inputs(&renamer);

    const struct search *tree = &kernel->dominators.tree;
    uint32_t *undo_after = no_nodes(kernel->arena, kernel->cfg.count);
    vec_each (block, &tree->preorder) {
        while (*block && ssa.undo.count > undo_after[tree->parent[*block]]) {
            struct renamed renamed = vec_pop(&ssa.undo);
            ssa.current[renamed.variable] = renamed.previous;
        }
        define_phis(&renamer, *block);
        lower_block(&ssa, *block, watch);
        if (kernel->cfg.successors[*block].count)
            feed_successors(&renamer, *block);
        undo_after[*block] = ssa.undo.count;
    }
    return true;
}
