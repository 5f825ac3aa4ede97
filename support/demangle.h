/* C++ names as their source spells them. A name that is not mangled comes back as it is. */
#ifndef PTXLINT_SUPPORT_DEMANGLE_H
#define PTXLINT_SUPPORT_DEMANGLE_H

#include "support/arena.h"

/* In full, less the parts that nvcc derives from the file's path. Past 32 KiB it ends in "...". */
const char *demangle(struct arena *arena, const char *name);

/* Without its return type and parameters: "ns::reduce<256>". */
const char *demangle_name(struct arena *arena, const char *name);

/* What all instances of a template have in common: "ns::reduce". */
const char *demangle_template(struct arena *arena, const char *name);

/* In full if that fits on a line, and otherwise with "..." for the innermost template arguments. */
const char *demangle_briefly(struct arena *arena, const char *name);

/* A variable's own name, without its function or namespace: "tile" for `_ZZ9transposePfE4tile`. */
const char *demangle_variable(struct arena *arena, const char *name);

#endif
