#include "host/runtime.h"

#include "analysis/launch/launch.h"
#include "host/explore.h"
#include "host/symbolic/pointers.h"

#include <string.h>

/* From the toolkit's headers. They are part of its binary interface. */
enum {
    PITCH_ALIGNMENT = 512,
    TENSOR_MAP_BYTES = 128,
    MAX_TENSOR_RANK = 5,
    OFFSET_OF_MOST_THREADS = 24, /* in cudaFuncAttributes */
    MAX_RESULT_WORDS = 24,
};

static expr_id constant(const struct host_call *call, unsigned bits, uint64_t number)
{
    return expr_constant(&call->reader->world.exprs, bits, number);
}

static bool argument_is(const struct host_call *call, unsigned word, uint64_t number)
{
    return call_argument(call, word, 4) == constant(call, 32, number);
}

static void give(struct host_call *call, unsigned word, int64_t offset, unsigned bytes, expr_id value)
{
    struct world *world = &call->reader->world;
    memory_store(world, call->state, expr_offset(&world->exprs, call_argument(call, word, 8), offset), bytes, value);
    runtime_succeed(call);
}

static const char *string_argument(const struct host_call *call, unsigned word)
{
    return reader_label(call->reader, label_at(call->reader, call_argument(call, word, 8)))->string;
}

void runtime_succeed(struct host_call *call)
{
    call->result = constant(call, 64, 0);
}

void runtime_register(struct host_call *call)
{
    label_id function = label_at(call->reader, call_argument(call, 1, 8));
    if (function)
        call->reader->callees[function].kernel = string_argument(call, 3);
}

void runtime_register_later(struct host_call *call)
{
    struct reader *reader = call->reader;
    label_id callback = label_at(reader, call_argument(call, 0, 8));
    if (reader_label(reader, callback)->kind == LABEL_FUNCTION && !reader->callees[callback].was_entered &&
        reader->depth < MAX_CALL_DEPTH)
        explore_function(reader, call->state, callback);
}

void runtime_get_kernel(struct host_call *call)
{
    give(call, 0, 0, 8, call_argument(call, 1, 8));
}

static void give_buffer(struct host_call *call, expr_id bytes)
{
    struct world *world = &call->reader->world;
    struct region buffer = {REGION_DEVICE, .bytes = bytes, .allocated_at = call_place(call)};
    call->reader->allocations++;
    give(call, 0, 0, 8, region_address(world, world_add_region(world, buffer)));
}

void runtime_allocate(struct host_call *call)
{
    give_buffer(call, call_argument(call, 1, 8));
}

void runtime_allocate_rows(struct host_call *call)
{
    struct exprs *exprs = &call->reader->world.exprs;
    expr_id unit = constant(call, 64, PITCH_ALIGNMENT);
    expr_id units =
        expr_binary(exprs, EXPR_DIV_U, expr_offset(exprs, call_argument(call, 2, 8), PITCH_ALIGNMENT - 1), unit);
    expr_id pitch = expr_binary(exprs, EXPR_MUL, units, unit);
    give(call, 1, 0, 8, pitch);
    give_buffer(call, expr_binary(exprs, EXPR_MUL, pitch, call_argument(call, 3, 8)));
}

void runtime_map_pointer(struct host_call *call)
{
    struct world *world = &call->reader->world;
    expr_id pointer = call_argument(call, 1, 8);
    give(call, 0, 0, 8, world->regions.items[pointer_region(world, pointer)].kind == REGION_DEVICE ? pointer : 0);
}

void runtime_fill_first(struct host_call *call)
{
    struct world *world = &call->reader->world;
    uint64_t bytes;
    bool is_counted = (strcmp(call->name, "cudaMemcpy") == 0 || strcmp(call->name, "cudaMemcpyAsync") == 0) &&
                      expr_is_constant(&world->exprs, call_argument(call, 2, 8), &bytes) && bytes < FAR_OFFSET / 4;
    memory_forget(world, call->state, call_argument(call, 0, 8), is_counted ? (int64_t)bytes : FAR_OFFSET);
    runtime_succeed(call);
}

/* What is the same on every device: its number as an attribute, its offset among the properties, and its value. */
static const struct {
    uint32_t attribute, offset, bytes, value;
} limits[] = {
    {1, 320, 4, MAX_BLOCK_THREADS}, {2, 324, 4, MAX_BLOCK_THREADS},
    {3, 328, 4, MAX_BLOCK_THREADS}, {4, 332, 4, 64},
    {5, 336, 4, INT32_MAX},         {6, 340, 4, UINT16_MAX},
    {7, 344, 4, UINT16_MAX},        {8, 296, 8, 48 << 10},
    {10, 308, 4, WARP_SIZE},
};

void runtime_get_properties(struct host_call *call)
{
    runtime_fill_first(call);
    for (size_t i = 0; i < COUNT_OF(limits); i++)
        give(call, 0, limits[i].offset, limits[i].bytes, constant(call, 64, limits[i].value));
}

void runtime_get_attribute(struct host_call *call)
{
    give(call, 0, 0, 4, 0);
    for (size_t i = 0; i < COUNT_OF(limits); i++)
        if (argument_is(call, 1, limits[i].attribute))
            give(call, 0, 0, 4, constant(call, 32, limits[i].value));
}

void runtime_get_function_attributes(struct host_call *call)
{
    runtime_fill_first(call);
    give(call, 0, OFFSET_OF_MOST_THREADS, 4,
         expr_new_symbol(&call->reader->world.exprs, 32, (struct unknown){UNKNOWN_MOST_THREADS}));
}

void runtime_set_results(struct host_call *call)
{
    struct world *world = &call->reader->world;
    for (unsigned word = 0; word < MAX_RESULT_WORDS; word++) {
        expr_id argument = call_argument_if_set(call, word);
        if (!argument)
            break;
        if (expr_at(&world->exprs, argument).has_address)
            memory_forget(world, call->state, argument, 8);
    }
    if (!strstr(call->name, "Query"))
        runtime_succeed(call);
}

void runtime_get_entry_point(struct host_call *call)
{
    const char *name = string_argument(call, 0);
    label_id function = name ? assembly_find(&call->reader->assembly, name) : 0;
    runtime_set_results(call);
    give(call, 1, 0, 8, function ? region_address(&call->reader->world, function) : 0);
}

/* The arguments are: map, type, rank, address, sizes, strides, box, steps between elements, interleaving. */
static expr_id box_bytes(const struct host_call *call)
{
    static const uint8_t element_bytes[] = {1, 2, 4, 4, 8, 8, 2, 4, 8, 2, 4, 4, 4};
    struct world *world = &call->reader->world;
    struct exprs *exprs = &world->exprs;
    uint64_t type, rank;
    if (!expr_is_constant(exprs, call_argument(call, 1, 4), &type) || type >= COUNT_OF(element_bytes) ||
        !expr_is_constant(exprs, call_argument(call, 2, 4), &rank) || rank > MAX_TENSOR_RANK ||
        !argument_is(call, 8, 0))
        return 0;
    expr_id bytes = constant(call, 32, element_bytes[type]);
    for (int64_t axis = 0; axis < (int64_t)rank; axis++) {
        expr_id extent = memory_load(world, call->state, expr_offset(exprs, call_argument(call, 6, 8), 4 * axis), 4);
        expr_id step = memory_load(world, call->state, expr_offset(exprs, call_argument(call, 7, 8), 4 * axis), 4);
        if (axis)
            extent = expr_binary(exprs, EXPR_DIV_U, expr_offset(exprs, expr_binary(exprs, EXPR_ADD, extent, step), -1),
                                 step);
        bytes = expr_binary(exprs, EXPR_MUL, bytes, extent);
    }
    return bytes;
}

void runtime_encode_tensor_map(struct host_call *call)
{
    struct world *world = &call->reader->world;
    region_id map = world_add_region(world, (struct region){REGION_TENSOR_MAP, .bytes = box_bytes(call)});
    memory_forget(world, call->state, call_argument(call, 0, 8), TENSOR_MAP_BYTES);
    give(call, 0, 0, 8, region_address(world, map));
}
