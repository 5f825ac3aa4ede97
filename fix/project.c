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
    return repository ? repository : folder_with(arena, folder, CONFIG_NAME);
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
