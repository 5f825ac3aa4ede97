#include "host/x86/instruction.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { SUFFIXED = 0xff };

/* A SUFFIXED name may be followed by b, w, l or q. */
static const struct spelling {
    const char *name;
    enum x86_operation operation;
    uint8_t bytes, source_bytes;
} spellings[] = {
    {"mov", X86_MOVE, SUFFIXED},
    {"lea", X86_LEA, SUFFIXED},
    {"call", X86_CALL, SUFFIXED},
    {"push", X86_PUSH, SUFFIXED},
    {"pop", X86_POP, SUFFIXED},
    {"ret", X86_RETURN, SUFFIXED},
    {"leave", X86_LEAVE, SUFFIXED},
    {"nop", X86_NOTHING, SUFFIXED},
    {"jmp", X86_JUMP, SUFFIXED},
    {"add", X86_ADD, SUFFIXED},
    {"sub", X86_SUB, SUFFIXED},
    {"cmp", X86_COMPARE, SUFFIXED},
    {"test", X86_TEST, SUFFIXED},
    {"and", X86_AND, SUFFIXED},
    {"or", X86_OR, SUFFIXED},
    {"xor", X86_XOR, SUFFIXED},
    {"sal", X86_SHL, SUFFIXED},
    {"shl", X86_SHL, SUFFIXED},
    {"shr", X86_SHR, SUFFIXED},
    {"sar", X86_SAR, SUFFIXED},
    {"imul", X86_IMUL, SUFFIXED},
    {"mul", X86_MUL, SUFFIXED},
    {"div", X86_DIV, SUFFIXED},
    {"idiv", X86_IDIV, SUFFIXED},
    {"neg", X86_NEG, SUFFIXED},
    {"not", X86_NOT, SUFFIXED},
    {"inc", X86_INC, SUFFIXED},
    {"dec", X86_DEC, SUFFIXED},
    {"movabs", X86_MOVE, SUFFIXED},
    {"stos", X86_FILL, SUFFIXED},
    {"xchg", X86_EXCHANGE, SUFFIXED},
    {"xadd", X86_EXCHANGE, SUFFIXED},
    {"cmpxchg", X86_EXCHANGE, SUFFIXED},
    {"movzb", X86_ZERO_EXTEND, SUFFIXED, 1},
    {"movzw", X86_ZERO_EXTEND, SUFFIXED, 2},
    {"movsb", X86_SIGN_EXTEND, SUFFIXED, 1},
    {"movsw", X86_SIGN_EXTEND, SUFFIXED, 2},
    {"movslq", X86_SIGN_EXTEND, 8, 4},
    {"movs", X86_COPY, SUFFIXED},
    {"cltq", X86_WIDEN_RAX, 8},
    {"cwtl", X86_WIDEN_RAX, 4},
    {"cbtw", X86_WIDEN_RAX, 2},
    {"cqto", X86_SIGN_TO_RDX, 8},
    {"cltd", X86_SIGN_TO_RDX, 4},
    {"cwtd", X86_SIGN_TO_RDX, 2},
    {"ud2", X86_TRAP},
    {"hlt", X86_TRAP},
    {"endbr64", X86_NOTHING},
    {"movaps", X86_MOVE_VECTOR, 16},
    {"movups", X86_MOVE_VECTOR, 16},
    {"movapd", X86_MOVE_VECTOR, 16},
    {"movupd", X86_MOVE_VECTOR, 16},
    {"movdqa", X86_MOVE_VECTOR, 16},
    {"movdqu", X86_MOVE_VECTOR, 16},
    {"movss", X86_MOVE_SCALAR, 4},
    {"movsd", X86_MOVE_SCALAR, 8},
    {"movd", X86_MOVE, 4},
    {"movlps", X86_MOVE_SCALAR, 8},
    {"movlpd", X86_MOVE_SCALAR, 8},
    {"movhps", X86_MOVE_HIGH, 8},
    {"pxor", X86_XOR_VECTOR, 16},
    {"xorps", X86_XOR_VECTOR, 16},
    {"xorpd", X86_XOR_VECTOR, 16},
    {"addss", X86_FLOAT_ADD, 4},
    {"addsd", X86_FLOAT_ADD, 8},
    {"subss", X86_FLOAT_SUB, 4},
    {"subsd", X86_FLOAT_SUB, 8},
    {"mulss", X86_FLOAT_MUL, 4},
    {"mulsd", X86_FLOAT_MUL, 8},
    {"divss", X86_FLOAT_DIV, 4},
    {"divsd", X86_FLOAT_DIV, 8},
    {"comiss", X86_FLOAT_COMPARE, 4},
    {"comisd", X86_FLOAT_COMPARE, 8},
    {"ucomiss", X86_FLOAT_COMPARE, 4},
    {"ucomisd", X86_FLOAT_COMPARE, 8},
    {"cvtsi2ss", X86_TO_FLOAT, SUFFIXED, 4},
    {"cvtsi2sd", X86_TO_FLOAT, SUFFIXED, 8},
    {"cvttss2si", X86_TO_INTEGER, SUFFIXED, 4},
    {"cvttsd2si", X86_TO_INTEGER, SUFFIXED, 8},
    {"cvtss2sd", X86_FLOAT_CONVERT, 8, 4},
    {"cvtsd2ss", X86_FLOAT_CONVERT, 4, 8},
};

static const struct {
    const char *name;
    enum x86_test test;
    bool is_negated;
} tests[] = {
    {"e", IF_EQUAL},          {"z", IF_EQUAL}, {"l", IF_LESS},      {"ge", IF_LESS, true},  {"g", IF_GREATER},
    {"le", IF_GREATER, true}, {"b", IF_BELOW}, {"c", IF_BELOW},     {"ae", IF_BELOW, true}, {"a", IF_ABOVE},
    {"be", IF_ABOVE, true},   {"s", IF_SIGN},  {"p", IF_UNORDERED}, {"o", IF_OTHER},
};

static bool spells(struct span word, const char *name)
{
    return *word.start == *name && strlen(name) == word.length && memcmp(word.start, name, word.length) == 0;
}

static uint8_t suffix_bytes(char letter)
{
    const char *letters = "bwlq", *found = letter ? strchr(letters, letter) : NULL;
    return found ? (uint8_t)(1 << (found - letters)) : 0;
}

static bool read_test(struct x86_instruction *instruction, struct span word, const char *stem,
                      enum x86_operation operation)
{
    if (word.length <= strlen(stem) || !starts_with(word.start, stem))
        return false;
    bool is_negated = word.start[strlen(stem)] == 'n';
    word = (struct span){word.start + strlen(stem) + is_negated, word.length - strlen(stem) - is_negated};
    for (size_t cut = 0; cut <= (operation == X86_MOVE_IF) && cut < word.length; cut++) {
        for (size_t i = 0; i < COUNT_OF(tests); i++) {
            if (spells((struct span){word.start, word.length - cut}, tests[i].name)) {
                *instruction = (struct x86_instruction){operation, tests[i].test, tests[i].is_negated != is_negated};
                return true;
            }
        }
    }
    return false;
}

static bool read_mnemonic(struct x86_instruction *instruction, struct span word)
{
    uint8_t suffix = word.length > 1 ? suffix_bytes(word.start[word.length - 1]) : 0;
    for (const struct spelling *known = spellings; known < spellings + COUNT_OF(spellings); known++) {
        bool is_suffixed =
            known->bytes == SUFFIXED && suffix && spells((struct span){word.start, word.length - 1}, known->name);
        if (!is_suffixed && !spells(word, known->name))
            continue;
        instruction->operation = known->operation;
        instruction->bytes = is_suffixed ? suffix : known->bytes % SUFFIXED;
        instruction->source_bytes = known->source_bytes;
        return true;
    }
    return read_test(instruction, word, "j", X86_JUMP_IF) || read_test(instruction, word, "set", X86_SET) ||
           read_test(instruction, word, "cmov", X86_MOVE_IF);
}

static struct span take_word(const char **text, const char *also)
{
    struct span word = {*text, 0};
    for (; isalnum((unsigned char)**text) || (unsigned char)**text > 127 || (**text && strchr(also, **text)); ++*text)
        word.length++;
    return word;
}

static struct x86_operand take_register(const char **text)
{
    static const char *const names[][4] = {
        {"al", "ax", "eax", "rax"},  {"cl", "cx", "ecx", "rcx"},  {"dl", "dx", "edx", "rdx"},
        {"bl", "bx", "ebx", "rbx"},  {"spl", "sp", "esp", "rsp"}, {"bpl", "bp", "ebp", "rbp"},
        {"sil", "si", "esi", "rsi"}, {"dil", "di", "edi", "rdi"},
    };
    static const char *const high_names[] = {"ah", "ch", "dh", "bh"};
    struct x86_operand operand = {X86_REGISTER, OTHER_REGISTER, NO_REGISTER, .bytes = 8};
    *text += **text == '%';
    struct span word = take_word(text, "");
    for (unsigned i = 0; i < 4 * COUNT_OF(names); i++)
        if (spells(word, names[i / 4][i % 4]))
            return (struct x86_operand){X86_REGISTER, i / 4, NO_REGISTER, .bytes = (uint8_t)(1 << i % 4)};
    for (unsigned i = 0; i < COUNT_OF(high_names); i++)
        if (spells(word, high_names[i]))
            return (struct x86_operand){X86_REGISTER, i, NO_REGISTER, .bytes = 1, .lowest_bit = 8};
    char *end;
    if (spells(word, "rip")) {
        operand.base = NO_REGISTER;
    } else if (word.length > 3 && *word.start >= 'x' && *word.start <= 'z') {
        unsigned long number = strtoul(word.start + 3, &end, 10);
        operand.base = number < 16 ? XMM0 + 2 * number : OTHER_REGISTER;
        operand.bytes = (uint8_t)(16 << (*word.start - 'x'));
    } else if (word.length > 1 && *word.start == 'r') {
        unsigned long number = strtoul(word.start + 1, &end, 10);
        operand.base = number < 16 ? number : OTHER_REGISTER;
        operand.bytes = *end == 'b' || *end == 'w' ? suffix_bytes(*end) : 8 >> (*end == 'd');
    }
    return operand;
}

struct x86_operand x86_take_constant(const struct x86_decoder *decoder, const char **text)
{
    struct x86_operand operand = {X86_IMMEDIATE, NO_REGISTER, NO_REGISTER};
    for (bool is_first = true; is_first || **text == '+' || **text == '-'; is_first = false) {
        bool is_negative = **text == '-';
        *text += is_negative || **text == '+';
        struct span word = take_word(text, "_.$");
        if (word.length && isdigit((unsigned char)*word.start)) {
            uint64_t number = strtoull(word.start, NULL, 0);
            operand.number = (int64_t)((uint64_t)operand.number + (is_negative ? -number : number));
        } else if (word.length) {
            operand.base = operand.label || is_negative ? OTHER_REGISTER : operand.base;
            operand.label = decoder->label_named(decoder->context, word);
        }
    }
    return operand;
}

/* The target of a direct jump or call, and a slot of the global offset table, are read as the label's address. */
static struct x86_operand take_operand(const struct x86_decoder *decoder, const char **text, bool is_target)
{
    bool is_immediate = **text == '$' || (is_target && **text != '*');
    *text += **text == '$' || **text == '*';
    bool is_per_thread = starts_with(*text, "%fs:") || starts_with(*text, "%gs:");
    *text += is_per_thread ? strlen("%fs:") : 0;
    if (**text == '%')
        return take_register(text);
    struct x86_operand operand = x86_take_constant(decoder, text);
    if (**text == '@') {
        struct span relocation = take_word(text, "@");
        is_immediate |= spells(relocation, "@GOTPCREL");
        is_per_thread |= !is_immediate;
    }
    if (**text == '(') {
        if (*++*text == '%')
            operand.base = take_register(text).base;
        if (**text == ',' && *++*text == '%')
            operand.index = take_register(text).base;
        operand.scale = **text == ',' && isdigit((unsigned char)(*text)[1]) ? (uint8_t)((*text)[1] - '0') : 1;
        *text += strcspn(*text, ")");
    }
    operand.kind = is_immediate ? X86_IMMEDIATE : X86_MEMORY;
    operand.base = is_per_thread ? OTHER_REGISTER : operand.base;
    return operand;
}

/* GCC names each operand in a comment: "# tmp89, this_4(D)->count". Its own temporaries are of no use. */
static const char *variable_in(struct arena *arena, const char *comment, bool is_last)
{
    const char *at = is_last ? strrchr(comment, ',') : comment;
    if (!at)
        return NULL;
    at += 1 + strspn(at + 1, " ");
    const char *end = at + strcspn(at, ","), *arrow = memrchr(at, '>', (size_t)(end - at));
    at = arrow ? arrow + 1 : at;
    struct span name = take_word(&at, "_.");
    for (size_t i = 0; i + 1 < name.length; i++)
        if (name.start[i] == '.' && isdigit((unsigned char)name.start[i + 1]))
            return NULL;
    size_t prefix = starts_with(name.start, "tmp") ? strlen("tmp") : *name.start == '_';
    if (at != end || !name.length || isdigit((unsigned char)name.start[prefix]) || starts_with(name.start, "_Z"))
        return NULL;
    return arena_strndup(arena, name.start, name.length);
}

static void settle_width(struct x86_instruction *instruction, struct span word)
{
    for (unsigned i = instruction->operand_count; i-- && !instruction->bytes;)
        if (instruction->operands[i].kind == X86_REGISTER && instruction->operands[i].bytes <= 8)
            instruction->bytes = instruction->operands[i].bytes;
    if (instruction->operation == X86_SET)
        instruction->bytes = 1;
    if (!instruction->operand_count && (instruction->operation == X86_SIGN_EXTEND || spells(word, "movsd"))) {
        instruction->operation = X86_COPY;
        instruction->bytes = instruction->source_bytes ? instruction->source_bytes : 4;
    }
    if (instruction->operation == X86_OTHER) {
        bool is_x87 = *word.start == 'f';
        if (is_x87 && !starts_with(word.start, "fst") && !starts_with(word.start, "fist"))
            instruction->operand_count = 0;
        instruction->bytes = instruction->bytes ? instruction->bytes : 16;
    }
    for (unsigned i = 0; i < instruction->operand_count; i++) {
        if (instruction->operands[i].bytes > 16) {
            instruction->operation = X86_OTHER;
            instruction->bytes = instruction->operands[i].bytes;
        }
    }
    instruction->bytes = instruction->bytes ? instruction->bytes : 8;
}

struct x86_instruction x86_decode(const struct x86_decoder *decoder, const char *line)
{
    struct x86_instruction instruction = {0};
    struct span word = take_word(&line, "");
    bool repeats = spells(word, "rep");
    if (repeats || spells(word, "lock") || spells(word, "notrack") || spells(word, "data16")) {
        line += strspn(line, " \t;");
        word = take_word(&line, "");
    }
    if (!read_mnemonic(&instruction, word) && *word.start == 'v')
        read_mnemonic(&instruction, (struct span){word.start + 1, word.length - 1});
    bool is_transfer = instruction.operation >= X86_JUMP && instruction.operation <= X86_CALL;
    for (line += strspn(line, " \t"); *line && *line != '#'; line += strspn(line, ", \t")) {
        if (instruction.operand_count == COUNT_OF(instruction.operands)) {
            instruction.operation = X86_OTHER;
            instruction.operand_count--;
        }
        instruction.operands[instruction.operand_count++] = take_operand(decoder, &line, is_transfer);
        line += strcspn(line, ",#");
    }
    settle_width(&instruction, word);
    instruction.repeats = repeats;
    bool loads = instruction.operands[0].kind == X86_MEMORY, stores = instruction.operands[1].kind == X86_MEMORY;
    if (*line == '#' && instruction.operation == X86_MOVE && (loads || stores))
        instruction.variable = variable_in(decoder->arena, line, stores);
    return instruction;
}
