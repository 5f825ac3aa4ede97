#include "reports/source.h"

#include "support/file.h"
#include "support/hash.h"
#include "support/toolkit.h"

#include <limits.h>
#include <stdlib.h>
#include <strings.h>

enum { MAX_SOURCE_BYTES = 64 << 20 };

void source_table_init(struct source_table *table)
{
    *table = (struct source_table){.lock = PTHREAD_MUTEX_INITIALIZER};
    table->working_folder = path_absolute(&table->arena, ".");
}

void source_table_free(struct source_table *table)
{
    pthread_mutex_destroy(&table->lock);
    arena_free(&table->arena);
}

const char *source_map_path(struct arena *arena, const struct source_search *search, const char *name)
{
    for (uint32_t i = search->mappings.count; i-- > 0;) {
        const struct path_mapping *mapping = &search->mappings.items[i];
        if (strcmp(name, mapping->from) == 0)
            return arena_strdup(arena, mapping->to);
        const char *rest = path_under(mapping->from, name);
        if (rest)
            return path_join(arena, *mapping->to ? mapping->to : ".", rest);
    }
    return NULL;
}

/* The longest tail of `name` that is a file under `root`. */
static const char *find_under_root(struct arena *arena, const char *root, const char *name)
{
    char *slashed = arena_strdup(arena, name);
    for (char *at = slashed; (at = strchr(at, '\\'));)
        *at = '/';
    for (const char *tail = slashed; tail; tail = strchr(tail, '/')) {
        tail += strspn(tail, "/");
        const char *path = path_join(arena, root, tail);
        if (is_regular_file(path))
            return path;
    }
    return NULL;
}

/* Where the user's search puts the file, or NULL if it says nothing about it. */
static const char *relocate(struct arena *arena, const struct source_search *search, const char *name)
{
    if (strlen(name) >= PATH_MAX)
        return NULL;
    const char *mapped = source_map_path(arena, search, name);
    if (mapped || !search->root || is_system_header(name))
        return mapped;
    return find_under_root(arena, search->root, name);
}

static bool has_source_suffix(const char *path)
{
    static const char *const suffixes[] = {".cu",  ".cuh", ".c",   ".cc",  ".cpp", ".cxx", ".c++", ".h",   ".hh",
                                           ".hpp", ".hxx", ".h++", ".inl", ".inc", ".ipp", ".tpp", ".tcc", ".hip",
                                           ".cl",  ".cuf", ".f90", ".py",  ".jl",  ".rs",  ".mojo"};
    const char *suffix = strrchr(path, '.');
    for (size_t i = 0; suffix && i < COUNT_OF(suffixes); i++)
        if (strcasecmp(suffix, suffixes[i]) == 0)
            return true;
    return false;
}

/*
 * A `.file` can name anything, and reports are passed on. So a file must say that it is device code, or have the name
 * and the calls or indices of a program. Python is a language of settings too, and must speak of a GPU.
 */
bool is_plainly_source(const char *path, struct span text)
{
    static const char *const gpu_words[] = {"triton", "numba", "cuda", "cupy", "cutlass", "kernel", "jit", "warp"};
    if (span_has(text, "__global__") || span_has(text, "__device__"))
        return *path_name(path) != '.' && !memchr(text.start, '\0', text.length);
    bool is_for_gpu = !ends_with(path, ".py");
    for (size_t i = 0; i < COUNT_OF(gpu_words); i++)
        is_for_gpu |= span_has(text, gpu_words[i]);
    return is_for_gpu && has_source_suffix(path) && (span_has(text, "(") || span_has(text, "["));
}

/* A file that cannot be read is no error: its findings only lack their excerpts. */
static void read_source(struct arena *arena, const struct overlay *overlay, struct source *source)
{
    struct buffer buffer = {0};
    const struct stand_in *stand_in = overlay_find(overlay, source->absolute);
    if (!stand_in &&
        (!is_regular_file(source->absolute) || read_file(source->absolute, MAX_SOURCE_BYTES, &buffer) != 0))
        return;
    struct span whole = stand_in ? stand_in->text : (struct span){buffer.bytes, buffer.length};
    struct span text = span_without_bom(whole);
    source->has_bom = text.length < whole.length;
    bool may_be_quoted = is_plainly_source(source->absolute, text);
    if (may_be_quoted || has_source_suffix(source->absolute)) {
        struct lines lines = lines_index(arena, arena_strndup(arena, text.start, text.length), text.length);
        source->comments = find_comments(arena, &lines, dialect_of(source->absolute));
        if (may_be_quoted)
            source->lines = lines;
    }
    free(buffer.bytes);
}

static struct source *add_source(struct source_table *table, const char *path, const char *absolute, bool is_system)
{
    struct source *source = arena_new(&table->arena, struct source);
    source->absolute = arena_strdup(&table->arena, absolute);
    source->is_system = is_system;
    source->path = path_under(table->working_folder, source->absolute);
    if (!source->path)
        source->path = is_regular_file(absolute) ? source->absolute : arena_strdup(&table->arena, path);
    if (!is_system)
        read_source(&table->arena, table->overlay, source);
    return source;
}

static struct source *intern(struct source_table *table, const char *path, const char *absolute)
{
    bool is_system = is_system_header(path);
    pthread_mutex_lock(&table->lock);
    uint32_t *slot = map_slot(&table->arena, &table->by_path, hash_text(is_system, absolute));
    if (!*slot) {
        vec_push(&table->arena, &table->sources, add_source(table, path, absolute, is_system));
        *slot = table->sources.count;
    }
    struct source *source = table->sources.items[*slot - 1];
    pthread_mutex_unlock(&table->lock);
    return source;
}

struct source_name source_find(struct arena *arena, struct source_table *table, const struct source_search *search,
                               const char *folder, const char *name)
{
    const char *moved = relocate(arena, search, name);
    const char *path = moved ? moved : name;
    bool is_in_place = !moved && *name == '/';
    if (!moved && *name != '/') {
        const char *beside = path_join(arena, folder, name);
        is_in_place = is_regular_file(beside);
        path = is_in_place ? beside : name;
    }
    return (struct source_name){arena_strdup(arena, moved ? moved : name),
                                intern(table, path, path_absolute(arena, path)), is_in_place};
}
