/* For which further architectures a file is worth compiling: those for which the user's own code differs. */
#ifndef PTXLINT_DRIVER_INPUTS_ARCHITECTURES_H
#define PTXLINT_DRIVER_INPUTS_ARCHITECTURES_H

#include "driver/inputs/nvcc.h"

struct arch_choice {
    string_list chosen;
    string_list notices; /* about the file: what was left out, and why */
};

/*
 * `first` is what the compilation read for the architecture `oldest`. If its flags name architectures, the choice is
 * among those between the oldest and the newest. If not, it is at most two of all that nvcc knows.
 */
struct arch_choice choose_archs(struct arena *arena, struct workshop *workshop, const struct compilation *compilation,
                                const char *oldest, const struct cache_entry *first);

/* "sm_80, sm_90a" */
const char *arch_names(struct arena *arena, const string_list *archs);

#endif
