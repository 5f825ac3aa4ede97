/* The language server's reader, on streams that are cut at any point or damaged. */
#include "lsp/message.h"
#include "support/map.h"
#include "tests/unit/harness.h"

#include <string.h>

static const char stream[] = "Content-Length: 3\r\n\r\n[1]"
                             "content-length:3\n\n[2]"
                             "Content-Type: a\r\nContent-Length: 3\r\nOther: b\r\n\r\n[3]"
                             "stray bytes\n"
                             "Content-Length: 3x\r\n\r\n[9]"
                             "Content-Length: 268435457\r\n\r\n[9]"
                             "Content-Length: 2\r\n\r\n[9]"
                             "Content-Length: 3\r\n\r\n[4]";

/* For each message, the number in it, or '!' for a problem. */
static const char *read_in_pieces(struct span bytes, size_t piece)
{
    struct message_reader reader = {0};
    const char *seen = "";
    for (size_t at = 0; at < bytes.length; at += piece) {
        reader_feed(&reader, (struct span){bytes.start + at, at + piece < bytes.length ? piece : bytes.length - at});
        for (struct message message; reader_next(&reader, &message); json_decref(message.content)) {
            ck_assert(!message.content != !message.problem);
            int number = (int)json_integer_value(json_array_get(message.content, 0));
            seen = arena_printf(&test_arena, "%s%c", seen, message.problem ? '!' : '0' + number);
        }
    }
    reader_free(&reader);
    return seen;
}

TEST(pieces_of_any_size_give_the_same_messages)
{
    for (size_t piece = 1; piece < sizeof stream; piece++)
        ck_assert_str_eq(read_in_pieces((struct span){stream, sizeof stream - 1}, piece), "123!!!4");
}

TEST(a_damaged_stream_reads_the_same_whole_or_by_bytes)
{
    for (uint64_t seed = 1; seed <= 500; seed++) {
        char *damaged = arena_strdup(&test_arena, stream);
        for (uint64_t i = 0; i < 4; i++)
            damaged[scramble(8 * seed + i) % (sizeof stream - 1)] = "\0\r\n 19[:"[scramble(8 * seed + 4 + i) % 8];
        struct span bytes = {damaged, sizeof stream - 1};
        ck_assert_str_eq(read_in_pieces(bytes, 1), read_in_pieces(bytes, bytes.length));
    }
}

TEST(bytes_with_no_header_are_not_kept)
{
    struct message_reader reader = {0};
    for (int i = 0; i < 10000; i++) {
        reader_feed(&reader, (struct span){"no header here", strlen("no header here")});
        ck_assert(!reader_next(&reader, &(struct message){0}));
    }
    ck_assert_uint_lt(reader.capacity, MAX_HEADER_BYTES);
    reader_free(&reader);
}
