/* Edits that add or remove a statement, in the style of the code around it. */
#ifndef PTXLINT_FIX_WRITING_H
#define PTXLINT_FIX_WRITING_H

#include "fix/outline.h"
#include "reports/edit.h"

/* A place between statements. */
struct seam {
    const struct outline *outline;
    const struct statement *statement; /* one in a block, or the body of an `if` or a loop */
    bool is_after;
    uint32_t loops; /* around it, its callers' included */
};

/* One thing to try. */
struct proposal {
    const char *summary;
    edit_list edits;
    uint32_t loops;                 /* around the statement that it adds */
    const struct proposal *rotated; /* of one at the end of a loop: the same at its start; or NULL */
};

/* Whether a statement can go there, and would be reached. */
bool seam_is_usable(struct seam seam);

/* "after line 4 of k.cu" */
const char *seam_name(struct arena *arena, struct seam seam);

/* `text` is a whole statement. A body with no braces gets them. */
void insert_statement(struct arena *arena, edit_list *edits, struct seam seam, const char *text);

/* With its line, if nothing else is on that. It must be in a block. */
void remove_statement(struct arena *arena, edit_list *edits, const struct outline *outline,
                      const struct statement *statement);

/* Ends an `if` with no `else` after a statement of its block, and starts it again after `text`. */
void split_branch(struct arena *arena, edit_list *edits, struct seam seam, const char *text);

void replace_text(struct arena *arena, edit_list *edits, const struct outline *outline, struct stretch old,
                  const char *text);

const char *text_of(struct arena *arena, const struct outline *outline, struct stretch part);

#endif
