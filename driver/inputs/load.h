/* Gets the PTX of an input: by reading it, compiling it, or taking it out of a binary. */
#ifndef PTXLINT_DRIVER_INPUTS_LOAD_H
#define PTXLINT_DRIVER_INPUTS_LOAD_H

#include "driver/inputs/input.h"
#include "driver/inputs/workshop.h"

/* Runs on any thread, for several inputs at once. All but the buffers is in `arena`, which lasts as the report does. */
struct loaded_input input_load(struct arena *arena, struct workshop *workshop, const struct input *input);

#endif
