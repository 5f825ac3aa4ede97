/* A report's fixes as a unified diff, for `git apply` or `patch -p1`. It holds the files' own bytes. */
#include "reports/format.h"

#include "support/file.h"

#include <string.h>

enum { CONTEXT_LINES = 3 };

/* Whole lines that are replaced, from `first` up to `end`. */
struct change {
    uint32_t first, end;
    struct span text;
};

typedef VEC(struct change) change_list;

static uint32_t line_start(const struct lines *lines, uint32_t line)
{
    return line <= lines->starts.count ? lines->starts.items[line - 1] : (uint32_t)lines->length;
}

static uint32_t count_lines(struct span text)
{
    uint32_t count = 0;
    for (size_t i = 0; i < text.length; i++)
        count += text.start[i] == '\n' || i + 1 == text.length;
    return count;
}

static struct change lines_touched(const struct lines *lines, const struct edit *edit)
{
    struct position start = lines_position(lines, edit->replaced.start),
                    end = lines_position(lines, edit->replaced.end);
    bool ends_line = end.column == 1 && (*edit->text ? ends_with(edit->text, "\n") : start.column == 1);
    return (struct change){start.line, end.line + !ends_line};
}

static change_list list_changes(struct arena *arena, const struct lines *lines, const edit_list *edits)
{
    change_list changes = {0};
    for (uint32_t i = 0; i < edits->count;) {
        struct change change = lines_touched(lines, &edits->items[i]);
        edit_list together = {&edits->items[i++], 1};
        for (; i < edits->count && lines_touched(lines, &edits->items[i]).first < change.end; i++, together.count++)
            change.end = lines_touched(lines, &edits->items[i]).end;
        struct stretch part = {line_start(lines, change.first), line_start(lines, change.end)};
        change.text = edits_apply(arena, &together, part);
        vec_push(arena, &changes, change);
    }
    return changes;
}

static void write_lines(const struct output *output, char mark, struct span text, const char *opening)
{
    for (const char *at = text.start, *end = at + text.length; at < end; opening = "") {
        const char *line_end = memchr(at, '\n', (size_t)(end - at));
        size_t length = (size_t)((line_end ? line_end : end) - at);
        fprintf(output->stream, "%c%s", mark, opening);
        if (output->is_terminal)
            fputs(
                printable(output->arena, arena_strndup(output->arena, at, length - (length && at[length - 1] == '\r'))),
                output->stream);
        else
            fwrite(at, 1, length, output->stream);
        fputs(line_end ? "\n" : "\n\\ No newline at end of file\n", output->stream);
        at = line_end ? line_end + 1 : end;
    }
}

static const char *opening_of(const struct source *source, uint32_t line)
{
    return source->has_bom && line == 1 ? BYTE_ORDER_MARK : "";
}

static void write_old_lines(const struct output *output, char mark, const struct source *source, uint32_t first,
                            uint32_t end)
{
    uint32_t start = line_start(&source->lines, first);
    struct span text = {source->lines.text + start, line_start(&source->lines, end) - start};
    write_lines(output, mark, text, opening_of(source, first));
}

/* `shift` is how many lines the hunks above have added. */
static void write_hunk(const struct output *output, const struct source *source, const change_list *changes,
                       int64_t *shift)
{
    uint32_t total = count_lines((struct span){source->lines.text, source->lines.length});
    uint32_t first = changes->items[0].first > CONTEXT_LINES ? changes->items[0].first - CONTEXT_LINES : 1;
    uint32_t end = vec_last(changes)->end + CONTEXT_LINES <= total ? vec_last(changes)->end + CONTEXT_LINES : total + 1;
    int64_t growth = 0;
    vec_each (change, changes)
        growth += (int64_t)count_lines(change->text) - (change->end - change->first);
    fprintf(output->stream, "@@ -%u,%u +%u,%u @@\n", first, end - first, (uint32_t)(first + *shift),
            (uint32_t)(end - first + growth));
    *shift += growth;
    vec_each (change, changes) {
        write_old_lines(output, ' ', source, first, change->first);
        write_old_lines(output, '-', source, change->first, change->end);
        write_lines(output, '+', change->text, opening_of(source, change->first));
        first = change->end;
    }
    write_old_lines(output, ' ', source, first, end);
}

static void write_file(const struct output *output, const struct report *report, const edit_list *edits)
{
    const struct source *source = edits->items[0].source;
    const char *path =
        printable(output->arena, path_from(output->arena, report->sources.working_folder, source->absolute));
    const char *terminator = strchr(path, ' ') ? "\t" : "";
    fprintf(output->stream, "--- a/%s%s\n+++ b/%s%s\n", path, terminator, path, terminator);
    change_list changes = list_changes(output->arena, &source->lines, edits);
    int64_t shift = 0;
    for (uint32_t i = 0; i < changes.count;) {
        change_list hunk = {&changes.items[i++], 1};
        for (; i < changes.count && changes.items[i].first <= changes.items[i - 1].end + 2 * CONTEXT_LINES; i++)
            hunk.count++;
        write_hunk(output, source, &hunk, &shift);
    }
}

void write_diff(const struct output *output, const struct report *report)
{
    edit_list edits;
    for (uint32_t first = 0; (edits = edits_of_one_file(&report->edits, first)).count; first += edits.count)
        write_file(output, report, &edits);
}
