/* Drives the scanner, the grammar and the builder over a text, one module at a time. */
#include "grammar/parse.h"

#include "grammar/builder.h"
#include "grammar/parser.h"

#include <stdlib.h>

enum { SAMPLE_BYTES = 4096 };

struct parser {
    struct scanner scanner;
    struct builder builder;
    const char *refusal; /* why the text is not PTX at all */
    uint32_t module_count;
    bool is_done;
    struct operand operands[MAX_OPERANDS];
};

static bool is_control(unsigned char byte)
{
    return byte < ' ' && (byte < '\t' || byte > '\r') && byte != '\033';
}

static bool is_utf16(const unsigned char *bytes, size_t length)
{
    if (length >= 2 && ((bytes[0] == 0xff && bytes[1] == 0xfe) || (bytes[0] == 0xfe && bytes[1] == 0xff)))
        return true;
    size_t halves = 0;
    for (size_t i = 0; i + 1 < length; i += 2)
        halves += !bytes[i] != !bytes[i + 1];
    return length >= 8 && halves > length / 2 * 9 / 10;
}

/* A tenth of random bytes are control characters, and far more of an executable's. Text may end in NULs. */
const char *why_not_text(const char *text, size_t length)
{
    static const char binary[] = "this is binary data, not PTX text";
    const unsigned char *bytes = (const unsigned char *)text;
    if (length > MAX_TEXT_BYTES)
        return "the text is larger than the limit of 1 GiB";
    while (length > 1 && !bytes[length - 1])
        length--;
    if (length == 1 && !bytes[0])
        return binary;
    length = length < SAMPLE_BYTES ? length : SAMPLE_BYTES;
    if (is_utf16(bytes, length))
        return "the text is in UTF-16: save it as UTF-8 or ASCII";
    size_t controls = 0;
    for (size_t i = 0; i < length; i++)
        controls += is_control(bytes[i]);
    return controls > 2 + length / 32 ? binary : NULL;
}

size_t part_end(const char *text, size_t length, size_t offset)
{
    static const char banner[] = "\nFatbin ptx code:";
    const char *found = offset < length ? memmem(text + offset, length - offset, banner, strlen(banner)) : NULL;
    return found ? (size_t)(found + 1 - text) : length;
}

struct parser *parser_open(const char *text, size_t length)
{
    return parser_open_part(text, 0, length);
}

struct parser *parser_open_part(const char *text, size_t start, size_t end)
{
    struct parser *parser = malloc(sizeof *parser);
    if (!parser)
        out_of_memory();
    parser->builder = (struct builder){.table_allowance = (uint32_t)(end - start)};
    parser->refusal = why_not_text(text + start, end - start);
    parser->module_count = 0;
    parser->is_done = false;
    scanner_open(&parser->scanner, text, (text_offset)(parser->refusal ? start : end));
    parser->scanner.start = parser->scanner.end = parser->scanner.copied = (text_offset)start;
    return parser;
}

/* Only the pages of the scratch arenas, and what is left of the allowance, pass from one module to the next. */
static void begin_module(struct parser *parser)
{
    struct arena arena = {0};
    struct module *module = arena_new(&arena, struct module);
    *module = (struct module){.arena = arena, .index = parser->module_count++, .offset = parser->scanner.end};

    struct builder *b = &parser->builder;
    arena_reset(&b->module_scratch);
    arena_reset(&b->function_scratch);
    *b = (struct builder){
        .scanner = &parser->scanner,
        .module = module,
        .module_scratch = b->module_scratch,
        .function_scratch = b->function_scratch,
        .may_be_listing = true,
        .table_allowance = b->table_allowance,
        .operands = parser->operands,
    };
    names_init(&b->names, module, &b->module_scratch, &b->function_scratch);
    vec_push(&b->module_scratch, &module->locs, (struct loc){0});
    clear_instruction(b);
}

struct module *parser_next(struct parser *parser)
{
    if (parser->is_done)
        return NULL;
    struct builder *b = &parser->builder;
    begin_module(parser);
    if (parser->refusal)
        report(b, parser->scanner.start, "%s", parser->refusal);
    while (ptx_parse(b, parser->scanner.flex) != 0)
        recover(b);
    end_module(b);

    struct module *module = b->module;
    module->locs.items = arena_copy(&module->arena, module->locs.items, module->locs.count, sizeof(struct loc));
    module->locs.capacity = module->locs.count;
    parser->is_done = module->end == parser->scanner.length;
    if (has_content(b))
        return module;
    module_free(module);
    return NULL;
}

void parser_close(struct parser *parser)
{
    scanner_close(&parser->scanner);
    arena_free(&parser->builder.module_scratch);
    arena_free(&parser->builder.function_scratch);
    free(parser);
}

void module_free(struct module *module)
{
    struct arena arena = module->arena;
    arena_free(&arena);
}
