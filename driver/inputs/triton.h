/* Triton keeps "kernel.json" beside each "kernel.ptx" in its cache, and launches the kernel by it. */
#ifndef PTXLINT_DRIVER_INPUTS_TRITON_H
#define PTXLINT_DRIVER_INPUTS_TRITON_H

#include "analysis/launch/launch.h"

/* What that file says of the launch. Nothing, if there is none or it is not Triton's. */
struct launch triton_launch(struct arena *arena, const char *ptx_path);

#endif
