#include "analysis/facts/spins.h"

#include "analysis/facts/locations.h"
#include "analysis/ir/walk.h"

static bool leaves_loop(const struct kernel *kernel, const struct loop *loop, block_id block)
{
    vec_each (successor, &kernel->cfg.successors[block])
        if (!loop_contains(loop, *successor))
            return true;
    return false;
}

/* `while (true)` under `nvcc -G` has a branch that never leaves. */
static bool always_stays(const struct kernel *kernel, const struct loop *loop, block_id block)
{
    value_id selector = kernel->blocks[block].selector;
    return (selector == TRUE_VALUE || selector == FALSE_VALUE) &&
           loop_contains(loop, kernel->cfg.successors[block].items[selector == TRUE_VALUE]);
}

/* Whether a loop's phi only ever takes a new reading, and so is no counter and no flag that a trip flips. */
static bool carries_readings(const struct facts *facts, const struct loop *loop, value_id phi)
{
    const struct kernel *kernel = facts->kernel;
    struct walk sources;
    find_sources(kernel, phi, &sources);
    uint32_t initial = 0, readings = 0;
    vec_each (source, &sources) {
        bool changes = changes_in(kernel, *source, loop);
        if (changes && !value_read(facts, *source))
            return false;
        initial += !changes;
        readings += changes;
    }
    return !sources.truncated && initial <= 1 && initial + readings > 0;
}

static void add_choices(const struct kernel *kernel, const struct loop *loop, block_id join, struct walk *walk)
{
    struct ids ways = kernel->cfg.predecessors[join];
    for (uint32_t i = 0; i < ways.count && !walk->truncated; i++) {
        walk_add(walk, kernel->blocks[ways.items[i]].selector);
        vec_each (controller, &kernel->controllers[ways.items[i]])
            if (loop_contains(loop, *controller))
                walk_add(walk, kernel->blocks[*controller].selector);
    }
}

static bool is_plain(const struct access *read)
{
    return read->order == ORDER_WEAK && !mnemonic_has(read->op->mnemonic, MOD_BYPASS_L1);
}

static bool is_vote(const struct kernel *kernel, value_id id)
{
    const struct op *op = value_op(kernel, id);
    return op && op_opcode(op) == OP_VOTE;
}

/* Takes in what one exit depends on. False if that can change by other means than a read. */
static bool absorb_exit(const struct facts *facts, const struct loop *loop, block_id exit, struct spin *spin)
{
    const struct kernel *kernel = facts->kernel;
    struct walk walk;
    walk_start(&walk, kernel->blocks[exit].selector);
    walk_each (id, &walk) {
        if (!changes_in(kernel, id, loop))
            continue;
        const struct value *value = kernel_value(kernel, id);
        const struct access *read = value_read(facts, id);
        if (read) {
            enum spin_kind kind = is_plain(read) ? SPIN_PLAIN_LOAD : SPIN_POLL;
            if (kind > spin->kind)
                *spin = (struct spin){kind, exit, read};
            if (changes_in(kernel, read->address, loop) || read->space == SPACE_LOCAL)
                return false;
        } else if (is_vote(kernel, id)) {
            walk_add_all(&walk, value_op(kernel, id)->inputs);
        } else if (value->kind == VALUE_RESULT || (carrying_loop(kernel, id) && !carries_readings(facts, loop, id))) {
            return false;
        } else if (value->kind == VALUE_PHI && !carrying_loop(kernel, id)) {
            add_choices(kernel, loop, value->phi.block, &walk);
        }
        walk_add_all(&walk, value_inputs(&kernel->values, id));
    }
    return !walk.truncated;
}

/* Whether an op obliges the compiler to load again. A store may, unless it goes to another space or variable. */
static bool forces_reload(const struct facts *facts, const struct op *op, const struct access *load)
{
    const struct kernel *kernel = facts->kernel;
    const struct access *access = op_access(facts, op);
    if (!access || access->kind == ACCESS_MBARRIER || access->queue != QUEUE_NONE)
        return op->effect != EFFECT_HINT && op->effect != EFFECT_OPAQUE &&
               (op_opcode(op) != OP_VOTE || !mnemonic_has(load->op->mnemonic, MOD_NC));
    if (order_acquires(access->order))
        return true;
    bool apart = access->space != load->space && access->space != SPACE_GENERIC && load->space != SPACE_GENERIC;
    apart |= access->root != load->root && root_variable(kernel, access->root) && root_variable(kernel, load->root) &&
             access->space == SPACE_GLOBAL;
    return access_writes(access) && !apart;
}

static bool is_hoistable(const struct facts *facts, const struct loop *loop, const struct access *load)
{
    for (block_id block = loop->header; block <= loop->last; block++) {
        struct op_span ops = block_ops(facts->kernel, block);
        vec_each (op, &ops)
            if (forces_reload(facts, op, load))
                return false;
    }
    return true;
}

/* The read of shared or global memory that a branch tests, or NULL. */
static const struct access *tested_read(const struct facts *facts, block_id branch)
{
    struct walk walk;
    walk_start(&walk, facts->kernel->blocks[branch].selector);
    walk_each (id, &walk) {
        const struct access *read = value_read(facts, id);
        if (read && (read->space == SPACE_GLOBAL || read->space == SPACE_SHARED || read->space == SPACE_GENERIC))
            return read;
        if (kernel_value(facts->kernel, id)->kind != VALUE_PHI)
            walk_add_all(&walk, value_inputs(&facts->kernel->values, id));
    }
    return NULL;
}

/* Whether an op can learn anything from outside the block. A loop that serves requests for ever has one. */
static bool listens(const struct facts *facts, const struct op *op)
{
    const struct access *access = op_access(facts, op);
    if (op->effect == EFFECT_LOAD)
        return !access || !is_plain(access);
    return op->effect != EFFECT_STORE && op->effect != EFFECT_BARRIER && op->effect != EFFECT_COLLECTIVE &&
           op->effect != EFFECT_HINT;
}

/* What is left of a loop once the compiler has hoisted a test that never changes: a branch into a loop with no exit. */
static struct spin classify_endless(const struct facts *facts, const struct loop *loop)
{
    const struct kernel *kernel = facts->kernel;
    bool sleeps = false, works = false;
    for (block_id block = loop->header; block <= loop->last; block++) {
        struct op_span ops = block_ops(kernel, block);
        vec_each (op, &ops) {
            if (listens(facts, op))
                return (struct spin){SPIN_NONE, 0, NULL};
            works |= op->effect != EFFECT_HINT;
            sleeps |= op_opcode(op) == OP_NANOSLEEP;
        }
    }
    vec_each (controller, &kernel->controllers[loop->header]) {
        if (loop_contains(loop, *controller))
            continue;
        const struct access *read = tested_read(facts, *controller);
        if (works || (read && (is_plain(read) || sleeps)))
            return (struct spin){SPIN_REGISTER, *controller, read};
    }
    return (struct spin){SPIN_NONE, 0, NULL};
}

struct spin classify_loop(const struct facts *facts, const struct loop *loop)
{
    const struct kernel *kernel = facts->kernel;
    struct spin none = {SPIN_NONE, 0, NULL}, spin = none;
    for (block_id block = loop->last + 1; block-- > loop->header;) {
        if (!leaves_loop(kernel, loop, block) || always_stays(kernel, loop, block))
            continue;
        if (spin.kind == SPIN_NONE)
            spin = (struct spin){SPIN_REGISTER, block, NULL};
        if (kernel_value(kernel, kernel->blocks[block].selector)->kind == VALUE_CONSTANT ||
            !absorb_exit(facts, loop, block, &spin))
            return none;
    }
    if (spin.kind == SPIN_NONE)
        return classify_endless(facts, loop);
    if (spin.kind == SPIN_REGISTER)
        spin.read = tested_read(facts, spin.exit);
    return spin.kind == SPIN_PLAIN_LOAD && !is_hoistable(facts, loop, spin.read) ? none : spin;
}
