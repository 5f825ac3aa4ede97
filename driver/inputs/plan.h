/* From the inputs that the user names to the pieces of work that they stand for. */
#ifndef PTXLINT_DRIVER_INPUTS_PLAN_H
#define PTXLINT_DRIVER_INPUTS_PLAN_H

#include "driver/inputs/database.h"
#include "driver/inputs/input.h"
#include "driver/inputs/workshop.h"
#include "driver/settings/configuration.h"

struct planned_input {
    struct input input;
    const struct config *config; /* that governs it */
};

/* A C or C++ file of a build. It has no kernel, but may call the functions that launch them. */
struct host_source {
    const char *file; /* absolute */
    struct build_step step;
    const struct config *config;
};

typedef VEC(struct host_source) host_source_list;

struct input_plan {
    VEC(struct planned_input) inputs;
    host_source_list host_sources; /* of the builds and folders that are checked whole */
};

/*
 * A source file gives one input for each of its compilations, and for each that includes it. A folder gives its PTX
 * and CUDA files, and no input at all gives the whole project. Problems and the count of files go into the report.
 */
struct input_plan plan_inputs(struct report *report, struct workshop *workshop, const struct input *inputs,
                              uint32_t count);

#endif
