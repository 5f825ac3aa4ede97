#include "analysis/facts/selection.h"

#include "analysis/facts/conditions.h"
#include "analysis/facts/locations.h"
#include "analysis/ir/walk.h"

enum { USUAL_BLOCK_THREADS = 128 };

bool reads_special(const struct kernel *kernel, enum special special)
{
    vec_each (value, &kernel->values)
        if (value->kind == VALUE_SPECIAL && value->special.which == special)
            return true;
    return false;
}

uint32_t most_block_threads(const struct facts *facts, const struct launch *launch)
{
    const struct function *function = facts->kernel->function;
    struct dim3 block = launch->block;
    if (!block.x)
        block = function->reqntid.x ? function->reqntid : function->maxntid;
    return block.x * block.y * block.z;
}

/* What a block broadcasts to itself through shared memory, such as being the last to finish. */
static void add_broadcasts(const struct facts *facts, const struct access *load, struct walk *walk)
{
    struct neighbours near = accesses_near(location_of(facts, load), load);
    vec_each (store, &near)
        if ((*store)->kind == ACCESS_WRITE)
            walk_add_all(walk, (*store)->data);
}

/* Whether a value is computed from the place of the thread or block, or from an election, and not from its data. */
static bool is_position(const struct facts *facts, value_id value, dependence_set among)
{
    const struct kernel *kernel = facts->kernel;
    struct walk walk;
    walk_start(&walk, value);
    walk_each (id, &walk) {
        const struct access *read = value_read(facts, id);
        enum value_kind kind = kernel_value(kernel, id)->kind;
        if (!(depends_on(facts, id) & among))
            continue;
        if (read && read->kind == ACCESS_READ) {
            if (read->space == SPACE_SHARED && !(depends_on(facts, read->address) & DEPENDS_ON_LANE))
                add_broadcasts(facts, read, &walk);
        } else if (kind == VALUE_PHI && !carrying_loop(kernel, id)) {
            block_id branch = kernel->dominators.tree.parent[kernel_value(kernel, id)->phi.block];
            walk_add(&walk, kernel->blocks[branch].selector);
        } else if (kind == VALUE_SPECIAL || kind == VALUE_RESULT || kind == VALUE_EXTERNAL) {
            return !read || read->space != SPACE_SHARED || among != DEPENDS_ON_BLOCK;
        }
        walk_add_all(&walk, value_inputs(&kernel->values, id));
    }
    return walk.truncated;
}

static bool is_remainder(const struct kernel *kernel, value_id id)
{
    enum value_kind kind = kernel_value(kernel, id)->kind;
    return kind == VALUE_AND || kind == VALUE_REM_U || kind == VALUE_REM_S;
}

/* Under a constant bound, `limit` threads in a row may all be in one block or be one lane. */
static bool singles_out(const struct facts *facts, struct condition condition, dependence_set among, uint64_t limit)
{
    const struct kernel *kernel = facts->kernel;
    const struct value *test = kernel_value(kernel, condition.predicate);
    dependence_set dependences = depends_on(facts, condition.predicate);
    struct condition parts[2];
    if (!(dependences & among) || split_conjunction(kernel, condition, parts))
        return false;
    if (test->kind == VALUE_EQ && among == DEPENDS_ON_BLOCK && dependences & DEPENDS_ON_LANE &&
        is_remainder(kernel, test->args[0]))
        return false;
    if (test->kind == VALUE_LT_U || test->kind == VALUE_LT_S) {
        const struct value *bound = kernel_value(kernel, test->args[condition.holds]);
        if (bound->kind != VALUE_CONSTANT ||
            bound->number + !condition.holds > (dependences & DEPENDS_ON_LANE ? limit : 1))
            return false;
    }
    /* An inequality admits many, unless it tests a flag. */
    bool is_inequality = test->kind == VALUE_EQ && !condition.holds && !(dependences & DEPENDS_ON_MEMORY) &&
                         kernel_value(kernel, before_resizing(kernel, test->args[0]))->kind != VALUE_PHI;
    return !is_inequality && is_position(facts, condition.predicate, among);
}

static bool any_singles_out(const struct facts *facts, block_id block, value_id guard, dependence_set among,
                            uint64_t limit)
{
    struct conditions known = conditions_at(facts->kernel, block, guard);
    vec_each (condition, &known)
        if (singles_out(facts, *condition, among, limit))
            return true;
    return false;
}

bool may_run_in_one_block(const struct facts *facts, const struct launch *launch, const struct op *op)
{
    uint32_t threads = most_block_threads(facts, launch);
    return any_singles_out(facts, op->block, op->guard, DEPENDS_ON_BLOCK, threads ? threads : USUAL_BLOCK_THREADS);
}

bool may_run_in_one_lane(const struct facts *facts, block_id block, value_id guard)
{
    return any_singles_out(facts, block, guard, DEPENDS_ON_LANE, 1);
}
