/* A tree of links to the files that a compilation reads, in which some are replaced. nvcc can only read from disk. */
#ifndef PTXLINT_DRIVER_INPUTS_MIRROR_H
#define PTXLINT_DRIVER_INPUTS_MIRROR_H

#include "driver/inputs/compilation.h"
#include "support/file.h"
#include "support/overlay.h"

struct mirror {
    const char *root;               /* `/a/k.cu` is `ROOT/a/k.cu` */
    struct compilation compilation; /* which reads from there */
};

/* Whether the overlay replaces any of these files. */
bool overlay_touches(struct arena *arena, const struct overlay *overlay, const string_list *files);

/* Returns 0 or an errno value. Close the mirror in either case. */
int mirror_open(struct arena *arena, struct mirror *mirror, const struct overlay *overlay,
                const struct compilation *compilation, const string_list *files);
void mirror_close(const struct mirror *mirror);

/* Makes the paths in what the compiler wrote those of the real files. */
void mirror_unmask(const struct mirror *mirror, struct buffer *text);

#endif
