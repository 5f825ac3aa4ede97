/* Texts that stand in for files on disk: an editor's unsaved buffer, or a source with a fix that is being tried. */
#ifndef PTXLINT_SUPPORT_OVERLAY_H
#define PTXLINT_SUPPORT_OVERLAY_H

#include "support/text.h"

#include <string.h>

struct stand_in {
    const char *absolute; /* with links resolved */
    struct span text;
};

/* Empty when zeroed. */
struct overlay {
    VEC(struct stand_in) files;
    const char *scratch_folder; /* where a compiler may be shown them; needed if there are any */
};

/* The last for that file, or NULL. */
static inline const struct stand_in *overlay_find(const struct overlay *overlay, const char *absolute)
{
    for (uint32_t i = overlay ? overlay->files.count : 0; i-- > 0;)
        if (strcmp(overlay->files.items[i].absolute, absolute) == 0)
            return &overlay->files.items[i];
    return NULL;
}

#endif
