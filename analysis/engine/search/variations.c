#include "analysis/engine/search/variations.h"

#include "analysis/engine/search/guards.h"
#include "analysis/engine/search/validity.h"

#include <string.h>

static struct trial accused_trial(const struct retest *retest)
{
    return trial_like(retest->inquiry, retest->accused);
}

static bool has_charge_of(const struct retest *retest, enum fault_kind kind)
{
    vec_each (charge, &retest->charges)
        if (!charge->assumption && charge->fault.kind == kind)
            return true;
    return false;
}

/* The numbers that a host could choose so as to avoid a standing charge: all, or only those that place its bytes. */
static input_set open_inputs(const struct retest *retest, bool only_placing)
{
    const struct subject *subject = retest->inquiry->subject;
    input_set set = 0;
    for (uint32_t i = 0; i < retest->charges.count; i++)
        if (!retest->charges.items[i].assumption)
            set |= retest->excusing[i] &
                   (only_placing ? placing_inputs(subject, &retest->charges.items[i].fault) : UINT64_MAX);
    return set & free_numbers(&subject->inputs);
}

static input_set global_pitches(const struct retest *retest)
{
    return has_charge_of(retest, FAULT_GLOBAL_RACE) ? open_inputs(retest, true) : 0;
}

/* Global memory has room for pitches so large and so unrelated that only a race which needs none of them is left. */
static struct trial with_unrelated_pitches(const struct retest *retest)
{
    enum { LEAST = 1 << 18, ALIGNMENT = 16 };
    struct trial trial = accused_trial(retest);
    for (input_set rest = global_pitches(retest); rest; rest &= rest - 1) {
        uint32_t input = (uint32_t)__builtin_ctzll(rest);
        trial.assignment.values[input] = LEAST + (int64_t)(scramble(input + 1) % LEAST / ALIGNMENT * ALIGNMENT);
    }
    return trial;
}

/* A shape that the code gives far less reason for is not as good a guess as one that fits, however clean it runs. */
static bool is_far_less_likely(const struct candidate *candidate, const struct candidate *chosen)
{
    return volume(candidate->shape.cluster) > volume(chosen->shape.cluster) ||
           (candidate->score < chosen->score - CLEAR_LEAD && candidate->plausibility == PLAUSIBLE);
}

/*
 * A kernel that reads `blockIdx` is not plausibly one block. But one that reads several axes may have one block along
 * some of them, unless its blocks store different values to a place that leaves out just that axis.
 */
static void try_other_axes(struct retest *retest)
{
    const struct subject *subject = retest->inquiry->subject;
    struct trial trial = with_unrelated_pitches(retest);
    uint32_t accused = trial.assignment.axis;
    input_set stored_by = 0;
    bool are_duplicates = true;
    vec_each (charge, &retest->charges)
        are_duplicates &= !is_across_ctas(&charge->fault) || !is_between_writes(&charge->fault) ||
                          charge->fault.race.harm != HARM_DIFFERENT;
    vec_each (charge, &retest->charges)
        vec_each (store, &subject->facts->accesses)
            if (store->kind == ACCESS_WRITE && store->root == charge->fault.root && is_across_ctas(&charge->fault))
                stored_by |= subject->inputs.feeding[store->address];
    uint8_t index = subject->inputs.cta_index[accused];
    if (!trial.assignment.spans_ctas || subject->launch->grid.x || subject->agenda.reads_flags ||
        !(are_duplicates || (index != NO_INPUT && stored_by & input_bit(index))))
        return;
    trial.assignment.far_cta = 0;
    for (trial.assignment.axis = 0; trial.assignment.axis < 3; trial.assignment.axis++)
        if (trial.assignment.axis != accused && subject->agenda.cta_axes >> trial.assignment.axis & 1)
            retest_with(retest, trial, (struct variation){retest, .turns_grid = true});
}

/* A kernel that takes its pitch from `gridDim.x`, and its row from `blockIdx.y`, may be meant for a square. */
static void try_square_grid(struct retest *retest)
{
    const struct subject *subject = retest->inquiry->subject;
    const struct inputs *inputs = &subject->inputs;
    struct trial trial = with_unrelated_pitches(retest);
    if (!subject->agenda.mirrors_ctas || subject->launch->grid.x || !trial.assignment.spans_ctas ||
        (inputs->grid_size[0] == NO_INPUT) == (inputs->grid_size[1] == NO_INPUT))
        return;
    trial.assignment.is_square = true;
    retest_with(retest, trial, (struct variation){retest, .turns_grid = true});
}

void retest_in_other_shapes(struct retest *retest)
{
    struct inquiry *inquiry = retest->inquiry;
    uint32_t fewest = retest->accused->outcome.faults.count;
    uint64_t last_step = inquiry->evidence->steps + KERNEL_STEPS / 3 + inquiry->extra_steps / 2;
    try_square_grid(retest);
    if (!retest->accused->trial.assignment.is_mirrored)
        try_other_axes(retest);
    bool are_all_global = true;
    vec_each (charge, &retest->charges) {
        are_all_global &= charge->assumption || charge->fault.kind == FAULT_GLOBAL_RACE;
        /* Rows of threads that all do the same may be meant as one row. */
        struct shape shape = retest->accused->trial.shape;
        if (charge->fault.kind == FAULT_GLOBAL_RACE && charge->fault.race.across_rows &&
            !charge->fault.race.across_ctas)
            guess_one_row(&inquiry->candidates, shape);
    }
    vec_each (candidate, &inquiry->candidates) {
        if (candidate == inquiry->chosen || inquiry->evidence->steps > last_step ||
            (!retest->violations && is_far_less_likely(candidate, inquiry->chosen)))
            continue;
        struct trial trial = in_shape(inquiry, are_all_global ? with_unrelated_pitches(retest) : accused_trial(retest),
                                      candidate->shape);
        const struct run *other = retest_with(retest, trial, (struct variation){retest, 0, candidate});
        if (other && violations_of(&other->outcome) <= retest->violations && other->outcome.faults.count < fewest) {
            fewest = other->outcome.faults.count;
            retest->better = candidate;
        }
    }
}

/* Each input in turn is `growth` times the one before, as offsets into one buffer are. */
static void try_value(struct retest *retest, input_set inputs, int64_t number, int64_t growth)
{
    enum { LARGEST_NUMBER = 1 << 16 };
    struct trial trial = accused_trial(retest);
    bool differs = false;
    for (input_set rest = inputs; rest; rest &= rest - 1) {
        int64_t *value = &trial.assignment.values[__builtin_ctzll(rest)];
        differs |= *value != number;
        *value = number;
        number = number * growth < LARGEST_NUMBER ? number * growth : number;
    }
    if (differs)
        retest_with(retest, trial, (struct variation){retest, inputs});
}

static void try_unrelated_values(struct retest *retest)
{
    if (global_pitches(retest))
        retest_with(retest, with_unrelated_pitches(retest), (struct variation){retest, global_pitches(retest)});
}

/* A host passes sizes that suit its launch: the block's extents, something comfortably large, or a small offset. */
void retest_with_likeliest_sizes(struct retest *retest)
{
    try_unrelated_values(retest);
    try_value(retest, open_inputs(retest, false), retest->accused->trial.shape.cta.x, 1);
    try_value(retest, open_inputs(retest, true), SMALL_NUMBER, 1);
}

static void try_each_alone(struct retest *retest, input_set inputs)
{
    enum { MAX_TRIED_ALONE = 4 };
    bool are_few = __builtin_popcountll(inputs) <= MAX_TRIED_ALONE;
    for (input_set rest = inputs; rest; rest &= rest - 1) {
        if (are_few || retest->accused->trial.assignment.values[__builtin_ctzll(rest)] <= 1)
            try_value(retest, rest & (0 - rest), SMALL_NUMBER, 1);
        if (are_few)
            try_value(retest, rest & (0 - rest), LARGE_PITCH, 1);
    }
}

/* Rows that run into one another need a pitch that is larger than their count, and not just as large. */
static void try_wider_pitches(struct retest *retest)
{
    enum { WIDENING = 4 };
    const struct run *roomier = retest->inquiry->roomier[0];
    input_set pitches = 0;
    vec_each (charge, &retest->charges)
        if (!charge->assumption && is_collision(&charge->fault))
            pitches |= placing_inputs(retest->inquiry->subject, &charge->fault) & open_inputs(retest, true);
    struct trial trial = accused_trial(retest);
    for (input_set rest = pitches; rest; rest &= rest - 1) {
        int64_t *pitch = &trial.assignment.values[__builtin_ctzll(rest)];
        int64_t wider = *pitch > 0 && *pitch < LARGE_PITCH ? WIDENING * *pitch : *pitch;
        int64_t known = roomier ? roomier->trial.assignment.values[__builtin_ctzll(rest)] : 0;
        wider = known > wider ? known : wider;
        pitches &= wider == *pitch ? ~(rest & (0 - rest)) : UINT64_MAX;
        *pitch = wider;
    }
    if (pitches)
        retest_with(retest, trial, (struct variation){retest, pitches});
}

/* Values that crowd an array break the assumption for every race that they place in it. */
static bool is_in_crowded_array(const struct retest *retest, const struct fault *fault)
{
    const struct assignment *own = &retest->accused->trial.assignment;
    if (!is_plain_race(fault) || !(fault->origin & fault->race.other_origin & FROM_INPUT))
        return false;
    vec_each (charge, &retest->charges)
        if (charge->assumption == ASSUME_HOST_SIZED_LAYOUT && is_race(&charge->fault) &&
            charge->fault.root == fault->root)
            return true;
    vec_each (excused, &retest->inquiry->evidence->excused)
        if (excused->assumption == ASSUME_HOST_SIZED_LAYOUT && is_race(&excused->fault) &&
            excused->fault.root == fault->root &&
            memcmp(excused->trial->assignment.values, own->values, sizeof own->values) == 0)
            return true;
    return false;
}

void retest_with_other_sizes(struct retest *retest)
{
    const struct subject *subject = retest->inquiry->subject;
    struct dim3 cta = retest->accused->trial.shape.cta;
    /* Whether a ring hangs at a large round length decides what a short one is worth. */
    vec_each (charge, &retest->charges)
        if (!charge->assumption && is_mbarrier_hang(&charge->fault))
            try_value(retest, open_inputs(retest, false), LARGE_PITCH, 1);
    retest_with_likeliest_sizes(retest);
    try_wider_pitches(retest);
    try_value(retest, open_inputs(retest, false), LARGE_PITCH, 1);
    try_value(retest, open_inputs(retest, false), cta.y > 1 ? cta.y : cta.x / 2, 1);
    if (has_charge_of(retest, FAULT_UNWRITTEN))
        try_value(retest, open_inputs(retest, false), 1, 1);
    if (volume(cta) != cta.x)
        try_value(retest, open_inputs(retest, false), volume(cta), 1);
    try_value(retest, open_inputs(retest, true) & subject->inputs.wrapped, ODD_NUMBER, 1);
    input_set placing = open_inputs(retest, true);
    if (__builtin_popcountll(placing) > 1) {
        try_value(retest, placing, volume(cta), 4);
        try_each_alone(retest, placing);
    }
    vec_each (charge, &retest->charges)
        if (!charge->assumption && !is_over_budget(retest->inquiry) &&
            delicate_inputs(subject, &charge->fault) & retest->excusing[charge - retest->charges.items] &
                ~charge->outlasted)
            charge->assumption = retest->assumption;
    vec_each (charge, &retest->charges)
        if (!charge->assumption && is_in_crowded_array(retest, &charge->fault))
            charge->assumption = retest->assumption;
}

void retest_with_switches_on(struct retest *retest)
{
    bool hangs = false;
    vec_each (charge, &retest->charges)
        hangs |= !charge->assumption && family_of(&charge->fault) == FAMILY_COUNT;
    struct trial trial = accused_trial(retest);
    input_set turned = hangs ? turn_switches_on(&retest->inquiry->subject->inputs, &trial.assignment) : 0;
    if (turned)
        retest_with(retest, trial, (struct variation){retest, turned});
}

static bool may_outgrow_row(const struct subject *subject, const struct fault *fault)
{
    bool is_in_one_row = fault->kind == FAULT_GLOBAL_RACE && !fault->race.across_ctas && is_between_writes(fault) &&
                         fault->race.other_access->address != fault->access->address && !fault->race.across_rows;
    return !is_in_one_row && placing_inputs(subject, fault) & free_numbers(&subject->inputs);
}

/* A race at a loaded index must not hang on lucky data, or on an index that outgrows its guessed row. */
void retest_with_other_data(struct retest *retest)
{
    enum { NARROW_RANGE = 16, WITHIN_ANY_ROW = 2 };
    const struct subject *subject = retest->inquiry->subject;
    for (int64_t range = NARROW_RANGE; range; range = range == NARROW_RANGE ? WITHIN_ANY_ROW : 0) {
        bool is_due = false;
        vec_each (charge, &retest->charges)
            is_due |= !charge->assumption && is_race(&charge->fault) && either_origin(&charge->fault) & FROM_DATA &&
                      (range == NARROW_RANGE || may_outgrow_row(subject, &charge->fault));
        struct trial trial = accused_trial(retest);
        trial.assignment.seed = scramble(trial.assignment.seed + 1);
        trial.assignment.values[DATA_INPUT] = range;
        /* An offset that the whole block loads may be subtracted from these indices. */
        for (input_set rest = subject->inputs.loaded & open_inputs(retest, true); rest; rest &= rest - 1)
            trial.assignment.values[__builtin_ctzll(rest)] = 0;
        if (is_due)
            retest_with(retest, trial, (struct variation){retest, input_bit(DATA_INPUT)});
    }
}

/* Only a counter that goes down can start above zero. */
static bool may_count_down(const struct subject *subject)
{
    vec_each (access, &subject->facts->accesses) {
        if (access->kind != ACCESS_ATOMIC || access->space == SPACE_SHARED || !access->data.count)
            continue;
        const struct value *step = kernel_value(subject->kernel, access->data.items[0]);
        enum mode mode = access->op->mnemonic->mode;
        if (mode == MODE_DEC || (mode == MODE_CAS && step->kind != VALUE_CONSTANT) ||
            (mode == MODE_ADD && step->kind == VALUE_CONSTANT && sign_extend(step->number, step->bits) < 0))
            return true;
    }
    return false;
}

/* A wait may have fallen through, or a countdown ended early, only because its word started at the wrong value. */
void retest_with_other_starts(struct retest *retest)
{
    const struct subject *subject = retest->inquiry->subject;
    int64_t ctas = retest->accused->outcome.ctas;
    const int64_t starts[] = {0, -1, 1, ctas - 1, ctas};
    struct trial trial = accused_trial(retest);
    for (size_t i = 0; i < COUNT_OF(starts) && subject->agenda.reads_flags; i++) {
        trial.assignment.flag_start = starts[i];
        if (starts[i] != retest->accused->trial.assignment.flag_start && (starts[i] <= 0 || may_count_down(subject)))
            retest_with(retest, trial, (struct variation){retest, .moves_flags = true});
    }
}

/* A flag is a word that some thread goes by. */
static bool uses_flags(const struct inquiry *inquiry)
{
    vec_each (access, &inquiry->subject->facts->accesses)
        if (access_is_strong(access) && access->op->results.count &&
            inquiry->checking->slice.values[access->op->results.first])
            return true;
    return false;
}

/* A stale line in L1 is what an acquire guards against. Stores, and loads that bypass L1, get by without one. */
static bool needs_no_acquire(const struct access *access)
{
    if (access->kind == ACCESS_WRITE)
        return access->space == SPACE_GLOBAL;
    return access->kind == ACCESS_READ &&
           (access->order == ORDER_VOLATILE || mnemonic_has(access->op->mnemonic, MOD_BYPASS_L1));
}

/* This also tells the rules which fences a race is for want of. */
void retest_with_fences(struct retest *retest)
{
    static const uint32_t remedies[] = {RELEASE_FENCE | ACQUIRE_FENCE, RELEASE_FENCE, ACQUIRE_FENCE};
    bool is_worth_trying = uses_flags(retest->inquiry);
    for (size_t i = 0; i < COUNT_OF(remedies) && is_worth_trying && !is_over_budget(retest->inquiry); i++) {
        struct trial trial = retest->accused->trial;
        trial.added_fences = remedies[i];
        const struct run *fenced = NULL;
        is_worth_trying = i != 0;
        vec_each (charge, &retest->charges) {
            if (charge->assumption || !is_plain_race(&charge->fault))
                continue;
            fenced = fenced ? fenced : make_run(retest->inquiry, trial, "with fences added");
            if (recurrence(&fenced->outcome, &charge->fault))
                continue;
            charge->missing_fences = remedies[i];
            if (remedies[i] == ACQUIRE_FENCE && needs_no_acquire(charge->fault.access))
                charge->assumption = retest->assumption;
            is_worth_trying = true;
        }
    }
}
