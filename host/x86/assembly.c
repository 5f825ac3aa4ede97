#include "host/x86/assembly.h"

#include "support/hash.h"

#include <stdlib.h>

enum { MAX_DATA_PER_LABEL = 4096, MAX_ALIAS_CHAIN = 8 };
#define MAX_DATA_BYTES (INT64_C(1) << 40)

enum section { SECTION_IGNORED, SECTION_CODE, SECTION_CONSTANTS, SECTION_VARIABLES, SECTION_CONSTRUCTORS };

struct assembly_reader {
    struct arena *arena;
    struct assembly assembly;
    struct x86_decoder decoder;
    enum section section;
    label_id function, variable; /* being filled */
    int64_t offset;
    uint32_t file, line, column;
    struct map file_numbers;
    uint32_t unit;
    struct map standings; /* by the hash of a name, in the unit */
};

enum standing { DEFINED = 1 << 0, SHARED = 1 << 1 };

static label_id label_named(void *context, struct span name)
{
    struct assembly_reader *reader = context;
    struct assembly *assembly = &reader->assembly;
    uint64_t key = XXH3_64bits(name.start, name.length);
    bool is_private = map_get(&reader->standings, key) == DEFINED;
    uint32_t *slot = map_slot(reader->arena, &assembly->label_ids, is_private ? hash_number(key, reader->unit) : key);
    if (!*slot) {
        *slot = assembly->labels.count;
        vec_push(reader->arena, &assembly->labels,
                 (struct host_label){arena_strndup(reader->arena, name.start, name.length)});
    }
    return *slot;
}

label_id assembly_find(const struct assembly *assembly, const char *name)
{
    return map_get(&assembly->label_ids, XXH3_64bits(name, strlen(name)));
}

static struct x86_operand take_constant(struct assembly_reader *reader, const char **text)
{
    *text += strspn(*text, ", \t");
    return x86_take_constant(&reader->decoder, text);
}

/* Label 0 takes what is said of no label. */
static struct host_label *take_label(struct assembly_reader *reader, const char **text)
{
    label_id id = take_constant(reader, text).label;
    return &reader->assembly.labels.items[id];
}

static const char *take_string(struct arena *arena, const char **text)
{
    const char *at = strchr(*text, '"');
    if (!at)
        return NULL;
    char *string = arena_strdup(arena, at), *out = string;
    for (at++; *at && *at != '"'; at++) {
        bool is_escaped = *at == '\\' && at[1];
        at += is_escaped;
        if (is_escaped && strspn(at, "01234567") >= 3) {
            *out++ = (char)((at[0] - '0') << 6 | (at[1] - '0') << 3 | (at[2] - '0'));
            at += 2;
        } else {
            *out++ = *at;
        }
    }
    *out = '\0';
    *text = at + (*at == '"');
    return string;
}

static enum section section_named(const char *name)
{
    if (starts_with(name, ".text"))
        return SECTION_CODE;
    if (starts_with(name, ".rodata") || starts_with(name, ".data.rel.ro"))
        return SECTION_CONSTANTS;
    if (starts_with(name, ".data") || starts_with(name, ".bss"))
        return SECTION_VARIABLES;
    return starts_with(name, ".init_array") ? SECTION_CONSTRUCTORS : SECTION_IGNORED;
}

static void add_datum(struct assembly_reader *reader, int64_t bytes, struct x86_operand value)
{
    if (reader->section == SECTION_CONSTRUCTORS && value.label)
        vec_push(reader->arena, &reader->assembly.constructors, value.label);
    struct host_label *label = &reader->assembly.labels.items[reader->variable];
    if (!reader->variable || bytes <= 0 || bytes > MAX_DATA_BYTES - reader->offset)
        return;
    if (label->data.count < MAX_DATA_PER_LABEL && value.base != OTHER_REGISTER)
        vec_push(reader->arena, &label->data, (struct datum){reader->offset, bytes, value.label, value.number});
    reader->offset += bytes;
}

static void define_data(struct assembly_reader *reader, label_id id, bool is_writable)
{
    struct host_label *label = &reader->assembly.labels.items[id];
    reader->variable = label->kind == LABEL_ELSEWHERE ? id : 0;
    reader->offset = 0;
    if (reader->variable) {
        label->kind = LABEL_DATA;
        label->is_writable = is_writable;
        label->unit = reader->unit;
    }
}

static void define_label(struct assembly_reader *reader, struct span name)
{
    if (reader->section == SECTION_IGNORED || reader->section == SECTION_CONSTRUCTORS)
        return;
    label_id id = label_named(reader, name);
    struct host_label *label = &reader->assembly.labels.items[id];
    if (reader->section != SECTION_CODE) {
        define_data(reader, id, reader->section == SECTION_VARIABLES);
    } else if (label->kind == LABEL_ELSEWHERE) {
        label->kind = label->is_function ? LABEL_FUNCTION : LABEL_CODE;
        label->unit = reader->unit;
        label->first = label->end = reader->assembly.code.count;
        reader->function = label->is_function ? id : reader->function;
    } else if (label->kind == LABEL_FUNCTION && label->unit != reader->unit) {
        label->is_contested |= label->unit && !label->is_weak;
        reader->function = 0;
    }
}

static bool is_directive(struct span word, const char *name)
{
    return strlen(name) == word.length && memcmp(word.start, name, word.length) == 0;
}

static void read_data(struct assembly_reader *reader, struct span word, const char *rest)
{
    static const struct {
        const char *name;
        int64_t bytes;
    } sizes[] = {{".byte", 1}, {".value", 2}, {".short", 2}, {".long", 4}, {".quad", 8}};
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        for (bool has_more = is_directive(word, sizes[i].name); has_more; has_more = *rest == ',')
            add_datum(reader, sizes[i].bytes, take_constant(reader, &rest));
    if (is_directive(word, ".zero"))
        add_datum(reader, take_constant(reader, &rest).number, (struct x86_operand){0});
    if (is_directive(word, ".string") || starts_with(word.start, ".asci")) {
        const char *string = reader->variable && !reader->offset ? take_string(reader->arena, &rest) : NULL;
        reader->assembly.labels.items[reader->variable].string = string;
        if (string && starts_with(string, "cu")) /* the driver is asked for some functions by name */
            label_named(reader, (struct span){string, strlen(string)});
        reader->variable = 0;
    }
}

static void read_file_name(struct assembly_reader *reader, const char *rest)
{
    uint64_t number = (uint64_t)take_constant(reader, &rest).number;
    const char *first = take_string(reader->arena, &rest), *second = take_string(reader->arena, &rest);
    if (!first)
        return;
    if (second)
        first = *second == '/' ? second : arena_printf(reader->arena, "%s/%s", first, second);
    *map_slot(reader->arena, &reader->file_numbers, number) = reader->assembly.files.count;
    vec_push(reader->arena, &reader->assembly.files, first);
}

static void read_directive(struct assembly_reader *reader, struct span word, const char *rest)
{
    if (is_directive(word, ".loc")) {
        reader->file = map_get(&reader->file_numbers, (uint64_t)take_constant(reader, &rest).number);
        reader->line = (uint32_t)take_constant(reader, &rest).number;
        reader->column = (uint32_t)take_constant(reader, &rest).number;
    } else if (is_directive(word, ".section") || section_named(word.start) != SECTION_IGNORED) {
        reader->section = section_named(is_directive(word, ".section") ? rest : word.start);
        reader->variable = 0;
    } else if (is_directive(word, ".file")) {
        read_file_name(reader, rest);
    } else if (is_directive(word, ".globl")) {
        take_label(reader, &rest)->is_exported = true;
    } else if (is_directive(word, ".weak")) {
        take_label(reader, &rest)->is_weak = true;
    } else if (is_directive(word, ".type")) {
        take_label(reader, &rest)->is_function = strstr(rest, "@function") != NULL;
    } else if (is_directive(word, ".set")) {
        label_id alias = take_constant(reader, &rest).label, target = take_constant(reader, &rest).label;
        reader->assembly.labels.items[alias].alias_of = alias ? target : 0;
    } else if (is_directive(word, ".comm")) {
        define_data(reader, take_constant(reader, &rest).label, true);
        add_datum(reader, take_constant(reader, &rest).number, (struct x86_operand){0});
        reader->variable = 0;
    } else if (reader->section != SECTION_IGNORED && reader->section != SECTION_CODE) {
        read_data(reader, word, rest);
    }
}

static void read_instruction(struct assembly_reader *reader, const char *line)
{
    struct assembly *assembly = &reader->assembly;
    struct x86_instruction instruction = x86_decode(&reader->decoder, line);
    instruction.file = reader->file;
    instruction.line = reader->line;
    instruction.column = reader->column;
    assembly->is_x86_64 |= instruction.operation == X86_PUSH && instruction.operands[0].bytes == 8;
    vec_push(reader->arena, &assembly->code, instruction);
    assembly->labels.items[reader->function].end = assembly->code.count;
}

static void read_line(struct assembly_reader *reader, const char *line)
{
    line += strspn(line, " \t");
    struct span word = {line, strcspn(line, " \t#")};
    if (!word.length)
        return;
    if (line[word.length - 1] == ':')
        define_label(reader, (struct span){line, word.length - 1});
    else if (*line == '.')
        read_directive(reader, word, line + word.length + strspn(line + word.length, " \t"));
    else if (reader->section == SECTION_CODE && reader->function)
        read_instruction(reader, line);
}

/* A name may be used before the line that says whose it is. */
static struct map find_standings(struct arena *arena, const char *text)
{
    struct map standings = {0};
    for (const char *line = text; *(line += strspn(line, " \t\r\n")); line += strcspn(line, "\r\n")) {
        struct span word = {line, strcspn(line, " \t#\r\n")};
        const char *name = line + word.length + strspn(line + word.length, " \t");
        uint64_t named = XXH3_64bits(name, strcspn(name, ", \t#\r\n"));
        if (word.length && line[word.length - 1] == ':')
            *map_slot(arena, &standings, XXH3_64bits(line, word.length - 1)) |= DEFINED;
        else if (is_directive(word, ".local") || is_directive(word, ".set"))
            *map_slot(arena, &standings, named) |= DEFINED;
        else if (is_directive(word, ".globl") || is_directive(word, ".weak"))
            *map_slot(arena, &standings, named) |= SHARED;
    }
    return standings;
}

static void resolve(const struct assembly *assembly, label_id *id)
{
    for (unsigned i = 0; i < MAX_ALIAS_CHAIN && assembly->labels.items[*id].alias_of; i++)
        *id = assembly->labels.items[*id].alias_of;
}

struct assembly assembly_read(struct arena *arena, char *const *texts, uint32_t count)
{
    struct assembly_reader reader = {arena, .decoder = {arena, label_named, &reader}};
    struct assembly *assembly = &reader.assembly;
    vec_push(arena, &assembly->labels, (struct host_label){""});
    vec_push(arena, &assembly->files, NULL);
    for (uint32_t unit = 0; unit < count; unit++) {
        reader = (struct assembly_reader){arena, reader.assembly, reader.decoder, .unit = unit,
                                          count > 1 ? find_standings(arena, texts[unit]) : (struct map){0}};
        for (char *rest = texts[unit]; rest;)
            read_line(&reader, strsep(&rest, "\r\n"));
    }
    vec_each (label, &assembly->labels)
        label->kind = label->is_contested ? LABEL_ELSEWHERE : label->kind;
    vec_each (instruction, &assembly->code)
        for (unsigned i = 0; i < instruction->operand_count; i++)
            resolve(assembly, &instruction->operands[i].label);
    vec_each (label, &assembly->labels)
        vec_each (datum, &label->data)
            resolve(assembly, &datum->label);
    return *assembly;
}
