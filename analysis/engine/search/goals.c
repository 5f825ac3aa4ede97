/* What an assignment should bring about besides reaching the obligations: enough trips, and groups that split. */
#include "analysis/engine/search/input_search.h"
#include "analysis/ir/control.h"

enum {
    LEAST_TRIPS = 3,
    TRIPS_OF_COPY_GROUPS = 6,
    USUAL_STAGES = 4, /* of a ring whose mbarriers are set up by a loop, or by a lane each */
    MAX_TRIPS = 20,
};

/* The largest N in a counter that wraps by `next == N ? 0 : next`, or 0. */
static uint32_t longest_wrap(const struct kernel *kernel)
{
    uint64_t longest = 0;
    for (value_id id = 0; id < kernel->values.count; id++) {
        const struct value *value = kernel_value(kernel, id);
        const struct value *test = value->kind == VALUE_SELECT ? kernel_value(kernel, value->args[0]) : NULL;
        if (!test || test->kind != VALUE_EQ || !value_is_constant(&kernel->values, value->args[1], 0))
            continue;
        int64_t step, tested_step;
        const struct value *bound = kernel_value(kernel, test->args[1]);
        value_id counter = value_split_offset(&kernel->values, value->args[2], &step);
        if (bound->kind == VALUE_CONSTANT &&
            value_split_offset(&kernel->values, test->args[0], &tested_step) == counter) {
            uint64_t length = bound->number + (uint64_t)(step - tested_step);
            longest = length > longest && length < MAX_TRIPS ? length : longest;
        }
    }
    return (uint32_t)longest;
}

/* A ring has two mbarriers for each stage, at most. */
uint32_t find_wanted_trips(const struct facts *facts)
{
    const struct kernel *kernel = facts->kernel;
    uint32_t trips = kernel->uses[OP_CP_ASYNC] || kernel->uses[OP_MBARRIER_INIT] || kernel->uses[OP_CP_ASYNC_BULK]
                         ? TRIPS_OF_COPY_GROUPS
                         : LEAST_TRIPS;
    uint32_t mbarriers = 0;
    vec_each (op, &kernel->ops)
        if (op_opcode(op) == OP_MBARRIER_INIT)
            mbarriers += block_loop(kernel, op->block) || depends_on(facts, op_operand(op, 0)) & DEPENDS_ON_LANE
                             ? USUAL_STAGES
                             : 1;
    uint32_t stages = mbarriers ? longest_wrap(kernel) : 0;
    uint32_t for_rings = stages && 2 * stages < mbarriers ? 2 * stages + 1 : mbarriers + 2;
    trips = for_rings > trips ? for_rings : trips;
    return trips < MAX_TRIPS ? trips : MAX_TRIPS;
}

const uint8_t *find_forks(const struct subject *subject, uint32_t *all_splits)
{
    const struct kernel *kernel = subject->kernel;
    uint8_t *forks = arena_array(kernel->arena, uint8_t, kernel->cfg.count);
    uint8_t *faults = arena_array(kernel->arena, uint8_t, kernel->cfg.count); /* the splits that a block cannot bear */
    vec_each (op, &kernel->ops) {
        bool needs_warps =
            op_group(op) >= GROUP_WARPGROUP && (op->effect != EFFECT_BARRIER || !barrier_thread_count(op));
        if (subject->agenda.checks[op_id(kernel, op)] & CHECK_CONVERGENCE)
            faults[op->block] |= needs_warps                           ? SPLIT_BETWEEN_WARPS
                                 : is_in_tile_loop(subject->facts, op) ? SPLIT_OF_TILE
                                                                       : SPLIT_WITHIN_WARP;
    }
    for (unsigned pass = 0; pass < 2; pass++) {
        for (block_id block = kernel->cfg.count; block-- > 0;) {
            vec_each (controller, &kernel->controllers[block]) {
                faults[*controller] |= faults[block];
                forks[*controller] |= faults[block];
            }
        }
    }
    for (block_id block = 0; block < kernel->cfg.count; block++) {
        dependence_set dependences = depends_on(subject->facts, kernel->blocks[block].selector);
        forks[block] |= subject->agenda.promises_uniform[block] ? SPLIT_WITHIN_WARP : 0;
        forks[block] &= (dependences & DEPENDS_ON_WARP ? SPLIT_BETWEEN_WARPS : 0) |
                        (dependences & DEPENDS_ON_LANE ? SPLIT_WITHIN_WARP | SPLIT_OF_TILE : 0);
        forks[block] = dependences & (DEPENDS_ON_PARAMETER | DEPENDS_ON_MEMORY) ? forks[block] : 0;
        *all_splits |= forks[block] & ~(uint32_t)SPLIT_OF_TILE;
    }
    return forks;
}
