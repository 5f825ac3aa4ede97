#include "host/symbolic/state.h"

#include "support/hash.h"

enum { WORD_BYTES = 4, COPIES_PER_WORK = 2 };

region_id world_add_region(struct world *world, struct region region)
{
    vec_push(world->arena, &world->regions, region);
    return world->regions.count - 1;
}

expr_id region_address(struct world *world, region_id region)
{
    return expr_intern(&world->exprs, (struct expr){EXPR_ADDRESS, 64, .number = region});
}

/* Eight unknown bytes may be two numbers, so no symbol is wider than a word. */
expr_id world_opaque(struct world *world, unsigned bits)
{
    expr_id low = expr_new_symbol(&world->exprs, bits < 32 ? bits : 32, (struct unknown){UNKNOWN_OPAQUE});
    if (bits <= 32)
        return low;
    return expr_concat(&world->exprs, low, expr_new_symbol(&world->exprs, bits - 32, (struct unknown){UNKNOWN_OPAQUE}));
}

struct state state_fork(struct world *world, struct state *state)
{
    state->owns_holdings = false;
    state->id = ++world->state_count;
    struct state copy = *state;
    copy.id = ++world->state_count;
    return copy;
}

static uint32_t find_holding(const struct state *state, region_id region)
{
    uint32_t low = 0, high = state->holdings.count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (state->holdings.items[middle].region < region)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool holds_at(const struct state *state, uint32_t at, region_id region)
{
    return at < state->holdings.count && state->holdings.items[at].region == region;
}

const struct cells *state_cells(const struct world *world, const struct state *state, region_id region)
{
    uint32_t at = find_holding(state, region);
    return holds_at(state, at, region) ? state->holdings.items[at].cells : world->regions.items[region].initial;
}

static void own_holdings(struct world *world, struct state *state)
{
    if (state->owns_holdings)
        return;
    uint32_t count = state->holdings.count;
    struct holding *items = arena_alloc(world->arena, count + 4, sizeof *items);
    for (uint32_t i = 0; i < count; i++)
        items[i] = state->holdings.items[i];
    state->holdings.items = items;
    state->holdings.capacity = count + 4;
    state->owns_holdings = true;
    world->work += count / COPIES_PER_WORK;
}

void state_set_cells(struct world *world, struct state *state, region_id region, struct cells *cells)
{
    own_holdings(world, state);
    uint32_t at = find_holding(state, region);
    if (!holds_at(state, at, region)) {
        vec_push(world->arena, &state->holdings, (struct holding){0});
        memmove(&state->holdings.items[at + 1], &state->holdings.items[at],
                (state->holdings.count - 1 - at) * sizeof(struct holding));
    }
    state->holdings.items[at] = (struct holding){region, cells};
}

void state_drop(struct world *world, struct state *state, region_id region)
{
    uint32_t at = find_holding(state, region);
    if (!holds_at(state, at, region))
        return;
    own_holdings(world, state);
    state->holdings.count--;
    memmove(&state->holdings.items[at], &state->holdings.items[at + 1],
            (state->holdings.count - at) * sizeof(struct holding));
}

uint32_t cells_find(const struct cells *cells, int64_t offset)
{
    uint32_t low = 0, high = cells ? cells->spans.count : 0;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (cells->spans.items[middle].end <= offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static struct cell cut(struct world *world, struct cell cell, int64_t start, int64_t end)
{
    if (cell.value && (start != cell.start || end != cell.end)) {
        cell.value =
            expr_extract(&world->exprs, cell.value, 8 * (unsigned)(start - cell.start), 8 * (unsigned)(end - start));
        if (!cell.value)
            return unknown_cell(world, start, end);
    }
    return (struct cell){start, end, cell.value, cell.fill};
}

struct cell cells_piece(struct world *world, const struct cells *cells, int64_t start, int64_t end)
{
    uint32_t at = cells_find(cells, start);
    if (!cells || at == cells->spans.count)
        return (struct cell){start, end};
    struct cell cell = cells->spans.items[at];
    if (cell.start > start)
        return (struct cell){start, cell.start < end ? cell.start : end};
    return cut(world, cell, start, cell.end < end ? cell.end : end);
}

static expr_id fill_word(struct world *world, region_id region, uint32_t fill, int64_t offset)
{
    uint32_t *slot = map_slot(world->arena, &world->fill_words, hash_number(pair_key(region, fill), (uint64_t)offset));
    if (!*slot)
        *slot = world_opaque(world, 8 * WORD_BYTES);
    return *slot;
}

expr_id cell_value(struct world *world, region_id region, struct cell cell)
{
    if (cell.value)
        return cell.value;
    if (cell.fill == FILL_ZEROS)
        return expr_constant(&world->exprs, 8 * (unsigned)(cell.end - cell.start), 0);
    expr_id value = 0;
    for (int64_t at = cell.start, end; at < cell.end; at = end) {
        int64_t word = at & -(int64_t)WORD_BYTES;
        end = word + WORD_BYTES < cell.end ? word + WORD_BYTES : cell.end;
        expr_id part = expr_extract(&world->exprs, fill_word(world, region, cell.fill, word), 8 * (unsigned)(at - word),
                                    8 * (unsigned)(end - at));
        value = value ? expr_concat(&world->exprs, value, part) : part;
    }
    return value;
}

expr_id state_read(struct world *world, const struct state *state, region_id region, int64_t offset, unsigned bytes)
{
    if (world->regions.items[region].kind == REGION_DEVICE)
        return 0;
    const struct cells *cells = state_cells(world, state, region);
    expr_id value = 0;
    for (int64_t at = offset; at < offset + bytes;) {
        struct cell piece = cells_piece(world, cells, at, offset + bytes);
        expr_id part = cell_value(world, region, piece);
        value = at == offset ? part : expr_concat(&world->exprs, value, part);
        at = piece.end;
    }
    return value;
}

struct cell unknown_cell(struct world *world, int64_t start, int64_t end)
{
    return (struct cell){start, end, 0, FILL_ZEROS + ++world->fill_count};
}

static struct cells *own_cells(struct world *world, struct state *state, region_id region)
{
    uint32_t at = find_holding(state, region);
    if (holds_at(state, at, region) && state->holdings.items[at].cells->owner == state->id)
        return state->holdings.items[at].cells;
    const struct cells *shared = state_cells(world, state, region);
    struct cells *cells = arena_new(world->arena, struct cells);
    uint32_t count = shared ? shared->spans.count : 0;
    cells->owner = state->id;
    cells->spans.items = arena_alloc(world->arena, count + 6, sizeof(struct cell));
    cells->spans.capacity = count + 6;
    for (; cells->spans.count < count; cells->spans.count++)
        cells->spans.items[cells->spans.count] = shared->spans.items[cells->spans.count];
    world->work += count / COPIES_PER_WORK;
    state_set_cells(world, state, region, cells);
    return cells;
}

void state_write(struct world *world, struct state *state, region_id region, struct cell cell)
{
    const struct region *target = &world->regions.items[region];
    if (target->kind == REGION_DEVICE || target->is_constant || cell.start >= cell.end)
        return;
    struct cells *cells = own_cells(world, state, region);
    uint32_t first = cells_find(cells, cell.start), end = first;
    while (end < cells->spans.count && cells->spans.items[end].start < cell.end)
        end++;
    struct cell pieces[3];
    uint32_t count = 0;
    if (first < end && cells->spans.items[first].start < cell.start)
        pieces[count++] = cut(world, cells->spans.items[first], cells->spans.items[first].start, cell.start);
    pieces[count++] = cell;
    if (first < end && cells->spans.items[end - 1].end > cell.end)
        pieces[count++] = cut(world, cells->spans.items[end - 1], cell.end, cells->spans.items[end - 1].end);
    uint32_t after = cells->spans.count - end;
    vec_reserve(world->arena, &cells->spans, (size_t)first + count + after);
    if (first + count != end) {
        memmove(&cells->spans.items[first + count], &cells->spans.items[end], after * sizeof cell);
        world->work += after / 64;
    }
    memcpy(&cells->spans.items[first], pieces, count * sizeof cell);
    cells->spans.count = first + count + after;
}
