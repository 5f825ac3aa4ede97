#include "analysis/launch/drawer.h"

#include "analysis/launch/evaluate.h"
#include "analysis/launch/refusal.h"

enum {
    MAX_CANDIDATES = 160,
    MAX_REPAIRS = 8,
    NEIGHBOURS = 512,
    UNMET = 1000, /* the cost of a condition that cannot hold */
};
#define LARGEST_PRODUCT (INT64_C(1) << 30)

static uint32_t least(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

static uint32_t cost_to_be(const struct drawer *drawer, expr_id id, bool wanted)
{
    const struct expr *node = &drawer->exprs->nodes.items[id];
    const uint32_t *a = drawer->costs[node->a], *b = drawer->costs[node->b], *c = drawer->costs[node->c];
    switch (node->kind) {
    case EXPR_CONSTANT: return node->number == wanted ? 0 : UNMET;
    case EXPR_AND:
    case EXPR_OR:
        return (node->kind == EXPR_AND) == wanted ? least(a[wanted] + b[wanted], UNMET) : least(a[wanted], b[wanted]);
    case EXPR_XOR: return least(least(a[0] + b[wanted], a[1] + b[!wanted]), UNMET);
    case EXPR_SELECT: return least(least(a[1] + b[wanted], a[0] + c[wanted]), UNMET);
    default: return drawer->values[id] != wanted;
    }
}

void drawer_evaluate(struct drawer *drawer)
{
    const struct exprs *exprs = drawer->exprs;
    exprs_evaluate(exprs, drawer->symbols, drawer->values);
    *drawer->budget -= exprs->nodes.count;
    drawer->is_too_large = false;
    for (expr_id id = 1; id < exprs->nodes.count; id++) {
        const struct expr *node = &exprs->nodes.items[id];
        expr_id a = node->a, b = node->b;
        drawer->tested[id] = 0;
        if (node->kind == EXPR_SELECT) {
            drawer->tested[id] = drawer->all_sources[a];
            a = b = drawer->values[node->a] ? node->b : node->c;
        }
        drawer->sources[id] =
            node->kind == EXPR_SYMBOL ? symbol_bit(node->number) : drawer->sources[a] | drawer->sources[b];
        drawer->tested[id] |= drawer->tested[a] | drawer->tested[b];
        if (node->kind == EXPR_MUL && drawer->sources[id] &&
            (drawer->sources[b] || drawer->values[b] < LARGEST_PRODUCT / 64)) {
            __int128 product =
                (__int128)as_signed(drawer->values[a], node->bits) * as_signed(drawer->values[b], node->bits);
            drawer->is_too_large |= product > LARGEST_PRODUCT;
        }
        for (unsigned wanted = 0; node->bits == 1 && wanted < 2; wanted++)
            drawer->costs[id][wanted] = cost_to_be(drawer, id, wanted);
    }
}

static uint32_t blame(struct drawer *drawer, uint32_t cost, symbol_set symbols)
{
    drawer->blamed |= cost ? symbols : 0;
    return cost;
}

/* What is wrong with constants is the host's fault, and no draw's. */
static uint32_t unmet(struct drawer *drawer)
{
    const struct binding *binding = drawer->binding;
    const struct draw *draw = &drawer->draw;
    const symbol_set *all = drawer->all_sources;
    drawer_evaluate(drawer);
    drawer->blamed = 0;
    uint32_t count = blame(drawer, drawer->costs[binding->condition][true], all[binding->condition]);
    vec_each (goal, &drawer->goals) {
        bool is_test = expr_at(drawer->exprs, goal->id).bits == 1;
        count += blame(drawer, is_test ? drawer->costs[goal->id][goal->value] : drawer->values[goal->id] != goal->value,
                       all[goal->id]);
    }
    for (unsigned i = 0; i < 2 * AXES; i++) {
        expr_id extent = i < AXES ? binding->block[i] : binding->grid[i - AXES];
        count += blame(drawer, all[extent] && draw_number(draw, extent) <= 0, all[extent]);
    }
    for (uint32_t i = 0; i < binding->signature->uses.count; i++) {
        expr_id bytes = binding->params[i].buffer_bytes;
        count += blame(drawer, drawer->sources[bytes] && draw_number(draw, bytes) <= 0, all[bytes]);
    }
    struct refusal refusal = draw_refusal(draw);
    return count + blame(drawer, refusal.kind != REFUSAL_NONE && refusal.sources, refusal.sources);
}

typedef struct {
    uint64_t items[MAX_CANDIDATES];
    uint32_t count;
} candidate_list;

static void offer(candidate_list *candidates, uint64_t value)
{
    for (uint32_t i = 0; i < candidates->count; i++)
        if (candidates->items[i] == value)
            return;
    if (candidates->count < MAX_CANDIDATES && value <= INT32_MAX)
        candidates->items[candidates->count++] = value;
}

/* The numbers that the symbol is compared with or divided by, and their neighbours. */
static void find_candidates(const struct drawer *drawer, uint32_t symbol, candidate_list *candidates)
{
    uint64_t now = drawer->symbols[symbol];
    for (uint64_t power = 1; power <= LARGEST_UNIT; power *= 2)
        offer(candidates, power);
    offer(candidates, 0);
    vec_each (goal, &drawer->goals)
        offer(candidates, goal->value);
    for (expr_id id = 1; id < drawer->exprs->nodes.count; id++) {
        struct expr node = expr_at(drawer->exprs, id);
        if (!node.b || node.kind < EXPR_DIV_U || node.kind > EXPR_LT_S ||
            !(drawer->all_sources[id] & symbol_bit(symbol)))
            continue;
        bool is_left = drawer->all_sources[node.a] & symbol_bit(symbol);
        uint64_t other = drawer->values[is_left ? node.b : node.a], own = drawer->values[is_left ? node.a : node.b];
        if (node.kind >= EXPR_EQ) {
            uint64_t solved = own ? other * now / own : other;
            const uint64_t values[] = {
                other, other + 1, other - 1, 2 * other + 3, solved, solved + solved / 2 + 3, now + other - own};
            for (size_t i = 0; i < COUNT_OF(values); i++)
                offer(candidates, values[i]);
        } else if (other && other < LARGEST_UNIT) {
            other += node.kind == EXPR_AND;
            offer(candidates, now + other - now % other);
            offer(candidates, now + 1);
        }
    }
}

static double distance(uint64_t a, uint64_t b)
{
    return a > b ? (double)(a + 1) / (double)(b + 1) : (double)(b + 1) / (double)(a + 1);
}

struct change {
    uint32_t unmet, symbol;
    uint64_t value;
    double distance;
};

static void try_value(struct drawer *drawer, uint32_t symbol, uint64_t value, struct change *best)
{
    uint64_t now = drawer->symbols[symbol];
    drawer->symbols[symbol] = value;
    struct change change = {unmet(drawer), symbol, value, distance(now, value)};
    drawer->symbols[symbol] = now;
    if (change.unmet < best->unmet || (change.unmet == best->unmet && change.distance < best->distance))
        *best = change;
}

bool drawer_repair(struct drawer *drawer)
{
    uint32_t count = drawer->exprs->unknowns.count;
    for (unsigned round = 0; round < MAX_REPAIRS; round++) {
        struct change best = {unmet(drawer)};
        uint32_t before = best.unmet;
        symbol_set blamed = drawer->blamed;
        if (!before || before >= UNMET)
            return !before;
        for (uint32_t symbol = 0; symbol < count && (*drawer->budget > 0); symbol++) {
            candidate_list candidates = {.count = 0};
            if (!(blamed & symbol_bit(symbol)))
                continue;
            drawer_evaluate(drawer);
            find_candidates(drawer, symbol, &candidates);
            for (uint32_t i = 0; i < candidates.count; i++)
                try_value(drawer, symbol, candidates.items[i], &best);
        }
        /* A remainder of a sum has no candidate, as in `(n + 23) % 256 == 0`. */
        uint32_t last = blamed ? 63U - (uint32_t)__builtin_clzll(blamed) : 0;
        for (uint32_t i = 1;
             best.unmet == before && blamed && !drawer->goals.count && i <= NEIGHBOURS && (*drawer->budget > 0); i++)
            try_value(drawer, last, drawer->symbols[last] + i, &best);
        if (best.unmet == before)
            return false;
        drawer->symbols[best.symbol] = best.value;
    }
    return !unmet(drawer);
}
