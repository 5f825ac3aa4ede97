/* Says what stood in the way of a proof, and looks for inputs that show it. No proof rests on this. */
#ifndef PTXLINT_ANALYSIS_PROVE_OBSTACLES_H
#define PTXLINT_ANALYSIS_PROVE_OBSTACLES_H

#include "analysis/prove/question.h"

#define TOO_LARGE "the kernel is too large for the prover"

/* Whether more are wanted of a property. */
bool has_room_for_obstacle(const struct prover *p, enum property property);

/* Inputs at which the goal holds, as ordinary as they can be, or NULL. `topic` gets the number of that term. */
const struct proof_lead *find_lead(struct prover *p, struct question question, uint64_t *topic);

/* For a question about `what` that was not found impossible. With a lead, `topic` gets the number of that term. */
struct obstacle obstacle_in(struct prover *p, enum property property, const char *what, struct question question,
                            enum answer answer, uint64_t *topic);

void add_obstacle(struct prover *p, struct obstacle obstacle);

#endif
