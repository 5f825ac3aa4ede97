/* The source files and headers on disk. Each is looked at once a run, however many compilations read it. */
#ifndef PTXLINT_DRIVER_INPUTS_HEADERS_H
#define PTXLINT_DRIVER_INPUTS_HEADERS_H

#include "driver/inputs/directives.h"
#include "support/map.h"

#include <pthread.h>
#include <time.h>

struct header {
    const char *path;
    uint64_t identity; /* the same however the path is spelt; zero if there is no such file */
    bool is_system;    /* the toolkit's or the system's, not the user's */
    bool is_recent;    /* it has changed since the run began */
    bool is_settled;   /* its last change is so long ago that the next must alter its stamp */
    uint64_t stamp;    /* of its inode, size and times; zero if the path leads nowhere */

    /* What gets a new stamp if a file comes or goes at this path. NULL until a lookup has tried it. */
    const struct header *sentinel;
    bool is_own_sentinel;

    bool is_read; /* so the rest is known */
    uint64_t content;
    bool has_launch;
    struct directives directives;
};

typedef VEC(const struct header *) header_list;

/* The folders in which the preprocessor looks, as absolute paths. */
struct search_path {
    string_list folders;
    uint64_t hash;
};

/* Every place where one file's includes may be looked for. */
struct lookup {
    header_list found;     /* those that hold a file, though not yet read */
    string_list missing;   /* the names that are in none */
    uint64_t digest;       /* changes if a file comes or goes in any of them */
    header_list sentinels; /* of all those places */
    bool is_recent;
};

/* Threads may share it. What it hands out lasts as long as it does. */
struct header_table {
    pthread_mutex_t lock;
    struct arena arena, scratch;
    struct timespec began;
    struct map header_by_path, lookup_by_key; /* numbered from 1 */
    VEC(struct header *) headers;
    VEC(struct lookup *) lookups;
};

void header_table_init(struct header_table *table);
void header_table_free(struct header_table *table);

/* Never NULL. `path` is absolute. The first leaves the file unread, and takes a folder too. */
const struct header *header_look(struct header_table *table, const char *path);
const struct header *header_read(struct header_table *table, const char *path);

struct search_path search_path_of(string_list folders);

/* `header` has been read. Its own name is looked up too, since a macro may have spelt it. */
const struct lookup *header_lookup(struct header_table *table, const struct header *header,
                                   const struct search_path *search);

/* As in a header. */
uint64_t file_identity(const char *path);

#endif
