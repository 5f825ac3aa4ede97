/* Backward marking through operands and control dependence, as in aggressive dead code elimination. */
#include "analysis/engine/plan/slice.h"

#include "analysis/ir/control.h"
#include "analysis/ir/limits.h"

struct marked {
    value_id value;
    enum need need;
};

struct slicer {
    const struct facts *facts;
    const struct kernel *kernel;
    const struct agenda *agenda;
    const struct layout *layout;
    struct slice slice;
    bool *may_be_undefined; /* by value; NULL unless confirming */
    VEC(struct marked) values;
    VEC(block_id) blocks;
    bool reads_flags; /* a strong load in global memory is needed, and so the strong stores are */
};

static void need(struct slicer *s, value_id value, enum need what)
{
    if (what == NEEDS_DEFINEDNESS && !(s->may_be_undefined && s->may_be_undefined[value]))
        return;
    uint8_t wanted = what == NEEDS_NUMBER ? NEEDS_NUMBER | NEEDS_DEFINEDNESS : NEEDS_DEFINEDNESS;
    if (value && wanted & ~s->slice.values[value]) {
        s->slice.values[value] |= wanted;
        vec_push(s->kernel->arena, &s->values, (struct marked){value, what});
    }
}

static void need_all(struct slicer *s, struct ids values, enum need what)
{
    vec_each (value, &values)
        need(s, *value, what);
}

static void need_block(struct slicer *s, block_id block)
{
    if (!s->slice.blocks[block] && !s->kernel->blocks[block].doomed) {
        s->slice.blocks[block] = true;
        vec_push(s->kernel->arena, &s->blocks, block);
    }
}

static void need_branch(struct slicer *s, block_id block)
{
    s->slice.branches[block] = s->kernel->blocks[block].selector != NO_VALUE;
    need(s, s->kernel->blocks[block].selector, NEEDS_NUMBER);
    need_block(s, block);
}

static void need_place(struct slicer *s, const struct op *op)
{
    s->slice.ops[op_id(s->kernel, op)] = true;
    need(s, op->guard, NEEDS_NUMBER);
    need_block(s, op->block);
}

static void need_addresses(struct slicer *s, const struct op *op)
{
    struct access_span accesses = accesses_of_op(&s->facts->accesses, op_id(s->kernel, op));
    vec_each (access, &accesses) {
        int64_t offset;
        need(s, value_split_offset(&s->kernel->values, access->address, &offset), NEEDS_NUMBER);
        need(s, access->extent, NEEDS_NUMBER);
        if (access->space == SPACE_GLOBAL || access->space == SPACE_CONST)
            need(s, access->root, NEEDS_NUMBER);
    }
}

/* What the engine reads to run an op, whether or not its results are wanted. */
static void need_op(struct slicer *s, const struct op *op)
{
    need_place(s, op);
    need_addresses(s, op);
    s->slice.addressed[op_id(s->kernel, op)] = true;
    switch (op->effect) {
    case EFFECT_BARRIER:
        need(s, op_operand(op, op->results.count ? 1 : 0), NEEDS_NUMBER);
        need(s, barrier_thread_count(op), NEEDS_NUMBER);
        break;
    case EFFECT_COLLECTIVE:
        need(s, collective_mask(op), NEEDS_NUMBER);
        for (uint32_t i = 2; i <= 3 && op_opcode(op) == OP_SHFL && has_partial_mask(s->kernel, op); i++)
            need(s, op_operand(op, i), NEEDS_NUMBER);
        break;
    case EFFECT_MBARRIER:
    case EFFECT_ASYNC_GROUP: need_all(s, op->inputs, NEEDS_NUMBER); break;
    case EFFECT_ASYNC_COPY:
        if (op_opcode(op) == OP_CP_ASYNC_BULK_TENSOR)
            need(s, tensor_map_of(op), NEEDS_NUMBER);
        /* Only a copy into shared memory can be a multicast, whose mask follows its mbarrier. */
        for (uint32_t i = 2; i < op->operand_count && mnemonic_has(op->mnemonic, MOD_MULTICAST); i++)
            need(s, op_operand(op, i), NEEDS_NUMBER);
        break;
    case EFFECT_ASYNC_MATRIX:
    case EFFECT_TENSOR_MEMORY:
        if (op_opcode(op) != OP_WGMMA)
            need(s, op_operand(op, op->results.count ? 1 : 0), NEEDS_NUMBER);
        if (op_opcode(op) == OP_TCGEN05_MMA)
            need(s, product_descriptor(op), NEEDS_NUMBER);
        if (op_opcode(op) == OP_TCGEN05_ALLOC || op_opcode(op) == OP_TCGEN05_DEALLOC || op_opcode(op) == OP_TCGEN05_MMA)
            need(s, op_operand(op, 1), NEEDS_NUMBER);
        break;
    default: break;
    }
}

static void keep_values(struct slicer *s, const struct access *access)
{
    const struct region *only = region_of_root(s->layout, access->root);
    vec_each (region, &s->layout->regions)
        if (only ? region == only : access->space == SPACE_GENERIC || region->space == access->space)
            s->slice.keeps_values[region->id] = true;
}

static void need_result(struct slicer *s, const struct op *op, enum need what)
{
    const struct access *access = op_access(s->facts, op);
    bool probes_only = s->slice.purpose == TO_PROBE;
    if (probes_only && access && (may_be_shared(access) || op->effect != EFFECT_LOAD))
        need_place(s, op);
    else
        need_op(s, op);

    if (op_opcode(op) == OP_SHFL) {
        need(s, op_operand(op, 1), what);
        need(s, op_operand(op, 2), NEEDS_NUMBER);
        need(s, op_operand(op, 3), NEEDS_NUMBER);
    } else if (op->effect == EFFECT_COLLECTIVE || op->effect == EFFECT_BARRIER) {
        need_all(s, op->inputs, NEEDS_NUMBER);
    } else if (access && what == NEEDS_NUMBER && !probes_only) {
        keep_values(s, access);
        s->reads_flags |= access->space != SPACE_SHARED && access_is_strong(access);
        if (access->kind == ACCESS_ATOMIC)
            need_all(s, access->data, NEEDS_NUMBER);
    }
}

static void need_inputs(struct slicer *s, struct marked marked)
{
    const struct value *value = kernel_value(s->kernel, marked.value);
    struct ids inputs = value_inputs(&s->kernel->values, marked.value);
    need_all(s, inputs, marked.need);
    if (value->kind == VALUE_RESULT)
        need_result(s, value_op(s->kernel, marked.value), marked.need);
    if (value->kind == VALUE_PHI) {
        need_block(s, value->phi.block);
        vec_each (predecessor, &s->kernel->cfg.predecessors[value->phi.block])
            need_branch(s, *predecessor);
    }
    if (marked.need == NEEDS_NUMBER)
        return;
    /* Its anchor may be an operand that is always defined, and so is not in the slice. */
    need_block(s, value_block(s->kernel, marked.value));
    /* These can discard an undefined operand, which takes the other's number to tell. */
    if (value->kind == VALUE_SELECT)
        need(s, value->args[0], NEEDS_NUMBER);
    if (value->kind == VALUE_AND || value->kind == VALUE_OR || value->kind == VALUE_MUL)
        vec_each (input, &inputs)
            if (!s->may_be_undefined[*input])
                need(s, *input, NEEDS_NUMBER);
}

static void propagate(struct slicer *s)
{
    while (s->values.count || s->blocks.count) {
        if (s->values.count) {
            need_inputs(s, vec_pop(&s->values));
            continue;
        }
        block_id block = vec_pop(&s->blocks);
        vec_each (controller, &s->kernel->controllers[block])
            need_branch(s, *controller);
        for (const struct loop *loop = block_loop(s->kernel, block); loop; loop = loop->parent)
            need_block(s, loop->header);
    }
}

static bool is_kept(const struct slicer *s, const struct access *access)
{
    const struct region *only = region_of_root(s->layout, access->root);
    if (only || (!may_be_shared(access) && access->space != SPACE_LOCAL))
        return only ? s->slice.keeps_values[only->id] : s->reads_flags && access_is_strong(access);
    vec_each (region, &s->layout->regions)
        if (s->slice.keeps_values[region->id])
            return true;
    return false;
}

/* The stores that a needed load can see. Floating-point results are not worth computing: an assignment does as well. */
static bool need_stores(struct slicer *s)
{
    vec_each (access, &s->facts->accesses) {
        if (!access_writes(access) || !is_kept(s, access))
            continue;
        need_op(s, access->op);
        vec_each (data, &access->data)
            if (!(depends_on(s->facts, *data) & DEPENDS_ON_OPAQUE))
                need(s, *data, NEEDS_NUMBER);
    }
    return s->values.count || s->blocks.count;
}

static void find_undefined(struct slicer *s)
{
    const struct kernel *kernel = s->kernel;
    s->may_be_undefined = arena_array(kernel->arena, bool, kernel->values.count);
    for (unsigned pass = 0, found = 0, before = 1; pass < MAX_DATAFLOW_PASSES && found != before; pass++) {
        before = found;
        found = 0;
        for (value_id id = 0; id < kernel->values.count; id++) {
            const struct op *op = value_op(kernel, id);
            const struct access *access = op ? op_access(s->facts, op) : NULL;
            struct ids inputs = value_inputs(&kernel->values, id);
            s->may_be_undefined[id] =
                op && (op_opcode(op) == OP_SHFL || op_opcode(op) == OP_REDUX || (access && may_be_shared(access)));
            vec_each (input, &inputs)
                s->may_be_undefined[id] |= s->may_be_undefined[*input];
            found += s->may_be_undefined[id];
        }
    }
}

/* An undefined value matters once it reaches a store, an address or a branch. */
static void need_uses(struct slicer *s)
{
    find_undefined(s);
    vec_each (access, &s->facts->accesses) {
        vec_each (data, &access->data) {
            if (s->may_be_undefined[*data] && access->space != SPACE_LOCAL) {
                need_place(s, access->op);
                need(s, *data, NEEDS_DEFINEDNESS);
            }
        }
        if (s->may_be_undefined[access->address])
            need_op(s, access->op);
    }
    for (block_id block = 0; block < s->kernel->cfg.count; block++)
        if (s->may_be_undefined[s->kernel->blocks[block].selector] && !s->kernel->blocks[block].doomed)
            need_branch(s, block);
}

/* `x = threadIdx.x == owner ? v : x` does harm only with some values of `owner`, which must so be an input. */
static void need_choices(struct slicer *s)
{
    vec_each (access, &s->facts->accesses)
        if (s->agenda->checks[op_id(s->kernel, access->op)] & CHECK_RACES)
            need(s, choice_by_host(s->facts, access), NEEDS_NUMBER);
}

static void need_answers(struct slicer *s, struct questions questions)
{
    if (questions.follows_undefined)
        need_uses(s);
    vec_each (access, &s->facts->accesses) {
        if (questions.follows_work && access_writes(access) && access->space != SPACE_LOCAL)
            need_place(s, access->op);
        if (questions.demands)
            need(s, questions.demands[op_id(s->kernel, access->op)].predicate, NEEDS_NUMBER);
        if (questions.compared && questions.compared[op_id(s->kernel, access->op)] && access_writes(access)) {
            need_all(s, access->data, NEEDS_NUMBER);
            keep_values(s, access);
        }
    }
}

/* An assertion about the parameters or the shape tells which of them the kernel is meant for. */
static bool asserts_on_launch(const struct slicer *s, block_id block)
{
    return can_trap(s->kernel, block) &&
           !((depends_on(s->facts, s->kernel->blocks[block].selector) | s->facts->dependences.of_block[block]) &
             (DEPENDS_ON_MEMORY | DEPENDS_ON_OPAQUE));
}

/* Blocks that go by no flag are ordered by nothing. A wait for an mbarrier would never end without its copies. */
static bool stays_in_cta(const struct slicer *s, const struct op *op)
{
    const struct access *access = op_access(s->facts, op);
    if (s->kernel->uses[OP_MBARRIER_INIT] ||
        (s->agenda->reads_flags && s->agenda->checks[op_id(s->kernel, op)] & GIVES_ORDER))
        return false;
    return !access || may_be_shared(access) ||
           (!s->agenda->reads_flags && !s->agenda->meeting_axes[op_id(s->kernel, op)]);
}

struct slice make_slice(const struct facts *facts, const struct agenda *agenda, const struct layout *layout,
                        enum purpose purpose, struct questions questions)
{
    const struct kernel *kernel = facts->kernel;
    struct arena *arena = kernel->arena;
    struct slicer s = {facts, kernel, agenda, layout,
                       .slice = {.purpose = purpose,
                                 .questions = questions,
                                 .values = arena_array(arena, uint8_t, kernel->values.count),
                                 .ops = arena_array(arena, bool, kernel->ops.count),
                                 .blocks = arena_array(arena, bool, kernel->cfg.count),
                                 .addressed = arena_array(arena, bool, kernel->ops.count),
                                 .branches = arena_array(arena, bool, kernel->cfg.count),
                                 .keeps_values = arena_array(arena, bool, layout->regions.count)}};
    need_block(&s, 0);
    vec_each (op, &kernel->ops) {
        check_set checks = agenda->checks[op_id(kernel, op)];
        if (questions.only_grid && stays_in_cta(&s, op))
            continue;
        if (purpose != TO_PROBE && checks)
            need_op(&s, op);
        else if (checks & CHECKS && depends_on(facts, op->guard) & STEERABLE)
            need_place(&s, op);
        else if (checks)
            need_block(&s, op->block);
    }
    for (block_id block = 0; block < kernel->cfg.count; block++)
        if (agenda->promises_uniform[block] || asserts_on_launch(&s, block))
            need_branch(&s, block);
    if (purpose != TO_PROBE)
        need_choices(&s);
    need_answers(&s, questions);

    do
        propagate(&s);
    while (purpose != TO_PROBE && need_stores(&s));
    return s.slice;
}
