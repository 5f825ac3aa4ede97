#include "analysis/launch/binding.h"

struct binder {
    struct arena *arena;
    struct binding *binding;
    struct exprs *exprs;
    struct expr_copier from_site;
    enum precedence precedence;
    struct map unread_params;
};

static const struct variable *parameter(const struct function *kernel, uint32_t index)
{
    bool is_there = index < kernel->parameters.count && kernel->parameters.items[index].kind == OPERAND_VARIABLE;
    return is_there ? kernel->parameters.items[index].variable : NULL;
}

/* Floats go in registers of their own, eight at most. Where a struct goes depends on members that PTX does not show. */
static uint32_t parameter_in_word(const struct function *kernel, uint32_t word)
{
    enum { FLOAT_REGISTERS = 8 };
    const struct variable *variable;
    for (uint32_t i = 0, floats = 0; (variable = parameter(kernel, i)) && floats <= FLOAT_REGISTERS; i++) {
        if (variable->size != variable->element_size || variable->type.kind == TYPE_BITS)
            break;
        if (variable->type.kind == TYPE_FLOAT)
            floats++;
        else if (!word--)
            return i;
    }
    return UINT32_MAX;
}

struct launch_site site_for_kernel(struct arena *arena, const struct launch_site *site, const struct function *kernel)
{
    struct launch_site matched = *site;
    matched.is_by_word = false;
    matched.arguments.items = NULL;
    matched.arguments.count = matched.arguments.capacity = 0;
    vec_each (argument, &site->arguments) {
        struct site_argument own = *argument;
        own.index = site->is_by_word ? parameter_in_word(kernel, own.index) : own.index;
        if (parameter(kernel, own.index) && own.offset < parameter(kernel, own.index)->size)
            vec_push(arena, &matched.arguments, own);
    }
    return matched;
}

static bool is_bare_opaque(const struct exprs *exprs, expr_id id)
{
    struct expr node = expr_at(exprs, id);
    return node.kind == EXPR_SYMBOL && exprs->unknowns.items[node.number].kind == UNKNOWN_OPAQUE;
}

/* The host may have stored the field as part of a wider one, or in pieces. */
static expr_id number_at(struct binder *binder, const struct launch_site *site, struct param_use use)
{
    expr_id value = 0;
    unsigned bits = 0;
    vec_each (argument, &site->arguments) {
        unsigned width = expr_at(&site->exprs, argument->value).bits, at = 8 * use.offset + bits;
        if (argument->kind != ARGUMENT_NUMBER || argument->index != use.index || at < 8 * argument->offset ||
            at >= 8 * argument->offset + width || bits == use.bits)
            continue;
        if (bits == 32 && is_bare_opaque(&site->exprs, argument->value))
            return expr_resize(binder->exprs, value, use.bits);
        unsigned lowest = at - 8 * argument->offset,
                 taken = width - lowest < use.bits - bits ? width - lowest : use.bits - bits;
        expr_id piece = expr_extract(binder->exprs, expr_copy(&binder->from_site, argument->value), lowest, taken);
        value = bits ? expr_concat(binder->exprs, value, piece) : piece;
        bits += taken;
    }
    return bits == use.bits ? value : 0;
}

static struct bound_param bind_param(struct binder *binder, const struct launch_site *site, struct param_use use)
{
    struct bound_param param = {use};
    vec_each (argument, &site->arguments) {
        if (argument->index != use.index || argument->offset != use.offset)
            continue;
        param.name = argument->name;
        if (argument->kind != ARGUMENT_POINTER || use.bits != 64)
            continue;
        param.value = expr_copy(&binder->from_site, argument->value);
        param.buffer_bytes = expr_copy(&binder->from_site, argument->buffer_bytes);
        param.allocated_at = argument->allocated_at;
        param.allocation = argument->allocation;
        return param;
    }
    param.value = number_at(binder, site, use);
    return param;
}

static void bind_shape(struct binder *binder, const expr_id from[AXES], expr_id to[AXES])
{
    for (unsigned axis = 0; axis < AXES && from[0] && from[1] && from[2]; axis++)
        to[axis] = expr_copy(&binder->from_site, from[axis]);
    if (!to[0] || !to[1] || !to[2])
        to[0] = to[1] = to[2] = 0;
}

/* The constant that a condition holds a part to, as `case 16:` does; or else the part. */
static expr_id pinned(const struct binder *binder, expr_id condition, expr_id part)
{
    expr_list conjuncts = {0};
    struct map seen = {0};
    vec_push(binder->arena, &conjuncts, condition);
    while (conjuncts.count) {
        expr_id id = vec_pop(&conjuncts);
        struct expr node = expr_at(binder->exprs, id);
        if (node.kind == EXPR_EQ && node.a == part && expr_at(binder->exprs, node.b).kind == EXPR_CONSTANT)
            return node.b;
        if (node.kind == EXPR_AND && !(*map_slot(binder->arena, &seen, id))++) {
            vec_push(binder->arena, &conjuncts, node.a);
            vec_push(binder->arena, &conjuncts, node.b);
        }
    }
    return part;
}

static void bind_site(struct binder *binder, const struct launch_site *original)
{
    struct binding *binding = binder->binding;
    struct launch_site site = site_for_kernel(binder->arena, original, binding->signature->function);
    binder->from_site = (struct expr_copier){&original->exprs, binder->exprs};
    struct dim3 bound = binding->signature->function->maxntid;
    for (expr_id id = 1; id < original->exprs.nodes.count; id++) {
        struct expr node = expr_at(&original->exprs, id);
        if (node.kind == EXPR_SYMBOL && original->exprs.unknowns.items[node.number].kind == UNKNOWN_MOST_THREADS)
            expr_copy_as(&binder->from_site, id,
                         expr_constant(binder->exprs, node.bits,
                                       bound.x ? (uint64_t)bound.x * bound.y * bound.z : MAX_BLOCK_THREADS));
    }
    bind_shape(binder, site.block, binding->block);
    bind_shape(binder, site.grid, binding->grid);
    bind_shape(binder, site.cluster, binding->cluster);
    binding->dynamic_shared = expr_copy(&binder->from_site, site.dynamic_shared);
    for (uint32_t i = 0; i < binding->signature->uses.count; i++)
        binding->params[i] = bind_param(binder, &site, binding->params[i].use);
    vec_each (argument, &site.arguments)
        if (argument->kind == ARGUMENT_TENSOR_MAP)
            vec_push(
                binder->arena, &binding->boxes,
                (struct bound_box){argument->index, argument->offset, expr_copy(&binder->from_site, argument->value)});
    expr_id condition = expr_copy(&binder->from_site, site.condition);
    binding->condition = condition ? condition : binding->condition;
    for (unsigned axis = 0; axis < AXES; axis++)
        binding->block[axis] = pinned(binder, condition, binding->block[axis]);
}

static void require(struct binder *binder, expr_id condition)
{
    expr_id both = expr_binary(binder->exprs, EXPR_AND, binder->binding->condition, condition);
    binder->binding->condition = both ? both : binder->binding->condition;
}

static void give(struct binder *binder, expr_id *part, unsigned bits, uint64_t number)
{
    expr_id constant = expr_constant(binder->exprs, bits, number);
    if (*part && binder->precedence == USER_NARROWS_SITE)
        require(binder, expr_binary(binder->exprs, EXPR_EQ, *part, constant));
    *part = constant;
}

static void give_shape(struct binder *binder, expr_id shape[AXES], struct dim3 given)
{
    const uint32_t extents[] = {given.x, given.y, given.z};
    for (unsigned axis = 0; axis < AXES && given.x; axis++)
        give(binder, &shape[axis], 32, extents[axis]);
}

static struct bound_param *find_param(const struct binding *binding, uint32_t index, uint32_t offset)
{
    for (uint32_t i = 0; i < binding->signature->uses.count; i++)
        if (binding->params[i].use.index == index && binding->params[i].use.offset == offset)
            return &binding->params[i];
    return NULL;
}

static const struct param_value *given_value(const struct launch *given, uint32_t index, uint32_t offset)
{
    for (uint32_t i = given->param_count; i--;)
        if (given->params[i].index == index && given->params[i].offset == offset)
            return &given->params[i];
    return NULL;
}

static void bind_given(struct binder *binder, const struct launch *given)
{
    struct binding *binding = binder->binding;
    give_shape(binder, binding->block, given->block);
    give_shape(binder, binding->grid, given->grid);
    give_shape(binder, binding->cluster, given->cluster);
    if (given->has_dynamic_shared)
        give(binder, &binding->dynamic_shared, 32, given->dynamic_shared);
    for (struct bound_param *param = binding->params; param < binding->params + binding->signature->uses.count;
         param++) {
        const struct param_value *value = given_value(given, param->use.index, param->use.offset);
        if (value && param->buffer_bytes)
            *param = (struct bound_param){param->use};
        if (value)
            give(binder, &param->value, param->use.bits, (uint64_t)value->value);
    }
}

static expr_id new_input(struct binder *binder, unsigned bits, const char *name)
{
    return expr_resize(binder->exprs,
                       expr_new_symbol(binder->exprs, bits < 32 ? bits : 32, (struct unknown){UNKNOWN_INPUT, name}),
                       bits);
}

/* The search takes a shape whole or not at all, so the other axes get symbols too if the kernel reads them. */
static expr_id extent_for(struct binder *binder, const struct unknown *unknown)
{
    struct binding *binding = binder->binding;
    bool is_block = unknown->kind == UNKNOWN_BLOCK_SIZE;
    expr_id *shape = is_block ? binding->block : binding->grid;
    const bool *is_read = is_block ? binding->signature->reads_thread_axis : binding->signature->reads_block_axis;
    if (is_block && !shape[0])
        give_shape(binder, shape, binding->signature->function->reqntid);
    for (unsigned axis = 0; axis < AXES; axis++) {
        const char *name = arena_printf(binder->arena, "%sDim.%c", is_block ? "block" : "grid", 'x' + axis);
        if (!shape[axis])
            shape[axis] = is_read[axis] || axis == unknown->index ? new_input(binder, 32, name)
                                                                  : expr_constant(binder->exprs, 32, 1);
    }
    return expr_resize(binder->exprs, shape[unknown->index], 64);
}

/* A parameter that the kernel never reads may still give the size of a buffer. */
static expr_id unread_param(struct binder *binder, const struct launch *given, const struct unknown *unknown)
{
    const struct param_value *value = given_value(given, unknown->index, unknown->offset);
    if (value)
        return expr_constant(binder->exprs, 64, (uint64_t)value->value);
    const struct variable *variable = parameter(binder->binding->signature->function, unknown->index);
    uint32_t *known = map_slot(binder->arena, &binder->unread_params, pair_key(unknown->index, unknown->offset));
    if (!*known && variable && binder->binding->site) {
        struct launch_site site =
            site_for_kernel(binder->arena, binder->binding->site, binder->binding->signature->function);
        *known = number_at(binder, &site,
                           (struct param_use){unknown->index, unknown->offset, variable->size == 8 ? 64 : 32});
    }
    if (!*known && variable)
        *known = new_input(binder, 32, unknown->name);
    return expr_unary(binder->exprs, EXPR_SEXT, 64, *known);
}

static expr_id meaning_of(struct binder *binder, const struct launch *given, const struct unknown *unknown)
{
    if (unknown->kind == UNKNOWN_BLOCK_SIZE || unknown->kind == UNKNOWN_GRID_SIZE)
        return extent_for(binder, unknown);
    if (unknown->kind != UNKNOWN_PARAM)
        return 0;
    struct bound_param *param = find_param(binder->binding, unknown->index, unknown->offset);
    if (!param)
        return unread_param(binder, given, unknown);
    if (!param->value)
        param->value = new_input(binder, param->use.bits, unknown->name);
    return param->buffer_bytes ? 0 : expr_unary(binder->exprs, EXPR_SEXT, 64, param->value);
}

static void bind_promise(struct binder *binder, const struct launch *given, const struct promise *promise)
{
    struct expr_copier copier = {&promise->exprs, binder->exprs};
    for (expr_id id = 1; id < promise->exprs.nodes.count; id++) {
        struct expr node = expr_at(&promise->exprs, id);
        if (node.kind == EXPR_SYMBOL)
            expr_copy_as(&copier, id, meaning_of(binder, given, &promise->exprs.unknowns.items[node.number]));
    }
    expr_id value = expr_copy(&copier, promise->value);
    struct bound_param *pointer = find_param(binder->binding, promise->target.index, promise->target.offset);
    if (promise->kind == PROMISE_CONDITION)
        require(binder, value);
    else if (pointer && value && promise->kind == PROMISE_BUFFER && promise->target.kind == UNKNOWN_PARAM)
        *pointer = (struct bound_param){pointer->use, expr_constant(binder->exprs, 64, 0), value, promise->target.name};
}

const struct binding *binding_make(struct arena *arena, const struct signature *signature,
                                   const struct launch_site *site, const struct launch *given,
                                   enum precedence precedence)
{
    struct binding *binding = arena_new(arena, struct binding);
    *binding = (struct binding){
        signature, site, {arena}, .params = arena_array(arena, struct bound_param, signature->uses.count)};
    struct binder binder = {arena, binding, &binding->exprs, .precedence = precedence};
    binding->condition = expr_constant(binder.exprs, 1, 1);
    for (uint32_t i = 0; i < signature->uses.count; i++)
        binding->params[i].use = signature->uses.items[i];
    if (site)
        bind_site(&binder, site);
    if (precedence == USER_OVERRIDES_SITE && given->promise_count)
        binding->condition = expr_constant(binder.exprs, 1, 1);
    bind_given(&binder, given);
    for (uint32_t i = 0; i < given->promise_count; i++)
        bind_promise(&binder, given, &given->promises[i]);
    return binding;
}

bool binding_has_offset(const struct binding *binding)
{
    uint64_t offset;
    for (uint32_t i = 0; i < binding->signature->uses.count; i++)
        if (binding->params[i].buffer_bytes &&
            (!expr_is_constant(&binding->exprs, binding->params[i].value, &offset) || offset))
            return true;
    return false;
}

bool binding_repeats_buffer(const struct binding *binding)
{
    for (uint32_t i = 0; i < binding->signature->uses.count; i++)
        for (uint32_t k = 0; k < i && binding->params[i].allocation; k++)
            if (binding->params[k].allocation == binding->params[i].allocation)
                return true;
    return false;
}
