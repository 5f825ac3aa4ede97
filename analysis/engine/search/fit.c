#include "analysis/engine/search/fit.h"
#include "analysis/engine/search/confirm.h"
#include "analysis/engine/search/guards.h"
#include "analysis/engine/search/targets.h"
#include "analysis/engine/search/validity.h"

enum { SHAPES_IF_INPUTS_MAY_BE_TO_BLAME = 1 };

void learn_from_violations(struct inquiry *inquiry, const struct run *run)
{
    uint32_t first = NO_THREAD, size = run->outcome.threads_per_cta;
    bool overlaps = false;
    vec_each (candidate, &inquiry->candidates)
        if (volume(candidate->shape.cluster) < volume(run->trial.shape.cluster) && run->outcome.lacks_cta)
            candidate->plausibility = TOO_SMALL;
    vec_each (fault, &run->outcome.faults) {
        uint32_t index = fault->thread % size;
        if (is_overlap(fault) && fault->other_thread % size > index)
            index = fault->other_thread % size;
        if ((fault_traits[fault->kind].weight || is_overlap(fault)) && !fault->approximation && index &&
            index < first) {
            first = index;
            overlaps = is_overlap(fault);
        }
    }
    if (first != NO_THREAD)
        guess_smaller_shape(&inquiry->candidates, run->trial.shape, first, overlaps);
}

/* Whether a run has shown what no choice of parameters would mend. */
static bool cannot_fit(const void *context, const struct outcome *outcome)
{
    (void)context;
    vec_each (fault, &outcome->faults)
        if (!fault->origin && is_plain_violation(fault) && (fault->kind == FAULT_OUT_OF_BOUNDS || is_overlap(fault)))
            return true;
    return false;
}

static bool is_refused(const struct outcome *outcome)
{
    vec_each (fault, &outcome->faults)
        if (fault->kind == FAULT_ASSERTION && !fault->origin && !fault->approximation)
            return true;
    return false;
}

static bool fits_no_better(const void *violations, const struct outcome *outcome)
{
    return violations_of(outcome) >= *(const uint32_t *)violations;
}

static bool may_be_the_inputs(const struct outcome *outcome)
{
    vec_each (fault, &outcome->faults)
        if (!fault->approximation && !fault->origin && (fault_traits[fault->kind].weight || is_overlap(fault)))
            return false;
    return true;
}

/* The best candidate that has not been tried, those that violations have suggested coming first. */
static struct candidate *next_candidate(struct inquiry *inquiry, uint32_t guessed, bool *tried)
{
    struct candidates *candidates = &inquiry->candidates;
    for (uint32_t i = 0; i < candidates->count; i++) {
        uint32_t index = (guessed + i) % candidates->count;
        if (!tried[index] && candidates->items[index].plausibility != TOO_SMALL) {
            tried[index] = true;
            return &candidates->items[index];
        }
    }
    return NULL;
}

/* Whether the kernel turns the shape away at the door. */
static bool does_nothing(const struct inquiry *inquiry, const struct run *run)
{
    const struct coverage *coverage = &run->outcome.coverage;
    vec_each (obligation, &inquiry->ledger->obligations)
        if (obligation->state == STATE_PENDING && is_exercised(inquiry->subject->kernel, obligation, coverage))
            return false;
    return !find_targets(inquiry->subject, inquiry->ledger, inquiry->checking, coverage).obligations.count;
}

/* The first shape that the kernel does not plainly overrun, or else the likeliest. */
static const struct run *first_to_fit(struct inquiry *inquiry, struct trial first, uint32_t guessed, bool *tried)
{
    const struct candidate *candidate = inquiry->chosen;
    for (; candidate && guessed > 1; candidate = next_candidate(inquiry, guessed, tried)) {
        struct trial trial = in_shape(inquiry, first, candidate->shape);
        trial.has_shown_enough = cannot_fit;
        const struct run *run = make_run(inquiry, trial, "to fit the launch");
        learn_from_violations(inquiry, run);
        if (!cannot_fit(NULL, &run->outcome) && !does_nothing(inquiry, run) &&
            (candidate == inquiry->chosen || (ran_to_end(&run->outcome) && !violations_of(&run->outcome)))) {
            inquiry->chosen = candidate;
            return run;
        }
    }
    for (uint32_t i = 1; i < MAX_CANDIDATES; i++)
        tried[i] = false;
    return make_run(inquiry, first, "to fit the launch");
}

/* NULL unless the trial runs to its end with no violations at all. */
static const struct run *try_to_fit(struct inquiry *inquiry, struct trial trial)
{
    static const uint32_t any = 1;
    trial.has_shown_enough = fits_no_better;
    trial.context = &any;
    const struct run *run = make_run(inquiry, trial, "to fit the launch");
    return ran_to_end(&run->outcome) && !violations_of(&run->outcome) ? run : NULL;
}

static input_set inputs_to_shrink(const struct subject *subject, const struct run *run)
{
    input_set set = 0;
    for (uint32_t i = 0; i < run->outcome.faults.count; i++) {
        const struct fault *fault = &run->outcome.faults.items[i];
        bool reads_astray = fault->kind == FAULT_UNWRITTEN && !fault->approximation && !fault->undefined.is_explained;
        set |= run->confining[i] | (reads_astray && fault->origin & FROM_INPUT ? placing_inputs(subject, fault) : 0);
    }
    return set & free_numbers(&subject->inputs);
}

/* Cuts the values down to a limit, or else divides them, so that they keep their proportions. */
struct shrinking {
    int64_t limit, divisor;
};

static const struct run *try_shrunk(struct inquiry *inquiry, const struct run *run, input_set inputs,
                                    struct shrinking how)
{
    struct trial trial = trial_like(inquiry, run);
    bool differs = false;
    for (input_set rest = inputs; rest; rest &= rest - 1) {
        int64_t *value = &trial.assignment.values[__builtin_ctzll(rest)];
        int64_t shrunk = how.limit ? how.limit : (*value + how.divisor - 1) / how.divisor;
        differs |= shrunk < *value;
        *value = shrunk < *value ? shrunk : *value;
    }
    const struct run *valid = differs ? try_to_fit(inquiry, trial) : NULL;
    return valid && !inputs_to_shrink(inquiry->subject, valid) ? valid : NULL;
}

/* Returns whether there is a hang, and a switch that was off. */
static bool switch_on(const struct inquiry *inquiry, const struct run *run, struct trial *trial)
{
    *trial = trial_like(inquiry, run);
    return hangs(&run->outcome) && turn_switches_on(&inquiry->subject->inputs, &trial->assignment);
}

const struct run *repair(struct inquiry *inquiry, const struct run *run)
{
    const struct shrinking ways[] = {{run->trial.shape.cta.x}, {0, 4}, {SMALL_NUMBER}, {0, 16}, {0, 256}, {2}};
    struct trial trial;
    bool has_turned = switch_on(inquiry, run, &trial);
    const struct run *valid = has_turned ? try_to_fit(inquiry, trial) : NULL;
    /* The roles of a pipeline may go by different switches, and are sure to agree only if all are on. */
    if (has_turned && !valid && run->outcome.mbarriers)
        return make_run(inquiry, trial, "with the switches on");
    input_set inputs = inputs_to_shrink(inquiry->subject, run);
    for (size_t i = 0; i < COUNT_OF(ways) && !valid && !is_over_budget(inquiry); i++)
        valid = try_shrunk(inquiry, run, inputs, ways[i]);
    return valid ? valid : run;
}

static bool has_collision(const struct outcome *outcome)
{
    vec_each (fault, &outcome->faults)
        if (is_collision(fault))
            return true;
    return false;
}

/* A tile whose side comes from the host has a thread for each element. */
static const struct run *as_square(struct inquiry *inquiry, const struct run *run)
{
    input_set sides = 0;
    vec_each (fault, &run->outcome.faults)
        sides |=
            is_collision(fault) ? placing_inputs(inquiry->subject, fault) & free_numbers(&inquiry->subject->inputs) : 0;
    vec_each (candidate, &inquiry->candidates) {
        struct dim3 block = candidate->shape.cta;
        if (!sides || block.y == 1 || block.x != block.y)
            continue;
        struct trial trial = in_shape(inquiry, run->trial, candidate->shape);
        for (input_set rest = sides; rest; rest &= rest - 1)
            trial.assignment.values[__builtin_ctzll(rest)] = block.x;
        const struct run *square = try_to_fit(inquiry, trial);
        if (!square || has_collision(&square->outcome))
            return run;
        inquiry->chosen = candidate;
        return square;
    }
    return run;
}

/* A run that is cut short may have fewer violations only for that. */
static bool sees_as_much(const struct outcome *outcome, const struct outcome *other)
{
    return gets_past_hang(outcome, other) || (ran_to_end(outcome) && (outcome->phases || !other->phases) &&
                                              !(outcome->approximation & ~other->approximation & SKIPPED_STORES));
}

static const struct run *fit_shape(struct inquiry *inquiry, struct trial first)
{
    uint32_t guessed = inquiry->candidates.count;
    bool tried[MAX_CANDIDATES] = {true};
    const struct run *best = as_square(inquiry, first_to_fit(inquiry, first, guessed, tried));
    if (may_be_the_inputs(&best->outcome))
        best = repair(inquiry, best);
    if (!violations_of(&best->outcome) || (inquiry->candidates.source != BLOCK_INFERRED && guessed == 1))
        return best;
    struct trial switched;
    const struct run *valid = switch_on(inquiry, best, &switched) ? try_to_fit(inquiry, switched) : NULL;
    if (valid)
        return valid;
    uint32_t tries = may_be_the_inputs(&best->outcome) ? SHAPES_IF_INPUTS_MAY_BE_TO_BLAME : MAX_CANDIDATES;
    if (tries == MAX_CANDIDATES && may_be_harmless(&best->outcome))
        best = confirm(inquiry, best);
    learn_from_violations(inquiry, best);

    uint32_t violations = violations_of(&best->outcome);
    for (const struct candidate *candidate;
         violations && tries-- && !is_over_budget(inquiry) && (candidate = next_candidate(inquiry, guessed, tried));) {
        struct trial trial = in_shape(inquiry, first, candidate->shape);
        trial.has_shown_enough = is_refused(&best->outcome) ? NULL : fits_no_better;
        trial.context = &violations;
        const struct run *other = make_run(inquiry, trial, "to fit the launch");
        learn_from_violations(inquiry, other);
        uint32_t its_violations = violations_of(&other->outcome);
        bool fits_better = its_violations < violations && sees_as_much(&other->outcome, &best->outcome);
        bool is_let_in = is_refused(&best->outcome) && !is_refused(&other->outcome);
        if ((fits_better || is_let_in) && (candidate->plausibility == PLAUSIBLE || !its_violations)) {
            best = other;
            violations = its_violations;
            inquiry->chosen = candidate;
        }
    }
    return best;
}

const struct run *fit_launch(struct inquiry *inquiry, struct trial first)
{
    return repair(inquiry, fit_shape(inquiry, first));
}
