#include "driver/inputs/project.h"

#include "driver/inputs/folder.h"
#include "support/file.h"
#include "support/hash.h"

#include <sys/stat.h>
#include <unistd.h>

struct member plain_member(struct arena *arena, const char *file)
{
    const char *here = path_absolute(arena, ".");
    return (struct member){{here, path_join(arena, here, file)}, path_absolute(arena, file)};
}

static void add_member(struct arena *arena, struct project *project, struct member member)
{
    uint32_t *slot = map_slot(arena, &project->member_by_file, hash_text(0, member.file));
    if (*slot && !member.is_built)
        return;
    vec_push(arena, &project->members, member);
    *slot = *slot ? *slot : project->members.count;
}

/* All that may have come with a database: the outermost repository or configured folder that it is in. */
static const char *tree_around(struct arena *arena, const char *folder)
{
    const char *tree = folder;
    for (; strcmp(folder, "/") != 0; folder = path_folder(arena, folder))
        if (access(path_join(arena, folder, ".git"), F_OK) == 0 ||
            is_regular_file(path_join(arena, folder, CONFIG_NAME)))
            tree = folder;
    return tree;
}

/* `distrusted` is NULL if the user has asked for this build. */
static void add_build(struct project_finder *finder, struct project *project, const char *build, const char *distrusted)
{
    struct arena *arena = finder->arena;
    step_list steps = {0};
    struct problem problem = database_read(arena, build, &steps);
    /* Bear writes such a list after a build that had nothing to do. Without it the files would lose their flags. */
    bool has_cuda = false;
    vec_each (step, &steps)
        has_cuda |= !step->is_for_host;
    if (!problem.message && !has_cuda)
        problem = (struct problem){arena_strdup(arena, build), 0,
                                   "the build lists no file: make it again from clean, or remove its list"};
    project->has_build = true;
    project->is_broken = problem.message;
    if (problem.message) {
        vec_push(arena, finder->errors, problem);
        return;
    }
    vec_each (step, &steps) {
        struct relocation relocation = {step->copied, &finder->workshop->settings->preferences.search};
        step->distrusted = distrusted;
        struct member member = {*step, path_absolute(arena, present_path(arena, &relocation, step->file)), true};
        if (step->is_for_host)
            vec_push(arena, &project->host_members, member);
        else
            add_member(arena, project, member);
    }
}

/* A source keeps the flags that a build gives it, if `near` is one that does. */
static void add_source(struct arena *arena, struct project *project, const struct project *near, const char *file)
{
    struct member plain = plain_member(arena, file);
    if (!near || !map_get(&near->member_by_file, hash_text(0, plain.file))) {
        add_member(arena, project, plain);
        return;
    }
    vec_each (member, &near->members)
        if (strcmp(member->file, plain.file) == 0)
            add_member(arena, project, *member);
}

static bool take_matches(struct arena *arena, struct project *project, const struct project *near,
                         const struct config *config, const char *glob, const string_list *files)
{
    bool found = false;
    vec_each (file, files) {
        enum source_kind kind = source_kind(*file);
        bool is_asked_for = kind == NOT_SOURCE || kind == CUDA_SOURCE || ends_with(glob, strrchr(*file, '.'));
        if (!is_asked_for || !config_glob_matches(config, glob, *file))
            continue;
        found = true;
        if (kind == NOT_SOURCE)
            vec_push(arena, &project->ptx, *file);
        else
            add_source(arena, project, near, *file);
    }
    return found;
}

/* A folder or a wildcard stands for .cu and .ptx files. Other kinds count if the glob ends in their suffix. */
static void add_sources(struct project_finder *finder, struct project *project, const struct config *config)
{
    struct arena *arena = finder->arena;
    struct folder_content content = search_folder(arena, config->folder, NULL);
    const struct project *near = config->build ? NULL : project_near(finder, config->folder, config->folder);
    project->nearby = content.sources;
    vec_each (glob, &config->sources) {
        bool found = take_matches(arena, project, near, config, *glob, &content.sources);
        found |= take_matches(arena, project, near, config, *glob, &content.ptx);
        if (!found && finder->workshop->settings->selection == SELECTION_NAMED)
            vec_push(arena, finder->errors,
                     (struct problem){path_join(arena, config->folder, CONFIG_NAME), 0,
                                      arena_printf(arena, "sources: '%s' matches no CUDA or PTX file", *glob)});
    }
}

/* For a commit, a file that is a link may be one that the hook has put in for an untracked file. */
static bool is_cuda_file(const struct project_finder *finder, const char *file)
{
    struct stat status;
    enum source_kind kind = source_kind(file);
    bool is_unit = kind == CUDA_SOURCE ||
                   (kind == HOST_SOURCE &&
                    header_read(&finder->workshop->headers, path_absolute(finder->arena, file))->directives.has_kernel);
    return is_unit && (finder->workshop->settings->selection != SELECTION_CHANGED ||
                       (lstat(file, &status) == 0 && S_ISREG(status.st_mode)));
}

static void add_tree(struct project_finder *finder, struct project *project, const char *folder)
{
    struct arena *arena = finder->arena;
    struct folder_content content = search_folder(arena, folder, NULL);
    vec_each (file, &content.sources) {
        vec_push(arena, &project->nearby, path_absolute(arena, *file));
        if (is_cuda_file(finder, *file))
            add_member(arena, project, plain_member(arena, *file));
    }
}

/* A build's commands are run, so one that another user has left in a shared folder is not taken unasked. */
static bool is_own_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && (status.st_uid == geteuid() || status.st_uid == 0);
}

/* True if the project is new, and so to be filled. */
static bool open_project(struct project_finder *finder, const char *name, struct project **project)
{
    uint32_t *slot = map_slot(finder->arena, &finder->by_key, hash_text(0, name));
    bool is_new = !*slot;
    if (is_new) {
        vec_push(finder->arena, &finder->projects, arena_new(finder->arena, struct project));
        (*vec_last(&finder->projects))->name = name;
        *slot = finder->projects.count;
    }
    *project = finder->projects.items[*slot - 1];
    return is_new;
}

/* In the places where clangd looks, or else in a build tree of any name. Or NULL. */
static const char *search_for_database(struct arena *arena, const char *folder)
{
    static const char *const names[] = {"compile_commands.json", "build/compile_commands.json"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (is_own_file(path_join(arena, folder, names[i])))
            return path_join(arena, folder, names[i]);
    const char *made = database_made_for(arena, folder);
    return made && is_own_file(made) ? made : NULL;
}

static const char *database_of(struct project_finder *finder, const char *folder)
{
    uint32_t *slot = map_slot(finder->arena, &finder->database_by_folder, hash_text(0, folder));
    if (!*slot) {
        vec_push(finder->arena, &finder->databases, search_for_database(finder->arena, folder));
        *slot = finder->databases.count;
    }
    return finder->databases.items[*slot - 1];
}

/* The nearest build of a folder or of one above. Or NULL. */
static struct project *find_build(struct project_finder *finder, const char *folder, const char *top)
{
    struct arena *arena = finder->arena;
    enum selection selection = finder->workshop->settings->selection;
    for (struct project *project;; folder = path_folder(arena, folder)) {
        const char *build = database_of(finder, folder);
        if (build) {
            if (open_project(finder, build, &project))
                add_build(finder, project, build, selection == SELECTION_NAMED ? tree_around(arena, folder) : NULL);
            project->root = selection == SELECTION_OPEN ? NULL : folder;
            return project;
        }
        if (strcmp(folder, "/") == 0 || strcmp(folder, top) == 0)
            return NULL;
    }
}

/* In a fresh clone the build is not there yet, and the sources stand in for it. */
static void add_configured(struct project_finder *finder, struct project *project, const struct config *config)
{
    struct arena *arena = finder->arena;
    bool is_there = config->build && (is_regular_file(config->build) || database_in(arena, config->build));
    if (is_there || !config->sources.count)
        add_build(finder, project, config->build,
                  finder->workshop->settings->config_path ? NULL : tree_around(arena, config->folder));
    if (config->sources.count)
        add_sources(finder, project, config);
}

struct project *project_for(struct project_finder *finder, const char *folder)
{
    struct arena *arena = finder->arena;
    const struct settings *settings = finder->workshop->settings;
    const struct config *config = config_for(finder->configs, folder);
    bool is_configured = !config->is_broken && (config->build || config->sources.count);
    const char *here = path_absolute(arena, "."), *build = settings->toolchain.build;
    struct project *project = NULL;
    if (build) {
        if (open_project(finder, build, &project))
            add_build(finder, project, build, NULL);
        project->root = settings->selection == SELECTION_OPEN ? NULL : here;
    } else if (is_configured) {
        if (open_project(finder, path_join(arena, config->folder, CONFIG_NAME), &project))
            add_configured(finder, project, config);
        project->root = settings->selection == SELECTION_OPEN ? NULL : config->folder;
    } else if (settings->selection == SELECTION_OPEN) {
        project = find_build(finder, folder, "/");
    } else if (settings->selection == SELECTION_CHANGED) {
        project = find_build(finder, folder, here);
        if (!project && open_project(finder, here, &project))
            add_tree(finder, project, here);
    }
    return project;
}

static bool is_within(const char *top, const char *folder)
{
    return strcmp(top, folder) == 0 || path_under(top, folder);
}

struct project *project_near(struct project_finder *finder, const char *folder, const char *top)
{
    const char *here = path_absolute(finder->arena, ".");
    if (finder->workshop->settings->is_strict)
        return NULL;
    top = is_within(top, folder) ? top : folder;
    return find_build(finder, folder, tree_around(finder->arena, is_within(here, top) ? here : top));
}

struct project *project_around(struct project_finder *finder, const char *folder)
{
    const char *here = path_absolute(finder->arena, ".");
    if (finder->workshop->settings->selection != SELECTION_NAMED)
        return NULL;
    struct project *project = project_near(finder, folder, folder);
    if (!project && is_within(here, folder) && open_project(finder, "the working folder", &project))
        add_tree(finder, project, tree_around(finder->arena, here));
    return project;
}

struct project *project_in(struct project_finder *finder, const char *folder)
{
    struct arena *arena = finder->arena;
    const char *build = database_in(arena, folder);
    if (!build)
        build = database_in(arena, path_join(arena, folder, "build"));
    if (!build)
        build = database_of(finder, folder);
    bool has_build = build && !finder->workshop->settings->is_strict;
    struct project *project = NULL;
    if (open_project(finder, has_build ? build : folder, &project) && has_build)
        add_build(finder, project, build, tree_around(arena, folder));
    return project;
}

struct compilation *member_compilation(struct project_finder *finder, struct member *member)
{
    struct arena *arena = finder->arena;
    if (!member->compilation) {
        const char *file = member->is_built || member->lender ? member->file : member->step.file;
        const struct config *config = config_for(finder->configs, path_absolute(arena, path_folder(arena, file)));
        member->compilation = compilation_of(arena, finder->workshop, config, &member->step);
        if (member->lender)
            member->compilation->file = member->file;
    }
    return member->compilation->is_cuda || !member->is_built ? member->compilation : NULL;
}

static size_t common_length(const char *a, const char *b)
{
    size_t length = 0;
    while (a[length] && a[length] == b[length])
        length++;
    return length;
}

struct member borrowing_member(struct project_finder *finder, struct project *project, const char *file)
{
    struct member borrower = plain_member(finder->arena, file);
    size_t longest = 0;
    vec_each (member, &project->members) {
        size_t length = member->is_built ? common_length(borrower.file, member->file) : 0;
        if (length > longest && member_compilation(finder, member)) {
            longest = length;
            borrower.step = member->step;
            borrower.lender = path_name(member->file);
        }
    }
    return borrower;
}

void project_adopt(struct project_finder *finder, struct project *project, const char *file)
{
    if (!map_get(&project->member_by_file, hash_text(0, path_absolute(finder->arena, file))))
        add_member(finder->arena, project, borrowing_member(finder, project, file));
}

void project_adopt_strays(struct project_finder *finder, struct project *project)
{
    if (!project->root)
        return;
    struct folder_content content = search_folder(finder->arena, project->root, NULL);
    uint32_t first = project->members.count;
    vec_each (file, &content.sources)
        if (is_cuda_file(finder, *file))
            project_adopt(finder, project, *file);
    for (uint32_t i = first; i < project->members.count; i++)
        project->members.items[i].is_stray = true;
}

void project_want(struct arena *arena, struct project *project, struct wanted_file file)
{
    uint64_t identity = file_identity(file.path);
    uint32_t *slot = map_slot(arena, &project->wanted_by_file, identity ? identity : hash_text(0, file.path));
    if (!*slot) {
        vec_push(arena, &project->wanted, file);
        *slot = project->wanted.count;
    }
    project->wanted.items[*slot - 1].is_named |= file.is_named;
    project->wanted.items[*slot - 1].is_compiled |= file.is_compiled;
}
