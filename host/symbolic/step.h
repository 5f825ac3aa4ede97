/* What the instructions that do not transfer control do to a state. */
#ifndef PTXLINT_HOST_SYMBOLIC_STEP_H
#define PTXLINT_HOST_SYMBOLIC_STEP_H

#include "host/symbolic/state.h"

void step(struct world *world, struct state *state, const struct x86_instruction *instruction);

/* Never 0: a register that held nothing known gets a symbol. */
expr_id step_register(struct world *world, struct state *state, enum x86_register reg, unsigned bytes);
expr_id step_operand(struct world *world, struct state *state, const struct x86_operand *operand, unsigned bytes);

/* Whether a conditional instruction takes effect. */
expr_id step_condition(struct world *world, const struct state *state, const struct x86_instruction *instruction);

#endif
