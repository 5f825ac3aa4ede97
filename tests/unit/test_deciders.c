/* The prover's bounds, circuits and SMT-LIB, each against `arith` on random expressions. */
#include "analysis/prove/decide/circuit.h"
#include "analysis/prove/decide/smt.h"
#include "driver/solver.h"
#include "tests/unit/harness.h"
#include "tests/unit/random.h"

#include <stdio.h>

enum { SYMBOLS = 3, OPERATIONS = 6, EXPRESSIONS = 25, PLENTY = 1 << 30 };

struct sample {
    struct terms terms;
    struct random random;
    term pinned; /* that each symbol is its number */
    uint32_t count;
    term items[SYMBOLS + OPERATIONS];
    uint64_t numbers[SYMBOLS + OPERATIONS];
};

static void add_item(struct sample *s, term id, uint64_t number)
{
    struct bounds bounds = term_traits(&s->terms, id)->bounds;
    ck_assert(bounds.low <= number && number <= bounds.high && !(number & ~bounds.ones));
    s->numbers[s->count] = number;
    s->items[s->count++] = id;
}

static void add_symbol(struct sample *s, unsigned bits)
{
    uint64_t all = bit_mask(bits), number = random_operand(&s->random) & all;
    uint64_t below = random_operand(&s->random), above = random_operand(&s->random);
    struct bounds bounds = between(below < number ? number - below : 0, above < all - number ? number + above : all);
    bounds.ones &= number | random_operand(&s->random);
    term symbol = random_below(&s->random, 4) ? term_symbol(&s->terms, bits, OWN_TO_THREAD, bounds)
                                              : term_constant(&s->terms, bits, number);
    s->pinned = term_and(&s->terms, s->pinned, term_with(&s->terms, VALUE_EQ, symbol, number));
    add_item(s, symbol, number);
}

static term convert(struct sample *s, enum value_kind kind, unsigned bits, term a, term b)
{
    return term_like(&s->terms, (struct value){.kind = kind, .bits = (uint8_t)bits}, (term[3]){a, b});
}

static void add_operation(struct sample *s, unsigned bits)
{
    struct terms *terms = &s->terms;
    uint32_t x = random_below(&s->random, s->count), y = random_below(&s->random, s->count);
    term a = s->items[x], b = s->items[y];
    uint64_t first = s->numbers[x], second = s->numbers[y], all = bit_mask(bits);
    enum value_kind kind = VALUE_ADD + random_below(&s->random, VALUE_LT_S - VALUE_ADD + 4);
    if (kind >= VALUE_SHL && kind <= VALUE_SHR_S && random_below(&s->random, 2)) {
        b = term_with(terms, VALUE_AND, b, 2 * bits - 1);
        second &= 2 * bits - 1;
    }
    uint64_t number = arith(kind, bits, 0, first, second, 0) & all;
    if (kind < VALUE_EQ) {
        add_item(s, term_binary(terms, kind, a, b), number);
    } else if (kind <= VALUE_LT_S) {
        add_item(s, term_select(terms, term_binary(terms, kind, a, b), a, s->items[0]), number ? first : s->numbers[0]);
    } else if (kind == VALUE_LT_S + 1) {
        term middle = convert(s, VALUE_EXTRACT, bits / 2, a, term_constant(terms, 32, 3));
        add_item(s, convert(s, VALUE_SEXT, bits, middle, NO_VALUE),
                 (uint64_t)sign_extend(first >> 3 & bit_mask(bits / 2), bits / 2) & all);
    } else if (kind == VALUE_LT_S + 2) {
        term joined = convert(s, VALUE_CONCAT, bits, term_resize(terms, a, bits / 2), term_resize(terms, b, bits / 2));
        add_item(s, joined, ((first & bit_mask(bits / 2)) | second << bits / 2) & all);
    } else {
        add_item(s, term_resize(terms, convert(s, VALUE_CLZ, 32, a, NO_VALUE), bits),
                 arith(VALUE_CLZ, bits, 0, first, 0, 0));
    }
}

/* Returns that every operation gives its number. */
static term add_expression(struct sample *s)
{
    unsigned bits = 8U << random_below(&s->random, 4);
    term right = TRUE_VALUE;
    for (s->count = 0; s->count < SYMBOLS;)
        add_symbol(s, bits);
    while (s->count < SYMBOLS + OPERATIONS) {
        add_operation(s, bits);
        right = term_and(&s->terms, right,
                         term_with(&s->terms, VALUE_EQ, s->items[s->count - 1], s->numbers[s->count - 1]));
    }
    return right;
}

static enum answer decide(struct sample *s, term goal, const struct solver *solver)
{
    struct arena arena = {0};
    struct formula formula = {.arena = &arena, .terms = &s->terms, .is_exact = true};
    int64_t budget = PLENTY;
    formula_close(&formula, term_and(&s->terms, s->pinned, goal));
    enum answer answer = solver ? smt_decide(&formula, solver) : circuit_decide(&formula, &budget);
    arena_free(&arena);
    return answer;
}

TEST_EACH(circuits_compute_as_arith_does, 6)
{
    struct sample s = {.random = random_seeded(row)};
    terms_init(&s.terms, &test_arena, 1);
    for (unsigned i = 0; i < EXPRESSIONS; i++) {
        s.pinned = TRUE_VALUE;
        term right = add_expression(&s);
        ck_assert_int_eq(decide(&s, right, NULL), POSSIBLE);
        ck_assert_int_eq(decide(&s, term_not(&s.terms, right), NULL), IMPOSSIBLE);
    }
}

TEST(z3_computes_as_arith_does)
{
    struct solver solver;
    if (find_solver(&test_arena, "z3", &solver)) {
        fputs("# SKIP: z3 is not installed\n", stderr);
        return;
    }
    struct sample s = {.random = random_seeded(0), .pinned = TRUE_VALUE};
    terms_init(&s.terms, &test_arena, 1);
    term right = TRUE_VALUE;
    for (unsigned i = 0; i < EXPRESSIONS; i++)
        right = term_and(&s.terms, right, add_expression(&s));
    ck_assert_int_eq(decide(&s, right, &solver), POSSIBLE);
    ck_assert_int_eq(decide(&s, term_not(&s.terms, right), &solver), IMPOSSIBLE);
}

enum { VARIABLES = 12, CLAUSES = 52 };

static bool satisfies(literal clauses[CLAUSES][3], uint32_t bits)
{
    for (unsigned i = 0; i < CLAUSES; i++) {
        bool holds = false;
        for (unsigned j = 0; j < 3; j++)
            holds |= ((bits >> clauses[i][j] / 2 ^ clauses[i][j]) & 1) != 0;
        if (!holds)
            return false;
    }
    return true;
}

/* With this many clauses, about half the sets can be satisfied. */
TEST(search_agrees_with_trying_every_assignment)
{
    struct random random = random_seeded(0);
    for (unsigned round = 0; round < 400; round++) {
        struct sat *sat = sat_new(&test_arena);
        literal clauses[CLAUSES][3];
        for (unsigned i = 0; i < VARIABLES; i++)
            sat_variable(sat, i % 2);
        for (unsigned i = 0; i < CLAUSES; i++) {
            for (unsigned j = 0; j < 3; j++)
                clauses[i][j] = 2 + random_below(&random, 2 * (size_t)VARIABLES);
            sat_require(sat, clauses[i][0], clauses[i][1], clauses[i][2]);
        }
        bool is_possible = false;
        for (uint32_t bits = 0; bits < 2 << VARIABLES && !is_possible; bits += 2)
            is_possible = satisfies(clauses, bits);
        ck_assert_int_eq(sat_solve(sat, &(int64_t){PLENTY}), is_possible ? POSSIBLE : IMPOSSIBLE);
        uint32_t found = 0;
        for (uint32_t i = 1; i <= VARIABLES; i++)
            found |= (uint32_t)sat_holds(sat, 2 * i) << i;
        ck_assert(!is_possible || satisfies(clauses, found));
    }
}
