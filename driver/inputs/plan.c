#include "driver/inputs/plan.h"

#include "driver/inputs/folder.h"
#include "driver/inputs/fragments.h"
#include "driver/inputs/project.h"
#include "support/hash.h"

enum mark { MARK_FILE, MARK_COMPILATION, MARK_ARCH, MARK_GONE, MARK_HOST };

struct planner {
    struct report *report;
    struct arena *arena; /* the report's */
    const struct settings *settings;
    const char *working_folder;
    struct config_finder configs;
    struct project_finder projects;
    struct included_names included;
    struct map marks;
    struct input_plan plan;
    const char *excluded; /* the last input that was */
};

/* How often it has now been met. */
static uint32_t count_mark(struct planner *planner, enum mark mark, uint64_t hash)
{
    return ++*map_slot(planner->arena, &planner->marks, hash_number(hash, mark));
}

static const char *shown_path(const struct planner *planner, const char *absolute)
{
    const char *relative = path_under(planner->working_folder, absolute);
    return relative ? relative : absolute;
}

static void add_problem(struct planner *planner, problem_list *list, const char *path, const char *message)
{
    vec_push(planner->arena, list, (struct problem){path ? arena_strdup(planner->arena, path) : NULL, 0, message});
}

/* A hook or an editor passes on whatever files it has, so there it is no error if they come to nothing. */
static void say_nothing_to_check(struct planner *planner, const char *path, const char *reason)
{
    bool is_error = planner->settings->selection == SELECTION_NAMED;
    add_problem(planner, is_error ? &planner->report->errors : &planner->report->notices, path,
                arena_printf(planner->arena, "nothing to check: %s", reason));
}

static const char *folder_of(struct planner *planner, const char *path)
{
    return path_absolute(planner->arena, path_folder(planner->arena, path));
}

static const struct directives *directives_of(struct planner *planner, const char *absolute)
{
    return &header_read(&planner->projects.workshop->headers, absolute)->directives;
}

static bool is_excluded(struct planner *planner, const char *path)
{
    const char *folder = folder_of(planner, path);
    return config_excludes(config_for(&planner->configs, folder), path_join(planner->arena, folder, path_name(path)));
}

/* NULL if the file is not to be checked. */
static const struct config *config_of(struct planner *planner, const char *path)
{
    const struct config *config = config_for(&planner->configs, folder_of(planner, path));
    return config->is_broken || is_excluded(planner, path) ? NULL : config;
}

static void add_input(struct planner *planner, struct input input)
{
    const struct config *config = config_of(planner, input.path);
    uint64_t file = hash_text(hash_text(0, folder_of(planner, input.path)), path_name(input.path));
    bool is_new_file = config && count_mark(planner, MARK_FILE, file) == 1;
    planner->report->file_count += is_new_file;
    if (!config)
        planner->excluded = input.path;
    if (config && (is_new_file || input.compilation))
        vec_push(planner->arena, &planner->plan.inputs, (struct planned_input){input, config});
}

static void take_compilation(struct planner *planner, struct compilation *compilation)
{
    if (count_mark(planner, MARK_COMPILATION, compilation_hash(compilation, 0)) > 1)
        return;
    uint64_t file = hash_text(0, compilation->file);
    compilation->number = compilation->archs.count ? 0 : count_mark(planner, MARK_ARCH, file);
    vec_each (arch, &compilation->archs) {
        uint32_t number = count_mark(planner, MARK_ARCH, hash_text(file, *arch));
        compilation->number = number > compilation->number ? number : compilation->number;
    }
    add_input(planner, (struct input){.path = shown_path(planner, compilation->file), .compilation = compilation});
}

static bool take_member(struct planner *planner, struct member *member)
{
    struct compilation *compilation = member_compilation(&planner->projects, member);
    if (!compilation)
        return false;
    uint32_t planned = planner->plan.inputs.count;
    take_compilation(planner, compilation);
    if (member->lender && planner->plan.inputs.count > planned)
        add_problem(planner, &planner->report->notices, shown_path(planner, member->file),
                    arena_printf(planner->arena, "it is not in the build, so it has the flags of %s", member->lender));
    return true;
}

static void take_host_source(struct planner *planner, const struct member *member)
{
    bool is_new =
        source_kind(member->file) == HOST_SOURCE && count_mark(planner, MARK_HOST, hash_text(0, member->file)) == 1;
    const struct config *config = is_new ? config_of(planner, member->file) : NULL;
    if (config && !config->ignores_host)
        vec_push(planner->arena, &planner->plan.host_sources, (struct host_source){member->file, member->step, config});
}

static bool take_members_under(struct planner *planner, struct project *project, const char *folder)
{
    bool found = false;
    vec_each (member, &project->host_members)
        if (path_under(folder, member->file))
            take_host_source(planner, member);
    vec_each (member, &project->members) {
        if (!path_under(folder, member->file))
            continue;
        if (!take_member(planner, member)) {
            take_host_source(planner, member);
            continue;
        }
        found = true;
        if (!member->is_built)
            project_want(planner->arena, project, (struct wanted_file){member->file, .is_compiled = true});
    }
    return found;
}

static bool take_members_of(struct planner *planner, struct project *project, const char *file)
{
    bool found = false;
    uint32_t first = map_get(&project->member_by_file, hash_text(0, file));
    for (uint32_t i = first - 1; first && i < project->members.count; i++)
        found |= strcmp(project->members.items[i].file, file) == 0 && take_member(planner, &project->members.items[i]);
    return found;
}

/* By itself a header of templates or macros holds no code to check. */
static void look_for_includers(struct planner *planner, const char *path)
{
    enum source_kind kind = source_kind(path);
    const char *real = path_absolute(planner->arena, path);
    if (kind != HEADER && kind != CUDA_HEADER)
        return;
    struct project *project = project_around(&planner->projects, folder_of(planner, path));
    if (project)
        project_want(planner->arena, project, (struct wanted_file){real, .is_compiled = true});
}

/* A build that compiles a file knows its flags. The user's own follow those. */
static struct project *build_of_named_file(struct planner *planner, const char *path)
{
    const char *folder = folder_of(planner, path), *real = path_absolute(planner->arena, path);
    struct project *project = project_near(&planner->projects, folder, folder);
    return project && map_get(&project->member_by_file, hash_text(0, real)) ? project : NULL;
}

static void take_file(struct planner *planner, const struct input *input)
{
    struct arena *arena = planner->arena;
    const char *path = arena_strdup(arena, input->path), *real = path_absolute(arena, path);
    if (planner->settings->selection == SELECTION_NAMED && is_excluded(planner, path))
        add_problem(planner, &planner->report->notices, path, "the configuration excludes it");
    bool is_source = input_is_on_disk(input) && source_kind(path) != NOT_SOURCE;
    bool may_be_built = is_source || (input_is_on_disk(input) && planner->settings->toolchain.build);
    struct project *project = may_be_built ? project_for(&planner->projects, folder_of(planner, path)) : NULL;
    if (is_source && !project)
        project = build_of_named_file(planner, path);
    bool is_compiled = project && take_members_of(planner, project, real);
    if (!is_source) {
        if (!is_compiled)
            add_input(planner, (struct input){path, input->text});
    } else if (project && is_regular_file(path)) {
        project_want(arena, project, (struct wanted_file){real, is_compiled, .is_named = true});
    } else if (!is_compiled) {
        struct member member = plain_member(arena, path);
        take_member(planner, &member);
        look_for_includers(planner, path);
    }
}

/* A commit also has files that are gone, and files of any kind. They matter if CUDA code may be compiled from them. */
static void take_changed_file(struct planner *planner, const struct input *input)
{
    struct arena *arena = planner->arena;
    const char *real = path_absolute(arena, input->path);
    bool is_there = is_regular_file(real);
    if (is_there && (source_kind(input->path) != NOT_SOURCE || ends_with(input->path, ".ptx"))) {
        take_file(planner, input);
    } else if (is_included_name(&planner->included, path_name(input->path)) ||
               (is_there && directives_of(planner, real)->has_device_code)) {
        struct project *project = project_for(&planner->projects, folder_of(planner, input->path));
        project_want(arena, project, (struct wanted_file){real, is_there && take_members_of(planner, project, real)});
    }
}

static bool take_whole_project(struct planner *planner, struct project *project)
{
    bool has_members = take_members_under(planner, project, "/");
    vec_each (path, &project->ptx)
        add_input(planner, (struct input){.path = shown_path(planner, *path)});
    return has_members || project->is_broken || project->ptx.count;
}

/* One that the project leaves out is checked all the same: a build's list of files is often stale or partial. */
static void take_source_of_folder(struct planner *planner, struct project *project, const char *path)
{
    const char *real = path_absolute(planner->arena, path);
    if (project->is_broken)
        return;
    if (!project->has_build)
        vec_push(planner->arena, &project->nearby, real);
    if (source_kind(path) == CUDA_SOURCE)
        project_adopt(&planner->projects, project, path);
    project_want(planner->arena, project, (struct wanted_file){real, take_members_of(planner, project, real)});
}

/* That of the named `folder`, unless one further down has its own configuration or build. */
static struct project *project_of_source(struct planner *planner, const struct project *outer, struct project *project,
                                         const char *folder, const char *path)
{
    const char *home = folder_of(planner, path);
    struct project *own = project_for(&planner->projects, home);
    if (own)
        return own == outer ? project : own;
    own = project_near(&planner->projects, home, folder);
    return !own || (project->has_build && path_under(own->root, folder)) ? project : own;
}

/* Nothing in a PTX file shows that it was made from the source as it is now, so none stands for a source. */
static void take_folder(struct planner *planner, const char *folder)
{
    struct arena *arena = planner->arena;
    const char *real = path_absolute(arena, folder);
    struct folder_content content = search_folder(arena, folder, &planner->report->errors);
    vec_each (path, &content.ptx)
        add_input(planner, (struct input){.path = *path});

    struct project *outer = project_for(&planner->projects, real), *project = outer;
    bool found = outer && take_members_under(planner, outer, real);
    if (!outer || (!found && database_in(arena, folder))) {
        project = project_in(&planner->projects, real);
        found = take_whole_project(planner, project);
    }
    vec_each (path, &content.sources)
        take_source_of_folder(planner, project_of_source(planner, outer, project, real, *path), *path);
    vec_each (path, &content.sources) {
        enum source_kind kind = source_kind(*path);
        bool is_cuda = kind == CUDA_SOURCE || kind == CUDA_HEADER ||
                       directives_of(planner, path_absolute(arena, *path))->has_device_code;
        if (is_cuda && !outer && !project->members.count)
            look_for_includers(planner, *path);
        found |= is_cuda || (kind == HEADER && project->members.count);
    }
    if (!found && !content.ptx.count && !project->is_broken)
        say_nothing_to_check(planner, folder, "it has no PTX file and no CUDA file");
}

/* A file that nothing compiles or includes. A header need not compile alone, unless the user asks for just that. */
static void take_orphan(struct planner *planner, struct project *project, const struct wanted_file *file)
{
    const char *path = shown_path(planner, file->path);
    enum source_kind kind = source_kind(path);
    if (kind == NOT_SOURCE || !is_regular_file(file->path))
        return;
    const struct directives *directives = directives_of(planner, file->path);
    bool is_unit = kind == CUDA_SOURCE || (kind == HOST_SOURCE && directives->has_kernel);
    bool is_asked_for = file->is_named && planner->settings->selection == SELECTION_NAMED;
    bool is_library = directives->has_device_code && kind != HOST_SOURCE && !project->has_build;
    if (!file->is_named && !is_unit && !directives->has_kernel && !is_library)
        return;
    if (!is_unit && !directives->has_device_code && kind != CUDA_HEADER) {
        if (is_asked_for)
            add_problem(planner, &planner->report->notices, path,
                        "it has no device code, and no CUDA file includes it");
        return;
    }
    struct member member = borrowing_member(&planner->projects, project, file->path);
    member_compilation(&planner->projects, &member)->is_optional = !is_unit && (!is_asked_for || kind == HOST_SOURCE);
    take_member(planner, &member);
}

/* The build lags behind a commit that renames or removes a file, and that must not fail the check of another. */
static compilation_list possible_includers(struct planner *planner, struct project *project)
{
    compilation_list all = {0};
    vec_each (member, &project->members) {
        struct compilation *compilation = member_compilation(&planner->projects, member);
        if (compilation && is_regular_file(member->file) && config_of(planner, compilation->file))
            vec_push(planner->arena, &all, compilation);
        else if (compilation && !is_regular_file(member->file) &&
                 count_mark(planner, MARK_GONE, hash_text(0, member->file)) == 1)
            add_problem(planner, &planner->report->notices, shown_path(planner, member->file),
                        "the build names it, but it is not there");
    }
    return all;
}

/* A .cu file that no build compiles may be a part of another, and then need not compile alone. */
static void excuse_parts(struct planner *planner, struct project *project, const compilation_list *all)
{
    wanted_list parts = {0};
    vec_each (member, &project->members)
        if (!member->is_built)
            vec_push(planner->arena, &parts, (struct wanted_file){member->file});
    if (!parts.count)
        return;
    find_includers(planner->arena, planner->projects.workshop, all, &project->nearby, &parts);
    const struct wanted_file *part = parts.items;
    vec_each (member, &project->members)
        if (!member->is_built)
            member->compilation->is_optional = part++->is_included || member->is_stray;
}

static void take_includers(struct planner *planner, struct project *project)
{
    project_adopt_strays(&planner->projects, project);
    compilation_list all = possible_includers(planner, project);
    const bool *is_includer =
        find_includers(planner->arena, planner->projects.workshop, &all, &project->nearby, &project->wanted);
    /* These come first: an input that is also a stray must compile. */
    vec_each (file, &project->wanted)
        if (!file->is_compiled && !file->is_included)
            take_orphan(planner, project, file);
    for (uint32_t i = 0; i < all.count; i++)
        if (is_includer[i])
            take_compilation(planner, all.items[i]);
    excuse_parts(planner, project, &all);
}

static void take_all(struct planner *planner)
{
    struct project *project = project_for(&planner->projects, planner->working_folder);
    if (project && !take_whole_project(planner, project) && !planner->report->errors.count)
        say_nothing_to_check(planner, shown_path(planner, project->name), "this build compiles no CUDA file");
    else if (!project && !planner->report->errors.count)
        add_problem(planner, &planner->report->errors, NULL,
                    "no input; name a PTX or CUDA file, a binary, a folder, - for standard input, or -p BUILD, or put "
                    "\"sources\" or \"build\" in " CONFIG_NAME);
}

struct input_plan plan_inputs(struct report *report, struct workshop *workshop, const struct input *inputs,
                              uint32_t count)
{
    struct arena *arena = &report->arena;
    struct planner planner = {report, arena, workshop->settings, path_absolute(arena, ".")};
    planner.configs = (struct config_finder){arena, workshop->settings, &report->errors};
    planner.projects = (struct project_finder){arena, workshop, &planner.configs, &report->errors};
    planner.included = (struct included_names){arena, &workshop->headers, planner.working_folder};
    bool names_only_files = count > 0;
    if (!count)
        take_all(&planner);
    for (const struct input *input = inputs; input < inputs + count; input++) {
        bool names_folder = input_is_on_disk(input) && is_folder(input->path);
        names_only_files &= !names_folder;
        if (names_folder)
            take_folder(&planner, input->path);
        else if (input_is_on_disk(input) && planner.settings->selection == SELECTION_CHANGED)
            take_changed_file(&planner, input);
        else
            take_file(&planner, input);
    }
    vec_each (project, &planner.projects.projects)
        if ((*project)->wanted.count && !(*project)->is_broken)
            take_includers(&planner, *project);
    /* To name only files that are excluded is no error, since a build or a script names them one by one. */
    if (!planner.plan.inputs.count && !report->errors.count && !names_only_files)
        say_nothing_to_check(&planner, planner.excluded,
                             planner.excluded ? "the configuration excludes it"
                                              : "no CUDA file is compiled from these inputs");
    return planner.plan;
}
