/*
 * An entry is one file, named after its key and put in place by a rename, so no lock is needed:
 *
 *     CHECKSUM of all that follows
 *     DIGEST of the files as they were
 *     a line for each file, and an empty line
 *     a line for each folder, and an empty line
 *     the product
 *
 * The format's version is in the name. Its time of change is that of its last use.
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

enum { FORMAT_VERSION = 2, DEFAULT_MEBIBYTES = 1024, HASH_DIGITS = 16 };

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

/*
 * Of the files' content, and of which places hold a file among all that their includes can stand for. False if a
 * file is gone or is changing, or if one of the user's asks for a name that only the preprocessor can spell.
 */
static bool take_digest(struct arena *arena, struct header_table *table, const struct cache_entry *entry,
                        uint64_t *digest)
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
    *digest = 0;
    vec_each (header, &headers) {
        const struct lookup *lookup = header_lookup(table, *header, &search);
        if (lookup->is_recent)
            return false;
        *digest = hash_number(hash_number(*digest, (*header)->content), lookup->digest);
    }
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

/* Where the product starts, or NULL if the entry cannot be used. */
static const char *verify(struct arena *arena, struct header_table *headers, struct buffer stored,
                          struct cache_entry *entry)
{
    const size_t hash_line = HASH_DIGITS + 1;
    if (stored.length <= 2 * hash_line || strtoull(stored.bytes, NULL, 16) != checksum(stored))
        return NULL;
    const char *folders = read_paths(arena, stored.bytes + 2 * hash_line, &entry->files);
    const char *product = read_paths(arena, folders, &entry->folders);
    uint64_t digest;
    bool holds = take_digest(arena, headers, entry, &digest) && digest == strtoull(stored.bytes + hash_line, NULL, 16);
    return holds ? product : NULL;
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
    const char *product = verify(arena, headers, stored, &found);
    if (!product) {
        free(stored.bytes);
        return false;
    }
    stored.length -= (size_t)(product - stored.bytes);
    memmove(stored.bytes, product, stored.length + 1);
    *entry = (struct cache_entry){found.files, found.folders, stored};
    utimensat(AT_FDCWD, path, NULL, 0);
    return true;
}

static int compare_times(struct timespec a, struct timespec b)
{
    if (a.tv_sec != b.tv_sec)
        return a.tv_sec < b.tv_sec ? -1 : 1;
    return (a.tv_nsec > b.tv_nsec) - (a.tv_nsec < b.tv_nsec);
}

static void write_paths(FILE *stream, const string_list *paths)
{
    vec_each (path, paths)
        fprintf(stream, "%s\n", *path);
    fputc('\n', stream);
}

static struct buffer serialize(const struct cache_entry *entry, uint64_t digest)
{
    struct buffer stored = {0};
    FILE *stream = buffer_stream_open(&stored);
    fprintf(stream, "%*s\n" HASH_FORMAT "\n", HASH_DIGITS, "", digest);
    write_paths(stream, &entry->files);
    write_paths(stream, &entry->folders);
    fwrite(entry->product.bytes, 1, entry->product.length, stream);
    buffer_stream_close(stream);
    snprintf(stored.bytes, HASH_DIGITS + 1, HASH_FORMAT, checksum(stored));
    stored.bytes[HASH_DIGITS] = '\n';
    return stored;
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

int cache_store(struct arena *arena, const struct cache_settings *settings, struct header_table *headers, uint64_t key,
                const struct cache_entry *entry)
{
    const char *folder = cache_folder(arena, settings);
    uint64_t digest;
    if (!folder || !take_digest(arena, headers, entry, &digest))
        return 0;
    uint64_t limit = (uint64_t)(settings->mebibytes ? settings->mebibytes : DEFAULT_MEBIBYTES) << 20;
    struct buffer stored = serialize(entry, digest);
    int error = 0;
    if (stored.length <= limit) {
        make_folders(arena, folder);
        error = write_file_atomically(entry_path(arena, folder, key), (struct span){stored.bytes, stored.length});
        trim(arena, folder, limit);
    }
    free(stored.bytes);
    return error;
}
