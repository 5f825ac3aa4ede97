#include "analysis/engine/plan/inputs.h"

#include "analysis/ir/limits.h"
#include "analysis/ir/walk.h"

#include <string.h>

enum { LARGE_NUMBER = 4096, SPACING_OF_LOADED = 1024 };

/* A load that gives the whole block one word, which the kernel does not write, is as good as a parameter. */
static bool loads_input(const struct facts *facts, value_id id)
{
    const struct op *op = value_op(facts->kernel, id);
    const struct access *access = op && op->effect == EFFECT_LOAD ? op_access(facts, op) : NULL;
    return access && access->space != SPACE_SHARED && access->space != SPACE_GENERIC &&
           uniformity_of(depends_on(facts, id)) <= UNIFORM_IN_BLOCK;
}

static void apply_launch(struct input *input, const struct value *value, const struct launch *launch)
{
    for (uint32_t i = 0; i < launch->param_count && value->kind == VALUE_PARAM; i++) {
        if (launch->params[i].index == value->param.index && launch->params[i].offset == value->param.offset) {
            input->is_given = true;
            input->number = launch->params[i].value;
        }
    }
    if (input->kind == INPUT_GRID && launch->grid.x) {
        input->is_given = true;
        input->number = component_of(launch->grid, value->special.component);
    }
    if (input->kind == INPUT_CTA && launch->grid.x)
        input->is_given = component_of(launch->grid, value->special.component) <= 1;
}

/* False if the value is no input. */
static bool kind_of_input(const struct facts *facts, const struct layout *layout, value_id id, bool is_float,
                          enum input_kind *kind)
{
    const struct value *value = kernel_value(facts->kernel, id);
    if (value->kind == VALUE_SPECIAL) {
        *kind = value->special.which == SPECIAL_CTAID ? INPUT_CTA : INPUT_GRID;
        return (value->special.which == SPECIAL_CTAID || value->special.which == SPECIAL_NCTAID) &&
               value->special.component < 3;
    }
    *kind = is_pointer_root(layout, id) || value->is_pointer ? INPUT_POINTER : is_float ? INPUT_FLOAT : INPUT_NUMBER;
    if (value->kind == VALUE_PARAM)
        return !region_of_root(layout, id);
    return *kind != INPUT_POINTER && loads_input(facts, id) &&
           (is_float || value_op(facts->kernel, id)->mnemonic->types[0].kind != TYPE_FLOAT);
}

static uint8_t add_input(struct inputs *inputs, const struct facts *facts, struct input input)
{
    /* Two loads from one address must agree. */
    const struct op *op = value_op(facts->kernel, input.value);
    for (uint8_t i = 0; i < inputs->count && op; i++) {
        const struct op *other = value_op(facts->kernel, inputs->items[i].value);
        if (other && op_operand(other, 1) == op_operand(op, 1) &&
            inputs->items[i].value - other->results.first == input.value - op->results.first)
            return i;
    }
    if (inputs->count == MAX_INPUTS)
        return NO_INPUT;
    input.rank = (uint8_t)inputs->count;
    inputs->items[inputs->count] = input;
    return (uint8_t)inputs->count++;
}

static bool is_loop_header(const struct kernel *kernel, block_id block)
{
    const struct loop *loop = block_loop(kernel, block);
    return loop && loop->header == block;
}

static input_set inputs_of_operands(const struct inputs *inputs, const struct kernel *kernel, value_id id)
{
    const struct op *op = value_op(kernel, id);
    if (op && op->effect != EFFECT_COLLECTIVE && op->effect != EFFECT_BARRIER)
        return input_bit(DATA_INPUT);
    struct ids operands = op ? op->inputs : value_inputs(&kernel->values, id);
    input_set set = 0;
    vec_each (operand, &operands)
        set |= inputs->feeding[*operand];
    const struct value *value = kernel_value(kernel, id);
    if (value->kind != VALUE_PHI || is_loop_header(kernel, value->phi.block))
        return set;
    /* A flag that two arms set to constants stands for their condition. An optional input depends on its pointer. */
    input_set choosing = inputs->feeding[kernel->blocks[kernel->dominators.tree.parent[value->phi.block]].selector];
    return set ? set | (choosing & inputs->pointers) : choosing;
}

static uint64_t words_of(const struct inputs *inputs, const struct facts *facts, value_id id)
{
    const struct op *op = value_op(facts->kernel, id);
    const struct access *access = op ? op_access(facts, op) : NULL;
    if (access)
        return UINT64_C(1) << scramble(access->address) % 64;
    struct ids operands = op ? op->inputs : value_inputs(&facts->kernel->values, id);
    uint64_t words = 0;
    vec_each (operand, &operands)
        words |= inputs->words[*operand];
    return words;
}

static void trace_inputs(struct inputs *inputs, const struct facts *facts, const uint8_t *needed)
{
    enum { PASSES = 3 };
    const struct kernel *kernel = facts->kernel;
    for (unsigned pass = 0; pass < (kernel->loops.count ? PASSES : 1); pass++) {
        for (value_id id = 0; id < kernel->values.count; id++) {
            if (!needed[id])
                continue;
            uint8_t own = inputs->of_value[id];
            inputs->feeding[id] = own == NO_INPUT ? inputs_of_operands(inputs, kernel, id) : input_bit(own);
            inputs->words[id] = depends_on(facts, id) & DEPENDS_ON_MEMORY ? words_of(inputs, facts, id) : 0;
        }
    }
}

static bool wraps_around(const struct facts *facts, value_id id)
{
    const struct value *value = kernel_value(facts->kernel, id);
    bool wraps = value->kind == VALUE_REM_U || value->kind == VALUE_REM_S || value->kind == VALUE_AND;
    return wraps && value->bits > 1 && depends_on(facts, value->args[0]) & IN_CTA;
}

static void enter_input(struct inputs *inputs, const struct facts *facts, struct input input)
{
    const struct value *value = kernel_value(facts->kernel, input.value);
    uint8_t index = inputs->of_value[input.value] = add_input(inputs, facts, input);
    input_set bit = index == NO_INPUT ? 0 : input_bit(index);
    if (value->kind == VALUE_RESULT) {
        inputs->loaded |= bit;
        inputs->loaded_by_cta |= depends_on(facts, input.value) & DEPENDS_ON_CTAID ? bit : 0;
    }
    if (input.kind == INPUT_POINTER)
        inputs->pointers |= bit;
    if (input.kind == INPUT_CTA)
        inputs->cta_index[value->special.component] = index;
    if (input.kind == INPUT_GRID)
        inputs->grid_size[value->special.component] = index;
}

/* The difference of two loaded numbers is a length, whichever of them is loaded first. */
static void rank_bounds(struct inputs *inputs, const struct kernel *kernel)
{
    vec_each (value, &kernel->values) {
        if (value->kind != VALUE_SUB)
            continue;
        uint8_t end = inputs->of_value[before_resizing(kernel, value->args[0])],
                start = inputs->of_value[before_resizing(kernel, value->args[1])];
        if (end == NO_INPUT || start == NO_INPUT || (input_bit(end) | input_bit(start)) & ~inputs->loaded)
            continue;
        uint8_t a = inputs->items[start].rank, b = inputs->items[end].rank;
        inputs->items[start].rank = a < b ? a : b;
        inputs->items[end].rank = a < b ? b : a;
    }
}

struct inputs find_inputs(const struct facts *facts, const struct layout *layout, const struct launch *launch,
                          const enum exactness *floats, const uint8_t *needed)
{
    const struct kernel *kernel = facts->kernel;
    struct inputs inputs = {.items = {[DATA_INPUT] = {.kind = INPUT_DATA}},
                            .count = 1,
                            .of_value = arena_alloc(kernel->arena, kernel->values.count, 1),
                            .feeding = arena_array(kernel->arena, input_set, kernel->values.count),
                            .words = arena_array(kernel->arena, uint64_t, kernel->values.count),
                            .cta_index = {NO_INPUT, NO_INPUT, NO_INPUT},
                            .grid_size = {NO_INPUT, NO_INPUT, NO_INPUT}};
    memset(inputs.of_value, NO_INPUT, kernel->values.count);

    /* Loads come second, as they can be too many. */
    for (unsigned loads = 0; loads < 2; loads++) {
        for (value_id id = 0; id < kernel->values.count; id++) {
            const struct value *value = kernel_value(kernel, id);
            struct input input = {.value = id, .is_flag = value->bits <= 8};
            if ((!needed[id] && value->kind != VALUE_PARAM) || (value->kind == VALUE_RESULT) != loads ||
                !kind_of_input(facts, layout, id, floats[id] == EXACT_OPERAND, &input.kind))
                continue;
            apply_launch(&input, value, launch);
            if (!needed[id] && !input.is_given)
                continue;
            enter_input(&inputs, facts, input);
        }
    }
    rank_bounds(&inputs, kernel);
    trace_inputs(&inputs, facts, needed);

    for (value_id id = 0; id < kernel->values.count; id++)
        if (needed[id] && wraps_around(facts, id))
            inputs.wrapped |= inputs.feeding[kernel_value(kernel, id)->args[0]];
    vec_each (loop, &kernel->loops)
        vec_each (branch, &kernel->controllers[loop->header])
            inputs.counting |= loop_contains(loop, *branch) ? inputs.feeding[kernel->blocks[*branch].selector] : 0;
    for (block_id block = 0; block < kernel->cfg.count; block++)
        inputs.deciding |= inputs.feeding[kernel->blocks[block].selector];
    for (uint32_t i = 0; i < inputs.count; i++)
        inputs.given |= inputs.items[i].is_given ? input_bit(i) : 0;
    input_set shaping = 0;
    vec_each (access, &facts->accesses) {
        int64_t offset;
        inputs.feeding[access->address] = inputs.feeding[value_split_offset(&kernel->values, access->address, &offset)];
        shaping |= access->space == SPACE_SHARED ? inputs.feeding[access->address] : 0;
    }
    for (uint32_t i = 0; i < inputs.count; i++)
        inputs.items[i].shapes_shared = (shaping & input_bit(i)) != 0;
    return inputs;
}

struct assignment default_assignment(const struct inputs *inputs, struct shape shape)
{
    struct assignment assignment = {0};
    for (uint32_t i = 0; i < inputs->count; i++) {
        const struct input *input = &inputs->items[i];
        switch (input->kind) {
        case INPUT_DATA: assignment.values[i] = DEFAULT_DATA_RANGE; break;
        case INPUT_NUMBER:
            assignment.values[i] = input->is_flag ? 1 : input->shapes_shared ? volume(shape.cta) : LARGE_NUMBER;
            break;
        case INPUT_FLOAT: assignment.values[i] = 3 * FLOAT_UNIT / 2; break;
        case INPUT_POINTER:
        case INPUT_GRID: assignment.values[i] = 1; break;
        case INPUT_CTA: break;
        }
        /* Sizes in memory exceed the offsets that come as parameters, and a list of bounds rises. */
        if (inputs->loaded & input_bit(i) && is_free_number(input) && !input->shapes_shared)
            assignment.values[i] = 2 * (int64_t)LARGE_NUMBER + (int64_t)input->rank * SPACING_OF_LOADED;
        if (input->is_given)
            assignment.values[i] = input->number;
    }
    return assignment;
}

input_set turn_switches_on(const struct inputs *inputs, struct assignment *assignment)
{
    input_set turned = 0;
    for (uint32_t i = 0; i < inputs->count; i++) {
        const struct input *input = &inputs->items[i];
        if ((input->kind == INPUT_POINTER || input->is_flag) && !input->is_given && !assignment->values[i]) {
            assignment->values[i] = 1;
            turned |= input_bit(i);
        }
    }
    return turned;
}
