/* What the compilations of one run share. Threads may use it at once. */
#ifndef PTXLINT_DRIVER_INPUTS_WORKSHOP_H
#define PTXLINT_DRIVER_INPUTS_WORKSHOP_H

#include "driver/inputs/headers.h"
#include "driver/settings/settings.h"

struct workshop {
    const struct settings *settings;
    struct header_table headers;

    pthread_mutex_t lock; /* for the rest */
    struct arena arena;
    const char *asked_nvcc;
    string_list its_archs;
};

void workshop_open(struct workshop *workshop, const struct settings *settings);
void workshop_close(struct workshop *workshop);

/* Those that an nvcc can compile for, such as "90", oldest first. Empty if it does not say. */
string_list supported_archs(struct workshop *workshop, const char *nvcc);

/* 90 for "90a", and 0 for "native". */
uint32_t arch_number(const char *arch);
void sort_archs(string_list *archs);

#endif
