/* Finds the comments that speak to ptxlint, in CUDA or PTX source, and the lines that each governs. */
#ifndef PTXLINT_REPORTS_COMMENT_H
#define PTXLINT_REPORTS_COMMENT_H

#include "analysis/rules/rule.h"
#include "reports/code.h"

struct comment {
    struct position position;
    uint32_t offset;
    const char *body;               /* what follows "ptxlint:" */
    uint32_t first_line, last_line; /* the statement that it silences, or the kernel that it describes */
    rule_set rules;                 /* those that it silences */
    const char *problem;            /* why some or all of it means nothing, or NULL */
    bool is_used;                   /* it has silenced a finding */
};

typedef VEC(struct comment) comment_list;

/* In each list, neither the first nor the last line that is governed ever falls. */
struct comments {
    comment_list ignores;        /* ptxlint: ignore[shared-race] reason */
    comment_list kernel_ignores; /* the same, above a kernel */
    comment_list launches;       /* ptxlint: block=32,8 grid=4 */
};

/* A quick test, which saves indexing the lines of nearly every text. */
bool may_have_comments(struct span text);

struct comments find_comments(struct arena *arena, const struct lines *lines, enum dialect dialect);

/* The part of the list that governs the line. */
comment_list comments_governing(const comment_list *comments, uint32_t line);

#endif
