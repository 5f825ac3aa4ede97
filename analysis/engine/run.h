/* Runs a program once, for every thread of a block or of a few. */
#ifndef PTXLINT_ANALYSIS_ENGINE_RUN_H
#define PTXLINT_ANALYSIS_ENGINE_RUN_H

#include "analysis/engine/machine/trial.h"

/* The outcome is in the kernel's arena. `scratch` is reset. */
struct outcome run_trial(const struct subject *subject, const struct trial *trial, struct arena *scratch);

#endif
