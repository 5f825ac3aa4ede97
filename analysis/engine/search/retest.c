#include "analysis/engine/search/retest.h"

#include "analysis/engine/search/confirm.h"
#include "analysis/engine/search/fit.h"
#include "analysis/engine/search/guards.h"
#include "analysis/engine/search/validity.h"
#include "analysis/engine/search/workloads.h"
#include "analysis/facts/merges.h"
#include "analysis/ir/walk.h"

/* Values with which a pipeline does not even go round once, or only one block has work, are no way out. */
static bool gets_as_far(const struct kernel *kernel, const struct outcome *outcome, const struct outcome *accused,
                        const struct fault *fault)
{
    if (is_across_ctas(fault) && !outcome->run_by_later_cta[op_id(kernel, fault->op)] &&
        !outcome->run_by_later_cta[op_id(kernel, fault->other)])
        return false;
    if (outcome->phases >= outcome->mbarriers)
        return true;
    return fault->kind == FAULT_ASYNC_RACE ? outcome->phases >= accused->phases : family_of(fault) != FAMILY_COUNT;
}

/* A ring that breaks at other lengths too is not mended by being left before it has gone round as often. */
static bool only_shortens_rings(const struct retest *retest, const struct trial *trial, const struct conviction *charge)
{
    const struct fault *fault = &charge->fault;
    if (!retest->accused->outcome.mbarriers || (fault->kind != FAULT_ASYNC_RACE && !is_mbarrier_hang(fault)))
        return false;
    for (input_set rest = charge->outlasted & inputs_of_rings(retest->inquiry->subject); rest; rest &= rest - 1) {
        int input = __builtin_ctzll(rest);
        if (trial->assignment.values[input] < retest->accused->trial.assignment.values[input])
            return true;
    }
    return false;
}

/* An access that runs off its array, or finds nothing where the other run found data, has not really been tried. */
static bool misses_its_data(const struct fault *found, const struct fault *race)
{
    return (found->op == race->op || found->op == race->other) &&
           (found->kind == FAULT_OUT_OF_BOUNDS || (found->kind == FAULT_UNWRITTEN && found->approximation));
}

bool exercises(const struct subject *subject, const struct outcome *other, const struct outcome *accused,
               const struct fault *fault)
{
    const struct kernel *kernel = subject->kernel;
    const struct coverage *coverage = &other->coverage;
    if (fault->kind == FAULT_BYTES_MISSING && fault->other && !coverage->ops[op_id(kernel, fault->other)])
        return false;
    if (!other_access(fault))
        return fault->op ? coverage->ops[op_id(kernel, fault->op)] : coverage->blocks[parting_branch(fault)];
    if ((other->approximation & SKIPPED_ARRIVALS && follows_trip_count(subject, fault)) ||
        (fault->race.across_ctas && other->ctas == 1))
        return false;
    vec_each (found, &other->faults)
        if (misses_its_data(found, fault))
            return false;
    const struct loop *loop = loop_between(kernel, fault);
    if (!loop && fault->race.across_ctas && !either_origin(fault))
        loop = block_loop(kernel, fault->other->block);
    if (loop && !coverage->repeated[loop->id] && accused->coverage.repeated[loop->id])
        return false;
    return coverage->ops[op_id(kernel, fault->op)] && coverage->ops[op_id(kernel, fault->other)];
}

/* Another shape may run other copies of an unrolled store, and leave these out. */
static bool runs_other_copies(const struct subject *subject, const struct outcome *other, const struct fault *fault)
{
    if (fault->kind != FAULT_SHARED_RACE || !is_between_writes(fault) || fault->op == fault->other ||
        !on_one_line(subject->kernel->module, fault->op->site->insn, fault->other->site->insn))
        return false;
    vec_each (found, &other->faults)
        if (found->root == fault->root)
            return false;
    return has_run_line_of(subject->kernel, other, fault->op);
}

/*
 * In another run the same cause can pair up other copies of an unrolled access, turn a hang into a race, or stop short
 * of an array's end and find nothing there.
 */
static bool is_same_cause(const struct fault *a, const struct fault *b)
{
    if (a->kind == FAULT_OUT_OF_BOUNDS && b->kind == FAULT_UNWRITTEN)
        return a->op == b->op;
    if (a->kind != b->kind)
        return family_of(a) == FAMILY_COUNT && (family_of(b) == FAMILY_COUNT || b->kind == FAULT_ASYNC_RACE);
    if (!is_race(a))
        return a->op == b->op || (a->root && a->root == b->root);
    /* Rows of threads that repeat one store are another matter than two stores that a pitch brings together. */
    if (a->kind == FAULT_GLOBAL_RACE && !a->race.across_ctas && either_origin(a) & FROM_INPUT &&
        !is_within_one_access(a) && is_within_one_access(b) && b->race.harm < HARM_DIFFERENT)
        return false;
    bool are_at_loaded_indices = a->root == b->root && either_origin(a) & either_origin(b) & FROM_DATA;
    return is_between_writes(a) == is_between_writes(b) && (are_at_loaded_indices || share_an_access(a, b));
}

const struct fault *recurrence(const struct outcome *other, const struct fault *fault)
{
    const struct fault *worst = NULL;
    vec_each (found, &other->faults) {
        if (found->thread == NO_THREAD || !is_same_cause(fault, found))
            continue;
        bool is_harmless = is_race(fault) && found->race.harm == HARM_SAME_VALUE && fault->race.harm != HARM_SAME_VALUE;
        bool is_unused = family_of(found) == FAMILY_UNDEFINED &&
                         ((other->is_confirmed && !found->undefined.use) || found->approximation & SKIPPED_STORES);
        if (!is_harmless && !is_unused && (!worst || is_across_warps(found) > is_across_warps(worst)))
            worst = found;
    }
    return worst;
}

static bool is_exchange(const struct fault *fault)
{
    return is_race(fault) && fault->kind != FAULT_GLOBAL_RACE && !is_between_writes(fault);
}

static bool shape_could_excuse(const struct candidate *candidate, const struct conviction *charge)
{
    const struct fault *fault = &charge->fault;
    uint32_t threads = volume(candidate->shape.cta);
    /* In any shape there is some bound that splits the block, though it may not be this one. */
    if (fault->origin & FROM_INPUT && is_barrier_divergence(fault))
        return false;
    /* Fewer threads are less likely to meet the data that it takes. */
    if (!is_race(fault) && fault->origin & FROM_DATA && threads < volume(charge->trial->shape.cta))
        return false;
    bool is_overwritten =
        fault->kind == FAULT_SHARED_RACE && fault->op != fault->other && !is_overlap(fault) && threads <= WARP_SIZE;
    bool takes_several_warps = is_exchange(fault) || is_overwritten || fault->kind == FAULT_PEER_NOT_STARTED ||
                               fault->kind == FAULT_PEER_MAY_HAVE_LEFT || is_barrier_divergence(fault) ||
                               fault->approximation & EARLY_EXIT;
    return candidate->plausibility == PLAUSIBLE || (candidate->plausibility == MODEST && !takes_several_warps);
}

static bool could_excuse(const struct variation *variation, const struct conviction *charge)
{
    const struct fault *fault = &charge->fault;
    /* A race that changes nothing is only noted, and is not worth more runs. */
    if (charge->assumption ||
        (fault->kind == FAULT_SHARED_RACE && fault->race.harm == HARM_REWRITE && variation->inputs))
        return false;
    if (variation->moves_flags)
        return is_plain_race(fault);
    if (variation->turns_grid)
        return fault->kind == FAULT_GLOBAL_RACE && fault->race.across_ctas;
    if (variation->inputs)
        return (variation->inputs & variation->retest->excusing[charge - variation->retest->charges.items]) != 0;
    if (is_plain_race(fault) && variation->candidate->plausibility != PLAUSIBLE &&
        picks_by_index(variation->retest->inquiry->subject->facts, racing_write(fault)))
        return false;
    return shape_could_excuse(variation->candidate, charge);
}

/* A race that rests on a guess which is known to be off, or on a guessed pitch, must show whatever the guess. */
static bool is_as_valid(const struct variation *variation, const struct fault *fault, uint32_t violations)
{
    if (violations <= variation->retest->violations)
        return true;
    if (variation->inputs)
        return is_race(fault) && either_origin(fault) & FROM_INPUT;
    return variation->candidate && is_exchange(fault) &&
           variation->retest->violations >= fault_traits[FAULT_OUT_OF_BOUNDS].weight;
}

static bool moves_in_loop(const struct kernel *kernel, const struct access *access)
{
    for (const struct loop *loop = block_loop(kernel, access->op->block); loop; loop = loop->parent)
        if (changes_in(kernel, access->address, loop))
            return true;
    return false;
}

/* A run that left a loop of stores early may never have come to the store that a read races with. */
static bool may_have_skipped_store(const struct kernel *kernel, const struct outcome *other, const struct fault *fault)
{
    return fault->kind == FAULT_SHARED_RACE && is_exchange(fault) && !fault->approximation &&
           !(either_origin(fault) & FROM_DATA) && other->approximation & SKIPPED_STORES &&
           moves_in_loop(kernel, racing_write(fault));
}

static bool excuses_nothing(const void *context, const struct outcome *outcome)
{
    const struct variation *variation = context;
    uint32_t violations = violations_of(outcome);
    /* This is asked at every barrier, and the last charge is the likeliest not to have shown yet. */
    for (uint32_t i = variation->retest->charges.count; i-- > 0;) {
        const struct conviction *charge = &variation->retest->charges.items[i];
        if (!could_excuse(variation, charge))
            continue;
        const struct fault *again = recurrence(outcome, &charge->fault);
        if (!(again && is_across_warps(again) >= is_across_warps(&charge->fault)) &&
            is_as_valid(variation, &charge->fault, violations))
            return false;
    }
    return true;
}

/* Whether what a checking run holds against a variation, or finds again in it, may turn out to be harmless. */
static bool needs_confirming(const struct variation *variation, const struct outcome *outcome)
{
    vec_each (charge, &variation->retest->charges) {
        if (!could_excuse(variation, charge))
            continue;
        const struct fault *again = recurrence(outcome, &charge->fault);
        /* That data happened to make no thread choose the new value does not clear a merge. */
        if (again && is_race(again) && merge_behind(variation->retest->inquiry->subject->facts, again).load)
            continue;
        if (again ? !is_exchange(again) && (is_race(again) || family_of(again) == FAMILY_UNDEFINED)
                  : violations_of(outcome) > variation->retest->violations)
            return may_be_harmless(outcome);
    }
    return false;
}

/*
 * A race is an error only if it crosses warps in every shape that the code suggests nearly as much. A count that was
 * guessed small may keep one within a warp, though the block has more.
 */
static bool changes_reach(const struct variation *variation, const struct fault *fault, const struct fault *again,
                          bool is_whole)
{
    const struct candidate *candidate = variation->candidate;
    if (fault->kind != FAULT_SHARED_RACE || fault->race.across_warps == again->race.across_warps)
        return false;
    if (again->race.across_warps)
        return variation->inputs && !either_origin(again) && !(again->approximation & ~fault->approximation);
    return is_whole && candidate && candidate->plausibility == PLAUSIBLE &&
           (candidate->has_hint || candidate->shape.cta.y > 1) &&
           candidate->score >= variation->retest->inquiry->chosen->score - CLEAR_LEAD / 2;
}

/*
 * More room never hurts a layout. If the race is back with an offset a little larger, the clean value was a fluke:
 *     ring[t] = x;
 *     y = ring[(t + shift) % 256];    // clean at shift = 256 only because each thread then reads its own
 */
static bool is_fluke(struct inquiry *inquiry, const struct run *clean, input_set varied, const struct fault *fault)
{
    const input_set *feeding = inquiry->subject->inputs.feeding;
    input_set offsets = is_race(fault) ? feeding[fault->access->address] ^ feeding[other_access(fault)->address] : 0;
    offsets &= varied & free_numbers(&inquiry->subject->inputs);
    struct trial trial = trial_like(inquiry, clean);
    int64_t step = 1;
    for (input_set rest = offsets; rest; rest &= rest - 1, step += 2)
        trial.assignment.values[__builtin_ctzll(rest)] += step;
    return offsets && recurrence(&make_run(inquiry, trial, "a little past clean offsets")->outcome, fault);
}

/* Whether a merge is still shared in the other run, but only among threads that choose alike, as after a vote. */
static bool stores_agreed_value(const struct facts *facts, const struct fault *fault, const struct fault *again)
{
    return is_plain_race(fault) && again->race.harm == HARM_SAME_VALUE && merge_behind(facts, fault).load &&
           !merge_behind(facts, again).load;
}

const struct run *retest_with(struct retest *retest, struct trial trial, struct variation variation)
{
    struct inquiry *inquiry = retest->inquiry;
    const char *purpose = assumptions[retest->assumption].id;
    bool is_relevant = false, has_excused = false;
    vec_each (charge, &retest->charges)
        is_relevant |= could_excuse(&variation, charge);
    if (!is_relevant || is_over_budget(inquiry))
        return NULL;
    trial.has_shown_enough = excuses_nothing;
    trial.context = &variation;
    const struct run *other = make_run(inquiry, trial, purpose);
    if (retest->accused->outcome.is_confirmed && needs_confirming(&variation, &other->outcome)) {
        trial.program = confirming_program(inquiry, other);
        other = trial.program ? make_run(inquiry, trial, purpose) : other;
    }
    const struct outcome *outcome = &other->outcome, *accused = &retest->accused->outcome;
    inquiry->evidence->steps += (uint64_t)retest->charges.count * outcome->faults.count;
    uint32_t violations = violations_of(outcome);
    bool is_whole = (ran_to_end(outcome) && !(variation.moves_flags && outcome->approximation & ABANDONED_WAIT)) ||
                    (variation.candidate && gets_past_hang(outcome, accused));
    if (variation.candidate && hangs(accused))
        learn_from_violations(inquiry, other);
    vec_each (charge, &retest->charges) {
        struct fault *fault = &charge->fault;
        if (!could_excuse(&variation, charge) || !is_as_valid(&variation, fault, violations))
            continue;
        const struct fault *again = recurrence(outcome, fault);
        again = again && stores_agreed_value(inquiry->subject->facts, fault, again) ? NULL : again;
        charge->outlasted |= again ? variation.inputs : 0;
        if (!again && is_whole &&
            (exercises(inquiry->subject, outcome, accused, fault) ||
             (variation.candidate && runs_other_copies(inquiry->subject, outcome, fault))) &&
            (!variation.inputs || (gets_as_far(inquiry->subject->kernel, outcome, accused, fault) &&
                                   !only_shortens_rings(retest, &trial, charge) &&
                                   !may_have_skipped_store(inquiry->subject->kernel, outcome, fault))) &&
            !is_fluke(inquiry, other, variation.inputs, fault)) {
            charge->assumption = retest->assumption;
            has_excused = true;
        } else if (again && violations <= retest->violations && changes_reach(&variation, fault, again, is_whole)) {
            enum harm harm = fault->race.harm;
            *charge = (struct conviction){*again, &other->trial, outcome->threads_per_cta, .may_widen = true};
            charge->fault.race.harm = harm;
        }
    }
    const struct run **roomier = &inquiry->roomier[variation.inputs == input_bit(DATA_INPUT)];
    if (has_excused && variation.inputs && !*roomier && !violations && !other->trial.wanted_paths &&
        !other->trial.program->slice.questions.only_grid)
        *roomier = other;
    return has_excused ? other : NULL;
}
