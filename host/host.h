/*
 * Reads launch sites from the assembly of a file's host code. Nothing is run: the code is followed over expressions,
 * from `main` or else from each exported function, along both arms of every branch whose outcome is not known.
 */
#ifndef PTXLINT_HOST_HOST_H
#define PTXLINT_HOST_HOST_H

#include "analysis/launch/launch_site.h"
#include "support/text.h"

/*
 * What the host compiler is to be told. Unoptimised code keeps one place for each launch and one slot for each
 * variable, in a small set of instructions, and the comments name the variables.
 */
#define HOST_COMPILER_FLAGS                                                                                            \
    "-S,-O0,-g1,-fverbose-asm,-fno-jump-tables,-fno-asynchronous-unwind-tables,-fno-stack-protector,-fno-lto"

struct host_launches {
    VEC(const struct launch_site *) sites;
    string_list open_kernels; /* those that code which was not read may launch too */
    string_list launchers;    /* the functions that lead to a launch, and are there for other files to call */
    const char *trouble;      /* why some or all of the code was not read, or NULL */
};

/*
 * Reads the first file, and follows its calls into the others. The texts are changed. The result is in `arena`, and
 * does not point into them.
 */
struct host_launches host_read(struct arena *arena, char *const *assemblies, uint32_t count);

/* Whether source text names any way to launch a kernel. */
bool host_text_launches(struct span text);

#endif
