#include "driver/inputs/fragments.h"

#include "driver/inputs/folder.h"
#include "support/file.h"
#include "support/hash.h"

static bool has_name(const struct included_names *included, const char *name)
{
    return map_get(&included->names, hash_text(0, name));
}

/* True if some are new. */
static bool take_names(struct included_names *included, const char *path)
{
    bool has_news = false;
    vec_each (include, &header_read(included->headers, path)->directives.includes)
        has_news |= !(*map_slot(included->arena, &included->names, hash_text(0, path_name(include->name))))++;
    return has_news;
}

static void read_tree(struct included_names *included)
{
    struct folder_content content = search_folder(included->arena, included->tree, NULL);
    vec_each (path, &content.sources)
        take_names(included, *path);
    for (bool has_news = true; has_news;) {
        has_news = false;
        vec_each (path, &content.others)
            has_news |= has_name(included, path_name(*path)) && take_names(included, *path);
    }
    included->is_read = true;
}

bool is_included_name(struct included_names *included, const char *name)
{
    if (!included->is_read)
        read_tree(included);
    return has_name(included, name);
}
