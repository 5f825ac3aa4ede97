#include "driver/inputs/host_code.h"

#include "driver/inputs/warden.h"
#include "driver/inputs/words.h"
#include "grammar/limits.h"
#include "host/stored.h"
#include "support/hash.h"

#include <errno.h>
#include <stdlib.h>

/* Larger ones, as Thrust makes them, would push the PTX out of the cache. */
enum { MAX_KEPT_ASSEMBLY_BYTES = 4 << 20 };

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

static const char *first_arch(const struct compilation *compilation)
{
    return compilation->archs.count && !compilation->is_for_host ? compilation->archs.items[0] : NULL;
}

static uint64_t key_of(struct arena *arena, const struct compilation *compilation, enum product product)
{
    uint64_t key = nvcc_cache_key(arena, compilation, first_arch(compilation), product);
    return product == PRODUCT_PTX ? key : hash_number(key, HOST_READER_VERSION);
}

static bool keep(struct arena *arena, struct workshop *workshop, uint64_t key, struct cache_entry entry,
                 struct buffer product)
{
    entry.product = product;
    return cache_store(arena, &workshop->settings->toolchain.cache, &workshop->headers, key, &entry).is_kept;
}

static void add_new_paths(struct arena *arena, string_list *paths, const string_list *more)
{
    struct map is_listed = {0};
    vec_each (path, paths)
        *map_slot(arena, &is_listed, hash_text(0, *path)) = 1;
    vec_each (path, more)
        if (!(*map_slot(arena, &is_listed, hash_text(0, *path)))++)
            vec_push(arena, paths, *path);
}

struct products {
    struct answer ptx; /* with no text for a file that is for the host */
    struct buffer assembly;
};

/* nvcc keeps each step's output under the source's stem, and each preprocessor lists beside it what it has read. */
static struct products gather(struct arena *arena, const struct compilation *compilation, const char *folder,
                              struct process_result result)
{
    const char *name = path_name(compilation->file), *dot = strrchr(name, '.');
    const char *stem = dot ? arena_strndup(arena, name, (size_t)(dot - name)) : name;
    bool has_kernels = !compilation->is_for_host;
    struct buffer rule =
        has_kernels ? read_product(arena, folder, stem, ".cpp1.d") : read_product(arena, folder, "host", ".d");
    struct buffer host_rule = read_product(arena, folder, stem, ".cpp4.d");
    result.output = result.failure ? (struct buffer){0} : read_product(arena, folder, stem, ".ptx");
    result.side_output = rule.bytes ? rule.bytes : "";
    struct products products = {nvcc_answer(arena, compilation, &result)};
    string_list names = make_prerequisites(arena, host_rule.bytes ? host_rule.bytes : "");
    vec_each (file, &names)
        *file = path_join(arena, compilation->folder, *file);
    add_new_paths(arena, &products.ptx.entry.files, &names);
    if (!result.failure)
        products.assembly = read_product(arena, folder, "host", ".s");
    if (!result.failure && (!products.assembly.bytes || (has_kernels && !result.output.length) || !rule.bytes))
        products.ptx.failure = "nvcc left no assembly or no PTX";
    free(rule.bytes);
    free(host_rule.bytes);
    return products;
}

/* nvcc would have ptxas go through the PTX, only for its messages. Asked for its version, it does no more. */
static struct products compile(struct arena *arena, struct workshop *workshop, const struct compilation *compilation)
{
    const char *folder = NULL;
    int error = warden_make_folder(arena, &folder);
    if (error)
        return (struct products){
            {.failure = arena_printf(arena, "cannot make a temporary folder: %s", strerror(error))}};
    struct invocation call =
        nvcc_command(arena, compilation, explicit_arch(workshop, compilation, first_arch(compilation)));
    string_list goal = split_text(arena,
                                  "-c -O0 -lineinfo -Xptxas --version -Xcompiler " HOST_COMPILER_FLAGS
                                  ",-MD,-MT,ptx,-Xpreprocessor,-v --keep --keep-dir",
                                  " ");
    append_words(arena, &call.words, &goal);
    const char *rest[] = {folder, "-o", path_join(arena, folder, "host.s"), compilation->file};
    append_words(arena, &call.words, &(string_list){rest, COUNT_OF(rest)});
    struct process_result result = process_run(arena, &call);
    free(result.output.bytes);
    struct products products = gather(arena, compilation, folder, result);
    warden_remove_folder(folder);
    return products;
}

struct errands {
    struct arena *arena;
    struct workshop *workshop;
    const struct compilation *compilation;
    struct products products;
};

/* The newest architecture is always compiled too, and is then found in the cache. */
static void run_errand(void *context, uint32_t index)
{
    struct errands *errands = context;
    const struct compilation *compilation = errands->compilation;
    if (index == 0) {
        errands->products = compile(errands->arena, errands->workshop, compilation);
        return;
    }
    struct arena arena = {0};
    free(nvcc_ask(&arena, errands->workshop, compilation, *vec_last(&compilation->archs), PRODUCT_PTX)
             .entry.product.bytes);
    arena_free(&arena);
}

static struct products compile_beside_newest(struct arena *arena, struct workshop *workshop,
                                             const struct compilation *compilation)
{
    const struct settings *settings = workshop->settings;
    struct errands errands = {arena, workshop, compilation};
    bool has_errand = compilation->archs.count > 1 && !settings->overlay.files.count &&
                      cache_folder(arena, &settings->toolchain.cache);
    side_by_side(1U + has_errand, settings->threads, run_errand, &errands);
    return errands.products;
}

/* The line that says most in a compiler's complaint. */
static const char *first_error(struct arena *arena, const char *failure)
{
    string_list lines = split_text(arena, failure, "\n");
    vec_each (line, &lines)
        if (strstr(*line, "error") || strstr(*line, "fatal"))
            return *line;
    return lines.count ? lines.items[0] : failure;
}

static const char *describe_failure(struct arena *arena, struct arena *scratch, const char *failure)
{
    return arena_printf(arena, "its host code was not read: %s", first_error(scratch, failure));
}

static void keep_launches(struct arena *arena, struct workshop *workshop, uint64_t key, struct cache_entry entry,
                          const struct host_launches *launches)
{
    char *text = host_launches_text(launches);
    keep(arena, workshop, key, entry, (struct buffer){text, strlen(text)});
    free(text);
}

static void keep_assembly(struct arena *arena, struct workshop *workshop, const struct compilation *compilation,
                          const struct products *products)
{
    if (products->assembly.length <= MAX_KEPT_ASSEMBLY_BYTES)
        keep(arena, workshop, key_of(arena, compilation, PRODUCT_ASSEMBLY), products->ptx.entry, products->assembly);
}

static struct host_answer read_afresh(struct arena *arena, struct arena *scratch, struct workshop *workshop,
                                      const struct compilation *compilation, bool has_company)
{
    struct host_answer answer = {0};
    struct products products = compile_beside_newest(arena, workshop, compilation);
    struct cache_entry entry = products.ptx.entry;
    if (products.ptx.failure) {
        /*
         * If the kernels do not compile either, that is said where they are loaded. A failure may lie in a header that
         * only the host reads, or in a full disk, so it is not kept.
         */
        free(entry.product.bytes);
        struct answer alone = nvcc_ask(arena, workshop, compilation, first_arch(compilation), PRODUCT_PTX);
        entry = alone.entry;
        if (!alone.failure)
            answer.launches.trouble = describe_failure(arena, scratch, products.ptx.failure);
    } else {
        if (has_company)
            keep_assembly(scratch, workshop, compilation, &products);
        answer.launches = host_read(arena, &products.assembly.bytes, 1);
        keep_launches(scratch, workshop, key_of(scratch, compilation, PRODUCT_LAUNCHES), entry, &answer.launches);
    }
    free(products.assembly.bytes);
    if (entry.product.bytes &&
        !keep(scratch, workshop, key_of(scratch, compilation, PRODUCT_PTX), entry, entry.product))
        answer.ptx = arena_copy(arena, &entry, 1, sizeof entry);
    else
        free(entry.product.bytes);
    return answer;
}

/* True too if the settings put the reading off. */
static bool is_answered(struct arena *arena, struct arena *scratch, struct workshop *workshop, uint64_t key,
                        struct host_answer *answer)
{
    struct cache_entry kept = {0};
    bool is_cached = cache_find(scratch, &workshop->settings->toolchain.cache, &workshop->headers, key, &kept) &&
                     host_launches_parse(arena, kept.product.bytes, &answer->launches);
    free(kept.product.bytes);
    answer->is_put_off = !is_cached && workshop->settings->host_reading == HOST_IF_CACHED;
    return is_cached || answer->is_put_off;
}

struct host_answer host_code_ask(struct arena *arena, struct workshop *workshop, const struct compilation *compilation,
                                 bool has_company)
{
    struct arena scratch = {0};
    struct host_answer answer = {0};
    if (!nvcc_obstacle(&scratch, compilation) && may_launch(&scratch, &workshop->headers, compilation) &&
        !is_answered(arena, &scratch, workshop, key_of(&scratch, compilation, PRODUCT_LAUNCHES), &answer))
        answer = read_afresh(arena, &scratch, workshop, compilation, has_company);
    arena_free(&scratch);
    return answer;
}

static struct answer assembly_of(struct arena *arena, struct workshop *workshop, const struct compilation *compilation)
{
    uint64_t key = key_of(arena, compilation, PRODUCT_ASSEMBLY);
    struct answer answer = {.failure = nvcc_obstacle(arena, compilation)};
    if (answer.failure ||
        cache_find(arena, &workshop->settings->toolchain.cache, &workshop->headers, key, &answer.entry))
        return answer;
    struct products products = compile(arena, workshop, compilation);
    answer = products.ptx;
    if (!answer.failure)
        keep_assembly(arena, workshop, compilation, &products);
    if (!answer.failure && !compilation->is_for_host)
        keep(arena, workshop, key_of(arena, compilation, PRODUCT_PTX), answer.entry, answer.entry.product);
    free(answer.entry.product.bytes);
    answer.entry.product = products.assembly;
    return answer;
}

struct host_answer host_code_ask_jointly(struct arena *arena, struct workshop *workshop,
                                         const struct compilation *const *files, uint32_t count)
{
    struct arena scratch = {0};
    struct host_answer answer = {0};
    uint64_t key = 0;
    for (uint32_t i = 0; i < count; i++)
        key = hash_number(key, key_of(&scratch, files[i], PRODUCT_LAUNCHES));
    if (!is_answered(arena, &scratch, workshop, key, &answer)) {
        struct answer all = {0};
        VEC(char *) texts = {0};
        while (texts.count < count && !all.failure) {
            struct answer one = assembly_of(&scratch, workshop, files[texts.count]);
            vec_push(&scratch, &texts, one.entry.product.bytes);
            add_new_paths(&scratch, &all.entry.files, &one.entry.files);
            add_new_paths(&scratch, &all.entry.folders, &one.entry.folders);
            all.failure = one.failure;
        }
        if (all.failure) {
            answer.launches.trouble = describe_failure(arena, &scratch, all.failure);
        } else {
            answer.launches = host_read(arena, texts.items, count);
            answer.launches.trouble = NULL; /* each file is read by itself too, so nothing is lost */
            keep_launches(&scratch, workshop, key, all.entry, &answer.launches);
        }
        vec_each (text, &texts)
            free(*text);
    }
    arena_free(&scratch);
    return answer;
}
