#include "driver/check.h"

#include "driver/baselines.h"
#include "driver/hosts.h"
#include "driver/inputs/cache.h"
#include "driver/inputs/plan.h"
#include "driver/inputs/progress.h"
#include "driver/pool.h"
#include "driver/status.h"
#include "reports/fingerprint.h"
#include "reports/fold.h"
#include "reports/suppress.h"
#include "support/hash.h"

#include <limits.h>
#include <stdlib.h>

struct run {
    const struct settings *settings;
    struct report *report;
    struct arena *arena; /* the report's */
    struct workshop workshop;
    struct map seen; /* kernels and problems, each of which counts once */
    VEC(struct job) jobs;
    host_source_list host_sources;
};

enum seen_kind { SEEN_KERNEL, SEEN_PROOF, SEEN_PROBLEM };

static bool is_new(struct run *run, enum seen_kind kind, uint64_t hash)
{
    return !(*map_slot(run->arena, &run->seen, hash_number(hash, kind)))++;
}

static void add_problem(struct run *run, problem_list *list, struct problem problem)
{
    if (is_new(run, SEEN_PROBLEM, hash_text(hash_text(problem.line, problem.file), problem.message)))
        vec_push(run->arena, list, problem);
}

static void plan_jobs(struct run *run, const struct input *inputs, uint32_t count)
{
    struct input_plan plan = plan_inputs(run->report, &run->workshop, inputs, count);
    run->host_sources = plan.host_sources;
    vec_each (planned, &plan.inputs)
        vec_push(run->arena, &run->jobs,
                 (struct job){planned->input, run->settings, planned->config, &run->report->sources, &run->workshop});
    progress_expect(run->settings->progress, run->jobs.count);
}

/* After the host code has been read, since the other files may hold launches of its kernels. */
static void narrow_to_focus(struct run *run)
{
    uint32_t kept = 0;
    vec_each (job, &run->jobs) {
        if (strcmp(run->settings->focus, job->input.path) == 0)
            run->jobs.items[kept++] = *job;
        else if (job->input.first_ptx)
            free(job->input.first_ptx->product.bytes);
    }
    run->jobs.count = kept;
}

static void work_on_jobs(struct run *run)
{
    uint32_t count = run->settings->threads ? run->settings->threads : 1;
    struct worker *workers = arena_array(run->arena, struct worker, count);
    run_jobs(run->jobs.items, run->jobs.count, workers, count);
    for (uint32_t i = 0; i < count; i++) {
        arena_free(&workers[i].scratch);
        vec_push(run->arena, &run->report->worker_arenas, workers[i].lasting);
    }
}

static void take_outcome(struct run *run, const struct task_result *outcome)
{
    struct report *report = run->report;
    vec_each (finding, &outcome->findings)
        vec_push(run->arena, &report->unfolded, *finding);
    vec_each (error, &outcome->errors)
        add_problem(run, &report->errors, *error);
    vec_each (notice, &outcome->notices)
        add_problem(run, &report->notices, *notice);
    if (outcome->kernel)
        vec_push(run->arena, &report->kernels, *outcome->kernel);
    if (outcome->dump)
        vec_push(run->arena, &report->dumps, outcome->dump);
}

/* A kernel counts once, under the worst that it has for any architecture. */
static void count_worst(uint32_t *worst, bool is_new, uint32_t *counts, uint32_t present)
{
    if (!is_new && *worst <= present)
        return;
    counts[*worst] -= !is_new;
    *worst = present;
    counts[present]++;
}

/* Namesakes for one architecture are different kernels, as in the modules of a library. */
static void count_kernel(struct run *run, const struct job *job, const struct kernel_report *kernel)
{
    uint64_t key = hash_number(hash_text(hash_text(0, job->input.path), kernel->name), SEEN_KERNEL);
    uint32_t *first_arch = map_slot(run->arena, &run->seen, key);
    uint32_t arch = 1 + ((uint32_t)kernel->arch << CHAR_BIT | (unsigned char)kernel->arch_suffix);
    bool is_new = !*first_arch || (*first_arch == arch && !job->input.compilation);
    *first_arch = *first_arch ? *first_arch : arch;
    run->report->kernel_count += is_new;
    if (!kernel->is_analysed)
        return;
    count_worst(map_slot(run->arena, &run->seen, hash_number(key, SEEN_KERNEL)), is_new, run->report->verdict_counts,
                kernel->verdict);
    count_worst(map_slot(run->arena, &run->seen, hash_number(key, SEEN_PROOF)), is_new, run->report->proof_counts,
                proof_standing(kernel, run->settings->proofs.asked));
}

static void gather_outcomes(struct run *run)
{
    vec_each (job, &run->jobs) {
        vec_each (outcome, &job->outcomes) {
            take_outcome(run, *outcome);
            if ((*outcome)->kernel)
                count_kernel(run, job, (*outcome)->kernel);
        }
    }
}

/* Whoever names what is to be checked takes status 0 to mean that it was. */
static void insist_on_checks(struct run *run)
{
    const string_list *globs = &run->settings->kernels.globs;
    bool *has_matched = arena_array(run->arena, bool, globs->count), has_failure = false;
    vec_each (job, &run->jobs) {
        has_failure |= !job->loaded.texts.count;
        vec_each (outcome, &job->outcomes)
            vec_each (number, &(*outcome)->selectors)
                has_matched[*number] = true;
    }
    problem_list *errors = &run->report->errors;
    if (has_failure && !run->report->kernels.count && !errors->count)
        add_problem(run, errors, (struct problem){.message = "nothing to check: no input that compiles has a kernel"});
    if (run->settings->is_strict && !run->report->kernels.count && !errors->count)
        add_problem(run, errors, (struct problem){.message = "nothing to check: --strict needs a kernel"});
    for (uint32_t i = 0; i < globs->count; i++)
        if (!has_matched[i])
            add_problem(run, errors,
                        (struct problem){
                            .message = arena_printf(run->arena, "no kernel matches --kernel=%s", globs->items[i])});
}

/* Folding comes last, so that a comment or a baseline for one kernel does not hide the same fault in another. */
static void sift_findings(struct run *run)
{
    struct arena *arena = run->arena;
    struct report *report = run->report;
    identify_causes(&report->unfolded);
    finding_list silenced = run->settings->is_strict ? (finding_list){0} : apply_suppressions(arena, &report->unfolded);
    report->silenced = silenced;
    assign_fingerprints(arena, &report->unfolded);
    finding_list fresh = apply_baselines(report, run->settings, run->jobs.items, run->jobs.count);
    report->findings = fold_findings(arena, &fresh);
    report->suppressed_count = fold_findings(arena, &silenced).count;
    if (fresh.count < report->unfolded.count)
        report->baselined_count = fold_findings(arena, &report->unfolded).count - report->findings.count;
    join_by_cure(arena, &report->findings);
}

struct report *check_inputs(const struct settings *settings, const struct input *inputs, uint32_t count)
{
    struct report *report = report_new();
    struct run run = {settings, report, &report->arena};
    report->sources.overlay = &settings->overlay;
    workshop_open(&run.workshop, settings);
    plan_jobs(&run, inputs, count);
    read_hosts(report, run.jobs.items, run.jobs.count, &run.host_sources);
    if (settings->focus)
        narrow_to_focus(&run);
    work_on_jobs(&run);
    workshop_close(&run.workshop);
    gather_outcomes(&run);
    if (settings->selection == SELECTION_NAMED)
        insist_on_checks(&run);
    sift_findings(&run);
    explain_refusals(report, settings);
    return report;
}
