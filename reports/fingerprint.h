/*
 * Names a finding in a way that outlasts moved lines, a recompile and another checkout. Baselines and code scanning
 * services store these, so a change to how they are made needs a new baseline version.
 */
#ifndef PTXLINT_REPORTS_FINGERPRINT_H
#define PTXLINT_REPORTS_FINGERPRINT_H

#include "reports/report.h"

/* The findings must have their causes. */
void assign_fingerprints(struct arena *arena, const finding_list *findings);

/* What each would get if the run had found no others. */
const uint64_t *fingerprints_among(struct arena *arena, const finding_list *findings);

/* The parts of a fingerprint with source: `hash_number(hash_number(stem, line + other_line), ordinal)`. */
uint64_t fingerprint_stem(const char *rule, const char *kernel, const struct place *place);
uint64_t fingerprint_line(const struct place *place); /* spacing and comments do not count */

enum { FINGERPRINT_SIZE = sizeof "0123456789abcdef" };

const char *fingerprint_print(char text[static FINGERPRINT_SIZE], uint64_t fingerprint);
const char *fingerprint_text(struct arena *arena, uint64_t fingerprint);

/* The kernel as a fingerprint knows it: one name for all the instances that can be folded. */
const char *fingerprint_kernel(struct arena *arena, const struct finding *finding);

/* The message as a fingerprint knows it: the same whether the source is at hand or not. */
static inline const char *fingerprint_message(const struct finding *finding)
{
    return finding->numbered_message ? finding->numbered_message : finding->message;
}

/* Whether the fingerprint rests on the text of source lines, and so tells faults apart by more than their order. */
bool fingerprint_has_source(const struct finding *finding);

#endif
