#include "lsp/document.h"

#include "lsp/alignment.h"
#include "lsp/diagnostics.h"
#include "lsp/message.h"
#include "support/file.h"

#include <stdlib.h>
#include <string.h>

/* To the protocol a lone CR ends a line and a BOM takes a column. Their stand-ins do the same for the parser. */
static struct revision join_pieces(const struct span *pieces, size_t count)
{
    struct revision revision = {0};
    size_t length = 0;
    for (size_t i = 0; i < count; i++)
        length += pieces[i].length;
    char *text = arena_alloc(&revision.arena, length + 1, 1), *end = text;
    for (size_t i = 0; i < count; i++)
        end = mempcpy(end, pieces[i].start, pieces[i].length);
    *end = '\0';
    for (char *at = text; (at = memchr(at, '\r', (size_t)(end - at))); at++)
        *at = at[1] == '\n' ? '\r' : '\n';
    size_t mark = length - span_without_bom((struct span){text, length}).length;
    if (mark) {
        text += mark - 1;
        *text = ' ';
    }
    revision.lines = lines_index(&revision.arena, text, (size_t)(end - text));
    return revision;
}

/* A file's name outranks the editor's guess, for few editors know PTX. */
static bool choose_language(struct document *document, const char *language_id)
{
    const char *name = document->path ? document->path : document->uri;
    bool is_named_cuda = ends_with(name, ".cu") || ends_with(name, ".cuh");
    if (ends_with(name, ".ptx") || (!is_named_cuda && strcmp(language_id, "ptx") == 0)) {
        document->language = LANGUAGE_PTX;
        return true;
    }
    document->language = LANGUAGE_CUDA;
    return document->path && (is_named_cuda || starts_with(language_id, "cuda"));
}

struct document *document_open(const json_t *item)
{
    struct document opened = {0};
    const char *uri, *language_id = "";
    struct span text;
    if (json_unpack((json_t *)item, "{s:s, s?s, s:I, s:s%}", "uri", &uri, "languageId", &language_id, "version",
                    &opened.version, "text", &text.start, &text.length) != 0)
        return NULL;
    opened.uri = arena_strdup(&opened.arena, uri);
    opened.path = uri_to_path(&opened.arena, uri);
    if (!choose_language(&opened, language_id)) {
        arena_free(&opened.arena);
        return NULL;
    }
    opened.text = join_pieces(&text, 1);
    opened.diagnostics = json_array();
    struct document *document = arena_new(&opened.arena, struct document);
    *document = opened;
    return document;
}

void document_close(struct document *document)
{
    struct arena arena = document->arena;
    json_decref(document->diagnostics);
    arena_free(&document->text.arena);
    arena_free(&arena);
}

/* Where the lines of an earlier state of the text are now. */
struct moves {
    const uint32_t *moved;
    uint32_t line_count;
};

/* Moves a Range of one line to where that line is now. False if the line itself has changed. */
static bool follow_range(const struct moves *moves, json_t *range)
{
    uint32_t line = range_line(range), moved = line <= moves->line_count ? moves->moved[line] : 0;
    if (!moved)
        return false;
    json_object_set_new(json_object_get(range, "start"), "line", json_integer(moved - 1));
    json_object_set_new(json_object_get(range, "end"), "line", json_integer(moved - 1));
    return true;
}

static void follow_related(const struct moves *moves, const char *uri, const json_t *related)
{
    for (size_t i = 0; i < json_array_size(related); i++) {
        const json_t *location = json_object_get(json_array_get(related, i), "location");
        if (strcmp(json_string_value(json_object_get(location, "uri")), uri) == 0)
            follow_range(moves, json_object_get(location, "range"));
    }
}

/* What was said of the file as a whole stays at its top. */
void document_set_diagnostics(struct document *document, json_t *diagnostics, const struct lines *checked)
{
    struct arena arena = {0};
    struct moves moves = {0};
    if (json_array_size(diagnostics))
        moves = (struct moves){align_lines(&arena, checked, &document->text.lines), checked->starts.count};
    json_t *kept = json_array();
    for (size_t i = 0; i < json_array_size(diagnostics); i++) {
        json_t *diagnostic = json_array_get(diagnostics, i);
        follow_related(&moves, document->uri, json_object_get(diagnostic, "relatedInformation"));
        if (is_about_whole_file(diagnostic) || follow_range(&moves, json_object_get(diagnostic, "range")))
            json_array_append(kept, diagnostic);
    }
    json_decref(diagnostics);
    json_decref(document->diagnostics);
    document->diagnostics = kept;
    arena_free(&arena);
}

bool document_change(struct document *document, const json_t *change)
{
    struct revision old = document->text;
    struct span inserted;
    json_t *range = NULL;
    uint32_t start = 0, end = (uint32_t)old.lines.length;
    if (json_unpack((json_t *)change, "{s:s%, s?o}", "text", &inserted.start, &inserted.length, "range", &range) != 0 ||
        (json_is_object(range) && !read_range(&old.lines, range, &start, &end)) ||
        old.lines.length - (end - start) + inserted.length > MAX_MESSAGE_BYTES)
        return false;
    struct span pieces[] = {{old.lines.text, start}, inserted, {old.lines.text + end, old.lines.length - end}};
    document->text = join_pieces(pieces, COUNT_OF(pieces));
    document_set_diagnostics(document, json_incref(document->diagnostics), &old.lines);
    arena_free(&old.arena);
    return true;
}

struct revision document_read_saved(const struct document *document)
{
    struct buffer buffer = {0};
    bool was_read = is_regular_file(document->path) && read_file(document->path, MAX_MESSAGE_BYTES, &buffer) == 0;
    struct span text = span_without_bom((struct span){was_read ? buffer.bytes : "", buffer.length});
    struct revision revision = join_pieces(&text, 1);
    free(buffer.bytes);
    return revision;
}
