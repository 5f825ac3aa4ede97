/* What a run has to say besides its findings: the closing line, the statistics and the inputs that failed. */
#include "reports/format.h"

#include "support/demangle.h"

#include <inttypes.h>

static const char *join(struct arena *arena, const string_list *parts, const char *last_separator)
{
    const char *text = parts->items[0];
    for (uint32_t i = 1; i < parts->count; i++)
        text = arena_printf(arena, "%s%s%s", text, i + 1 == parts->count ? last_separator : ", ", parts->items[i]);
    return text;
}

static const char *count_findings(struct arena *arena, const struct report *report)
{
    uint32_t counts[LEVEL_ERROR + 1] = {0};
    vec_each (finding, &report->findings)
        counts[(*finding)->level]++;
    string_list parts = {0};
    for (enum level level = LEVEL_ERROR; level > LEVEL_OFF; level--)
        if (counts[level])
            vec_push(arena, &parts, counted(arena, counts[level], level_name(level)));
    return parts.count ? join(arena, &parts, " and ") : "No findings";
}

static const char *count_verdicts(struct arena *arena, const struct report *report)
{
    const uint32_t *counts = report->verdict_counts;
    string_list parts = {0};
    for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++)
        if (counts[verdict])
            vec_push(arena, &parts, arena_printf(arena, "%u %s", counts[verdict], verdict_name(verdict)));
    return parts.count ? arena_printf(arena, ": %s", join(arena, &parts, ", ")) : "";
}

static const char *count_proofs(struct arena *arena, const struct report *report)
{
    uint32_t sure = report->proof_counts[PROVED], guessed = report->proof_counts[PROVED_FOR_A_GUESS];
    if (sure && guessed)
        return arena_printf(arena, "; %u proved, and %u more for a guessed block", sure, guessed);
    return sure || guessed ? arena_printf(arena, "; %u proved%s", sure + guessed, guessed ? " for a guessed block" : "")
                           : "";
}

static bool hides_conditions(const struct report *report)
{
    vec_each (finding, &report->findings)
        if ((*finding)->rule == &rule_conditional_fault)
            return false;
    vec_each (kernel, &report->kernels)
        if (kernel->verdict == VERDICT_CONDITIONAL)
            return true;
    return false;
}

static string_list list_caveats(struct arena *arena, const struct report *report)
{
    uint32_t incomplete = 0, only_parsed = 0;
    vec_each (kernel, &report->kernels) {
        incomplete += kernel->unchecked.count > 0;
        only_parsed += !kernel->is_analysed;
    }
    string_list caveats = {0};
    if (only_parsed)
        vec_push(arena, &caveats, "syntax only");
    if (incomplete)
        vec_push(arena, &caveats, arena_printf(arena, "%u not checked in full", incomplete));
    if (report->fixed.count)
        vec_push(arena, &caveats, arena_printf(arena, "%s fixed", counted(arena, report->fixed.count, "finding")));
    if (report->suppressed_count)
        vec_push(arena, &caveats,
                 arena_printf(arena, "%s ignored", counted(arena, report->suppressed_count, "finding")));
    if (report->baselined_count)
        vec_push(arena, &caveats,
                 arena_printf(arena, "%s in the baseline", counted(arena, report->baselined_count, "finding")));
    if (report->errors.count)
        vec_push(arena, &caveats, counted(arena, report->errors.count, "bad input"));
    if (hides_conditions(report))
        vec_push(arena, &caveats, "--enable=conditional-fault shows the conditions");
    return caveats;
}

const char *summarise(struct arena *arena, const struct report *report)
{
    const char *text =
        arena_printf(arena, "%s in %s", count_findings(arena, report), counted(arena, report->kernel_count, "kernel"));
    if (report->file_count > 1)
        text = arena_printf(arena, "%s from %u files", text, report->file_count);
    text = arena_printf(arena, "%s%s%s", text, count_verdicts(arena, report), count_proofs(arena, report));
    string_list caveats = list_caveats(arena, report);
    return caveats.count ? arena_printf(arena, "%s (%s)", text, join(arena, &caveats, ", ")) : text;
}

static void write_kernel_stats(const struct output *output, const struct kernel_report *kernel)
{
    struct arena *arena = output->arena;
    FILE *out = output->stream;
    fprintf(out, "%s: %s\n", printable(arena, kernel->file), printable(arena, demangle_briefly(arena, kernel->name)));
    fprintf(out, "   launch: %s", arch_name(arena, kernel));
    if (kernel->block.x)
        fprintf(out, ", a %ux%ux%u block (%s)", kernel->block.x, kernel->block.y, kernel->block.z,
                block_source_name(kernel->block_from));
    fputc('\n', out);
    if (!kernel->is_analysed)
        return;
    fprintf(out, "  verdict: %s\n", verdict_name(kernel->verdict));
    for (enum property property = 0; property < PROPERTY_COUNT; property++)
        if (has_property(kernel->proved, property))
            fprintf(out, "%s%s%s", property ? ", " : "   proved: ", property_names[property],
                    kernel->proved >> (property + 1) ? "" : "\n");
    fprintf(out, "  checked: %s; %u of %s settled in %s, %" PRIu64 " steps, %.2f ms\n",
            kernel_is_complete(kernel) ? "in full" : "in part", kernel->obligations - kernel->open_obligations,
            counted(arena, kernel->obligations, "obligation"), counted(arena, kernel->runs, "run"), kernel->steps,
            1e3 * kernel->seconds);
    vec_each (gap, &kernel->unchecked)
        fprintf(out, "unchecked: line %u: %s\n", gap->line, printable(arena, gap->reason));
}

void write_stats(const struct output *output, const struct report *report)
{
    vec_each (kernel, &report->kernels)
        write_kernel_stats(output, kernel);
}

/* A message may have several lines, such as a compiler's own. */
static void write_problem(const struct output *output, const struct problem *problem, const char *label)
{
    fputs("ptxlint: ", output->stream);
    if (problem->file && problem->line)
        fprintf(output->stream, "%s:%u: ", printable(output->arena, problem->file), problem->line);
    else if (problem->file)
        fprintf(output->stream, "%s: ", printable(output->arena, problem->file));
    fputs(label, output->stream);
    string_list lines = split_text(output->arena, problem->message, "\r\n");
    vec_each (line, &lines)
        fprintf(output->stream, "%s%s\n", line == lines.items ? "" : "  ", printable(output->arena, *line));
}

void write_problems(const struct output *output, const struct report *report)
{
    vec_each (notice, &report->notices)
        write_problem(output, notice, "");
    vec_each (error, &report->errors)
        write_problem(output, error, "error: ");
}
