#include "analysis/launch/refusal.h"

/* The most that any device allows. */
enum { BLOCK_DEPTH_LIMIT = 64, GRID_HEIGHT_LIMIT = 65535, SHARED_LIMIT = 227 << 10 };

static uint64_t product(struct dim3 shape)
{
    uint64_t area = (uint64_t)shape.x * shape.y;
    return area > UINT32_MAX ? area : area * shape.z;
}

static void note(struct refusal *first, bool applies, struct refusal refusal)
{
    if (applies && (first->kind == REFUSAL_NONE || (first->sources && !refusal.sources)))
        *first = refusal;
}

static void note_excess(struct refusal *first, struct refusal refusal)
{
    note(first, refusal.asked > refusal.limit, refusal);
}

static void check_block(const struct draw *draw, struct refusal *first)
{
    const struct function *kernel = draw->binding->signature->function;
    const expr_id *shape = draw->binding->block;
    struct dim3 block = draw_shape(draw, shape), required = kernel->reqntid;
    symbol_set sources = shape_sources(draw, shape);
    note(first, !product(block), (struct refusal){REFUSAL_EMPTY, 0, 0, sources});
    note_excess(first, (struct refusal){REFUSAL_BLOCK_THREADS, product(block), MAX_BLOCK_THREADS, sources});
    note_excess(first, (struct refusal){REFUSAL_BLOCK_DEPTH, block.z, BLOCK_DEPTH_LIMIT, draw->sources[shape[2]]});
    if (kernel->maxntid.x)
        note_excess(first, (struct refusal){REFUSAL_MAXNTID, product(block), product(kernel->maxntid), sources});
    note(first, required.x && (block.x != required.x || block.y != required.y || block.z != required.z),
         (struct refusal){REFUSAL_REQNTID, product(block), product(required), sources});
}

static void check_grid(const struct draw *draw, struct refusal *first)
{
    const struct binding *binding = draw->binding;
    struct dim3 cluster =
        binding->cluster[0] ? draw_shape(draw, binding->cluster) : binding->signature->function->cluster;
    const uint32_t units[] = {cluster.x, cluster.y, cluster.z};
    for (unsigned axis = 0; axis < AXES; axis++) {
        uint64_t extent = draw->values[binding->grid[axis]];
        symbol_set sources = draw->sources[binding->grid[axis]];
        note(first, !extent, (struct refusal){REFUSAL_EMPTY, 0, 0, sources});
        note_excess(first,
                    (struct refusal){REFUSAL_GRID_EXTENT, extent, axis ? GRID_HEIGHT_LIMIT : INT32_MAX, sources});
        note(first, units[axis] && extent % units[axis],
             (struct refusal){REFUSAL_CLUSTER_MULTIPLE, extent, units[axis],
                              sources | draw->sources[binding->cluster[axis]]});
    }
}

struct refusal draw_refusal(const struct draw *draw)
{
    const struct binding *binding = draw->binding;
    struct refusal first = {REFUSAL_NONE};
    if (binding->block[0])
        check_block(draw, &first);
    if (binding->grid[0])
        check_grid(draw, &first);
    note_excess(&first, (struct refusal){REFUSAL_CLUSTER_SIZE, product(draw_shape(draw, binding->cluster)),
                                         MAX_CLUSTER_BLOCKS, shape_sources(draw, binding->cluster)});
    struct refusal shared = {REFUSAL_SHARED_NOT_RAISED, draw->values[binding->dynamic_shared], DEFAULT_SHARED_LIMIT,
                             draw->sources[binding->dynamic_shared]};
    note_excess(&first, (struct refusal){REFUSAL_SHARED_SIZE, shared.asked, SHARED_LIMIT, shared.sources});
    if (binding->site && !binding->site->may_raise_shared_limit)
        note_excess(&first, shared);
    return first;
}
