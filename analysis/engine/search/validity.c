#include "analysis/engine/search/validity.h"

#include "analysis/engine/search/guards.h"
#include "analysis/ir/control.h"
#include "analysis/ir/walk.h"

uint32_t violations_of(const struct outcome *outcome)
{
    uint32_t weight = 0;
    vec_each (fault, &outcome->faults) {
        /* Padding that is loaded and then dropped is no violation. What goes into a matrix product is not followed. */
        bool is_harmless = fault->kind == FAULT_UNWRITTEN &&
                           (fault->undefined.is_explained || (outcome->is_confirmed && !fault->undefined.use &&
                                                              fault->access->footprint == FOOTPRINT_PLAIN));
        approximation_set immaterial = fault->kind == FAULT_OUT_OF_BOUNDS ? SKIPPED_STORES | EARLY_EXIT : 0;
        if (!(fault->approximation & ~immaterial) && !is_harmless)
            weight += fault_traits[fault->kind].weight + is_overlap(fault);
    }
    return weight;
}

bool hangs(const struct outcome *outcome)
{
    vec_each (fault, &outcome->faults)
        if (family_of(fault) == FAMILY_COUNT)
            return true;
    return false;
}

bool gets_past_hang(const struct outcome *outcome, const struct outcome *hung)
{
    return hangs(hung) && !violations_of(outcome) && outcome->phases > 2 * hung->phases + outcome->mbarriers;
}

bool is_plain_violation(const struct fault *fault)
{
    bool spans_rows = is_overlap(fault) && (fault->op != fault->other || fault->race.across_rows);
    return !fault->approximation &&
           (spans_rows || (fault_traits[fault->kind].weight && fault->kind != FAULT_UNWRITTEN));
}

bool may_be_harmless(const struct outcome *outcome)
{
    vec_each (fault, &outcome->faults)
        if (is_plain_violation(fault))
            return false;
    return true;
}

bool is_collision(const struct fault *fault)
{
    if (fault->kind != FAULT_SHARED_RACE)
        return false;
    bool fills_two_arrays =
        is_between_writes(fault) && fault->op->block == fault->other->block && fault->race.other_origin == FROM_INPUT;
    return (is_within_one_access(fault) || fills_two_arrays) && fault->origin & FROM_INPUT &&
           fault->race.harm > HARM_REWRITE;
}

/*
 * Each row of threads may have its own part of an array, and nothing marks where a part ends. Of a store into another
 * row's, these are the counts that say how much is stored and do not size the parts.
 */
static input_set outrunning_inputs(const struct subject *subject, const struct fault *fault)
{
    if (fault->kind != FAULT_SHARED_RACE || !fault->race.across_rows || !is_between_writes(fault) ||
        !(fault->origin & fault->race.other_origin & FROM_INPUT))
        return 0;
    const input_set *feeding = subject->inputs.feeding;
    input_set counts = 0, pitches = feeding[fault->access->address] & feeding[fault->race.other_access->address];
    struct ids controllers = all_controllers(subject->kernel, fault->op->block);
    vec_each (block, &controllers) {
        value_id selector = subject->kernel->blocks[*block].selector;
        counts |= depends_on(subject->facts, selector) & IN_CTA ? 0 : feeding[selector];
    }
    counts &= subject->inputs.counting & ~inputs_of_idle_loops(subject, fault->access);
    return counts & free_numbers(&subject->inputs) & ~pitches;
}

const input_set *find_confining_inputs(const struct subject *subject, const struct outcome *outcome)
{
    input_set *sets = arena_array(subject->kernel->arena, input_set, outcome->faults.count);
    for (uint32_t i = 0; i < outcome->faults.count; i++) {
        const struct fault *fault = &outcome->faults.items[i];
        sets[i] = fault->kind == FAULT_OUT_OF_BOUNDS ? bounding_inputs(subject, fault->access)
                                                     : outrunning_inputs(subject, fault);
    }
    return sets;
}

/* Whether another fault shows that the inputs have broken the region which a race is in. */
static bool breaks_region(const struct fault *fault, input_set confining, const struct fault *race)
{
    bool is_placed_by_inputs = fault->root == race->root && either_origin(race) & FROM_INPUT;
    switch (fault->kind) {
    case FAULT_SHARED_RACE:
        return is_placed_by_inputs &&
               ((is_collision(fault) && fault->race.time < race->race.time) || (confining && race->race.across_rows));
    case FAULT_OUT_OF_BOUNDS: return confining && fault->root == race->root;
    case FAULT_UNWRITTEN:
        return !fault->undefined.is_explained && fault->origin & FROM_INPUT &&
               (fault->op == race->op || fault->op == race->other || (is_placed_by_inputs && !fault->approximation));
    /* Threads that the inputs send past a barrier race with the rest, but that is one fault and not two. */
    default:
        return is_barrier_divergence(fault) && fault->origin & FROM_INPUT && fault->other &&
               race->race.time > fault->divergence.time;
    }
}

/* A prefetch under `if (k + 1 < n)` is not made in the real last trip, though it was in the one that the run left. */
static bool may_skip_last_trip(const struct subject *subject, const struct op *op)
{
    const struct kernel *kernel = subject->kernel;
    struct ids controllers = all_controllers(kernel, op->block);
    for (const struct loop *loop = block_loop(kernel, op->block); loop; loop = loop->parent) {
        input_set choosing = subject->inputs.feeding[op->guard];
        vec_each (block, &controllers)
            if (loop_contains(loop, *block) && *block < op->block && loop_contains(loop, block_join(kernel, *block)))
                choosing |= subject->inputs.feeding[kernel->blocks[*block].selector];
        if (choosing & inputs_of_exits(subject, loop))
            return true;
    }
    return false;
}

/* A ring that is left early stops at any stage. That is as good as a guessed count, but not as one that is given. */
static bool stops_at_wrong_stage(const struct subject *subject, const struct fault *fault)
{
    const struct kernel *kernel = subject->kernel;
    for (const struct loop *loop = block_loop(kernel, fault->other->block); !loop_contains(loop, fault->op->block);
         loop = loop->parent)
        if (traits_of(subject, loop)->is_ring && changes_in(kernel, fault->race.other_access->address, loop) &&
            !(inputs_of_exits(subject, loop) & ~subject->inputs.given))
            return true;
    return false;
}

/* A forced branch may only have opened the door to code which races with any numbers that get there. */
static bool holds_wherever_reached(const struct subject *subject, const struct outcome *outcome,
                                   const struct fault *fault)
{
    if (fault->kind != FAULT_SHARED_RACE || !fault->race.is_past_steering || either_origin(fault) & ~FROM_DATA ||
        fault->origin & fault->race.other_origin || is_between_writes(fault) || outcome->steered_inputs == UINT64_MAX)
        return false;
    input_set behind = placing_inputs(subject, fault) | selection_of(subject, NULL, fault->op).inputs |
                       selection_of(subject, NULL, fault->other).inputs;
    return !(behind & outcome->steered_inputs);
}

static bool rests_on_stand_in(const struct subject *subject, const struct outcome *outcome, const struct fault *fault)
{
    if (is_race(fault))
        return (either_origin(fault) & (FROM_STAND_IN | FROM_DATA)) == FROM_STAND_IN;
    if (family_of(fault) == FAMILY_DIVERGENCE && fault->divergence.follows_stand_in &&
        selection_of(subject, outcome, fault->op).origin & FROM_STAND_IN)
        return true;
    return fault->kind != FAULT_UNWRITTEN && fault->origin & FROM_STAND_IN;
}

/* After a loop that was cut short, an index or a bound that it carried is not where a real run would have left it. */
static bool uses_count_of_left_loop(const struct subject *subject, const struct fault *fault)
{
    struct walk walk;
    walk_start(&walk, fault->access->address);
    struct ids controllers = all_controllers(subject->kernel, fault->op->block);
    vec_each (block, &controllers)
        walk_add(&walk, subject->kernel->blocks[*block].selector);
    walk_each (id, &walk) {
        const struct loop *loop = carrying_loop(subject->kernel, id);
        if (loop && !loop_contains(loop, fault->op->block) && traits_of(subject, loop)->steerable)
            return true;
        walk_add_all(&walk, value_inputs(&subject->kernel->values, id));
    }
    return false;
}

static bool may_come_of_left_loop(const struct subject *subject, const struct fault *overrun)
{
    const struct facts *facts = subject->facts;
    dependence_set behind =
        index_dependences(facts, overrun->access) | op_dependences(&facts->dependences, overrun->op);
    return (overrun->follows_cut_loop && behind & DEPENDS_ON_PARAMETER) ||
           (overrun->approximation & SKIPPED_STORES && uses_count_of_left_loop(subject, overrun));
}

static bool has_unknown_effects(const struct kernel *kernel)
{
    vec_each (op, &kernel->ops)
        if (op->effect == EFFECT_UNKNOWN)
            return true;
    return false;
}

struct doubt doubt_about(const struct subject *subject, const struct run *run, const struct fault *fault)
{
    const struct outcome *outcome = &run->outcome;
    if (fault->approximation & FORCED_BRANCH && !holds_wherever_reached(subject, outcome, fault))
        return (struct doubt){"a possible fault in code that only a forced branch reaches"};
    if (fault->approximation & (fault_traits[fault->kind].spoilt_by | DERAILED) ||
        (family_of(fault) == FAMILY_DIVERGENCE && fault->approximation & SKIPPED_ARRIVALS &&
         has_unknown_effects(subject->kernel)))
        return (struct doubt){"a possible fault after a wait or a loop that could not be followed to its end"};
    if (fault->kind == FAULT_OUT_OF_BOUNDS && may_come_of_left_loop(subject, fault))
        return (struct doubt){"a possible overrun after a loop that was left early"};
    if (rests_on_stand_in(subject, outcome, fault))
        return (struct doubt){"a possible fault that rests on a value which is not computed"};
    if (!is_race(fault))
        return (struct doubt){0};
    if (fault->race.spans_forced_exit && (may_skip_last_trip(subject, fault->other) ||
                                          follows_trip_count(subject, fault) || stops_at_wrong_stage(subject, fault)))
        return (struct doubt){"a possible race after a loop that was left early"};
    for (uint32_t i = 0; i < outcome->faults.count; i++)
        if (breaks_region(&outcome->faults.items[i], run->confining[i], fault))
            return (struct doubt){"a race in an array that the inputs have broken", ASSUME_HOST_SIZED_LAYOUT};
    return (struct doubt){0};
}
