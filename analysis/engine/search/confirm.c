#include "analysis/engine/search/confirm.h"

#include "analysis/engine/search/validity.h"
#include "analysis/facts/demand.h"

static void ask_about(const struct inquiry *inquiry, const struct op *op, bool *compared, struct condition *demands)
{
    const struct kernel *kernel = inquiry->subject->kernel;
    uint32_t id = op_id(kernel, op);
    if (!compared[id] && op_opcode(op) == OP_LD && op->mnemonic->order <= ORDER_VOLATILE) {
        demands[id] = demand_for(inquiry->subject->facts, op);
        inquiry->evidence->steps += kernel->ops.count / 64;
    }
    compared[id] = true;
}

const struct program *confirming_program(const struct inquiry *inquiry, const struct run *first)
{
    const struct subject *subject = inquiry->subject;
    const struct kernel *kernel = subject->kernel;
    bool *compared = arena_array(kernel->arena, bool, kernel->ops.count);
    struct condition *demands = arena_array(kernel->arena, struct condition, kernel->ops.count);
    struct questions questions = {.only_grid = first->trial.program->slice.questions.only_grid};
    vec_each (fault, &first->outcome.faults) {
        if (is_plain_race(fault) && (is_overlap(fault) || !doubt_about(subject, first, fault).reason)) {
            ask_about(inquiry, fault->op, compared, demands);
            ask_about(inquiry, fault->other, compared, demands);
            questions.compared = compared;
            questions.demands = demands;
        }
        questions.follows_undefined |= (fault->kind == FAULT_UNWRITTEN && !(fault->approximation & ~EARLY_EXIT) &&
                                        !fault->undefined.is_explained) ||
                                       fault->kind == FAULT_SOURCE_OUTSIDE_MASK;
        questions.follows_work |= fault->kind == FAULT_BARRIER_AFTER_EXIT;
    }
    if (!questions.compared && !questions.follows_undefined && !questions.follows_work)
        return NULL;
    return program_for(subject, TO_CONFIRM, questions);
}

/* Whether a confirming run has seen the worst of each fault that the first run saw. */
static bool has_seen_the_worst(const void *context, const struct outcome *outcome)
{
    const struct outcome *first = context;
    if (outcome->faults.count < first->faults.count)
        return false;
    vec_each (fault, &outcome->faults) {
        bool seems_harmless = family_of(fault) == FAMILY_UNDEFINED
                                  ? !fault->undefined.use && !fault->undefined.is_explained
                                  : is_race(fault) && fault->race.harm < HARM_UNKNOWN;
        if (!(fault->approximation & ~EARLY_EXIT) && seems_harmless)
            return false;
    }
    return true;
}

static bool shows_pair(const struct outcome *outcome, const struct fault *race)
{
    vec_each (fault, &outcome->faults)
        if (fault->kind == race->kind && share_an_access(fault, race) && !is_between_writes(fault))
            return true;
    return false;
}

/*
 * A confirming run does more work, so it may leave a loop sooner than the first did. That it then has no race of a read
 * says nothing, unless it was asked which threads need the value. A race that guessed sizes place is too frail to keep.
 */
static void keep_lost_races(struct inquiry *inquiry, const struct run *first, struct run *confirmed)
{
    const struct condition *demands = confirmed->trial.program->slice.questions.demands;
    const struct outcome seen = confirmed->outcome;
    if (!demands || !(seen.approximation & (SKIPPED_STORES | SKIPPED_ARRIVALS)))
        return;
    vec_each (fault, &first->outcome.faults) {
        if (fault->kind != FAULT_SHARED_RACE || is_between_writes(fault) || either_origin(fault) & FROM_INPUT ||
            shows_pair(&seen, fault))
            continue;
        const struct op *read = access_writes(fault->access) ? fault->other : fault->op;
        if (!demands[op_id(inquiry->subject->kernel, read)].predicate)
            vec_push(inquiry->arena, &confirmed->outcome.faults, *fault);
    }
    if (confirmed->outcome.faults.count > seen.faults.count)
        ready_for_rulings(inquiry, confirmed);
}

static const struct run *run_again(struct inquiry *inquiry, const struct run *first)
{
    struct trial trial = first->trial;
    trial.program = confirming_program(inquiry, first);
    if (!trial.program) {
        struct run *settled = arena_copy(inquiry->arena, first, 1, sizeof *first);
        settled->outcome.is_confirmed = true;
        return settled;
    }
    trial.has_shown_enough = has_seen_the_worst;
    trial.context = &first->outcome;
    struct run *confirmed = make_run(inquiry, trial, "to see the stored values, and what is used");
    keep_lost_races(inquiry, first, confirmed);
    /* It would have gone on as the first did. */
    confirmed->outcome.coverage = first->outcome.coverage;
    confirmed->outcome.is_cut_short = first->outcome.is_cut_short;
    return confirmed;
}

const struct run *confirm(struct inquiry *inquiry, const struct run *first)
{
    if (!*first->confirmation)
        *first->confirmation = first->outcome.is_confirmed ? first : run_again(inquiry, first);
    return *first->confirmation;
}
