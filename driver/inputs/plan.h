/* From the inputs that the user names to the pieces of work that they stand for. */
#ifndef PTXLINT_DRIVER_INPUTS_PLAN_H
#define PTXLINT_DRIVER_INPUTS_PLAN_H

#include "driver/inputs/input.h"
#include "driver/inputs/workshop.h"
#include "driver/settings/configuration.h"

struct planned_input {
    struct input input;
    const struct config *config; /* that governs it */
};

typedef VEC(struct planned_input) input_plan;

/*
 * A source file gives one input for each of its compilations, and for each that includes it. A folder gives its PTX
 * and CUDA files, and no input at all gives the whole project. Problems and the count of files go into the report.
 */
input_plan plan_inputs(struct report *report, struct workshop *workshop, const struct input *inputs, uint32_t count);

#endif
