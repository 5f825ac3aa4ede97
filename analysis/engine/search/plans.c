#include "analysis/engine/search/plans.h"

#include "analysis/engine/search/guards.h"
#include "analysis/engine/search/workloads.h"

static void add(struct plans *plans, struct trial trial, const char *purpose)
{
    if (plans->count < MAX_PLANS)
        plans->items[plans->count++] = (struct plan){trial, purpose};
}

static struct trial with_value(struct trial trial, input_set inputs, int64_t number, int64_t step)
{
    for (input_set rest = inputs; rest; rest &= rest - 1, number += step)
        trial.assignment.values[__builtin_ctzll(rest)] = number;
    return trial;
}

/*
 * The inputs that are left in `address(t1) = address(t2)` for two accesses to one array, or that wrap round in it, and
 * those that choose who keeps a merge's new value. A round number may hide a race by sending each thread to its own.
 */
static input_set separating_inputs(const struct subject *subject)
{
    const struct facts *facts = subject->facts;
    const input_set *feeding = subject->inputs.feeding;
    struct map first_accesses = {0};
    input_set set = 0;
    vec_each (access, &facts->accesses) {
        if (!(subject->agenda.checks[op_id(subject->kernel, access->op)] & CHECK_RACES))
            continue;
        uint32_t *first = map_slot(subject->kernel->arena, &first_accesses, access->root);
        *first = *first ? *first : access_id(facts, access) + 1;
        input_set own = feeding[access->address];
        set |= (own ^ feeding[facts->accesses.items[*first - 1].address]) | (own & subject->inputs.wrapped) |
               feeding[choice_by_host(facts, access)];
    }
    return set & free_numbers(&subject->inputs);
}

static input_set bounds_of_merges(const struct subject *subject)
{
    input_set set = 0;
    vec_each (access, &subject->facts->accesses)
        set |= clamping_inputs(subject, access);
    return set & free_numbers(&subject->inputs);
}

/* In `products[j - base]`, with both from memory, a guessed base would send every index out of the array. */
static input_set bases_of_loaded_indices(const struct subject *subject)
{
    input_set set = 0;
    vec_each (access, &subject->facts->accesses) {
        input_set feeding = subject->inputs.feeding[access->address];
        set |= access->space == SPACE_SHARED && feeding & input_bit(DATA_INPUT) ? feeding & subject->inputs.loaded : 0;
    }
    return set & free_numbers(&subject->inputs);
}

/* The numbers that a ticket or a polled count is held against. */
static input_set inputs_of_meetings(const struct subject *subject)
{
    const struct kernel *kernel = subject->kernel;
    input_set set = 0;
    vec_each (value, &kernel->values) {
        for (unsigned side = 0; side < 2 && value->kind >= VALUE_EQ && value->kind <= VALUE_LT_S; side++) {
            const struct op *op = value_op(kernel, value->args[side]);
            const struct access *read = op ? op_access(subject->facts, op) : NULL;
            set |= read && access_is_strong(read) ? subject->inputs.feeding[value->args[!side]] : 0;
        }
    }
    return set & free_numbers(&subject->inputs);
}

/* Blocks meet at a counter. The host passes their number, or the blocks that are not run have already counted. */
static void plan_counters(struct plans *plans, const struct subject *subject, const struct run *first,
                          struct trial trial, bool has_targets)
{
    int64_t ctas = first->outcome.ctas;
    input_set counts = inputs_of_meetings(subject);
    trial = with_value(trial, counts, ctas, 0);
    if (counts)
        add(plans, trial, "with the number of blocks passed in");
    struct dim3 grid = subject->launch->grid;
    const int64_t starts[] = {grid.x ? (int64_t)grid.x * grid.y * grid.z - ctas : 0, ctas, -1};
    for (size_t i = 0; i < COUNT_OF(starts) && (has_targets || first->outcome.approximation & ABANDONED_WAIT); i++) {
        trial.assignment.flag_start = starts[i];
        if (starts[i])
            add(plans, trial, "with the counters at another start");
    }
}

static void plan_workloads(struct plans *plans, const struct subject *subject, const struct run *first,
                           struct trial trial, bool has_targets)
{
    struct trial longer = trial;
    int64_t factor = shortfall_of_rings(&first->outcome, has_targets);
    input_set depths = factor > 1 ? inputs_of_rings(subject) : 0;
    for (input_set rest = depths; rest; rest &= rest - 1) {
        int64_t *depth = &longer.assignment.values[__builtin_ctzll(rest)];
        *depth *= *depth > 0 && *depth < INT32_MAX / factor ? factor : 1;
    }
    if (depths)
        add(plans, longer, "to go round the rings");

    struct trial other_end = trial;
    input_set ends = first->outcome.mbarriers ? 0 : inputs_of_last_stages(subject);
    for (input_set rest = ends; rest; rest &= rest - 1) {
        int64_t *count = &other_end.assignment.values[__builtin_ctzll(rest)];
        *count += *count > 0 && *count < SMALL_NUMBER;
    }
    if (ends)
        add(plans, other_end, "to stop a ring at another stage");

    input_set lengths = inputs_of_last_waits(subject) & (free_numbers(&subject->inputs) | subject->inputs.loaded);
    if (lengths)
        add(plans, with_value(trial, lengths, 0, 0), "with an empty loop");
    if (does_data_skip_waits(subject, &first->outcome))
        add(plans, with_value(trial, input_bit(DATA_INPUT), WITH_ZEROS, 0), "with empty tiles");
}

struct plans plan_variants(const struct inquiry *inquiry, const struct run *first, bool has_targets)
{
    const struct subject *subject = inquiry->subject;
    struct trial trial = trial_like(inquiry, first), variant = trial;
    struct plans plans = {.count = 0};
    if (first->outcome.ctas > 1 && subject->agenda.reads_flags)
        plan_counters(&plans, subject, first, trial, has_targets);

    input_set separating = separating_inputs(subject);
    if (separating)
        add(&plans, with_value(trial, separating, ODD_NUMBER, 0), "with odd offsets");

    /* A block with few rows has none to spare at the odd number. */
    input_set clamping = trial.shape.cta.y > 1 || trial.shape.cta.z > 1 ? bounds_of_merges(subject) : 0;
    if (clamping)
        add(&plans, with_value(trial, clamping, 1, 0), "with all rows but one to spare");

    plan_workloads(&plans, subject, first, trial, has_targets);

    input_set bases = bases_of_loaded_indices(subject);
    if (bases) {
        struct trial from_zero = with_value(trial, bases, 0, 0);
        from_zero.assignment.values[DATA_INPUT] = DEFAULT_DATA_RANGE;
        add(&plans, from_zero, "with loaded indices that start at 0");
    }

    bool has_last = false;
    for (uint32_t axis = 0; axis < 3 && first->outcome.ctas == 1; axis++) {
        uint8_t input = subject->inputs.cta_index[axis];
        uint32_t extent = component_of(subject->launch->grid, axis);
        has_last |= input != NO_INPUT && extent > 1;
        if (input != NO_INPUT && extent > 1)
            variant.assignment.values[input] = extent - 1;
    }
    if (has_last)
        add(&plans, variant, "in the last block");

    bool has_lock = false;
    for (uint32_t op = 0; op < subject->kernel->ops.count; op++)
        has_lock |= subject->agenda.waits.is_lock[op];
    trial.yields = true;
    if (has_lock || subject->agenda.reads_flags)
        add(&plans, trial, "with another winner of the first atomic");
    return plans;
}

/* The distance at which `blockIdx.x % 8` or `blockIdx.x & 7` repeats, or 0. */
static uint32_t period_of(const struct subject *subject, value_id id, uint32_t axis)
{
    enum { LONGEST_PERIOD = 1 << 16 };
    const struct value *value = kernel_value(subject->kernel, id);
    uint8_t input = subject->inputs.cta_index[axis];
    if (!value_is_operation(value) || input == NO_INPUT || subject->inputs.feeding[id] != input_bit(input) ||
        depends_on(subject->facts, id) & IN_CTA)
        return 0;
    const struct value *operand = kernel_value(subject->kernel, value->args[1]);
    /* A compiler makes `x - x / c * c` of a remainder by a constant. */
    if (value->kind == VALUE_SUB && operand->kind == VALUE_MUL)
        operand = kernel_value(subject->kernel, operand->args[1]);
    else if (value->kind != VALUE_AND && value->kind != VALUE_REM_U && value->kind != VALUE_REM_S)
        return 0;
    if (operand->kind != VALUE_CONSTANT || operand->number >= LONGEST_PERIOD)
        return 0;
    if (value->kind != VALUE_AND)
        return (uint32_t)operand->number;
    bool is_scaled = kernel_value(subject->kernel, value->args[0])->kind != VALUE_SPECIAL && operand->number;
    return (uint32_t)(operand->number >> (is_scaled ? __builtin_ctzll(operand->number) : 0)) + 1;
}

static void plan_far_ctas(struct plans *plans, const struct subject *subject, struct trial trial)
{
    uint32_t axis = trial.assignment.axis, given = component_of(subject->launch->grid, axis), longest = 0;
    for (value_id id = 0; id < subject->kernel->values.count; id++) {
        uint32_t period = trial.program->slice.values[id] ? period_of(subject, id, axis) : 0;
        longest = period > longest && (!given || period < given) ? period : longest;
    }
    trial.assignment.far_cta = longest;
    if (longest > 1)
        add(plans, trial, "by two blocks whose indices wrap to the same");
    trial.assignment.far_cta = given - 1;
    if (given > 2)
        add(plans, trial, "by the first block and the last");
}

static axis_set axes_of_meetings(const struct subject *subject)
{
    axis_set axes = subject->agenda.reads_flags ? subject->agenda.cta_axes : 0;
    for (uint32_t op = 0; op < subject->kernel->ops.count; op++)
        axes |= subject->agenda.meeting_axes[op];
    return axes;
}

struct plans plan_meetings(struct inquiry *inquiry, const struct run *run)
{
    const struct subject *subject = inquiry->subject;
    struct plans plans = {.count = 0};
    axis_set axes = axes_of_meetings(subject);
    if (!axes || volume(run->trial.shape.cluster) > 1)
        return plans;
    if (!inquiry->checking_grid)
        inquiry->checking_grid = program_for(subject, TO_CHECK, (struct questions){.only_grid = true});
    struct trial trial = trial_like(inquiry, run);
    trial.program = inquiry->checking_grid;
    trial.assignment.spans_ctas = true;
    for (uint32_t axis = 0; axis < 3; axis++) {
        bool was_run = run->trial.assignment.spans_ctas && run->trial.assignment.axis == axis;
        /* Blocks that wait for one another do so along one axis, and need not suit a start along another. */
        if (!(axes >> axis & 1) || (run->trial.assignment.spans_ctas && !was_run))
            continue;
        trial.assignment.axis = axis;
        if (!was_run)
            add(&plans, trial, "by neighbouring blocks");
        if (!subject->agenda.reads_flags)
            plan_far_ctas(&plans, subject, trial);
    }
    trial.assignment.axis = 0;
    trial.assignment.far_cta = 1;
    trial.assignment.is_mirrored = true;
    if (subject->agenda.mirrors_ctas && !run->trial.assignment.spans_ctas)
        add(&plans, trial, "by two blocks with their indices swapped");
    return plans;
}
