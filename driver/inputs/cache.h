/*
 * What nvcc made, kept for as long as the files that it read stay the same, and none comes or goes where it may have
 * looked. Runs and threads may share a cache.
 */
#ifndef PTXLINT_DRIVER_INPUTS_CACHE_H
#define PTXLINT_DRIVER_INPUTS_CACHE_H

#include "driver/inputs/headers.h"
#include "driver/settings/toolchain.h"
#include "support/file.h"

/* Its paths are absolute. */
struct cache_entry {
    string_list files;     /* that were read */
    string_list folders;   /* that were searched */
    struct buffer product; /* the caller's to free */
};

/* NULL if there is to be no cache. */
const char *cache_folder(struct arena *arena, const struct cache_settings *settings);

/* False if the entry is missing, stale or damaged. */
bool cache_find(struct arena *arena, const struct cache_settings *settings, struct header_table *headers, uint64_t key,
                struct cache_entry *entry);

struct storing {
    bool is_kept;
    int error; /* 0 or an errno value */
};

/* Stores nothing if it could not tell later whether the entry still holds. */
struct storing cache_store(struct arena *arena, const struct cache_settings *settings, struct header_table *headers,
                           uint64_t key, const struct cache_entry *entry);

#endif
