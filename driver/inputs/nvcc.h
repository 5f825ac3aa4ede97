/* One run of nvcc, unless the cache has its answer. Threads may ask at once. */
#ifndef PTXLINT_DRIVER_INPUTS_NVCC_H
#define PTXLINT_DRIVER_INPUTS_NVCC_H

#include "driver/inputs/cache.h"
#include "driver/inputs/compilation.h"
#include "driver/inputs/process.h"

enum product {
    PRODUCT_PTX,
    PRODUCT_FILE_LIST,    /* only which files are read */
    PRODUCT_PREPROCESSED, /* too large to be worth keeping */
    PRODUCT_ARCH_CHOICE,  /* not nvcc's, but kept in the same way */
    PRODUCT_LAUNCHES,     /* likewise */
    PRODUCT_ASSEMBLY,     /* of the host code */
};

struct answer {
    struct cache_entry entry;
    const char *failure; /* or NULL */
    int cache_error;     /* an errno value if it could not be kept */
};

/* In these, `arch` is such as "90a" or "native", or NULL for nvcc's default. */

struct answer nvcc_ask(struct arena *arena, struct workshop *workshop, const struct compilation *compilation,
                       const char *arch, enum product product);

/* All of a command but what it is to make. The file is to be its last word. */
struct invocation nvcc_command(struct arena *arena, const struct compilation *compilation, const char *arch);

/* Why nvcc cannot be run on it, or NULL. */
const char *nvcc_obstacle(struct arena *arena, const struct compilation *compilation);

/* From a run in which the preprocessor listed its files on the side, and its folders among the messages. */
struct answer nvcc_answer(struct arena *arena, const struct compilation *compilation,
                          const struct process_result *result);

/* The answer, or a failure if its PTX is empty or not that of the files at hand. */
struct answer nvcc_vet_ptx(struct arena *arena, struct workshop *workshop, const struct compilation *compilation,
                           const char *arch, struct answer answer);

uint64_t nvcc_cache_key(struct arena *arena, const struct compilation *compilation, const char *arch,
                        enum product product);

#endif
