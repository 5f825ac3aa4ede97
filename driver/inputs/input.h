/* What the user names, and the PTX text that it comes to. */
#ifndef PTXLINT_DRIVER_INPUTS_INPUT_H
#define PTXLINT_DRIVER_INPUTS_INPUT_H

#include "driver/settings/settings.h"
#include "reports/report.h"
#include "support/file.h"

#include <string.h>

struct input {
    const char *path;                      /* a file, a folder, or "-" */
    struct span text;                      /* if it has a start, PTX that stands in for the file's content */
    const struct compilation *compilation; /* set by plan_inputs for a source file */
    const struct cache_entry *first_ptx;   /* made along with its host code, and in no cache; or NULL */
};

typedef VEC(struct input) input_list;

struct ptx_text {
    const char *name;     /* what a report calls it */
    const char *absolute; /* the file whose content it is, or NULL */
    const char *folder;   /* what its `.file` paths are relative to */
    struct buffer buffer; /* the caller's to free */
    struct launch launch; /* what the input knows of it; anything that the user says wins */
};

struct loaded_input {
    VEC(struct ptx_text) texts;
    problem_list errors, notices;
};

static inline bool input_is_stdin(const struct input *input)
{
    return strcmp(input->path, "-") == 0;
}

static inline bool input_is_on_disk(const struct input *input)
{
    return !input->text.start && !input_is_stdin(input);
}

#endif
