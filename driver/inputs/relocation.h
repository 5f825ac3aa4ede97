/* Where the files of a build are now, if that is not where the build saw them. */
#ifndef PTXLINT_DRIVER_INPUTS_RELOCATION_H
#define PTXLINT_DRIVER_INPUTS_RELOCATION_H

#include "reports/source.h"

struct relocation {
    struct path_mapping copied;       /* the build was copied along with its tree; `from` is NULL if not */
    const struct source_search *told; /* by --path-map */
};

/* These take absolute paths, and resolve the links among the folders. */
const char *present_folder(struct arena *arena, const struct relocation *relocation, const char *folder);
const char *present_path(struct arena *arena, const struct relocation *relocation, const char *path);

/* The file that stands for the one at `path`, which a link or an absolute name still leads to. Or NULL. */
const char *present_twin(struct arena *arena, const struct relocation *relocation, const char *path);

/* Tells from where a `database` lies, and from one `file` that it names, whether both are a copy of another tree. */
struct path_mapping find_copied_tree(struct arena *arena, const char *database, const char *file);

#endif
