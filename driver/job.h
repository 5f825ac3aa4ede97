/*
 * The work on one input, cut into pieces for the threads. A job's texts are cut into parts, a part yields one module at
 * a time as a batch, and each function of a batch is a task. Every piece has an outcome of its own, so the order of the
 * results is fixed.
 */
#ifndef PTXLINT_DRIVER_JOB_H
#define PTXLINT_DRIVER_JOB_H

#include "driver/inputs/input.h"
#include "driver/inputs/workshop.h"
#include "driver/settings/configuration.h"
#include "reports/locate.h"

struct worker {
    struct arena lasting; /* for results; the report takes it over */
    struct arena scratch; /* empty between pieces of work */
};

struct task_result {
    finding_list findings;
    struct kernel_report *kernel;    /* or NULL */
    struct checked_function checked; /* has no name unless the rules ran */
    problem_list errors, notices;
    const char *dump;       /* or NULL */
    glob_numbers selectors; /* those of --kernel that its function matches */
};

typedef VEC(struct task_result *) outcome_list;

/* Whole modules of a text, which one thread parses at a time. */
struct part {
    const struct job *job;
    struct open_text *text;
    size_t start, end;
    struct parser *parser; /* while it is being parsed */
    outcome_list outcomes;
    uint32_t module_count;
    bool has_content; /* a function or a syntax error */
    bool has_version; /* so it is at least what a compiler makes of a file with no kernel */
};

/* Set the first five fields. */
struct job {
    struct input input;
    const struct settings *settings;
    const struct config *config;
    struct source_table *sources;
    struct workshop *workshop;

    struct job_launches *launches; /* or NULL */
    struct loaded_input loaded;
    VEC(struct part) parts;
    outcome_list outcomes; /* whole after job_finish */
};

struct batch {
    const struct job *job;
    struct open_text *text;
    struct module *module;
    const struct launch *launch; /* as the input itself knows it */
    struct locator locator;
    VEC(const struct function *) functions; /* at least one */
    struct task_result *outcomes;           /* one for each */
};

/* Reads or compiles the input, and cuts it into parts. */
void job_load(struct worker *worker, struct job *job);

/* Parses as far as the next module with something to check. NULL at the end. */
struct batch *part_next_batch(struct worker *worker, struct part *part);

/* Once every task has run, puts the outcomes of the parts together. */
void job_finish(struct worker *worker, struct job *job);

/* Frees the module, and the text with its last module. */
void batch_free(struct batch *batch);

/* Checks one function of the batch. Threads may run different tasks of one batch at once. */
void run_task(struct worker *worker, const struct batch *batch, uint32_t index);

/* Drops the findings that are not wanted, and gives the others the level that the user chose. */
void apply_preferences(const struct config *config, const struct tuning *tuning, finding_list *findings);

#endif
