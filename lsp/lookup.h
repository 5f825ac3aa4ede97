/* What a name in PTX text stands for. */
#ifndef PTXLINT_LSP_LOOKUP_H
#define PTXLINT_LSP_LOOKUP_H

#include "grammar/ir.h"
#include "support/lines.h"

/* A stretch of the text. */
struct extent {
    text_offset start, end;
};

struct lookup {
    struct module *module; /* the caller's to free with lookup_free */
    const struct function *function;
    struct extent name;

    bool is_defined;
    text_offset definition;
    const struct insn *insn; /* if the name is a register: the instruction that it is used in; else NULL */
    uint32_t reg;
};

/* Finds the register, label, variable or function that is named at `offset`, inside a function. */
struct lookup look_up(const struct lines *lines, text_offset offset);
void lookup_free(struct lookup *lookup);

/* The name that `offset` is in or just behind. It is empty if there is none. */
struct extent name_at(const struct lines *lines, text_offset offset);

/* Where a function's name stands in its header. */
text_offset function_name_offset(const struct lines *lines, const struct function *function);

#endif
