#include "analysis/engine/search/inquiry.h"

#include "analysis/engine/run.h"
#include "analysis/engine/search/validity.h"

#include <string.h>

bool is_over_budget(const struct inquiry *inquiry)
{
    /* A run of a warp-specialised pipeline can be neither cut short nor made by fewer threads than its cluster has. */
    enum { PIPELINE_SHARES = 5 };
    uint64_t shares = inquiry->subject->kernel->uses[OP_MBARRIER_INIT] ? PIPELINE_SHARES : 1;
    return inquiry->evidence->steps > shares * KERNEL_STEPS + inquiry->extra_steps +
                                          (uint64_t)STEPS_PER_INSTRUCTION * inquiry->subject->kernel->sites.count;
}

/* As far as the run could tell. */
static bool is_same_assignment(const struct run *made, const struct assignment *b)
{
    const struct assignment *a = &made->trial.assignment;
    return memcmp(a->values, b->values, sizeof a->values) == 0 && a->seed == b->seed && a->grain == b->grain &&
           (a->flag_start == b->flag_start || !made->outcome.reads_flag_start) && a->spans_ctas == b->spans_ctas &&
           a->axis == b->axis && a->far_cta == b->far_cta && a->is_mirrored == b->is_mirrored &&
           a->is_square == b->is_square;
}

/* Whether making the run would only show what this one has shown. */
static bool answers(const struct run *made, const struct trial *wanted)
{
    const struct trial *trial = &made->trial;
    if (trial->program != wanted->program || trial->lead != wanted->lead ||
        trial->added_fences != wanted->added_fences || (trial->yields != wanted->yields && made->outcome.has_contest) ||
        trial->wanted_paths || wanted->wanted_paths ||
        memcmp(&trial->shape, &wanted->shape, sizeof trial->shape) != 0 ||
        !is_same_assignment(made, &wanted->assignment))
        return false;
    return !made->outcome.is_cut_short ||
           (wanted->has_shown_enough && wanted->has_shown_enough(wanted->context, &made->outcome));
}

struct trial in_shape(const struct inquiry *inquiry, struct trial trial, struct shape shape)
{
    const struct inputs *inputs = &inquiry->subject->inputs;
    for (uint32_t i = 0; i < inputs->count; i++) {
        int64_t *number = &trial.assignment.values[i];
        if (inputs->items[i].kind != INPUT_NUMBER || inputs->items[i].is_given)
            continue;
        if (*number == volume(trial.shape.cta))
            *number = volume(shape.cta);
        else if (*number == trial.shape.cta.x)
            *number = shape.cta.x;
    }
    trial.shape = shape;
    return trial;
}

void ready_for_rulings(const struct inquiry *inquiry, struct run *run)
{
    run->confining = find_confining_inputs(inquiry->subject, &run->outcome);
    run->rulings = arena_array(inquiry->arena, const char *, run->outcome.faults.count);
}

struct run *make_run(struct inquiry *inquiry, struct trial trial, const char *purpose)
{
    vec_each (earlier, &inquiry->evidence->runs)
        if (answers(*earlier, &trial))
            return *earlier;
    struct run *run = arena_new(inquiry->arena, struct run);
    *run = (struct run){.trial = trial, .purpose = purpose};
    run->outcome = run_trial(inquiry->subject, &run->trial, &inquiry->scratch);
    ready_for_rulings(inquiry, run);
    run->confirmation = arena_new(inquiry->arena, const struct run *);
    run->trial.has_shown_enough = NULL;
    vec_push(inquiry->arena, &inquiry->evidence->runs, run);
    inquiry->evidence->steps += run->outcome.steps;
    return run;
}

struct trial trial_like(const struct inquiry *inquiry, const struct run *run)
{
    struct trial trial = run->trial;
    if (trial.program->slice.purpose == TO_CONFIRM)
        trial.program = trial.program->slice.questions.only_grid ? inquiry->checking_grid : inquiry->checking;
    return trial;
}
