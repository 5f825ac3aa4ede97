/* What a compiler says of a file that it cannot compile. */
#ifndef PTXLINT_DRIVER_INPUTS_COMPLAINT_H
#define PTXLINT_DRIVER_INPUTS_COMPLAINT_H

#include "support/arena.h"

/* Less all that it says of files that are no source: an #include can name anything, and reports are passed on. */
const char *quotable_complaint(struct arena *arena, const char *folder, const char *complaint);

#endif
