/* The findings of a run, put in the terms of a baseline. */
#ifndef PTXLINT_REPORTS_BASELINE_DESCRIBE_H
#define PTXLINT_REPORTS_BASELINE_DESCRIBE_H

#include "reports/baseline/file.h"

/* Made by describer_for. It remembers the sources that it has scanned. */
struct describer {
    struct arena *arena;
    const char *folder; /* the baseline's, absolute */
    bool is_in_project; /* that folder is a project's top, so what lies below is not several checkouts */
    struct map by_source;
    VEC(struct code) codes;
};

/* One fault, with all its copies in a kernel's instances and architectures. */
struct sighting {
    const struct finding *finding; /* one of the copies */
    struct baseline_entry entry;
    uint64_t fingerprint;
    uint64_t statements; /* equal for faults that would be one if each statement had a single line */
    const char *subject;
    const struct baseline_entry *partner; /* the entry that it has matched, or NULL */
    bool is_accepted;
};

struct sightings {
    VEC(struct sighting) all;
    uint32_t *of_finding; /* by finding: one more than an index, or 0 for what cannot be accepted */
};

struct describer describer_for(struct arena *arena, const struct baseline *baseline);
struct sightings describe_findings(struct describer *describer, const finding_list *findings);

/* An entry's `file`, and its `instance` or NULL. */
const char *describe_file(const struct describer *describer, const struct source *source);
const char *describe_instance(struct arena *arena, const char *kernel);

/* Made as fingerprint_line is, so that the two agree on a statement that has a line to itself. */
uint64_t hash_statement(struct describer *describer, const struct frame *frame);

typedef VEC(uint64_t) hash_list;

/* What hash_statement would give if neighbouring statements shared the line, or if those on it did not. */
hash_list hash_rewrappings(struct describer *describer, const struct frame *frame);

/* An entry's `calls` for these two places, of which `other` may be NULL. */
const char *describe_calls(struct describer *describer, const struct place *place, const struct place *other);

/*
 * The memory that a message names: "'tile'", or "parameter 2" if `in_helper`, where the code does not tell which
 * it is. Or NULL.
 */
const char *subject_of(struct arena *arena, const char *message, bool in_helper);

static inline bool is_in_helper(const struct place *place)
{
    return place->source && place->source != frame_from_outside(place, 0);
}

#endif
