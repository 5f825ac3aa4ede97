/* Puts a conviction into words: which threads, which byte, and what was assumed. */
#ifndef PTXLINT_ANALYSIS_RULES_WITNESS_H
#define PTXLINT_ANALYSIS_RULES_WITNESS_H

#include "analysis/rules/check.h"

/* Visits the convictions of one kind. */
#define convictions_each(conviction, lint, wanted)                                                                     \
    vec_each (conviction, &lint->evidence->convictions)                                                                \
        if (conviction->fault.kind == (wanted))

/* "thread (1,0,0)", with its block if the two threads are of different ones. */
const char *thread_name(struct lint *lint, const struct conviction *conviction, uint32_t thread);

/* "shared 'tile'", or "the memory behind parameter 0". */
const char *memory_name(struct lint *lint, value_id root);

/* "tile+4". */
const char *byte_name(struct lint *lint, const struct fault *fault);

void add_witness(struct lint *lint, struct diagnostic *diagnostic, const struct conviction *conviction,
                 const char *story, ...) PRINTF_LIKE(4);

/*
 * Relates the branch at which two threads parted and the source of its condition. A fault that only some parameters
 * bring about becomes a warning, and says so.
 */
void explain_parting(struct lint *lint, struct diagnostic *diagnostic, const struct conviction *conviction,
                     uint32_t group_size);

/* Lets a measured access be told of as a fault is. */
struct conviction conviction_of_traffic(struct lint *lint, const struct access *access, const struct traffic *traffic);

/* Whether this rule has reported the fault's source line already. */
bool is_on_reported_line(const struct lint *lint, const struct fault *fault);

/* The same, or whether any rule has reported its branch. */
bool is_reported(const struct lint *lint, const struct fault *fault);

#endif
