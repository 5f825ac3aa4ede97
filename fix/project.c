#include "fix/project.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* The nearest folder at or above an absolute one that holds `name`, or NULL. */
static const char *folder_with(struct arena *arena, const char *folder, const char *name)
{
    for (; strcmp(folder, "/") != 0; folder = path_folder(arena, folder))
        if (access(path_join(arena, folder, name), F_OK) == 0)
            return folder;
    return NULL;
}

static const char *marked_top(struct arena *arena, const char *folder)
{
    const char *repository = folder_with(arena, folder, ".git");
    return repository ? repository : folder_with(arena, folder, ".ptxlint.json");
}

/* With no repository and no configuration to go by, the project is the working folder if that holds the input. */
static void add_top(struct boundary *boundary, const char *folder)
{
    struct arena *arena = &boundary->report->arena;
    const char *top = marked_top(arena, folder), *here = boundary->report->sources.working_folder;
    if (!top)
        top = path_under(here, folder) && strcmp(here, "/") != 0 ? here : folder;
    vec_push(arena, &boundary->tops, top);
}

struct boundary boundary_for(struct report *report, const struct settings *settings, const input_list *inputs)
{
    struct arena *arena = &report->arena;
    struct boundary boundary = {report, {arena, settings, arena_new(arena, problem_list)}};
    vec_each (input, inputs)
        add_top(&boundary,
                path_absolute(arena, is_folder(input->path) ? input->path : path_folder(arena, input->path)));
    if (!inputs->count)
        add_top(&boundary, report->sources.working_folder);
    return boundary;
}

/* A submodule, or a dependency that the build has cloned, is another project. */
static bool is_within(struct arena *arena, const char *top, const char *file)
{
    const char *repository = folder_with(arena, path_folder(arena, file), ".git");
    return path_under(top, file) && !(repository && path_under(top, repository));
}

static const char *objection_to(struct boundary *boundary, const char *file)
{
    struct arena *arena = &boundary->report->arena;
    bool is_own = false;
    vec_each (top, &boundary->tops)
        is_own |= is_within(arena, *top, file);
    if (!is_own)
        return "it is outside the project";
    if (config_excludes(config_for(&boundary->configs, path_folder(arena, file)), file))
        return "it is excluded";
    return NULL;
}

bool boundary_allows(struct boundary *boundary, const edit_list *edits)
{
    struct arena *arena = &boundary->report->arena;
    vec_each (edit, edits) {
        const char *objection = objection_to(boundary, edit->source->absolute);
        if (!objection)
            continue;
        if (!(*map_slot(arena, &boundary->refused, (uintptr_t)edit->source))++)
            vec_push(arena, &boundary->report->notices,
                     (struct problem){edit->source->path, 0,
                                      arena_printf(arena, "no fix is tried in this file, since %s", objection)});
        return false;
    }
    return true;
}

static bool is_unchanged(const struct source *source)
{
    size_t mark = source->has_bom ? strlen(BYTE_ORDER_MARK) : 0;
    struct buffer now;
    if (!is_regular_file(source->absolute) || read_file(source->absolute, mark + source->lines.length, &now) != 0)
        return false;
    struct span text = span_without_bom((struct span){now.bytes, now.length});
    bool is_same = now.length == mark + source->lines.length && text.length == source->lines.length &&
                   memcmp(text.start, source->lines.text, text.length) == 0;
    free(now.bytes);
    return is_same;
}

/* A rename would get round the file's own permissions. */
static bool is_writable(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && status.st_mode & (S_IWUSR | S_IWGRP | S_IWOTH) && access(path, W_OK) == 0;
}

static bool fail(struct report *report, const struct source *source, const char *message)
{
    vec_push(&report->arena, &report->errors, (struct problem){source->path, 0, message});
    return false;
}

/* A change to any file that was read voids the checks, and not only one to a file that is to be replaced. */
bool save_edits(struct report *report)
{
    struct arena *arena = &report->arena;
    vec_each (source, &report->sources.sources)
        if ((*source)->lines.starts.count && !is_unchanged(*source))
            return fail(report, *source, "it changed while fixes were being checked, so none was applied");
    vec_each (edit, &report->edits)
        if (!is_writable(edit->source->absolute))
            return fail(report, edit->source, "it is read-only, so no fix was applied");
    edit_list edits;
    for (uint32_t first = 0; (edits = edits_of_one_file(&report->edits, first)).count; first += edits.count) {
        const struct source *source = edits.items[0].source;
        int error = write_file_atomically(source->absolute, edited_file(arena, &edits));
        if (error)
            return fail(report, source,
                        arena_printf(arena, "cannot write it: %s%s", strerror(error),
                                     first ? "; the fixes in other files were applied" : ""));
    }
    return true;
}
