/* The CUDA files that belong together, and how each is compiled: a build, a configuration's sources, or a folder. */
#ifndef PTXLINT_DRIVER_INPUTS_PROJECT_H
#define PTXLINT_DRIVER_INPUTS_PROJECT_H

#include "driver/inputs/includers.h"

struct member {
    struct build_step step;
    const char *file;                /* where it is now, with links resolved */
    bool is_built;                   /* a build compiles it, so it must compile */
    bool is_stray;                   /* only looked at because it may include an input, so it need not compile */
    const char *lender;              /* the name of the neighbour whose step it has, or NULL */
    struct compilation *compilation; /* made when first asked for */
};

struct project {
    const char *name; /* for messages */
    bool has_build, is_broken;
    const char *root; /* the folder whose .cu files its build may leave out; or NULL */
    VEC(struct member) members;
    VEC(struct member) host_members; /* those of its build that are plainly not CUDA */
    struct map member_by_file;       /* the first of each, numbered from 1 */
    string_list nearby;              /* the sources and headers around those members that no build compiles */
    string_list ptx;                 /* among a configuration's sources */
    wanted_list wanted;              /* the inputs that its members may include */
    struct map wanted_by_file;
};

/* Reads each project once. Set the first four fields. */
struct project_finder {
    struct arena *arena;
    struct workshop *workshop;
    struct config_finder *configs;
    problem_list *errors;
    struct map by_key;
    VEC(struct project *) projects;
    struct map database_by_folder; /* numbered from 1 */
    string_list databases;         /* NULL for a folder with none */
};

/* That of the inputs in an absolute `folder`, or NULL if each stands by itself. */
struct project *project_for(struct project_finder *finder, const char *folder);

/* The build at or above an absolute `folder` that is in no project, within its repository or else `top`. Or NULL. */
struct project *project_near(struct project_finder *finder, const char *folder, const char *top);

/* For an absolute folder that is in no project: its build if it holds one, and else an empty project. */
struct project *project_in(struct project_finder *finder, const char *folder);

/* Where to look for what includes the headers of an absolute `folder` that is in no project. Or NULL. */
struct project *project_around(struct project_finder *finder, const char *folder);

/* A file with no flags of its own. */
struct member plain_member(struct arena *arena, const char *file);

/* A file that the project lacks, with the flags of its nearest neighbour in the build if there is one. */
struct member borrowing_member(struct project_finder *finder, struct project *project, const char *file);

/* Adds such a member, unless the file is one already. */
void project_adopt(struct project_finder *finder, struct project *project, const char *file);

/* Adopts the .cu files under its root. A build's list is often stale, and Bear's is often partial. */
void project_adopt_strays(struct project_finder *finder, struct project *project);

/* NULL if its build does not compile it as CUDA after all. */
struct compilation *member_compilation(struct project_finder *finder, struct member *member);

/* Adds to `wanted`. */
void project_want(struct arena *arena, struct project *project, struct wanted_file file);

#endif
