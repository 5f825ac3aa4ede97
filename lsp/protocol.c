#include "lsp/protocol.h"

#include "reports/excerpt.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_KEY = 63 };

const char *uri_to_path(struct arena *arena, const char *uri)
{
    static const char *const openings[] = {"file:///", "file://localhost/", "file:/"};
    const char *at = NULL;
    for (size_t i = 0; i < COUNT_OF(openings) && !at; i++)
        at = starts_with(uri, openings[i]) ? uri + strlen(openings[i]) - 1 : NULL;
    if (!at || at[1] == '/')
        return NULL;
    char *path = arena_strdup(arena, at), *out = path;
    for (; *at; at++) {
        if (at[0] == '%' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2])) {
            *out++ = (char)strtoul((char[]){at[1], at[2], '\0'}, NULL, 16);
            at += 2;
        } else {
            *out++ = *at;
        }
    }
    *out = '\0';
    return path + strlen(path) == out ? path : NULL;
}

static uint32_t offset_in(const struct lines *lines, const char *at)
{
    return (uint32_t)(at - lines->text);
}

bool read_position(const struct lines *lines, const json_t *position, uint32_t *offset)
{
    json_int_t line, units;
    if (json_unpack((json_t *)position, "{s:I, s:I}", "line", &line, "character", &units) != 0 || line < 0 || units < 0)
        return false;
    if (line >= lines->starts.count) {
        *offset = (uint32_t)lines->length;
        return true;
    }
    struct span text = line_text(lines, (uint32_t)line + 1);
    const char *at = text.start, *end = at + text.length;
    while (at < end) {
        size_t length = character_length((struct span){at, (size_t)(end - at)});
        if ((units -= utf16_length((struct span){at, length})) < 0)
            break;
        at += length;
    }
    *offset = offset_in(lines, at);
    return true;
}

bool read_range(const struct lines *lines, const json_t *range, uint32_t *start, uint32_t *end)
{
    return read_position(lines, json_object_get(range, "start"), start) &&
           read_position(lines, json_object_get(range, "end"), end) && *start <= *end;
}

static json_t *position_json(uint32_t line, uint32_t units)
{
    return json_pack("{s:I, s:I}", "line", (json_int_t)line - 1, "character", (json_int_t)units);
}

static json_t *offset_json(const struct lines *lines, uint32_t offset)
{
    struct position position = lines_position(lines, offset);
    struct span before = {lines->text + offset - (position.column - 1), position.column - 1};
    return position_json(position.line, utf16_length(before));
}

json_t *range_json(const struct lines *lines, uint32_t start, uint32_t end)
{
    return json_pack("{s:o, s:o}", "start", offset_json(lines, start), "end", offset_json(lines, end));
}

json_t *code_range_json(const struct lines *lines, struct position position)
{
    if (position.line > lines->starts.count) {
        json_t *point = position_json(position.line, position.column - 1);
        return json_pack("{s:O, s:o}", "start", point, "end", point);
    }
    struct span line = line_text(lines, position.line), code = line_code(lines, position.line);
    size_t before = position.column <= line.length ? position.column - 1 : 0;
    struct span rest = span_trim((struct span){line.start + before, line.length - before});
    const char *code_end = code.start + code.length;
    const char *end = code_end > rest.start ? code_end : rest.start + rest.length;
    return range_json(lines, offset_in(lines, rest.start), offset_in(lines, end));
}

uint32_t range_line(const json_t *range)
{
    return (uint32_t)json_integer_value(member_at(range, "start.line")) + 1;
}

json_t *member_at(const json_t *object, const char *path)
{
    for (;;) {
        size_t length = strcspn(path, ".");
        char key[LONGEST_KEY + 1];
        snprintf(key, sizeof key, "%.*s", (int)length, path);
        json_t *member = json_object_get(object, key);
        if (!path[length])
            return member;
        object = member;
        path += length + 1;
    }
}

bool array_has(const json_t *array, const char *text)
{
    for (size_t i = 0; i < json_array_size(array); i++) {
        const char *item = json_string_value(json_array_get(array, i));
        if (item && strcmp(item, text) == 0)
            return true;
    }
    return false;
}
