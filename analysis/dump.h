/* Shows what the analyses know about a function. */
#ifndef PTXLINT_ANALYSIS_DUMP_H
#define PTXLINT_ANALYSIS_DUMP_H

#include "grammar/ir.h"
#include "support/lines.h"

#include <stdio.h>

enum dump_kind { DUMP_CFG, DUMP_SSA, DUMP_UNIFORMITY, DUMP_INTERVALS, DUMP_LAUNCHES, DUMP_OBLIGATIONS, DUMP_RUNS };

static inline bool dump_uses_launch(enum dump_kind kind)
{
    return kind == DUMP_LAUNCHES || kind == DUMP_OBLIGATIONS || kind == DUMP_RUNS;
}

/* `lines` is of the text that the module was parsed from. */
void dump_function(FILE *out, struct arena *arena, const struct module *module, const struct function *function,
                   const struct lines *lines, enum dump_kind kind);

/* For an editor: in words, which threads agree on what `insn` leaves in register `reg`, or reads from it. Or NULL. */
const char *describe_uniformity(struct arena *arena, const struct module *module, const struct function *function,
                                const struct insn *insn, uint32_t reg);

#endif
