/* Whole files in and out, and their paths. A function that returns an int gives 0 or an errno value. */
#ifndef PTXLINT_SUPPORT_FILE_H
#define PTXLINT_SUPPORT_FILE_H

#include "support/text.h"

#include <stdio.h>

/* From malloc, with a NUL after the last byte. */
struct buffer {
    char *bytes;
    size_t length;
};

/* These give EFBIG for more than `limit` bytes, and leave nothing to free on failure. */
int read_descriptor(int descriptor, size_t limit, struct buffer *buffer);
int read_file(const char *path, size_t limit, struct buffer *buffer);

/* What to tell the user when either fails. */
const char *describe_read_error(struct arena *arena, int error, size_t limit);

/* A stream that writes to memory. `buffer` must not move, and is complete when the stream is closed. */
FILE *buffer_stream_open(struct buffer *buffer);
void buffer_stream_close(FILE *stream);

/* A reader, or whoever comes after a crash, finds either the old content or the new. */
int write_file_atomically(const char *path, struct span content);

/* With all that is in it. Links are removed, not followed. */
void remove_folder(const char *path);

bool is_regular_file(const char *path);
bool is_folder(const char *path);

/* `path` itself if it is absolute. */
const char *path_join(struct arena *arena, const char *folder, const char *path);
const char *path_folder(struct arena *arena, const char *path);
const char *path_name(const char *path);

/* With links, `.` and `..` resolved if the file exists. */
const char *path_absolute(struct arena *arena, const char *path);

/* Percent-encoded: a `file` URI if the path is absolute, and else a relative reference. */
const char *path_uri(struct arena *arena, const char *path);

/* The rest of `path` after `folder` and a slash, or NULL if it is not in there. */
const char *path_under(const char *folder, const char *path);

/* The way from one absolute path, a folder, to another, perhaps through `..`. */
const char *path_from(struct arena *arena, const char *folder, const char *path);

#endif
