/* From a build's command for a file to the flags with which nvcc gives its PTX. */
#ifndef PTXLINT_DRIVER_INPUTS_COMPILATION_H
#define PTXLINT_DRIVER_INPUTS_COMPILATION_H

#include "driver/inputs/database.h"
#include "driver/inputs/workshop.h"
#include "driver/settings/configuration.h"

/* One file under one set of flags, for all of its architectures. Its paths are absolute. */
struct compilation {
    const char *obstacle; /* why it cannot be done, or NULL */
    const char *nvcc, *folder, *file;
    const char *host_compiler; /* as -ccbin names it, or NULL */
    string_list flags;         /* none that names an input, an output or an architecture */
    string_list include_folders, forced_includes;
    string_list last_folders; /* searched after those of the flags */
    string_list archs;        /* "90a" or "native", oldest first; empty if the flags name none */
    struct relocation relocation;
    bool is_cuda;     /* its command compiles it as CUDA */
    bool is_for_host; /* it is to be compiled as C or C++, for its assembly alone */
    bool is_optional; /* nothing says that it compiles, so it is no error if it does not */
    uint32_t number;  /* from 1, among those of the same file and architecture */
};

typedef VEC(struct compilation *) compilation_list;

/* To the step's own flags come those in nvcc's environment variables, in the configuration, and after `--`. */
struct compilation *compilation_of(struct arena *arena, struct workshop *workshop, const struct config *config,
                                   const struct build_step *step);

/* -arch=native does not: what it comes to depends on the machine, which may have no GPU. */
static inline bool compilation_names_archs(const struct compilation *compilation)
{
    return compilation->archs.count && arch_number(compilation->archs.items[0]);
}

/* Equal for compilations that run the same commands. */
uint64_t compilation_hash(const struct compilation *compilation, uint64_t seed);

#endif
