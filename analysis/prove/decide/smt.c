/* Every term is a vector, a predicate one of a single bit, and is named `t` and its id. */
#include "analysis/prove/decide/smt.h"

#include "support/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const functions[VALUE_KIND_COUNT] = {
    [VALUE_ADD] = "bvadd",    [VALUE_SUB] = "bvsub",    [VALUE_MUL] = "bvmul",    [VALUE_DIV_U] = "bvudiv",
    [VALUE_REM_U] = "bvurem", [VALUE_REM_S] = "bvsrem", [VALUE_AND] = "bvand",    [VALUE_OR] = "bvor",
    [VALUE_XOR] = "bvxor",    [VALUE_SHL] = "bvshl",    [VALUE_SHR_U] = "bvlshr", [VALUE_SHR_S] = "bvashr",
    [VALUE_EQ] = "=",         [VALUE_LT_U] = "bvult",   [VALUE_LT_S] = "bvslt",   [VALUE_MIN_U] = "bvult",
    [VALUE_MIN_S] = "bvslt",  [VALUE_MAX_U] = "bvugt",  [VALUE_MAX_S] = "bvsgt",  [VALUE_EXTRACT] = "bvlshr",
};

/* Wide enough for any shift and any product. */
static void print_widened(FILE *out, const struct terms *terms, term id, bool is_signed)
{
    fprintf(out, " ((_ %s_extend %u) t%u)", is_signed ? "sign" : "zero", 128U - term_at(terms, id)->bits, id);
}

static void print_wide(FILE *out, const struct terms *terms, const struct value *value)
{
    bool is_product = value->kind == VALUE_MULHI_U || value->kind == VALUE_MULHI_S;
    unsigned lowest = is_product ? value->bits : 0;
    fprintf(out, "((_ extract %u %u) (%s", lowest + value->bits - 1, lowest,
            is_product ? "bvmul" : functions[value->kind]);
    print_widened(out, terms, value->args[0], value->kind == VALUE_SHR_S || value->kind == VALUE_MULHI_S);
    print_widened(out, terms, value->args[1], value->kind == VALUE_MULHI_S);
    fputs("))", out);
}

static void print_leading_zeros(FILE *out, term a, unsigned width, unsigned bits)
{
    for (unsigned i = width; i-- > 0;)
        fprintf(out, "(ite (= ((_ extract %u %u) t%u) #b1) (_ bv%u %u) ", i, i, a, width - 1 - i, bits);
    fprintf(out, "(_ bv%u %u)", width, bits);
    for (unsigned i = 0; i < width; i++)
        fputc(')', out);
}

static void print_operation(FILE *out, const struct terms *terms, const struct value *value)
{
    term a = value->args[0], b = value->args[1];
    unsigned bits = value->bits, width = term_at(terms, a)->bits;
    const char *function = functions[value->kind];
    switch (value->kind) {
    case VALUE_MULHI_U:
    case VALUE_MULHI_S:
    case VALUE_SHL:
    case VALUE_SHR_U:
    case VALUE_SHR_S:
    case VALUE_EXTRACT: print_wide(out, terms, value); break;
    case VALUE_DIV_S: fprintf(out, "(ite (= t%u (_ bv0 %u)) (bvnot t%u) (bvsdiv t%u t%u))", b, bits, b, a, b); break;
    case VALUE_MIN_U:
    case VALUE_MIN_S:
    case VALUE_MAX_U:
    case VALUE_MAX_S: fprintf(out, "(ite (%s t%u t%u) t%u t%u)", function, a, b, a, b); break;
    case VALUE_EQ:
    case VALUE_LT_U:
    case VALUE_LT_S: fprintf(out, "(ite (%s t%u t%u) #b1 #b0)", function, a, b); break;
    case VALUE_SELECT: fprintf(out, "(ite (= t%u #b1) t%u t%u)", a, b, value->args[2]); break;
    case VALUE_ZEXT: fprintf(out, "((_ zero_extend %u) t%u)", bits - width, a); break;
    case VALUE_SEXT: fprintf(out, "((_ sign_extend %u) t%u)", bits - width, a); break;
    case VALUE_CONCAT: fprintf(out, "(concat t%u t%u)", b, a); break;
    case VALUE_CLZ: print_leading_zeros(out, a, width, bits); break;
    default: fprintf(out, "(%s t%u t%u)", function ? function : "unknown", a, b);
    }
}

static void print_part(FILE *out, const struct formula *formula, term id)
{
    const struct value *value = term_at(formula->terms, id);
    struct bounds bounds = term_traits(formula->terms, id)->bounds;
    unsigned bits = value->bits;
    fprintf(out, "(declare-const t%u (_ BitVec %u))\n", id, bits);
    if (formula_leaves_free(formula, id)) {
        fprintf(out, "(assert (and (bvule (_ bv%" PRIu64 " %u) t%u) (bvule t%u (_ bv%" PRIu64 " %u))", bounds.low, bits,
                id, id, bounds.high, bits);
        fprintf(out, " (= t%u (bvand t%u (_ bv%" PRIu64 " %u)))))\n", id, id, bounds.ones, bits);
        return;
    }
    /* Unlike a definition, an equation is not copied into each of its users. */
    fprintf(out, "(assert (= t%u ", id);
    if (value->kind == VALUE_CONSTANT)
        fprintf(out, "(_ bv%" PRIu64 " %u)", value->number, bits);
    else
        print_operation(out, formula->terms, value);
    fputs("))\n", out);
}

static const char *write_script(const struct formula *formula)
{
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out)
        out_of_memory();
    fputs("(set-logic QF_BV)\n", out);
    vec_each (part, &formula->parts)
        print_part(out, formula, *part);
    fprintf(out, "(assert (= t%u #b1))\n(check-sat)\n(exit)\n", formula->goal);
    if (fclose(out) != 0)
        out_of_memory();
    const char *script = arena_strndup(formula->arena, text, size);
    free(text);
    return script;
}

/* Any word besides the answer is a complaint about the script, of which the solver may then have passed over a part. */
enum answer smt_decide(struct formula *formula, const struct solver *solver)
{
    const char *reply = solver->run(formula->arena, solver, write_script(formula));
    string_list words = split_text(formula->arena, reply ? reply : "", " \t\r\n");
    if (words.count != 1)
        return UNDECIDED;
    return strcmp(words.items[0], "unsat") == 0 ? IMPOSSIBLE
           : strcmp(words.items[0], "sat") == 0 ? POSSIBLE
                                                : UNDECIDED;
}
