/* Each style is drawn once freely, and once for each side of each choice. */
#include "analysis/launch/drawer.h"
#include "support/hash.h"

enum { MAX_VARIANTS = 6, MAX_CHOICES = 6, ORDINARY_SIZE = 1024 };

/* Blocks are always powers of two, as kernels count on that. */
static void start_values(struct drawer *drawer, enum draw_style style, uint64_t size)
{
    static const uint64_t blocks[DRAW_STYLES] = {256, 128, 64, 32};
    uint32_t count = drawer->exprs->unknowns.count;
    unsigned axes = (unsigned)__builtin_popcountll(drawer->in_block);
    for (uint32_t i = 0; i < count; i++) {
        uint64_t rank = style == DRAW_RISING ? count - 1 - i : i, *value = &drawer->symbols[i];
        if (drawer->in_block & symbol_bit(i))
            *value = axes == 1 ? blocks[style] : (style == DRAW_ROUND ? 16U : 8U) >> (axes > 2);
        else if (style == DRAW_ROUND)
            *value = size < drawer->unit && size < ORDINARY_SIZE
                         ? size
                         : (size + drawer->unit - 1) / drawer->unit * drawer->unit;
        else if (style == DRAW_SMALL)
            *value = size < WARP_SIZE ? size : WARP_SIZE;
        else
            *value = (size - 1 - size / 50 - rank * size / (count + 1) * 3 / 4) | 1;
    }
}

static bool make_draw(struct drawer *drawer, enum draw_style style)
{
    for (uint64_t size = ORDINARY_SIZE; size >= 4; size /= 4) {
        start_values(drawer, style, size);
        drawer_evaluate(drawer);
        drawer->draw.is_shrunk = size < drawer->unit && size < ORDINARY_SIZE;
        if (!drawer->is_too_large)
            break;
    }
    drawer->draw.style = style;
    return drawer_repair(drawer);
}

static expr_list parts_of(struct arena *arena, const struct binding *binding, uint32_t *shape_count)
{
    expr_list parts = {0};
    for (unsigned axis = 0; axis < AXES; axis++) {
        vec_push(arena, &parts, binding->block[axis]);
        vec_push(arena, &parts, binding->grid[axis]);
        vec_push(arena, &parts, binding->cluster[axis]);
    }
    vec_push(arena, &parts, binding->dynamic_shared);
    *shape_count = parts.count;
    for (uint32_t i = 0; i < binding->signature->uses.count; i++) {
        if (binding->params[i].use.steers) {
            vec_push(arena, &parts, binding->params[i].value);
            vec_push(arena, &parts, binding->params[i].buffer_bytes);
        }
    }
    return parts;
}

static bool is_doubtful(const struct drawer *drawer, symbol_set tested)
{
    symbol_set opaque = drawer->draw.opaque;
    return tested & opaque &&
           __builtin_popcountll((tested | drawer->all_sources[drawer->binding->condition]) & opaque) > 1;
}

static struct draw keep_draw(const struct drawer *drawer, const expr_list *parts)
{
    struct draw draw = drawer->draw;
    draw.unit = (uint32_t)drawer->unit;
    uint32_t count = drawer->exprs->nodes.count;
    draw.symbols = arena_copy(drawer->arena, drawer->symbols, drawer->exprs->unknowns.count + 1, sizeof *draw.symbols);
    draw.values = arena_copy(drawer->arena, drawer->values, count, sizeof *draw.values);
    draw.sources = arena_copy(drawer->arena, drawer->sources, count, sizeof *draw.sources);
    const struct binding *binding = drawer->binding;
    symbol_set tested = drawer->tested[binding->dynamic_shared];
    for (unsigned axis = 0; axis < AXES; axis++)
        tested |= drawer->tested[binding->block[axis]];
    draw.has_doubtful_block = is_doubtful(drawer, tested);
    vec_each (part, parts)
        tested |= drawer->tested[*part];
    draw.has_doubtful_part = is_doubtful(drawer, tested);
    return draw;
}

static uint64_t common_multiple(uint64_t a, uint64_t b)
{
    uint64_t x = a, y = b;
    while (y) {
        uint64_t rest = x % y;
        x = y;
        y = rest;
    }
    return b && b <= LARGEST_UNIT && a / x * b <= LARGEST_UNIT ? a / x * b : a;
}

static uint64_t divisor_in(const struct exprs *exprs, struct expr node)
{
    uint64_t number;
    if (!expr_is_constant(exprs, node.b, &number))
        return 1;
    if (node.kind == EXPR_SHR_U || node.kind == EXPR_SHR_S)
        return number < 16 ? UINT64_C(1) << number : 1;
    return node.kind >= EXPR_DIV_U && node.kind <= EXPR_REM_S ? number : 1;
}

uint32_t draw_unit_of(const struct draw *draw, expr_id id)
{
    const struct exprs *exprs = &draw->binding->exprs;
    uint64_t unit = 1;
    for (; id && unit <= LARGEST_UNIT; id = expr_at(exprs, id).a)
        unit *= divisor_in(exprs, expr_at(exprs, id));
    return unit > 1 && unit <= LARGEST_UNIT ? (uint32_t)unit : draw->unit;
}

static void drawer_open(struct drawer *drawer, struct arena *arena, const struct binding *binding, int64_t *budget)
{
    const struct exprs *exprs = &binding->exprs;
    uint32_t count = exprs->nodes.count;
    *drawer = (struct drawer){arena,
                              binding,
                              exprs,
                              .all_sources = arena_array(arena, symbol_set, count),
                              .unit = WARP_SIZE,
                              .symbols = arena_array(arena, uint64_t, exprs->unknowns.count + 1),
                              .values = arena_array(arena, uint64_t, count),
                              .sources = arena_array(arena, symbol_set, count),
                              .tested = arena_array(arena, symbol_set, count),
                              .costs = arena_zeroed(arena, count, sizeof *drawer->costs)};
    drawer->budget = budget;
    drawer->draw = (struct draw){binding, DRAW_ROUND, drawer->symbols, drawer->values, drawer->sources};
    symbol_set *sizing = arena_array(arena, symbol_set, count);
    for (expr_id id = 1; id < count; id++) {
        struct expr node = expr_at(exprs, id);
        symbol_set own = node.kind == EXPR_SYMBOL ? symbol_bit(node.number) : 0;
        drawer->all_sources[id] =
            own | drawer->all_sources[node.a] | drawer->all_sources[node.b] | drawer->all_sources[node.c];
        sizing[id] =
            own | (node.kind == EXPR_SELECT ? sizing[node.b] & sizing[node.c] : sizing[node.a] | sizing[node.b]);
        /* A default does not make its symbol any less the block, as a clamp such as `min(n, 256)` does. */
        if (node.kind == EXPR_SELECT)
            sizing[id] |= (sizing[node.b] | sizing[node.c]) & ~drawer->all_sources[node.a];
        if (own && exprs->unknowns.items[node.number].kind == UNKNOWN_OPAQUE)
            drawer->draw.opaque |= own;
        drawer->unit = common_multiple(drawer->unit, divisor_in(exprs, node));
    }
    for (unsigned axis = 0; axis < AXES; axis++) {
        uint64_t extent;
        drawer->in_block |= sizing[binding->block[axis]];
        if (expr_is_constant(exprs, binding->block[axis], &extent))
            drawer->unit = common_multiple(drawer->unit, extent);
    }
}

/* A choice in an argument that rests on opaque symbols is mostly a loop that made no trip, or an error's default. */
static expr_list find_choices(const struct drawer *drawer, const expr_list *parts, uint32_t shape_count)
{
    enum { UNUSED, IN_ARGUMENT, IN_SHAPE };
    uint8_t *uses = arena_array(drawer->arena, uint8_t, drawer->exprs->nodes.count);
    for (uint32_t i = parts->count; i--;)
        uses[parts->items[i]] = i < shape_count ? IN_SHAPE : IN_ARGUMENT;
    expr_list tests = {0};
    struct map seen = {0};
    for (expr_id id = drawer->exprs->nodes.count - 1; id; id--) {
        struct expr node = expr_at(drawer->exprs, id);
        const expr_id operands[] = {node.a, node.b, node.c};
        for (size_t i = 0; i < COUNT_OF(operands); i++)
            uses[operands[i]] = uses[operands[i]] > uses[id] ? uses[operands[i]] : uses[id];
        bool matters = uses[id] == IN_SHAPE || (uses[id] && !(drawer->all_sources[node.a] & drawer->draw.opaque));
        if (node.kind == EXPR_SELECT && node.bits > 1 && matters && tests.count < MAX_CHOICES &&
            !(*map_slot(drawer->arena, &seen, node.a))++)
            vec_push(drawer->arena, &tests, node.a);
    }
    return tests;
}

static void add_draw(const struct drawer *drawer, const expr_list *parts, variant_list *variants, struct map *seen)
{
    uint64_t key = 0, values = 0;
    vec_each (part, parts) {
        key = hash_number(key, drawer->sources[*part] ? UINT64_MAX : drawer->values[*part]);
        values = hash_number(values, drawer->values[*part]);
    }
    uint32_t at = 0;
    while (at < variants->count && variants->items[at].key != key)
        at++;
    if (at == MAX_VARIANTS || (*map_slot(drawer->arena, seen, hash_number(key, drawer->draw.style)))++ ||
        (*map_slot(drawer->arena, seen, key ^ scramble(values)))++)
        return;
    if (at == variants->count)
        vec_push(drawer->arena, variants, (struct variant){key});
    vec_push(drawer->arena, &variants->items[at].draws, keep_draw(drawer, parts));
}

variant_list draw_variants(struct arena *arena, const struct binding *binding, int64_t *budget)
{
    struct drawer drawer;
    drawer_open(&drawer, arena, binding, budget);
    uint32_t shape_count;
    expr_list parts = parts_of(arena, binding, &shape_count), tests = find_choices(&drawer, &parts, shape_count);
    variant_list variants = {0};
    struct map seen = {0};
    for (uint32_t aim = 0; aim <= 2 * tests.count; aim++) {
        drawer.goals.count = 0;
        if (aim)
            vec_push(arena, &drawer.goals, (struct goal){tests.items[(aim - 1) / 2], aim % 2});
        for (enum draw_style style = 0; style < (binding->exprs.unknowns.count ? DRAW_STYLES : 1); style++) {
            if (make_draw(&drawer, style))
                add_draw(&drawer, &parts, &variants, &seen);
            else if (aim && !style)
                break;
        }
    }
    return variants;
}

bool draw_with_params(struct arena *arena, const struct draw *near, const struct param_value *params, uint32_t count,
                      int64_t *budget, struct draw *draw)
{
    const struct binding *binding = near->binding;
    struct drawer drawer;
    drawer_open(&drawer, arena, binding, budget);
    memcpy(drawer.symbols, near->symbols, binding->exprs.unknowns.count * sizeof *drawer.symbols);
    for (uint32_t i = 0; i < binding->signature->uses.count * count; i++) {
        const struct bound_param *param = &binding->params[i / count];
        struct param_value wanted = params[i % count];
        if (param->use.index == wanted.index && param->use.offset == wanted.offset && param->value &&
            !param->buffer_bytes)
            vec_push(arena, &drawer.goals,
                     (struct goal){param->value, low_bits((uint64_t)wanted.value, param->use.bits)});
    }
    if (!drawer.goals.count || !drawer_repair(&drawer))
        return false;
    *draw = keep_draw(&drawer, &(expr_list){0});
    return true;
}

struct draw draw_unchecked(struct arena *arena, const struct binding *binding)
{
    struct drawer drawer;
    int64_t budget = 0;
    drawer_open(&drawer, arena, binding, &budget);
    drawer_evaluate(&drawer);
    drawer.sources = drawer.all_sources;
    return keep_draw(&drawer, &(expr_list){0});
}
