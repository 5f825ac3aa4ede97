/* Looks for the edits that mend the findings of one input, by trying them. */
#ifndef PTXLINT_FIX_REPAIR_H
#define PTXLINT_FIX_REPAIR_H

#include "fix/project.h"
#include "fix/proposals.h"
#include "fix/recheck.h"

typedef VEC(uint64_t) kernel_keys;

/* A proposal that has been taken. */
struct repair_step {
    struct proposal proposal;
    kernel_keys kernels; /* those whose findings it was part of mending */
};

typedef VEC(struct repair_step) step_list;

/* Set the first four fields, and call repair_start. */
struct repair {
    struct bench *bench;
    struct boundary *boundary;
    const char *input;
    step_list steps; /* those for other inputs come first, and stay */
    uint32_t inherited;
    struct recheck standing; /* with all the steps */
};

void repair_start(struct repair *repair);

/* Adds steps after which none of `targets` is left and nothing new has come, or else adds none. */
void repair_mend(struct repair *repair, const complaint_list *targets);

/* Drops the steps that later ones have made needless. */
void repair_finish(struct repair *repair);

edit_list edits_of_steps(struct arena *arena, const step_list *steps);

bool step_serves(const struct repair_step *step, uint64_t kernel);

#endif
