/* Where a statement can go, to come between two accesses. Calls are treated as if they were inlined. */
#include "fix/proposals.h"

#include <stdlib.h>

/* From the most to the least desirable, among seams in equally many loops. */
enum preference { WHERE_THEY_PART, END_OF_LOOP, NEAR_LATER, NEAR_EARLIER, AROUND_BOTH, ON_THE_LINE };

struct ranked_seam {
    struct seam seam;
    enum preference preference;
    uint32_t number;
};

struct survey {
    struct arena *arena;
    VEC(struct ranked_seam) seams;
};

/* A line that starts with the head of a function or a branch stands for the first statement on it. */
static const struct statement *statement_at_line(const struct source_line *at)
{
    const struct statement *found = at->line ? statement_on_line(at->outline, at->line) : NULL;
    for (const struct statement *inner = found ? found->first : NULL; inner && found->kind == STATEMENT_PLAIN;
         inner = inner->next)
        if (inner->first && line_of(at->outline, inner->first->text.start) == at->line &&
            at->outline->code.lines->text[inner->first->text.end - 1] == ';')
            return inner->first;
    return found;
}

seam_list statements_to(struct arena *arena, const struct trail *trail)
{
    seam_list path = {0};
    vec_each (at, &trail->lines) {
        const struct statement *statement = statement_at_line(at), *body = statement ? body_around(statement) : NULL;
        /* The braces of an initialiser hold no statements. */
        while (body && body->last && body->last->kind == STATEMENT_PLAIN &&
               at->outline->code.lines->text[body->last->text.end - 1] != ';')
            body = body_around(statement = body->parent);
        uint32_t first = path.count;
        for (; body && statement != body; statement = statement->parent)
            vec_push(arena, &path, (struct seam){at->outline, statement});
        for (uint32_t last = path.count; first + 1 < last; first++) {
            struct seam outer = path.items[--last];
            path.items[last] = path.items[first];
            path.items[first] = outer;
        }
    }
    return path;
}

static uint32_t count_loops(const seam_list *path, uint32_t end)
{
    uint32_t loops = 0;
    for (uint32_t i = 0; i < end; i++)
        loops += path->items[i].statement->kind == STATEMENT_LOOP &&
                 (i + 1 == path->count || path->items[i + 1].statement->parent == path->items[i].statement);
    return loops;
}

static void offer(struct survey *survey, struct seam seam, bool is_after, uint32_t loops, enum preference preference)
{
    seam.is_after = is_after;
    seam.loops = loops;
    if (seam.statement && seam_is_usable(seam))
        vec_push(survey->arena, &survey->seams, (struct ranked_seam){seam, preference, survey->seams.count});
}

static void offer_end_of_loop(struct survey *survey, struct seam loop, uint32_t loops, enum preference preference)
{
    const struct statement *body = loop.statement->first;
    if (loop.statement->kind == STATEMENT_LOOP && body)
        offer(survey, (struct seam){loop.outline, body->kind == STATEMENT_BLOCK ? body->last : body}, true, loops + 1,
              preference);
}

/* nvcc gives all that is on a line one place, so the access may be in any statement there, or in a loop's head. */
static void offer_rest_of_line(struct survey *survey, const seam_list *path)
{
    if (!path->count)
        return;
    struct seam first = *vec_last(path);
    uint32_t line = line_of(first.outline, first.statement->text.start), loops = count_loops(path, path->count - 1);
    offer_end_of_loop(survey, first, loops, ON_THE_LINE);
    for (const struct statement *at = statement_following(first.statement);
         at && line_of(first.outline, at->text.start) == line; at = statement_following(at)) {
        uint32_t inner = loops;
        for (const struct statement *outer = at->parent; outer->depth >= first.statement->depth; outer = outer->parent)
            inner += outer->kind == STATEMENT_LOOP;
        offer(survey, (struct seam){first.outline, at}, false, inner, ON_THE_LINE);
        offer(survey, (struct seam){first.outline, at}, true, inner, ON_THE_LINE);
    }
}

static int by_merit(const void *left, const void *right)
{
    const struct ranked_seam *a = left, *b = right;
    if (a->seam.loops != b->seam.loops)
        return a->seam.loops < b->seam.loops ? -1 : 1;
    if (a->preference != b->preference)
        return a->preference < b->preference ? -1 : 1;
    return (a->number > b->number) - (a->number < b->number);
}

static bool comes_before(const seam_list *earlier, const seam_list *later, uint32_t depth)
{
    if (depth == earlier->count || depth == later->count)
        return false;
    const struct statement *first = earlier->items[depth].statement, *second = later->items[depth].statement;
    return first->parent != second->parent ||
           (first->parent->kind == STATEMENT_BLOCK && first->text.start < second->text.start);
}

/* Unless one access simply follows the other, control gets from one to the other round a loop that holds both. */
static void offer_back_edges(struct survey *survey, const seam_list *path, uint32_t shared)
{
    for (uint32_t i = 0; i < shared; i++) {
        uint32_t loops = count_loops(path, i);
        offer_end_of_loop(survey, path->items[i], loops, END_OF_LOOP);
        if (loops) {
            offer(survey, path->items[i], true, loops, AROUND_BOTH);
            offer(survey, path->items[i], false, loops, AROUND_BOTH);
        }
    }
}

seam_list seams_between(struct arena *arena, const struct trail *earlier_trail, const struct trail *later_trail)
{
    seam_list earlier = statements_to(arena, earlier_trail), later = statements_to(arena, later_trail);
    uint32_t shared = 0;
    while (shared < earlier.count && shared < later.count &&
           earlier.items[shared].statement == later.items[shared].statement)
        shared++;
    struct survey survey = {arena};
    bool is_in_order = comes_before(&earlier, &later, shared);
    if (!is_in_order)
        offer_back_edges(&survey, &later, shared);
    for (uint32_t i = shared; i < later.count; i++)
        offer(&survey, later.items[i], false, count_loops(&later, i),
              i == shared && is_in_order ? WHERE_THEY_PART : NEAR_LATER);
    for (uint32_t i = shared; i < earlier.count; i++)
        offer(&survey, earlier.items[i], true, count_loops(&earlier, i), NEAR_EARLIER);
    /* With no barrier between them, the threads may have come to the two in the other order. */
    if (!is_in_order && comes_before(&later, &earlier, shared))
        offer(&survey, earlier.items[shared], false, count_loops(&earlier, shared), AROUND_BOTH);
    offer_rest_of_line(&survey, &later);
    offer_rest_of_line(&survey, &earlier);
    /* The compiler may have moved an access on to the other's line. */
    if (!is_in_order && shared && shared == later.count)
        offer(&survey, *vec_last(&later), false, count_loops(&later, shared - 1), ON_THE_LINE);

    seam_list seams = {0};
    if (survey.seams.count)
        qsort(survey.seams.items, survey.seams.count, sizeof *survey.seams.items, by_merit);
    vec_each (ranked, &survey.seams)
        vec_push(arena, &seams, ranked->seam);
    return seams;
}
