/* The ways of writing a report. A format is one function, and a row in format.c. */
#ifndef PTXLINT_REPORTS_FORMAT_H
#define PTXLINT_REPORTS_FORMAT_H

#include "reports/report.h"

#include <stdio.h>

struct output {
    FILE *stream;
    struct arena *arena; /* for the writer's own use */
    bool color, is_terminal;
    bool stats;
    const char *source_root; /* absolute, or NULL */
};

typedef void report_writer(const struct output *output, const struct report *report);

struct format {
    const char *name;
    report_writer *write;
    bool shows_stats; /* if not, they have to go elsewhere */
};

extern const struct format formats[];
extern const size_t format_count;

report_writer write_text, write_short, write_json, write_sarif, write_github, write_html;

/* These go with any format, as plain text. */
report_writer write_stats, write_problems;

report_writer write_diff;

/* "1 error and 2 warnings in 14 kernels (1 not checked in full)" */
const char *summarise(struct arena *arena, const struct report *report);

/* "1 kernel", "2 kernels" */
const char *counted(struct arena *arena, uint32_t count, const char *noun);

/* "sm_90a" */
const char *arch_name(struct arena *arena, const struct kernel_report *kernel);

/* For code review: relative to the working folder, or else to the source root, if the file is in either. */
const char *repository_path(const struct output *output, const struct report *report, const struct frame *frame);

/* The column as editors count it, in UTF-16 code units. It stays in bytes if the line is not at hand. */
uint32_t utf16_column(const struct frame *frame);

#endif
