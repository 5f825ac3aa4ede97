#include "driver/inputs/host_code.h"

#include "driver/inputs/warden.h"
#include "driver/inputs/words.h"
#include "grammar/limits.h"
#include "host/stored.h"
#include "support/hash.h"

#include <errno.h>
#include <stdlib.h>

/* An include that a macro spells is not followed, so a launch in such a file alone goes unread. */
static bool may_launch(struct arena *arena, struct header_table *headers, const struct compilation *compilation)
{
    struct search_path search = search_path_of(compilation->include_folders);
    header_list work = {0};
    struct map seen = {0};
    vec_each (file, &compilation->forced_includes)
        vec_push(arena, &work, header_read(headers, *file));
    vec_push(arena, &work, header_read(headers, compilation->file));
    while (work.count) {
        const struct header *header = vec_pop(&work);
        if (header->has_launch)
            return true;
        vec_each (found, &header_lookup(headers, header, &search)->found)
            if (!(*found)->is_system && !(*map_slot(arena, &seen, (*found)->identity))++)
                vec_push(arena, &work, header_read(headers, (*found)->path));
    }
    return false;
}

/* Left to its default, nvcc would make machine code too. That default is the oldest that it knows, or else 5.2. */
static const char *explicit_arch(struct workshop *workshop, const struct compilation *compilation, const char *arch)
{
    if (arch)
        return arch;
    string_list known = supported_archs(workshop, compilation->nvcc);
    return has_word(&known, "52") ? "52" : known.count ? known.items[0] : NULL;
}

static struct buffer read_product(struct arena *arena, const char *folder, const char *stem, const char *suffix)
{
    struct buffer buffer = {0};
    read_file(arena_printf(arena, "%s/%s%s", folder, stem, suffix), MAX_TEXT_BYTES, &buffer);
    return buffer;
}

struct products {
    struct answer ptx;
    struct buffer assembly;
};

/* nvcc keeps each step's output under the source's stem, and each preprocessor lists beside it what it has read. */
static struct products compile(struct arena *arena, struct workshop *workshop, const struct compilation *compilation,
                               const char *arch)
{
    const char *folder = NULL;
    int error = warden_make_folder(arena, &folder);
    if (error)
        return (struct products){
            {.failure = arena_printf(arena, "cannot make a temporary folder: %s", strerror(error))}};
    struct invocation call = nvcc_command(arena, compilation, explicit_arch(workshop, compilation, arch));
    string_list goal = split_text(
        arena, "-c -O0 -lineinfo -Xcompiler " HOST_COMPILER_FLAGS ",-MD,-MT,ptx,-Xpreprocessor,-v --keep --keep-dir",
        " ");
    append_words(arena, &call.words, &goal);
    const char *rest[] = {folder, "-o", path_join(arena, folder, "host.s"), compilation->file};
    append_words(arena, &call.words, &(string_list){rest, COUNT_OF(rest)});
    struct process_result result = process_run(arena, &call);
    free(result.output.bytes);

    const char *name = path_name(compilation->file), *dot = strrchr(name, '.');
    const char *stem = dot ? arena_strndup(arena, name, (size_t)(dot - name)) : name;
    struct buffer device = read_product(arena, folder, stem, ".cpp1.d"),
                  host = read_product(arena, folder, stem, ".cpp4.d");
    result.output = result.failure ? (struct buffer){0} : read_product(arena, folder, stem, ".ptx");
    result.side_output = device.bytes ? device.bytes : "";
    struct products products = {nvcc_answer(arena, compilation, &result)};
    string_list names = make_prerequisites(arena, host.bytes ? host.bytes : "");
    struct map is_listed = {0};
    vec_each (file, &products.ptx.entry.files)
        *map_slot(arena, &is_listed, hash_text(0, *file)) = 1;
    vec_each (file, &names)
        if (!map_get(&is_listed, hash_text(0, path_join(arena, compilation->folder, *file))))
            vec_push(arena, &products.ptx.entry.files, path_join(arena, compilation->folder, *file));
    if (!result.failure)
        products.assembly = read_product(arena, folder, "host", ".s");
    if (!result.failure && (!products.assembly.bytes || !result.output.length || !device.bytes))
        products.ptx.failure = "nvcc left no assembly or no PTX";
    free(device.bytes);
    free(host.bytes);
    warden_remove_folder(folder);
    return products;
}

/* The line that says most in a compiler's complaint. */
static const char *first_error(struct arena *arena, const char *failure)
{
    string_list lines = split_text(arena, failure, "\n");
    vec_each (line, &lines)
        if (strstr(*line, "error"))
            return *line;
    return lines.count ? lines.items[0] : failure;
}

static struct host_answer read_afresh(struct arena *arena, struct arena *scratch, struct workshop *workshop,
                                      const struct compilation *compilation, const char *arch, uint64_t key)
{
    const struct cache_settings *cache = &workshop->settings->toolchain.cache;
    struct host_answer answer = {0};
    struct products products = compile(arena, workshop, compilation, arch);
    struct cache_entry entry = products.ptx.entry;
    if (products.ptx.failure) {
        /* If the kernels do not compile either, that is said where they are loaded. */
        free(entry.product.bytes);
        struct answer alone = nvcc_ask(arena, workshop, compilation, arch, PRODUCT_PTX);
        entry = alone.entry;
        if (!alone.failure)
            answer.launches.trouble =
                arena_printf(arena, "its host code was not read: %s", first_error(scratch, products.ptx.failure));
    } else {
        answer.launches = host_read(arena, products.assembly.bytes);
    }
    free(products.assembly.bytes);
    if (!entry.product.bytes)
        return answer;
    uint64_t ptx_key = nvcc_cache_key(scratch, compilation, arch, PRODUCT_PTX);
    bool is_kept = cache_store(scratch, cache, &workshop->headers, ptx_key, &entry).is_kept;
    if (is_kept)
        free(entry.product.bytes);
    else
        answer.ptx = arena_copy(arena, &entry, 1, sizeof entry);
    /* A failure may lie in a header that only the host reads, or in a full disk, so it is not kept. */
    if (is_kept && !products.ptx.failure) {
        entry.product.bytes = host_launches_text(&answer.launches);
        entry.product.length = strlen(entry.product.bytes);
        cache_store(scratch, cache, &workshop->headers, key, &entry);
        free(entry.product.bytes);
    }
    return answer;
}

struct host_answer host_code_ask(struct arena *arena, struct workshop *workshop, const struct compilation *compilation)
{
    const struct settings *settings = workshop->settings;
    struct arena scratch = {0};
    struct host_answer answer = {0};
    if (!nvcc_obstacle(&scratch, compilation) && may_launch(&scratch, &workshop->headers, compilation)) {
        const char *arch = compilation->archs.count ? compilation->archs.items[0] : NULL;
        uint64_t key = hash_number(nvcc_cache_key(&scratch, compilation, arch, PRODUCT_LAUNCHES), HOST_READER_VERSION);
        struct cache_entry kept = {0};
        bool is_cached = cache_find(&scratch, &settings->toolchain.cache, &workshop->headers, key, &kept) &&
                         host_launches_parse(arena, kept.product.bytes, &answer.launches);
        free(kept.product.bytes);
        if (!is_cached && settings->host_reading == HOST_IF_CACHED)
            answer.is_put_off = true;
        else if (!is_cached)
            answer = read_afresh(arena, &scratch, workshop, compilation, arch, key);
    }
    arena_free(&scratch);
    return answer;
}
