/* Launch sites as `--dump=launches` shows them. */
#ifndef PTXLINT_ANALYSIS_LAUNCH_SITE_TEXT_H
#define PTXLINT_ANALYSIS_LAUNCH_SITE_TEXT_H

#include "analysis/launch/launch.h"

#include <stdio.h>

void dump_launches(FILE *out, struct arena *arena, const struct function *kernel, const struct launch_sites *sites);

#endif
