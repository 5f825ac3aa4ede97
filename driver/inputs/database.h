/* The CUDA files of a build, from its compile_commands.json or its build.ninja. */
#ifndef PTXLINT_DRIVER_INPUTS_DATABASE_H
#define PTXLINT_DRIVER_INPUTS_DATABASE_H

#include "driver/inputs/relocation.h"
#include "reports/report.h"

/* How a build compiles one file. Its paths are absolute, and as the build saw them. */
struct build_step {
    const char *folder, *file;
    const char *nvcc;           /* as the command spells it; NULL if it names another compiler */
    string_list words;          /* those after the compiler */
    struct path_mapping copied; /* as in a relocation */
    bool is_for_host;           /* plainly, so that its flags need not be read to tell */
    const char *distrusted;     /* if the user did not name the build: the tree whose programs are not to be run */
};

typedef VEC(struct build_step) step_list;

/* The file that describes the build in a folder, or NULL. */
const char *database_in(struct arena *arena, const char *folder);

/* The newest compile_commands.json among the build trees that CMake or Meson has made inside `folder`, or NULL. */
const char *database_made_for(struct arena *arena, const char *folder);

/* `build` is the file or its folder. Gives the steps of CUDA, C and C++. The problem has no message if all is well. */
struct problem database_read(struct arena *arena, const char *build, step_list *steps);

#endif
