#include "reports/html/data.h"

#include "reports/catalogue.h"
#include "reports/fingerprint.h"
#include "reports/format.h"
#include "reports/launches.h"
#include "support/demangle.h"
#include "support/hash.h"

#include <stdlib.h>

enum { SOURCE_RADIUS = 3 };

static const char *const role_names[] = {
    [ROLE_OTHER] = "other",   [ROLE_ACCESS] = "access",   [ROLE_BRANCH] = "branch",
    [ROLE_ORIGIN] = "origin", [ROLE_BARRIER] = "barrier",
};

/* Each file is in the page once, with only the lines that some finding shows. */
struct page {
    struct arena *arena;
    json_t *files;
    struct map file_numbers; /* by source; one more than an index into `files` */
    const struct report *report;
    struct source_table host_sources; /* the run itself has read only the files that hold device code */
};

static json_t *line_json(struct page *page, const char *text)
{
    return text ? json_string_nocheck(printable(page->arena, text)) : json_null();
}

static uint32_t file_index(struct page *page, const struct source *source)
{
    uint32_t *number = map_slot(page->arena, &page->file_numbers, (uintptr_t)source);
    if (!*number) {
        json_array_append_new(page->files, json_pack("{s:o, s:{}}", "path", line_json(page, source->path), "lines"));
        *number = (uint32_t)json_array_size(page->files);
    }
    return *number - 1;
}

static json_t *spot_json(struct page *page, const struct frame *frame)
{
    return json_pack("{s:I, s:I}", "file", (json_int_t)file_index(page, frame->source), "line",
                     (json_int_t)frame->line);
}

static void keep_lines(struct page *page, const struct source *source, const struct excerpt *excerpt)
{
    json_t *lines = json_object_get(json_array_get(page->files, file_index(page, source)), "lines");
    for (uint32_t i = 0; i < excerpt->lines.count; i++) {
        const char *number = arena_printf(page->arena, "%u", excerpt->first_line + i);
        if (!json_object_get(lines, number))
            json_object_set_new(lines, number, line_json(page, excerpt->lines.items[i]));
    }
}

static void keep_source_around(struct page *page, const struct frame *frame)
{
    struct position position = {frame->line, frame->column};
    struct excerpt excerpt = excerpt_around(page->arena, &frame->source->lines, position, SOURCE_RADIUS);
    keep_lines(page, frame->source, &excerpt);
}

static json_t *launch_site_json(struct page *page, struct host_place place)
{
    if (!place.file)
        return json_null();
    struct source_name found =
        source_find(page->arena, &page->host_sources, &(struct source_search){0}, ".", place.file);
    struct frame frame = {found.name, found.source, place.line, place.column};
    keep_source_around(page, &frame);
    return spot_json(page, &frame);
}

static json_t *place_json(struct page *page, const struct place *place, enum role role, const char *message)
{
    const struct frame *source = place->source;
    json_t *callers = json_array();
    keep_lines(page, place->ptx.source, &place->ptx_excerpt);
    if (source) {
        keep_source_around(page, source);
        for (const struct frame *frame = source + 1; frame <= vec_last(&place->frames); frame++)
            if (!frame->source->is_system)
                json_array_append_new(callers, spot_json(page, frame));
    }
    json_t *ptx = spot_json(page, &place->ptx);
    return json_pack("{s:s, s:o, s:o, s:o, s:o?, s:o}", "role", role_names[role], "message", line_json(page, message),
                     "statement", line_json(page, place->statement), "ptx", ptx, "source",
                     source ? spot_json(page, source) : NULL, "callers", callers);
}

static json_t *barrier_json(struct page *page, const struct place *place)
{
    return place ? place_json(page, place, ROLE_BARRIER, NULL) : json_null();
}

static json_t *witness_json(struct page *page, const struct finding_witness *evidence)
{
    if (!evidence)
        return json_null();
    const struct witness *witness = &evidence->witness;
    json_t *threads = json_array(), *before = barrier_json(page, evidence->barrier_before);
    for (uint32_t i = 0; i < witness->thread_count; i++)
        json_array_append_new(threads, json_dim3(witness->threads[i]));
    return json_pack("{s:b, s:o, s:o, s:o, s:o, s:o, s:I, s:o, s:o, s:o}", "inTwoBlocks", witness->in_two_blocks,
                     "story", line_json(page, witness->story), "given", line_json(page, witness->given), "block",
                     json_dim3(witness->block), "threads", threads, "variable", line_json(page, witness->variable),
                     "offset", (json_int_t)witness->offset, "before", before, "after",
                     barrier_json(page, evidence->barrier_after), "launch", launch_site_json(page, witness->launch));
}

static json_t *kernel_name_json(struct page *page, const char *name)
{
    return line_json(page, demangle_briefly(page->arena, name));
}

static json_t *fix_json(struct page *page, const struct fix *fix)
{
    char *patch = NULL;
    size_t length = 0;
    FILE *stream = fix ? open_memstream(&patch, &length) : NULL;
    if (!stream)
        return json_null();
    struct report alone = {.sources.working_folder = page->report->sources.working_folder, .edits = fix->edits};
    write_diff(&(struct output){.arena = page->arena, .stream = stream, .is_terminal = true}, &alone);
    fclose(stream);
    json_t *json =
        json_pack("{s:o, s:o}", "summary", line_json(page, fix->summary), "patch", json_text(page->arena, patch));
    free(patch);
    return json;
}

static json_t *finding_json(struct page *page, const struct finding *finding)
{
    json_t *kernels = json_array(), *places = json_array();
    if (finding->kernel)
        json_array_append_new(kernels, kernel_name_json(page, finding->kernel));
    vec_each (kernel, &finding->also_in)
        json_array_append_new(kernels, kernel_name_json(page, *kernel));
    json_array_append_new(places, place_json(page, &finding->place, ROLE_OTHER, finding->message));
    vec_each (remark, &finding->related)
        json_array_append_new(places, place_json(page, &remark->place, remark->role, remark->message));
    return json_pack(
        "{s:s, s:s, s:s, s:o, s:o, s:o, s:o, s:o, s:o}", "id", fingerprint_text(page->arena, finding->fingerprint),
        "rule", finding->rule->id, "level", level_name(finding->level), "message", line_json(page, finding->message),
        "help", line_json(page, finding->fix ? finding->fix->summary : finding->help), "kernels", kernels, "places",
        places, "witness", witness_json(page, finding->evidence), "fix", fix_json(page, finding->fix));
}

static json_t *rule_json(const struct rule *rule)
{
    return json_pack("{s:s, s:s, s:s?, s:s?, s:s?, s:s?}", "group", group_name(rule->group), "summary", rule->summary,
                     "why", rule->why, "silentOn", rule->silent_on, "bad", rule->bad, "fixed", rule->fixed);
}

static json_t *gaps_json(struct page *page, const struct kernel_report *kernel)
{
    json_t *gaps = json_array();
    vec_each (gap, &kernel->unchecked)
        json_array_append_new(
            gaps, json_pack("{s:o, s:I}", "reason", line_json(page, gap->reason), "line", (json_int_t)gap->line));
    return gaps;
}

static json_t *kernel_json(struct page *page, const struct kernel_report *kernel)
{
    const char *arch = arena_printf(page->arena, "sm_%u%.1s", kernel->arch, &kernel->arch_suffix);
    json_t *json =
        json_pack("{s:o, s:o, s:s, s:s, s:[]}", "name", kernel_name_json(page, kernel->name), "file",
                  line_json(page, kernel->file), "arch", arch, "verdict", verdict_name(kernel->verdict), "findings");
    json_object_set_new(json, "block", kernel->block.x ? json_dim3(kernel->block) : json_null());
    json_object_set_new(json, "blockFrom", json_string(block_source_name(kernel->block_from)));
    json_object_set_new(json, "gaps", gaps_json(page, kernel));
    json_object_set_new(json, "conditions", json_conditions(page->arena, kernel));
    json_object_set_new(json, "proved", json_proved(kernel));
    json_object_set_new(json, "launches", launches_json(page->arena, page->report, &kernel->launches));
    return json;
}

static uint64_t kernel_key(const char *file, const char *name)
{
    return hash_text(hash_text(0, file), name);
}

static json_t *kernels_json(struct page *page, const struct report *report)
{
    json_t *kernels = json_array();
    struct map numbers = {0};
    vec_each (kernel, &report->kernels) {
        if (!kernel->is_analysed)
            continue;
        json_array_append_new(kernels, kernel_json(page, kernel));
        uint32_t *number = map_slot(page->arena, &numbers, kernel_key(kernel->file, kernel->name));
        if (*number) /* the same kernel, in another module of the file */
            json_object_set(json_array_get(kernels, json_array_size(kernels) - 1), "findings",
                            json_object_get(json_array_get(kernels, *number - 1), "findings"));
        *number = (uint32_t)json_array_size(kernels);
    }
    vec_each (each, &report->unfolded) {
        const struct finding *finding = *each;
        uint32_t number = finding->kernel ? map_get(&numbers, kernel_key(finding->place.ptx.file, finding->kernel)) : 0;
        if (number)
            json_array_append_new(json_object_get(json_array_get(kernels, number - 1), "findings"),
                                  json_string(fingerprint_text(page->arena, finding->fingerprint)));
    }
    return kernels;
}

static json_t *problems_json(struct page *page, const problem_list *problems)
{
    json_t *array = json_array();
    vec_each (problem, problems)
        json_array_append_new(array, json_pack("{s:o, s:I, s:o}", "file", line_json(page, problem->file), "line",
                                               (json_int_t)problem->line, "message",
                                               json_text(page->arena, problem->message)));
    return array;
}

json_t *page_data(struct arena *arena, const struct report *report)
{
    struct page page = {arena, json_array(), .report = report};
    source_table_init(&page.host_sources);
    json_t *findings = json_array(), *explained = json_object();
    vec_each (finding, &report->findings) {
        const struct rule *rule = (*finding)->rule;
        json_array_append_new(findings, finding_json(&page, *finding));
        if (!json_object_get(explained, rule->id))
            json_object_set_new(explained, rule->id, rule_json(rule));
    }
    source_table_free(&page.host_sources);
    return json_pack("{s:s, s:o, s:o, s:o, s:o, s:o, s:o}", "summary", summarise(arena, report), "findings", findings,
                     "files", page.files, "rules", explained, "kernels", kernels_json(&page, report), "errors",
                     problems_json(&page, &report->errors), "notices", problems_json(&page, &report->notices));
}
