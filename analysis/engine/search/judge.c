#include "analysis/engine/search/judge.h"

#include "analysis/engine/search/confirm.h"
#include "analysis/engine/search/guards.h"
#include "analysis/engine/search/predicates.h"
#include "analysis/engine/search/tolerated.h"
#include "analysis/engine/search/validity.h"
#include "analysis/engine/search/variations.h"
#include "analysis/facts/merges.h"

static const struct {
    assumption_predicate *is_broken_by;
    assumption_retests *retest;
} rows[ASSUMPTION_COUNT] = {
#define ASSUMPTION(name, id, unless, predicate, retests) [ASSUME_##name] = {predicate, retests},
#include "analysis/ledger/assumptions.def"
#undef ASSUMPTION
};

static bool stores_one_value(const struct facts *facts, const struct run *run, const struct fault *fault)
{
    enum uniformity enough =
        fault->kind == FAULT_GLOBAL_RACE && run->outcome.ctas > 1 ? UNIFORM_IN_GRID : UNIFORM_IN_BLOCK;
    bool same = is_within_one_access(fault) && fault->access->data.count;
    vec_each (other, &facts->accesses)
        same &= other == fault->access || other->root != fault->root || other->kind != ACCESS_WRITE ||
                run->outcome.ctas == 1;
    vec_each (data, &fault->access->data)
        same &= uniformity_of(depends_on(facts, *data)) <= enough;
    return same;
}

static bool is_same_charge(const struct fault *a, const struct fault *b)
{
    return a->kind == b->kind && ((a->op == b->op && a->other == b->other) || (a->op == b->other && a->other == b->op));
}

static bool was_found_harmless(const struct inquiry *inquiry, const struct fault *fault)
{
    vec_each (known, &inquiry->harmless)
        if (is_same_charge(*known, fault) && (*known)->offset == fault->offset &&
            (*known)->approximation == fault->approximation && is_across_ctas(*known) == is_across_ctas(fault))
            return true;
    return false;
}

/* Why something that the machine has recorded is no fault, or NULL. These are facts, and assume nothing. */
static const char *why_harmless(const struct inquiry *inquiry, const struct run *run, const struct fault *fault)
{
    const struct facts *facts = inquiry->subject->facts;
    if (fault->thread == NO_THREAD || family_of(fault) == FAMILY_REFUSAL)
        return "it speaks only against the launch";
    if (fault->kind == FAULT_UNWRITTEN && fault->undefined.is_explained)
        return "a race accounts for it";
    if (fault->kind == FAULT_UNWRITTEN && fault->approximation & ~EARLY_EXIT)
        return "the run has left stores out";
    if (family_of(fault) == FAMILY_UNDEFINED && run->outcome.is_confirmed && !fault->undefined.use)
        return "the value is not used";
    if (!is_race(fault) || inquiry->wants_harmless_races ||
        (fault->op == fault->other && merge_behind(facts, fault).load))
        return NULL;
    bool is_same =
        run->outcome.is_confirmed ? fault->race.harm == HARM_SAME_VALUE : stores_one_value(facts, run, fault);
    return is_same ? "the threads store the same value" : NULL;
}

static bool is_convicted(const struct evidence *evidence, const struct fault *fault)
{
    vec_each (conviction, &evidence->convictions)
        if (is_same_charge(&conviction->fault, fault) &&
            (!is_race(fault) || (conviction->fault.race.harm >= fault->race.harm &&
                                 conviction->fault.race.across_warps >= fault->race.across_warps)))
            return true;
    return false;
}

static bool lie_alike(const struct assignment *a, const struct assignment *b)
{
    return a->axis == b->axis && a->is_mirrored == b->is_mirrored;
}

/* Retests are dear, so a race that they have excused is tried again only if it has come about in another way. */
static bool was_retested(const struct evidence *evidence, const struct run *run, const struct fault *fault)
{
    vec_each (excused, &evidence->excused)
        if (is_race(fault) && is_same_charge(&excused->fault, fault) && excused->was_retested &&
            excused->fault.race.harm >= fault->race.harm &&
            (!fault->race.across_ctas || lie_alike(&excused->trial->assignment, &run->trial.assignment)) &&
            (excused->assumption == ASSUME_OTHER_LAUNCH ? excused->fault.race.across_ctas >= fault->race.across_ctas
                                                        : excused->fault.race.across_ctas == fault->race.across_ctas) &&
            (fault->kind == FAULT_GLOBAL_RACE || excused->fault.race.barrier_before == fault->race.barrier_before))
            return true;
    return false;
}

static value_id choice_in_race(const struct facts *facts, const struct fault *fault)
{
    return choice_by_host(facts, access_writes(fault->access) ? fault->access : fault->race.other_access);
}

static input_set excusing_inputs(const struct subject *subject, const struct outcome *outcome,
                                 const struct fault *fault)
{
    input_set set = either_origin(fault) & FROM_DATA ? input_bit(DATA_INPUT) : 0;
    if (fault->kind == FAULT_GLOBAL_RACE)
        return UINT64_MAX;
    if (family_of(fault) == FAMILY_COUNT)
        return UINT64_MAX;
    if (fault->kind == FAULT_UNWRITTEN)
        return ~(fault->approximation & EARLY_EXIT ? inputs_of_early_exits(subject, outcome) : 0);
    if (other_access(fault))
        set |= selection_of(subject, NULL, fault->op).inputs | selection_of(subject, NULL, fault->other).inputs;
    return set | placing_inputs(subject, fault);
}

/* Whether a raced word is read by as many threads as the parameters or the data say, in a block of several warps. */
static bool may_widen(const struct inquiry *inquiry, const struct fault *fault)
{
    if (fault->kind != FAULT_SHARED_RACE || volume(inquiry->chosen->shape.cta) <= WARP_SIZE)
        return false;
    const struct access *reader = access_writes(fault->access) ? fault->race.other_access : fault->access;
    return !(depends_on(inquiry->subject->facts, reader->address) & IN_CTA) &&
           selection_of(inquiry->subject, NULL, reader->op).dependences & HOST_DECIDED;
}

static enum assumption broken_assumption(const struct subject *subject, const struct run *run,
                                         const struct fault *fault)
{
    for (unsigned each = NO_ASSUMPTION + 1; each < ASSUMPTION_COUNT; each++)
        if (rows[each].is_broken_by && rows[each].is_broken_by(subject, run, fault))
            return (enum assumption)each;
    return NO_ASSUMPTION;
}

static bool is_surely_harmful(const struct fault *fault)
{
    return is_race(fault) ? !is_between_writes(fault) : family_of(fault) != FAMILY_UNDEFINED;
}

/* Rules on a fault as far as its own run allows. Returns NULL if it is to be charged. */
static const char *first_ruling(struct inquiry *inquiry, const struct run *run, const struct fault *fault)
{
    const struct subject *subject = inquiry->subject;
    const char *harmless = why_harmless(inquiry, run, fault);
    if (harmless && run->outcome.is_confirmed)
        vec_push(inquiry->arena, &inquiry->harmless, fault);
    if (harmless)
        return harmless;
    if (!run->outcome.is_confirmed && was_found_harmless(inquiry, fault))
        return "an earlier run has shown it to be harmless";
    if (is_convicted(inquiry->evidence, fault) || was_retested(inquiry->evidence, run, fault))
        return "it was ruled on in an earlier run";
    struct doubt doubt = doubt_about(subject, run, fault);
    enum assumption broken = broken_assumption(subject, run, fault);
    /* Inputs that overrun an array, or hang the kernel, break the precondition. Other values may do. */
    if (!doubt.reason && broken && !is_race(fault) && family_of(fault) != FAMILY_DIVERGENCE)
        doubt = (struct doubt){"the inputs break the precondition"};
    /* A lead is followed as far as the likeliest sizes, which excuse most. */
    bool is_followed = is_race(fault) && either_origin(fault) & FROM_INPUT && !broken && !doubt.assumption &&
                       !run->outcome.is_confirmed;
    if (doubt.reason && is_followed)
        return NULL;
    if (doubt.reason) {
        vec_push(inquiry->arena, &inquiry->leads,
                 (struct lead){run, fault, doubt.reason, broken ? broken : doubt.assumption});
        return doubt.reason;
    }
    if (!broken || (!run->outcome.is_confirmed && !is_surely_harmful(fault) && !(fault->origin & FROM_DATA)))
        return NULL;
    vec_push(inquiry->arena, &inquiry->evidence->excused,
             (struct conviction){*fault, &run->trial, run->outcome.threads_per_cta, broken});
    return assumptions[broken].id;
}

static struct retest open_retest(struct inquiry *inquiry, const struct run *run)
{
    struct retest retest = {inquiry, run, violations_of(&run->outcome)};
    retest.excusing = arena_array(inquiry->arena, input_set, run->outcome.faults.count);
    for (uint32_t i = 0; i < run->outcome.faults.count; i++) {
        const struct fault *fault = &run->outcome.faults.items[i];
        run->rulings[i] = first_ruling(inquiry, run, fault);
        if (run->rulings[i])
            continue;
        /* A value that makes all threads choose alike is no way out of a merge. */
        value_id choice = is_race(fault) ? choice_in_race(inquiry->subject->facts, fault) : NO_VALUE;
        retest.excusing[retest.charges.count] =
            excusing_inputs(inquiry->subject, &run->outcome, fault) & ~inquiry->subject->inputs.feeding[choice];
        vec_push(inquiry->arena, &retest.charges,
                 (struct conviction){*fault, &run->trial, run->outcome.threads_per_cta,
                                     .may_widen = may_widen(inquiry, fault), .was_retested = true});
    }
    return retest;
}

/* Returns whether any charge still stands. Those are convicted if the retests are over. */
static bool close_retest(const struct retest *retest, bool is_over)
{
    struct inquiry *inquiry = retest->inquiry;
    const struct run *run = retest->accused;
    bool stands = false;
    uint32_t index = 0;
    vec_each (charge, &retest->charges) {
        while (run->rulings[index])
            index++;
        const struct fault *fault = &run->outcome.faults.items[index];
        const char *doubt = charge->assumption ? NULL : doubt_about(inquiry->subject, run, fault).reason;
        if (!doubt && is_over && is_over_budget(inquiry))
            doubt = "a possible fault that the budget left unconfirmed";
        stands |= !charge->assumption && !doubt;
        if (charge->assumption) {
            run->rulings[index] = assumptions[charge->assumption].id;
            vec_push(inquiry->arena, &inquiry->evidence->excused, *charge);
        } else if (doubt) {
            run->rulings[index] = doubt;
            vec_push(inquiry->arena, &inquiry->leads,
                     (struct lead){run, fault, doubt,
                                   delicate_inputs(inquiry->subject, fault) && !is_over ? ASSUME_HOST_SIZED_LAYOUT
                                                                                        : NO_ASSUMPTION});
        } else if (!is_over) {
            run->rulings[index] = "it is to be confirmed";
        } else {
            run->rulings[index] = "violated";
            vec_push(inquiry->arena, &inquiry->evidence->convictions, *charge);
        }
    }
    return stands;
}

const struct candidate *judge_run(struct inquiry *inquiry, const struct run *run)
{
    enum { RUNS_OWED = 6 };
    /* A guessed pitch is the likeliest excuse, and finding it saves the dearer runs. */
    uint32_t leads = inquiry->leads.count;
    struct retest early = open_retest(inquiry, run);
    early.assumption = ASSUME_HOST_SIZED_LAYOUT;
    bool is_placed_by_inputs = false;
    vec_each (charge, &early.charges)
        is_placed_by_inputs |= is_race(&charge->fault) && either_origin(&charge->fault) & FROM_INPUT;
    if (is_placed_by_inputs)
        retest_with_likeliest_sizes(&early);
    if (!close_retest(&early, false))
        return NULL;

    /* However dear its runs are, a fault in a valid run is owed its retests. */
    if (!early.violations && run->outcome.steps < KERNEL_STEPS && RUNS_OWED * run->outcome.steps > inquiry->extra_steps)
        inquiry->extra_steps = RUNS_OWED * run->outcome.steps;
    inquiry->leads.count = leads;
    struct retest retest = open_retest(inquiry, confirm(inquiry, run));
    for (retest.assumption = NO_ASSUMPTION + 1; retest.assumption < ASSUMPTION_COUNT; retest.assumption++)
        if (rows[retest.assumption].retest)
            rows[retest.assumption].retest(&retest);
    close_retest(&retest, true);
    return retest.better;
}

static struct obligation *obligation_behind(struct ledger *ledger, const struct fault *fault)
{
    return fault->op ? obligation_of(ledger, fault_traits[fault->kind].obligation, fault->op)
                     : obligation_at(ledger, OBLIGATION_UNIFORM_BRANCH, parting_branch(fault));
}

/* A valid run that has exercised the same instructions has had its own say on them. */
static bool is_cleared(struct inquiry *inquiry, const struct lead *lead)
{
    const struct fault *fault = lead->fault;
    const struct outcome *accused = &lead->run->outcome;
    bool is_forced = fault->approximation & FORCED_BRANCH;
    if (is_race(fault) && fault->race.spans_bypass)
        return false;
    vec_each (run, &inquiry->evidence->runs) {
        const struct outcome *outcome = &(*run)->outcome;
        bool is_comparable = (*run)->is_credited && !(outcome->approximation & FORCED_BRANCH) &&
                             (!(*run)->trial.program->slice.questions.only_grid || fault->kind == FAULT_GLOBAL_RACE);
        if (is_comparable && exercises(inquiry->subject, outcome, accused, fault) &&
            (is_forced || !recurrence(outcome, fault)))
            return true;
    }
    if (is_surely_harmful(fault) || accused->is_confirmed || is_over_budget(inquiry) || is_race(fault))
        return false;
    return !recurrence(&confirm(inquiry, lead->run)->outcome, fault);
}

/* An overrun that one number only seems to cause, as in `halves[257 + 256 * (side & 1) + t]` with 512 elements. */
static bool overruns_at_any_value(struct inquiry *inquiry, const struct lead *lead)
{
    static const int64_t values[] = {0, 1, 2, LARGE_PITCH};
    const struct fault *fault = lead->fault;
    input_set inputs = fault->kind == FAULT_OUT_OF_BOUNDS ? bounding_inputs(inquiry->subject, fault->access) : 0;
    if (__builtin_popcountll(inputs) != 1 || fault->approximation || fault->origin != FROM_INPUT ||
        limits_of(inquiry->subject, fault->op).dependences & HOST_DECIDED || is_over_budget(inquiry) ||
        inquiry->chosen != inquiry->candidates.items)
        return false;
    struct trial trial = trial_like(inquiry, lead->run);
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        trial.assignment.values[__builtin_ctzll(inputs)] = values[i];
        const struct fault *again = recurrence(&make_run(inquiry, trial, "to avoid an overrun")->outcome, fault);
        if (!again || again->kind != fault->kind || again->op != fault->op || again->offset < 0)
            return false;
    }
    return true;
}

void close_leads(struct inquiry *inquiry)
{
    vec_each (lead, &inquiry->leads) {
        if (is_convicted(inquiry->evidence, lead->fault) || is_cleared(inquiry, lead))
            continue;
        struct conviction seen = {*lead->fault, &lead->run->trial, lead->run->outcome.threads_per_cta};
        if (overruns_at_any_value(inquiry, lead))
            vec_push(inquiry->arena, &inquiry->evidence->convictions, seen);
        else if ((seen.assumption = lead->assumption))
            vec_push(inquiry->arena, &inquiry->evidence->excused, seen);
        else if (!was_retested(inquiry->evidence, lead->run, lead->fault))
            settle(obligation_behind(inquiry->ledger, lead->fault), STATE_OPEN, lead->reason);
    }
}

static bool is_mild(const struct fault *fault)
{
    return is_race(fault) ? fault->race.harm <= HARM_REWRITE : fault->kind == FAULT_BARRIER_AFTER_EXIT && !fault->other;
}

void enter_rulings(struct inquiry *inquiry)
{
    vec_each (excused, &inquiry->evidence->excused) {
        const struct fault *fault = &excused->fault;
        if (!is_mild(fault))
            settle_on_assumption(obligation_behind(inquiry->ledger, fault), excused->assumption,
                                 fault_traits[fault->kind].name, fault->other ? fault->other->site : NULL);
    }
    vec_each (conviction, &inquiry->evidence->convictions) {
        const struct fault *fault = &conviction->fault;
        struct obligation *obligation = obligation_behind(inquiry->ledger, fault);
        /* What is only noted must not hide that the obligation is also open or conditional. */
        if (is_mild(fault) && obligation->state >= STATE_CONDITIONAL)
            continue;
        if (settle(obligation, STATE_VIOLATED, fault_traits[fault->kind].name))
            obligation->partner = fault->other ? fault->other->site : NULL;
    }
}
