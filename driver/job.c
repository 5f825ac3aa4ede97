#include "driver/job.h"

#include "driver/inputs/load.h"
#include "grammar/parse.h"
#include "reports/collect.h"
#include "reports/staleness.h"
#include "reports/suppress.h"

#include <stdatomic.h>
#include <stdlib.h>

/* Smaller parts of a dump would not repay a parser of their own. */
enum { LEAST_PART_BYTES = 256 << 10 };

struct open_text {
    const struct ptx_text *origin;
    struct listing listing;
    finding_list notes;  /* about its comments */
    atomic_uint holders; /* each part until it is parsed, and each batch */
};

static struct task_result *add_outcomes(struct worker *worker, outcome_list *list, uint32_t count)
{
    struct task_result *outcomes = arena_array(&worker->lasting, struct task_result, count);
    for (uint32_t i = 0; i < count; i++)
        vec_push(&worker->lasting, list, &outcomes[i]);
    return outcomes;
}

static void add_findings(struct worker *worker, const struct job *job, outcome_list *list, finding_list findings)
{
    apply_preferences(job->config, &job->config->effective.tuning, &findings);
    if (findings.count)
        add_outcomes(worker, list, 1)->findings = findings;
}

/* A comment can be called unused only if all the code was checked, and comments were obeyed. */
static bool checks_everything(const struct job *job)
{
    return job->settings->task == TASK_LINT && !job->settings->kernels.globs.count && !job->settings->is_strict;
}

static rule_set enabled_rules(const struct job *job)
{
    return tuning_lint_options(&job->config->effective.tuning).rules;
}

static void open_text(struct worker *worker, struct job *job, const struct ptx_text *origin)
{
    struct open_text *text = arena_new(&worker->lasting, struct open_text);
    struct span content = span_without_bom((struct span){origin->buffer.bytes, origin->buffer.length});
    text->origin = origin;
    listing_open(&text->listing, &worker->lasting, origin->name, origin->absolute, content);
    text->listing.source->compiled_from = job->input.compilation ? job->input.path : NULL;
    if (checks_everything(job))
        doubt_ptx_comments(&worker->lasting, &text->listing, enabled_rules(job), &text->notes);
    uint32_t earlier = job->parts.count;
    size_t start = 0;
    do {
        size_t end = part_end(content.start, content.length, start + LEAST_PART_BYTES);
        vec_push(&worker->lasting, &job->parts, (struct part){job, text, start, end});
        start = end;
    } while (start < content.length);
    atomic_init(&text->holders, job->parts.count - earlier);
}

void job_load(struct worker *worker, struct job *job)
{
    job->loaded = input_load(&worker->lasting, job->workshop, &job->input);
    *add_outcomes(worker, &job->outcomes, 1) =
        (struct task_result){.errors = job->loaded.errors, .notices = job->loaded.notices};
    vec_each (origin, &job->loaded.texts)
        open_text(worker, job, origin);
}

static void release_text(struct open_text *text)
{
    if (atomic_fetch_sub(&text->holders, 1) > 1)
        return;
    listing_close(&text->listing);
    free(text->origin->buffer.bytes);
}

static bool has_task(const struct job *job, const struct function *function)
{
    if (!function->has_body || function->is_broken)
        return false;
    return job->settings->task == TASK_PARSE ? function->is_entry : lint_applies_to(function);
}

static void bind_files(struct worker *worker, struct part *part, struct batch *batch)
{
    const struct job *job = part->job;
    vec_each (file, &batch->module->files) {
        struct source_name found = source_find(&worker->scratch, job->sources, &job->config->effective.search,
                                               batch->text->origin->folder, file->path);
        found.name = arena_strdup(&worker->lasting, found.name);
        locator_bind(&batch->locator, &batch->module->arena, file->number, found);
    }
    problem_list notices = {0};
    if (!job->input.compilation)
        mark_stale_sources(&worker->lasting, &batch->locator, input_is_stdin(&job->input) ? NULL : job->input.path,
                           &notices);
    if (notices.count)
        add_outcomes(worker, &part->outcomes, 1)->notices = notices;
}

/* The batch lives in its module's arena. */
static struct batch *make_batch(struct worker *worker, struct part *part, struct module *module)
{
    const struct job *job = part->job;
    struct open_text *text = part->text;
    atomic_fetch_add(&text->holders, 1);
    struct batch *batch = arena_new(&module->arena, struct batch);
    *batch = (struct batch){job, text, module, &text->origin->launch, {&text->listing, module}};
    if (job->settings->task == TASK_LINT)
        bind_files(worker, part, batch);

    finding_list findings = {0};
    collect_syntax_errors(&worker->lasting, &batch->locator, &findings);
    part->has_content |= findings.count > 0;
    part->has_version |= module->version > 0;
    add_findings(worker, job, &part->outcomes, findings);

    vec_each (function, &module->functions) {
        part->has_content |= (*function)->has_body;
        if (has_task(job, *function))
            vec_push(&module->arena, &batch->functions, *function);
    }
    batch->outcomes = add_outcomes(worker, &part->outcomes, batch->functions.count);

    finding_list notes = {0};
    if (checks_everything(job) && !module->errors.count)
        doubt_source_comments(&worker->lasting, &batch->locator, enabled_rules(job), &notes);
    add_findings(worker, job, &part->outcomes, notes);
    return batch;
}

void batch_free(struct batch *batch)
{
    release_text(batch->text);
    module_free(batch->module);
}

struct batch *part_next_batch(struct worker *worker, struct part *part)
{
    if (!part->parser)
        part->parser = parser_open_part(part->text->listing.text.start, part->start, part->end);
    for (struct module *module; (module = parser_next(part->parser));) {
        part->module_count++;
        struct batch *batch = make_batch(worker, part, module);
        arena_reset(&worker->scratch);
        if (batch->functions.count)
            return batch;
        batch_free(batch);
    }
    parser_close(part->parser);
    part->parser = NULL;
    release_text(part->text);
    return NULL;
}

/* Returns the part after the last of this text. */
static const struct part *finish_text(struct worker *worker, struct job *job, const struct part *part)
{
    const struct open_text *text = part->text;
    bool has_content = false, is_fine = job->settings->selection == SELECTION_OPEN;
    for (uint32_t modules = 0; part <= vec_last(&job->parts) && part->text == text; part++) {
        vec_each (outcome, &part->outcomes) {
            if ((*outcome)->kernel)
                (*outcome)->kernel->module += modules;
            vec_push(&worker->lasting, &job->outcomes, *outcome);
        }
        modules += part->module_count;
        has_content |= part->has_content;
        is_fine |= part->has_version;
    }
    if (!has_content) {
        struct problem problem = {text->origin->name, 0,
                                  is_fine ? "it has no kernel and no function" : "nothing to check: it holds no PTX"};
        struct task_result *outcome = add_outcomes(worker, &job->outcomes, 1);
        vec_push(&worker->lasting, is_fine ? &outcome->notices : &outcome->errors, problem);
    }
    add_findings(worker, job, &job->outcomes, text->notes);
    return part;
}

void job_finish(struct worker *worker, struct job *job)
{
    for (const struct part *part = job->parts.items; part && part <= vec_last(&job->parts);)
        part = finish_text(worker, job, part);
}
