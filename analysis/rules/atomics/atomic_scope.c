/* A block-scoped atomic on a global address that another block uses too. */
#include "analysis/facts/conditions.h"
#include "analysis/facts/grid.h"
#include "analysis/facts/locations.h"
#include "analysis/facts/places.h"
#include "analysis/facts/selection.h"
#include "analysis/ir/walk.h"
#include "analysis/rules/check.h"

enum { CTAS_COMPARED = 4, NEARBY = 8 /* accesses */, MAX_COMPARISONS = 64 };

static bool has_several_blocks(const struct lint *lint)
{
    struct dim3 grid = lint->options->launch.grid;
    if (grid.x)
        return grid.x > 1 || grid.y > 1 || grid.z > 1;
    return reads_special(lint->kernel, SPECIAL_CTAID) || reads_special(lint->kernel, SPECIAL_CLUSTERID);
}

/* As under `gridDim.x == 1`, or in the arm that `gridDim.x > 1` leaves. */
static bool tests_grid_width(const struct kernel *kernel, const struct op *op)
{
    struct conditions known = conditions_at(kernel, op->block, op->guard);
    vec_each (condition, &known) {
        struct walk walk;
        walk_start(&walk, condition->predicate);
        bool reads_width = false, is_uniform = true;
        walk_each (id, &walk) {
            const struct value *value = kernel_value(kernel, id);
            bool is_extent = value->kind == VALUE_SPECIAL && value->special.which == SPECIAL_NCTAID;
            reads_width |= is_extent && value->special.component == 0;
            is_uniform &= is_extent || value->kind == VALUE_CONSTANT || value_is_operation(value);
            walk_add_all(&walk, value_inputs(&kernel->values, id));
        }
        if (reads_width && is_uniform)
            return true;
    }
    return false;
}

/* Data that each thread loads for itself, as a histogram's is, keeps no block apart from another. */
static bool may_be_private(const struct lint *lint, value_id address)
{
    struct walk walk;
    walk_start(&walk, address);
    walk_each (id, &walk) {
        const struct access *read = value_read(lint->facts, id);
        dependence_set set = depends_on(lint->facts, id);
        if (value_is_operation(kernel_value(lint->kernel, id)))
            walk_add_all(&walk, value_inputs(&lint->kernel->values, id));
        else if (set & DEPENDS_ON_BLOCK && !(read && read->kind == ACCESS_READ && read->space == SPACE_GLOBAL &&
                                             set & DEPENDS_ON_LANE && read->size <= sizeof(uint32_t)))
            return true;
    }
    return walk.truncated;
}

static bool runs_in_many_blocks(const struct lint *lint, const struct access *access)
{
    return !may_run_in_one_block(lint->facts, &lint->options->launch, access->op) &&
           !tests_grid_width(lint->kernel, access->op);
}

/* Whether, among the first few blocks, one makes `other` at an address where another makes `atomic`. */
static bool meet_in_grid(const struct lint *lint, const struct access *atomic, const struct access *other,
                         struct thread_place place)
{
    struct map users = {0}; /* of each offset, a bit for each block */
    for (unsigned pass = 0; pass < 2; pass++) {
        for (place.cta = 0; place.cta < place.ctas && place.cta < CTAS_COMPARED; place.cta++) {
            for (place.thread = 0; place.thread < place.threads; place.thread++) {
                uint64_t offset;
                if (!offset_at_place(lint->facts, pass ? other : atomic, place, &offset))
                    continue;
                if (!pass)
                    *map_slot(lint->arena, &users, offset) |= 1U << place.cta;
                else if (map_get(&users, offset) & ~(1U << place.cta))
                    return true;
            }
        }
    }
    return false;
}

/* At the block's size or, where that is unknown, at each that is likely: one thread, whole warps up to 512, 768 or
 * 1,024. */
static bool meet_along(const struct lint *lint, const struct access *atomic, const struct access *other, unsigned axis)
{
    const struct launch *launch = &lint->options->launch;
    uint32_t extents[] = {launch->grid.x, launch->grid.y, launch->grid.z};
    struct thread_place place = {.ctas = launch->grid.x ? extents[axis] : CTAS_COMPARED, .axis = axis};
    place.threads = launch->block.x ? launch->block.x : lint->kernel->function->reqntid.x;
    if (place.threads)
        return place.threads <= MAX_BLOCK_THREADS && meet_in_grid(lint, atomic, other, place);
    for (uint32_t warps = 0; warps <= MAX_BLOCK_THREADS / WARP_SIZE; warps += warps < 16 ? 1 : 8) {
        place.threads = warps ? warps * WARP_SIZE : 1;
        if (!meet_in_grid(lint, atomic, other, place))
            return false;
    }
    return true;
}

/* Two atomics that a fence parts may be in different phases of the grid. */
static bool may_be_ordered(const struct access *a, const struct access *b)
{
    for (const struct op *op = (a < b ? a : b)->op + 1; op < (a < b ? b : a)->op; op++)
        if (op->effect == EFFECT_FENCE || op->effect == EFFECT_BARRIER || op->effect == EFFECT_CLUSTER_BARRIER ||
            op->effect == EFFECT_UNKNOWN)
            return true;
    return false;
}

/* The atomic, perhaps this one, by which another block reaches an address that follows from the block's index. */
static const struct access *find_neighbour(const struct lint *lint, const struct access *atomic, unsigned *budget)
{
    const struct accesses *all = &lint->facts->accesses;
    uint32_t own = access_id(lint->facts, atomic);
    for (uint32_t i = own > NEARBY ? own - NEARBY : 0; i < all->count && i < own + NEARBY && *budget; i++) {
        const struct access *other = &all->items[i];
        if (other->kind != ACCESS_ATOMIC || other->root != atomic->root || !runs_in_many_blocks(lint, other) ||
            may_be_ordered(atomic, other))
            continue;
        --*budget;
        struct grid grid = find_grid(lint->facts, &lint->options->launch);
        axis_set axes = grid.axes & (axis_set) ~(grid.optional & idle_axes(&grid, atomic->address));
        for (unsigned axis = 0; axis < 3; axis++)
            if (axes >> axis & 1 && meet_along(lint, atomic, other, axis))
                return other;
    }
    return NULL;
}

static void check(struct lint *lint)
{
    if ((!lint->kernel->uses[OP_ATOM] && !lint->kernel->uses[OP_RED]) || !has_several_blocks(lint))
        return;
    unsigned budget = MAX_COMPARISONS;
    vec_each (access, &lint->facts->accesses) {
        if (access->kind != ACCESS_ATOMIC || access->scope != SCOPE_BLOCK || access->space != SPACE_GLOBAL ||
            !runs_in_many_blocks(lint, access))
            continue;
        const struct access *other =
            may_be_private(lint, access->address) ? find_neighbour(lint, access, &budget) : access;
        if (!other)
            continue;
        struct diagnostic *diagnostic = lint_report(
            lint, access->op->site, "this atomic has block scope, but other blocks use the same global address");
        if (other != access)
            lint_relate(lint, diagnostic, other->op->site, ROLE_ACCESS, "another block reaches it here");
        diagnostic->remedy = REMEDY_WIDER_SCOPE;
        diagnostic->help = "give it device scope: drop `_block` or `.cta`";
    }
}

const struct rule rule_atomic_scope = {
    .id = "atomic-scope",
    .group = RULES_ATOMICS,
    .level = LEVEL_WARNING,
    .summary = "An atomic of `.cta` scope works on a global address that other blocks use too.",
    .why = "Two atomics exclude each other only if the scope of each takes in the other's thread. Between blocks, "
           "block-scoped atomics are a data race and can lose updates.",
    .silent_on =
        "Addresses that `%ctaid` keeps apart, or that mix it with parameters or data; shared memory; "
        "code that one block runs, or that tests `gridDim.x`; a grid of one block, which is assumed of a kernel that "
        "never reads `%ctaid`.",
    .bad = "if (in[blockIdx.x * blockDim.x + threadIdx.x] > limit) atomicAdd_block(&hits, 1);",
    .fixed = "if (in[blockIdx.x * blockDim.x + threadIdx.x] > limit) atomicAdd(&hits, 1);",
    .check = check,
};
