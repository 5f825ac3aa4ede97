#include "driver/inputs/database.h"

#include "driver/inputs/folder.h"
#include "driver/inputs/process.h"
#include "driver/inputs/words.h"
#include "reports/json.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_DATABASE_BYTES = 1 << 30, STEPS_TO_TELL_A_COPY = 16, DEEPEST_BUILD_TREE = 3 };

static string_list words_of(struct arena *arena, const json_t *entry)
{
    const json_t *arguments = json_object_get(entry, "arguments");
    const char *command = json_string_value(json_object_get(entry, "command"));
    if (!arguments && command)
        return shell_words(arena, command);
    string_list words = {0};
    for (size_t i = 0; i < json_array_size(arguments); i++) {
        const char *word = json_string_value(json_array_get(arguments, i));
        if (!word)
            return (string_list){0};
        vec_push(arena, &words, arena_strdup(arena, word));
    }
    return words;
}

/* Spares the many steps of a build that are plainly for the host. The flags of the others decide. */
static bool may_be_cuda(const struct build_step *step)
{
    vec_each (word, &step->words)
        if (**word == '@' || starts_with(*word, "-x") || starts_with(*word, "--language"))
            return true;
    return step->nvcc || ends_with(step->file, ".cu");
}

static bool joins_commands(const char *word)
{
    return strcmp(word, "&&") == 0 || strcmp(word, "||") == 0 || strcmp(word, ";") == 0 || strcmp(word, "|") == 0;
}

/* A launcher such as ccache may stand before the compiler, and a wrapper may have "nvcc" in its name. */
static void take_command(struct arena *arena, struct build_step *step, const string_list *words)
{
    uint32_t compiler = 0;
    bool among_flags = false;
    for (uint32_t i = 0; i < words->count && !step->nvcc; i++) {
        const char *word = words->items[i], *name = path_name(word);
        among_flags = *word == '-' || (among_flags && !joins_commands(word));
        bool is_nvcc = among_flags ? i + 1 < words->count && *word != '-' && strcmp(name, "nvcc") == 0
                                   : strstr(name, "nvcc") && !strchr(word, '=') && !ends_with(name, ".cu");
        if (is_nvcc) {
            step->nvcc = word;
            compiler = i;
        }
    }
    for (uint32_t i = compiler + 1; i < words->count && !(step->nvcc && joins_commands(words->items[i])); i++)
        vec_push(arena, &step->words, words->items[i]);
}

static const char *read_entries(struct arena *arena, const json_t *entries, const char *home, step_list *steps)
{
    if (!json_is_array(entries))
        return "it is not a list of compile commands";
    for (size_t i = 0; i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        const char *folder = json_string_value(json_object_get(entry, "directory"));
        const char *file = json_string_value(json_object_get(entry, "file"));
        string_list words = words_of(arena, entry);
        if (!folder || !file || !(words.count || json_is_string(json_object_get(entry, "command"))))
            return arena_printf(arena, "entry %zu needs 'directory', 'file', and 'command' or 'arguments'", i + 1);
        struct build_step step = {.folder = path_join(arena, home, folder)};
        step.file = path_join(arena, step.folder, file);
        take_command(arena, &step, &words);
        step.is_for_host = !may_be_cuda(&step);
        if (words.count && (!step.is_for_host || source_kind(step.file) == HOST_SOURCE))
            vec_push(arena, steps, step);
    }
    return NULL;
}

static struct problem read_json(struct arena *arena, const char *path, const char *home, step_list *steps)
{
    struct json_file file = json_file_open(arena, path, MAX_DATABASE_BYTES);
    struct problem problem = file.problem;
    if (file.document)
        problem.message = read_entries(arena, file.document, home, steps);
    else if (file.error == ENOENT)
        problem.message = arena_printf(
            arena, "%s; CMake writes it when given -DCMAKE_EXPORT_COMPILE_COMMANDS=ON, and `bear -- make` for Make",
            problem.message);
    json_file_close(&file);
    return problem;
}

/* ninja lists the commands, and runs none of them. */
static struct problem read_ninja(struct arena *arena, const char *path, const char *home, step_list *steps)
{
    const char *words[] = {find_program(arena, "ninja"), "-f", path_name(path), "-t", "compdb"};
    if (!words[0])
        return (struct problem){path, 0, "cannot read it: ninja is not in PATH"};
    struct process_result result = process_run(arena, &(struct invocation){{words, COUNT_OF(words)}, home});
    if (result.failure)
        return (struct problem){path, 0, result.failure};
    json_t *entries = json_loadb(result.output.bytes, result.output.length, 0, NULL);
    const char *error = read_entries(arena, entries, home, steps);
    json_decref(entries);
    free(result.output.bytes);
    return (struct problem){path, 0, error};
}

/* setuptools builds an extension of PyTorch in build/temp.PLATFORM. Of several, the last built is taken. */
static const char *find_extension(struct arena *arena, const char *folder)
{
    DIR *listing = opendir(folder);
    const char *newest = NULL;
    time_t built = 0;
    for (const struct dirent *entry; listing && (entry = readdir(listing));) {
        const char *path = arena_printf(arena, "%s/build.ninja", path_join(arena, folder, entry->d_name));
        struct stat status;
        if (starts_with(entry->d_name, "temp.") && stat(path, &status) == 0 && status.st_mtime >= built) {
            newest = path;
            built = status.st_mtime;
        }
    }
    if (listing)
        closedir(listing);
    return newest;
}

const char *database_in(struct arena *arena, const char *folder)
{
    static const char *const names[] = {"compile_commands.json", "build.ninja"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (is_regular_file(path_join(arena, folder, names[i])))
            return path_join(arena, folder, names[i]);
    return find_extension(arena, folder);
}

/* A generator is known by what it reads among the sources, and by what it leaves in a build tree. */
struct generator {
    const char *script, *mark;
};

static bool holds(struct arena *arena, const char *folder, const char *name)
{
    return access(path_join(arena, folder, name), F_OK) == 0;
}

static void add_subfolders(struct arena *arena, const char *folder, string_list *found)
{
    DIR *listing = opendir(folder);
    for (const struct dirent *entry; listing && (entry = readdir(listing));)
        if (entry->d_type != DT_REG && strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            vec_push(arena, found, path_join(arena, folder, entry->d_name));
    if (listing)
        closedir(listing);
}

/* Presets nest their trees, as in out/build/debug. Other folders may hold millions of files, and are not listed. */
static void add_build_trees(struct arena *arena, const struct generator *generator, const char *top, string_list *trees)
{
    string_list level = {0};
    add_subfolders(arena, top, &level);
    for (uint32_t depth = 1; level.count; depth++) {
        string_list next = {0};
        vec_each (folder, &level) {
            bool may_nest = strcasestr(path_name(*folder), "build") || strcmp(path_name(*folder), "out") == 0;
            if (holds(arena, *folder, generator->script))
                continue;
            if (holds(arena, *folder, generator->mark))
                vec_push(arena, trees, *folder);
            else if (may_nest && depth < DEEPEST_BUILD_TREE)
                add_subfolders(arena, *folder, &next);
        }
        level = next;
    }
}

const char *database_made_for(struct arena *arena, const char *folder)
{
    static const struct generator generators[] = {{"CMakeLists.txt", "CMakeCache.txt"}, {"meson.build", "meson-info"}};
    string_list trees = {0};
    for (size_t i = 0; i < COUNT_OF(generators); i++)
        if (holds(arena, folder, generators[i].script))
            add_build_trees(arena, &generators[i], folder, &trees);
    const char *newest = NULL;
    time_t written = 0;
    vec_each (tree, &trees) {
        const char *path = path_join(arena, *tree, "compile_commands.json");
        struct stat status;
        if (stat(path, &status) == 0 &&
            (!newest || status.st_mtime > written || (status.st_mtime == written && strcmp(path, newest) < 0))) {
            newest = path;
            written = status.st_mtime;
        }
    }
    return newest;
}

/* A build that runs where its database lies is at home, wherever its sources are. */
static void notice_copy(struct arena *arena, const char *database, step_list *steps)
{
    const char *home = path_folder(arena, database);
    struct path_mapping copied = {0};
    for (uint32_t i = 0, tried = 0; i < steps->count && tried < STEPS_TO_TELL_A_COPY && !copied.from; i++) {
        if (steps->items[i].is_for_host)
            continue;
        tried++;
        const char *folder = path_absolute(arena, steps->items[i].folder);
        bool is_ninjas = ends_with(database, ".ninja"); /* ninja says where it lies now, not where it was made */
        if (!is_ninjas && (strcmp(folder, home) == 0 || path_under(home, folder)))
            return;
        copied = find_copied_tree(arena, database, steps->items[i].file);
    }
    vec_each (step, steps)
        step->copied = copied;
}

struct problem database_read(struct arena *arena, const char *build, step_list *steps)
{
    bool is_file = is_regular_file(build) || (ends_with(build, ".json") && !is_folder(build));
    const char *path = is_file ? build : database_in(arena, build);
    if (!path)
        path = path_join(arena, build, "compile_commands.json");
    const char *home = path_absolute(arena, path_folder(arena, path));
    struct problem problem = (ends_with(path, ".ninja") ? read_ninja : read_json)(arena, path, home, steps);
    if (!problem.message)
        notice_copy(arena, path_join(arena, home, path_name(path)), steps);
    return problem;
}
