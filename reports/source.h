/* The files that `.file` names: where they are now, and what they say. */
#ifndef PTXLINT_REPORTS_SOURCE_H
#define PTXLINT_REPORTS_SOURCE_H

#include "reports/comment.h"
#include "support/map.h"
#include "support/overlay.h"

#include <pthread.h>

/* One file, however it is spelt. */
struct source {
    const char *path;     /* to show and to open: relative to the working folder if it lies in there */
    const char *absolute; /* NULL for a text that is no file */
    bool is_system;       /* a toolkit or system header, which is not read */
    struct lines lines;   /* has no lines unless the file was read, and is plainly source code */
    bool has_bom;         /* which `lines` leaves out */
    struct comments comments;
    const char *compiled_from; /* of PTX that this run has compiled: the input */
};

struct path_mapping {
    const char *from, *to;
};

/* What the user says of where the files are now. */
struct source_search {
    const char *root;                  /* or NULL */
    VEC(struct path_mapping) mappings; /* the last that fits is taken */
};

/* The files of one run. Threads may share it. */
struct source_table {
    pthread_mutex_t lock;
    struct arena arena;
    const char *working_folder;
    const struct overlay *overlay; /* or NULL */
    struct map by_path;
    VEC(struct source *) sources;
};

/* A `.file`, resolved. */
struct source_name {
    const char *name; /* as the PTX spells it, unless the user's search moved it */
    struct source *source;
    bool is_in_place; /* it is where the PTX says, and was not searched for */
    bool is_stale;    /* it is not the text that was compiled, so its comments do not hold */
};

/* Whether a report may quote the file at a path that has its links resolved. */
bool is_plainly_source(const char *path, struct span text);

void source_table_init(struct source_table *table);
void source_table_free(struct source_table *table);

/* A relative `name` is looked for in the search's root, then in `folder`, then in the working folder. */
struct source_name source_find(struct arena *arena, struct source_table *table, const struct source_search *search,
                               const char *folder, const char *name);

/* Where the mappings put a path, or NULL if none fits. */
const char *source_map_path(struct arena *arena, const struct source_search *search, const char *name);

#endif
