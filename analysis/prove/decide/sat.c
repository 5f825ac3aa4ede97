#include "analysis/prove/decide/sat.h"

#include "support/vec.h"

enum { FIRST_RESTART = 64 };
enum __attribute__((packed)) truth { UNSET, HOLDS, FAILS };

/* The first two literals are watched. In the reason for a literal, that literal is the first. */
struct clause {
    uint32_t count;
    literal literals[];
};

struct watch {
    struct clause *clause;
    literal other; /* one of its literals: while that holds, the clause needs no visit */
};

struct watches {
    struct watch *items;
    uint32_t count, capacity;
};

struct unknown {
    struct watches watches[2];
    const struct clause *reason;
    double activity;
    uint32_t depth;
    uint32_t place; /* in the heap, plus 1; or 0 */
    bool last_held, seen;
};

struct sat {
    struct arena *arena;
    VEC(struct unknown) unknowns;
    VEC(enum truth) truth; /* by literal */
    VEC(literal) trail, learnt;
    VEC(uint32_t) decisions; /* places in the trail */
    VEC(uint32_t) heap;      /* of variables, the most active first */
    uint32_t propagated;
    double bump;
    int64_t budget;
    bool is_contradictory;
};

static struct unknown *unknown_of(const struct sat *sat, literal a)
{
    return &sat->unknowns.items[a / 2];
}

static enum truth truth_of(const struct sat *sat, literal a)
{
    return sat->truth.items[a];
}

static double activity_at(const struct sat *sat, uint32_t place)
{
    return sat->unknowns.items[sat->heap.items[place]].activity;
}

static void put(struct sat *sat, uint32_t place, uint32_t variable)
{
    sat->heap.items[place] = variable;
    sat->unknowns.items[variable].place = place + 1;
}

static void promote(struct sat *sat, uint32_t variable)
{
    const struct unknown *unknown = &sat->unknowns.items[variable];
    if (!unknown->place)
        vec_push(sat->arena, &sat->heap, variable);
    uint32_t place = (unknown->place ? unknown->place : sat->heap.count) - 1;
    for (; place && activity_at(sat, (place - 1) / 2) < unknown->activity; place = (place - 1) / 2)
        put(sat, place, sat->heap.items[(place - 1) / 2]);
    put(sat, place, variable);
}

static uint32_t take_most_active(struct sat *sat)
{
    uint32_t top = sat->heap.items[0], last = vec_pop(&sat->heap), place = 0;
    for (uint32_t child = 1; child < sat->heap.count; place = child, child = 2 * child + 1) {
        child += child + 1 < sat->heap.count && activity_at(sat, child + 1) > activity_at(sat, child);
        if (activity_at(sat, child) <= sat->unknowns.items[last].activity)
            break;
        put(sat, place, sat->heap.items[child]);
    }
    put(sat, place, last);
    sat->unknowns.items[top].place = 0;
    return top;
}

static void assign(struct sat *sat, literal a, const struct clause *reason)
{
    sat->truth.items[a] = HOLDS;
    sat->truth.items[a ^ 1] = FAILS;
    unknown_of(sat, a)->reason = reason;
    unknown_of(sat, a)->depth = sat->decisions.count;
    vec_push(sat->arena, &sat->trail, a);
}

literal sat_variable(struct sat *sat, bool is_input)
{
    vec_push(sat->arena, &sat->unknowns, (struct unknown){.activity = is_input});
    vec_push(sat->arena, &sat->truth, UNSET);
    vec_push(sat->arena, &sat->truth, UNSET);
    promote(sat, sat->unknowns.count - 1);
    return 2 * (sat->unknowns.count - 1);
}

struct sat *sat_new(struct arena *arena)
{
    struct sat *sat = arena_new(arena, struct sat);
    sat->arena = arena;
    sat->bump = 1;
    assign(sat, sat_variable(sat, false), NULL);
    return sat;
}

static void watch(struct sat *sat, struct clause *clause, unsigned which)
{
    literal a = clause->literals[which];
    vec_push(sat->arena, &unknown_of(sat, a)->watches[a & 1], (struct watch){clause, clause->literals[!which]});
}

static const struct clause *add_clause(struct sat *sat, const literal *literals, uint32_t count)
{
    struct clause *clause = arena_alloc(sat->arena, 1, sizeof *clause + count * sizeof *literals);
    clause->count = count;
    for (uint32_t i = 0; i < count; i++)
        clause->literals[i] = literals[i];
    watch(sat, clause, 0);
    watch(sat, clause, 1);
    return clause;
}

void sat_require(struct sat *sat, literal a, literal b, literal c)
{
    literal given[] = {a, b == a ? NEVER : b, c == a || c == b ? NEVER : c}, open[3];
    uint32_t count = 0;
    for (unsigned i = 0; i < 3; i++) {
        if (truth_of(sat, given[i]) == HOLDS)
            return;
        if (truth_of(sat, given[i]) == UNSET)
            open[count++] = given[i];
    }
    if (count > 1)
        add_clause(sat, open, count);
    else if (count)
        assign(sat, open[0], NULL);
    else
        sat->is_contradictory = true;
}

/* Moves the second watch to a literal that has not failed, if there is one. */
static bool rewatch(struct sat *sat, struct clause *clause)
{
    for (uint32_t i = 2; i < clause->count; i++) {
        literal a = clause->literals[i];
        if (truth_of(sat, a) != FAILS) {
            clause->literals[i] = clause->literals[1];
            clause->literals[1] = a;
            watch(sat, clause, 1);
            return true;
        }
    }
    return false;
}

/* Returns a clause that fails, or NULL. */
static const struct clause *propagate(struct sat *sat)
{
    const struct clause *conflict = NULL;
    while (!conflict && sat->propagated < sat->trail.count) {
        literal failed = sat->trail.items[sat->propagated++] ^ 1;
        struct watches *watches = &unknown_of(sat, failed)->watches[failed & 1];
        uint32_t kept = 0;
        sat->budget -= 2 + watches->count;
        for (uint32_t i = 0; i < watches->count; i++) {
            struct watch visited = watches->items[i];
            if (!conflict && truth_of(sat, visited.other) != HOLDS) {
                literal *literals = visited.clause->literals;
                visited.other = literals[0] = literals[0] ^ literals[1] ^ failed;
                literals[1] = failed;
                if (truth_of(sat, visited.other) != HOLDS && rewatch(sat, visited.clause))
                    continue;
                if (truth_of(sat, visited.other) == FAILS)
                    conflict = visited.clause;
                else if (truth_of(sat, visited.other) == UNSET)
                    assign(sat, visited.other, visited.clause);
            }
            watches->items[kept++] = visited;
        }
        watches->count = kept;
    }
    return conflict;
}

static void backtrack(struct sat *sat, uint32_t depth)
{
    if (sat->decisions.count <= depth)
        return;
    sat->propagated = sat->decisions.items[depth];
    sat->decisions.count = depth;
    while (sat->trail.count > sat->propagated) {
        literal a = vec_pop(&sat->trail);
        sat->truth.items[a] = sat->truth.items[a ^ 1] = UNSET;
        unknown_of(sat, a)->last_held = !(a & 1);
        if (!unknown_of(sat, a)->place)
            promote(sat, a / 2);
    }
}

static void decay(struct sat *sat)
{
    static const double growth = 1.06, ceiling = 1e100;
    sat->bump *= growth;
    if (sat->bump < ceiling)
        return;
    sat->bump /= ceiling;
    vec_each (unknown, &sat->unknowns)
        unknown->activity /= ceiling;
}

/* Resolves the conflict with reasons until one literal of the last decision is left, and puts that one first. */
static void resolve(struct sat *sat, const struct clause *clause)
{
    sat->learnt.count = 0;
    vec_push(sat->arena, &sat->learnt, NEVER);
    uint32_t open = 0, place = sat->trail.count;
    for (uint32_t first = 0; !first || open; first = 1) {
        sat->budget -= clause->count;
        for (uint32_t i = first; i < clause->count; i++) {
            struct unknown *unknown = unknown_of(sat, clause->literals[i]);
            if (unknown->seen || !unknown->depth)
                continue;
            unknown->seen = true;
            unknown->activity += sat->bump;
            if (unknown->place)
                promote(sat, clause->literals[i] / 2);
            if (unknown->depth == sat->decisions.count)
                open++;
            else
                vec_push(sat->arena, &sat->learnt, clause->literals[i]);
        }
        while (!unknown_of(sat, sat->trail.items[--place])->seen) {
        }
        unknown_of(sat, sat->trail.items[place])->seen = false;
        clause = unknown_of(sat, sat->trail.items[place])->reason;
        open--;
    }
    sat->learnt.items[0] = sat->trail.items[place] ^ 1;
}

/* Whether the other literals of the learnt clause imply this one. */
static bool is_redundant(const struct sat *sat, literal a)
{
    const struct clause *reason = unknown_of(sat, a)->reason;
    for (uint32_t i = 1; reason && i < reason->count; i++)
        if (!unknown_of(sat, reason->literals[i])->seen && unknown_of(sat, reason->literals[i])->depth)
            return false;
    return reason != NULL;
}

static void swap(literal *a, literal *b)
{
    literal first = *a;
    *a = *b;
    *b = first;
}

static void learn(struct sat *sat, const struct clause *conflict)
{
    resolve(sat, conflict);
    literal *learnt = sat->learnt.items;
    uint32_t count = 1;
    for (uint32_t i = 1; i < sat->learnt.count; i++)
        if (!is_redundant(sat, learnt[i]))
            swap(&learnt[count++], &learnt[i]);
    vec_each (a, &sat->learnt)
        unknown_of(sat, *a)->seen = false;
    for (uint32_t i = 2; i < count; i++)
        if (unknown_of(sat, learnt[i])->depth > unknown_of(sat, learnt[1])->depth)
            swap(&learnt[1], &learnt[i]);
    backtrack(sat, count > 1 ? unknown_of(sat, learnt[1])->depth : 0);
    assign(sat, learnt[0], count > 1 ? add_clause(sat, learnt, count) : NULL);
    decay(sat);
}

/* False if every variable has its value. */
static bool decide(struct sat *sat)
{
    while (sat->heap.count) {
        literal a = 2 * take_most_active(sat);
        sat->budget -= 2;
        if (truth_of(sat, a) == UNSET) {
            vec_push(sat->arena, &sat->decisions, sat->trail.count);
            assign(sat, a + !unknown_of(sat, a)->last_held, NULL);
            return true;
        }
    }
    return false;
}

static enum answer search(struct sat *sat)
{
    for (uint32_t conflicts = 0, restart = FIRST_RESTART; sat->budget > 0;) {
        const struct clause *conflict = propagate(sat);
        if (conflict && !sat->decisions.count)
            return IMPOSSIBLE;
        if (conflict) {
            learn(sat, conflict);
            conflicts++;
        } else if (conflicts >= restart) {
            backtrack(sat, 0);
            conflicts = 0;
            restart += restart / 8;
        } else if (!decide(sat)) {
            return POSSIBLE;
        }
    }
    return UNDECIDED;
}

enum answer sat_solve(struct sat *sat, int64_t *budget)
{
    sat->budget = *budget;
    enum answer answer = sat->is_contradictory ? IMPOSSIBLE : search(sat);
    *budget = sat->budget;
    return answer;
}

bool sat_holds(const struct sat *sat, literal a)
{
    return truth_of(sat, a) == HOLDS;
}
