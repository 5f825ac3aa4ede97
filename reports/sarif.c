/* SARIF 2.1.0, in the shape that code scanning services read. Section numbers are those of the OASIS standard. */
#include "config.h"

#include "reports/catalogue.h"
#include "reports/fingerprint.h"
#include "reports/format.h"
#include "reports/json.h"
#include "support/demangle.h"
#include "support/file.h"

#include <string.h>

static const char schema_uri[] =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";

static const char working_folder_id[] = "%SRCROOT%", source_root_id[] = "SOURCE_ROOT";

/* Braces would start a placeholder (3.11.5), and brackets a link (3.11.6). */
static const char *literal(struct arena *arena, const char *text)
{
    char *result = arena_alloc(arena, strlen(text) + 1, 2), *out = result;
    for (; *text; text++) {
        if (*text == '{' || *text == '}')
            *out++ = *text;
        else if (*text == '[' || *text == ']')
            *out++ = '\\';
        *out++ = *text;
    }
    *out = '\0';
    return result;
}

static json_t *message_json(struct arena *arena, const char *text)
{
    return json_pack("{s:o}", "text", json_text(arena, text));
}

static json_t *rule_json(struct arena *arena, const struct rule *rule)
{
    bool is_on = rule->level != LEVEL_OFF;
    const char *description = rule->why ? arena_printf(arena, "%s %s", rule->summary, rule->why) : rule->summary;
    return json_pack("{s:s, s:{s:s}, s:{s:s}, s:{s:s, s:s}, s:{s:b, s:s}, s:{s:[s]}}", "id", rule->id,
                     "shortDescription", "text", rule->summary, "fullDescription", "text", description, "help", "text",
                     description, "markdown", rule_markdown(arena, rule), "defaultConfiguration", "enabled", is_on,
                     "level", level_name(is_on ? rule->level : LEVEL_WARNING), "properties", "tags",
                     group_name(rule->group));
}

/* A relative path names the folder that it starts from (3.4.4). */
static json_t *artifact_json(struct arena *arena, const char *path, const char *base)
{
    return json_pack("{s:s, s:s*}", "uri", path_uri(arena, path), "uriBaseId", *path == '/' ? NULL : base);
}

static json_t *source_json(const struct output *output, const struct report *report, const struct frame *frame)
{
    const char *absolute = frame->source->absolute;
    bool is_from_root = absolute && !path_under(report->sources.working_folder, absolute);
    return artifact_json(output->arena, repository_path(output, report, frame),
                         is_from_root ? source_root_id : working_folder_id);
}

static json_t *base_json(struct arena *arena, const char *folder)
{
    return folder ? json_pack("{s:s}", "uri", path_uri(arena, path_join(arena, folder, ""))) : NULL;
}

static json_t *location_json(const struct output *output, const struct report *report, const struct frame *frame)
{
    return json_pack("{s:{s:o, s:{s:I, s:I}}}", "physicalLocation", "artifactLocation",
                     source_json(output, report, frame), "region", "startLine", (json_int_t)frame->line, "startColumn",
                     (json_int_t)utf16_column(frame));
}

static json_t *related_json(const struct output *output, const struct report *report, const struct finding *finding)
{
    json_t *array = json_array();
    vec_each (remark, &finding->related) {
        json_t *location = location_json(output, report, place_frame(&remark->place));
        json_object_set_new(location, "id", json_integer((json_int_t)json_array_size(array) + 1));
        json_object_set_new(location, "message", message_json(output->arena, literal(output->arena, remark->message)));
        json_array_append_new(array, location);
    }
    return array;
}

/* GitHub shows a related location only where the message links to it. */
static const char *full_message(struct arena *arena, const struct finding *finding)
{
    const char *text = literal(arena, finding->message);
    for (uint32_t i = 0; i < finding->related.count; i++)
        text = arena_printf(arena, "%s\n[%s](%u)", text, literal(arena, finding->related.items[i].message), i + 1);
    detail_list details = finding_details(arena, finding);
    vec_each (detail, &details)
        text = arena_printf(arena, "%s\n%s: %s", text, detail->label, literal(arena, detail->text));
    return text;
}

static json_t *replacement_json(struct arena *arena, const struct edit *edit)
{
    struct frame ends[2];
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        struct position position = lines_position(&edit->source->lines, i ? edit->replaced.end : edit->replaced.start);
        ends[i] = (struct frame){NULL, edit->source, position.line, position.column};
    }
    return json_pack("{s:{s:I, s:I, s:I, s:I}, s:{s:o}}", "deletedRegion", "startLine", (json_int_t)ends[0].line,
                     "startColumn", (json_int_t)utf16_column(&ends[0]), "endLine", (json_int_t)ends[1].line,
                     "endColumn", (json_int_t)utf16_column(&ends[1]), "insertedContent", "text",
                     json_text(arena, edit->text));
}

/* The regions are all those of the file as it is. */
static json_t *fixes_json(const struct output *output, const struct report *report, const struct fix *fix)
{
    json_t *changes = json_array();
    edit_list edits;
    for (uint32_t first = 0; (edits = edits_of_one_file(&fix->edits, first)).count; first += edits.count) {
        json_t *replacements = json_array();
        vec_each (edit, &edits)
            json_array_append_new(replacements, replacement_json(output->arena, edit));
        struct frame file = {.source = edits.items[0].source};
        json_array_append_new(changes, json_pack("{s:o, s:o}", "artifactLocation", source_json(output, report, &file),
                                                 "replacements", replacements));
    }
    return json_pack("[{s:o, s:o}]", "description", message_json(output->arena, literal(output->arena, fix->summary)),
                     "artifactChanges", changes);
}

static json_t *result_json(const struct output *output, const struct report *report, const struct finding *finding)
{
    struct arena *arena = output->arena;
    json_t *location = location_json(output, report, place_frame(&finding->place));
    if (finding->kernel)
        json_object_set_new(location, "logicalLocations",
                            json_pack("[{s:o, s:o, s:s}]", "fullyQualifiedName",
                                      json_text(arena, demangle(arena, finding->kernel)), "decoratedName",
                                      json_text(arena, finding->kernel), "kind", "function"));
    const char *fingerprint = fingerprint_text(arena, finding->fingerprint);
    return json_pack("{s:s, s:i, s:s, s:o, s:[o], s:o, s:{s:s, s:s}}", "ruleId", finding->rule->id, "ruleIndex",
                     (int)rule_index(finding->rule), "level", level_name(finding->level), "message",
                     message_json(arena, full_message(arena, finding)), "locations", location, "relatedLocations",
                     related_json(output, report, finding), "partialFingerprints", "ptxlint/v1", fingerprint,
                     "primaryLocationLineHash", arena_printf(arena, "%s:1", fingerprint));
}

static void add_notifications(struct arena *arena, json_t *array, const problem_list *problems, enum level level)
{
    vec_each (problem, problems) {
        json_t *object = json_pack("{s:s, s:o}", "level", level_name(level), "message",
                                   message_json(arena, literal(arena, problem->message)));
        if (problem->file)
            json_object_set_new(object, "locations",
                                json_pack("[{s:{s:o}}]", "physicalLocation", "artifactLocation",
                                          artifact_json(arena, problem->file, working_folder_id)));
        json_array_append_new(array, object);
    }
}

/* SARIF has no place for what was not found, so the verdicts go in the run's property bag. */
static json_t *verdicts_json(struct arena *arena, const struct report *report)
{
    json_t *kernels = json_array();
    vec_each (kernel, &report->kernels)
        json_array_append_new(kernels,
                              json_pack("{s:o, s:o, s:s, s:b, s:o, s:o}", "file", json_text(arena, kernel->file),
                                        "name", json_text(arena, kernel->name), "verdict",
                                        verdict_name(kernel->verdict), "complete", kernel_is_complete(kernel), "proved",
                                        json_proved(kernel), "conditions", json_conditions(arena, kernel)));
    return json_pack("{s:o, s:o}", "summary", json_text(arena, summarise(arena, report)), "kernels", kernels);
}

static json_t *invocation_json(struct arena *arena, const struct report *report)
{
    json_t *notifications = json_array();
    add_notifications(arena, notifications, &report->errors, LEVEL_ERROR);
    add_notifications(arena, notifications, &report->notices, LEVEL_NOTE);
    return json_pack("{s:b, s:o}", "executionSuccessful", !report_has_bad_input(report), "toolExecutionNotifications",
                     notifications);
}

void write_sarif(const struct output *output, const struct report *report)
{
    json_t *descriptors = json_array(), *results = json_array();
    for (uint32_t i = 0; i < rule_count; i++)
        json_array_append_new(descriptors, rule_json(output->arena, rules[i]));
    vec_each (finding, &report->findings) {
        json_t *result = result_json(output, report, *finding);
        if ((*finding)->fix)
            json_object_set_new(result, "fixes", fixes_json(output, report, (*finding)->fix));
        json_array_append_new(results, result);
    }
    json_t *driver =
        json_pack("{s:s, s:s, s:o}", "name", PACKAGE_NAME, "version", PACKAGE_VERSION, "rules", descriptors);
    json_t *run = json_pack("{s:{s:o}, s:[o], s:s, s:o}", "tool", "driver", driver, "invocations",
                            invocation_json(output->arena, report), "columnKind", "utf16CodeUnits", "results", results);
    json_object_set_new(run, "originalUriBaseIds",
                        json_pack("{s:o, s:o*}", working_folder_id,
                                  base_json(output->arena, report->sources.working_folder), source_root_id,
                                  base_json(output->arena, output->source_root)));
    json_object_set_new(run, "properties", verdicts_json(output->arena, report));
    json_print(output->stream, json_pack("{s:s, s:s, s:[o]}", "$schema", schema_uri, "version", "2.1.0", "runs", run));
}
