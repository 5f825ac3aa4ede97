/* The Language Server Protocol's framing: a Content-Length header, a blank line, and that many bytes of JSON. */
#ifndef PTXLINT_LSP_MESSAGE_H
#define PTXLINT_LSP_MESSAGE_H

#include "support/text.h"

#include <jansson.h>
#include <stdio.h>

enum { MAX_HEADER_BYTES = 1024, MAX_MESSAGE_BYTES = 256 << 20 };

/* Takes a stream in pieces of any size. After bad bytes it goes on at the next header. Empty when zeroed. */
struct message_reader {
    char *bytes;
    size_t start, end, capacity; /* those from `start` to `end` are still to be read */
};

struct message {
    json_t *content;     /* the caller's to release; NULL if there is a problem */
    const char *problem; /* static */
};

void reader_feed(struct message_reader *reader, struct span bytes);

/* Feeds what one read(2) gives. False at the end of the stream. */
bool reader_feed_from(struct message_reader *reader, int descriptor);

/* False if more bytes are needed. */
bool reader_next(struct message_reader *reader, struct message *message);

void reader_free(struct message_reader *reader);

/* Takes over the reference to `content`. A failure to write shows in the stream's error flag. */
void write_message(FILE *out, json_t *content);

#endif
