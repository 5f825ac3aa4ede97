#include "lsp/lookup.h"

#include "grammar/parse.h"

#include <ctype.h>
#include <string.h>

struct search {
    const struct lines *lines;
    struct lookup *found;
    const struct insn *insn;
};

static bool is_name_byte(char c)
{
    return isalnum((unsigned char)c) || c == '_' || c == '$' || c == '%';
}

struct extent name_at(const struct lines *lines, text_offset offset)
{
    struct extent name = {offset, offset};
    while (name.start && is_name_byte(lines->text[name.start - 1]))
        name.start--;
    while (name.end < lines->length && is_name_byte(lines->text[name.end]))
        name.end++;
    return name;
}

static bool spells(const struct lines *lines, struct extent extent, const char *name, size_t length)
{
    return extent.end - extent.start == length && memcmp(lines->text + extent.start, name, length) == 0;
}

text_offset function_name_offset(const struct lines *lines, const struct function *function)
{
    size_t length = strlen(function->name);
    for (text_offset at = function->offset + 1; at < function->end && !function->is_listing;) {
        struct extent name = name_at(lines, at);
        if (name.start > function->offset + 1 && spells(lines, name, function->name, length))
            return name.start;
        at = name.end + 1;
    }
    return function->offset;
}

static bool is_sought(const struct search *search, const char *name)
{
    return spells(search->lines, search->found->name, name, strlen(name));
}

static void define(const struct search *search, text_offset definition)
{
    search->found->is_defined = true;
    search->found->definition = definition;
}

/* Each element of a vector is a register such as "v.x". Its declaration is found by "v" alone. */
static void offer_register(const struct search *search, uint32_t index)
{
    struct lookup *found = search->found;
    const struct reg *reg = &found->function->registers.items[index];
    if (!spells(search->lines, found->name, reg->name, strcspn(reg->name, ".")))
        return;
    define(search, reg->offset);
    if (strncmp(search->lines->text + found->name.start, reg->name, strlen(reg->name)) == 0) {
        found->insn = search->insn;
        found->reg = index;
    }
}

static void offer_function(const struct search *search, const struct function *function)
{
    if (function && is_sought(search, function->name))
        define(search, function_name_offset(search->lines, function));
}

typedef VEC(const struct operand *) operand_stack;

static void push_operands(struct arena *arena, operand_stack *stack, const struct operand *operands, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        vec_push(arena, stack, &operands[i]);
}

/* The instruction's own operands tell which of several declarations with one name is meant. */
static void offer_operands(const struct search *search)
{
    const struct insn *insn = search->insn;
    struct arena *arena = &search->found->module->arena;
    operand_stack stack = {0};
    if (insn->guard != NO_GUARD)
        offer_register(search, insn->guard);
    if (insn->mnemonic->opcode == OP_CALL && insn->operand_count) {
        const struct call *call = insn->operands->call;
        offer_function(search, call->callee);
        push_operands(arena, &stack, &call->target, !call->callee);
        push_operands(arena, &stack, call->results, call->result_count);
        push_operands(arena, &stack, call->arguments, call->argument_count);
    } else {
        push_operands(arena, &stack, insn->operands, insn->operand_count);
    }
    while (stack.count) {
        const struct operand *operand = vec_pop(&stack);
        if (operand->kind == OPERAND_REGISTER || operand->indexed)
            offer_register(search, operand->reg);
        if (operand->kind == OPERAND_VARIABLE && is_sought(search, operand->variable->name))
            define(search, operand->variable->offset);
        else if (operand->kind == OPERAND_FUNCTION)
            offer_function(search, operand->function);
        else if (operand->kind == OPERAND_VECTOR || operand->kind == OPERAND_PAIR || operand->kind == OPERAND_TUPLE)
            push_operands(arena, &stack, operand->elements, operand->count);
    }
}

static void offer_labels(const struct search *search)
{
    text_offset use = search->found->name.start;
    const struct label *innermost = NULL;
    vec_each (label, &search->found->function->labels)
        if (label->scope_start <= use && use <= label->scope_end && is_sought(search, label->name) &&
            (!innermost || label->scope_start > innermost->scope_start))
            innermost = label;
    if (innermost)
        define(search, innermost->offset);
}

/* The instruction whose text holds `offset`, or NULL. */
static const struct insn *insn_at(const struct lines *lines, const struct function *function, text_offset offset)
{
    const struct insn *last = NULL;
    vec_each (insn, &function->insns)
        if (insn->offset <= offset)
            last = insn;
    return last && !memchr(lines->text + last->offset, ';', offset - last->offset) ? last : NULL;
}

static const struct function *function_at(const struct module *module, text_offset offset)
{
    vec_each (function, &module->functions)
        if ((*function)->has_body && (*function)->offset <= offset && offset < (*function)->end)
            return *function;
    return NULL;
}

struct lookup look_up(const struct lines *lines, text_offset offset)
{
    struct lookup found = {.name = name_at(lines, offset)};
    if (found.name.start == found.name.end)
        return found;
    struct parser *parser = parser_open(lines->text, lines->length);
    while ((found.module = parser_next(parser)) && !(found.function = function_at(found.module, found.name.start)))
        module_free(found.module);
    parser_close(parser);
    if (!found.module)
        return found;

    struct search search = {lines, &found, insn_at(lines, found.function, found.name.start)};
    if (search.insn)
        offer_operands(&search);
    if (!found.is_defined)
        offer_labels(&search);
    return found;
}

void lookup_free(struct lookup *lookup)
{
    if (lookup->module)
        module_free(lookup->module);
}
