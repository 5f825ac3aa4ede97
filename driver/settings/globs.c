/* A glob can match only a name that holds its longest piece of plain text, so globs are filed under that piece. */
#include "driver/settings/globs.h"

#include "support/demangle.h"
#include "support/hash.h"

#include <fnmatch.h>
#include <stdlib.h>

enum { FEW_GLOBS = 16 };

/* What follows a bracket or a backslash may not be plain. */
static struct span longest_piece(const char *glob)
{
    struct span longest = {glob, 0};
    for (;; glob++) {
        size_t length = strcspn(glob, "*?[\\");
        if (length > longest.length)
            longest = (struct span){glob, length};
        glob += length;
        if (*glob != '*' && *glob != '?')
            return longest;
    }
}

void kernel_globs_add(struct arena *arena, struct kernel_globs *set, const char *glob)
{
    struct span piece = longest_piece(glob);
    uint32_t *last = map_slot(arena, &set->last_by_piece, XXH3_64bits(piece.start, piece.length));
    vec_push(arena, &set->globs, glob);
    vec_push(arena, &set->earlier, *last);
    *last = set->globs.count;
    vec_each (length, &set->piece_lengths)
        if (*length == piece.length)
            return;
    vec_push(arena, &set->piece_lengths, piece.length);
}

static void try_glob(struct arena *arena, const struct kernel_globs *set, uint32_t number, const char *name,
                     glob_numbers *found)
{
    const char *glob = set->globs.items[number];
    if (strcmp(glob, name) == 0 || fnmatch(glob, name, 0) == 0)
        vec_push(arena, found, number);
}

static void add_matches(struct arena *arena, const struct kernel_globs *set, const char *name, glob_numbers *found)
{
    if (set->globs.count <= FEW_GLOBS) {
        for (uint32_t number = 0; number < set->globs.count; number++)
            try_glob(arena, set, number, name, found);
        return;
    }
    struct map tried = {0};
    size_t size = strlen(name);
    vec_each (length, &set->piece_lengths) {
        for (size_t at = 0; at + *length <= size; at++) {
            uint32_t next = map_get(&set->last_by_piece, XXH3_64bits(name + at, *length));
            if (next && !(*map_slot(arena, &tried, next))++)
                for (; next; next = set->earlier.items[next - 1])
                    try_glob(arena, set, next - 1, name, found);
        }
    }
}

static int ascending(const void *left, const void *right)
{
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

glob_numbers kernel_globs_matching(struct arena *arena, const struct kernel_globs *set, const char *name)
{
    glob_numbers found = {0}, distinct = {0};
    if (!set->globs.count)
        return found;
    const char *forms[] = {name, demangle(arena, name), demangle_name(arena, name), demangle_template(arena, name)};
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        if (!i || strcmp(forms[i], forms[i - 1]) != 0)
            add_matches(arena, set, forms[i], &found);
    if (found.count)
        qsort(found.items, found.count, sizeof *found.items, ascending);
    vec_each (number, &found)
        if (!distinct.count || *vec_last(&distinct) != *number)
            vec_push(arena, &distinct, *number);
    return distinct;
}
