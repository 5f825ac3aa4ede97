/* Threads are traced at the corners of the grid, on both sides of each guard, and then through the two end blocks. */
#include "analysis/rules/launch/reach.h"

#include "analysis/ir/walk.h"
#include "analysis/ledger/checks.h"
#include "analysis/rules/launch/hulls.h"
#include "analysis/rules/launch/traced.h"

#include <string.h>

enum { STEPS_OF_THREAD = 60000, STEPS_OF_CORNERS = 200000, STEPS_OF_BLOCKS = 25000, MAX_STRAYS = 16 };
enum { ON_DATA = DEPENDS_ON_MEMORY | DEPENDS_ON_OPAQUE };

/* No grid reaches so far, yet an `int` can count it. */
#define FAR_THREAD (UINT32_C(1) << 30)

struct surveyor {
    const struct launch_use *use;
    const struct draw *draw;
    struct reach *reach;
    struct tracer tracer;
    int64_t *sizes; /* by use: the bytes of a buffer that can be judged, or 0 */
    uint64_t step_limit;
    uint64_t threads[AXES]; /* in the grid */
    bool traps;
    bool is_outside;            /* the thread is not in the grid */
    const struct access *write; /* its first */
    bool has_strayed;
    bool may_show_more; /* some access has no overrun yet, and is not known to stay in its buffer */
};

static void visit(void *context, const struct traced_access *at)
{
    struct surveyor *surveyor = context;
    struct reach *reach = surveyor->reach;
    int64_t size = surveyor->sizes[at->address.use], offset = (int64_t)at->address.number;
    bool overruns = size && (offset < 0 || offset > size - (int64_t)at->bytes);
    surveyor->has_strayed |= overruns;
    if (!surveyor->write && access_writes(at->access))
        surveyor->write = at->access;
    bool is_askew = size && at->access->footprint == FOOTPRINT_PLAIN && at->address.number % at->access->size;
    if (surveyor->is_outside || (!overruns && !at->address.wrapped && !is_askew))
        return;
    __typeof__(reach->overruns) *strays = at->address.wrapped ? &reach->overflows
                                          : overruns          ? &reach->overruns
                                                              : &reach->misaligned;
    struct stray stray = {surveyor->tracer.position, *at};
    vec_each (known, strays) {
        /* The nearest miss tells most. */
        if (known->at.access == at->access && offset >= 0 && at->address.number < known->at.address.number &&
            !at->address.wrapped)
            *known = stray;
        if (known->at.access == at->access)
            return;
    }
    if (strays->count < MAX_STRAYS)
        vec_push(surveyor->use->facts->kernel->arena, strays, stray);
}

static struct trace trace(struct surveyor *surveyor, struct thread_position position)
{
    if (surveyor->tracer.steps > surveyor->step_limit)
        return (struct trace){0};
    surveyor->write = NULL;
    surveyor->has_strayed = false;
    struct trace trace = trace_thread(&surveyor->tracer, position, STEPS_OF_THREAD);
    surveyor->traps |= trace.traps && !surveyor->is_outside;
    if (trace.wrapped_bound.wrapped && !surveyor->reach->overflows.count && !surveyor->is_outside)
        vec_push(surveyor->use->facts->kernel->arena, &surveyor->reach->overflows,
                 (struct stray){position, {.address = trace.wrapped_bound}});
    return trace;
}

static struct thread_position moved(const struct tracer *tracer, struct thread_position position, unsigned axis,
                                    uint64_t to)
{
    position.block[axis] = (uint32_t)(to / tracer->block[axis]);
    position.thread[axis] = (uint32_t)(to % tracer->block[axis]);
    return position;
}

/* The last place from `low` on that does as many accesses as that does, where `high` does another number. */
static uint64_t bisect(struct surveyor *surveyor, struct thread_position base, unsigned axis, uint64_t low,
                       uint64_t high, uint32_t accesses)
{
    while (high - low > 1) {
        uint64_t middle = low + (high - low) / 2;
        if (trace(surveyor, moved(&surveyor->tracer, base, axis, middle)).accesses == accesses)
            low = middle;
        else
            high = middle;
    }
    return low;
}

/* An unknown grid is taken to reach the bound that the kernel guards by. With no such bound it is one block. */
static void measure_grid(struct surveyor *surveyor, unsigned axis)
{
    const struct tracer *tracer = &surveyor->tracer;
    surveyor->threads[axis] = (uint64_t)(tracer->grid[axis] ? tracer->grid[axis] : 1) * tracer->block[axis];
    if (tracer->grid[axis] || !surveyor->use->signature.reads_block_axis[axis])
        return;
    for (uint64_t end = surveyor->threads[axis]; end < FAR_THREAD / 4; end *= 2) {
        struct trace beyond = trace(surveyor, moved(tracer, (struct thread_position){0}, axis, end));
        if (!beyond.accesses) {
            surveyor->threads[axis] = beyond.is_whole ? end : surveyor->threads[axis];
            return;
        }
    }
}

/* Returns the last thread that does the full work along every axis. */
static struct thread_position trace_edges(struct surveyor *surveyor)
{
    const struct tracer *tracer = &surveyor->tracer;
    struct thread_position last = {0}, edge = {0};
    for (unsigned axis = 0; axis < AXES; axis++)
        last = moved(tracer, last, axis, surveyor->threads[axis] - 1);
    trace(surveyor, last);
    uint32_t accesses = trace(surveyor, edge).accesses;
    memset(last.thread, 0, sizeof last.thread);
    trace(surveyor, last);
    for (unsigned axis = 0; axis < AXES; axis++) {
        uint64_t end = surveyor->threads[axis] - 1;
        if (end && trace(surveyor, moved(tracer, edge, axis, end)).accesses != accesses)
            end = bisect(surveyor, edge, axis, 0, end, accesses);
        edge = moved(tracer, edge, axis, end);
    }
    return edge;
}

static bool has_nearest_misses(const struct surveyor *surveyor)
{
    vec_each (stray, &surveyor->reach->overruns)
        if ((int64_t)stray->at.address.number >= surveyor->sizes[stray->at.address.use] + (int64_t)stray->at.bytes)
            return false;
    return true;
}

static void trace_block(struct surveyor *surveyor, struct thread_position position)
{
    const uint32_t *block = surveyor->tracer.block;
    surveyor->step_limit = surveyor->tracer.steps + STEPS_OF_BLOCKS;
    for (uint32_t i = block[0] * block[1] * block[2]; i-- && surveyor->tracer.steps <= surveyor->step_limit;) {
        if (!surveyor->may_show_more && has_nearest_misses(surveyor))
            return;
        position.thread[0] = i % block[0];
        position.thread[1] = i / block[0] % block[1];
        position.thread[2] = i / block[0] / block[1];
        trace(surveyor, position);
    }
}

/* Whether a loop that counts from the block's index decides a branch, as one that strides over the data does. */
static bool strides(const struct kernel *kernel, unsigned axis)
{
    VEC(value_id) roots = {0};
    for (block_id block = 0; block < kernel->cfg.count; block++)
        vec_push(kernel->arena, &roots, kernel->blocks[block].selector);
    const bool *decides = values_behind(kernel, roots.items, roots.count);
    roots.count = 0;
    for (value_id id = 0; id < kernel->values.count; id++)
        if (decides[id] && carrying_loop(kernel, id))
            vec_push(kernel->arena, &roots, id);
    const bool *counts = values_behind(kernel, roots.items, roots.count);
    for (value_id id = 0; id < kernel->values.count; id++) {
        const struct value *value = kernel_value(kernel, id);
        if (counts[id] && value->kind == VALUE_SPECIAL && value->special.which == SPECIAL_CTAID &&
            value->special.component == axis)
            return true;
    }
    return false;
}

/* The bound and the grid must come from the same symbols, or their order is an accident of the draw. */
static bool describe_guard(const struct surveyor *surveyor, struct shortfall *shortfall)
{
    const struct kernel *kernel = surveyor->use->facts->kernel;
    const struct draw *draw = surveyor->draw;
    const struct binding *binding = draw->binding;
    const bool *feeds = values_behind(kernel, &shortfall->guard, 1);
    shortfall->has_offset = binding_has_offset(binding);
    symbol_set bound = 0, block = shape_sources(draw, binding->block);
    for (value_id id = 0; id < kernel->values.count; id++) {
        const struct value *value = kernel_value(kernel, id);
        const struct bound_param *param =
            value->kind == VALUE_PARAM ? &binding->params[surveyor->use->use_of_value[id]] : NULL;
        bound |= param && feeds[id] ? draw->sources[param->value] : 0;
        for (unsigned i = 0; feeds[id] && value->kind == VALUE_ADD && i < 2; i++)
            shortfall->has_offset |=
                kernel_value(kernel, before_resizing(kernel, value->args[i]))->kind == VALUE_PARAM &&
                kernel_value(kernel, value->args[1])->kind != VALUE_CONSTANT;
    }
    return !(bound & ~(shape_sources(draw, binding->grid) | block)) &&
           !(draw->sources[binding->grid[shortfall->axis]] & ~(bound | block));
}

static void find_shortfall(struct surveyor *surveyor, unsigned axis)
{
    const struct tracer *tracer = &surveyor->tracer;
    uint64_t end = surveyor->threads[axis];
    struct thread_position origin = {0};
    if (!surveyor->use->signature.reads_block_axis[axis] || surveyor->use->reads_grid_axis[axis] ||
        end >= FAR_THREAD / 2)
        return;
    struct trace next = trace(surveyor, moved(tracer, origin, axis, end));
    struct shortfall shortfall = {axis, surveyor->write};
    if (!next.writes || surveyor->has_strayed || next.traps)
        return;
    /* The guard is looked for nearby first, as an index that is scaled would wrap far away. */
    struct trace far = next;
    uint64_t beyond = end;
    while (far.writes && beyond < FAR_THREAD)
        far = trace(surveyor, moved(tracer, origin, axis, beyond *= 2));
    shortfall.guard = far.last_test;
    if (far.writes || !far.is_whole || !shortfall.guard || beyond >= FAR_THREAD / 4 ||
        strides(surveyor->use->facts->kernel, axis) || !describe_guard(surveyor, &shortfall))
        return;
    uint64_t low = end / tracer->block[axis], high = beyond / tracer->block[axis];
    while (high - low > 1) {
        uint64_t middle = low + (high - low) / 2;
        *(trace(surveyor, moved(tracer, origin, axis, middle * tracer->block[axis])).writes ? &low : &high) = middle;
    }
    shortfall.needed = high;
    surveyor->reach->shortfall = shortfall;
}

/*
 * Two opaque symbols may be tied in a way that was not seen: one may be the other's size in bytes. So a buffer is
 * judged only if its size has just the opaque symbols that the grid and the numbers passed have.
 */
static void set_params(struct surveyor *surveyor, struct traced *params)
{
    const struct draw *draw = surveyor->draw;
    const struct binding *binding = draw->binding;
    const struct facts *facts = surveyor->use->facts;
    uint32_t count = binding->signature->uses.count;
    symbol_set known = shape_sources(draw, binding->block) | shape_sources(draw, binding->grid), sizing = known;
    for (uint32_t i = 0; i < count; i++)
        sizing |= draw->sources[binding->params[i].buffer_bytes];
    for (const struct access *access = facts->accesses.items; access < facts->accesses.items + facts->accesses.count;
         access++)
        if (is_plain_global(access) && kernel_value(facts->kernel, access->root)->kind == VALUE_PARAM)
            params[surveyor->use->use_of_value[access->root]] =
                (struct traced){TRACED_POINTER, .use = surveyor->use->use_of_value[access->root]};
    for (uint32_t i = 0; i < count; i++) {
        const struct bound_param *param = &binding->params[i];
        if (param->buffer_bytes && draw_number(draw, param->buffer_bytes) > 0) {
            params[i] = (struct traced){TRACED_POINTER, true, i, draw->values[param->value]};
        } else if (param->value && !param->buffer_bytes && !(draw->sources[param->value] & draw->opaque & ~sizing) &&
                   (params[i].kind != TRACED_POINTER ||
                    (draw_fixes(draw, param->value) && !draw->values[param->value]))) {
            params[i] = traced_number(draw->values[param->value], param->use.bits);
            known |= param->use.steers ? draw->sources[param->value] : 0;
        }
    }
    surveyor->reach->sources = known | sizing;
    for (uint32_t i = 0; i < count; i++) {
        const struct bound_param *param = &binding->params[i];
        symbol_set own = draw->sources[param->buffer_bytes];
        symbol_set loose = (own ^ (known | draw->sources[param->value])) & draw->opaque &
                           ~(shape_sources(draw, binding->block) & ~own);
        surveyor->sizes[i] = params[i].is_placed && !loose ? draw_number(draw, param->buffer_bytes) : 0;
    }
}

/* The parameter whose buffer an access is in, if the buffer's size is known. */
static const struct bound_param *sized_param(const struct surveyor *surveyor, const struct access *access)
{
    if (kernel_value(surveyor->use->facts->kernel, access->root)->kind != VALUE_PARAM)
        return NULL;
    uint32_t use = surveyor->use->use_of_value[access->root];
    return surveyor->tracer.params[use].is_placed ? &surveyor->draw->binding->params[use] : NULL;
}

static bool has_overrun(const struct reach *reach, const struct access *access)
{
    vec_each (stray, &reach->overruns)
        if (stray->at.access == access)
            return true;
    return false;
}

/* Lists the accesses that data may send astray. Returns whether more threads may show an overrun that is not known. */
static bool classify_accesses(struct surveyor *surveyor)
{
    const struct facts *facts = surveyor->use->facts;
    struct tracer *tracer = &surveyor->tracer;
    uint32_t blocks[AXES];
    for (unsigned axis = 0; axis < AXES; axis++)
        blocks[axis] = (uint32_t)(surveyor->threads[axis] / tracer->block[axis]);
    bool has_sizes = false, may_show_more = false;
    for (uint32_t i = 0; i < surveyor->use->signature.uses.count; i++)
        has_sizes |= surveyor->sizes[i] != 0;
    uint64_t step_limit = tracer->steps + STEPS_OF_CORNERS;
    vec_each (access, &facts->accesses) {
        const struct bound_param *param = sized_param(surveyor, access);
        bool may_be_in_any = !access->root && has_sizes;
        if (!is_plain_global(access) || facts->kernel->blocks[access->op->block].doomed || !(param || may_be_in_any) ||
            has_overrun(surveyor->reach, access) ||
            (param && tracer->steps < step_limit &&
             stays_in_buffer(tracer, blocks, access, draw_number(surveyor->draw, param->buffer_bytes))))
            continue;
        may_show_more |= !param || surveyor->sizes[param - surveyor->draw->binding->params];
        dependence_set steering = index_dependences(facts, access) | op_dependences(&facts->dependences, access->op);
        if (steering & ON_DATA && access->space == SPACE_GLOBAL && surveyor->reach->led_by_data.count < MAX_STRAYS)
            vec_push(facts->kernel->arena, &surveyor->reach->led_by_data, access);
    }
    return may_show_more;
}

static void trace_end_blocks(struct surveyor *surveyor, struct thread_position edge)
{
    struct thread_position last = {0};
    for (unsigned axis = 0; axis < AXES; axis++)
        last = moved(&surveyor->tracer, last, axis, surveyor->threads[axis] - 1);
    trace_block(surveyor, last);
    if (memcmp(edge.block, last.block, sizeof last.block) != 0)
        trace_block(surveyor, edge);
    if (edge.block[0] || edge.block[1] || edge.block[2])
        trace_block(surveyor, (struct thread_position){0});
}

const struct reach *find_reach(const struct launch_use *use, const struct draw *draw, struct dim3 block,
                               enum coverage_of_blocks coverage, int64_t *budget)
{
    struct arena *arena = use->facts->kernel->arena;
    const struct binding *binding = draw->binding;
    struct reach *reach = arena_new(arena, struct reach);
    *reach = (struct reach){draw, binding->block[0] ? draw_shape(draw, binding->block) : block,
                            draw_shape(draw, binding->grid)};
    if (!block.x || *budget <= 0)
        return reach;
    block = reach->block;
    struct traced *params = arena_array(arena, struct traced, use->signature.uses.count);
    struct surveyor surveyor = {
        use,
        draw,
        reach,
        {use, params, {block.x, block.y, block.z}, {reach->grid.x, reach->grid.y, reach->grid.z}, visit, &surveyor},
        arena_array(arena, int64_t, use->signature.uses.count),
        STEPS_OF_CORNERS};
    set_params(&surveyor, params);
    surveyor.is_outside = true;
    for (unsigned axis = 0; axis < AXES; axis++)
        measure_grid(&surveyor, axis);
    surveyor.is_outside = false;
    struct thread_position edge = trace_edges(&surveyor);
    surveyor.is_outside = true;
    for (unsigned axis = 0; axis < AXES && reach->grid.x && !reach->shortfall.write; axis++)
        find_shortfall(&surveyor, axis);
    surveyor.is_outside = false;
    surveyor.may_show_more = classify_accesses(&surveyor);
    if (coverage == NEW_OVERRUNS ? surveyor.may_show_more : coverage == WHOLE_END_BLOCKS || reach->overruns.count)
        trace_end_blocks(&surveyor, edge);
    *budget -= (int64_t)surveyor.tracer.steps;
    /* The kernel itself says that it is not meant for these numbers. */
    if (surveyor.traps)
        *reach = (struct reach){draw, reach->block, reach->grid, reach->sources};
    return reach;
}
