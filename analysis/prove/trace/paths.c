#include "analysis/prove/trace/paths.h"

static struct path *new_path(struct terms *terms, struct path *parent, term condition, term possible)
{
    struct path *path = arena_new(terms->values.arena, struct path);
    *path = (struct path){.parent = parent, .condition = condition, .possible = possible, .strands = 1, .staying = 1};
    path->guard = parent ? term_and(terms, parent->guard, condition) : condition;
    path->depth = parent ? parent->depth + 1 : 0;
    return path;
}

struct path *path_root(struct terms *terms)
{
    return new_path(terms, NULL, TRUE_VALUE, TRUE_VALUE);
}

static void add_strands(struct terms *terms, struct path *path, uint32_t change)
{
    terms->work += path->depth;
    for (; path; path = path->parent) {
        path->strands += change;
        path->staying += change;
    }
}

void path_split(struct terms *terms, struct path *path, term condition, struct path **holds, struct path **fails)
{
    term opposite = term_not(terms, condition);
    term may_hold = term_and(terms, path->possible, term_possible(terms, condition));
    term may_fail = term_and(terms, path->possible, term_possible(terms, opposite));
    if (may_hold == FALSE_VALUE || may_fail == FALSE_VALUE) {
        *holds = may_hold == FALSE_VALUE ? NULL : path;
        *fails = *holds ? NULL : path;
        return;
    }
    add_strands(terms, path, 1);
    *holds = new_path(terms, path, condition, may_hold);
    *fails = new_path(terms, path, opposite, may_fail);
}

struct path *path_common(struct path *a, struct path *b)
{
    while (a != b) {
        if (a->depth > b->depth)
            a = a->parent;
        else
            b = b->parent;
    }
    return a;
}

void path_depart(struct path *path, const struct path *common)
{
    for (; path != common; path = path->parent) {
        path->staying--;
        path->has_lost = true;
    }
}

struct path *path_merge(struct terms *terms, struct path *common, uint32_t count, term any)
{
    add_strands(terms, common, 1 - count);
    if (common->strands > 1)
        return new_path(terms, common, any, term_and(terms, common->possible, term_possible(terms, any)));
    while (common->parent && common->parent->strands == 1)
        common = common->parent;
    return common;
}

void path_drop(struct terms *terms, struct path *path)
{
    add_strands(terms, path, UINT32_MAX);
}

void path_leave(struct terms *terms, struct path *path)
{
    terms->work += path->depth;
    for (; path; path = path->parent)
        path->staying--;
}

term path_beyond(struct terms *terms, const struct path *path, const struct path *ancestor)
{
    term all = TRUE_VALUE;
    terms->work += 32 * (uint64_t)(path->depth - ancestor->depth);
    for (; path && path != ancestor; path = path->parent)
        all = term_and(terms, all, path->condition);
    return all;
}

term path_or_gone(struct terms *terms, const struct path *path)
{
    term all = TRUE_VALUE;
    bool has_left = false;
    terms->work += 32 * (uint64_t)path->depth;
    for (const struct path *step = path; step->parent; step = step->parent) {
        if (step->parent->has_lost || step->parent->staying != step->staying)
            all = term_and(terms, all, step->condition);
        else
            has_left |= term_traits(terms, step->condition)->sharing > SAME_IN_CTA;
    }
    return has_left ? all : path->guard;
}

bool path_is_within(const struct path *path, const struct path *ancestor)
{
    while (path->depth > ancestor->depth)
        path = path->parent;
    return path == ancestor;
}
