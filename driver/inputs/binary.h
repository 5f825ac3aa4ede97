/* The PTX in objects, executables and libraries, by way of cuobjdump. */
#ifndef PTXLINT_DRIVER_INPUTS_BINARY_H
#define PTXLINT_DRIVER_INPUTS_BINARY_H

#include "driver/inputs/input.h"

bool is_binary(const char *path);

struct loaded_input binary_load(struct arena *arena, const struct settings *settings, const char *path);

#endif
