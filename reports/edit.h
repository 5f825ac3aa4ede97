/* Changes to source files. */
#ifndef PTXLINT_REPORTS_EDIT_H
#define PTXLINT_REPORTS_EDIT_H

#include "reports/source.h"

struct edit {
    struct source *source;
    struct stretch replaced; /* in the source's `lines`; empty for an insertion */
    const char *text;
    int32_t rank; /* orders insertions at one offset */
};

typedef VEC(struct edit) edit_list;

/* Edits that have been compiled and checked. They are in order, and no two touch. */
struct fix {
    const char *summary; /* "add __syncthreads() after line 4 of k.cu" */
    edit_list edits;
};

/* Sorts by file and offset, drops repeats, and joins those that touch. False if two overlap. */
bool edits_settle(struct arena *arena, edit_list *edits);

/* Of settled edits: those from `first` on that are for the same file. Empty past the end. */
edit_list edits_of_one_file(const edit_list *edits, uint32_t first);

/* A part of one file's text, with the settled edits that lie in it. It ends in a NUL. */
struct span edits_apply(struct arena *arena, const edit_list *edits, struct stretch part);

/* The whole file, as it is to be saved. */
struct span edited_file(struct arena *arena, const edit_list *edits);

#endif
