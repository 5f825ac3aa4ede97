/* What an editor sends, through the reader and the session. No check is started: that is the PTX target's part. */
#include "lsp/session.h"
#include "tests/fuzz/target.h"

#include <string.h>

static void receive(struct session *session, struct message_reader *reader, struct span bytes)
{
    reader_feed(reader, bytes);
    for (struct message message; !session->has_exited && reader_next(reader, &message);)
        session_receive(session, message);
}

/* A mutation seldom keeps a length right, so a line that opens with a brace is given its header here. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    struct session session = {.out = open_sink()};
    struct message_reader reader = {0};
    for (const char *at = (const char *)bytes, *end = at + length; at < end;) {
        const char *newline = memchr(at, '\n', (size_t)(end - at));
        struct span line = {at, (size_t)((newline ? newline + 1 : end) - at)};
        if (*at == '{') {
            char header[64];
            int written = snprintf(header, sizeof header, "Content-Length: %zu\r\n\r\n", line.length);
            receive(&session, &reader, (struct span){header, (size_t)written});
        }
        receive(&session, &reader, line);
        at += line.length;
    }
    session_free(&session);
    reader_free(&reader);
    fclose(session.out);
    return 0;
}
