/*
 * The variables and buffers that an address may point into: all those that it is computed from by adding, masking or
 * choosing. Unlike facts/provenance.h, it keeps every candidate where it cannot tell.
 */
#ifndef PTXLINT_ANALYSIS_PROVE_TRACE_ROOTS_H
#define PTXLINT_ANALYSIS_PROVE_TRACE_ROOTS_H

#include "analysis/facts/facts.h"

/* A bit for each root. With too many, several share one, and so seem to overlap. */
typedef uint64_t root_set;
#define LOADED_ROOT ((root_set)1) /* whatever a pointer that was read from memory points to */
#define GLOBAL_ROOTS ((root_set)0x7fffffff)
#define LOCAL_ROOT ((root_set)1 << 31)
#define SHARED_ROOTS (UINT64_MAX << 32)

struct roots {
    const root_set *of_access;  /* empty for constant memory and parameters */
    const root_set *of_pointer; /* by value; empty unless it is known for a pointer */
    root_set written;
};

/* Unless `are_distinct`, any two pointers into global memory may point into one buffer. */
struct roots find_roots(const struct facts *facts, bool are_distinct);

/* All arrays of no declared size overlap. */
static inline bool is_dynamic_shared(const struct variable *variable)
{
    return variable->space == SPACE_SHARED && !variable->size;
}

#endif
