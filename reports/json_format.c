/* The `json` format, which docs/output.md describes. */
#include "reports/fingerprint.h"
#include "reports/format.h"
#include "reports/json.h"
#include "reports/launches.h"
#include "support/demangle.h"

enum { FORMAT_VERSION = 1 };

static void set(json_t *object, const char *key, json_t *value)
{
    json_object_set_new_nocheck(object, key, value);
}

static json_t *frame_json(struct arena *arena, const struct frame *frame)
{
    if (!frame)
        return json_null();
    json_t *object = json_object();
    set(object, "file", json_text(arena, frame->file));
    set(object, "line", json_integer(frame->line));
    set(object, "column", json_integer(frame->column));
    if (frame->source->lines.starts.count)
        set(object, "path", json_text(arena, frame->source->path));
    return object;
}

static void set_place(struct arena *arena, json_t *object, const struct place *place)
{
    json_t *frames = json_array();
    vec_each (frame, &place->frames)
        json_array_append_new(frames, frame_json(arena, frame));
    set(object, "ptx", frame_json(arena, &place->ptx));
    set(object, "source", frame_json(arena, place->source));
    set(object, "frames", frames);
}

static json_t *related_json(struct arena *arena, const struct finding *finding)
{
    json_t *array = json_array();
    vec_each (remark, &finding->related) {
        json_t *object = json_object();
        set(object, "message", json_text(arena, remark->message));
        set_place(arena, object, &remark->place);
        json_array_append_new(array, object);
    }
    return array;
}

static json_t *witness_json(struct arena *arena, const struct report *report, const struct witness *witness)
{
    json_t *object = json_object(), *threads = json_array(), *params = json_array();
    for (uint32_t i = 0; i < witness->thread_count; i++)
        json_array_append_new(threads, json_dim3(witness->threads[i]));
    vec_each (param, &witness->params)
        json_array_append_new(params, json_pack("{s:I, s:I, s:I}", "index", (json_int_t)param->index, "offset",
                                                (json_int_t)param->offset, "value", (json_int_t)param->value));
    set(object, "block", json_dim3(witness->block));
    set(object, "grid", witness->grid.x ? json_dim3(witness->grid) : json_null());
    set(object, "launch", host_place_json(arena, report, witness->launch));
    set(object, "threads", threads);
    set(object, "in_two_blocks", json_boolean(witness->in_two_blocks));
    set(object, "variable", json_text(arena, witness->variable));
    set(object, "offset", witness->variable ? json_integer(witness->offset) : json_null());
    set(object, "params", params);
    set(object, "story", json_text(arena, witness->story));
    set(object, "given", json_text(arena, witness->given));
    return object;
}

static json_t *position_json(const struct source *source, uint32_t offset)
{
    struct position position = lines_position(&source->lines, offset);
    return json_pack("{s:I, s:I}", "line", (json_int_t)position.line, "column", (json_int_t)position.column);
}

static json_t *fix_json(struct arena *arena, const struct fix *fix)
{
    json_t *edits = json_array();
    vec_each (edit, &fix->edits)
        json_array_append_new(edits, json_pack("{s:o, s:{s:o, s:o}, s:o}", "file", json_text(arena, edit->source->path),
                                               "range", "start", position_json(edit->source, edit->replaced.start),
                                               "end", position_json(edit->source, edit->replaced.end), "text",
                                               json_text(arena, edit->text)));
    return edits;
}

static json_t *finding_json(struct arena *arena, const struct report *report, const struct finding *finding)
{
    json_t *object = json_object(), *also_in = json_array();
    vec_each (kernel, &finding->also_in)
        json_array_append_new(also_in, json_text(arena, *kernel));
    set(object, "rule", json_string(finding->rule->id));
    set(object, "level", json_string(level_name(finding->level)));
    set(object, "message", json_text(arena, finding->message));
    set(object, "help", json_text(arena, finding->help));
    set(object, "kernel", json_text(arena, finding->kernel));
    set(object, "also_in", also_in);
    set_place(arena, object, &finding->place);
    set(object, "related", related_json(arena, finding));
    set(object, "witness", finding->evidence ? witness_json(arena, report, &finding->evidence->witness) : json_null());
    set(object, "fix", finding->fix ? fix_json(arena, finding->fix) : json_null());
    set(object, "fingerprint", json_string(fingerprint_text(arena, finding->fingerprint)));
    return object;
}

static json_t *stats_json(const struct kernel_report *kernel)
{
    json_t *object = json_object();
    set(object, "suspects", json_integer(kernel->obligations));
    set(object, "suspects_reached", json_integer((kernel->obligations - kernel->open_obligations)));
    set(object, "runs", json_integer(kernel->runs));
    set(object, "steps", json_integer((json_int_t)kernel->steps));
    set(object, "seconds", json_real(kernel->seconds));
    return object;
}

static json_t *kernel_json(const struct output *output, const struct report *report, const struct kernel_report *kernel)
{
    struct arena *arena = output->arena;
    json_t *object = json_object(), *unchecked = json_array();
    vec_each (gap, &kernel->unchecked)
        json_array_append_new(
            unchecked, json_pack("{s:o, s:I}", "reason", json_text(arena, gap->reason), "line", (json_int_t)gap->line));
    set(object, "file", json_text(arena, kernel->file));
    set(object, "name", json_text(arena, kernel->name));
    set(object, "display_name", json_text(arena, demangle(arena, kernel->name)));
    set(object, "module", json_integer(kernel->module));
    set(object, "arch", json_string(arch_name(arena, kernel)));
    set(object, "block", kernel->block.x ? json_dim3(kernel->block) : json_null());
    set(object, "block_from", kernel->is_analysed ? json_string(block_source_name(kernel->block_from)) : json_null());
    set(object, "launches", launches_json(arena, report, &kernel->launches));
    set(object, "complete", json_boolean(kernel_is_complete(kernel)));
    set(object, "unchecked", unchecked);
    set(object, "verdict", json_string(verdict_name(kernel->verdict)));
    set(object, "proved", json_proved(kernel));
    set(object, "conditions", json_conditions(arena, kernel));
    if (output->stats)
        set(object, "stats", stats_json(kernel));
    return object;
}

static json_t *problems_json(struct arena *arena, const problem_list *problems)
{
    json_t *array = json_array();
    vec_each (problem, problems) {
        json_t *object = json_object();
        set(object, "file", json_text(arena, problem->file));
        if (problem->line)
            set(object, "line", json_integer(problem->line));
        set(object, "message", json_text(arena, problem->message));
        json_array_append_new(array, object);
    }
    return array;
}

void write_json(const struct output *output, const struct report *report)
{
    json_t *document = json_object(), *findings = json_array(), *kernels = json_array();
    vec_each (finding, &report->fixed) {
        json_t *object = finding_json(output->arena, report->earlier, *finding);
        set(object, "fixed", json_true());
        json_array_append_new(findings, object);
    }
    vec_each (finding, &report->findings)
        json_array_append_new(findings, finding_json(output->arena, report, *finding));
    vec_each (kernel, &report->kernels)
        json_array_append_new(kernels, kernel_json(output, report, kernel));
    set(document, "version", json_integer(FORMAT_VERSION));
    set(document, "findings", findings);
    set(document, "kernels", kernels);
    set(document, "errors", problems_json(output->arena, &report->errors));
    set(document, "notices", problems_json(output->arena, &report->notices));
    json_print(output->stream, document);
}
