/* Checks one function: all that the layers above need to know about the analyses. */
#ifndef PTXLINT_ANALYSIS_LINT_H
#define PTXLINT_ANALYSIS_LINT_H

#include "analysis/ledger/assumptions.h"
#include "analysis/rules/rule.h"

/* The first that applies. It depends on the kernel and its launch alone, and not on which rules are on. */
enum verdict {
    VERDICT_FAULTY,      /* a rule that is on by default has an error or a warning */
    VERDICT_UNKNOWN,     /* an obligation is open */
    VERDICT_CONDITIONAL, /* a fault was seen that a named assumption excuses */
    VERDICT_CLEAN,
    VERDICT_COUNT
};

/* An open obligation. Only the first few are kept for each reason. */
struct unchecked {
    const char *reason;
    const struct site *site; /* NULL for the kernel as a whole */
};

/* A conditional obligation. */
struct proviso {
    enum assumption assumption;
    const char *fault; /* "a race in shared memory" */
    const struct site *site;
};

/* One of the launches under which a kernel was searched. */
struct searched_launch {
    const struct launch *launch;
    const struct launch_site *site; /* or NULL */
    const struct lint_result *result;
};

struct lint_result {
    enum verdict verdict;
    property_set proved;             /* for `block`, and what else was given of the launch */
    diagnostic_list diagnostics;     /* the same for the same input; no `syntax` or `analysis-limit` among them */
    VEC(struct unchecked) unchecked; /* empty if the kernel was checked in full */
    VEC(struct proviso) provisos;
    struct dim3 block;
    enum block_source block_from;
    uint32_t obligations, open_obligations;
    uint32_t runs;
    uint64_t steps;
    const struct ledger *ledger;          /* these three are for `dump.h` */
    const struct evidence *evidence;      /* NULL if the kernel is past a limit */
    VEC(struct searched_launch) searches; /* empty if nothing is known of the launch */
};

/* Whether a function is checked by itself: an entry, or a `.func` that nothing calls. */
bool lint_applies_to(const struct function *function);

/* The result and all working memory are in `arena`. It points into the module. Threads may share a module. */
struct lint_result lint_function(struct arena *arena, const struct module *module, const struct function *function,
                                 const struct lint_options *options);

const char *verdict_name(enum verdict verdict);

#endif
