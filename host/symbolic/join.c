#include "host/symbolic/join.h"

#include "host/symbolic/pointers.h"

struct join {
    struct world *world;
    bool widens, has_changed;
    expr_id is_first; /* holds on the path of the first state, and not on the other's */
    struct watermark mark;
};

struct watermark world_watermark(const struct world *world)
{
    return (struct watermark){FILL_ZEROS + world->fill_count, world->regions.count, world->exprs.nodes.count};
}

static struct cell merge_pieces(struct join *join, region_id region, struct cell a, struct cell b)
{
    struct world *world = join->world;
    enum region_kind kind = world->regions.items[region].kind;
    /* A correct program does not read what it never wrote. */
    bool starts_undefined = kind == REGION_FRAME || kind == REGION_HEAP;
    if (starts_undefined && !a.value && a.fill == FILL_UNTOUCHED)
        return b;
    if (starts_undefined && !b.value && b.fill == FILL_UNTOUCHED)
        return a;
    expr_id value = 0;
    if (a.end - a.start <= 8) {
        expr_id first = cell_value(world, region, a);
        value = expr_select(&world->exprs, join->is_first, first, cell_value(world, region, b));
    }
    return value ? (struct cell){a.start, a.end, value} : unknown_cell(world, a.start, a.end);
}

/* A pointer that only moves keeps its region. */
static struct cell widen_pieces(struct join *join, struct cell a, struct cell b)
{
    struct world *world = join->world;
    if (!a.value && a.fill > join->mark.fills)
        return a;
    bool moves = a.end - a.start == 8 && expr_at(&world->exprs, a.value).has_address &&
                 pointer_split(world, a.value).base == pointer_split(world, b.value).base;
    if (moves && a.value >= join->mark.exprs)
        return a;
    join->has_changed = true;
    expr_id moved = moves ? expr_binary(&world->exprs, EXPR_ADD, a.value, world_opaque(world, 64)) : 0;
    return moved ? (struct cell){a.start, a.end, moved} : unknown_cell(world, a.start, a.end);
}

static void join_region(struct join *join, struct state *state, const struct state *other, region_id region)
{
    struct world *world = join->world;
    const struct cells *first = state_cells(world, state, region), *second = state_cells(world, other, region);
    if (first == second || (join->widens && region >= join->mark.regions))
        return;
    struct cells *joined = arena_new(world->arena, struct cells);
    vec_reserve(world->arena, &joined->spans, (size_t)(first ? first->spans.count : 0) + 4);
    for (int64_t at = -FAR_OFFSET; at < FAR_OFFSET; world->work++) {
        struct cell a = cells_piece(world, first, at, FAR_OFFSET), b = cells_piece(world, second, at, a.end);
        if (b.end != a.end)
            a = cells_piece(world, first, at, b.end);
        if (a.value != b.value || a.fill != b.fill)
            a = join->widens ? widen_pieces(join, a, b) : merge_pieces(join, region, a, b);
        if (a.value || a.fill != FILL_UNTOUCHED)
            vec_push(world->arena, &joined->spans, a);
        at = a.end;
    }
    joined->owner = state->id;
    state_set_cells(world, state, region, joined);
}

static void join_memory(struct join *join, struct state *state, const struct state *other)
{
    const struct state before = state_fork(join->world, state);
    uint32_t i = 0, j = 0;
    while (i < before.holdings.count || j < other->holdings.count) {
        region_id first = i < before.holdings.count ? before.holdings.items[i].region : UINT32_MAX;
        region_id second = j < other->holdings.count ? other->holdings.items[j].region : UINT32_MAX;
        if (first != second || before.holdings.items[i].cells != other->holdings.items[j].cells)
            join_region(join, state, other, first < second ? first : second);
        i += first <= second;
        j += second <= first;
    }
    join->world->work += (i + j) / 16;
    state->flags = (struct flags){FLAGS_UNKNOWN};
}

void state_merge(struct world *world, struct state *state, const struct state *other)
{
    struct paths *paths = &world->paths;
    path_id either = path_or(paths, state->path, other->path);
    struct join join = {world, .is_first = path_condition(paths, path_given(paths, state->path, either))};
    /* Paths that overlap cannot tell the two states apart. */
    if (path_and(paths, state->path, other->path) != NEVER)
        join.is_first = 0;
    for (unsigned i = 0; i < REGISTER_COUNT; i++)
        state->registers[i] = expr_select(&world->exprs, join.is_first, state->registers[i], other->registers[i]);
    join_memory(&join, state, other);
    state->path = either;
}

bool state_widen(struct world *world, struct state *state, const struct state *other, struct watermark mark)
{
    struct join join = {world, .widens = true, .mark = mark};
    for (unsigned i = 0; i < REGISTER_COUNT; i++) {
        if (state->registers[i] && state->registers[i] != other->registers[i] && i != RSP) {
            state->registers[i] = 0;
            join.has_changed |= i == RBX || (i >= R12 && i <= R15);
        }
    }
    join_memory(&join, state, other);
    return join.has_changed;
}
