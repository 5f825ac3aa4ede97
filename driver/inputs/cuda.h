/* The PTX of a CUDA file, for each architecture that is to be checked. */
#ifndef PTXLINT_DRIVER_INPUTS_CUDA_H
#define PTXLINT_DRIVER_INPUTS_CUDA_H

#include "driver/inputs/input.h"
#include "driver/inputs/workshop.h"

struct loaded_input cuda_load(struct arena *arena, struct workshop *workshop, const struct input *input);

#endif
