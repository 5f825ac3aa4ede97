#include "fix/fix.h"

#include "driver/check.h"
#include "fix/repair.h"
#include "fix/save.h"
#include "fix/scratch.h"
#include "reports/format.h"
#include "support/hash.h"

/* A finding to be mended, with its copy in each kernel. */
struct target {
    struct finding *finding;
    complaint_list copies;
};

struct mending {
    struct arena *arena;
    struct bench bench;
    struct boundary boundary;
    VEC(struct target) targets;
    string_list inputs;     /* that have any */
    step_list steps;        /* of all the inputs, in their order */
    VEC(uint32_t) ends;     /* for each input, where its steps end */
    struct recheck outcome; /* with all the steps */
};

static void list_targets(struct mending *mending, struct finding_filter filter)
{
    struct arena *arena = mending->arena;
    struct report *report = mending->bench.report;
    struct map by_cause = {0}, seen = {0};
    vec_each (finding, &report->findings) {
        if (!(*finding)->remedy || (filter.wants && !filter.wants(*finding, filter.context)))
            continue;
        vec_push(arena, &mending->targets, (struct target){*finding});
        *map_slot(arena, &by_cause, (*finding)->cause) = mending->targets.count;
        vec_each (cause, &(*finding)->joined_causes)
            *map_slot(arena, &by_cause, *cause) = mending->targets.count;
    }
    vec_each (copy, &report->unfolded) {
        uint32_t found = map_get(&by_cause, (*copy)->cause);
        const struct source *ptx = (*copy)->place.ptx.source;
        const char *input = ptx->compiled_from;
        bool is_first = found && !(*map_slot(arena, &seen, hash_text(0, input ? input : ptx->path)))++;
        if (is_first && !input)
            vec_push(arena, &report->notices,
                     (struct problem){ptx->path, 0, "a fix must be compiled to be checked, so name the CUDA file"});
        if (is_first && input)
            vec_push(arena, &mending->inputs, input);
        if (!found || !input)
            continue;
        struct target *target = &mending->targets.items[found - 1];
        vec_push(arena, &target->copies, complaint_about(&mending->bench, *copy));
    }
}

static void mend_input(struct mending *mending, const char *input)
{
    struct repair repair = {&mending->bench, &mending->boundary, input, mending->steps};
    repair_start(&repair);
    vec_each (target, &mending->targets)
        repair_mend(&repair, &target->copies);
    repair_finish(&repair);
    mending->steps = repair.steps;
    mending->outcome = repair.standing;
    vec_push(mending->arena, &mending->ends, repair.steps.count);
}

/* Returns whether any edit is in a file that other compilations may read. Naming such a file brings them in. */
static bool add_edited_files(struct mending *mending)
{
    struct arena *arena = mending->arena;
    input_list *inputs = &mending->bench.inputs;
    edit_list edits = edits_of_steps(arena, &mending->steps);
    struct map seen = {0};
    vec_each (input, &mending->inputs)
        *map_slot(arena, &seen, hash_text(0, path_absolute(arena, *input))) = 1;
    bool has_header = false;
    vec_each (edit, &edits) {
        if ((*map_slot(arena, &seen, hash_text(0, edit->source->absolute)))++)
            continue;
        has_header = true;
        if (inputs->count) /* none stands for the whole project */
            vec_push(arena, inputs, (struct input){.path = edit->source->path});
    }
    return has_header;
}

static bool does_no_harm(struct mending *mending, const step_list *steps, const struct recheck *before)
{
    edit_list edits = edits_of_steps(mending->arena, steps);
    struct recheck trial = try_edits(&mending->bench, NULL, &edits);
    bool is_harmless = recheck_compiles(&trial, before);
    vec_each (complaint, &trial.complaints)
        is_harmless &= recheck_has(before, complaint);
    if (is_harmless)
        mending->outcome = trial;
    return is_harmless;
}

/* The search saw one input at a time. If the others suffer, each input's steps are taken or left together. */
static void confirm_with_all_inputs(struct mending *mending)
{
    if (!add_edited_files(mending) && mending->bench.report->file_count == 1)
        return;
    struct recheck before = try_edits(&mending->bench, NULL, &(edit_list){0});
    mending->outcome = before;
    if (does_no_harm(mending, &mending->steps, &before))
        return;
    step_list kept = {0};
    for (uint32_t i = 0, first = 0; i < mending->ends.count; i++) {
        uint32_t count = kept.count;
        for (; first < mending->ends.items[i]; first++)
            vec_push(mending->arena, &kept, mending->steps.items[first]);
        if (kept.count == count || (kept.count < mending->steps.count && does_no_harm(mending, &kept, &before)))
            continue;
        kept.count = count;
        vec_push(mending->arena, &mending->bench.report->notices,
                 (struct problem){mending->inputs.items[i], 0,
                                  "its fixes are withheld, since they harm another file that reads the same source"});
    }
    mending->steps = kept;
}

/* The steps in one kernel were checked together, so each of its findings gets them all. */
static const struct fix *fix_for(const struct mending *mending, const struct target *target)
{
    struct arena *arena = mending->arena;
    struct fix fix = {0};
    vec_each (copy, &target->copies)
        if (recheck_has(&mending->outcome, copy))
            return NULL;
    vec_each (step, &mending->steps) {
        bool is_needed = false;
        vec_each (copy, &target->copies)
            is_needed |= step_serves(step, copy->kernel);
        if (!is_needed)
            continue;
        const char *summary = step->proposal.summary;
        fix.summary = fix.summary ? arena_printf(arena, "%s, and %s", fix.summary, summary) : summary;
        vec_each (edit, &step->proposal.edits)
            vec_push(arena, &fix.edits, *edit);
    }
    return fix.summary && edits_settle(arena, &fix.edits) ? arena_copy(arena, &fix, 1, sizeof fix) : NULL;
}

static void find_fixes(struct report *report, const struct settings *settings, const input_list *inputs,
                       struct finding_filter filter)
{
    struct mending mending = {&report->arena, bench_for(report, settings, inputs),
                              boundary_for(report, settings, inputs)};
    report->sources.overlay = &settings->overlay;
    list_targets(&mending, filter);
    vec_each (input, &mending.inputs)
        mend_input(&mending, *input);
    if (mending.steps.count)
        confirm_with_all_inputs(&mending);
    uint32_t unmended = 0;
    vec_each (target, &mending.targets) {
        target->finding->fix = fix_for(&mending, target);
        unmended += target->copies.count && !target->finding->fix;
    }
    if (unmended)
        vec_push(mending.arena, &report->notices,
                 (struct problem){.message = arena_printf(mending.arena, "no fix passed the check for %s",
                                                          counted(mending.arena, unmended, "finding"))});
    report->edits = edits_of_steps(mending.arena, &mending.steps);
    edits_settle(mending.arena, &report->edits);
    report->sources.overlay = NULL;
}

struct report *check_and_find_fixes(const struct settings *settings, const input_list *inputs,
                                    struct finding_filter filter)
{
    struct arena arena = {0};
    struct scratch_folder scratch;
    int error = scratch_open(&arena, &scratch);
    struct settings own = *settings;
    own.overlay = error ? (struct overlay){0} : (struct overlay){settings->overlay.files, scratch.path};
    struct report *report = check_inputs(&own, inputs->items, inputs->count);
    if (error) {
        const char *message = arena_printf(&report->arena, "no folder to try fixes in: %s", strerror(error));
        vec_push(&report->arena, &report->errors, (struct problem){.message = message});
    } else {
        find_fixes(report, &own, inputs, filter);
        scratch_close(&scratch);
    }
    arena_free(&arena);
    return report;
}

struct report *apply_fixes(struct report *report, const struct settings *settings, const input_list *inputs)
{
    if (!report->edits.count || !save_edits(report))
        return report;
    struct report *now = check_inputs(settings, inputs->items, inputs->count);
    now->earlier = report;
    vec_each (finding, &report->findings)
        if ((*finding)->fix)
            vec_push(&now->arena, &now->fixed, *finding);
    return now;
}
