/* A small solver for propositional clauses, by conflict-driven learning as in MiniSat (Eén and Sörensson, 2003). */
#ifndef PTXLINT_ANALYSIS_PROVE_DECIDE_SAT_H
#define PTXLINT_ANALYSIS_PROVE_DECIDE_SAT_H

#include "support/arena.h"

#include <stdbool.h>
#include <stdint.h>

/* Twice a variable's number, plus 1 for its negation. */
typedef uint32_t literal;
enum { ALWAYS, NEVER };

enum answer { IMPOSSIBLE, POSSIBLE, UNDECIDED };

struct sat *sat_new(struct arena *arena);

/* The search starts from the inputs of a circuit, and tries 0 first. */
literal sat_variable(struct sat *sat, bool is_input);

/* At least one of the three holds. NEVER fills a shorter clause. */
void sat_require(struct sat *sat, literal a, literal b, literal c);

/* Once for each solver. It takes what it spends from `budget`, which counts visits to clauses. */
enum answer sat_solve(struct sat *sat, int64_t *budget);

/* After POSSIBLE. */
bool sat_holds(const struct sat *sat, literal a);

#endif
