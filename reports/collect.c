#include "reports/collect.h"

#include "support/hash.h"

#include <stdlib.h>

enum { MAX_GAPS_SHOWN = 5 };

static const char *copy_text(struct arena *arena, const char *text)
{
    return text ? arena_strdup(arena, text) : NULL;
}

void collect_syntax_errors(struct arena *arena, const struct locator *locator, finding_list *findings)
{
    vec_each (error, &locator->module->errors) {
        struct finding *finding = arena_new(arena, struct finding);
        finding->rule = &rule_syntax;
        finding->level = LEVEL_ERROR;
        finding->message = copy_text(arena, error->message);
        finding->kernel = error->function ? copy_text(arena, error->function->name) : NULL;
        finding->place = place_at_offset(arena, locator->listing, error->offset);
        vec_push(arena, findings, finding);
    }
}

static const struct place *optional_place(struct arena *arena, const struct locator *locator, const struct site *site)
{
    if (!site)
        return NULL;
    struct place place = place_of_site(arena, locator, site);
    return arena_copy(arena, &place, 1, sizeof place);
}

static const struct finding_witness *copy_witness(struct arena *arena, const struct locator *locator,
                                                  const struct witness *witness)
{
    struct finding_witness *evidence = arena_new(arena, struct finding_witness);
    struct witness *copy = &evidence->witness;
    *copy = *witness;
    copy->story = copy_text(arena, witness->story);
    copy->given = copy_text(arena, witness->given);
    copy->variable = copy_text(arena, witness->variable);
    copy->params.items = arena_copy(arena, witness->params.items, witness->params.count, sizeof(struct param_value));
    copy->params.capacity = copy->params.count;
    copy->barrier_before = copy->barrier_after = NULL;
    evidence->barrier_before = optional_place(arena, locator, witness->barrier_before);
    evidence->barrier_after = optional_place(arena, locator, witness->barrier_after);
    return evidence;
}

static const char *help_at(struct arena *arena, const char *help, const struct frame *frame,
                           const struct finding *finding)
{
    if (frame->source == place_frame(&finding->place)->source)
        return arena_printf(arena, "%s line %u", help, frame->line);
    return arena_printf(arena, "%s line %u of %s", help, frame->line, frame->source->path);
}

static void take_tried_barrier(struct arena *arena, const struct locator *locator, struct tried_barrier tried,
                               struct finding *finding)
{
    const struct place *place = tried.help ? optional_place(arena, locator, tried.site) : NULL;
    if (!place || (place->source && tried.depth >= place->frames.count))
        return;
    const struct frame *frame = place->source ? frame_from_outside(place, tried.depth) : &place->ptx;
    if (frame->source->is_system || (!place->source && tried.site->caller && !tried.depth))
        return;
    finding->help = help_at(arena, tried.help, frame, finding);
    finding->cure = hash_text(hash_number((uintptr_t)frame->source, frame->line), tried.help);
}

static struct finding *from_diagnostic(struct arena *arena, const struct locator *locator,
                                       const struct diagnostic *diagnostic)
{
    struct finding *finding = arena_new(arena, struct finding);
    finding->rule = diagnostic->rule;
    finding->remedy = diagnostic->remedy;
    finding->level = diagnostic->level == LEVEL_OFF ? LEVEL_WARNING : diagnostic->level;
    finding->message = copy_text(arena, diagnostic->message);
    finding->place = place_of_site(arena, locator, diagnostic->site);
    vec_each (related, &diagnostic->related) {
        struct remark remark = {place_of_site(arena, locator, related->site), related->role,
                                copy_text(arena, related->message)};
        vec_push(arena, &finding->related, remark);
    }
    finding->help = copy_text(arena, diagnostic->help);
    take_tried_barrier(arena, locator, diagnostic->tried, finding);
    if (diagnostic->witness)
        finding->evidence = copy_witness(arena, locator, diagnostic->witness);
    return finding;
}

static struct place place_of_gap(struct arena *arena, const struct locator *locator, const struct function *function,
                                 const struct unchecked *gap)
{
    return gap->site ? place_of_site(arena, locator, gap->site) : place_of_function(arena, locator, function);
}

static struct finding *limit_note(struct arena *arena, const struct locator *locator, const struct function *function,
                                  const struct lint_result *result)
{
    const struct unchecked *gaps = result->unchecked.items;
    struct finding *finding = arena_new(arena, struct finding);
    finding->rule = &rule_analysis_limit;
    finding->level = LEVEL_NOTE;
    finding->message = arena_printf(arena, "not checked in full: %s", gaps[0].reason);
    finding->place = place_of_gap(arena, locator, function, &gaps[0]);
    for (uint32_t i = 1; i < result->unchecked.count && i < MAX_GAPS_SHOWN; i++) {
        struct remark remark = {place_of_gap(arena, locator, function, &gaps[i]), ROLE_OTHER,
                                copy_text(arena, gaps[i].reason)};
        vec_push(arena, &finding->related, remark);
    }
    if (result->unchecked.count > MAX_GAPS_SHOWN)
        finding->help = arena_printf(arena, "--stats lists all %u places", result->unchecked.count);
    return finding;
}

struct ranked {
    uint32_t line, index;
};

static int by_line(const void *left, const void *right)
{
    const struct ranked *a = left, *b = right;
    uint64_t first = pair_key(a->line, a->index), second = pair_key(b->line, b->index);
    return (first > second) - (first < second);
}

static void sort_by_line(struct arena *arena, finding_list *findings)
{
    struct finding **unsorted = arena_copy(arena, findings->items, findings->count, sizeof(struct finding *));
    struct ranked *order = arena_array(arena, struct ranked, findings->count);
    for (uint32_t i = 0; i < findings->count; i++)
        order[i] = (struct ranked){place_frame(&unsorted[i]->place)->line, i};
    qsort(order, findings->count, sizeof *order, by_line);
    for (uint32_t i = 0; i < findings->count; i++)
        findings->items[i] = unsorted[order[i].index];
}

finding_list collect_verdict(struct arena *arena, const struct locator *locator, const struct function *function,
                             const struct lint_result *result)
{
    finding_list findings = {0};
    vec_each (diagnostic, &result->diagnostics)
        vec_push(arena, &findings, from_diagnostic(arena, locator, diagnostic));
    sort_by_line(arena, &findings);
    if (result->unchecked.count)
        vec_push(arena, &findings, limit_note(arena, locator, function, result));

    const char *kernel = findings.count ? copy_text(arena, function->name) : NULL;
    vec_each (finding, &findings)
        (*finding)->kernel = kernel;
    return findings;
}

struct kernel_report *collect_kernel(struct arena *arena, const struct locator *locator,
                                     const struct function *function, const struct lint_result *result,
                                     const struct lint_options *options)
{
    const struct module *module = locator->module;
    struct kernel_report *kernel = arena_new(arena, struct kernel_report);
    kernel->file = locator->listing->source->path;
    kernel->name = copy_text(arena, function->name);
    kernel->module = module->index;
    kernel->verdict = VERDICT_UNKNOWN;
    kernel->arch = options->arch ? options->arch : module->arch;
    if (!options->arch)
        kernel->arch_suffix = module->arch_suffix;
    if (!result)
        return kernel;

    kernel->is_analysed = true;
    kernel->block = options->launch.block.x ? options->launch.block : result->block;
    kernel->block_from = options->launch.block.x ? BLOCK_FROM_OPTION : result->block_from;
    kernel->verdict = result->verdict;
    kernel->proved = result->proved;
    kernel->obligations = result->obligations;
    kernel->open_obligations = result->open_obligations;
    kernel->runs = result->runs;
    kernel->steps = result->steps;
    vec_each (gap, &result->unchecked) {
        text_offset offset = gap->site ? gap->site->insn->offset : function->offset;
        uint32_t line = lines_position(listing_lines(locator->listing), offset).line;
        vec_push(arena, &kernel->unchecked, (struct gap){copy_text(arena, gap->reason), line});
    }
    vec_each (proviso, &result->provisos) {
        uint32_t line = lines_position(listing_lines(locator->listing), proviso->site->insn->offset).line;
        vec_push(arena, &kernel->conditions,
                 (struct kernel_condition){proviso->assumption, copy_text(arena, proviso->fault), line});
    }
    return kernel;
}

struct checked_function collect_checked(struct arena *arena, const struct locator *locator,
                                        const struct function *function, rule_set checked_for)
{
    const struct source *source = locator->files.count ? frame_of_function(locator, function).source : NULL;
    return (struct checked_function){copy_text(arena, function->name), source ? source : locator->listing->source,
                                     checked_for};
}
