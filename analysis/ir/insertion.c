#include "analysis/ir/insertion.h"

#include "analysis/ir/operands.h"

enum { DEEPEST_CHAIN = 64 };

/* The lines that lead to an instruction, from the outside in. */
struct chain {
    uint32_t count;
    uint64_t lines[DEEPEST_CHAIN];
    const struct site *sites[DEEPEST_CHAIN]; /* the instruction, or the call, that each is a line of */
};

static void add_outer(struct chain *chain, uint64_t line, const struct site *site)
{
    if (chain->count == DEEPEST_CHAIN)
        return;
    chain->lines[chain->count] = line;
    chain->sites[chain->count++] = site;
}

static struct chain chain_of(const struct module *module, const struct site *site)
{
    struct chain inward, outward;
    outward.count = inward.count = 0;
    for (; site; site = site->caller) {
        if (!site->insn->loc)
            add_outer(&outward, pair_key(UINT32_MAX, site->insn->offset), site);
        for (uint32_t loc = site->insn->loc; loc && outward.count < DEEPEST_CHAIN;
             loc = module->locs.items[loc].inlined_at)
            add_outer(&outward, pair_key(module->locs.items[loc].file, module->locs.items[loc].line), site);
    }
    for (uint32_t i = outward.count; i-- > 0;)
        add_outer(&inward, outward.lines[i], outward.sites[i]);
    return inward;
}

uint32_t site_depth(const struct module *module, const struct site *site)
{
    return chain_of(module, site).count;
}

uint32_t shared_depth(const struct module *module, const struct site *a, const struct site *b)
{
    struct chain first = chain_of(module, a), second = chain_of(module, b);
    uint32_t depth = 0;
    while (depth < first.count && depth < second.count && first.lines[depth] == second.lines[depth])
        depth++;
    return depth;
}

static uint32_t loop_depth(const struct kernel *kernel, block_id block)
{
    const struct loop *loop = block_loop(kernel, block);
    return loop ? loop->depth : 0;
}

/* The compiler moves computation freely, so only instructions with an effect show where a line is. */
static bool marks_place(const struct insn *insn)
{
    return mnemonic_info(insn->mnemonic)->effect != EFFECT_PURE;
}

/*
 * By instruction: whether it is the first, or the last, of a stretch that belongs to the line. A line that calls a
 * helper, or heads a loop, takes in several blocks. A barrier beside it is in none of its loops.
 */
static bool *find_edges(struct arena *arena, const struct kernel *kernel, struct insertion where,
                        const struct site *anchor, const struct call_frame *frame)
{
    const struct insn *insns = frame->function->insns.items;
    uint32_t count = frame->function->insns.count;
    bool *is_edge = arena_array(arena, bool, count), was_on_line = false;
    uint32_t *loops = arena_array(arena, uint32_t, count);
    for (block_id block = 0; block < kernel->cfg.count; block++)
        for (uint32_t i = 0; kernel->blocks[block].frame == frame && i < kernel->blocks[block].sites.count; i++)
            loops[kernel->sites.items[kernel->blocks[block].sites.first + i].insn - insns] = loop_depth(kernel, block);
    for (uint32_t step = 0; step < count; step++) {
        uint32_t i = where.is_after ? count - 1 - step : step;
        if (!marks_place(&insns[i]))
            continue;
        bool is_on_line =
            shared_depth(kernel->module, &(struct site){&insns[i], anchor->caller}, where.site) > where.depth;
        is_edge[i] = is_on_line && !was_on_line && loops[i] <= loops[anchor->insn - insns];
        was_on_line = is_on_line;
    }
    return is_edge;
}

static bool ends_block(const struct basic_block *block, uint32_t index, const struct insn *insn)
{
    enum effect effect = mnemonic_info(insn->mnemonic)->effect;
    return index + 1 == block->first + block->count &&
           (effect == EFFECT_BRANCH || effect == EFFECT_CALL || effect == EFFECT_RETURN || effect == EFFECT_EXIT ||
            effect == EFFECT_TRAP);
}

static struct function *copy_with(struct arena *arena, const struct function *function, const bool *is_edge,
                                  bool is_after, struct insn added)
{
    struct function *copy = arena_copy(arena, function, 1, sizeof *function);
    copy->blocks.items = arena_copy(arena, function->blocks.items, function->blocks.count, sizeof(struct basic_block));
    copy->insns.count = copy->insns.capacity = 0;
    bool is_owed = false; /* to the block that follows a call or a branch */
    vec_each (block, &copy->blocks) {
        uint32_t first = copy->insns.count;
        if (is_owed && block->count)
            vec_push(arena, &copy->insns, added);
        is_owed = false;
        for (uint32_t i = block->first; i < block->first + block->count; i++) {
            const struct insn *insn = &function->insns.items[i];
            bool is_last = ends_block(block, i, insn);
            added.guard = is_last ? NO_GUARD : insn->guard;
            added.guard_negated = !is_last && insn->guard_negated;
            if (is_edge[i] && !is_after)
                vec_push(arena, &copy->insns, added);
            vec_push(arena, &copy->insns, *insn);
            is_owed = is_edge[i] && is_after && is_last;
            if (is_edge[i] && is_after && !is_last)
                vec_push(arena, &copy->insns, added);
        }
        block->first = first;
        block->count = copy->insns.count - first;
    }
    return copy;
}

/* A copy of the caller, in which this one call goes to `callee`. */
static struct function *calling(struct arena *arena, const struct call_frame *frame, const struct function *callee)
{
    const struct function *caller = frame->parent->function;
    struct function *copy = arena_copy(arena, caller, 1, sizeof *caller);
    copy->insns.items = arena_copy(arena, caller->insns.items, caller->insns.count, sizeof(struct insn));
    struct insn *insn = &copy->insns.items[frame->call->insn - caller->insns.items];
    struct operand *operand = arena_copy(arena, insn->operands, 1, sizeof *operand);
    struct call *call = arena_copy(arena, insn_call(insn), 1, sizeof *call);
    call->callee = callee;
    operand->call = call;
    insn->operands = operand;
    return copy;
}

const struct function *function_with(struct arena *arena, const struct kernel *kernel, struct insertion where,
                                     struct insn insn)
{
    struct chain chain = chain_of(kernel->module, where.site);
    const struct site *anchor = where.depth < chain.count ? chain.sites[where.depth] : where.site;
    const struct call_frame *frame = kernel->frames.items[0];
    vec_each (each, &kernel->frames)
        frame = (*each)->call == anchor->caller ? *each : frame;
    const bool *is_edge = find_edges(arena, kernel, where, anchor, frame);
    const struct function *function = copy_with(arena, frame->function, is_edge, where.is_after, insn);
    for (; frame->parent; frame = frame->parent)
        function = calling(arena, frame, function);
    return function;
}
