/* Which files a fix may change. */
#ifndef PTXLINT_FIX_PROJECT_H
#define PTXLINT_FIX_PROJECT_H

#include "driver/inputs/input.h"
#include "driver/settings/configuration.h"

/* Made by boundary_for. */
struct boundary {
    struct report *report; /* gets a notice for each file that is refused */
    struct config_finder configs;
    string_list tops; /* the projects' folders */
    struct map refused;
};

struct boundary boundary_for(struct report *report, const struct settings *settings, const input_list *inputs);
bool boundary_allows(struct boundary *boundary, const edit_list *edits);

#endif
