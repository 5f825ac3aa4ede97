/* Finds the globs that match a kernel, without trying each. */
#ifndef PTXLINT_DRIVER_SETTINGS_GLOBS_H
#define PTXLINT_DRIVER_SETTINGS_GLOBS_H

#include "support/map.h"
#include "support/text.h"

typedef VEC(uint32_t) glob_numbers;

/* Empty when zeroed. Threads may search it at once. */
struct kernel_globs {
    string_list globs;
    glob_numbers earlier; /* for each, the one before it with the same piece; from 1, or 0 */
    struct map last_by_piece;
    VEC(size_t) piece_lengths;
};

/* Globs are numbered from 0, as they are added. */
void kernel_globs_add(struct arena *arena, struct kernel_globs *set, const char *glob);

/* In order. By mangled or demangled name, with or without its parameters and template arguments. */
glob_numbers kernel_globs_matching(struct arena *arena, const struct kernel_globs *set, const char *name);

#endif
