/* Puts checked fixes into their files. */
#ifndef PTXLINT_FIX_SAVE_H
#define PTXLINT_FIX_SAVE_H

#include "reports/report.h"

/* Writes the report's edits. None is written if a file has changed since it was read. Failures go into the report. */
bool save_edits(struct report *report);

#endif
