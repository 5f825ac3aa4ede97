#include "driver/solver.h"

#include "driver/inputs/process.h"

#include <stdlib.h>
#include <string.h>

enum { SECONDS = 10, GIBIBYTES = 4 };

static const char *run_solver(struct arena *arena, const struct solver *solver, const char *script)
{
    struct invocation invocation = {.side_input = script, .seconds = SECONDS, .bytes = (uint64_t)GIBIBYTES << 30};
    vec_push(arena, &invocation.words, solver->program);
    if (solver->option)
        vec_push(arena, &invocation.words, solver->option);
    vec_push(arena, &invocation.words, SIDE_OUTPUT_PATH);
    struct process_result result = process_run(arena, &invocation);
    const char *reply = result.output.length ? arena_strndup(arena, result.output.bytes, result.output.length) : NULL;
    free(result.output.bytes);
    return reply;
}

static bool answers(struct arena *arena, const struct solver *solver, const char *claim, const char *answer)
{
    const char *script = arena_printf(arena, "(set-logic QF_BV)\n(assert %s)\n(check-sat)\n(exit)\n", claim);
    const char *reply = run_solver(arena, solver, script);
    return reply && starts_with(reply, answer);
}

const char *find_solver(struct arena *arena, const char *name, struct solver *solver)
{
    *solver = (struct solver){run_solver, find_program(arena, name)};
    if (!solver->program)
        return arena_printf(arena, "cannot find the solver '%s'", name);
    /* cvc5 goes by a file's extension, and this file has none. */
    if (!answers(arena, solver, "(= #b0 #b1)", "unsat"))
        solver->option = "--lang=smt2";
    if (!answers(arena, solver, "(= #b0 #b1)", "unsat") || !answers(arena, solver, "(= #b1 #b1)", "sat"))
        return arena_printf(arena, "'%s' does not answer an SMT-LIB file as z3 and cvc5 do", name);
    return NULL;
}
