/* The SMT-LIB solver that the user names, run as a process with limits. */
#ifndef PTXLINT_DRIVER_SOLVER_H
#define PTXLINT_DRIVER_SOLVER_H

#include "analysis/prove/decide/solver.h"

/* Finds the program, and sees that it can answer. Returns what is wrong with it, or NULL. */
const char *find_solver(struct arena *arena, const char *name, struct solver *solver);

#endif
