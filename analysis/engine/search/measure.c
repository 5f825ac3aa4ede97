#include "analysis/engine/search/measure.h"

#include "analysis/engine/run.h"
#include "analysis/engine/search/input_search.h"

static struct targets all_accesses(const struct subject *subject)
{
    struct targets targets = {.paths = arena_array(subject->kernel->arena, uint32_t, subject->kernel->cfg.count)};
    vec_each (access, &subject->facts->accesses)
        vec_push(subject->kernel->arena, &targets.obligations,
                 (struct obligation){.kind = OBLIGATION_PLACE, .op = access->op, .block = access->op->block});
    return without_bypasses(subject->kernel, targets);
}

struct measurement measure_accesses(const struct evidence *evidence)
{
    const struct kernel *kernel = evidence->subject->kernel;
    struct subject *subject = arena_copy(kernel->arena, evidence->subject, 1, sizeof *subject);
    subject->agenda.checks = arena_copy(kernel->arena, subject->agenda.checks, kernel->ops.count, sizeof(check_set));
    vec_each (access, &subject->facts->accesses)
        subject->agenda.checks[op_id(kernel, access->op)] |= MEASURE;
    struct trial trial = {.program = prepare_subject(subject), .shape = evidence->first_trial.shape};
    subject->wanted_trips = find_wanted_trips(subject->facts);
    trial.assignment = default_assignment(&subject->inputs, trial.shape);

    uint32_t splits = 0;
    uint64_t steps = 0;
    struct arena scratch = {0};
    struct targets targets = all_accesses(subject);
    struct goals goals = {&targets, find_forks(subject, &splits), NO_SPLIT};
    const struct program *probing = program_for(subject, TO_PROBE, (struct questions){0});
    search_inputs(subject, probing, trial.shape, &goals, &trial.assignment, &scratch, &steps);
    const struct traffic *traffic = run_trial(subject, &trial, &scratch).traffic;
    arena_free(&scratch);
    return (struct measurement){subject, trial, traffic};
}
