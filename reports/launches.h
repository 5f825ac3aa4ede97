/* The launch sites of a kernel, as reports show them. */
#ifndef PTXLINT_REPORTS_LAUNCHES_H
#define PTXLINT_REPORTS_LAUNCHES_H

#include "reports/json.h"

/* Its file, line, column and path, or null if it has no file. */
json_t *host_place_json(struct arena *arena, const struct report *report, struct host_place place);

/* Sites that show alike are listed once. */
json_t *launches_json(struct arena *arena, const struct report *report, const struct launch_sites *sites);

#endif
