#include "host/launches.h"

#include "host/callees.h"
#include "host/runtime.h"
#include "host/sites.h"
#include "host/symbolic/pointers.h"

#include <string.h>

/* The reader's own record of `<<<>>>`. It starts as `cudaLaunchConfig_t` does. */
enum { GRID_AT = 0, BLOCK_AT = 12, SHARED_AT = 24, PUSHED_BY_AT = 32, POPPED_FROM_AT = 36 };

/* From the toolkit's headers. */
enum {
    ATTRIBUTES_AT = 40,
    ATTRIBUTE_COUNT_AT = 48,
    ATTRIBUTE_BYTES = 72,
    ATTRIBUTE_VALUE_AT = 8,
    ATTRIBUTE_CLUSTER = 4,
    NODE_GRID_AT = 8,
    NODE_ARGUMENTS_AT = 40,
};

enum { MAX_ATTRIBUTES = 16, MAX_PARAMS = 256, MAX_PARAM_BYTES = 4096, MAX_WORDS = 48, MAX_DISTANCE_TO_JUMP = 8 };

static expr_id load(const struct host_call *call, expr_id base, int64_t offset, unsigned bytes)
{
    struct world *world = &call->reader->world;
    return memory_load(world, call->state, expr_offset(&world->exprs, base, offset), bytes);
}

static void store(const struct host_call *call, expr_id base, int64_t offset, unsigned bytes, expr_id value)
{
    struct world *world = &call->reader->world;
    memory_store(world, call->state, expr_offset(&world->exprs, base, offset), bytes, value);
}

static expr_id record_address(const struct host_call *call)
{
    return region_address(&call->reader->world, call->reader->configuration);
}

/* A `dim3` takes two words, with x and y in the first. */
static void shape_in_words(const struct host_call *call, unsigned word, expr_id shape[AXES])
{
    shape[0] = call_argument(call, word, 4);
    shape[1] = expr_extract(&call->reader->world.exprs, call_argument(call, word, 8), 32, 32);
    shape[2] = call_argument(call, word + 1, 4);
}

static void shape_in_memory(const struct host_call *call, expr_id base, int64_t offset, expr_id shape[AXES])
{
    for (int64_t axis = 0; axis < AXES; axis++)
        shape[axis] = load(call, base, offset + 4 * axis, 4);
}

static struct sighting sighting_in_memory(const struct host_call *call, expr_id base)
{
    struct sighting sighting = {.place = call_place(call), .dynamic_shared = load(call, base, SHARED_AT, 4)};
    shape_in_memory(call, base, GRID_AT, sighting.grid);
    shape_in_memory(call, base, BLOCK_AT, sighting.block);
    return sighting;
}

/* The instruction that a word of the record names, or NULL. The word is cleared if `takes`. */
static const struct x86_instruction *recorded_call(const struct host_call *call, int64_t offset, bool takes)
{
    struct reader *reader = call->reader;
    uint64_t number;
    bool is_known = expr_is_constant(&reader->world.exprs, load(call, record_address(call), offset, 4), &number);
    if (takes)
        store(call, record_address(call), offset, 4, expr_constant(&reader->world.exprs, 32, 0));
    return is_known && number && number <= reader->assembly.code.count ? &reader->assembly.code.items[number - 1]
                                                                       : NULL;
}

static void record_call(const struct host_call *call, int64_t offset, const struct x86_instruction *instruction)
{
    struct reader *reader = call->reader;
    uint64_t number = (uint64_t)(instruction - reader->assembly.code.items) + 1;
    store(call, record_address(call), offset, 4, expr_constant(&reader->world.exprs, 32, number));
}

void launch_push(struct host_call *call)
{
    expr_id grid[AXES], block[AXES], record = record_address(call);
    shape_in_words(call, 0, grid);
    shape_in_words(call, 2, block);
    for (int64_t axis = 0; axis < AXES; axis++) {
        store(call, record, GRID_AT + 4 * axis, 4, grid[axis]);
        store(call, record, BLOCK_AT + 4 * axis, 4, block[axis]);
    }
    store(call, record, SHARED_AT, 8, call_argument(call, 4, 8));
    record_call(call, PUSHED_BY_AT, call->reader->calls[call->reader->depth]);
    runtime_succeed(call);
}

void launch_pop(struct host_call *call)
{
    const struct x86_instruction *push = recorded_call(call, PUSHED_BY_AT, true);
    call->result = expr_constant(&call->reader->world.exprs, 64, !push);
    if (!push)
        return;
    expr_id record = record_address(call);
    for (int64_t at = 0; at < BLOCK_AT; at += 4) {
        store(call, call_argument(call, 0, 8), at, 4, load(call, record, GRID_AT + at, 4));
        store(call, call_argument(call, 1, 8), at, 4, load(call, record, BLOCK_AT + at, 4));
    }
    store(call, call_argument(call, 2, 8), 0, 8, load(call, record, SHARED_AT, 8));
    record_call(call, POPPED_FROM_AT, push);
}

/* A stub takes its structs by reference, so an argument of its own above its frame is one word. */
static bool is_stack_word(const struct host_call *call, expr_id address)
{
    struct world *world = &call->reader->world;
    region_id frame = pointer_region(world, address);
    uint64_t offset;
    return world->regions.items[frame].kind == REGION_FRAME &&
           strstr(reader_label(call->reader, call->reader->functions[frame - call->reader->first_frame])->name,
                  "__device_stub_") &&
           expr_is_constant(&world->exprs, pointer_split(world, address).offset, &offset) && (int64_t)offset > 0;
}

/* Nothing says how long the array or an argument is. Reading too much is harmless, as the kernel asks only for its own.
 */
static void read_arguments(const struct host_call *call, expr_id array, struct sighting *sighting)
{
    struct world *world = &call->reader->world;
    cell_list pointers = memory_cells(world, call->state, array, FAR_OFFSET);
    for (uint32_t i = 0; i < pointers.count && i < MAX_PARAMS; i++) {
        struct cell pointer = pointers.items[i];
        if (pointer.start != 8 * (int64_t)i || pointer.end != pointer.start + 8)
            break;
        cell_list fields =
            memory_cells(world, call->state, pointer.value, is_stack_word(call, pointer.value) ? 8 : FAR_OFFSET);
        if (!fields.count || !fields.items[0].value || fields.items[0].start)
            vec_push(world->arena, &sighting->fields, (struct sighted_field){i, 0, load(call, pointer.value, 0, 4)});
        vec_each (field, &fields)
            for (int64_t at = field->start; at < field->end && at < MAX_PARAM_BYTES; at += field->value ? 8 : 4)
                if (field->value || (field->fill == FILL_ZEROS && at + 4 <= field->end))
                    vec_push(world->arena, &sighting->fields,
                             (struct sighted_field){i, (uint32_t)at,
                                                    field->value ? field->value : expr_constant(&world->exprs, 32, 0)});
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): MAX_EXPR_DEPTH bounds it */
static void record_each_kernel(struct reader *reader, const struct sighting *sighting, expr_id function, path_id path)
{
    struct world *world = &reader->world;
    struct expr choice = expr_at(&world->exprs, function);
    label_id label = label_at(reader, function);
    if (path == NEVER || choice.kind == EXPR_CONSTANT || reader_is_spent(reader))
        return;
    world->work++;
    if (choice.kind == EXPR_SELECT) {
        path_id other = path_of(&world->paths, expr_not(&world->exprs, choice.a));
        record_each_kernel(reader, sighting, choice.b, path_and(&world->paths, path, path_of(&world->paths, choice.a)));
        record_each_kernel(reader, sighting, choice.c, path_and(&world->paths, path, other));
    } else if (!label) {
        reader->has_lost_launch = true;
    } else if (!is_from_cccl(reader_label(reader, label)->name)) {
        site_record(reader, sighting, label, path);
    }
}

static void finish(struct host_call *call, struct sighting *sighting, expr_id function, expr_id arguments)
{
    read_arguments(call, arguments, sighting);
    record_each_kernel(call->reader, sighting, function, call->state->path);
    runtime_succeed(call);
}

void launch_kernel(struct host_call *call)
{
    const struct x86_instruction *push = recorded_call(call, POPPED_FROM_AT, true);
    struct sighting sighting = {.place = push ? instruction_place(call->reader, push) : call_place(call),
                                .dynamic_shared = call_argument(call, 6, 4)};
    shape_in_words(call, 1, sighting.grid);
    shape_in_words(call, 3, sighting.block);
    finish(call, &sighting, call_argument(call, 0, 8), call_argument(call, 5, 8));
}

void launch_configured(struct host_call *call)
{
    struct exprs *exprs = &call->reader->world.exprs;
    expr_id configuration = call_argument(call, 0, 8), attributes = load(call, configuration, ATTRIBUTES_AT, 8);
    struct sighting sighting = sighting_in_memory(call, configuration);
    uint64_t count;
    if (!expr_is_constant(exprs, load(call, configuration, ATTRIBUTE_COUNT_AT, 4), &count) || count > MAX_ATTRIBUTES)
        count = 0;
    for (int64_t at = 0; at < (int64_t)count * ATTRIBUTE_BYTES; at += ATTRIBUTE_BYTES)
        if (load(call, attributes, at, 4) == expr_constant(exprs, 32, ATTRIBUTE_CLUSTER))
            shape_in_memory(call, attributes, at + ATTRIBUTE_VALUE_AT, sighting.cluster);
    finish(call, &sighting, call_argument(call, 1, 8), call_argument(call, 2, 8));
}

void launch_graph_node(struct host_call *call)
{
    bool adds = strstr(call->name, "Add") != NULL;
    unsigned word = strstr(call->name, "Exec") ? 2 : 1;
    expr_id node = call_argument(call, adds ? 4 : word, 8);
    struct sighting sighting = sighting_in_memory(call, expr_offset(&call->reader->world.exprs, node, NODE_GRID_AT));
    finish(call, &sighting, load(call, node, 0, 8), load(call, node, NODE_ARGUMENTS_AT, 8));
    if (adds)
        store(call, call_argument(call, 0, 8), 0, 8, 0);
}

/* The code is `if (!push(...)) kernel(arguments)`, so the stub's call is the last one that the jump goes round. */
static bool is_call_of_stub(const struct reader *reader, const struct x86_instruction *push)
{
    const struct assembly *assembly = &reader->assembly;
    const struct x86_instruction *end = assembly->code.items + assembly->code.count, *jump = push;
    const struct x86_instruction *call = reader->calls[reader->depth];
    while (jump + 1 < end && jump < push + MAX_DISTANCE_TO_JUMP && jump->operation != X86_JUMP_IF)
        jump++;
    const struct x86_instruction *after = assembly->code.items + reader_label(reader, jump->operands[0].label)->first;
    if (jump->operation != X86_JUMP_IF || call <= jump || call >= after)
        return false;
    while (++call < after && call->operation != X86_JUMP)
        if (call->operation == X86_CALL)
            return false;
    return true;
}

bool launch_elsewhere(struct host_call *call, label_id function)
{
    struct reader *reader = call->reader;
    const struct x86_instruction *push = recorded_call(call, PUSHED_BY_AT, false);
    if (!push || !is_call_of_stub(reader, push))
        return false;
    recorded_call(call, PUSHED_BY_AT, true);
    struct sighting sighting = sighting_in_memory(call, record_address(call));
    sighting.place = instruction_place(reader, push);
    sighting.is_by_word = true;
    for (unsigned word = 0; word < MAX_WORDS; word++) {
        expr_id value = call_argument_if_set(call, word);
        if (value)
            vec_push(reader->world.arena, &sighting.fields, (struct sighted_field){word, 0, value});
    }
    record_each_kernel(reader, &sighting, function ? region_address(&reader->world, function) : 0, call->state->path);
    return true;
}
