#include "reports/format.h"

#include "support/file.h"

const struct format formats[] = {
    {.name = "text", .write = write_text, .shows_stats = true},
    {.name = "short", .write = write_short},
    {.name = "json", .write = write_json, .shows_stats = true},
    {.name = "sarif", .write = write_sarif},
    {.name = "github", .write = write_github},
    {.name = "html", .write = write_html},
};

const size_t format_count = COUNT_OF(formats);

const char *counted(struct arena *arena, uint32_t count, const char *noun)
{
    return arena_printf(arena, "%u %s%s", count, noun, count == 1 ? "" : "s");
}

const char *arch_name(struct arena *arena, const struct kernel_report *kernel)
{
    return arena_printf(arena, "sm_%u%.1s", kernel->arch, &kernel->arch_suffix);
}

const char *repository_path(const struct output *output, const struct report *report, const struct frame *frame)
{
    const struct source *source = frame->source;
    if (!source->absolute)
        return source->path;
    const char *relative = path_under(report->sources.working_folder, source->absolute);
    if (!relative && output->source_root)
        relative = path_under(output->source_root, source->absolute);
    return relative ? relative : source->absolute;
}

uint32_t utf16_column(const struct frame *frame)
{
    struct span line = line_text(&frame->source->lines, frame->line);
    return frame->column > line.length + 1 ? frame->column
                                           : 1 + utf16_length((struct span){line.start, frame->column - 1});
}
