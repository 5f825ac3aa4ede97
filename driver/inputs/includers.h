/* Which compilations read some files. */
#ifndef PTXLINT_DRIVER_INPUTS_INCLUDERS_H
#define PTXLINT_DRIVER_INPUTS_INCLUDERS_H

#include "driver/inputs/compilation.h"

struct wanted_file {
    const char *path; /* absolute, with links resolved */
    bool is_compiled; /* by itself */
    bool is_named;    /* by the user, who did not just name its folder */
    bool is_included; /* the answer: by another file */
};

typedef VEC(struct wanted_file) wanted_list;

/*
 * For each compilation, whether it may read one of the wanted files, besides its own. An include that the flags do not
 * lead to is taken for any of the `nearby` files that has its name. A wanted file that is gone is known by its name.
 */
bool *find_includers(struct arena *arena, struct workshop *workshop, const compilation_list *compilations,
                     const string_list *nearby, wanted_list *wanted);

#endif
