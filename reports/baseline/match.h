/* Pairs the faults of a run with the entries of a baseline. An entry accepts one fault, and is then spent. */
#ifndef PTXLINT_REPORTS_BASELINE_MATCH_H
#define PTXLINT_REPORTS_BASELINE_MATCH_H

#include "reports/baseline/describe.h"

/* Sets each sighting's `partner` and `is_accepted`. */
void match_sightings(struct describer *describer, const struct baseline *baseline, struct sightings *sightings);

#endif
