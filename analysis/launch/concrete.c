#include "analysis/launch/concrete.h"

#include "support/hash.h"

#include <inttypes.h>

enum { VALUES_SHOWN = 4, NAMED_SYMBOLS = 63 };

struct ties {
    symbol_set once, twice;
};

static void count(struct ties *ties, symbol_set sources)
{
    ties->twice |= ties->once & sources;
    ties->once |= sources;
}

static symbol_set tied_symbols(const struct draw *draw)
{
    const struct binding *binding = draw->binding;
    struct ties ties = {0};
    count(&ties, shape_sources(draw, binding->block));
    count(&ties, shape_sources(draw, binding->grid));
    count(&ties, shape_sources(draw, binding->cluster));
    count(&ties, draw->sources[binding->dynamic_shared]);
    for (const struct bound_param *param = binding->params; param < binding->params + binding->signature->uses.count;
         param++)
        if (param->use.steers && !param->buffer_bytes)
            count(&ties, draw->sources[param->value]);
    count(&ties, draw->sources[binding->condition]);
    return ties.twice;
}

static bool takes(struct concrete_launch *concrete, symbol_set tied, expr_id part, symbol_set sources)
{
    bool is_taken = part && (!sources || sources & tied);
    concrete->sources |= is_taken ? sources : 0;
    return is_taken;
}

static struct dim3 take_shape(struct concrete_launch *concrete, const struct draw *draw, symbol_set tied,
                              const expr_id shape[AXES])
{
    struct dim3 extents = draw_shape(draw, shape);
    if (!extents.x || !extents.y || !extents.z || !takes(concrete, tied, shape[0], shape_sources(draw, shape)))
        extents = (struct dim3){0};
    concrete->hash = hash_number(hash_number(concrete->hash, extents.x), pair_key(extents.y, extents.z));
    return extents;
}

struct concrete_launch concrete_launch(struct arena *arena, const struct draw *draw, enum drawn_parts parts,
                                       const struct launch *given)
{
    const struct binding *binding = draw->binding;
    symbol_set tied = parts == PARTS_TIED ? tied_symbols(draw) : 0;
    struct concrete_launch concrete = {*given, .site = binding->site};
    struct launch *launch = &concrete.launch;
    launch->block = take_shape(&concrete, draw, tied, binding->block);
    launch->grid = take_shape(&concrete, draw, tied, binding->grid);
    launch->cluster = take_shape(&concrete, draw, tied, binding->cluster);
    launch->is_block_from_host = binding->site && launch->block.x && !given->block.x;
    launch->repeats_buffer = binding_repeats_buffer(binding);
    concrete.hash = hash_number(concrete.hash, launch->repeats_buffer);
    launch->has_dynamic_shared =
        takes(&concrete, tied, binding->dynamic_shared, draw->sources[binding->dynamic_shared]);
    launch->dynamic_shared = launch->has_dynamic_shared ? (uint32_t)draw->values[binding->dynamic_shared] : 0;
    concrete.hash = hash_number(concrete.hash, pair_key(launch->has_dynamic_shared, launch->dynamic_shared));

    VEC(struct param_value) params = {0};
    for (const struct bound_param *param = binding->params; param < binding->params + binding->signature->uses.count;
         param++) {
        if (param->buffer_bytes ||
            !takes(&concrete, param->use.steers ? tied : 0, param->value, draw->sources[param->value]))
            continue;
        vec_push(arena, &params,
                 (struct param_value){param->use.index, param->use.offset, draw_number(draw, param->value)});
        if (param->use.steers)
            concrete.hash =
                hash_number(concrete.hash ^ pair_key(param->use.index, param->use.offset), draw->values[param->value]);
    }
    for (uint32_t i = 0; i < given->param_count; i++)
        vec_push(arena, &params, given->params[i]);
    launch->params = params.items;
    launch->param_count = params.count;

    VEC(struct tensor_box) boxes = {0};
    vec_each (box, &binding->boxes) {
        if (draw_fixes(draw, box->bytes)) {
            vec_push(arena, &boxes, (struct tensor_box){box->index, box->offset, (uint32_t)draw->values[box->bytes]});
            concrete.hash = hash_number(concrete.hash, draw->values[box->bytes]);
        }
    }
    launch->boxes = boxes.items;
    launch->box_count = boxes.count;
    return concrete;
}

struct listing_of_values {
    struct arena *arena;
    const char *text;
    struct map names;
};

static void list_value(struct listing_of_values *list, const char *name, int64_t value)
{
    if (name && list->names.count < VALUES_SHOWN && !(*map_slot(list->arena, &list->names, hash_text(0, name)))++)
        list->text = arena_printf(list->arena, "%s%s%s = %" PRId64, list->text, *list->text ? ", " : "", name, value);
}

const char *draw_text(struct arena *arena, const struct draw *draw, symbol_set used, const struct param_value *told,
                      uint32_t told_count)
{
    const struct binding *binding = draw->binding;
    const struct bound_param *end = binding->params + binding->signature->uses.count;
    struct listing_of_values list = {arena, ""};
    for (const struct bound_param *param = binding->params; param < end; param++)
        for (uint32_t i = 0; i < told_count && param->name; i++)
            if (told[i].index == param->use.index && told[i].offset == param->use.offset)
                *map_slot(arena, &list.names, hash_text(0, param->name)) = 1;
    for (uint32_t i = 0; i < binding->exprs.unknowns.count && i < NAMED_SYMBOLS; i++)
        if (used >> i & 1)
            list_value(&list, binding->exprs.unknowns.items[i].name, (int64_t)draw->symbols[i]);
    for (const struct bound_param *param = binding->params; param < end; param++)
        if (param->use.steers && !param->buffer_bytes && param->value && !(draw->sources[param->value] & ~used))
            list_value(&list, param->name, draw_number(draw, param->value));
    return list.text;
}

const char *symbols_text(struct arena *arena, const struct draw *draw, symbol_set symbols, const char *otherwise)
{
    const char *text = NULL;
    for (uint32_t i = 0, shown = 0;
         i < draw->binding->exprs.unknowns.count && i < NAMED_SYMBOLS && shown < VALUES_SHOWN; i++) {
        const char *name = draw->binding->exprs.unknowns.items[i].name;
        if (symbols >> i & 1 && name)
            text = shown++ ? arena_printf(arena, "%s and %s", text, name) : name;
    }
    return text ? text : otherwise;
}
