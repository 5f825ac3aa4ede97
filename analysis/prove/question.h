/* Questions about two threads that follow one trace. The terms of the trace are those of the first thread. */
#ifndef PTXLINT_ANALYSIS_PROVE_QUESTION_H
#define PTXLINT_ANALYSIS_PROVE_QUESTION_H

#include "analysis/prove/decide/formula.h"
#include "analysis/prove/decide/sat.h"
#include "analysis/prove/prove.h"
#include "analysis/prove/trace/trace.h"

enum pairing { IN_ONE_CTA, IN_TWO_CTAS, PAIRING_COUNT };

struct prover {
    struct arena *arena;  /* lasts for the proof */
    struct arena scratch; /* for one question */
    const struct facts *facts;
    const struct proof_request *request;
    struct terms terms;
    struct trace trace;
    term second_thread;
    struct map twins[PAIRING_COUNT]; /* from the first thread's terms to the second's */
    struct map originals;            /* and back, for symbols */
    struct map sorted;               /* see spread.c */
    VEC(const struct spot_list *) spot_lists;
    uint64_t work_limit; /* of the terms */
    int64_t budget;      /* of the circuits */
    uint32_t solver_runs;
    uint32_t failures[PROPERTY_COUNT];
    struct proof *proof;
};

struct question {
    enum pairing pairing;
    term goal;
    uint32_t knowns[2]; /* how far each thread has come */
    term topic;         /* a part of the goal: the distance between two addresses, or what threads must agree on */
};

/* The second thread's copy of a term. */
term twin(struct prover *p, enum pairing pairing, term id);

term in_one_warp(struct prover *p);

/* Unless the request is thorough, all is UNDECIDED that is not plainly false. */
enum answer ask(struct prover *p, struct question question);

/* With all its arithmetic, and by the built-in decider alone. `formula` lasts until the next question. */
enum answer ask_exactly(struct prover *p, struct question question, struct formula *formula);

static inline bool has_work_left(const struct prover *p)
{
    return p->terms.work <= p->work_limit;
}

#endif
