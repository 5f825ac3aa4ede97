/* Tells loops that wait from loops that work, and finds the loads that are meant to race. */
#ifndef PTXLINT_ANALYSIS_FACTS_WAITS_H
#define PTXLINT_ANALYSIS_FACTS_WAITS_H

#include "analysis/facts/facts.h"

struct loop_traits {
    bool polls; /* it is left on the word of another thread, and has no barrier but to vote on that */
    bool polls_shared;
    bool steerable;    /* some way out of it is */
    bool synchronises; /* it holds a barrier, an mbarrier or an asynchronous operation */
    bool is_ring;      /* it synchronises, and no loop inside it does more than poll */
    bool writes_shared;
    bool tests_at_top; /* as under -G, so that it takes its back edge after the last trip too */
};

enum __attribute__((packed)) poll {
    NO_POLL,
    POLL,          /* an access to a word that is meant to be read while others write it */
    POLL_AS_GUARD, /* a plain load that only decides whether an atomic on that word is made */
};

struct waits {
    enum poll *polls;          /* by op */
    bool *is_lock;             /* by op: a CAS on a word that some other kind of write releases */
    struct loop_traits *loops; /* by id */
};

struct waits find_waits(const struct facts *facts);

#endif
