/* Follows the host's code through branches, loops and calls. */
#ifndef PTXLINT_HOST_EXPLORE_H
#define PTXLINT_HOST_EXPLORE_H

#include "host/reader.h"

/* Leaves the state as it is when the function has returned. Its path is NEVER if that does not happen. */
void explore_function(struct reader *reader, struct state *state, label_id function);

#endif
