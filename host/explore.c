/*
 * Blocks are taken in the order of the loop nest, and all the states that have come to a block are merged before it is
 * run. A loop's first trips are followed exactly. The others are one trip, in which all that they change is unknown.
 */
#include "host/explore.h"

#include "host/calls.h"
#include "host/names.h"
#include "host/symbolic/join.h"
#include "host/symbolic/step.h"

/* NOLINTBEGIN(misc-no-recursion): MAX_CALL_DEPTH and MAX_LOOP_DEPTH bound it */

enum {
    MAX_LOOP_DEPTH = 16,
    MAX_EXACT_TRIPS = 64,
    MAX_TRIPS_WITH_NEW_SITES = 8,
    MAX_TRIPS_TO_A_CAP = 11,   /* doublings, from 1 to the largest block */
    WORK_OF_IDLE_TRIPS = 2000, /* for those that allocate nothing, and launch as the last did */
    WORK_OF_EXACT_TRIPS = 1500000,
    WORK_OF_FORK = 8,
};

struct arrival {
    uint32_t block; /* the number of blocks stands for having returned */
    uint32_t serial;
    struct state state;
};

struct activation {
    struct reader *reader;
    const struct routine *routine;
    VEC(struct arrival) arrivals;
    uint32_t serial;
};

static void arrive(struct activation *activation, uint32_t block, const struct state *state)
{
    if (state->path != NEVER && block != NO_NODE)
        vec_push(activation->reader->world.arena, &activation->arrivals,
                 (struct arrival){block, activation->serial++, *state});
}

static void drop_arrival(struct activation *activation, uint32_t index)
{
    for (activation->arrivals.count--; index < activation->arrivals.count; index++)
        activation->arrivals.items[index] = activation->arrivals.items[index + 1];
}

/* The latest are merged first, as they parted last. */
static struct state gather(struct activation *activation, uint32_t block)
{
    struct state state = {NEVER};
    for (uint32_t i = activation->arrivals.count; i--;) {
        const struct arrival *arrival = &activation->arrivals.items[i];
        if (arrival->block != block)
            continue;
        if (state.path == NEVER)
            state = arrival->state;
        else
            state_merge(&activation->reader->world, &state, &arrival->state);
        drop_arrival(activation, i);
    }
    return state;
}

static void branch(struct activation *activation, const struct routine_block *block, struct state *state,
                   const struct x86_instruction *jump)
{
    struct world *world = &activation->reader->world;
    expr_id condition = step_condition(world, state, jump);
    path_id taken = path_and(&world->paths, state->path, path_of(&world->paths, condition));
    if (taken == NEVER || taken == state->path) {
        arrive(activation, taken == NEVER ? block->next : block->target, state);
        return;
    }
    struct state other = state_fork(world, state);
    other.path = taken;
    state->path = path_and(&world->paths, state->path, path_of(&world->paths, expr_not(&world->exprs, condition)));
    world->work += WORK_OF_FORK;
    arrive(activation, block->target, &other);
    arrive(activation, block->next, state);
}

static void run_block(struct activation *activation, uint32_t position, struct state *state)
{
    struct reader *reader = activation->reader;
    const struct routine_block *block = &activation->routine->blocks[position];
    uint32_t returned = activation->routine->loops.layout.count;
    reader->world.work += 1 + block->end - block->first + activation->arrivals.count / 4;
    for (uint32_t at = block->first; at < block->end && state->path != NEVER; at++) {
        const struct x86_instruction *instruction = &reader->assembly.code.items[at];
        switch (instruction->operation) {
        case X86_CALL: follow_call(reader, state, instruction); break;
        case X86_JUMP_IF: branch(activation, block, state, instruction); return;
        case X86_RETURN: arrive(activation, returned, state); return;
        case X86_JUMP:
            if (block->target == NO_NODE)
                follow_call(reader, state, instruction);
            arrive(activation, block->target == NO_NODE ? returned : block->target, state);
            return;
        default:
            step(&reader->world, state, instruction);
            if (instruction->variable)
                name_moved_value(reader, state, instruction);
        }
    }
    arrive(activation, block->next, state);
}

static void run_loop(struct activation *activation, const struct loop *loop);

/* One trip, or the whole function for a NULL loop. Returns the state in which the next trip starts. */
static struct state run_trip(struct activation *activation, const struct loop *loop, struct state *state)
{
    const struct loop_nest *nest = &activation->routine->loops;
    uint32_t header = loop ? loop->header : 0, last = loop ? loop->last : nest->layout.count - 1;
    run_block(activation, header, state);
    while (!reader_is_spent(activation->reader)) {
        uint32_t next = NO_NODE;
        vec_each (arrival, &activation->arrivals)
            if (arrival->block > header && arrival->block <= last && arrival->block < next)
                next = arrival->block;
        if (next == NO_NODE)
            return gather(activation, header);
        const struct loop *inner = nest->innermost[next];
        while (inner != loop && inner->parent != loop)
            inner = inner->parent;
        if (inner != loop) {
            run_loop(activation, inner);
        } else {
            struct state merged = gather(activation, next);
            run_block(activation, next, &merged);
        }
    }
    return (struct state){NEVER};
}

static uint32_t count_arrivals_since(const struct activation *activation, uint32_t serial)
{
    uint32_t count = 0;
    vec_each (arrival, &activation->arrivals)
        count += arrival->serial >= serial;
    return count;
}

static void forget_sites(struct reader *reader, uint32_t kept)
{
    while (reader->sites.count > kept)
        reader->callees[vec_pop(&reader->sites).kernel].site_count--;
}

static void run_later_trips(struct activation *activation, const struct loop *loop, struct state *wide,
                            const struct state *previous)
{
    struct reader *reader = activation->reader;
    struct world *world = &reader->world;
    struct watermark mark = world_watermark(world);
    uint32_t serial = activation->serial, sites = reader->sites.count;
    state_widen(world, wide, previous, mark);
    for (;;) {
        struct state start = state_fork(world, wide), next = run_trip(activation, loop, &start);
        if (next.path == NEVER || !state_widen(world, wide, &next, mark))
            break;
        activation->arrivals.count -= count_arrivals_since(activation, serial);
        forget_sites(reader, sites);
    }
    /* The loop is taken to end, so its only way out needs no condition. */
    if (count_arrivals_since(activation, serial) == 1)
        vec_last(&activation->arrivals)->state.path = wide->path;
}

/*
 * `while (threads < n && threads < 512) threads *= 2` may be left at any trip, but makes few. To summarise it would
 * lose the cap. Returns false, with nothing changed, if the loop goes on or does more than count.
 */
static bool run_to_cap(struct activation *activation, const struct loop *loop, struct state *state)
{
    struct reader *reader = activation->reader;
    uint32_t serial = activation->serial, sites = reader->sites.count, allocations = reader->allocations;
    uint64_t began = reader->world.work, digest = reader->digest;
    struct state next = state_fork(&reader->world, state);
    for (uint32_t trips = 0; trips < MAX_TRIPS_TO_A_CAP && reader->world.work - began < WORK_OF_IDLE_TRIPS; trips++) {
        struct state start = state_fork(&reader->world, &next);
        next = run_trip(activation, loop, &start);
        if (reader->digest != digest || reader->allocations != allocations)
            break;
        if (next.path == NEVER)
            return true;
    }
    activation->arrivals.count -= count_arrivals_since(activation, serial);
    forget_sites(reader, sites);
    return false;
}

static void run_loop(struct activation *activation, const struct loop *loop)
{
    struct reader *reader = activation->reader;
    struct state state = gather(activation, loop->header);
    if (state.path == NEVER || loop->depth > MAX_LOOP_DEPTH) {
        for (uint32_t block = loop->header + 1; block <= loop->last; block++)
            gather(activation, block);
        reader->has_lost_launch = true;
        return;
    }
    uint64_t began = reader->world.work, last_launches = 0;
    uint32_t serial = activation->serial, telling_trips = 0;
    for (uint32_t trips = 1;; trips++) {
        uint32_t allocations = reader->allocations, sites = reader->sites.count;
        uint64_t digest = reader->digest;
        struct state start = state_fork(&reader->world, &state), next = run_trip(activation, loop, &start);
        if (next.path == NEVER)
            return;
        telling_trips += reader->sites.count > sites;
        bool is_idle = reader->allocations == allocations && reader->digest - digest == last_launches;
        uint64_t allowed = is_idle ? WORK_OF_IDLE_TRIPS : WORK_OF_EXACT_TRIPS;
        last_launches = reader->digest - digest;
        if (count_arrivals_since(activation, serial) || trips == MAX_EXACT_TRIPS ||
            reader->world.work - began > allowed || telling_trips == MAX_TRIPS_WITH_NEW_SITES) {
            bool may_have_cap = trips == 1 && is_idle;
            if (!may_have_cap || !run_to_cap(activation, loop, &next))
                run_later_trips(activation, loop, &next, &state);
            return;
        }
        state = next;
    }
}

void explore_function(struct reader *reader, struct state *state, label_id function)
{
    static const enum x86_register kept[] = {RBX, RSP, RBP, R12, R13, R14, R15};
    struct world *world = &reader->world;
    struct callee *callee = &reader->callees[function];
    if (!callee->routine)
        callee->routine = routine_build(world->arena, &reader->assembly, function);
    expr_id saved[COUNT_OF(kept)];
    for (size_t i = 0; i < COUNT_OF(kept); i++)
        saved[i] = state->registers[kept[i]];
    reader->functions[reader->depth] = function;
    region_id frame = reader->first_frame + reader->depth++;
    world->regions.items[frame].routine = callee->routine;
    world->regions.items[frame].caller_stack = state->registers[RSP];
    state->registers[RSP] = region_address(world, frame);
    callee->was_entered = true;
    callee->activations++;

    struct activation activation = {reader, callee->routine};
    run_trip(&activation, NULL, state);
    vec_each (arrival, &activation.arrivals)
        state_drop(world, &arrival->state, frame);
    *state = reader_is_spent(reader) ? (struct state){NEVER} : gather(&activation, callee->routine->loops.layout.count);

    callee->activations--;
    reader->depth--;
    for (size_t i = 0; i < COUNT_OF(kept); i++)
        state->registers[kept[i]] = saved[i];
}

/* NOLINTEND(misc-no-recursion) */
