/*
 * The conditions under which a thread is where it is, as a tree. Each thread is on exactly one strand. A branch splits
 * a strand, and once all the strands below a path have come together, they are on that path again.
 */
#ifndef PTXLINT_ANALYSIS_PROVE_TRACE_PATHS_H
#define PTXLINT_ANALYSIS_PROVE_TRACE_PATHS_H

#include "analysis/prove/terms/terms.h"

struct path {
    struct path *parent;
    term condition; /* beyond its parent's */
    term guard;     /* all conditions down to it */
    term possible;  /* concrete, and true for every thread that can be on it */
    uint32_t depth;
    uint32_t strands; /* on it or below, and those that went from there to join others */
    uint32_t staying; /* on it or below, and still in the kernel */
    bool has_lost;    /* a strand has gone from there to join others */
};

struct path *path_root(struct terms *terms);

/* Splits the strand on `path` into those for which `condition` holds and the rest. An empty one is NULL. */
void path_split(struct terms *terms, struct path *path, term condition, struct path **holds, struct path **fails);

struct path *path_common(struct path *a, struct path *b);

/* Takes a strand up to `common`, to be merged there. */
void path_depart(struct path *path, const struct path *common);

/* Makes one of the `count` strands that have departed. `any` is what holds on one or another of them, beyond `common`.
 */
struct path *path_merge(struct terms *terms, struct path *common, uint32_t count, term any);

/* Forgets a strand on which no thread is, as a fact must say. */
void path_drop(struct terms *terms, struct path *path);

/* Notes that the threads of a strand do nothing more. */
void path_leave(struct terms *terms, struct path *path);

/* The conditions of `path` beyond those of `ancestor`. */
term path_beyond(struct terms *terms, const struct path *path, const struct path *ancestor);

/* A thread for which this holds is on the path, or has left the kernel. */
term path_or_gone(struct terms *terms, const struct path *path);

bool path_is_within(const struct path *path, const struct path *ancestor);

#endif
