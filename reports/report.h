/* All that a run found. Nothing here points into a module or a PTX text, so those are freed long before. */
#ifndef PTXLINT_REPORTS_REPORT_H
#define PTXLINT_REPORTS_REPORT_H

#include "analysis/lint.h"
#include "reports/edit.h"
#include "reports/excerpt.h"

/* Strings hold raw bytes from the user's files. Each format escapes them in its own way. */

struct frame {
    const char *file; /* as the input spells it; `source->path` is where to open it */
    struct source *source;
    uint32_t line, column;
    bool is_stale; /* the file is not the text that was compiled, so its comments do not hold */
};

struct place {
    struct frame ptx;
    const char *statement;
    struct excerpt ptx_excerpt;
    VEC(struct frame) frames;   /* the inlining and call chain, innermost first; empty without `.loc` */
    const struct frame *source; /* the innermost of them outside system headers, if any is; NULL without `.loc` */
};

struct remark {
    struct place place;
    enum role role;
    const char *message;
};

/* A copy of a witness, with places for its sites. */
struct finding_witness {
    struct witness witness;
    const struct place *barrier_before, *barrier_after; /* or NULL */
};

struct finding {
    const struct rule *rule;
    enum level level;
    bool fails_run;
    const char *message;
    const char *numbered_message; /* as the rule gave it, if `message` has the names of parameters; or NULL */
    enum remedy remedy;
    const char *help;    /* or NULL */
    const char *kernel;  /* as the PTX spells it; NULL outside a function */
    string_list also_in; /* other kernels with the same fault */
    struct place place;
    VEC(struct remark) related;
    const struct finding_witness *evidence; /* or NULL */
    const struct comment *comment;          /* what an `unused-suppression` is about */
    const struct fix *fix;                  /* or NULL */
    uint64_t cause;              /* equal for findings that are to be folded; means nothing outside the run */
    uint64_t cure;               /* equal for those that one tried barrier mends; or 0 */
    VEC(uint64_t) joined_causes; /* of the findings that were made part of this one for that reason */
    uint64_t fingerprint;
};

typedef VEC(struct finding *) finding_list;

struct gap {
    const char *reason;
    uint32_t line; /* in the PTX */
};

/* A conditional obligation. */
struct kernel_condition {
    enum assumption assumption;
    const char *fault; /* a constant */
    uint32_t line;     /* of the PTX */
};

struct kernel_report {
    const char *file, *name;
    uint32_t module;
    uint16_t arch;
    char arch_suffix;
    bool is_analysed; /* if not, it was only parsed, and the rest is zero */
    struct dim3 block;
    enum block_source block_from;
    struct launch_sites launches;
    VEC(struct gap) unchecked;
    VEC(struct kernel_condition) conditions;
    enum verdict verdict;
    property_set proved;
    uint32_t obligations, open_obligations, runs;
    uint64_t steps;
    double seconds;
};

/* Whether a kernel is not faulty, and has the properties that were asked for or the usual ones. The worst comes first.
 */
enum proof_standing { NOT_PROVED, PROVED_FOR_A_GUESS, PROVED, PROOF_STANDING_COUNT };

static inline enum proof_standing proof_standing(const struct kernel_report *kernel, property_set asked)
{
    if (kernel->verdict == VERDICT_FAULTY || required_properties(asked) & ~kernel->proved)
        return NOT_PROVED;
    return kernel->block_from == BLOCK_INFERRED ? PROVED_FOR_A_GUESS : PROVED;
}

/* A kernel or a function that the rules were run on. */
struct checked_function {
    const char *name;
    const struct source *source; /* where it is defined, or else its PTX */
    rule_set rules;
};

/* Something to say about a file as a whole. */
struct problem {
    const char *file; /* or NULL */
    uint32_t line;    /* or 0 */
    const char *message;
};

typedef VEC(struct problem) problem_list;

struct report {
    struct arena arena;
    VEC(struct arena) worker_arenas;
    struct source_table sources;

    finding_list findings;
    finding_list unfolded; /* each kernel's own copy of every finding that no comment silenced */
    finding_list silenced; /* and of those that one did */
    VEC(struct kernel_report) kernels;
    problem_list errors;  /* what could not be read or compiled */
    problem_list notices; /* worth saying, but no failure */
    string_list dumps;
    edit_list edits;        /* of all the fixes, settled */
    finding_list fixed;     /* those that are gone since the files were changed */
    struct report *earlier; /* of the files before that, which `fixed` points into; or NULL */
    uint32_t kernel_count;  /* each once, for however many architectures it is in `kernels` */
    uint32_t verdict_counts[VERDICT_COUNT];
    uint32_t proof_counts[PROOF_STANDING_COUNT];
    uint32_t file_count, suppressed_count, baselined_count;
    bool has_unread_hosts; /* the settings put off reading some host code */
};

struct report *report_new(void);
void report_free(struct report *report);

/* Whether some input could not be read, parsed or compiled. */
bool report_has_bad_input(const struct report *report);

/* What follows a finding's message in every format that is prose: the witness, what it was given, and the help. */
struct detail {
    const char *label, *text;
};

typedef VEC(struct detail) detail_list;

detail_list finding_details(struct arena *arena, const struct finding *finding);

const char *level_name(enum level level);
const char *block_source_name(enum block_source source);

static inline bool kernel_is_complete(const struct kernel_report *kernel)
{
    return kernel->is_analysed && !kernel->unchecked.count;
}

/* Where a reader should look: in the source if it is known, else in the PTX. */
static inline const struct frame *place_frame(const struct place *place)
{
    return place->source ? place->source : &place->ptx;
}

/* At depth 0, the kernel's own line. */
static inline const struct frame *frame_from_outside(const struct place *place, uint32_t depth)
{
    return vec_last(&place->frames) - depth;
}

static inline bool is_same_line(const struct frame *a, const struct frame *b)
{
    return a->source == b->source && a->line == b->line;
}

/* A finding's own place, then its related ones: there are `related.count + 1`. */
static inline const struct place *finding_place(const struct finding *finding, uint32_t index)
{
    return index ? &finding->related.items[index - 1].place : &finding->place;
}

#endif
