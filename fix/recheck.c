#include "fix/recheck.h"

#include "driver/check.h"
#include "support/demangle.h"
#include "support/hash.h"

/* For each line of an edited file, from 1: the line that it was, or 0. */
struct lineage {
    const struct source *source;
    VEC(uint32_t) origins;
};

typedef VEC(struct lineage) lineage_list;

/* What the user has chosen not to see is still no price to pay for a fix. */
struct bench bench_for(struct report *report, const struct settings *settings, const input_list *inputs)
{
    struct bench bench = {&report->arena, report, *settings};
    bench.settings.kernels = (struct kernel_globs){0};
    bench.settings.no_baseline = true;
    bench.settings.progress = NULL;
    if (settings->toolchain.cache.is_off) /* each try starts from what the files on disk gave */
        bench.settings.toolchain.cache = (struct cache_settings){.folder = settings->overlay.scratch_folder};
    tuning_override(bench.arena, &bench.settings.preferences.tuning, &(struct tuning){.enabled = default_rules()});
    vec_each (input, inputs)
        if (!input_is_stdin(input))
            vec_push(bench.arena, &bench.inputs, *input);
    return bench;
}

static const struct outline *outline_for(struct bench *bench, const char *absolute)
{
    struct arena *arena = bench->arena;
    uint32_t *slot = map_slot(arena, &bench->outline_by_source, hash_text(0, absolute));
    if (!*slot) {
        struct source *source =
            source_find(arena, &bench->report->sources, &(struct source_search){0}, "/", absolute).source;
        struct outline *outline = source->lines.starts.count ? arena_new(arena, struct outline) : NULL;
        if (outline)
            *outline = outline_of(arena, source);
        vec_push(arena, &bench->outlines, outline);
        *slot = bench->outlines.count;
    }
    return bench->outlines.items[*slot - 1];
}

/* A line counts as old if any of the old text is in it. */
static struct lineage trace_lines(struct arena *arena, const edit_list *edits)
{
    const struct lines *lines = &edits->items[0].source->lines;
    struct lineage lineage = {edits->items[0].source};
    vec_push(arena, &lineage.origins, 0);
    vec_push(arena, &lineage.origins, 0);
    const struct edit *edit = edits->items;
    for (uint32_t offset = 0, line = 1; offset < lines->length; offset++) {
        if (edit <= vec_last(edits) && offset == edit->replaced.start)
            for (const char *at = edit->text; (at = strchr(at, '\n')); at++)
                vec_push(arena, &lineage.origins, 0);
        bool is_kept = edit > vec_last(edits) || offset < edit->replaced.start || offset >= edit->replaced.end;
        if (is_kept && !*vec_last(&lineage.origins))
            *vec_last(&lineage.origins) = line;
        if (is_kept && lines->text[offset] == '\n')
            vec_push(arena, &lineage.origins, 0);
        line += lines->text[offset] == '\n';
        edit += edit <= vec_last(edits) && offset >= edit->replaced.start && offset + 1 >= edit->replaced.end;
    }
    return lineage;
}

static uint32_t original_line(const lineage_list *lineages, const struct frame *frame)
{
    vec_each (lineage, lineages)
        if (strcmp(lineage->source->absolute, frame->source->absolute) == 0)
            return frame->line < lineage->origins.count ? lineage->origins.items[frame->line] : 0;
    return frame->line;
}

static struct complaint translate(struct bench *bench, const lineage_list *lineages, const struct finding *finding)
{
    struct arena *arena = bench->arena;
    const char *kernel = finding->kernel ? demangle(arena, finding->kernel) : NULL;
    struct complaint complaint = {finding->rule, finding->remedy,
                                  hash_text(hash_text(0, finding->place.ptx.file), kernel)};
    for (uint32_t i = 0; i <= finding->related.count; i++) {
        const struct place *place = finding_place(finding, i);
        struct trail trail = {.role = i ? finding->related.items[i - 1].role : ROLE_ACCESS};
        uint64_t hash = 0;
        for (uint32_t depth = 0; depth < place->frames.count; depth++) {
            const struct frame *frame = frame_from_outside(place, depth);
            const struct outline *outline =
                frame->source->is_system ? NULL : outline_for(bench, frame->source->absolute);
            if (!outline)
                continue;
            vec_push(arena, &trail.lines, (struct source_line){outline, original_line(lineages, frame)});
            hash = hash_number(hash_number(hash, (uintptr_t)outline), vec_last(&trail.lines)->line);
        }
        vec_push(arena, &complaint.trails, trail);
        complaint.first_place = i ? complaint.first_place : hash;
        complaint.places += trail.role == ROLE_ACCESS ? hash : 0;
    }
    /* A kernel that is not checked in full has one note, wherever that points. */
    complaint.fault = hash_text(finding->rule == &rule_analysis_limit ? 0 : complaint.places, finding->rule->id);
    return complaint;
}

struct complaint complaint_about(struct bench *bench, const struct finding *finding)
{
    return translate(bench, &(lineage_list){0}, finding);
}

static void take_report(struct bench *bench, const lineage_list *lineages, const struct report *report,
                        struct recheck *trial)
{
    *trial =
        (struct recheck){.is_valid = true, .error_count = report->errors.count, .kernel_count = report->kernels.count};
    for (uint32_t i = 0; i < report->unfolded.count + report->silenced.count; i++) {
        const struct finding *finding =
            i < report->unfolded.count ? report->unfolded.items[i] : report->silenced.items[i - report->unfolded.count];
        if (finding->rule == &rule_unused_suppression)
            continue;
        struct complaint complaint = translate(bench, lineages, finding);
        *map_slot(bench->arena, &trial->keys, complaint_key(&complaint)) = 1;
        if (!(*map_slot(bench->arena, &trial->keys, directed_key(&complaint)))++)
            vec_push(bench->arena, &trial->complaints, complaint);
    }
}

struct recheck try_edits(struct bench *bench, const char *focus, const edit_list *edits)
{
    struct arena scratch = {0};
    struct recheck trial = {0};
    struct settings settings = bench->settings;
    settings.focus = focus;
    settings.overlay.files.capacity = 0; /* so that the bench's own list is copied before it grows */
    edit_list settled = {arena_copy(&scratch, edits->items, edits->count, sizeof *edits->items), edits->count}, part;
    lineage_list lineages = {0};
    if (edits_settle(&scratch, &settled)) {
        for (uint32_t first = 0; (part = edits_of_one_file(&settled, first)).count; first += part.count) {
            struct stand_in stand_in = {part.items[0].source->absolute, edited_file(&scratch, &part)};
            vec_push(&scratch, &settings.overlay.files, stand_in);
            vec_push(&scratch, &lineages, trace_lines(&scratch, &part));
        }
        struct report *report = check_inputs(&settings, bench->inputs.items, bench->inputs.count);
        take_report(bench, &lineages, report, &trial);
        report_free(report);
    }
    arena_free(&scratch);
    return trial;
}
