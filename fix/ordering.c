/* Fences for data that a flag or a lock hands over, and wider scopes for fences and atomics. */
#include "fix/proposals.h"

#include "reports/excerpt.h"
#include "support/file.h"

#include <string.h>

enum { MOST_SEAMS_EACH = 3 };

/* How a word spells block scope, and what takes the place of that part for the device. */
static const struct widening {
    const char *opening, *narrow, *wide;
} widenings[] = {
    {"atomic", "_block", ""},
    {"__threadfence", "_block", ""},
    {"thread_scope", "_block", "_device"},
    {"__NV_THREAD_SCOPE", "_BLOCK", "_DEVICE"},
};

static void widen_assembly(struct arena *arena, edit_list *edits, const struct outline *outline, struct stretch literal)
{
    const char *text = text_of(arena, outline, literal), *found = strstr(text, ".cta");
    if (!found || is_word_character(found[strlen(".cta")]))
        return;
    uint32_t start = literal.start + (uint32_t)(found - text);
    replace_text(arena, edits, outline, (struct stretch){start, start + strlen(".cta")},
                 strstr(text, "membar.cta") ? ".gl" : ".gpu");
}

static edit_list widen(struct arena *arena, const struct outline *outline, struct stretch part, bool only_fences)
{
    edit_list edits = {0};
    tokens_each (token, outline, part) {
        const char *word = text_of(arena, outline, token);
        bool is_fence =
            strstr(word, "fence") || strstr(word, "membar") || strstr(word, "scope") || strstr(word, "SCOPE");
        if (only_fences && !is_fence)
            continue;
        if (*word == '"')
            widen_assembly(arena, &edits, outline, token);
        for (const struct widening *way = widenings; way < widenings + COUNT_OF(widenings); way++)
            if (starts_with(word, way->opening) && ends_with(word, way->narrow))
                replace_text(arena, &edits, outline, (struct stretch){token.end - strlen(way->narrow), token.end},
                             way->wide);
    }
    return edits;
}

static void offer_widening(struct arena *arena, const struct outline *outline, edit_list edits,
                           proposal_list *proposals)
{
    if (!edits.count)
        return;
    const char *summary =
        arena_printf(arena, "widen the scope on line %u of %s to the device",
                     line_of(outline, edits.items[0].replaced.start), path_name(outline->source->path));
    vec_push(arena, proposals, (struct proposal){summary, edits});
}

static struct stretch whole_line(const struct source_line *at)
{
    struct span line = line_text(at->outline->code.lines, at->line);
    uint32_t start = line.length ? (uint32_t)(line.start - at->outline->code.lines->text) : 0;
    struct stretch statement = code_statement(&at->outline->code, at->line);
    return (struct stretch){statement.start, statement.end > start + line.length ? statement.end : start + line.length};
}

/* The scope is spelt in the statement, or in the type of an object that the function has made before it. */
void propose_wider_scope(struct arena *arena, const struct complaint *complaint, proposal_list *proposals)
{
    const struct trail *trail = &complaint->trails.items[0];
    for (uint32_t i = trail->lines.count; i-- > 0;) {
        const struct source_line *at = &trail->lines.items[i];
        const struct statement *statement = at->line ? statement_on_line(at->outline, at->line) : NULL;
        if (!statement)
            continue;
        offer_widening(arena, at->outline, widen(arena, at->outline, whole_line(at), false), proposals);
        for (const struct statement *body = body_around(statement); body && statement != body;) {
            bool has_previous = statement->previous;
            statement = has_previous ? statement->previous : statement->parent;
            if (has_previous && statement->kind == STATEMENT_PLAIN)
                offer_widening(arena, at->outline, widen(arena, at->outline, statement->text, true), proposals);
        }
    }
}

/* One for each narrow fence in the functions on the way, and one for them all. */
static void propose_wider_fences(struct arena *arena, const struct complaint *complaint, proposal_list *proposals)
{
    edit_list all = {0};
    const struct outline *first = NULL;
    vec_each (trail, &complaint->trails) {
        vec_each (at, &trail->lines) {
            const struct statement *statement = at->line ? statement_on_line(at->outline, at->line) : NULL;
            const struct statement *body = statement ? body_around(statement) : NULL;
            edit_list edits = body ? widen(arena, at->outline, body->text, true) : (edit_list){0};
            vec_each (edit, &edits) {
                offer_widening(arena, at->outline, (edit_list){edit, 1}, proposals);
                vec_push(arena, &all, *edit);
                first = first ? first : at->outline;
            }
        }
    }
    if (first)
        vec_push(arena, proposals, (struct proposal){"widen the scope of the fences to the device", all});
}

/* A fence is needed only in the thread that signals or polls, so the seams next to the flag come first. */
static seam_list seams_for_release(struct arena *arena, const struct trail *data, const struct trail *flag)
{
    seam_list seams = {0}, path = statements_to(arena, flag), between = seams_between(arena, data, flag);
    if (path.count && vec_last(&path)->statement->parent->kind == STATEMENT_BLOCK && seam_is_usable(*vec_last(&path)))
        vec_push(arena, &seams, *vec_last(&path));
    vec_each (seam, &between)
        if (seams.count < MOST_SEAMS_EACH)
            vec_push(arena, &seams, *seam);
    return seams;
}

static seam_list seams_for_acquire(struct arena *arena, const struct trail *flag, const struct trail *data)
{
    seam_list seams = {0}, between = seams_between(arena, flag, data);
    for (int is_after = 1; is_after >= 0; is_after--)
        vec_each (seam, &between)
            if (seam->is_after == is_after && seams.count < MOST_SEAMS_EACH - (uint32_t)is_after)
                vec_push(arena, &seams, *seam);
    return seams;
}

static struct proposal both(struct arena *arena, struct proposal first, struct proposal second)
{
    vec_each (edit, &second.edits)
        vec_push(arena, &first.edits, *edit);
    first.rotated = NULL;
    first.summary = arena_printf(arena, "%s, and %s", first.summary, second.summary);
    return first;
}

static void offer_fences(struct arena *arena, const seam_list *releases, const seam_list *acquires, const char *call,
                         proposal_list *proposals)
{
    const seam_list *only = releases->count ? releases : acquires;
    if (!releases->count || !acquires->count)
        vec_each (seam, only)
            vec_push(arena, proposals, proposal_to_add(arena, *seam, call));
    for (uint32_t sum = 0; sum < releases->count + acquires->count; sum++)
        for (uint32_t i = 0; i <= sum && i < releases->count; i++)
            if (sum - i < acquires->count)
                vec_push(arena, proposals,
                         both(arena, proposal_to_add(arena, releases->items[i], call),
                              proposal_to_add(arena, acquires->items[sum - i], call)));
}

void propose_fences(struct arena *arena, const struct complaint *complaint, proposal_list *proposals)
{
    const struct trail *later = &complaint->trails.items[0], *earlier = later, *signal = NULL, *poll = NULL;
    for (uint32_t i = 1; i < complaint->trails.count; i++) {
        const struct trail *trail = &complaint->trails.items[i];
        if (trail->role == ROLE_ACCESS) {
            earlier = trail;
        } else {
            signal = signal ? signal : trail;
            poll = trail;
        }
    }
    seam_list releases = {0}, acquires = {0};
    if (signal && complaint->remedy & REMEDY_RELEASE_FENCE)
        releases = seams_for_release(arena, earlier, signal);
    if (poll && complaint->remedy & REMEDY_ACQUIRE_FENCE)
        acquires = seams_for_acquire(arena, poll, later);
    if (complaint->remedy & REMEDY_IN_BLOCK) {
        offer_fences(arena, &releases, &acquires, "__threadfence_block()", proposals);
        return;
    }
    propose_wider_fences(arena, complaint, proposals);
    offer_fences(arena, &releases, &acquires, "__threadfence()", proposals);
}
