#include "driver/inputs/folder.h"

#include "support/file.h"

#include <errno.h>
#include <fts.h>
#include <string.h>
#include <unistd.h>

enum source_kind source_kind(const char *path)
{
    static const struct {
        const char *suffix;
        enum source_kind kind;
    } kinds[] = {
        {".cu", CUDA_SOURCE},  {".cuh", CUDA_HEADER}, {".c", HOST_SOURCE}, {".cc", HOST_SOURCE}, {".cpp", HOST_SOURCE},
        {".cxx", HOST_SOURCE}, {".h", HEADER},        {".hh", HEADER},     {".hpp", HEADER},     {".hxx", HEADER},
        {".inc", HEADER},      {".inl", HEADER},      {".ipp", HEADER},    {".tpp", HEADER},     {".tcc", HEADER},
    };
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (ends_with(path, kinds[i].suffix))
            return kinds[i].kind;
    return NOT_SOURCE;
}

static void say_unreadable(struct arena *arena, problem_list *errors, const char *path, int error)
{
    if (errors)
        vec_push(
            arena, errors,
            (struct problem){arena_strdup(arena, path), 0, arena_printf(arena, "cannot read it: %s", strerror(error))});
}

/* A tool's own folder holds copies of the user's files, or other people's. It is known by its name or by a mark. */
static bool is_tools_folder(struct arena *arena, const FTSENT *folder)
{
    static const char *const names[] = {".git", ".hg", ".svn", ".ipynb_checkpoints", "CMakeFiles", "_deps"};
    static const char *const marks[] = {"pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"};
    bool is_tools = false;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        is_tools |= strcmp(folder->fts_name, names[i]) == 0;
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        is_tools |= access(path_join(arena, folder->fts_path, marks[i]), F_OK) == 0;
    return is_tools;
}

/* macOS keeps the attributes of k.cu in ._k.cu. */
static bool is_users(const FTSENT *file)
{
    return !file->fts_parent->fts_number && !starts_with(file->fts_name, "._");
}

/* What CMake compiles to learn which compiler it has. */
static bool is_cmakes_probe(const char *path)
{
    return starts_with(path_name(path), "CMakeCUDACompilerId");
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

struct folder_content search_folder(struct arena *arena, const char *folder, problem_list *errors)
{
    struct folder_content found = {0};
    char *roots[] = {arena_strdup(arena, folder), NULL};
    FTS *walk = fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR | FTS_NOSTAT, by_name);
    if (!walk) {
        say_unreadable(arena, errors, folder, errno);
        return found;
    }
    for (FTSENT *entry; (entry = fts_read(walk));) {
        const char *path = entry->fts_path + (starts_with(entry->fts_path, "./") ? strlen("./") : 0);
        if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR || entry->fts_info == FTS_NS)
            say_unreadable(arena, errors, path, entry->fts_errno);
        else if (entry->fts_info == FTS_D) /* its number says that it is a tool's, or lies in one */
            entry->fts_number =
                entry->fts_level > FTS_ROOTLEVEL && (entry->fts_parent->fts_number || is_tools_folder(arena, entry));
        else if (ends_with(path, ".ptx") && !is_cmakes_probe(path) && is_regular_file(path))
            vec_push(arena, &found.ptx, arena_strdup(arena, path));
        else if (is_users(entry) && is_regular_file(path))
            vec_push(arena, source_kind(path) == NOT_SOURCE ? &found.others : &found.sources,
                     arena_strdup(arena, path));
    }
    fts_close(walk);
    return found;
}
