#include "reports/baseline/file.h"

#include "reports/json.h"
#include "support/file.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* A key that older programs can pass over needs no new version. */
enum { BASELINE_VERSION = 1 };

static bool read_entry(struct arena *arena, struct baseline *baseline, json_t *object)
{
    struct baseline_entry entry = {0};
    if (json_unpack(object, "{s:s, s:s, s:s, s:s, s?s, s?s, s?s, s?s, s?s}", "fingerprint", &entry.fingerprint, "rule",
                    &entry.rule, "kernel", &entry.kernel, "message", &entry.message, "ptx", &entry.ptx, "file",
                    &entry.file, "instance", &entry.instance, "code", &entry.code, "calls", &entry.calls) != 0)
        return false;
    const char **fields[] = {&entry.fingerprint, &entry.rule,     &entry.kernel, &entry.message, &entry.ptx,
                             &entry.file,        &entry.instance, &entry.code,   &entry.calls};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        *fields[i] = *fields[i] ? arena_strdup(arena, *fields[i]) : NULL;
    vec_push(arena, &baseline->entries, entry);
    return true;
}

static const char *read_entries(struct arena *arena, struct baseline *baseline, const json_t *document)
{
    const json_t *version = json_object_get(document, "baseline_version");
    const json_t *entries = json_object_get(document, "findings");
    if (json_is_integer(version) && json_integer_value(version) != BASELINE_VERSION)
        return arena_printf(arena, "this baseline is of version %lld, and this ptxlint reads version %d",
                            (long long)json_integer_value(version), BASELINE_VERSION);
    if (!json_is_integer(version) || !json_is_array(entries))
        return "this is not a baseline";
    for (size_t i = 0; i < json_array_size(entries); i++)
        if (!read_entry(arena, baseline, json_array_get(entries, i)))
            return arena_printf(arena, "finding %zu lacks its fingerprint, rule, kernel or message", i + 1);
    return NULL;
}

struct problem baseline_read(struct arena *arena, struct baseline *baseline, const char *path)
{
    *baseline = (struct baseline){path};
    struct json_file file = json_file_open(arena, path, MAX_JSON_BYTES);
    if (file.document)
        file.problem.message = read_entries(arena, baseline, file.document);
    json_file_close(&file);
    if (file.problem.message)
        baseline->entries.count = 0;
    return file.problem;
}

struct problem baseline_read_to_replace(struct arena *arena, struct baseline *baseline, const char *path)
{
    *baseline = (struct baseline){path};
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) || !status.st_size)
        return (struct problem){0};
    struct problem problem = baseline_read(arena, baseline, path);
    if (problem.message)
        problem.message = arena_printf(arena, "not written, because only a baseline is replaced (%s)", problem.message);
    return problem;
}

static int by_kernel_and_rule(const void *left, const void *right)
{
    const struct baseline_entry *a = left, *b = right;
    const char *keys[][2] = {{a->kernel, b->kernel},
                             {a->file, b->file},
                             {a->rule, b->rule},
                             {a->fingerprint, b->fingerprint},
                             {a->message, b->message}};
    int order = 0;
    for (size_t i = 0; i < COUNT_OF(keys) && !order; i++)
        order = strcmp(keys[i][0] ? keys[i][0] : "", keys[i][1] ? keys[i][1] : "");
    return order;
}

/* Sorted, and with no line numbers, so that the file changes only when the findings do. */
struct problem baseline_write(struct arena *arena, struct baseline *baseline)
{
    if (baseline->entries.count)
        qsort(baseline->entries.items, baseline->entries.count, sizeof(struct baseline_entry), by_kernel_and_rule);
    json_t *entries = json_array();
    vec_each (entry, &baseline->entries)
        json_array_append_new(entries,
                              json_pack("{s:s, s:s*, s:s*, s:s, s:s, s:s*, s:s, s:s*, s:s*}", "kernel", entry->kernel,
                                        "instance", entry->instance, "file", entry->file, "rule", entry->rule,
                                        "message", entry->message, "ptx", entry->ptx, "fingerprint", entry->fingerprint,
                                        "code", entry->code, "calls", entry->calls));
    json_t *document = json_pack("{s:i, s:o}", "baseline_version", BASELINE_VERSION, "findings", entries);
    size_t length = json_dumpb(document, NULL, 0, JSON_INDENT(2));
    char *text = arena_alloc(arena, length + 1, 1);
    json_dumpb(document, text, length, JSON_INDENT(2));
    json_decref(document);
    text[length] = '\n';
    int error = write_file_atomically(baseline->path, (struct span){text, length + 1});
    return (struct problem){baseline->path, 0,
                            error ? arena_printf(arena, "cannot write it: %s", strerror(error)) : NULL};
}
