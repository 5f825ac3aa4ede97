/* Checks one function, under all that the user has said about it. */
#include "driver/job.h"

#include "analysis/dump_search.h"
#include "analysis/launch/site_text.h"
#include "driver/exclusion.h"
#include "driver/hosts.h"
#include "driver/parameter_names.h"
#include "reports/collect.h"
#include "support/clock.h"

#include <stdlib.h>

static void obey_comments(struct worker *worker, struct tuning *tuning, const struct source *source, uint32_t line,
                          struct task_result *outcome)
{
    comment_list comments = comments_governing(&source->comments.launches, line);
    vec_each (comment, &comments) {
        struct tuning said = {0};
        const char *error = tuning_read_comment(&worker->scratch, &said, comment->body);
        if (error) {
            const char *message = arena_printf(&worker->lasting, "in this launch comment, %s", error);
            vec_push(&worker->lasting, &outcome->errors,
                     (struct problem){source->path, comment->position.line, message});
        } else {
            tuning_override(&worker->scratch, tuning, &said);
        }
    }
}

static struct frame source_frame(const struct batch *batch, const struct function *function)
{
    return batch->locator.files.count ? frame_of_function(&batch->locator, function) : (struct frame){0};
}

static void obey_launch_comments(struct worker *worker, struct tuning *tuning, const struct batch *batch,
                                 const struct function *function, struct task_result *outcome)
{
    struct frame frame = source_frame(batch, function);
    if (frame.source && !frame.is_stale)
        obey_comments(worker, tuning, frame.source, frame.line, outcome);
    struct listing *listing = batch->locator.listing;
    if (listing->source->comments.launches.count)
        obey_comments(worker, tuning, listing->source, lines_position(listing_lines(listing), function->offset).line,
                      outcome);
}

static void resolve_names(struct worker *worker, const struct batch *batch, const struct function *function,
                          struct launch *launch, struct task_result *outcome)
{
    struct frame frame = source_frame(batch, function);
    const char *name = number_parameters(&worker->scratch, function, frame, launch);
    if (!name)
        return;
    const char *message = arena_printf(
        &worker->lasting, "what is said of '%s' is ignored for a kernel whose source shows no such parameter", name);
    vec_push(&worker->lasting, &outcome->notices, (struct problem){batch->job->input.path, 0, message});
}

/* From the most general voice to the most particular, and the command line last. */
static struct tuning tuning_for(struct worker *worker, const struct batch *batch, const struct function *function,
                                struct task_result *outcome)
{
    const struct config *config = batch->job->config;
    struct tuning tuning = {.launch = *batch->launch};
    tuning_override(&worker->scratch, &tuning, &config->preferences.tuning);

    if (!batch->job->settings->is_strict)
        obey_launch_comments(worker, &tuning, batch, function, outcome);
    glob_numbers sections = kernel_globs_matching(&worker->scratch, &config->kernels, function->name);
    vec_each (section, &sections)
        tuning_override(&worker->scratch, &tuning, &config->kernel_tunings.items[*section]);
    tuning_override(&worker->scratch, &tuning, &batch->job->settings->preferences.tuning);
    if (function->is_entry && tuning.launch.promise_count)
        resolve_names(worker, batch, function, &tuning.launch, outcome);
    return tuning;
}

void apply_preferences(const struct config *config, const struct tuning *tuning, finding_list *findings)
{
    rule_set enabled = findings->count ? tuning_lint_options(tuning).rules : 0;
    uint32_t kept = 0;
    vec_each (item, findings) {
        struct finding *finding = *item;
        if (finding->rule != &rule_syntax) { /* it decides the exit status, so it is always shown */
            if (!(enabled & rule_bit(finding->rule)) || is_excluded_finding(config, finding))
                continue;
            enum level chosen = tuning->levels[rule_index(finding->rule)];
            finding->level = chosen == LEVEL_OFF ? finding->level : chosen;
        }
        finding->fails_run = level_fails(finding->level, config->effective.fail_on);
        findings->items[kept++] = finding;
    }
    findings->count = kept;
}

static struct kernel_report *report_kernel(struct worker *worker, const struct batch *batch,
                                           const struct function *function, const struct lint_result *result,
                                           const struct tuning *tuning)
{
    struct lint_options options = tuning_lint_options(tuning);
    struct kernel_report *kernel = collect_kernel(&worker->lasting, &batch->locator, function, result, &options);
    if (tuning->arch)
        kernel->arch_suffix = tuning->arch_suffix;
    return kernel;
}

static struct lint_options options_for(struct worker *worker, const struct batch *batch,
                                       const struct function *function, const struct tuning *tuning)
{
    struct lint_options options = tuning_lint_options(tuning);
    options.proofs = batch->job->settings->proofs;
    options.sites = sites_of_kernel(&worker->scratch, batch->job, function);
    return options;
}

static void lint(struct worker *worker, const struct batch *batch, const struct function *function,
                 struct task_result *outcome)
{
    struct tuning tuning = tuning_for(worker, batch, function, outcome);
    struct lint_options options = options_for(worker, batch, function, &tuning);
    double start = clock_seconds();
    struct lint_result result = lint_function(&worker->scratch, batch->module, function, &options);
    if (function->is_entry) {
        struct kernel_report *kernel = report_kernel(worker, batch, function, &result, &tuning);
        kernel->seconds = clock_seconds() - start;
        kernel->launches = options.sites;
        outcome->kernel = kernel;
    }
    outcome->checked = collect_checked(&worker->lasting, &batch->locator, function, options.rules);
    outcome->findings = collect_verdict(&worker->lasting, &batch->locator, function, &result);
    apply_preferences(batch->job->config, &tuning, &outcome->findings);
    if (function->is_entry && outcome->findings.count)
        name_parameters(&worker->lasting, function, frame_of_function(&batch->locator, function), &outcome->findings);
}

static const char *dump(struct worker *worker, const struct batch *batch, const struct function *function,
                        struct task_result *outcome)
{
    struct buffer buffer = {0};
    FILE *stream = buffer_stream_open(&buffer);
    const struct lines *lines = listing_lines(batch->locator.listing);
    enum dump_kind kind = batch->job->settings->dump;
    if (kind == DUMP_OBLIGATIONS || kind == DUMP_RUNS) {
        struct tuning tuning = tuning_for(worker, batch, function, outcome);
        struct lint_options options = options_for(worker, batch, function, &tuning);
        struct lint_result result = lint_function(&worker->scratch, batch->module, function, &options);
        (kind == DUMP_RUNS ? dump_runs : dump_obligations)(stream, &result, lines);
    } else if (kind == DUMP_LAUNCHES) {
        struct launch_sites sites = sites_of_kernel(&worker->scratch, batch->job, function);
        dump_launches(stream, &worker->scratch, function, &sites);
    } else {
        dump_function(stream, &worker->scratch, batch->module, function, lines, kind);
    }
    buffer_stream_close(stream);
    const char *text = arena_strndup(&worker->lasting, buffer.bytes, buffer.length);
    free(buffer.bytes);
    return text;
}

void run_task(struct worker *worker, const struct batch *batch, uint32_t index)
{
    const struct job *job = batch->job;
    const struct function *function = batch->functions.items[index];
    struct task_result *outcome = &batch->outcomes[index];
    glob_numbers selectors = kernel_globs_matching(&worker->scratch, &job->settings->kernels, function->name);
    vec_each (number, &selectors)
        vec_push(&worker->lasting, &outcome->selectors, *number);
    if (selectors.count || !job->settings->kernels.globs.count) {
        switch (job->settings->task) {
        case TASK_LINT: lint(worker, batch, function, outcome); break;
        case TASK_DUMP: outcome->dump = dump(worker, batch, function, outcome); break;
        case TASK_PARSE:
            outcome->kernel = report_kernel(worker, batch, function, NULL, &job->config->effective.tuning);
            break;
        }
    }
    arena_reset(&worker->scratch);
}
