/*
 * Following every #include by hand, whatever its condition, costs little and covers all architectures. nvcc is asked
 * only where a macro spells a name, or when a file that the user named is found nowhere.
 */
#include "driver/inputs/includers.h"

#include "driver/inputs/folder.h"
#include "driver/inputs/nvcc.h"
#include "driver/inputs/progress.h"
#include "driver/inputs/words.h"
#include "support/hash.h"

#include <stdlib.h>

struct search {
    struct arena *arena;
    struct workshop *workshop;
    const compilation_list *compilations;
    wanted_list *wanted;
    struct map wanted_by_identity, namesakes_by_name; /* numbered from 1 */
    struct map gone_by_name;
    VEC(string_list) namesakes;
    bool *is_includer, *is_unsure;
    bool asks_all;
    pthread_mutex_t lock; /* for the answers, while nvcc is asked */
};

/* The includes of one compilation. */
struct trail {
    struct arena arena;
    struct search *search;
    uint32_t index;
    struct map visited;
    header_list unread;
};

static const struct header *present_header(struct arena *arena, const struct search *search, uint32_t index,
                                           const char *path)
{
    const char *twin = present_twin(arena, &search->compilations->items[index]->relocation, path);
    return header_read(&search->workshop->headers, twin && is_regular_file(twin) ? twin : path);
}

static void note_read(struct search *search, uint32_t index, const struct header *header)
{
    uint32_t number = header->identity ? map_get(&search->wanted_by_identity, header->identity) : 0;
    const char *own = search->compilations->items[index]->file;
    if (!number || header->identity == header_read(&search->workshop->headers, own)->identity)
        return;
    pthread_mutex_lock(&search->lock);
    search->is_includer[index] = search->wanted->items[number - 1].is_included = true;
    pthread_mutex_unlock(&search->lock);
}

static void visit(struct trail *trail, const char *path)
{
    const struct header *header = present_header(&trail->arena, trail->search, trail->index, path);
    note_read(trail->search, trail->index, header);
    if (header->identity && !header->is_system)
        vec_push(&trail->arena, &trail->unread, header);
}

static void visit_once(struct trail *trail, const char *path, uint64_t identity)
{
    if (identity && !(*map_slot(&trail->arena, &trail->visited, identity))++)
        visit(trail, path);
}

static void visit_namesakes(struct trail *trail, const char *name)
{
    uint32_t number = map_get(&trail->search->namesakes_by_name, hash_text(0, path_name(name)));
    if (!number)
        return;
    vec_each (path, &trail->search->namesakes.items[number - 1])
        if (ends_with(*path, name) || *name == '.')
            visit_once(trail, *path, file_identity(*path));
}

static struct search_path search_path_for(struct arena *arena, const struct compilation *compilation)
{
    static const char *const variables[] = {"CPATH", "CPLUS_INCLUDE_PATH"};
    string_list folders = {0};
    append_words(arena, &folders, &compilation->include_folders);
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *value = getenv(variables[i]);
        string_list more = split_text(arena, value ? value : "", ":");
        vec_each (folder, &more)
            vec_push(arena, &folders, path_join(arena, compilation->folder, *folder));
    }
    return search_path_of(folders);
}

static void follow_includes(struct search *search, uint32_t index)
{
    const struct compilation *compilation = search->compilations->items[index];
    struct trail trail = {.search = search, .index = index};
    struct search_path path = search_path_for(&trail.arena, compilation);
    visit(&trail, compilation->file);
    vec_each (name, &compilation->forced_includes) {
        search->is_unsure[index] |= **name != '/';
        visit_once(&trail, *name, **name == '/' ? file_identity(*name) : 0);
    }
    while (trail.unread.count) {
        const struct header *header = vec_pop(&trail.unread);
        const struct lookup *lookup = header_lookup(&search->workshop->headers, header, &path);
        search->is_unsure[index] |= header->directives.has_computed_include;
        vec_each (include, &header->directives.includes)
            search->is_includer[index] |= map_get(&search->gone_by_name, hash_text(0, path_name(include->name)));
        vec_each (found, &lookup->found)
            visit_once(&trail, (*found)->path, (*found)->identity);
        vec_each (name, &lookup->missing)
            visit_namesakes(&trail, *name);
    }
    arena_free(&trail.arena);
}

/* While a named file is found nowhere, one that fails may be its includer, so the failure is to be reported. */
static void ask_nvcc(void *context, uint32_t index)
{
    struct search *search = context;
    const struct compilation *compilation = search->compilations->items[index];
    if (!search->asks_all && !search->is_unsure[index])
        return;
    progress_step(search->workshop->settings->progress, "scanning", path_name(compilation->file), true);
    struct arena arena = {0};
    const char *newest = compilation->archs.count ? *vec_last(&compilation->archs) : NULL;
    struct answer answer = nvcc_ask(&arena, search->workshop, compilation, newest, PRODUCT_FILE_LIST);
    free(answer.entry.product.bytes);
    if (answer.failure && search->asks_all)
        search->is_includer[index] = true;
    vec_each (file, &answer.entry.files)
        note_read(search, index, present_header(&arena, search, index, *file));
    arena_free(&arena);
}

static void add_namesake(struct search *search, const char *path)
{
    uint32_t *slot = map_slot(search->arena, &search->namesakes_by_name, hash_text(0, path_name(path)));
    if (!*slot) {
        vec_push(search->arena, &search->namesakes, (string_list){0});
        *slot = search->namesakes.count;
    }
    vec_push(search->arena, &search->namesakes.items[*slot - 1], path);
}

static bool is_lost(const struct search *search, const struct wanted_file *file)
{
    return file->is_named && !file->is_compiled && !file->is_included && !search->namesakes.count &&
           source_kind(file->path) != HOST_SOURCE &&
           header_read(&search->workshop->headers, file->path)->directives.has_device_code;
}

bool *find_includers(struct arena *arena, struct workshop *workshop, const compilation_list *compilations,
                     const string_list *nearby, wanted_list *wanted)
{
    struct search search = {arena, workshop, compilations, wanted, .lock = PTHREAD_MUTEX_INITIALIZER};
    search.is_includer = arena_array(arena, bool, compilations->count);
    search.is_unsure = arena_array(arena, bool, compilations->count);
    for (uint32_t i = 0; i < wanted->count; i++) {
        uint64_t identity = file_identity(wanted->items[i].path);
        if (identity)
            *map_slot(arena, &search.wanted_by_identity, identity) = i + 1;
        else
            *map_slot(arena, &search.gone_by_name, hash_text(0, path_name(wanted->items[i].path))) = 1;
    }
    vec_each (path, nearby)
        add_namesake(&search, *path);

    for (uint32_t i = 0; i < compilations->count; i++)
        follow_includes(&search, i);
    vec_each (file, wanted)
        search.asks_all |= is_lost(&search, file);
    progress_expect(workshop->settings->progress, compilations->count);
    side_by_side(compilations->count, workshop->settings->threads, ask_nvcc, &search);
    pthread_mutex_destroy(&search.lock);
    return search.is_includer;
}
