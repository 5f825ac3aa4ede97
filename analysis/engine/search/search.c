/*
 * Decides which runs to make. One valid run should test most of a correct kernel. More are spent on a shape that does
 * not fit, on obligations that the first run leaves pending, and on the retests of a fault.
 */
#include "analysis/engine/search/fit.h"
#include "analysis/engine/search/guards.h"
#include "analysis/engine/search/input_search.h"
#include "analysis/engine/search/judge.h"
#include "analysis/engine/search/plans.h"
#include "analysis/engine/search/proofs.h"

enum {
    NATURAL_ROUNDS = 12, /* of input search, before branches are taken by force */
    IDLE_ROUNDS = 3,
    MEETINGS_OWED = 12, /* runs by several blocks, whatever the budget */
    FORCED_ROUNDS = 24,
};

struct exploration {
    struct inquiry *inquiry;
    const struct program *probing;
    struct coverage reached; /* by any run, valid or not */
    struct targets targets;
    const uint8_t *forks;
    uint32_t untried_splits;
    uint32_t meetings;
    const struct outcome *unfinished;
    bool has_finished;
};

static void update_targets(struct exploration *e)
{
    e->targets = find_targets(e->inquiry->subject, e->inquiry->ledger, e->inquiry->checking, &e->reached);
}

/*
 * A forced branch is either one that some input takes or one that none does. So the code behind it is tested as well
 * as by a valid run, provided that the inputs which were gone against have no part in what it touches.
 */
static bool is_clear_of_force(const struct subject *subject, const struct run *run, const struct obligation *obligation)
{
    const struct access *access = obligation->op ? op_access(subject->facts, obligation->op) : NULL;
    input_set forced = run->outcome.forced_inputs & free_numbers(&subject->inputs);
    return !access || !(subject->inputs.feeding[access->address] & forced);
}

/* Returns whether the run was the first to exercise an access that other blocks may meet. */
static bool credit(struct exploration *e, const struct run *run)
{
    const struct subject *subject = e->inquiry->subject;
    bool has_new_global = false;
    vec_each (obligation, &e->inquiry->ledger->obligations) {
        if (obligation->state != STATE_PENDING || !is_exercised(subject->kernel, obligation, &run->outcome.coverage) ||
            !is_clear_of_force(subject, run, obligation))
            continue;
        settle(obligation, STATE_TESTED, run->outcome.approximation & FORCED_BRANCH ? "behind a forced branch" : NULL);
        const struct access *access = obligation->op ? op_access(subject->facts, obligation->op) : NULL;
        has_new_global |=
            access ? access->space == SPACE_GLOBAL : obligation->kind == OBLIGATION_TRIP && subject->agenda.cta_axes;
    }
    add_coverage(subject->kernel, &e->reached, &run->outcome.coverage);
    update_targets(e);
    return has_new_global;
}

/* A run that stops short has tested what came before. It leaves a doubt only if no run gets to the end. */
static void note_end(struct exploration *e, const struct run *run)
{
    e->has_finished |= ran_to_end(&run->outcome) && !run->trial.program->slice.questions.only_grid;
    if (run->outcome.gave_up && !e->unfinished)
        e->unfinished = &run->outcome;
    vec_each (each, &e->inquiry->evidence->runs)
        (*each)->is_credited |= *each == run;
}

/* Takes in a run that has been judged. */
static void take_in(struct exploration *e, const struct run *run)
{
    struct inquiry *inquiry = e->inquiry;
    note_end(e, run);
    struct plans plans = credit(e, run) ? plan_meetings(inquiry, run) : (struct plans){.count = 0};
    vec_each (plan, &plans) {
        if (e->meetings++ >= MEETINGS_OWED && is_over_budget(inquiry)) {
            leave_open(inquiry->ledger, NULL, "the budget left no run by several blocks");
            return;
        }
        const struct run *meeting = make_run(inquiry, plan->trial, plan->purpose);
        judge_run(inquiry, meeting);
        note_end(e, meeting);
    }
}

static bool reaches_target(const struct exploration *e, const struct run *run)
{
    vec_each (target, &e->targets.obligations)
        if (is_exercised(e->inquiry->subject->kernel, target, &run->outcome.coverage))
            return true;
    return false;
}

/* Returns whether there are fewer targets afterward. */
static bool pursue(struct exploration *e, struct trial trial, const char *purpose)
{
    uint32_t before = e->targets.obligations.count;
    const struct run *run = make_run(e->inquiry, trial, purpose);
    const struct run *valid = trial.wanted_paths ? run : repair(e->inquiry, run);
    judge_run(e->inquiry, valid);
    take_in(e, valid);
    if (valid != run && reaches_target(e, run)) {
        judge_run(e->inquiry, run);
        take_in(e, run);
    }
    return e->targets.obligations.count < before;
}

static bool choose_inputs(struct exploration *e, struct trial *trial, enum split wanted)
{
    struct inquiry *inquiry = e->inquiry;
    struct targets targets = wanted ? e->targets : with_companions(inquiry->subject, inquiry->ledger, e->targets);
    struct goals goals = {&targets, e->forks, wanted};
    trial->assignment.seed++;
    return search_inputs(inquiry->subject, e->probing, trial->shape, &goals, &trial->assignment, &inquiry->scratch,
                         &inquiry->evidence->steps);
}

/* Blocks that wait for one another have to be run together from the start. */
static struct trial first_trial(const struct inquiry *inquiry)
{
    const struct agenda *agenda = &inquiry->subject->agenda;
    struct trial trial = {.program = inquiry->checking,
                          .shape = inquiry->chosen->shape,
                          .assignment = default_assignment(&inquiry->subject->inputs, inquiry->chosen->shape)};
    trial.assignment.spans_ctas = agenda->reads_flags && agenda->cta_axes;
    if (trial.assignment.spans_ctas)
        trial.assignment.axis =
            (uint32_t)__builtin_ctz(agenda->contested_axes ? agenda->contested_axes : agenda->cta_axes);
    return trial;
}

/* What the guessed shape was excused by the better one stays conditional. The rest is judged again. */
static const struct run *move_to(struct inquiry *inquiry, const struct run *run, const struct candidate *better)
{
    struct evidence *evidence = inquiry->evidence;
    uint32_t kept = 0;
    vec_each (excused, &evidence->excused)
        if (excused->assumption == ASSUME_OTHER_LAUNCH) {
            evidence->excused.items[kept] = *excused;
            evidence->excused.items[kept++].was_retested = false;
        }
    evidence->excused.count = kept;
    evidence->convictions.count = inquiry->leads.count = inquiry->harmless.count = 0;
    inquiry->chosen = better;
    inquiry->roomier[0] = inquiry->roomier[1] = NULL;
    run = make_run(inquiry, in_shape(inquiry, trial_like(inquiry, run), better->shape), "in a better shape");
    judge_run(inquiry, run);
    return run;
}

static const struct run *first_round(struct exploration *e)
{
    struct inquiry *inquiry = e->inquiry;
    struct trial trial = first_trial(inquiry);
    struct targets all = e->targets;
    /* A way round a barrier is the exception, and would take the first run away from the usual path. */
    e->targets = without_bypasses(inquiry->subject->kernel, all);
    /* A run that is turned away at the door would fit any shape. */
    for (unsigned tries = 0; tries < IDLE_ROUNDS; tries++) {
        uint64_t steps = inquiry->evidence->steps;
        if (choose_inputs(e, &trial, NO_SPLIT) || inquiry->evidence->steps == steps)
            break;
    }
    e->targets = all;
    const struct run *run = fit_launch(inquiry, trial);
    const struct candidate *better = judge_run(inquiry, run);
    run = better ? move_to(inquiry, run, better) : run;
    take_in(e, run);
    return run;
}

/* Asked at a barrier, so the last target's interval is over. */
static bool has_reached_all(const void *exploration, const struct outcome *outcome)
{
    const struct exploration *e = exploration;
    for (uint32_t i = e->targets.obligations.count; i-- > 0;)
        if (!is_exercised(e->inquiry->subject->kernel, &e->targets.obligations.items[i], &outcome->coverage))
            return false;
    return true;
}

static void search_naturally(struct exploration *e, struct trial trial)
{
    for (unsigned round = 1, idle = 0; round <= NATURAL_ROUNDS && idle < IDLE_ROUNDS && !is_over_budget(e->inquiry) &&
                                       (e->targets.obligations.count || e->untried_splits);
         round++) {
        enum split split = (enum split)(e->untried_splits & (0 - e->untried_splits));
        struct trial next = trial;
        next.assignment.seed = round;
        next.has_shown_enough = split ? NULL : has_reached_all;
        e->untried_splits &= ~(uint32_t)split;
        bool has_gained =
            choose_inputs(e, &next, split) && pursue(e, next, split ? "to split a group" : "to reach more");
        idle = has_gained || split ? 0 : idle + 1;
    }
}

static void search_by_force(struct exploration *e, struct trial trial)
{
    trial.covered = &e->reached;
    trial.has_shown_enough = has_reached_all;
    for (unsigned round = 0; round < FORCED_ROUNDS && e->targets.obligations.count && !is_over_budget(e->inquiry);
         round++) {
        trial.wanted_paths = e->targets.paths;
        if (!pursue(e, trial, "to reach more by force"))
            return;
    }
}

/* The blocks that only force has led to, or nothing has, and that the verdict hangs on. NULL if there is none. */
static const bool *doubtful_blocks(const struct exploration *e, const struct coverage *unforced)
{
    const struct kernel *kernel = e->inquiry->subject->kernel;
    bool *doubtful = arena_array(kernel->arena, bool, kernel->cfg.count), has_any = false;
    vec_each (target, &e->targets.obligations)
        doubtful[target->block] = true;
    vec_each (obligation, &e->inquiry->ledger->obligations)
        doubtful[obligation->block] |=
            obligation->state == STATE_PENDING && is_exercised(kernel, obligation, &e->reached);
    vec_each (lead, &e->inquiry->leads) {
        const struct op *ops[] = {lead->fault->op, lead->fault->other};
        for (size_t i = 0; i < COUNT_OF(ops); i++)
            if (ops[i])
                doubtful[ops[i]->block] = true;
    }
    for (block_id block = 0; block < kernel->cfg.count; block++) {
        doubtful[block] &= !unforced->blocks[block];
        has_any |= doubtful[block];
    }
    return has_any ? doubtful : NULL;
}

static struct coverage reached_without_force(const struct inquiry *inquiry)
{
    struct coverage coverage = no_coverage(inquiry->subject->kernel);
    vec_each (run, &inquiry->evidence->runs)
        if ((*run)->is_credited && !((*run)->outcome.approximation & FORCED_BRANCH))
            add_coverage(inquiry->subject->kernel, &coverage, &(*run)->outcome.coverage);
    return coverage;
}

/* Unrolling leaves much code that is dead, and some that only a few values lead to. The prover can tell which. */
static void search_by_solving(struct exploration *e)
{
    struct coverage unforced = reached_without_force(e->inquiry);
    const bool *doubtful = doubtful_blocks(e, &unforced);
    if (!doubtful)
        return;
    struct reachability reach = consult_on_reach(e->inquiry, doubtful);
    update_targets(e);
    vec_each (way, &reach.ways) {
        if (unforced.blocks[way->block] || !way->lead->is_ordinary || is_over_budget(e->inquiry))
            continue;
        pursue(e, trial_of_lead(e->inquiry, way->lead), "to reach more by solving");
        unforced = reached_without_force(e->inquiry);
    }
}

static void close_ledger(struct exploration *e)
{
    const struct kernel *kernel = e->inquiry->subject->kernel;
    if (e->unfinished && (!e->has_finished || e->targets.obligations.count))
        leave_open(e->inquiry->ledger, e->unfinished->gave_up_at, e->unfinished->gave_up);
    close_leads(e->inquiry);
    enter_rulings(e->inquiry);
    update_targets(e);
    const struct obligation *target = e->targets.obligations.items, *end = target + e->targets.obligations.count;
    vec_each (obligation, &e->inquiry->ledger->obligations) {
        if (obligation->state != STATE_PENDING)
            continue;
        bool is_target = target != end && target->kind == obligation->kind && target->site == obligation->site;
        target += is_target;
        if (is_target)
            settle(obligation, STATE_OPEN, obligation->op ? "code that no run could check" : "a path that no run took");
        else if (is_exercised(kernel, obligation, &e->reached))
            settle(obligation, STATE_OPEN, "code that only a forced branch reaches");
        else
            settle(obligation, STATE_TESTED, "no thread of this block gets there");
    }
}

static void investigate(struct inquiry *inquiry)
{
    struct subject *subject = inquiry->subject;
    const struct facts *facts = subject->facts;
    struct exploration e = {.inquiry = inquiry, .reached = no_coverage(subject->kernel)};
    inquiry->checking = prepare_subject(subject);
    e.probing = program_for(subject, TO_PROBE, (struct questions){0});
    subject->wanted_trips = find_wanted_trips(facts);
    e.forks = find_forks(subject, &e.untried_splits);
    update_targets(&e);

    const struct run *first = first_round(&e);
    consult_prover(inquiry);
    update_targets(&e);
    struct trial trial = inquiry->evidence->first_trial = trial_like(inquiry, first);
    trial.context = &e;
    struct plans plans = plan_variants(inquiry, first, e.targets.obligations.count != 0);
    vec_each (plan, &plans)
        if (!is_over_budget(inquiry))
            pursue(&e, plan->trial, plan->purpose);
    /* A race that cramped values hid among their own may show at these. */
    for (size_t i = 0; i < COUNT_OF(inquiry->roomier); i++)
        if (inquiry->roomier[i] && !is_over_budget(inquiry))
            pursue(&e, trial_like(inquiry, inquiry->roomier[i]), "at the values that excused a race");
    search_naturally(&e, trial);
    follow_proof_leads(inquiry);
    search_by_force(&e, trial);
    if (inquiry->proof_options->asked)
        search_by_solving(&e);
    close_ledger(&e);
}

const struct evidence *gather_evidence(const struct facts *facts, const struct launch *launch, unsigned arch,
                                       struct ledger *ledger, bool wants_harmless_races,
                                       const struct proof_options *proof_options)
{
    struct arena *arena = facts->kernel->arena;
    struct subject *subject = arena_new(arena, struct subject);
    *subject = (struct subject){facts, facts->kernel, launch, arch, ledger->agenda};
    struct evidence *evidence = arena_new(arena, struct evidence);
    struct inquiry inquiry = {arena, subject, ledger, evidence, wants_harmless_races, guess_shapes(facts, launch)};
    inquiry.chosen = inquiry.candidates.items;
    evidence->subject = subject;
    evidence->block_from = inquiry.candidates.source;
    inquiry.proof_options = proof_options;
    if (evidence->block_from != BLOCK_INFERRED || !count_in_state(ledger, STATE_PENDING))
        consult_prover(&inquiry);
    if (count_in_state(ledger, STATE_PENDING))
        investigate(&inquiry);
    evidence->first_trial.shape = inquiry.chosen->shape;
    arena_free(&inquiry.scratch);
    return evidence;
}
