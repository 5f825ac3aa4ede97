/* Decodes dotted names. Single words are given without their dot. */
#ifndef PTXLINT_GRAMMAR_MNEMONIC_H
#define PTXLINT_GRAMMAR_MNEMONIC_H

#include "grammar/scanner.h"

/* TYPE_NONE if the word is not a type. */
struct type decode_type(struct word word);

/* SPACE_GENERIC if the word is not a state space. */
enum space decode_space(struct word word);

#endif
