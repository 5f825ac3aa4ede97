#include "reports/excerpt.h"

#include <ctype.h>
#include <string.h>

enum { WIDEST_LINE = 200, LONGEST_STATEMENT = 160, STATEMENT_SEARCH = 4096 };

struct span line_text(const struct lines *lines, uint32_t line)
{
    if (line == 0 || line > lines->starts.count)
        return (struct span){"", 0};
    size_t start = lines->starts.items[line - 1];
    size_t end = line < lines->starts.count ? lines->starts.items[line] - 1 : lines->length;
    if (end > start && lines->text[end - 1] == '\r')
        end--;
    return (struct span){lines->text + start, end - start};
}

struct span line_code(const struct lines *lines, uint32_t line)
{
    struct span code = span_trim(line_text(lines, line));
    const char *comment = memmem(code.start, code.length, "//", 2);
    if (!comment && code.length >= 2 && memcmp(code.start + code.length - 2, "*/", 2) == 0)
        comment = memmem(code.start, code.length, "/*", 2);
    return comment ? span_trim((struct span){code.start, (size_t)(comment - code.start)}) : code;
}

static const char *window(struct arena *arena, struct span line, size_t from)
{
    bool is_cut = line.length - from > WIDEST_LINE;
    int length = is_cut ? WIDEST_LINE : (int)(line.length - from);
    return arena_printf(arena, "%s%.*s%s", from ? "..." : "", length, line.start + from, is_cut ? "..." : "");
}

struct excerpt excerpt_around(struct arena *arena, const struct lines *lines, struct position position, uint32_t radius)
{
    struct excerpt excerpt = {0};
    if (position.line == 0 || position.line > lines->starts.count)
        return excerpt;
    excerpt.focus = position.line > radius ? radius : position.line - 1;
    excerpt.first_line = position.line - excerpt.focus;
    for (uint32_t line = excerpt.first_line; line <= position.line + radius && line <= lines->starts.count; line++) {
        struct span text = line_text(lines, line);
        if (line > position.line && line == lines->starts.count && !text.length)
            break; /* what follows the last newline is no line */
        size_t before = line == position.line && position.column ? position.column - 1 : 0;
        before = before < text.length ? before : text.length;
        size_t from = before >= WIDEST_LINE ? before - WIDEST_LINE / 2 : 0;
        vec_push(arena, &excerpt.lines, window(arena, text, from));
        if (line == position.line)
            excerpt.caret = (uint32_t)strnlen(*vec_last(&excerpt.lines), before - from + (from ? strlen("...") : 0));
    }
    return excerpt;
}

const char *statement_at(struct arena *arena, const struct lines *lines, uint32_t offset)
{
    char text[LONGEST_STATEMENT];
    size_t length = 0;
    for (size_t i = offset; i < lines->length && i - offset < STATEMENT_SEARCH; i++) {
        if (length == sizeof text)
            return arena_printf(arena, "%.*s...", (int)length, text);
        if (!isspace((unsigned char)lines->text[i]))
            text[length++] = lines->text[i];
        else if (length && text[length - 1] != ' ')
            text[length++] = ' ';
        if (lines->text[i] == ';')
            break;
    }
    return arena_strndup(arena, text, length);
}
