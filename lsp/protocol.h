/* Places as the protocol names them: by URI, with lines from 0 and columns in UTF-16 code units from 0. */
#ifndef PTXLINT_LSP_PROTOCOL_H
#define PTXLINT_LSP_PROTOCOL_H

#include "support/lines.h"
#include "support/text.h"

#include <jansson.h>

/* NULL unless the URI names a file of this machine. */
const char *uri_to_path(struct arena *arena, const char *uri);

/* False if `position` is no Position. One past the end of its line or of the text stands for that end. */
bool read_position(const struct lines *lines, const json_t *position, uint32_t *offset);
bool read_range(const struct lines *lines, const json_t *range, uint32_t *start, uint32_t *end);

json_t *range_json(const struct lines *lines, uint32_t start, uint32_t end);

/* From `position` to the end of the code on its line, or the bare position if the line is not at hand. */
json_t *code_range_json(const struct lines *lines, struct position position);

/* The line on which a Range starts, counted from 1. */
uint32_t range_line(const json_t *range);

/* The member at the end of a path such as "textDocument.uri", or NULL. */
json_t *member_at(const json_t *object, const char *path);

/* Whether `array` holds this string. */
bool array_has(const json_t *array, const char *text);

#endif
