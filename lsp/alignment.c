/* A longest common subsequence of lines, after Myers, "An O(ND) Difference Algorithm and Its Variations" (1986). */
#include "lsp/alignment.h"

#include "reports/excerpt.h"
#include "support/hash.h"

/* Not counting the lines that only one of the texts has. Past it, the changed part is taken to be all new. */
enum { MOST_DIFFERENCES = 2048 };

struct line {
    uint64_t hash;
    uint32_t number;
};

typedef VEC(struct line) line_list;

/* The editor sends UTF-8 whatever the file is saved in, so all that is not ASCII counts as alike. */
static uint64_t hash_line(struct span text)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < text.length;) {
        unsigned char byte = (unsigned char)text.start[i];
        hash = hash_number(hash, byte < 0x80 ? byte : 0x80);
        i += byte < 0x80 ? 1 : character_length((struct span){text.start + i, text.length - i});
    }
    return hash;
}

static bool are_identical(const struct lines *before, uint32_t old, const struct lines *after, uint32_t new)
{
    struct span was = line_text(before, old), is = line_text(after, new);
    return was.length == is.length && memcmp(was.start, is.start, was.length) == 0;
}

static line_list hash_lines(struct arena *arena, const struct lines *lines, uint32_t first, uint32_t last)
{
    line_list list = {0};
    for (uint32_t number = first; number <= last; number++)
        vec_push(arena, &list, (struct line){hash_line(line_text(lines, number)), number});
    return list;
}

static void keep_common(struct arena *arena, line_list *list, const line_list *other)
{
    struct map present = {0};
    vec_each (line, other)
        *map_slot(arena, &present, line->hash) = 1;
    uint32_t kept = 0;
    vec_each (line, list)
        if (map_get(&present, line->hash))
            list->items[kept++] = *line;
    list->count = kept;
}

/* `reach[d][i]` is how many old lines are behind the furthest path with d differences, i of them deletions. */
static bool comes_by_insertion(int64_t *const *reach, int64_t d, int64_t i)
{
    return i == 0 || (i < d && reach[d - 1][i - 1] < reach[d - 1][i]);
}

static int64_t start_of_run(int64_t *const *reach, int64_t d, int64_t i)
{
    if (d == 0)
        return 0;
    return comes_by_insertion(reach, d, i) ? reach[d - 1][i] : reach[d - 1][i - 1] + 1;
}

static void trace_back(int64_t *const *reach, int64_t d, int64_t i, const line_list *old, const line_list *new,
                       uint32_t *moved)
{
    for (; d >= 0; d--) {
        for (int64_t x = start_of_run(reach, d, i); x < reach[d][i]; x++)
            moved[old->items[x].number] = new->items[x - (2 * i - d)].number;
        i -= !comes_by_insertion(reach, d, i);
    }
}

static void match(struct arena *arena, const line_list *old, const line_list *new, uint32_t *moved)
{
    int64_t **reach = arena_array(arena, int64_t *, MOST_DIFFERENCES);
    for (int64_t d = 0; d < MOST_DIFFERENCES; d++) {
        reach[d] = arena_array(arena, int64_t, (size_t)d + 1);
        for (int64_t i = 0; i <= d; i++) {
            int64_t x = start_of_run(reach, d, i), y = x - (2 * i - d);
            for (; x < old->count && y < new->count && old->items[x].hash == new->items[y].hash; y++)
                x++;
            reach[d][i] = x;
            if (x >= old->count && y >= new->count) {
                trace_back(reach, d, i, old, new, moved);
                return;
            }
        }
    }
}

const uint32_t *align_lines(struct arena *arena, const struct lines *before, const struct lines *after)
{
    uint32_t first = 1, old_last = before->starts.count, new_last = after->starts.count;
    uint32_t *moved = arena_array(arena, uint32_t, (size_t)old_last + 1);
    for (; first <= old_last && first <= new_last && are_identical(before, first, after, first); first++)
        moved[first] = first;
    while (first <= old_last && first <= new_last && are_identical(before, old_last, after, new_last))
        moved[old_last--] = new_last--;

    line_list old = hash_lines(arena, before, first, old_last), new = hash_lines(arena, after, first, new_last);
    keep_common(arena, &old, &new);
    keep_common(arena, &new, &old);
    match(arena, &old, &new, moved);
    return moved;
}
