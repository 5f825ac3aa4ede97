/*
 * An entry is one file, named after its key and put in place by a rename, so no lock is needed:
 *
 *     CHECKSUM of all that follows
 *     DIGEST of the files as they were
 *     STAMP of the files and the sentinels, or 0
 *     a line for each file, and an empty line
 *     a line for each folder, and an empty line
 *     a line for each sentinel, and an empty line
 *     the product
 *
 * The digest decides, but takes every header's text and thousands of lookups. While the stamp holds, so does the
 * digest. The format's version is in the name. Its time of change is that of its last use.
 */
#include "driver/inputs/cache.h"

#include "driver/inputs/words.h"
#include "grammar/limits.h"
#include "support/hash.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define HASH_FORMAT "%016" PRIx64

enum { FORMAT_VERSION = 3, DEFAULT_MEBIBYTES = 1024, HASH_DIGITS = 16 };

/* Entries of any version, and those that a killed run left half written. Nothing else is ever removed. */
static const char entry_pattern[] = "????????????????.ptxlint-v[0-9]*";

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

const char *cache_folder(struct arena *arena, const struct cache_settings *settings)
{
    if (settings->is_off)
        return NULL;
    const char *chosen = settings->folder ? settings->folder : variable("PTXLINT_CACHE_DIR");
    const char *caches = variable("XDG_CACHE_HOME"), *home = variable("HOME");
    if (chosen)
        return chosen;
    if (caches)
        return path_join(arena, caches, "ptxlint");
    return home ? path_join(arena, home, ".cache/ptxlint") : NULL;
}

static const char *entry_path(struct arena *arena, const char *folder, uint64_t key)
{
    return arena_printf(arena, "%s/" HASH_FORMAT ".ptxlint-v%d", folder, key, FORMAT_VERSION);
}

struct seal {
    uint64_t digest, stamp;
    string_list sentinels;
};

/* Zero if it could stay the same after a change. */
static uint64_t take_stamp(struct header_table *table, const string_list *files, const string_list *sentinels)
{
    uint64_t stamp = 0;
    for (uint32_t i = 0; i < files->count + sentinels->count; i++) {
        const struct header *header =
            header_look(table, i < files->count ? files->items[i] : sentinels->items[i - files->count]);
        if (!header->is_settled)
            return 0;
        stamp = hash_number(stamp, header->stamp);
    }
    return stamp;
}

/*
 * The digest is of the files' content, and of which places hold a file among all that their includes can stand for.
 * False if a file is gone or is changing, or if one of the user's asks for a name that only the preprocessor can spell.
 */
static bool make_seal(struct arena *arena, struct header_table *table, const struct cache_entry *entry,
                      struct seal *seal)
{
    header_list headers = {0};
    string_list folders = {0};
    append_words(arena, &folders, &entry->folders);
    vec_each (file, &entry->files) {
        const struct header *header = header_read(table, *file);
        const struct directives *directives = &header->directives;
        if (!header->identity || header->is_recent || (directives->has_computed_probe && !header->is_system))
            return false;
        vec_push(arena, &headers, header);
        if (directives->has_computed_include && !header->is_system && !has_word(&folders, path_folder(arena, *file)))
            vec_push(arena, &folders, path_folder(arena, *file));
    }
    struct search_path search = search_path_of(folders);
    struct map is_listed = {0};
    *seal = (struct seal){0};
    vec_each (header, &headers) {
        const struct lookup *lookup = header_lookup(table, *header, &search);
        if (lookup->is_recent)
            return false;
        seal->digest = hash_number(hash_number(seal->digest, (*header)->content), lookup->digest);
        vec_each (sentinel, &lookup->sentinels)
            if (!(*map_slot(arena, &is_listed, (uintptr_t)*sentinel))++)
                vec_push(arena, &seal->sentinels, (*sentinel)->path);
    }
    seal->stamp = take_stamp(table, &entry->files, &seal->sentinels);
    return headers.count > 0;
}

static uint64_t checksum(struct buffer stored)
{
    return XXH3_64bits(stored.bytes + HASH_DIGITS, stored.length - HASH_DIGITS);
}

/* Returns what follows the empty line. */
static const char *read_paths(struct arena *arena, const char *line, string_list *paths)
{
    for (const char *end; (end = strchr(line, '\n')) && end > line; line = end + 1)
        vec_push(arena, paths, arena_strndup(arena, line, (size_t)(end - line)));
    return line + (*line == '\n');
}

/* False if it is damaged. Otherwise the product takes over the buffer. */
static bool deserialize(struct arena *arena, struct buffer stored, struct cache_entry *entry, struct seal *seal)
{
    const size_t hash_line = HASH_DIGITS + 1;
    if (stored.length <= 3 * hash_line || strtoull(stored.bytes, NULL, 16) != checksum(stored))
        return false;
    seal->digest = strtoull(stored.bytes + hash_line, NULL, 16);
    seal->stamp = strtoull(stored.bytes + 2 * hash_line, NULL, 16);
    const char *rest = read_paths(arena, stored.bytes + 3 * hash_line, &entry->files);
    rest = read_paths(arena, read_paths(arena, rest, &entry->folders), &seal->sentinels);
    entry->product = (struct buffer){stored.bytes, stored.length - (size_t)(rest - stored.bytes)};
    memmove(stored.bytes, rest, entry->product.length + 1);
    return true;
}

static void write_paths(FILE *stream, const string_list *paths)
{
    vec_each (path, paths)
        fprintf(stream, "%s\n", *path);
    fputc('\n', stream);
}

static struct buffer serialize(const struct cache_entry *entry, const struct seal *seal)
{
    struct buffer stored = {0};
    FILE *stream = buffer_stream_open(&stored);
    fprintf(stream, "%*s\n" HASH_FORMAT "\n" HASH_FORMAT "\n", HASH_DIGITS, "", seal->digest, seal->stamp);
    write_paths(stream, &entry->files);
    write_paths(stream, &entry->folders);
    write_paths(stream, &seal->sentinels);
    fwrite(entry->product.bytes, 1, entry->product.length, stream);
    buffer_stream_close(stream);
    snprintf(stored.bytes, HASH_DIGITS + 1, HASH_FORMAT, checksum(stored));
    stored.bytes[HASH_DIGITS] = '\n';
    return stored;
}

/* An entry that holds under a new stamp is written again, so that the next run is spared the digest. */
static bool holds(struct arena *arena, struct header_table *headers, const char *path, const struct cache_entry *entry,
                  const struct seal *old)
{
    if (old->stamp && take_stamp(headers, &entry->files, &old->sentinels) == old->stamp)
        return true;
    struct seal seal;
    if (!make_seal(arena, headers, entry, &seal) || seal.digest != old->digest)
        return false;
    if (seal.stamp) {
        struct buffer stored = serialize(entry, &seal);
        write_file_atomically(path, (struct span){stored.bytes, stored.length});
        free(stored.bytes);
    }
    return true;
}

bool cache_find(struct arena *arena, const struct cache_settings *settings, struct header_table *headers, uint64_t key,
                struct cache_entry *entry)
{
    const char *folder = cache_folder(arena, settings);
    const char *path = folder ? entry_path(arena, folder, key) : NULL;
    struct buffer stored;
    if (!path || read_file(path, MAX_TEXT_BYTES, &stored) != 0)
        return false;
    struct cache_entry found = {0};
    struct seal seal = {0};
    if (!deserialize(arena, stored, &found, &seal) || !holds(arena, headers, path, &found, &seal)) {
        free(stored.bytes);
        return false;
    }
    *entry = found;
    utimensat(AT_FDCWD, path, NULL, 0);
    return true;
}

static int compare_times(struct timespec a, struct timespec b)
{
    if (a.tv_sec != b.tv_sec)
        return a.tv_sec < b.tv_sec ? -1 : 1;
    return (a.tv_nsec > b.tv_nsec) - (a.tv_nsec < b.tv_nsec);
}

struct resident {
    const char *name;
    struct timespec used;
    uint64_t bytes;
};

static int newest_first(const void *left, const void *right)
{
    return compare_times(((const struct resident *)right)->used, ((const struct resident *)left)->used);
}

static void trim(struct arena *arena, const char *folder, uint64_t limit)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return;
    VEC(struct resident) residents = {0};
    struct stat status;
    for (const struct dirent *file; (file = readdir(listing));)
        if (fnmatch(entry_pattern, file->d_name, 0) == 0 && fstatat(dirfd(listing), file->d_name, &status, 0) == 0)
            vec_push(arena, &residents,
                     (struct resident){arena_strdup(arena, file->d_name), status.st_mtim, (uint64_t)status.st_size});
    if (residents.count)
        qsort(residents.items, residents.count, sizeof *residents.items, newest_first);
    uint64_t total = 0;
    vec_each (resident, &residents)
        if ((total += resident->bytes) > limit)
            unlinkat(dirfd(listing), resident->name, 0);
    closedir(listing);
}

/* A failure shows when the entry is written. */
static void make_folders(struct arena *arena, const char *folder)
{
    for (const char *end = folder; *end;) {
        end = strchrnul(end + 1, '/');
        mkdir(arena_strndup(arena, folder, (size_t)(end - folder)), ACCESSPERMS);
    }
}

struct storing cache_store(struct arena *arena, const struct cache_settings *settings, struct header_table *headers,
                           uint64_t key, const struct cache_entry *entry)
{
    const char *folder = cache_folder(arena, settings);
    struct seal seal;
    struct storing storing = {0};
    if (!folder || !make_seal(arena, headers, entry, &seal))
        return storing;
    uint64_t limit = (uint64_t)(settings->mebibytes ? settings->mebibytes : DEFAULT_MEBIBYTES) << 20;
    struct buffer stored = serialize(entry, &seal);
    if (stored.length <= limit) {
        make_folders(arena, folder);
        storing.error =
            write_file_atomically(entry_path(arena, folder, key), (struct span){stored.bytes, stored.length});
        storing.is_kept = !storing.error;
        trim(arena, folder, limit);
    }
    free(stored.bytes);
    return storing;
}
