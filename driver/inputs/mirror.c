#include "driver/inputs/mirror.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

bool overlay_touches(struct arena *arena, const struct overlay *overlay, const string_list *files)
{
    vec_each (file, files)
        if (overlay_find(overlay, path_absolute(arena, *file)))
            return true;
    return false;
}

/* Each step of the path as it is spelt, so that `..` leads where it did. None may lead out of the root. */
static int make_folders(struct arena *arena, const char *root, const char *folder)
{
    string_list steps = split_text(arena, folder, "/");
    const char *path = root;
    int depth = 0;
    vec_each (step, &steps) {
        depth += strcmp(*step, "..") == 0 ? -1 : strcmp(*step, ".") != 0;
        if (depth < 0)
            return EINVAL;
        path = path_join(arena, path, *step);
        if (mkdir(path, S_IRWXU) != 0 && errno != EEXIST)
            return errno;
    }
    return 0;
}

/* All spellings of a replaced file lead to one copy, for `#pragma once` to know them by. */
static int reflect_file(struct arena *arena, const char *root, const struct overlay *overlay, const char *file)
{
    const char *target = path_absolute(arena, file);
    const struct stand_in *stand_in = overlay_find(overlay, target);
    int error = make_folders(arena, root, path_folder(arena, file));
    if (stand_in && !error) {
        target = arena_printf(arena, "%s/.stand-in.%td", root, stand_in - overlay->files.items);
        error = is_regular_file(target) ? 0 : write_file_atomically(target, stand_in->text);
    }
    if (!error && symlink(target, arena_printf(arena, "%s%s", root, file)) != 0 && errno != EEXIST)
        error = errno;
    return error;
}

static bool starts_with_any(const char *text, const string_list *prefixes)
{
    vec_each (prefix, prefixes)
        if (starts_with(text, *prefix))
            return true;
    return false;
}

/* A path in the value of a macro stays as it is. */
static const char *reflect_flag(struct arena *arena, const struct mirror *mirror, const char *previous,
                                const char *word)
{
    const struct compilation *compilation = &mirror->compilation;
    const char *path = strchr(word, '/');
    if (!path || starts_with(word, "-D") || strcmp(previous, "-D") == 0 ||
        !(starts_with_any(path, &compilation->include_folders) || starts_with_any(path, &compilation->forced_includes)))
        return word;
    return arena_printf(arena, "%.*s%s%s", (int)(path - word), word, mirror->root, path);
}

int mirror_open(struct arena *arena, struct mirror *mirror, const struct overlay *overlay,
                const struct compilation *compilation, const string_list *files)
{
    *mirror = (struct mirror){mkdtemp(arena_printf(arena, "%s/XXXXXX", overlay->scratch_folder)), *compilation};
    if (!mirror->root)
        return errno;
    int error = reflect_file(arena, mirror->root, overlay, compilation->file);
    vec_each (file, files)
        error = error ? error : reflect_file(arena, mirror->root, overlay, *file);
    vec_each (folder, &compilation->include_folders)
        error = error ? error : make_folders(arena, mirror->root, *folder);

    string_list flags = {0};
    vec_each (word, &compilation->flags)
        vec_push(arena, &flags, reflect_flag(arena, mirror, word == compilation->flags.items ? "" : word[-1], *word));
    mirror->compilation.flags = flags;
    mirror->compilation.file = arena_printf(arena, "%s%s", mirror->root, compilation->file);
    mirror->compilation.last_folders = compilation->include_folders;
    return error;
}

void mirror_close(const struct mirror *mirror)
{
    if (mirror->root)
        remove_folder(mirror->root);
}

void mirror_unmask(const struct mirror *mirror, struct buffer *text)
{
    if (!text->bytes)
        return;
    size_t length = strlen(mirror->root);
    char *out = text->bytes;
    for (const char *at = out, *end = at + text->length; at < end;) {
        const char *found = memmem(at, (size_t)(end - at), mirror->root, length);
        size_t kept = (size_t)((found ? found : end) - at);
        out = (char *)memmove(out, at, kept) + kept;
        at = found ? found + length : end;
    }
    *out = '\0';
    text->length = (size_t)(out - text->bytes);
}
