/*
 * Which files call the launching functions of which. A build may hold many programs, and does not say what is linked
 * together. So two files are paired if one names such a function of the other, and neither has a nearer partner for it.
 * A file that defines a function of that name, such as a version for the CPU, is a rival to those as near as it is.
 */
#ifndef PTXLINT_DRIVER_CALLERS_H
#define PTXLINT_DRIVER_CALLERS_H

#include "support/text.h"

/* Set the first two members. */
struct party {
    const char *file;
    string_list launchers;
    VEC(uint32_t) called; /* the parties that it calls */
    uint32_t caller_count;
    bool has_unread_callers;
};

void pair_callers(struct arena *arena, struct party *parties, uint32_t count);

/* How many folders two absolute paths have in common. */
uint32_t path_nearness(const char *first, const char *second);

/* The word by which source code names a function: "reduce" for `ns::reduce<256>`. */
const char *source_word(struct arena *arena, const char *mangled);

#endif
