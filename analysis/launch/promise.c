/* C's integer expressions, by precedence climbing. A field of a parameter is `p0.8`, since `+` would be ambiguous. */
#include "analysis/launch/promise.h"

#include "support/text.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_NESTING = 32, MAX_PROMISE_LENGTH = 1000 };

enum twist { PLAIN = 0, SWAPPED = 1, NEGATED = 2, LOGICAL = 4 };

/* A longer sign stands before those that it starts with. */
static const struct infix {
    const char *sign;
    unsigned precedence;
    enum expr_kind kind;
    unsigned twists;
} infixes[] = {
    {"||", 1, EXPR_OR, LOGICAL},
    {"&&", 2, EXPR_AND, LOGICAL},
    {"|", 3, EXPR_OR, PLAIN},
    {"^", 4, EXPR_XOR, PLAIN},
    {"&", 5, EXPR_AND, PLAIN},
    {"==", 6, EXPR_EQ, PLAIN},
    {"!=", 6, EXPR_EQ, NEGATED},
    {"<<", 8, EXPR_SHL, PLAIN},
    {">>", 8, EXPR_SHR_S, PLAIN},
    {">=", 7, EXPR_LT_S, NEGATED},
    {"<=", 7, EXPR_LT_S, SWAPPED | NEGATED},
    {"<", 7, EXPR_LT_S, PLAIN},
    {">", 7, EXPR_LT_S, SWAPPED},
    {"+", 9, EXPR_ADD, PLAIN},
    {"-", 9, EXPR_SUB, PLAIN},
    {"*", 10, EXPR_MUL, PLAIN},
    {"/", 10, EXPR_DIV_S, PLAIN},
    {"%", 10, EXPR_REM_S, PLAIN},
};

struct promise_reader {
    struct exprs *exprs;
    const char *at;
    const char *expected; /* the first thing that was missing */
    const char *failed_at;
    unsigned nesting;
};

static expr_id fail(struct promise_reader *reader, const char *expected)
{
    if (!reader->expected) {
        reader->expected = expected;
        reader->failed_at = reader->at;
    }
    return 0;
}

static bool comes(struct promise_reader *reader, const char *sign)
{
    reader->at += strspn(reader->at, " \t");
    return starts_with(reader->at, sign);
}

static bool take(struct promise_reader *reader, const char *sign)
{
    bool is_there = comes(reader, sign);
    reader->at += is_there ? strlen(sign) : 0;
    return is_there;
}

static uint64_t take_number(struct promise_reader *reader, uint64_t most)
{
    int base = comes(reader, "0x") || comes(reader, "0X") ? 16 : 10;
    char *end;
    errno = 0;
    uint64_t number = strtoull(reader->at, &end, base);
    if (!isdigit((unsigned char)*reader->at))
        return fail(reader, "a number");
    if (errno || number > most)
        return fail(reader, "a smaller number");
    reader->at = end;
    return number;
}

static struct unknown take_name(struct promise_reader *reader)
{
    const char *start = reader->at;
    struct unknown unknown = {UNKNOWN_NAMED_PARAM};
    size_t length = 0;
    while (is_word_character(start[length]))
        length++;
    if (starts_with(start, "blockDim.") || starts_with(start, "gridDim.")) {
        reader->at += length + 1;
        if (*reader->at < 'x' || *reader->at > 'z') {
            fail(reader, "x, y or z");
            return unknown;
        }
        unknown.kind = *start == 'b' ? UNKNOWN_BLOCK_SIZE : UNKNOWN_GRID_SIZE;
        unknown.index = (uint32_t)(*reader->at++ - 'x');
    } else if (*start == 'p' && length > 1 && strspn(start + 1, "0123456789") == length - 1) {
        reader->at++;
        unknown.kind = UNKNOWN_PARAM;
        unknown.index = (uint32_t)take_number(reader, UINT16_MAX);
        if (*reader->at == '.' && take(reader, "."))
            unknown.offset = (uint32_t)take_number(reader, UINT16_MAX);
    } else {
        reader->at += length;
    }
    if (!length)
        fail(reader, "a number or a name");
    unknown.name = arena_strndup(reader->exprs->arena, start, (size_t)(reader->at - start));
    return unknown;
}

static expr_id symbol_for(struct exprs *exprs, struct unknown unknown)
{
    for (uint32_t i = 0; unknown.name && i < exprs->unknowns.count; i++)
        if (strcmp(exprs->unknowns.items[i].name, unknown.name) == 0)
            return expr_intern(exprs, (struct expr){EXPR_SYMBOL, 64, .number = i});
    return unknown.name ? expr_new_symbol(exprs, 64, unknown) : 0;
}

static expr_id truth_of(struct exprs *exprs, expr_id number)
{
    return expr_not(exprs, expr_binary(exprs, EXPR_EQ, number, expr_constant(exprs, 64, 0)));
}

static expr_id apply(struct exprs *exprs, const struct infix *infix, expr_id a, expr_id b)
{
    if (infix->twists & LOGICAL) {
        a = truth_of(exprs, a);
        b = truth_of(exprs, b);
    }
    expr_id result =
        infix->twists & SWAPPED ? expr_binary(exprs, infix->kind, b, a) : expr_binary(exprs, infix->kind, a, b);
    return expr_resize(exprs, infix->twists & NEGATED ? expr_not(exprs, result) : result, 64);
}

/* NOLINTBEGIN(misc-no-recursion): MAX_NESTING bounds it */
static expr_id take_expression(struct promise_reader *reader, unsigned least);

static expr_id take_term(struct promise_reader *reader)
{
    struct exprs *exprs = reader->exprs;
    if (reader->nesting == MAX_NESTING)
        return fail(reader, "less nesting");
    reader->nesting++;
    expr_id term;
    if (take(reader, "(")) {
        term = take_expression(reader, 1);
        term = take(reader, ")") ? term : fail(reader, "')'");
    } else if (take(reader, "-")) {
        term = take_term(reader);
        term = expr_binary(exprs, EXPR_SUB, expr_constant(exprs, 64, 0), term);
    } else if (take(reader, "!")) {
        term = expr_resize(exprs, expr_not(exprs, truth_of(exprs, take_term(reader))), 64);
    } else if (isdigit((unsigned char)*reader->at)) {
        term = expr_constant(exprs, 64, take_number(reader, INT64_MAX));
    } else {
        term = symbol_for(exprs, take_name(reader));
    }
    reader->nesting--;
    return term;
}

static expr_id take_expression(struct promise_reader *reader, unsigned least)
{
    expr_id left = take_term(reader);
    while (!reader->expected) {
        const struct infix *infix = infixes;
        while (infix < infixes + COUNT_OF(infixes) && !comes(reader, infix->sign))
            infix++;
        if (infix == infixes + COUNT_OF(infixes) || infix->precedence < least)
            break;
        take(reader, infix->sign);
        left = apply(reader->exprs, infix, left, take_expression(reader, infix->precedence + 1));
    }
    return left;
}
/* NOLINTEND(misc-no-recursion) */

static struct unknown take_target(struct promise_reader *reader)
{
    struct unknown pointer = {UNKNOWN_PARAM};
    reader->at += strspn(reader->at, " \t");
    if (isdigit((unsigned char)*reader->at))
        pointer.index = (uint32_t)take_number(reader, UINT16_MAX);
    else
        pointer = take_name(reader);
    if (pointer.kind != UNKNOWN_PARAM && pointer.kind != UNKNOWN_NAMED_PARAM)
        fail(reader, "a parameter");
    if (take(reader, "+"))
        pointer.offset = (uint32_t)take_number(reader, UINT16_MAX);
    if (!take(reader, "="))
        fail(reader, "'='");
    return pointer;
}

const char *promise_parse(struct arena *arena, enum promise_kind kind, const char *text, struct promise *promise)
{
    if (strlen(text) > MAX_PROMISE_LENGTH)
        return arena_printf(arena, "an expression has at most %d characters", MAX_PROMISE_LENGTH);
    *promise = (struct promise){kind, arena_strdup(arena, text), {arena}};
    struct promise_reader reader = {&promise->exprs, text};
    if (kind != PROMISE_CONDITION)
        promise->target = take_target(&reader);
    expr_id value = take_expression(&reader, 1);
    if (*reader.at)
        fail(&reader, "an operator");
    promise->value = kind != PROMISE_CONDITION ? value : truth_of(&promise->exprs, value);
    if (reader.expected && *reader.failed_at)
        return arena_printf(arena, "'%s' needs %s at '%s'", text, reader.expected, reader.failed_at);
    if (reader.expected)
        return arena_printf(arena, "'%s' needs %s at its end", text, reader.expected);
    if (!promise->value)
        return arena_printf(arena, "'%s' has too many operators", text);
    uint64_t number;
    if (!expr_is_constant(&promise->exprs, promise->value, &number))
        return kind == PROMISE_VALUE ? arena_printf(arena, "'%s' gives no plain number", text) : NULL;
    if (kind == PROMISE_CONDITION)
        return number ? NULL : arena_printf(arena, "'%s' never holds", text);
    return kind == PROMISE_VALUE || (int64_t)number >= 0 ? NULL
                                                         : arena_printf(arena, "'%s' gives a negative size", text);
}
