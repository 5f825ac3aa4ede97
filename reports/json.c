#include "reports/json.h"

#include <stdlib.h>

json_t *json_text(struct arena *arena, const char *text)
{
    return text ? json_string_nocheck(valid_utf8(arena, text)) : json_null();
}

json_t *json_dim3(struct dim3 dim)
{
    return json_pack("[I, I, I]", (json_int_t)dim.x, (json_int_t)dim.y, (json_int_t)dim.z);
}

void json_print(FILE *out, json_t *document)
{
    json_dumpf(document, out, JSON_INDENT(2) | JSON_REAL_PRECISION(6));
    fputc('\n', out);
    json_decref(document);
}

struct json_file json_file_open(struct arena *arena, const char *path, size_t limit)
{
    struct json_file file = {.problem.file = path};
    file.error = read_file(path, limit, &file.content);
    if (file.error) {
        file.problem.message = describe_read_error(arena, file.error, limit);
        return file;
    }
    struct span text = span_without_bom((struct span){file.content.bytes, file.content.length});
    json_error_t failure;
    file.document = json_loadb(text.start, text.length, JSON_REJECT_DUPLICATES, &failure);
    if (!file.document) {
        file.problem.line = failure.line > 0 ? (uint32_t)failure.line : 0;
        file.problem.message = arena_printf(arena, "not valid JSON: %s", failure.text);
    }
    return file;
}

void json_file_close(struct json_file *file)
{
    json_decref(file->document);
    free(file->content.bytes);
}

json_t *json_conditions(struct arena *arena, const struct kernel_report *kernel)
{
    json_t *conditions = json_array();
    vec_each (condition, &kernel->conditions) {
        const struct assumption_text *assumption = &assumptions[condition->assumption];
        json_array_append_new(
            conditions, json_pack("{s:s, s:s, s:{s:o, s:I}}", "assumption", assumption->id, "message",
                                  arena_printf(arena, "%s, unless %s", condition->fault, assumption->unless), "ptx",
                                  "file", json_text(arena, kernel->file), "line", (json_int_t)condition->line));
    }
    return conditions;
}

json_t *json_proved(const struct kernel_report *kernel)
{
    json_t *names = json_array();
    for (enum property property = 0; property < PROPERTY_COUNT; property++)
        if (has_property(kernel->proved, property))
            json_array_append_new(names, json_string(property_names[property]));
    return names;
}
