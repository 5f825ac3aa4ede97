/*
 * Reads the flags of nvcc, and of the compilers whose flags end up with its preprocessor, into a compilation.
 * nvcc pastes its flags into shell commands, so each is either quoted for that shell or refused.
 */
#ifndef PTXLINT_DRIVER_INPUTS_FLAGS_H
#define PTXLINT_DRIVER_INPUTS_FLAGS_H

#include "driver/inputs/compilation.h"

enum flag_dialect {
    DIALECT_NVCC,
    DIALECT_CLANG,        /* a whole command, of which only what bears on the source is taken */
    DIALECT_HOST_COMPILER /* within -Xcompiler */
};

/* Some flags, and who gives them. */
struct flag_source {
    string_list words;
    enum flag_dialect dialect;
    const char *folder;     /* what their paths are relative to */
    const char *distrusted; /* as in a build step: no flag may then choose a program or write a file */
    bool is_users;          /* so a source file among them is a mistake */
};

/* Set the first three fields. */
struct flag_reader {
    struct arena *arena;
    struct compilation *compilation;
    const char *own_file; /* which the command names among its flags */

    const char *arch;     /* from nvcc's -arch, of which the last counts; or NULL */
    string_list archs;    /* from the flags that add up */
    const char *language; /* from the last -x, or NULL */
    uint32_t options_files;
};

/* What is wrong becomes the compilation's obstacle. */
void read_flags(struct flag_reader *reader, const struct flag_source *source);

/* The path by which to run a program that a `distrusted` build names, or NULL if it may be of that tree's making. */
const char *vetted_program(struct arena *arena, const char *path, const char *distrusted);

#endif
