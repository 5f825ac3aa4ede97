#include "reports/edit.h"

#include <stdlib.h>
#include <string.h>

static int in_order(const void *left, const void *right)
{
    const struct edit *a = left, *b = right;
    const int64_t differences[] = {
        strcmp(a->source->absolute, b->source->absolute), (int64_t)a->replaced.start - b->replaced.start,
        (int64_t)a->replaced.end - b->replaced.end, (int64_t)a->rank - b->rank, strcmp(a->text, b->text)};
    for (size_t i = 0; i < COUNT_OF(differences); i++)
        if (differences[i])
            return differences[i] < 0 ? -1 : 1;
    return 0;
}

bool edits_settle(struct arena *arena, edit_list *edits)
{
    if (!edits->count)
        return true;
    qsort(edits->items, edits->count, sizeof *edits->items, in_order);
    edit_list settled = {0};
    vec_each (edit, edits) {
        struct edit *last = settled.count && vec_last(&settled)->source == edit->source ? vec_last(&settled) : NULL;
        if (last && in_order(edit - 1, edit) == 0)
            continue;
        if (last && last->replaced.end > edit->replaced.start)
            return false;
        if (last && last->replaced.end == edit->replaced.start) {
            last->replaced.end = edit->replaced.end;
            last->text = arena_printf(arena, "%s%s", last->text, edit->text);
        } else {
            vec_push(arena, &settled, *edit);
        }
    }
    *edits = settled;
    return true;
}

edit_list edits_of_one_file(const edit_list *edits, uint32_t first)
{
    uint32_t end = first;
    while (end < edits->count && edits->items[end].source == edits->items[first].source)
        end++;
    return end > first ? (edit_list){edits->items + first, end - first} : (edit_list){0};
}

struct span edits_apply(struct arena *arena, const edit_list *edits, struct stretch part)
{
    const char *old = edits->items[0].source->lines.text;
    size_t room = part.end - part.start + 1;
    vec_each (edit, edits)
        room += strlen(edit->text);
    char *text = arena_alloc(arena, room, 1), *out = text;
    vec_each (edit, edits) {
        out = stpcpy(mempcpy(out, old + part.start, edit->replaced.start - part.start), edit->text);
        part.start = edit->replaced.end;
    }
    out = mempcpy(out, old + part.start, part.end - part.start);
    *out = '\0';
    return (struct span){text, (size_t)(out - text)};
}

struct span edited_file(struct arena *arena, const edit_list *edits)
{
    const struct source *source = edits->items[0].source;
    struct span text = edits_apply(arena, edits, (struct stretch){0, (uint32_t)source->lines.length});
    if (!source->has_bom)
        return text;
    char *marked = arena_alloc(arena, strlen(BYTE_ORDER_MARK) + text.length, 1);
    memcpy(stpcpy(marked, BYTE_ORDER_MARK), text.start, text.length);
    return (struct span){marked, strlen(BYTE_ORDER_MARK) + text.length};
}
