/* Which files that are no sources by their suffix, or that are gone, a tree's sources may include. */
#ifndef PTXLINT_DRIVER_INPUTS_FRAGMENTS_H
#define PTXLINT_DRIVER_INPUTS_FRAGMENTS_H

#include "driver/inputs/headers.h"

/* Set the first three fields. The tree is read when it is first asked about. */
struct included_names {
    struct arena *arena;
    struct header_table *headers;
    const char *tree; /* absolute */
    bool is_read;
    struct map names;
};

/* `name` has no folder. It takes no build to tell, so a commit of other files needs none. */
bool is_included_name(struct included_names *included, const char *name);

#endif
