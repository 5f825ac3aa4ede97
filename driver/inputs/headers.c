#include "driver/inputs/headers.h"

#include "grammar/limits.h"
#include "host/host.h"
#include "support/file.h"
#include "support/hash.h"
#include "support/toolkit.h"

#include <stdlib.h>
#include <sys/stat.h>

void header_table_init(struct header_table *table)
{
    *table = (struct header_table){.lock = PTHREAD_MUTEX_INITIALIZER};
    clock_gettime(CLOCK_REALTIME, &table->began);
}

void header_table_free(struct header_table *table)
{
    pthread_mutex_destroy(&table->lock);
    arena_free(&table->arena);
    arena_free(&table->scratch);
}

static uint64_t identify(const struct stat *status)
{
    return S_ISREG(status->st_mode) ? hash_number(status->st_dev, status->st_ino) : 0;
}

uint64_t file_identity(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? identify(&status) : 0;
}

static double seconds_between(struct timespec earlier, struct timespec later)
{
    return difftime(later.tv_sec, earlier.tv_sec) + 1e-9 * (double)(later.tv_nsec - earlier.tv_nsec);
}

static uint64_t hash_time(uint64_t seed, struct timespec time)
{
    return hash_number(hash_number(seed, (uint64_t)time.tv_sec), (uint64_t)time.tv_nsec);
}

/* Two changes within one tick of the file system's clock leave the same time. Some count in steps of two seconds. */
static double tick_of(struct timespec time)
{
    return time.tv_nsec ? 0.02 : 2.02;
}

static void look_at(const struct header_table *table, struct header *header)
{
    struct stat status;
    header->is_settled = true;
    if (lstat(header->path, &status) != 0)
        return;
    header->is_own_sentinel = !S_ISREG(status.st_mode);
    if (S_ISLNK(status.st_mode) && stat(header->path, &status) != 0)
        return;
    uint64_t inode = hash_number(hash_number(status.st_dev, status.st_ino), (uint64_t)status.st_size);
    double age = seconds_between(status.st_ctim, table->began);
    header->stamp = hash_time(hash_time(inode, status.st_mtim), status.st_ctim);
    header->is_settled = age > tick_of(status.st_ctim);
    header->identity = identify(&status);
    header->is_recent = header->identity && age < 0;
    header->is_system = header->identity && is_system_header(header->path);
}

static struct header *find(struct header_table *table, const char *path)
{
    uint32_t *slot = map_slot(&table->arena, &table->header_by_path, hash_text(0, path));
    if (!*slot) {
        struct header *header = arena_new(&table->arena, struct header);
        header->path = arena_strdup(&table->arena, path);
        look_at(table, header);
        vec_push(&table->arena, &table->headers, header);
        *slot = table->headers.count;
    }
    return table->headers.items[*slot - 1];
}

/* A file that was first looked at long ago may have changed since, so it is looked at again. */
static void read_header(struct header_table *table, struct header *header)
{
    struct buffer buffer;
    struct header now = {header->path};
    if (header->identity && read_file(header->path, MAX_TEXT_BYTES, &buffer) == 0) {
        header->content = XXH3_64bits(buffer.bytes, buffer.length);
        header->has_launch = !header->is_system && host_text_launches((struct span){buffer.bytes, buffer.length});
        header->directives = find_directives(&table->arena, buffer.bytes);
        free(buffer.bytes);
        look_at(table, &now);
    }
    header->is_recent |= now.is_recent;
    header->is_read = true;
}

const struct header *header_look(struct header_table *table, const char *path)
{
    pthread_mutex_lock(&table->lock);
    const struct header *header = find(table, path);
    pthread_mutex_unlock(&table->lock);
    return header;
}

const struct header *header_read(struct header_table *table, const char *path)
{
    pthread_mutex_lock(&table->lock);
    struct header *header = find(table, path);
    if (!header->is_read)
        read_header(table, header);
    pthread_mutex_unlock(&table->lock);
    return header;
}

struct search_path search_path_of(string_list folders)
{
    struct search_path search = {folders};
    vec_each (folder, &folders)
        search.hash = hash_text(search.hash, *folder);
    return search;
}

/* The nearest folder that is there, or a link, whose target can come and go with no change to the link's folder. */
static const struct header *find_sentinel(struct header_table *table, const struct header *place)
{
    while (!place->is_own_sentinel && path_name(place->path) > place->path && place->path[1])
        place = find(table, path_folder(&table->scratch, place->path));
    return place;
}

static void watch(struct header_table *table, struct lookup *lookup, struct header *place)
{
    if (!place->sentinel)
        place->sentinel = find_sentinel(table, place);
    vec_each (known, &lookup->sentinels)
        if (*known == place->sentinel)
            return;
    vec_push(&table->arena, &lookup->sentinels, place->sentinel);
}

static const struct header *try_place(struct header_table *table, struct lookup *lookup, const char *folder,
                                      const char *name)
{
    struct header *header = find(table, path_join(&table->scratch, folder, name));
    watch(table, lookup, header);
    lookup->digest = hash_number(lookup->digest, header->identity != 0);
    lookup->is_recent |= header->is_recent;
    return header->identity ? header : NULL;
}

static void look_up_include(struct header_table *table, struct lookup *lookup, const char *beside,
                            const struct include *include, const struct search_path *search)
{
    uint32_t count = lookup->found.count;
    const struct header *header = include->is_quoted ? try_place(table, lookup, beside, include->name) : NULL;
    if (header)
        vec_push(&table->arena, &lookup->found, header);
    vec_each (folder, &search->folders)
        if ((header = try_place(table, lookup, *folder, include->name)))
            vec_push(&table->arena, &lookup->found, header);
    if (lookup->found.count == count)
        vec_push(&table->arena, &lookup->missing, include->name);
}

static struct lookup *look_up(struct header_table *table, const struct header *header, const struct search_path *search)
{
    struct lookup *lookup = arena_new(&table->arena, struct lookup);
    const char *beside = path_folder(&table->scratch, header->path);
    vec_each (include, &header->directives.includes)
        look_up_include(table, lookup, beside, include, search);
    vec_each (home, &search->folders) {
        const char *name = path_under(*home, header->path);
        for (uint32_t i = 0; name && i < search->folders.count; i++)
            try_place(table, lookup, search->folders.items[i], name);
    }
    arena_reset(&table->scratch);
    return lookup;
}

const struct lookup *header_lookup(struct header_table *table, const struct header *header,
                                   const struct search_path *search)
{
    pthread_mutex_lock(&table->lock);
    uint32_t *slot = map_slot(&table->arena, &table->lookup_by_key, hash_number(search->hash, (uintptr_t)header));
    if (!*slot) {
        struct lookup *lookup = look_up(table, header, search);
        vec_push(&table->arena, &table->lookups, lookup);
        *slot = table->lookups.count;
    }
    const struct lookup *lookup = table->lookups.items[*slot - 1];
    pthread_mutex_unlock(&table->lock);
    return lookup;
}
