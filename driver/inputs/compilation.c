#include "driver/inputs/compilation.h"

#include "driver/inputs/flags.h"
#include "driver/inputs/folder.h"
#include "driver/inputs/process.h"
#include "driver/inputs/words.h"
#include "support/hash.h"

#include <stdlib.h>

/* A compiler of the build's that cannot be found, or is not to be run, gives way to the one in PATH. */
static void choose_nvcc(struct arena *arena, struct compilation *compilation, const char *chosen,
                        const struct build_step *step)
{
    const char *own = chosen ? NULL : step->nvcc;
    if (own)
        own = find_program(arena, strchr(own, '/') ? path_join(arena, compilation->folder, own) : own);
    if (own && step->distrusted)
        own = vetted_program(arena, own, step->distrusted);
    compilation->nvcc = own ? own : find_program(arena, chosen ? chosen : "nvcc");
    if (!compilation->nvcc && chosen)
        compilation->obstacle =
            arena_printf(arena, "cannot compile it: --nvcc names '%s', which is no program", chosen);
    else if (!compilation->nvcc)
        compilation->obstacle = "cannot compile it: nvcc is not in PATH; install the CUDA toolkit, or give --nvcc=PATH";
}

/* What a variable adds with -gencode, nvcc builds whatever else it is told. Those architectures go to `added`. */
static void read_variable(struct flag_reader *reader, const char *name, const char *folder, string_list *added)
{
    const char *value = getenv(name);
    uint32_t before = reader->archs.count;
    read_flags(reader, &(struct flag_source){shell_words(reader->arena, value ? value : ""), DIALECT_NVCC, folder});
    for (uint32_t i = before; i < reader->archs.count; i++)
        vec_push(reader->arena, added, reader->archs.items[i]);
}

/* The architectures of the flags just read replace those of the flags before. */
static void settle_archs(struct flag_reader *reader)
{
    if (reader->arch)
        vec_push(reader->arena, &reader->archs, reader->arch);
    if (reader->archs.count)
        reader->compilation->archs = reader->archs;
    reader->arch = NULL;
    reader->archs = (string_list){0};
}

static void add_arch(struct arena *arena, string_list *archs, const char *arch)
{
    if (!has_word(archs, arch))
        vec_push(arena, archs, arena_strdup(arena, arch));
}

/* For nvcc, "all-major" is every architecture that ends in 0, and the oldest. */
static void spell_out_archs(struct arena *arena, struct workshop *workshop, struct compilation *compilation)
{
    string_list archs = {0};
    vec_each (name, &compilation->archs) {
        if (!starts_with(*name, "all") || !compilation->nvcc) {
            add_arch(arena, &archs, *name);
            continue;
        }
        string_list all = supported_archs(workshop, compilation->nvcc);
        if (!all.count)
            compilation->obstacle = "cannot compile it: nvcc does not list its architectures";
        vec_each (arch, &all)
            if (strcmp(*name, "all") == 0 || arch == all.items || ends_with(*arch, "0"))
                add_arch(arena, &archs, *arch);
    }
    sort_archs(&archs);
    compilation->archs = archs;
}

/* Kokkos's nvcc_wrapper compiles all C++ as CUDA. Flags that cannot be read may say so too. */
static bool is_cuda(const struct flag_reader *reader, const struct build_step *step)
{
    if (reader->language)
        return starts_with(reader->language, "cu");
    bool is_wrapped = step->nvcc && strstr(step->nvcc, "nvcc_wrapper");
    bool is_unread = step->nvcc && reader->options_files && reader->compilation->obstacle;
    return ends_with(step->file, ".cu") || (source_kind(step->file) == HOST_SOURCE && (is_wrapped || is_unread));
}

struct compilation *compilation_of(struct arena *arena, struct workshop *workshop, const struct config *config,
                                   const struct build_step *step)
{
    const struct settings *settings = workshop->settings;
    struct compilation *compilation = arena_new(arena, struct compilation);
    compilation->is_for_host = step->is_for_host;
    compilation->relocation = (struct relocation){step->copied, &settings->preferences.search};
    compilation->folder = present_folder(arena, &compilation->relocation, step->folder);
    compilation->file = present_path(arena, &compilation->relocation, step->file);

    struct flag_reader reader = {arena, compilation, step->file};
    string_list added_archs = {0};
    read_variable(&reader, "NVCC_PREPEND_FLAGS", step->folder, &added_archs);
    read_flags(&reader, &(struct flag_source){step->words, step->nvcc ? DIALECT_NVCC : DIALECT_CLANG, step->folder,
                                              step->distrusted});
    read_variable(&reader, "NVCC_APPEND_FLAGS", step->folder, &added_archs);
    compilation->is_cuda = is_cuda(&reader, step);
    settle_archs(&reader);

    const char *distrusted = settings->config_path ? NULL : config->folder;
    read_flags(&reader, &(struct flag_source){config->nvcc_flags, DIALECT_NVCC, config->folder, distrusted, true});
    append_words(arena, &reader.archs, &config->architectures);
    settle_archs(&reader);
    read_flags(&reader,
               &(struct flag_source){settings->nvcc_flags, DIALECT_NVCC, path_absolute(arena, "."), .is_users = true});
    settle_archs(&reader);
    append_words(arena, &compilation->archs, &added_archs);

    choose_nvcc(arena, compilation, settings->toolchain.nvcc, step);
    spell_out_archs(arena, workshop, compilation);
    return compilation;
}

uint64_t compilation_hash(const struct compilation *compilation, uint64_t seed)
{
    uint64_t hash =
        hash_text(hash_text(hash_number(seed, compilation->is_for_host), compilation->nvcc), compilation->folder);
    vec_each (flag, &compilation->flags)
        hash = hash_text(hash, *flag);
    vec_each (arch, &compilation->archs)
        hash = hash_text(hash, *arch);
    return hash_text(hash_text(hash, compilation->host_compiler), compilation->file);
}
