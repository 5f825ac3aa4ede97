#include "reports/suppress.h"

static uint32_t count_ignores(const struct source *source)
{
    return source->comments.ignores.count + source->comments.kernel_ignores.count;
}

static const struct comment *ignore_at(const struct source *source, uint32_t index)
{
    const struct comments *comments = &source->comments;
    uint32_t count = comments->ignores.count;
    return index < count ? &comments->ignores.items[index] : &comments->kernel_ignores.items[index - count];
}

static bool deserves_note(const struct comment *comment, rule_set enabled)
{
    return comment->problem || (comment->rules & enabled);
}

static struct finding *unused_note(struct arena *arena, const struct comment *comment, struct place place)
{
    struct finding *finding = arena_new(arena, struct finding);
    finding->rule = &rule_unused_suppression;
    finding->level = LEVEL_NOTE;
    finding->place = place;
    finding->comment = comment;
    if (comment->problem) {
        finding->message = arena_printf(arena, "this comment is not understood: %s", comment->problem);
    } else {
        finding->message = "this comment silences nothing";
        finding->help = "remove it, or move it to the statement that it is about";
    }
    return finding;
}

void doubt_ptx_comments(struct arena *arena, struct listing *listing, rule_set enabled, finding_list *findings)
{
    for (uint32_t i = 0; i < count_ignores(listing->source); i++) {
        const struct comment *comment = ignore_at(listing->source, i);
        if (deserves_note(comment, enabled))
            vec_push(arena, findings, unused_note(arena, comment, place_at_offset(arena, listing, comment->offset)));
    }
}

/* A header's comment may be meant for code that only another file instantiates. */
static bool is_exercised(const struct locator *locator, const struct source *source, const struct comment *comment)
{
    if (ends_with(source->path, ".cu"))
        return true;
    vec_each (loc, &locator->module->locs)
        if (loc->line >= comment->first_line && loc->line <= comment->last_line &&
            frame_of_loc(locator, loc).source == source)
            return true;
    return false;
}

void doubt_source_comments(struct arena *arena, const struct locator *locator, rule_set enabled, finding_list *findings)
{
    vec_each (file, &locator->files) {
        for (uint32_t i = 0; i < count_ignores(file->source); i++) {
            const struct comment *comment = ignore_at(file->source, i);
            if (file->is_stale || !deserves_note(comment, enabled) || !is_exercised(locator, file->source, comment))
                continue;
            struct place place = place_at_offset(arena, locator->listing, locator->module->offset);
            place.statement = NULL;
            struct frame frame = {file->name, file->source, comment->position.line, comment->position.column};
            place_set_source(arena, &place, frame);
            vec_push(arena, findings, unused_note(arena, comment, place));
        }
    }
}

static bool silence_by(const comment_list *all, uint32_t line, rule_set rule)
{
    bool is_silenced = false;
    comment_list comments = comments_governing(all, line);
    vec_each (comment, &comments)
        if (comment->rules & rule)
            is_silenced = comment->is_used = true;
    return is_silenced;
}

static bool silence_at(const struct frame *frame, rule_set rule)
{
    if (frame->is_stale)
        return false;
    bool by_statement = silence_by(&frame->source->comments.ignores, frame->line, rule);
    return silence_by(&frame->source->comments.kernel_ignores, frame->line, rule) || by_statement;
}

/* Marks every comment that applies as used, not only the first. */
static bool silence(const struct finding *finding)
{
    if (finding->rule == &rule_syntax || finding->comment)
        return false;
    rule_set rule = rule_bit(finding->rule);
    bool is_silenced = false;
    for (uint32_t i = 0; i <= finding->related.count; i++) {
        const struct place *place = finding_place(finding, i);
        is_silenced |= silence_at(&place->ptx, rule);
        vec_each (frame, &place->frames)
            is_silenced |= silence_at(frame, rule);
    }
    return is_silenced;
}

finding_list apply_suppressions(struct arena *arena, finding_list *findings)
{
    finding_list silenced = {0}, audible = {0};
    vec_each (finding, findings) {
        finding_list *list = silence(*finding) ? &silenced : &audible;
        vec_push(arena, list, *finding);
    }
    findings->count = 0;
    vec_each (finding, &audible) {
        const struct comment *comment = (*finding)->comment;
        if (!comment || !comment->is_used || comment->problem)
            vec_push(arena, findings, *finding);
    }
    return silenced;
}
