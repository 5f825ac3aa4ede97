/* The launches in one file's host code, from the cache or from a run of nvcc that gives the file's PTX as well. */
#ifndef PTXLINT_DRIVER_INPUTS_HOST_CODE_H
#define PTXLINT_DRIVER_INPUTS_HOST_CODE_H

#include "driver/inputs/nvcc.h"
#include "host/host.h"

struct host_answer {
    struct host_launches launches;
    bool is_put_off;         /* it is not in the cache, and the settings say not to compile for it */
    struct cache_entry *ptx; /* for the first architecture, if the cache could not take it; or NULL */
};

/*
 * Threads may ask at once. A file whose text names no launch costs no run. With `has_company`, its assembly is kept to
 * be read with that of other files.
 */
struct host_answer host_code_ask(struct arena *arena, struct workshop *workshop, const struct compilation *compilation,
                                 bool has_company);

/* The launches that the first file's code leads to, with its calls followed into the others. */
struct host_answer host_code_ask_jointly(struct arena *arena, struct workshop *workshop,
                                         const struct compilation *const *files, uint32_t count);

#endif
