#include "reports/fold.h"

#include "support/hash.h"

#include <stdlib.h>

/* Whether all places pass through one call at this depth, on the way to their own lines. */
static bool share_caller(const struct finding *finding, uint32_t depth)
{
    const struct frame *first = frame_from_outside(&finding->place, depth);
    for (uint32_t i = 0; i <= finding->related.count; i++) {
        const struct place *place = finding_place(finding, i);
        if (!place->source)
            continue;
        const struct frame *frame = frame_from_outside(place, depth);
        if (frame == place->source || !is_same_line(frame, first))
            return false;
    }
    return true;
}

/*
 * A fault that lies wholly within a helper is the same fault wherever the helper is called, so the callers that all
 * its places share do not count. The others do: they tell apart two races that go through one accessor.
 */
static uint64_t hash_source_places(const struct finding *finding)
{
    uint32_t shared = 0;
    while (share_caller(finding, shared))
        shared++;
    uint64_t sum = 0; /* the two sides of a race may come in either order */
    for (uint32_t i = 0; i <= finding->related.count; i++) {
        const struct place *place = finding_place(finding, i);
        uint64_t hash = 0;
        for (const struct frame *frame = place->source; frame && frame <= frame_from_outside(place, shared); frame++)
            hash = hash_number(hash_number(hash, (uintptr_t)frame->source), frame->line);
        sum += hash;
    }
    return sum;
}

static uint64_t hash_ptx_places(const struct finding *finding)
{
    uint64_t sum = 0;
    for (uint32_t i = 0; i <= finding->related.count; i++) {
        const struct frame *ptx = &finding_place(finding, i)->ptx;
        sum += hash_number((uintptr_t)ptx->source, pair_key(ptx->line, ptx->column));
    }
    return hash_text(sum, finding->kernel);
}

void identify_causes(const finding_list *findings)
{
    vec_each (item, findings) {
        struct finding *finding = *item;
        uint64_t hash = finding->place.source ? hash_source_places(finding) : hash_ptx_places(finding);
        if (finding->evidence)
            hash = hash_text(hash, finding->evidence->witness.variable);
        if (finding->rule->group == RULES_INPUT)
            hash = hash_text(hash, finding->message);
        finding->cause = hash_text(hash, finding->rule->id);
    }
}

/* By name among equals, so that the choice does not depend on the order in which kernels were emitted. */
static bool speaks_better(const struct finding *a, const struct finding *b)
{
    if (a->level != b->level)
        return a->level > b->level;
    return a->kernel && b->kernel && strcmp(a->kernel, b->kernel) < 0;
}

static void merge(struct arena *arena, struct finding *into, const struct finding *copy)
{
    string_list kernels = into->also_in;
    bool fails_run = into->fails_run || copy->fails_run;
    if (speaks_better(copy, into))
        *into = *copy;
    if (copy->kernel)
        vec_push(arena, &kernels, copy->kernel);
    into->also_in = kernels;
    into->fails_run = fails_run;
}

static int by_name(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

/* Sorted, each once, and without the finding's own. */
static void tidy_kernels(struct finding *finding)
{
    string_list *names = &finding->also_in;
    if (!names->count)
        return;
    qsort(names->items, names->count, sizeof *names->items, by_name);
    uint32_t kept = 0;
    vec_each (name, names)
        if (strcmp(*name, finding->kernel) != 0 && (!kept || strcmp(*name, names->items[kept - 1]) != 0))
            names->items[kept++] = *name;
    names->count = kept;
}

finding_list fold_findings(struct arena *arena, const finding_list *findings)
{
    finding_list folded = {arena_array(arena, struct finding *, findings->count), 0, findings->count};
    struct map by_cause = {0};
    vec_each (finding, findings) {
        uint32_t *slot = map_slot(arena, &by_cause, (*finding)->cause);
        if (!*slot) {
            vec_push(arena, &folded, arena_copy(arena, *finding, 1, sizeof **finding));
            *slot = folded.count;
        }
        merge(arena, folded.items[*slot - 1], *finding);
    }
    vec_each (finding, &folded)
        tidy_kernels(*finding);
    return folded;
}

static bool has_line_of(const struct finding *finding, const struct place *place)
{
    for (uint32_t i = 0; i <= finding->related.count; i++)
        if (is_same_line(place_frame(finding_place(finding, i)), place_frame(place)))
            return true;
    return false;
}

static void join(struct arena *arena, struct finding *into, const struct finding *other)
{
    into->related.capacity = 0; /* the list is still that of the copy that it was folded from */
    into->fails_run |= other->fails_run;
    vec_push(arena, &into->joined_causes, other->cause);
    const char *message = arena_printf(arena, "the same barrier mends this too: %s", other->message);
    vec_push(arena, &into->related, (struct remark){other->place, ROLE_OTHER, message});
    vec_each (remark, &other->related)
        if (!has_line_of(into, &remark->place))
            vec_push(arena, &into->related, (struct remark){remark->place, ROLE_OTHER, remark->message});
}

void join_by_cure(struct arena *arena, finding_list *findings)
{
    struct map by_cure = {0};
    uint32_t kept = 0;
    vec_each (item, findings) {
        struct finding *finding = *item;
        uint64_t key =
            hash_text(hash_text(hash_number(finding->cure, finding->level), finding->rule->id), finding->kernel);
        vec_each (kernel, &finding->also_in)
            key = hash_text(key, *kernel);
        uint32_t *slot = finding->cure ? map_slot(arena, &by_cure, key) : &(uint32_t){0};
        if (*slot) {
            join(arena, findings->items[*slot - 1], finding);
        } else {
            findings->items[kept++] = finding;
            *slot = kept;
        }
    }
    findings->count = kept;
}
