#include "driver/inputs/nvcc.h"

#include "driver/inputs/complaint.h"
#include "driver/inputs/mirror.h"
#include "driver/inputs/words.h"
#include "support/hash.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* The preprocessor lists the files that it reads and the folders that it searches. nvcc's -MD would run it twice. */
static const char ask_for_lists[] = "-MD,-MT,ptx,-MF," SIDE_OUTPUT_PATH ",-Xpreprocessor,-v";

static uint64_t hash_program(uint64_t seed, const char *path)
{
    struct stat status = {0};
    if (path)
        stat(path, &status);
    uint64_t hash = hash_number(hash_text(seed, path), (uint64_t)status.st_size);
    return hash_number(hash_number(hash, (uint64_t)status.st_mtim.tv_sec), (uint64_t)status.st_mtim.tv_nsec);
}

uint64_t nvcc_cache_key(struct arena *arena, const struct compilation *compilation, const char *arch,
                        enum product product)
{
    static const char *const variables[] = {"CPATH",      "CPLUS_INCLUDE_PATH", "CUDA_HOME",      "CUDA_PATH",
                                            "NVCC_CCBIN", "INCLUDES",           "SYSTEM_INCLUDES"};
    uint64_t key = hash_text(compilation_hash(compilation, product), arch);
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        key = hash_text(key, getenv(variables[i]));
    const char *host = compilation->host_compiler ? compilation->host_compiler : find_program(arena, "gcc");
    return hash_program(hash_program(key, compilation->nvcc), host);
}

/* Code may test for the build's other architectures, which one run of nvcc does not know of. */
static void define_arch_list(struct arena *arena, const struct compilation *compilation, string_list *words)
{
    string_list numbers = {0};
    vec_each (arch, &compilation->archs) {
        const char *number = arena_printf(arena, "%u0", arch_number(*arch));
        if (arch_number(*arch) && !has_word(&numbers, number))
            vec_push(arena, &numbers, number);
    }
    if (numbers.count < 2)
        return;
    vec_push(arena, words, "-U__CUDA_ARCH_LIST__");
    vec_push(arena, words, arena_printf(arena, "-D__CUDA_ARCH_LIST__=%s", join_with(arena, &numbers, "\\,")));
}

/*
 * With -w, no warning can be made fatal. The flags in the hidden variables are among the compilation's already. nvcc
 * puts a colon before LD_LIBRARY_PATH, and were that empty its tools would load libraries from the project's folder.
 */
struct invocation nvcc_command(struct arena *arena, const struct compilation *compilation, const char *arch)
{
    struct invocation call = {.folder = compilation->folder};
    call.variables = split_text(arena, "NVCC_PREPEND_FLAGS NVCC_APPEND_FLAGS LANGUAGE=C", " ");
    const char *libraries = getenv("LD_LIBRARY_PATH");
    if (!libraries || !*libraries)
        vec_push(arena, &call.variables, "LD_LIBRARY_PATH=/dev/null");
    const char *search = getenv("CPATH");
    if (compilation->last_folders.count)
        vec_push(arena, &call.variables,
                 arena_printf(arena, "CPATH=%s%s%s", join_with(arena, &compilation->last_folders, ":"),
                              search ? ":" : "", search ? search : ""));
    vec_push(arena, &call.words, compilation->nvcc);
    append_words(arena, &call.words, &compilation->flags);
    if (compilation->host_compiler)
        vec_push(arena, &call.words, arena_printf(arena, "-ccbin=%s", compilation->host_compiler));
    if (arch)
        vec_push(arena, &call.words, arena_printf(arena, "-arch=%s%s", arch_number(arch) ? "compute_" : "", arch));
    string_list always = split_text(arena, "-w -x", " ");
    append_words(arena, &call.words, &always);
    vec_push(arena, &call.words, !compilation->is_for_host ? "cu" : ends_with(compilation->file, ".c") ? "c" : "c++");
    define_arch_list(arena, compilation, &call.words);
    return call;
}

const char *nvcc_obstacle(struct arena *arena, const struct compilation *compilation)
{
    static const char active[] = "$`\"\\\n";
    if (access(compilation->file, R_OK) != 0)
        return arena_printf(arena, "cannot read it: %s", strerror(errno));
    if (!is_regular_file(compilation->file))
        return "cannot compile it: it is not a regular file";
    if (strpbrk(compilation->file, active) || strpbrk(path_absolute(arena, compilation->file), active))
        return "cannot compile it: nvcc hands its path to a shell, so that must hold no $, `, \", \\ or newline";
    if (!is_folder(compilation->folder))
        return arena_printf(arena, "cannot compile it: its build folder %s is gone", compilation->folder);
    return compilation->obstacle;
}

static void add_folder(struct arena *arena, const struct compilation *compilation, const char *name,
                       string_list *folders)
{
    const char *folder = path_join(arena, compilation->folder, name);
    if (!has_word(folders, folder))
        vec_push(arena, folders, folder);
}

/* Takes the folders out of what the preprocessor says for -v, those that are not there too, and returns the rest. */
static const char *take_folders(struct arena *arena, const struct compilation *compilation, const char *messages,
                                string_list *folders)
{
    static const char absent[] = "ignoring nonexistent directory \"";
    string_list lines = split_text(arena, messages, "\n"), rest = {0};
    bool is_in_list = false;
    vec_each (item, &lines) {
        const char *line = *item;
        if (starts_with(line, absent) && ends_with(line + strlen(absent), "\""))
            add_folder(arena, compilation,
                       arena_strndup(arena, line + strlen(absent), strlen(line + strlen(absent)) - 1), folders);
        else if (ends_with(line, "search starts here:") || starts_with(line, "End of search list"))
            is_in_list = *line == '#';
        else if (is_in_list)
            add_folder(arena, compilation, line + (*line == ' '), folders);
        else if (!starts_with(line, "ignoring duplicate directory") && !starts_with(line, "  as it is a non-system"))
            vec_push(arena, &rest, line);
    }
    return join_with(arena, &rest, "\n");
}

struct answer nvcc_answer(struct arena *arena, const struct compilation *compilation,
                          const struct process_result *result)
{
    struct answer answer = {.entry.product = result->output};
    string_list *folders = &answer.entry.folders;
    vec_push(arena, folders, compilation->folder); /* where -include looks first */
    append_words(arena, folders, &compilation->include_folders);
    const char *said = take_folders(arena, compilation, result->failure ? result->failure : result->messages, folders);
    if (result->failure)
        return (struct answer){.failure = quotable_complaint(arena, compilation->folder, said)};
    string_list names = make_prerequisites(arena, result->side_output);
    vec_each (name, &names)
        vec_push(arena, &answer.entry.files, path_join(arena, compilation->folder, *name));
    return answer;
}

static struct answer run_nvcc(struct arena *arena, const struct compilation *compilation, const char *arch,
                              enum product product)
{
    struct invocation call = nvcc_command(arena, compilation, arch);
    string_list goal =
        split_text(arena, product == PRODUCT_PTX ? "-ptx -lineinfo -o - -Xcompiler" : "-E -Xcompiler", " ");
    append_words(arena, &call.words, &goal);
    vec_push(arena, &call.words, ask_for_lists);
    vec_push(arena, &call.words, compilation->file);
    struct process_result result = process_run(arena, &call);
    struct answer answer = nvcc_answer(arena, compilation, &result);
    if (product == PRODUCT_FILE_LIST)
        answer.entry.product.length = 0;
    return answer;
}

/* A link or an absolute #include can lead back into the tree that the files have moved from. */
static const char *find_stale_file(struct arena *arena, struct header_table *headers,
                                   const struct compilation *compilation, const string_list *files)
{
    vec_each (file, files) {
        const char *twin =
            header_look(headers, *file)->is_system ? NULL : present_twin(arena, &compilation->relocation, *file);
        if (twin && is_regular_file(twin) &&
            header_read(headers, twin)->content != header_read(headers, *file)->content)
            return arena_printf(
                arena, "cannot check it: through a link or an absolute path it reads %s, which differs from %s",
                path_absolute(arena, *file), twin);
    }
    return NULL;
}

/* The lists of files and folders stay those of the text on disk, and nothing is cached. */
static void redo_with_overlay(struct arena *arena, const struct overlay *overlay, const struct compilation *compilation,
                              const char *arch, struct answer *answer)
{
    struct mirror mirror;
    int error = mirror_open(arena, &mirror, overlay, compilation, &answer->entry.files);
    struct answer redone = {.failure = arena_printf(arena, "cannot make a temporary copy: %s", strerror(error))};
    if (!error) {
        redone = run_nvcc(arena, &mirror.compilation, arch, PRODUCT_PTX);
        mirror_unmask(&mirror, &redone.entry.product);
    }
    mirror_close(&mirror);
    free(answer->entry.product.bytes);
    answer->entry.product = redone.entry.product;
    answer->failure = redone.failure;
}

struct answer nvcc_vet_ptx(struct arena *arena, struct workshop *workshop, const struct compilation *compilation,
                           const char *arch, struct answer answer)
{
    answer.failure = answer.entry.product.length
                         ? find_stale_file(arena, &workshop->headers, compilation, &answer.entry.files)
                         : "nvcc wrote no PTX";
    const struct overlay *overlay = &workshop->settings->overlay;
    if (!answer.failure && overlay->files.count && overlay_touches(arena, overlay, &answer.entry.files))
        redo_with_overlay(arena, overlay, compilation, arch, &answer);
    if (answer.failure) {
        free(answer.entry.product.bytes);
        answer.entry.product = (struct buffer){0};
    }
    return answer;
}

struct answer nvcc_ask(struct arena *arena, struct workshop *workshop, const struct compilation *compilation,
                       const char *arch, enum product product)
{
    const struct cache_settings *cache = &workshop->settings->toolchain.cache;
    struct header_table *headers = &workshop->headers;
    struct answer answer = {.failure = nvcc_obstacle(arena, compilation)};
    if (answer.failure)
        return answer;
    if (product == PRODUCT_PREPROCESSED)
        return run_nvcc(arena, compilation, arch, product);

    uint64_t key = nvcc_cache_key(arena, compilation, arch, product);
    if (!cache_find(arena, cache, headers, key, &answer.entry) &&
        (product == PRODUCT_PTX ||
         !cache_find(arena, cache, headers, nvcc_cache_key(arena, compilation, arch, PRODUCT_PTX), &answer.entry))) {
        answer = run_nvcc(arena, compilation, arch, product);
        answer.cache_error = answer.failure ? 0 : cache_store(arena, cache, headers, key, &answer.entry).error;
    }
    return product == PRODUCT_PTX && !answer.failure ? nvcc_vet_ptx(arena, workshop, compilation, arch, answer)
                                                     : answer;
}
