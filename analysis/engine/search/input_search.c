/* Hill climbing over samples. Only the inputs that stand in the way of a goal are changed. */
#include "analysis/engine/search/scores.h"
#include "analysis/ir/control.h"
#include "analysis/ir/walk.h"

enum { GENERATIONS = 6, PATIENCE = 2, CLIMB_STEPS = 100000 };

static input_set selector_inputs(const struct climb *climb, block_id block)
{
    return climb->subject->inputs.feeding[climb->kernel->blocks[block].selector];
}

static void add_obstacle(struct climb *climb, input_set inputs)
{
    inputs &= climb->free_inputs;
    for (uint32_t i = 0; i < climb->obstacle_count; i++)
        if (climb->obstacles[i] == inputs)
            return;
    if (inputs && climb->obstacle_count < MAX_OBSTACLES)
        climb->obstacles[climb->obstacle_count++] = inputs;
}

static void collect_hints(struct climb *climb, const struct program *program)
{
    vec_each (step, &program->steps) {
        const struct value *value = step->kind == STEP_COMPUTE ? kernel_value(climb->kernel, step->subject) : NULL;
        if (!value || value->kind < VALUE_EQ || value->kind > VALUE_FLOAT_LT || climb->hint_count == MAX_HINTS)
            continue;
        for (unsigned side = 0; side < 2; side++) {
            const struct value *bound = kernel_value(climb->kernel, value->args[side]);
            int64_t offset;
            value_split_offset(&climb->kernel->values, value->args[!side], &offset);
            if (bound->kind == VALUE_CONSTANT && climb->hint_count < MAX_HINTS)
                climb->hints[climb->hint_count++] =
                    (struct hint){climb->subject->inputs.feeding[step->subject],
                                  (int64_t)((uint64_t)sign_extend(bound->number, bound->bits) - (uint64_t)offset)};
        }
    }
}

static void list_goals(struct climb *climb, const struct program *program, uint32_t *block_costs)
{
    const struct kernel *kernel = climb->kernel;
    bool *has_target = arena_array(kernel->arena, bool, kernel->loops.count);
    vec_each (op, &kernel->ops)
        block_costs[op->block] += (climb->subject->agenda.checks[op_id(kernel, op)] & CHECKS) != 0;
    vec_each (target, &climb->goals->targets->obligations) {
        const struct obligation *last = climb->targets.count ? *vec_last(&climb->targets) : NULL;
        bool repeats = last && is_companion(last) == is_companion(target) && last->op && target->op &&
                       last->block == target->block &&
                       (last->op->guard == target->op->guard || !program->slice.ops[op_id(kernel, target->op)]);
        if (!repeats)
            vec_push(kernel->arena, &climb->targets, target);
        for (const struct loop *loop = block_loop(kernel, target->block); loop; loop = loop->parent)
            has_target[loop->id] = true;
    }
    for (block_id block = 0; block < kernel->cfg.count; block++) {
        if (climb->goals->forks[block])
            vec_push(kernel->arena, &climb->forks, block);
        if (climb->goals->forks[block] & SPLIT_OF_TILE ||
            (climb->goals->forks[block] && climb->goals->wanted != SPLIT_WITHIN_WARP))
            climb->in_whole_warps |= selector_inputs(climb, block);
        if (climb->goals->targets->paths[block] && program->slice.branches[block])
            vec_push(kernel->arena, &climb->waypoints, block);
        vec_each (successor, &kernel->cfg.successors[block])
            for (const struct loop *loop = block_loop(kernel, block); !loop_contains(loop, *successor);
                 loop = loop->parent)
                climb->loop_inputs[loop->id] |=
                    selector_inputs(climb, block) &
                    ~(traits_of(climb->subject, loop)->writes_shared ? 0 : input_bit(DATA_INPUT));
    }
    vec_each (loop, &kernel->loops)
        if (program->slice.blocks[loop->header] && climb->loop_inputs[loop->id] & climb->free_inputs &&
            !traits_of(climb->subject, loop)->polls)
            vec_push(kernel->arena, &climb->loops, loop);
    vec_each (loop, &climb->loops)
        climb->wants_trips[(*loop)->id] = has_target[(*loop)->id];
}

/* Those that stand between its block and the target itself. */
static input_set guarding_inputs(const struct climb *climb, const struct obligation *target)
{
    if (target->kind == OBLIGATION_TRIP)
        return climb->loop_inputs[block_loop(climb->kernel, target->block)->id];
    return target->op ? climb->subject->inputs.feeding[target->op->guard] : selector_inputs(climb, target->block);
}

static uint32_t splits(const struct climb *climb, const struct probe_findings *found, block_id block,
                       uint32_t assignment)
{
    uint32_t in_warp = found->split_warps[block] >> assignment & 1,
             in_block = found->split_ctas[block] >> assignment & 1;
    return climb->goals->forks[block] &
           (in_block * SPLIT_BETWEEN_WARPS | in_warp * (SPLIT_WITHIN_WARP | SPLIT_OF_TILE));
}

static void add_shortfalls(struct climb *climb, const struct probe_findings *found, value_id condition, uint32_t best)
{
    struct walk walk;
    walk_start(&walk, condition);
    walk_each (id, &walk) {
        const struct value *test = kernel_value(climb->kernel, id);
        const struct gaps *gaps = found->gaps[climb->program->cell_of[id]];
        if (test->bits != 1)
            continue;
        walk_add_all(&walk, value_inputs(&climb->kernel->values, id));
        for (unsigned side = 0; side < 2 && gaps && gaps->assignments >> best & 1; side++) {
            input_set inputs =
                climb->subject->inputs.feeding[test->args[side]] & climb->free_inputs & ~input_bit(DATA_INPUT);
            int64_t gap = gaps->of_assignment[best];
            if (inputs && gap > INT32_MIN && gap < INT32_MAX && climb->shortfall_count < MAX_OBSTACLES)
                climb->shortfalls[climb->shortfall_count++] = (struct shortfall){inputs, side ? -gap : gap};
        }
    }
}

static bool takes_path(const struct climb *climb, const struct probe_findings *found, block_id block, uint32_t path,
                       uint32_t best)
{
    block_id target = climb->program->paths[block][path].target;
    return path < 2 ? has_probe_of(found->ways[block][path], best)
                    : target == climb->kernel->cfg.count || has_probe_of(found->blocks[target], best);
}

static void find_obstacles(struct climb *climb, const struct probe_findings *found, uint32_t best)
{
    const struct kernel *kernel = climb->kernel;
    climb->obstacle_count = climb->shortfall_count = 0;
    add_obstacle(climb, found->trapping);
    vec_each (loop, &climb->loops) {
        const struct loop_findings *findings = &found->loops[(*loop)->id];
        bool is_short = climb->wants_trips[(*loop)->id] && has_probe_of(found->blocks[(*loop)->header], best) &&
                        !has_probe_of(findings->had_enough, best);
        if (is_short || has_probe_of(findings->overran, best))
            add_obstacle(climb, climb->loop_inputs[(*loop)->id]);
    }
    vec_each (fork, &climb->forks)
        if (splits(climb, found, *fork, best) != (climb->goals->forks[*fork] & climb->goals->wanted))
            add_obstacle(climb, selector_inputs(climb, *fork));
    vec_each (target, &climb->targets) {
        block_id block = (*target)->block;
        if (!has_probe_of(found->blocks[block], best) || has_probe_of(reaching(climb, found, *target), best))
            continue;
        add_obstacle(climb, guarding_inputs(climb, *target));
        if ((*target)->kind == OBLIGATION_BYPASS && has_probe_of(found->false_breaks[block], best))
            add_shortfalls(climb, found, kernel->blocks[block].selector, best);
    }
    for (block_id block = 0; block < kernel->cfg.count; block++) {
        uint32_t wanted = has_probe_of(found->blocks[block], best) ? climb->goals->targets->paths[block] : 0;
        for (; wanted && climb->program->slice.branches[block]; wanted &= wanted - 1) {
            if (takes_path(climb, found, block, (uint32_t)__builtin_ctz(wanted), best))
                continue;
            add_obstacle(climb, selector_inputs(climb, block));
            add_shortfalls(climb, found, kernel->blocks[block].selector, best);
        }
    }
}

static bool start_climb(struct climb *climb, uint32_t *block_costs)
{
    list_goals(climb, climb->program, block_costs);
    vec_each (loop, &climb->loops)
        add_obstacle(climb, climb->loop_inputs[(*loop)->id]);
    for (block_id block = 0; block < climb->kernel->cfg.count; block++)
        if (climb->program->slice.branches[block] &&
            (climb->goals->targets->paths[block] || climb->goals->forks[block] || can_trap(climb->kernel, block)))
            add_obstacle(climb, selector_inputs(climb, block));
    vec_each (target, &climb->targets)
        add_obstacle(climb, guarding_inputs(climb, *target));
    collect_hints(climb, climb->program);
    return climb->obstacle_count != 0;
}

/* A threshold in the middle of the data splits every warp, and each in another way. Returns whether there is one. */
static bool halve_data(struct climb *climb, struct assignment *assignment)
{
    const struct inputs *inputs = &climb->subject->inputs;
    input_set thresholds = 0;
    for (block_id block = 0; block < climb->kernel->cfg.count; block++) {
        input_set feeding = selector_inputs(climb, block) & climb->free_inputs;
        if (!(climb->goals->forks[block] & climb->goals->wanted && feeding & input_bit(DATA_INPUT)))
            continue;
        thresholds |= feeding;
        /* Only among few values does `token != padding` come out both ways. */
        bool negated;
        value_id test = value_split_not(&climb->kernel->values, climb->kernel->blocks[block].selector, &negated);
        if (kernel_value(climb->kernel, test)->kind == VALUE_EQ && feeding & free_numbers(inputs))
            assignment->values[DATA_INPUT] = 2;
        /* A vote comes out alike in all warps, unless each finds one number throughout. */
        if (!(depends_on(climb->subject->facts, climb->kernel->blocks[block].selector) & DEPENDS_ON_LANE))
            assignment->grain = WARP_SIZE * sizeof(uint32_t) - 1;
    }
    bool has_halved = assignment->grain != 0;
    for (uint32_t input = 0; input < inputs->count; input++) {
        if (thresholds & input_bit(input) && inputs->items[input].kind == INPUT_NUMBER) {
            assignment->values[input] = (int64_t)((data_mask(assignment) + 1) / 2);
            climb->free_inputs &= ~(input_bit(input) | input_bit(DATA_INPUT));
            has_halved = true;
        }
    }
    return has_halved;
}

bool search_inputs(const struct subject *subject, const struct program *program, struct shape shape,
                   const struct goals *goals, struct assignment *assignment, struct arena *scratch, uint64_t *steps)
{
    const struct kernel *kernel = subject->kernel;
    uint32_t *block_costs = arena_array(kernel->arena, uint32_t, kernel->cfg.count);
    struct climb climb = {.subject = subject,
                          .kernel = kernel,
                          .program = program,
                          .goals = goals,
                          .shape = shape,
                          .origin = *assignment,
                          .loop_inputs = arena_array(kernel->arena, input_set, kernel->loops.count),
                          .wants_trips = arena_array(kernel->arena, bool, kernel->loops.count),
                          .random = assignment->seed << 32,
                          .rung = (uint32_t)assignment->seed};
    for (uint32_t input = 0; input < subject->inputs.count; input++)
        climb.free_inputs |= subject->inputs.items[input].is_given ? 0 : input_bit(input);
    bool splits_data = halve_data(&climb, assignment);
    if (!start_climb(&climb, block_costs))
        return splits_data;
    struct assignment assignments[ASSIGNMENTS] = {*assignment};
    struct scores scores = {.overrunning = 0};
    uint32_t best = 0;
    uint64_t last_step = *steps + CLIMB_STEPS;
    for (unsigned generation = 0, idle = 0;
         generation < GENERATIONS && *steps < last_step && idle < PATIENCE && climb.obstacle_count; generation++) {
        next_generation(&climb, assignments, scores.points, best);
        struct probe_findings found = run_probes(subject, program, shape, assignments, block_costs, scratch);
        *steps += found.steps;
        best = 0;
        scores = scores_of(&climb, &found, assignments);
        for (uint32_t i = 0; i < ASSIGNMENTS; i++)
            best = scores.points[i] > scores.points[best] ? i : best;
        /* Once every goal is met, only a loop that is still too long is worth another generation. */
        bool has_gained = is_clear_gain(&scores, best);
        bool is_content =
            scores.goals_met[best] + scores.companions_met[best] >= climb.targets.count + (goals->wanted != NO_SPLIT) &&
            !(scores.overrunning >> best & 1);
        idle = has_gained ? 0 : is_content ? PATIENCE : idle + 1;
        find_obstacles(&climb, &found, best);
    }
    *assignment = assignments[best];
    return splits_data || scores.goals_met[best] != 0;
}
