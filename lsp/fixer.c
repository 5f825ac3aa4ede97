#include "lsp/fixer.h"

#include "fix/fix.h"
#include "lsp/diagnostics.h"
#include "reports/json.h"
#include "support/hash.h"

#include <ctype.h>

struct errand {
    const struct fix_request *request;
    const struct settings *settings;
    const char *absolute; /* the document's path */
};

static bool is_asked_about(const struct finding *finding, const void *context)
{
    const struct errand *errand = context;
    for (uint32_t i = 0; i <= finding->related.count; i++)
        vec_each (frame, &finding_place(finding, i)->frames)
            if (frame->line >= errand->request->first_line && frame->line <= errand->request->last_line &&
                strcmp(frame->source->absolute, errand->absolute) == 0)
                return true;
    return false;
}

static const char *uri_of(struct arena *arena, const struct fix_request *request, const struct source *source)
{
    for (uint32_t i = 0; i < request->open_count; i++) {
        const struct document *open = request->open_documents[i];
        if (open->path && strcmp(path_absolute(arena, open->path), source->absolute) == 0)
            return open->uri;
    }
    return path_uri(arena, source->absolute);
}

static json_t *action_json(struct arena *arena, const struct fix_request *request, const struct fix *fix)
{
    json_t *changes = json_object();
    edit_list edits;
    for (uint32_t first = 0; (edits = edits_of_one_file(&fix->edits, first)).count; first += edits.count) {
        json_t *list = json_array();
        vec_each (edit, &edits)
            json_array_append_new(list,
                                  json_pack("{s:o, s:o}", "range",
                                            range_json(&edit->source->lines, edit->replaced.start, edit->replaced.end),
                                            "newText", json_text(arena, edit->text)));
        json_object_set_new(changes, uri_of(arena, request, edits.items[0].source), list);
    }
    const char *title = arena_printf(arena, "%c%s", toupper((unsigned char)*fix->summary), fix->summary + 1);
    return json_pack("{s:o, s:s, s:b, s:{s:o}}", "title", json_text(arena, title), "kind", "quickfix", "isPreferred",
                     true, "edit", "changes", changes);
}

static struct overlay unsaved_texts(struct arena *arena, const struct fix_request *request)
{
    struct overlay overlay = {0};
    for (uint32_t i = 0; i < request->open_count; i++) {
        const struct document *open = request->open_documents[i];
        if (open->language != LANGUAGE_CUDA)
            continue;
        struct revision saved = document_read_saved(open);
        struct span text = {open->text.lines.text, open->text.lines.length};
        if (saved.lines.length != text.length || memcmp(saved.lines.text, text.start, text.length) != 0)
            vec_push(arena, &overlay.files, (struct stand_in){path_absolute(arena, open->path), text});
        arena_free(&saved.arena);
    }
    return overlay;
}

static void find_actions(FILE *out, const void *context)
{
    struct arena arena = {0};
    struct errand errand = *(const struct errand *)context;
    struct settings settings = *errand.settings;
    settings.selection = SELECTION_OPEN;
    settings.overlay = unsaved_texts(&arena, errand.request);
    struct input input = {.path = errand.request->document->path};
    errand.absolute = path_absolute(&arena, input.path);
    struct report *report =
        check_and_find_fixes(&settings, &(input_list){&input, 1}, (struct finding_filter){is_asked_about, &errand});
    json_t *actions = json_array();
    struct map offered = {0};
    vec_each (finding, &report->findings)
        if ((*finding)->fix && !(*map_slot(&arena, &offered, hash_text(0, (*finding)->fix->summary)))++)
            json_array_append_new(actions, action_json(&arena, errand.request, (*finding)->fix));
    report_free(report);
    arena_free(&arena);
    write_message(out, actions);
}

bool fixer_start(struct fixer *fixer, const struct fix_request *request, const struct settings *settings, json_t *id,
                 json_t *actions)
{
    fixer->diagnostics = json_array();
    for (size_t i = 0; i < json_array_size(request->document->diagnostics); i++) {
        json_t *diagnostic = json_array_get(request->document->diagnostics, i);
        uint32_t line = range_line(json_object_get(diagnostic, "range"));
        if (line >= request->first_line && line <= request->last_line && may_have_fix(diagnostic))
            json_array_append(fixer->diagnostics, diagnostic);
    }
    if (!json_array_size(fixer->diagnostics) ||
        checker_spawn(&fixer->checker, find_actions, &(struct errand){request, settings}) != 0) {
        fixer_stop(fixer);
        return false;
    }
    fixer->id = json_incref(id);
    fixer->actions = json_incref(actions);
    return true;
}

bool fixer_continue(struct fixer *fixer)
{
    struct message message = {0};
    if (reader_feed_from(&fixer->checker.reader, fixer->checker.results) &&
        !reader_next(&fixer->checker.reader, &message))
        return false;
    for (size_t i = 0; i < json_array_size(message.content); i++) {
        json_t *action = json_array_get(message.content, i);
        json_object_set(action, "diagnostics", fixer->diagnostics);
        json_array_insert(fixer->actions, i, action);
    }
    json_decref(message.content);
    return true;
}

void fixer_stop(struct fixer *fixer)
{
    checker_stop(&fixer->checker);
    json_decref(fixer->id);
    json_decref(fixer->actions);
    json_decref(fixer->diagnostics);
    *fixer = (struct fixer){0};
}
