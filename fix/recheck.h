/* Compiles and checks the inputs as they would be with some edits, and leaves the files alone. */
#ifndef PTXLINT_FIX_RECHECK_H
#define PTXLINT_FIX_RECHECK_H

#include "driver/inputs/input.h"
#include "fix/complaint.h"

/* Made by bench_for. */
struct bench {
    struct arena *arena;
    struct report *report; /* of the files as they are. Edits are in terms of its sources. */
    struct settings settings;
    input_list inputs;
    struct map outline_by_source; /* numbered from 1 */
    VEC(struct outline *) outlines;
};

struct recheck {
    bool is_valid;        /* the edits do not overlap */
    uint32_t error_count; /* of inputs that did not compile, and the like */
    uint32_t kernel_count;
    complaint_list complaints;
    struct map keys; /* of those */
};

struct bench bench_for(struct report *report, const struct settings *settings, const input_list *inputs);

/* With a `focus`, only that input is checked. */
struct recheck try_edits(struct bench *bench, const char *focus, const edit_list *edits);

/* For a finding of the bench's own report. */
struct complaint complaint_about(struct bench *bench, const struct finding *finding);

static inline bool recheck_has(const struct recheck *trial, const struct complaint *complaint)
{
    return map_get(&trial->keys, complaint_key(complaint));
}

/* Whether all that compiled before still does. */
static inline bool recheck_compiles(const struct recheck *trial, const struct recheck *before)
{
    return trial->is_valid && trial->error_count <= before->error_count && trial->kernel_count == before->kernel_count;
}

#endif
