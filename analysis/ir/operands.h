/* Which operands an instruction reads and which it writes. */
#ifndef PTXLINT_ANALYSIS_IR_OPERANDS_H
#define PTXLINT_ANALYSIS_IR_OPERANDS_H

#include "grammar/ir.h"

struct operand_span {
    const struct operand *items;
    uint32_t count;
};

/* A scalar is its own only element. */
static inline struct operand_span operand_elements(const struct operand *operand)
{
    bool compound = operand->kind == OPERAND_VECTOR || operand->kind == OPERAND_PAIR || operand->kind == OPERAND_TUPLE;
    return compound ? (struct operand_span){operand->elements, operand->count} : (struct operand_span){operand, 1};
}

static inline bool insn_writes_first(const struct insn *insn)
{
    return insn->operand_count && mnemonic_info(insn->mnemonic)->first != FIRST_READ && !insn->operands[0].in_brackets;
}

/* The index of the first operand that is read. All later ones are too. */
static inline uint32_t insn_first_read(const struct insn *insn)
{
    return insn_writes_first(insn) && mnemonic_info(insn->mnemonic)->first == FIRST_WRITTEN;
}

/* The call that an instruction makes, or NULL. */
static inline const struct call *insn_call(const struct insn *insn)
{
    return insn->mnemonic->opcode == OP_CALL && insn->operand_count ? insn->operands[0].call : NULL;
}

#endif
