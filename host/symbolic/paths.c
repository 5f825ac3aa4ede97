#include "host/symbolic/paths.h"

#include "support/hash.h"

/* NOLINTBEGIN(misc-no-recursion): MAX_TESTS_ON_PATH and MAX_EXPR_DEPTH bound it */

enum { MAX_TESTS_ON_PATH = 2000, MAX_PATH_WORK = 1 << 20 };

static struct decision decision_at(const struct paths *paths, path_id path)
{
    return path > ALWAYS ? paths->decisions.items[path - 2] : (struct decision){0, path, path};
}

static path_id decide(struct paths *paths, expr_id test, path_id if_true, path_id if_false)
{
    if (if_true == if_false)
        return if_true;
    uint32_t *slot = map_slot(paths->exprs->arena, &paths->ids, hash_number(pair_key(if_true, if_false), test));
    if (!*slot) {
        *slot = paths->decisions.count + 2;
        vec_push(paths->exprs->arena, &paths->decisions, (struct decision){test, if_true, if_false});
    }
    return *slot;
}

/* The path's two arms at a test that is at or above its root. */
static struct decision split(const struct paths *paths, path_id path, expr_id test)
{
    struct decision decision = decision_at(paths, path);
    return decision.test == test ? decision : (struct decision){test, path, path};
}

static expr_id top_test(const struct paths *paths, path_id a, path_id b)
{
    expr_id first = decision_at(paths, a).test, second = decision_at(paths, b).test;
    return first > second ? first : second;
}

static bool descend(struct paths *paths, const struct map *memo)
{
    paths->is_exhausted |= paths->depth == MAX_TESTS_ON_PATH || memo->count > MAX_PATH_WORK;
    paths->depth += !paths->is_exhausted;
    return !paths->is_exhausted;
}

static uint32_t ascend(struct paths *paths, struct map *memo, uint64_t key, uint32_t result)
{
    paths->depth--;
    *map_slot(paths->exprs->arena, memo, key) = result + 1;
    return result;
}

/* A conjunction if NEVER is `decisive`, and else a disjunction. */
static path_id combine(struct paths *paths, path_id a, path_id b, path_id decisive)
{
    if (a == decisive || b == decisive)
        return decisive;
    if (a <= ALWAYS || b <= ALWAYS || a == b)
        return a <= ALWAYS ? b : a;
    struct map *memo = decisive == NEVER ? &paths->conjunctions : &paths->disjunctions;
    uint64_t key = a < b ? pair_key(a, b) : pair_key(b, a);
    uint32_t known = map_get(memo, key);
    if (known || !descend(paths, memo))
        return known ? known - 1 : NEVER;
    expr_id test = top_test(paths, a, b);
    struct decision x = split(paths, a, test), y = split(paths, b, test);
    path_id if_true = combine(paths, x.if_true, y.if_true, decisive);
    return ascend(paths, memo, key, decide(paths, test, if_true, combine(paths, x.if_false, y.if_false, decisive)));
}

path_id path_and(struct paths *paths, path_id a, path_id b)
{
    return combine(paths, a, b, NEVER);
}

path_id path_or(struct paths *paths, path_id a, path_id b)
{
    return combine(paths, a, b, ALWAYS);
}

static path_id path_where(struct paths *paths, expr_id condition, bool holds)
{
    struct expr node = expr_at(paths->exprs, condition);
    if (node.kind == EXPR_CONSTANT)
        return (node.number != 0) == holds ? ALWAYS : NEVER;
    uint32_t known = map_get(&paths->of_condition, pair_key(condition, holds));
    if (known)
        return known - 1;
    path_id path;
    if (node.kind == EXPR_AND || node.kind == EXPR_OR) {
        path_id first = path_where(paths, node.a, holds);
        path =
            combine(paths, first, path_where(paths, node.b, holds), (node.kind == EXPR_AND) == holds ? NEVER : ALWAYS);
    } else if (node.kind == EXPR_XOR || node.kind == EXPR_SELECT) {
        bool is_xor = node.kind == EXPR_XOR;
        path_id taken = path_where(paths, node.a, true), passed = path_where(paths, node.a, false);
        taken = path_and(paths, taken, path_where(paths, node.b, holds != is_xor));
        passed = path_and(paths, passed, path_where(paths, is_xor ? node.b : node.c, holds));
        path = path_or(paths, taken, passed);
    } else {
        path = decide(paths, condition, holds ? ALWAYS : NEVER, holds ? NEVER : ALWAYS);
    }
    *map_slot(paths->exprs->arena, &paths->of_condition, pair_key(condition, holds)) = path + 1;
    return path;
}

path_id path_of(struct paths *paths, expr_id condition)
{
    if (!condition)
        condition = expr_new_symbol(paths->exprs, 1, (struct unknown){UNKNOWN_OPAQUE});
    return path_where(paths, condition, true);
}

/* Coudert and Madre's `restrict`. */
path_id path_given(struct paths *paths, path_id path, path_id given)
{
    if (path <= ALWAYS || given <= ALWAYS)
        return path;
    if (path == given)
        return ALWAYS;
    uint32_t known = map_get(&paths->restrictions, pair_key(path, given));
    if (known || !descend(paths, &paths->restrictions))
        return known ? known - 1 : path;
    expr_id test = top_test(paths, path, given);
    struct decision x = split(paths, path, test), y = split(paths, given, test);
    path_id result;
    if (y.if_true == NEVER) {
        result = path_given(paths, x.if_false, y.if_false);
    } else if (y.if_false == NEVER) {
        result = path_given(paths, x.if_true, y.if_true);
    } else if (x.if_true == x.if_false) {
        result = path_given(paths, path, path_or(paths, y.if_true, y.if_false));
    } else {
        path_id if_true = path_given(paths, x.if_true, y.if_true);
        result = decide(paths, test, if_true, path_given(paths, x.if_false, y.if_false));
    }
    return ascend(paths, &paths->restrictions, pair_key(path, given), result);
}

static unsigned tests_left(const struct paths *paths, path_id path, unsigned left)
{
    struct decision root = decision_at(paths, path);
    return path <= ALWAYS || !left ? left : tests_left(paths, root.if_false, tests_left(paths, root.if_true, left - 1));
}

bool path_is_longer(const struct paths *paths, path_id path, unsigned tests)
{
    return !tests_left(paths, path, tests + 1);
}

expr_id path_condition(struct paths *paths, path_id path)
{
    struct exprs *exprs = paths->exprs;
    if (path <= ALWAYS)
        return expr_constant(exprs, 1, path);
    uint32_t known = map_get(&paths->conditions, path);
    if (known || !descend(paths, &paths->conditions))
        return known ? known - 1 : 0;
    struct decision root = decision_at(paths, path);
    expr_id if_true = path_condition(paths, root.if_true), if_false = path_condition(paths, root.if_false), condition;
    if (root.if_false <= ALWAYS)
        condition = root.if_false == NEVER ? expr_binary(exprs, EXPR_AND, if_true, root.test)
                                           : expr_binary(exprs, EXPR_OR, if_true, expr_not(exprs, root.test));
    else if (root.if_true <= ALWAYS)
        condition = root.if_true == NEVER ? expr_binary(exprs, EXPR_AND, if_false, expr_not(exprs, root.test))
                                          : expr_binary(exprs, EXPR_OR, if_false, root.test);
    else
        condition = expr_select(exprs, root.test, if_true, if_false);
    return ascend(paths, &paths->conditions, path, condition);
}

struct projection {
    struct paths *paths;
    bool (*matters)(void *context, expr_id test);
    void *context;
    struct map memo;
};

static path_id project(struct projection *projection, path_id path)
{
    struct paths *paths = projection->paths;
    uint32_t known = map_get(&projection->memo, path);
    if (path <= ALWAYS || known || !descend(paths, &projection->memo))
        return known ? known - 1 : path;
    struct decision root = decision_at(paths, path);
    path_id if_true = project(projection, root.if_true), if_false = project(projection, root.if_false);
    return ascend(paths, &projection->memo, path,
                  projection->matters(projection->context, root.test) ? decide(paths, root.test, if_true, if_false)
                                                                      : path_or(paths, if_true, if_false));
}

path_id path_project(struct paths *paths, path_id path, bool (*matters)(void *context, expr_id test), void *context)
{
    return project(&(struct projection){paths, matters, context}, path);
}

/* NOLINTEND(misc-no-recursion) */
