#include "host/symbolic/pointers.h"

/* NOLINTBEGIN(misc-no-recursion): MAX_CHOICES and MAX_EXPR_DEPTH bound it */

enum { MAX_CHOICES = 5, RETURN_ADDRESS_BYTES = 8, MAX_COPIED_FILL = 256 };

struct pointer pointer_split(struct world *world, expr_id address)
{
    struct exprs *exprs = &world->exprs;
    struct expr node = expr_at(exprs, address);
    bool is_left = expr_at(exprs, node.a).has_address || expr_at(exprs, node.b).kind == EXPR_CONSTANT;
    bool is_right = expr_at(exprs, node.b).has_address;
    if (node.bits != 64 || is_left == is_right || (node.kind != EXPR_ADD && (node.kind != EXPR_SUB || is_right)))
        return (struct pointer){address, expr_constant(exprs, 64, 0)};
    struct pointer inner = pointer_split(world, is_left ? node.a : node.b);
    return (struct pointer){inner.base, expr_binary(exprs, node.kind, inner.offset, is_left ? node.b : node.a)};
}

region_id pointer_region(struct world *world, expr_id address)
{
    struct expr base = expr_at(&world->exprs, pointer_split(world, address).base);
    return base.kind == EXPR_ADDRESS ? (region_id)base.number : 0;
}

static expr_id arm(struct world *world, struct pointer pointer, expr_id base)
{
    return expr_binary(&world->exprs, EXPR_ADD, base, pointer.offset);
}

static expr_id relate(struct world *world, path_id path, enum expr_kind kind, expr_id a, expr_id b, unsigned choices)
{
    struct exprs *exprs = &world->exprs;
    if (path == NEVER)
        return 0;
    if (!expr_at(exprs, a).has_address && !expr_at(exprs, b).has_address)
        return expr_binary(exprs, kind, a, b);
    struct pointer p = pointer_split(world, a), q = pointer_split(world, b);
    struct expr x = expr_at(exprs, p.base), y = expr_at(exprs, q.base);
    if (p.base == q.base)
        return expr_binary(exprs, kind == EXPR_LT_U ? EXPR_LT_S : kind, p.offset, q.offset);
    if (kind == EXPR_SUB && !y.has_address)
        return expr_binary(exprs, kind, a, b);
    if (choices && x.bits == 64 && (x.kind == EXPR_SELECT || y.kind == EXPR_SELECT)) {
        expr_id test = x.kind == EXPR_SELECT ? x.a : y.a;
        bool splits_a = x.kind == EXPR_SELECT, splits_b = y.kind == EXPR_SELECT && y.a == test;
        path_id taken = path_and(&world->paths, path, path_of(&world->paths, test));
        path_id passed = path_and(&world->paths, path, path_of(&world->paths, expr_not(exprs, test)));
        expr_id if_true = relate(world, taken, kind, splits_a ? arm(world, p, x.b) : a,
                                 splits_b ? arm(world, q, y.b) : b, choices - 1);
        expr_id if_false = relate(world, passed, kind, splits_a ? arm(world, p, x.c) : a,
                                  splits_b ? arm(world, q, y.c) : b, choices - 1);
        return expr_select(exprs, test, taken == NEVER ? if_false : if_true, passed == NEVER ? if_true : if_false);
    }
    bool are_apart =
        (x.kind == EXPR_ADDRESS || x.kind == EXPR_CONSTANT) && (y.kind == EXPR_ADDRESS || y.kind == EXPR_CONSTANT);
    return kind == EXPR_EQ && are_apart ? expr_constant(exprs, 1, 0) : 0;
}

expr_id pointer_binary(struct world *world, const struct state *state, enum expr_kind kind, expr_id a, expr_id b)
{
    return relate(world, state->path, kind, a, b, MAX_CHOICES);
}

/* One of the places that an address may stand for. */
struct target {
    region_id region; /* 0 if it is not known */
    int64_t offset;
    bool is_exact; /* or else the place is somewhere from the offset on */
};

static struct target target_of(struct world *world, struct pointer pointer)
{
    struct exprs *exprs = &world->exprs;
    struct expr base = expr_at(exprs, pointer.base), offset = expr_at(exprs, pointer.offset);
    struct target target = {.is_exact = offset.kind == EXPR_CONSTANT};
    offset = offset.kind == EXPR_ADD ? expr_at(exprs, offset.b) : offset;
    target.offset = offset.kind == EXPR_CONSTANT ? (int64_t)offset.number : 0;
    if (target.offset <= -FAR_OFFSET / 2 || target.offset >= FAR_OFFSET / 2 || base.kind <= EXPR_CONSTANT)
        return (struct target){0};
    if (base.kind == EXPR_ADDRESS) {
        target.region = (region_id)base.number;
    } else if (!base.has_address) {
        uint32_t *slot = map_slot(world->arena, &world->foreign_regions, pointer.base);
        *slot = *slot ? *slot : world_add_region(world, (struct region){REGION_FOREIGN});
        target.region = *slot;
    }
    const struct region *region = &world->regions.items[target.region];
    if (region->kind != REGION_FRAME || target.offset < RETURN_ADDRESS_BYTES)
        return target;
    /* Each frame's caller has a lower id, so this ends. */
    struct pointer above =
        pointer_split(world, expr_offset(exprs, region->caller_stack, target.offset - RETURN_ADDRESS_BYTES));
    struct expr outer = expr_at(exprs, above.base);
    if (outer.kind == EXPR_ADDRESS && outer.number >= target.region)
        return (struct target){0};
    struct target argument = target_of(world, above);
    argument.is_exact &= target.is_exact;
    return argument;
}

static int64_t end_of(const struct world *world, struct target target, int64_t bytes)
{
    const struct region *region = &world->regions.items[target.region];
    if (target.is_exact && bytes < FAR_OFFSET / 2)
        return target.offset + bytes;
    return region->routine ? routine_variable_end(region->routine, target.offset) : FAR_OFFSET;
}

/* 0 if the state's path does not settle the choice. */
static expr_id chosen_arm(struct world *world, const struct state *state, struct expr choice)
{
    path_id taken = path_and(&world->paths, state->path, path_of(&world->paths, choice.a));
    if (taken == NEVER)
        return choice.c;
    return taken == state->path ? choice.b : 0;
}

static struct pointer settle(struct world *world, const struct state *state, expr_id address)
{
    for (;;) {
        struct pointer pointer = pointer_split(world, address);
        struct expr base = expr_at(&world->exprs, pointer.base);
        expr_id chosen = base.kind == EXPR_SELECT ? chosen_arm(world, state, base) : 0;
        /* Code that follows a pointer does not get there with a null one. */
        if (!chosen && base.kind == EXPR_SELECT && expr_at(&world->exprs, base.b).kind == EXPR_CONSTANT)
            chosen = base.c;
        if (!chosen && base.kind == EXPR_SELECT && expr_at(&world->exprs, base.c).kind == EXPR_CONSTANT)
            chosen = base.b;
        if (!chosen)
            return pointer;
        address = arm(world, pointer, chosen);
    }
}

static expr_id load(struct world *world, const struct state *state, expr_id address, unsigned bytes, unsigned choices)
{
    struct pointer pointer = settle(world, state, address);
    struct expr base = expr_at(&world->exprs, pointer.base);
    world->work++;
    if (base.kind == EXPR_SELECT && choices) {
        expr_id if_true = load(world, state, arm(world, pointer, base.b), bytes, choices - 1);
        return expr_select(&world->exprs, base.a, if_true,
                           load(world, state, arm(world, pointer, base.c), bytes, choices - 1));
    }
    struct target target = target_of(world, pointer);
    return target.region && target.is_exact ? state_read(world, state, target.region, target.offset, bytes) : 0;
}

expr_id memory_load(struct world *world, const struct state *state, expr_id address, unsigned bytes)
{
    expr_id value = load(world, state, address, bytes, MAX_CHOICES);
    return value ? value : world_opaque(world, 8 * bytes);
}

/* `cell` starts at 0. With neither a value nor zeros in it, its bytes are forgotten. */
static void store(struct world *world, struct state *state, expr_id address, struct cell cell, unsigned choices)
{
    struct pointer pointer = settle(world, state, address);
    struct expr base = expr_at(&world->exprs, pointer.base);
    world->work++;
    if (base.kind == EXPR_SELECT && choices) {
        for (unsigned side = 0; side < 2; side++) {
            expr_id place = arm(world, pointer, side ? base.c : base.b);
            expr_id old = cell.value ? load(world, state, place, (unsigned)cell.end, choices - 1) : 0;
            expr_id value = expr_select(&world->exprs, base.a, side ? old : cell.value, side ? cell.value : old);
            store(world, state, place, (struct cell){0, cell.end, value}, choices - 1);
        }
        return;
    }
    struct target target = target_of(world, pointer);
    if (!target.region)
        return;
    struct cell placed = {target.offset, end_of(world, target, cell.end), cell.value, cell.fill};
    bool is_known = target.is_exact && cell.end < FAR_OFFSET / 2 && (cell.value || cell.fill == FILL_ZEROS);
    state_write(world, state, target.region, is_known ? placed : unknown_cell(world, placed.start, placed.end));
}

/* NOLINTEND(misc-no-recursion) */

void memory_store(struct world *world, struct state *state, expr_id address, unsigned bytes, expr_id value)
{
    store(world, state, address, (struct cell){0, bytes, expr_resize(&world->exprs, value, 8 * bytes)}, MAX_CHOICES);
}

void memory_forget(struct world *world, struct state *state, expr_id address, int64_t bytes)
{
    struct target target = target_of(world, settle(world, state, address));
    int64_t room = end_of(world, target, FAR_OFFSET) - target.offset;
    store(world, state, address, (struct cell){0, bytes <= 8 && room > 0 && room < bytes ? room : bytes}, MAX_CHOICES);
}

void memory_clear(struct world *world, struct state *state, expr_id address, int64_t bytes)
{
    store(world, state, address, (struct cell){0, bytes, 0, FILL_ZEROS}, MAX_CHOICES);
}

cell_list memory_cells(struct world *world, const struct state *state, expr_id address, int64_t bytes)
{
    cell_list list = {0};
    struct target target = target_of(world, settle(world, state, address));
    if (!target.region || !target.is_exact)
        return list;
    const struct cells *cells = state_cells(world, state, target.region);
    int64_t end = end_of(world, target, bytes);
    for (int64_t at = target.offset; at < end; world->work++) {
        struct cell piece = cells_piece(world, cells, at, end);
        if (piece.value || piece.fill != FILL_UNTOUCHED)
            vec_push(world->arena, &list,
                     (struct cell){at - target.offset, piece.end - target.offset, piece.value, piece.fill});
        at = piece.end;
    }
    return list;
}

void memory_copy(struct world *world, struct state *state, expr_id to, expr_id from, int64_t bytes)
{
    struct exprs *exprs = &world->exprs;
    cell_list cells = {0};
    if (bytes > MAX_COPIED_FILL && bytes < FAR_OFFSET / 2)
        cells = memory_cells(world, state, from, bytes);
    for (int64_t at = 0; bytes <= MAX_COPIED_FILL && at < bytes; at += 8) {
        unsigned length = bytes - at < 8 ? (unsigned)(bytes - at) : 8;
        expr_id value = memory_load(world, state, expr_offset(exprs, from, at), length);
        vec_push(world->arena, &cells, (struct cell){at, at + length, value});
    }
    store(world, state, to, (struct cell){0, bytes}, MAX_CHOICES);
    vec_each (cell, &cells)
        store(world, state, expr_offset(exprs, to, cell->start),
              (struct cell){0, cell->end - cell->start, cell->value, cell->fill}, MAX_CHOICES);
}
