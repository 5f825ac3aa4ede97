/* The formats for a terminal: `text`, which lets a reader confirm the fault by hand, and `short`. */
#include "reports/format.h"

#include "support/demangle.h"

#include <string.h>

enum { MAX_CALLERS_SHOWN = 4, MAX_KERNELS_SHOWN = 3 };

enum style { PLAIN, STRONG, FAINT, RED, MAGENTA, CYAN, GREEN };

static const char *const escapes[] = {
    [PLAIN] = "",          [STRONG] = "\033[1m",     [FAINT] = "\033[2m",    [RED] = "\033[1;31m",
    [CYAN] = "\033[1;36m", [MAGENTA] = "\033[1;35m", [GREEN] = "\033[1;32m",
};

static const enum style level_styles[] = {[LEVEL_NOTE] = CYAN, [LEVEL_WARNING] = MAGENTA, [LEVEL_ERROR] = RED};

/* All text passes through here, so none of it can steer the terminal. */
PRINTF_LIKE(3) static void put(const struct output *output, enum style style, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = printable(output->arena, arena_vprintf(output->arena, format, arguments));
    va_end(arguments);
    if (output->color && style != PLAIN)
        fprintf(output->stream, "%s%s\033[0m", escapes[style], text);
    else
        fputs(text, output->stream);
}

static void end_line(const struct output *output)
{
    fputc('\n', output->stream);
}

static void write_heading(const struct output *output, const struct place *place, enum level level)
{
    const struct frame *frame = place_frame(place);
    put(output, STRONG, "%s:%u:%u: ", frame->source->path, frame->line, frame->column);
    put(output, level_styles[level], "%s: ", level_name(level));
}

static void write_first_line(const struct output *output, const struct finding *finding)
{
    write_heading(output, &finding->place, finding->level);
    put(output, STRONG, "%s", finding->message);
    put(output, PLAIN, " [%s]", finding->rule->id);
    end_line(output);
}

static void write_excerpt(const struct output *output, const struct excerpt *excerpt)
{
    if (!excerpt->lines.count)
        return;
    const char *line = excerpt->lines.items[excerpt->focus];
    size_t caret = excerpt->caret + strspn(line + excerpt->caret, " \t");
    const char *before = printable(output->arena, arena_strndup(output->arena, line, caret));
    const char *number = arena_printf(output->arena, "%5u", excerpt->first_line + excerpt->focus);
    put(output, FAINT, "%s | ", number);
    put(output, PLAIN, "%s", line);
    end_line(output);
    put(output, FAINT, "%*s | ", (int)strlen(number), "");
    put(output, GREEN, "%*s^", (int)utf16_length((struct span){before, strlen(before)}), "");
    end_line(output);
}

/* Of a long chain, the nearest callers and the kernel's own line. */
static void write_callers(const struct output *output, const struct place *place)
{
    const struct frame *last = vec_last(&place->frames);
    int shown = 0;
    for (const struct frame *frame = place->source + 1; frame <= last; frame++) {
        if (frame != last && (frame->source->is_system || ++shown >= MAX_CALLERS_SHOWN))
            continue;
        put(output, FAINT, " from | ");
        put(output, PLAIN, "%s:%u:%u", frame->source->path, frame->line, frame->column);
        end_line(output);
    }
}

static void write_place(const struct output *output, const struct place *place)
{
    const struct frame *frame = place->source;
    if (!frame) {
        write_excerpt(output, &place->ptx_excerpt);
        return;
    }
    struct position position = {frame->line, frame->column};
    struct excerpt excerpt = excerpt_around(output->arena, &frame->source->lines, position, 0);
    write_excerpt(output, &excerpt);
    write_callers(output, place);
    if (place->statement) {
        put(output, FAINT, "  ptx | %s:%u: %s", place->ptx.file, place->ptx.line, place->statement);
        end_line(output);
    }
}

static void write_field(const struct output *output, const char *label, const char *text)
{
    put(output, STRONG, "%9s%c ", label, *label ? ':' : ' ');
    put(output, PLAIN, "%s", text);
    end_line(output);
}

static void write_kernels(const struct output *output, const struct finding *finding)
{
    if (finding->kernel)
        write_field(output, "kernel", demangle_briefly(output->arena, finding->kernel));
    const string_list *others = &finding->also_in;
    for (uint32_t i = 0; i < others->count && i < MAX_KERNELS_SHOWN; i++)
        write_field(output, i ? "" : "also in", demangle_briefly(output->arena, others->items[i]));
    if (others->count > MAX_KERNELS_SHOWN)
        write_field(output, "", arena_printf(output->arena, "and %u more", others->count - MAX_KERNELS_SHOWN));
}

static void write_finding(const struct output *output, const struct finding *finding)
{
    write_first_line(output, finding);
    write_place(output, &finding->place);
    vec_each (remark, &finding->related) {
        write_heading(output, &remark->place, LEVEL_NOTE);
        put(output, PLAIN, "%s", remark->message);
        end_line(output);
        write_place(output, &remark->place);
    }
    write_kernels(output, finding);
    detail_list details = finding_details(output->arena, finding);
    vec_each (detail, &details)
        write_field(output, detail->label, detail->text);
    end_line(output);
}

static void write_fixed(const struct output *output, const struct report *report)
{
    vec_each (finding, &report->fixed) {
        const struct frame *frame = place_frame(&(*finding)->place);
        put(output, STRONG, "%s:%u:%u: ", frame->source->path, frame->line, frame->column);
        put(output, GREEN, "fixed: ");
        put(output, PLAIN, "%s [%s]", (*finding)->fix->summary, (*finding)->rule->id);
        end_line(output);
    }
}

void write_text(const struct output *output, const struct report *report)
{
    write_fixed(output, report);
    if (report->fixed.count)
        end_line(output);
    bool lacks_lines = false;
    vec_each (item, &report->findings) {
        const struct finding *finding = *item;
        write_finding(output, finding);
        lacks_lines |= !finding->place.source && finding->rule->group != RULES_INPUT;
    }
    if (output->stats && report->kernels.count) {
        write_stats(output, report);
        end_line(output);
    }
    if (lacks_lines) {
        put(output, CYAN, "hint: ");
        put(output, PLAIN, "compile with -lineinfo to see findings at their source lines");
        end_line(output);
    }
    put(output, STRONG, "%s.", summarise(output->arena, report));
    end_line(output);
}

void write_short(const struct output *output, const struct report *report)
{
    write_fixed(output, report);
    vec_each (finding, &report->findings)
        write_first_line(output, *finding);
}
