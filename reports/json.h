/* What the readers and writers of JSON share. */
#ifndef PTXLINT_REPORTS_JSON_H
#define PTXLINT_REPORTS_JSON_H

#include "reports/report.h"
#include "support/file.h"

#include <jansson.h>

/* A string of any bytes, or null for NULL. */
json_t *json_text(struct arena *arena, const char *text);

/* [x, y, z] */
json_t *json_dim3(struct dim3 dim);

/* Takes over the reference to `document`. A failure to write shows in the stream's error flag. */
void json_print(FILE *out, json_t *document);

enum { MAX_JSON_BYTES = 256 << 20 };

struct json_file {
    json_t *document; /* NULL if there is a problem */
    struct buffer content;
    struct problem problem; /* outlasts the rest */
    int error;              /* an errno value if the file could not be read */
};

struct json_file json_file_open(struct arena *arena, const char *path, size_t limit);
void json_file_close(struct json_file *file);

json_t *json_conditions(struct arena *arena, const struct kernel_report *kernel);
json_t *json_proved(const struct kernel_report *kernel);

#endif
