#include "host/callees.h"
#include "host/explore.h"
#include "host/stored.h"

#include <stdlib.h>
#include <string.h>

enum { WORK_OF_MAIN = 6000000, WORK_OF_OTHER_ROOT = 1500000, WORK_OF_CONSTRUCTOR = 2000000, WORK_OF_FILE = 12000000 };

bool host_text_launches(struct span text)
{
    static const char *const signs[] = {"<<<", "<< <", "cudaLaunch", "cudaGraphAddKernelNode"};
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (memmem(text.start, text.length, signs[i], strlen(signs[i])))
            return true;
    return false;
}

static struct cells *initial_cells(struct world *world, const struct host_label *label)
{
    struct cells *cells = arena_new(world->arena, struct cells);
    vec_each (datum, &label->data) {
        struct cell cell = {datum->offset, datum->offset + datum->bytes, 0, FILL_ZEROS};
        if (datum->label && datum->bytes == 8)
            cell.value = expr_offset(&world->exprs, region_address(world, datum->label), datum->number);
        else if (datum->label)
            continue;
        else if (datum->number)
            cell.value = expr_constant(&world->exprs, 8 * (unsigned)datum->bytes, (uint64_t)datum->number);
        vec_push(world->arena, &cells->spans, cell);
    }
    return cells;
}

/* The guard of a local static never changes here, so the variable is set up afresh, and alike, on every path. */
static void add_regions(struct reader *reader)
{
    struct world *world = &reader->world;
    vec_each (label, &reader->assembly.labels) {
        bool is_constant = label->kind != LABEL_ELSEWHERE && (!label->is_writable || starts_with(label->name, "_ZGV"));
        world_add_region(
            world, (struct region){REGION_LABEL, is_constant, label->data.count ? initial_cells(world, label) : NULL});
    }
    reader->first_frame = world->regions.count;
    for (unsigned depth = 0; depth <= MAX_CALL_DEPTH; depth++)
        world_add_region(world, (struct region){REGION_FRAME});
    reader->configuration = world_add_region(world, (struct region){REGION_HEAP});
}

static struct state run_root(struct reader *reader, struct state *start, label_id function, uint64_t work)
{
    struct world *world = &reader->world;
    struct state state = state_fork(world, start);
    memset(state.registers, 0, sizeof state.registers);
    state.registers[RSP] = world_opaque(world, 64);
    if (strcmp(reader_label(reader, function)->name, "main") == 0)
        state.registers[RDI] =
            expr_resize(&world->exprs, expr_new_symbol(&world->exprs, 32, (struct unknown){UNKNOWN_INPUT}), 64);
    reader->work_limit = world->work + work < WORK_OF_FILE ? world->work + work : WORK_OF_FILE;
    explore_function(reader, &state, function);
    return state;
}

static bool is_vtable(const struct reader *reader, const struct host_label *label)
{
    return label->data.count && starts_with(reader_label(reader, label->data.items[0].label)->name, "_ZTV");
}

/* When some other function is called, anything may have happened to the variables, except to an object's class. */
static void forget_variables(struct reader *reader, struct state *state)
{
    for (label_id id = 1; id < reader->assembly.labels.count; id++) {
        const struct host_label *label = reader_label(reader, id);
        if (label->is_writable && (label->is_exported || reader->callees[id].is_written))
            state_write(&reader->world, state, id,
                        unknown_cell(&reader->world, is_vtable(reader, label) ? 8 : 0, FAR_OFFSET));
    }
}

enum root_pass { ROOTS_CALLED_FROM_OUTSIDE, ROOTS_NOT_MENTIONED, ROOTS_NOT_REACHED, ROOT_PASSES };

static bool is_root(const struct reader *reader, label_id id, enum root_pass pass, bool has_main)
{
    const struct host_label *label = reader_label(reader, id);
    const struct callee *callee = &reader->callees[id];
    if (label->kind != LABEL_FUNCTION || label->unit || !callee->launches || callee->kernel ||
        strstr(label->name, "__device_stub_") ||
        reader->is_library_file[reader->assembly.code.items[label->first].file])
        return false;
    if (pass == ROOTS_CALLED_FROM_OUTSIDE)
        return !has_main && (label->is_exported || (label->is_weak && !callee->is_mentioned));
    return callee->has_escaped || (!callee->was_entered && (pass == ROOTS_NOT_REACHED || !callee->is_mentioned));
}

/* Returns whether all the code was followed. */
static bool explore_program(struct reader *reader, label_id main)
{
    struct state start = {ALWAYS, .id = ++reader->world.state_count};
    vec_each (constructor, &reader->assembly.constructors) {
        struct state after = {NEVER};
        if (reader_label(reader, *constructor)->kind == LABEL_FUNCTION)
            after = run_root(reader, &start, *constructor, WORK_OF_CONSTRUCTOR);
        if (after.path != NEVER)
            start = after;
        else
            forget_variables(reader, &start);
    }
    bool is_complete = true;
    if (main) {
        run_root(reader, &start, main, WORK_OF_MAIN);
        is_complete = !reader_is_spent(reader);
    }
    for (label_id id = 1; !is_complete && id < reader->assembly.labels.count; id++)
        reader->callees[id].was_entered &= id == main || reader->callees[id].site_count;
    forget_variables(reader, &start);
    bool *was_root = arena_array(reader->world.arena, bool, reader->assembly.labels.count);
    for (enum root_pass pass = 0; pass < ROOT_PASSES; pass++) {
        /* Callers tend to come after what they call. */
        for (label_id id = reader->assembly.labels.count; --id;) {
            if (was_root[id] || !is_root(reader, id, pass, main != 0))
                continue;
            was_root[id] = true;
            run_root(reader, &start, id, WORK_OF_OTHER_ROOT);
            is_complete &= !reader_is_spent(reader);
        }
    }
    return is_complete;
}

static struct host_launches read_launches(struct reader *reader)
{
    struct arena *arena = reader->world.arena;
    struct host_launches launches = {0};
    callees_find(reader);
    add_regions(reader);
    label_id main = assembly_find(&reader->assembly, "main");
    main = reader_label(reader, main)->kind == LABEL_FUNCTION ? main : 0;
    reader->raises_shared_limit = assembly_find(&reader->assembly, "cudaFuncSetAttribute") ||
                                  assembly_find(&reader->assembly, "cuFuncSetAttribute") ||
                                  assembly_find(&reader->assembly, "cuKernelSetAttribute");
    if (!explore_program(reader, main))
        launches.trouble = "its host code is too long to follow to the end";
    vec_each (recorded, &reader->sites)
        vec_push(arena, &launches.sites, recorded->site);
    for (label_id id = 1; id < reader->assembly.labels.count; id++) {
        const struct callee *callee = &reader->callees[id];
        const struct host_label *label = reader_label(reader, id);
        bool is_open =
            launches.trouble || reader->has_lost_launch || callee->has_escaped || (!main && label->is_exported);
        if (is_open && (callee->kernel || callee->site_count) && !is_from_cccl(label->name))
            vec_push(arena, &launches.open_kernels, callee->kernel ? callee->kernel : label->name);
        if (is_root(reader, id, ROOTS_CALLED_FROM_OUTSIDE, main != 0))
            vec_push(arena, &launches.launchers, label->name);
    }
    return launches;
}

struct host_launches host_read(struct arena *arena, char *const *assemblies, uint32_t count)
{
    struct arena scratch = {0};
    struct reader reader = {assembly_read(&scratch, assemblies, count), {&scratch, {&scratch}, {&reader.world.exprs}}};
    struct host_launches launches = {.trouble = "host code can be read only for x86-64"};
    if (reader.assembly.is_x86_64)
        launches = read_launches(&reader);
    char *text = host_launches_text(&launches);
    host_launches_parse(arena, text, &launches);
    free(text);
    arena_free(&scratch);
    return launches;
}
