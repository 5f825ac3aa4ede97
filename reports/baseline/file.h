/* The findings that a project has accepted for now, as a file keeps them. */
#ifndef PTXLINT_REPORTS_BASELINE_FILE_H
#define PTXLINT_REPORTS_BASELINE_FILE_H

#include "reports/report.h"

struct baseline_entry {
    const char *fingerprint, *rule, *kernel, *message;
    const char *ptx; /* the statement, only if the fingerprint does not rest on source text */

    /* Any of these may be NULL, and in an entry of ptxlint 0.1.0 all are. */
    const char *file;     /* where the kernel is defined, from the baseline's folder */
    const char *instance; /* one instance of the template that has the fault */
    const char *code;     /* a hash of the two statements */
    const char *calls;    /* a hash of the calls that lead to one of them and not to the other */
};

struct baseline {
    const char *path;
    VEC(struct baseline_entry) entries;
};

/* These return what went wrong, which has no message if nothing did. */
struct problem baseline_read(struct arena *arena, struct baseline *baseline, const char *path);
struct problem baseline_write(struct arena *arena, struct baseline *baseline);

/* As baseline_read, for a file that is to be replaced: it may be missing or empty, but must be nothing else. */
struct problem baseline_read_to_replace(struct arena *arena, struct baseline *baseline, const char *path);

#endif
