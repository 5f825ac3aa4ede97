#include "lsp/message.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

static const char length_field[] = "Content-Length:";

enum { FIELD_LENGTH = sizeof length_field - 1, BYTES_PER_READ = 64 << 10 };

void reader_feed(struct message_reader *reader, struct span bytes)
{
    if (!bytes.length)
        return;
    if (reader->start) {
        reader->end -= reader->start;
        memmove(reader->bytes, reader->bytes + reader->start, reader->end);
        reader->start = 0;
    }
    if (reader->end + bytes.length > reader->capacity) {
        reader->capacity = 2 * reader->end + bytes.length;
        char *grown = realloc(reader->bytes, reader->capacity);
        if (!grown)
            out_of_memory();
        reader->bytes = grown;
    }
    memcpy(reader->bytes + reader->end, bytes.start, bytes.length);
    reader->end += bytes.length;
}

bool reader_feed_from(struct message_reader *reader, int descriptor)
{
    char bytes[BYTES_PER_READ];
    ssize_t count = read(descriptor, bytes, sizeof bytes);
    if (count < 0)
        return errno == EINTR || errno == EAGAIN;
    reader_feed(reader, (struct span){bytes, (size_t)count});
    return count > 0;
}

/* No other field matters, so whatever comes before this one is passed over. */
static bool skip_to_length_field(struct message_reader *reader)
{
    for (; reader->end - reader->start >= FIELD_LENGTH; reader->start++)
        if (strncasecmp(reader->bytes + reader->start, length_field, FIELD_LENGTH) == 0)
            return true;
    return false;
}

/* Up to and with the blank line, or 0 if `text` has none. */
static size_t header_length(struct span text)
{
    for (size_t i = 2; i < text.length; i++)
        if (text.start[i] == '\n' && text.start[i - 1 - (text.start[i - 1] == '\r')] == '\n')
            return i + 1;
    return 0;
}

/* `value` runs up to a newline. Returns what is wrong with it, or NULL. */
static const char *read_length(const char *value, size_t *length)
{
    while (isblank((unsigned char)*value))
        value++;
    const char *digit = value;
    for (*length = 0; isdigit((unsigned char)*digit); digit++) {
        *length = 10 * *length + (size_t)(*digit - '0');
        if (*length > MAX_MESSAGE_BYTES)
            return "the message is over the limit of 256 MiB";
    }
    const char *after = digit;
    while (isblank((unsigned char)*after) || *after == '\r')
        after++;
    return digit > value && *after == '\n' ? NULL : "the Content-Length is not a number";
}

bool reader_next(struct message_reader *reader, struct message *message)
{
    if (!skip_to_length_field(reader))
        return false;
    const char *start = reader->bytes + reader->start;
    size_t available = reader->end - reader->start;
    size_t header = header_length((struct span){start, available < MAX_HEADER_BYTES ? available : MAX_HEADER_BYTES});
    if (!header && available < MAX_HEADER_BYTES)
        return false;

    size_t length = 0;
    const char *problem = header ? read_length(start + FIELD_LENGTH, &length) : "the header has no end";
    if (problem) {
        reader->start += FIELD_LENGTH;
        *message = (struct message){.problem = problem};
        return true;
    }
    if (available < header + length)
        return false;
    reader->start += header + length;
    json_t *content = json_loadb(start + header, length, JSON_DECODE_ANY | JSON_ALLOW_NUL, NULL);
    *message = (struct message){content, content ? NULL : "the message is not JSON in UTF-8"};
    return true;
}

void reader_free(struct message_reader *reader)
{
    free(reader->bytes);
    *reader = (struct message_reader){0};
}

void write_message(FILE *out, json_t *content)
{
    char *text = json_dumps(content, JSON_COMPACT);
    if (!text)
        out_of_memory();
    fprintf(out, "%s %zu\r\n\r\n%s", length_field, strlen(text), text);
    fflush(out);
    free(text);
    json_decref(content);
}
