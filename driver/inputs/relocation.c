#include "driver/inputs/relocation.h"

#include "support/file.h"

#include <string.h>

static const char *in_copy(struct arena *arena, const struct path_mapping *copied, const char *path)
{
    if (!copied->from)
        return NULL;
    const char *rest = strcmp(path, copied->from) == 0 ? "." : path_under(copied->from, path);
    return rest ? path_absolute(arena, path_join(arena, copied->to, rest)) : NULL;
}

/* A path that the user's mappings do not fit may fit once it is in the copy. */
static const char *moved(struct arena *arena, const struct relocation *relocation, const char *path)
{
    const char *mapped = source_map_path(arena, relocation->told, path);
    const char *copy = mapped ? NULL : in_copy(arena, &relocation->copied, path);
    if (copy)
        mapped = source_map_path(arena, relocation->told, copy);
    return mapped ? path_absolute(arena, mapped) : copy;
}

const char *present_folder(struct arena *arena, const struct relocation *relocation, const char *folder)
{
    const char *real = path_absolute(arena, folder);
    const char *now = moved(arena, relocation, real);
    if (!now)
        now = moved(arena, relocation, folder);
    return now ? now : real;
}

const char *present_path(struct arena *arena, const struct relocation *relocation, const char *path)
{
    return path_join(arena, present_folder(arena, relocation, path_folder(arena, path)), path_name(path));
}

const char *present_twin(struct arena *arena, const struct relocation *relocation, const char *path)
{
    if (!relocation->copied.from && !relocation->told->mappings.count)
        return NULL;
    const char *real = path_absolute(arena, path), *now = moved(arena, relocation, real);
    return now && strcmp(now, real) != 0 ? now : NULL;
}

/* The old tree is gone, or has a database in the same place. */
static bool is_copy(struct arena *arena, struct path_mapping tree, const char *database, const char *file)
{
    return is_regular_file(path_join(arena, tree.to, path_under(tree.from, file))) &&
           (!is_folder(tree.from) || is_regular_file(path_join(arena, tree.from, path_under(tree.to, database))));
}

struct path_mapping find_copied_tree(struct arena *arena, const char *database, const char *file)
{
    file = path_absolute(arena, file);
    for (const char *to = path_folder(arena, database); !path_under(to, file); to = path_folder(arena, to)) {
        for (const char *slash = file; (slash = strchr(slash + 1, '/'));) {
            struct path_mapping tree = {arena_strndup(arena, file, (size_t)(slash - file)), to};
            if (!path_under(tree.from, to) && is_copy(arena, tree, database, file))
                return tree;
        }
    }
    return (struct path_mapping){0};
}
