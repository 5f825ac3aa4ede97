/* A place in a kernel whose calls are inlined. */
#ifndef PTXLINT_ANALYSIS_IR_SITE_H
#define PTXLINT_ANALYSIS_IR_SITE_H

#include "grammar/ir.h"

/* An instruction, and the calls by which the kernel came to it. */
struct site {
    const struct insn *insn;
    const struct site *caller; /* NULL in the kernel's own body */
};

/* Whether two instructions are one, or come from one line of source. */
static inline bool on_one_line(const struct module *module, const struct insn *a, const struct insn *b)
{
    const struct loc *first = &module->locs.items[a->loc], *second = &module->locs.items[b->loc];
    return a == b || (first->line && first->line == second->line && first->file == second->file);
}

#endif
