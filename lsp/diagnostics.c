#include "lsp/diagnostics.h"

#include "reports/json.h"
#include "support/file.h"

#include <string.h>

enum severity { SEVERITY_ERROR = 1, SEVERITY_WARNING, SEVERITY_INFORMATION };

static const enum severity severities[] = {
    [LEVEL_NOTE] = SEVERITY_INFORMATION, [LEVEL_WARNING] = SEVERITY_WARNING, [LEVEL_ERROR] = SEVERITY_ERROR};

struct view {
    struct arena *arena;
    const struct document *document;
    const char *absolute; /* the document's path with its links resolved, or NULL */
    const struct lines *lines;
};

static bool is_in_document(const struct view *view, const struct frame *frame)
{
    return view->absolute && frame->source->absolute && strcmp(frame->source->absolute, view->absolute) == 0;
}

/* Where a place shows in the document, perhaps as the call that leads to it. Or NULL. */
static const struct frame *own_frame(const struct view *view, const struct place *place)
{
    if (view->document->language == LANGUAGE_PTX)
        return &place->ptx;
    vec_each (frame, &place->frames)
        if (is_in_document(view, frame))
            return frame;
    return NULL;
}

static struct position position_of(const struct frame *frame)
{
    return (struct position){frame->line, frame->column};
}

static void relate(const struct view *view, json_t *related, const struct frame *frame, bool is_own,
                   const char *message)
{
    if (!frame || !(is_own || (frame->source->absolute && is_regular_file(frame->source->absolute))))
        return;
    const char *uri = is_own ? view->document->uri : path_uri(view->arena, frame->source->absolute);
    json_t *range = code_range_json(is_own ? view->lines : &frame->source->lines, position_of(frame));
    json_array_append_new(related, json_pack("{s:{s:s, s:o}, s:s}", "location", "uri", uri, "range", range, "message",
                                             printable(view->arena, message)));
}

static json_t *related_json(const struct view *view, const struct finding *finding, const struct frame *shown)
{
    bool is_ptx = view->document->language == LANGUAGE_PTX;
    json_t *related = json_array();
    vec_each (remark, &finding->related) {
        const struct frame *frame = is_ptx ? &remark->place.ptx : remark->place.source;
        relate(view, related, frame, is_ptx || (frame && is_in_document(view, frame)), remark->message);
    }
    if (finding->place.source != shown)
        relate(view, related, finding->place.source, false, is_ptx ? "the source line" : "the fault is here");
    return related;
}

static const char *message_of(const struct view *view, const struct finding *finding, const struct frame *shown)
{
    struct arena *arena = view->arena;
    const char *message = finding->message;
    const struct frame *source = finding->place.source;
    if (view->document->language == LANGUAGE_CUDA && source && source != shown)
        message = arena_printf(arena, "in %s:%u: %s", path_name(source->source->path), source->line, message);
    message = printable(arena, message);
    detail_list details = finding_details(arena, finding);
    vec_each (detail, &details)
        message = arena_printf(arena, "%s\n%s: %s", message, detail->label, printable(arena, detail->text));
    return message;
}

/* With no frame, it is about the whole file. */
static json_t *diagnostic_json(const struct lines *lines, const struct frame *frame, enum level level, json_t *message)
{
    json_t *range = code_range_json(lines, frame ? position_of(frame) : (struct position){1, 1});
    return json_pack("{s:o, s:i, s:s, s:o, s:o*}", "range", range, "severity", severities[level], "source", "ptxlint",
                     "message", message, "data", frame ? NULL : json_pack("{s:b}", "wholeFile", true));
}

static const struct frame *choose_frame(const struct view *view, const struct finding *finding)
{
    const struct frame *frame = NULL;
    for (uint32_t i = 0; i <= finding->related.count && !frame; i++)
        frame = own_frame(view, finding_place(finding, i));
    return frame;
}

/* A `.cu` file answers for the kernels that it includes, but a header not for the files that include it. */
static bool belongs(const struct view *view, const struct finding *finding, const struct frame *shown)
{
    if (view->document->language == LANGUAGE_PTX)
        return !(finding->comment && finding->place.source);
    return shown || (!finding->comment && ends_with(view->document->path, ".cu"));
}

static void add_finding(const struct view *view, json_t *diagnostics, const struct finding *finding)
{
    const struct frame *shown = choose_frame(view, finding);
    if (!belongs(view, finding, shown))
        return;
    json_t *message = json_text(view->arena, message_of(view, finding, shown));
    json_t *diagnostic = diagnostic_json(view->lines, shown, finding->level, message);
    if (shown && finding->remedy && view->document->language == LANGUAGE_CUDA)
        json_object_set_new(diagnostic, "data", json_pack("{s:b}", "mayHaveFix", true));
    json_object_set_new(diagnostic, "code", json_string(finding->rule->id));
    json_object_set_new(diagnostic, "relatedInformation", related_json(view, finding, shown));
    json_array_append_new(diagnostics, diagnostic);
}

static void add_problem(const struct view *view, json_t *diagnostics, const struct problem *problem)
{
    struct arena *arena = view->arena;
    const char *message = problem->message;
    bool is_own = problem->file && view->absolute && strcmp(path_absolute(arena, problem->file), view->absolute) == 0;
    if (!is_own && problem->line)
        message = arena_printf(arena, "%s:%u: %s", problem->file, problem->line, message);
    else if (!is_own && problem->file)
        message = arena_printf(arena, "%s: %s", problem->file, message);
    struct frame frame = {.line = problem->line, .column = 1};
    json_array_append_new(diagnostics, diagnostic_json(view->lines, is_own && problem->line ? &frame : NULL,
                                                       LEVEL_WARNING, json_text(arena, message)));
}

json_t *diagnostics_json(struct arena *arena, const struct report *report, const struct document *document,
                         const struct lines *checked)
{
    struct view view = {arena, document, document->path ? path_absolute(arena, document->path) : NULL, checked};
    json_t *diagnostics = json_array();
    vec_each (problem, &report->errors)
        add_problem(&view, diagnostics, problem);
    vec_each (finding, &report->findings)
        add_finding(&view, diagnostics, *finding);
    return diagnostics;
}

json_t *failure_json(struct arena *arena, const struct lines *checked, const char *reason)
{
    return json_pack("[o]", diagnostic_json(checked, NULL, LEVEL_WARNING, json_text(arena, reason)));
}

const struct rule *diagnostic_rule(const json_t *diagnostic)
{
    const char *id = json_string_value(json_object_get(diagnostic, "code"));
    return id ? rule_named(id) : NULL;
}

bool is_about_whole_file(const json_t *diagnostic)
{
    return json_is_true(member_at(diagnostic, "data.wholeFile"));
}

bool may_have_fix(const json_t *diagnostic)
{
    return json_is_true(member_at(diagnostic, "data.mayHaveFix"));
}
