#include "analysis/engine/search/scores.h"

#include <stdlib.h>

/* What an assignment is paid, or charged. */
enum {
    FOR_REACHING = 1000,
    FOR_A_COMPANION = 100,
    FOR_EACH_PROBE = 40,
    FOR_A_STEP_ON_THE_WAY = 50,
    FOR_GOING_ROUND = 100,
    FOR_ENOUGH_TRIPS = 60,
    TIMES_IF_IT_SYNCHRONISES = 4,
    FOR_OVERRUN = -500,
    FOR_WANTED_SPLIT = 1000,
    FOR_UNWANTED_SPLIT = -150,
    FOR_TRAP = -3000,
    FOR_EACH_CHANGE = -3,
    FOR_EACH_ZERO = -30,
    COST_PER_POINT = 8,
    PITCH_PER_POINT = 64,
};

probe_set reaching(const struct climb *climb, const struct probe_findings *found, const struct obligation *target)
{
    if (target->kind == OBLIGATION_BYPASS)
        return found->ways[target->block][target->successor] & ~found->false_breaks[target->block];
    if (target->kind == OBLIGATION_TRIP)
        return found->loops[block_loop(climb->kernel, target->block)->id].went_round;
    bool is_run = target->op && climb->program->slice.ops[op_id(climb->kernel, target->op)];
    return is_run ? found->ops[op_id(climb->kernel, target->op)] : found->blocks[target->block];
}

/* The assignments under which a fork splits in one of these ways. */
static uint32_t splitting(const struct climb *climb, const struct probe_findings *found, block_id block, uint32_t ways)
{
    ways &= climb->goals->forks[block];
    return (ways & SPLIT_BETWEEN_WARPS ? found->split_ctas[block] : 0) |
           (ways & (SPLIT_WITHIN_WARP | SPLIT_OF_TILE) ? found->split_warps[block] : 0);
}

static void score_targets(const struct climb *climb, const struct probe_findings *found, struct scores *scores)
{
    int64_t companions[ASSIGNMENTS] = {0};
    vec_each (target, &climb->targets) {
        probe_set probes = reaching(climb, found, *target);
        if (!probes)
            continue;
        add_to_some(is_companion(*target) ? companions : scores->goals_met, assignments_among(probes), 1);
        for (uint32_t first = 0; first < PROBES && !is_companion(*target); first += ASSIGNMENTS)
            add_to_some(scores->points, (uint32_t)(probes >> first), FOR_EACH_PROBE);
    }
    for (uint32_t i = 0; i < ASSIGNMENTS; i++) {
        /* However many they are, they must not outweigh a target. */
        int64_t for_companions =
            companions[i] * FOR_A_COMPANION < FOR_REACHING ? companions[i] * FOR_A_COMPANION : FOR_REACHING - 1;
        scores->points[i] += scores->goals_met[i] ? scores->goals_met[i] * FOR_REACHING + for_companions : 0;
        scores->companions_met[i] = companions[i];
    }
}

static void score_paths(const struct climb *climb, const struct probe_findings *found, struct scores *scores)
{
    add_to_some(scores->points, assignments_among(found->trapped), FOR_TRAP);
    vec_each (waypoint, &climb->waypoints)
        add_to_some(scores->points, assignments_among(found->blocks[*waypoint]), FOR_A_STEP_ON_THE_WAY);
    vec_each (fork, &climb->forks) {
        uint32_t wanted = splitting(climb, found, *fork, climb->goals->wanted);
        add_to_some(scores->points, wanted, FOR_WANTED_SPLIT);
        add_to_some(scores->goals_met, wanted, 1);
        add_to_some(scores->points, splitting(climb, found, *fork, ~(uint32_t)climb->goals->wanted),
                    FOR_UNWANTED_SPLIT);
    }
    vec_each (loop, &climb->loops) {
        const struct loop_findings *findings = &found->loops[(*loop)->id];
        bool synchronises = traits_of(climb->subject, *loop)->synchronises;
        int64_t times = !climb->wants_trips[(*loop)->id] ? 0 : synchronises ? TIMES_IF_IT_SYNCHRONISES : 1;
        if (climb->loop_inputs[(*loop)->id] != input_bit(DATA_INPUT))
            add_to_some(scores->points, assignments_among(findings->overran), FOR_OVERRUN);
        scores->overrunning |= synchronises ? assignments_among(findings->overran) : 0;
        add_to_some(scores->points, assignments_among(findings->went_round), times * FOR_GOING_ROUND);
        add_to_some(scores->points, assignments_among(findings->had_enough), times * FOR_ENOUGH_TRIPS);
    }
}

static int64_t points_for_values(const struct climb *climb, const struct assignment *assignment)
{
    int64_t points = 0;
    for (uint32_t input = 0; input < climb->subject->inputs.count; input++) {
        const struct input *about = &climb->subject->inputs.items[input];
        points += assignment->values[input] != climb->origin.values[input] ? FOR_EACH_CHANGE : 0;
        /* A size of 0 would make any fault conditional. */
        points += is_free_number(about) && assignment->values[input] <= 0 ? FOR_EACH_ZERO : 0;
        /* Shared memory is small, so a large pitch is likely to be out of bounds. */
        if (about->shapes_shared && is_free_number(about))
            points -= llabs(assignment->values[input]) / PITCH_PER_POINT;
    }
    return points;
}

struct scores scores_of(const struct climb *climb, const struct probe_findings *found,
                        const struct assignment *assignments)
{
    struct scores scores = {.overrunning = 0};
    for (uint32_t i = 0; i < ASSIGNMENTS; i++)
        scores.points[i] = points_for_values(climb, &assignments[i]) - found->costs[i] / COST_PER_POINT;
    score_targets(climb, found, &scores);
    score_paths(climb, found, &scores);
    return scores;
}

bool is_clear_gain(const struct scores *scores, uint32_t assignment)
{
    return scores->points[assignment] > scores->points[0] + FOR_EACH_PROBE;
}
