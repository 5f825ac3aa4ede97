#include "analysis/ir/inline.h"

#include "analysis/ir/limits.h"
#include "analysis/ir/operands.h"

#include <string.h>

/* The first three blocks belong to no function. The entry is one of them so that it is never part of a loop. */
enum { ENTRY_BLOCK, EXIT_BLOCK, TRAP_BLOCK };
enum { COST_OF_A_BLOCK = 8 };

struct pending_frame {
    struct call_frame *frame;
    uint32_t first_block, continuation;
};

struct inliner {
    struct kernel *kernel;
    VEC(struct block) blocks;
    VEC(struct edge) edges;
    VEC(struct pending_frame) pending;
    uint32_t site_count;
    uint64_t budget;
};

/* The platform defines these as no barrier and no writer of shared memory. OpenCL's are overloaded, hence prefixes. */
static const struct {
    const char *name;
    enum effect effect;
    bool is_prefix;
} abi_functions[] = {
    {"vprintf", EFFECT_OPAQUE},
    {"malloc", EFFECT_OPAQUE},
    {"free", EFFECT_OPAQUE},
    {"__assertfail", EFFECT_TRAP},
    {"__translate_sampler_initializer", EFFECT_OPAQUE},
    {"_Z11read_image", EFFECT_OPAQUE, true},
    {"_Z12read_imageui", EFFECT_OPAQUE, true},
    {"_Z12write_image", EFFECT_OPAQUE, true},
    {"_Z13write_imageui", EFFECT_OPAQUE, true},
};

enum effect abi_effect(const struct call *call)
{
    for (size_t i = 0; call && call->callee && i < COUNT_OF(abi_functions); i++)
        if (strncmp(call->callee->name, abi_functions[i].name,
                    strlen(abi_functions[i].name) + !abi_functions[i].is_prefix) == 0)
            return abi_functions[i].effect;
    return EFFECT_UNKNOWN;
}

enum effect call_effect(const struct call *call)
{
    enum effect effect = abi_effect(call);
    return effect == EFFECT_UNKNOWN && call && call->callee && call->callee->no_return ? EFFECT_TRAP : effect;
}

static uint64_t cost_of(const struct function *function)
{
    return function->insns.count + (uint64_t)COST_OF_A_BLOCK * function->blocks.count;
}

static bool can_inline(const struct inliner *inliner, const struct call_frame *caller, const struct call *call)
{
    const struct function *callee = call ? call->callee : NULL;
    if (!callee || !callee->blocks.count || cost_of(callee) > inliner->budget || caller->depth == MAX_CALL_DEPTH)
        return false;
    if (call->argument_count != callee->parameters.count || call->result_count > callee->results.count)
        return false;
    for (const struct call_frame *frame = caller; frame; frame = frame->parent)
        if (frame->function == callee)
            return false;
    return true;
}

/* Copies the function's blocks, and leaves their edges for later. Returns the first block. */
static uint32_t add_frame(struct inliner *inliner, struct call_frame proposed, uint32_t continuation)
{
    struct kernel *kernel = inliner->kernel;
    struct call_frame *frame = arena_copy(kernel->arena, &proposed, 1, sizeof proposed);
    const struct function *function = frame->function;
    frame->id = kernel->frames.count;
    frame->first_register = kernel->register_count;
    kernel->register_count += function->registers.count;
    vec_push(kernel->arena, &kernel->frames, frame);

    uint32_t first_block = inliner->blocks.count;
    vec_reserve(kernel->arena, &inliner->blocks, (size_t)first_block + function->blocks.count);
    vec_each (source, &function->blocks) {
        struct range sites = {inliner->site_count + source->first, source->count};
        vec_push(kernel->arena, &inliner->blocks, (struct block){.frame = frame, .sites = sites});
    }
    vec_last(&inliner->blocks)->returns = true;
    inliner->site_count += function->insns.count;
    vec_push(kernel->arena, &inliner->pending, (struct pending_frame){frame, first_block, continuation});
    return first_block;
}

static void add_edge(struct inliner *inliner, uint32_t from, uint32_t to)
{
    vec_push(inliner->kernel->arena, &inliner->edges, (struct edge){from, to});
}

/* Where control goes when the call at the end of `block` is made. */
static uint32_t enter_call(struct inliner *inliner, uint32_t block, const struct insn *insn, uint32_t next)
{
    const struct call_frame *caller = inliner->blocks.items[block].frame;
    const struct call *call = insn_call(insn);
    if (!can_inline(inliner, caller, call))
        return call_effect(call) == EFFECT_TRAP ? TRAP_BLOCK : next;

    inliner->budget -= cost_of(call->callee);
    struct site *site = arena_new(inliner->kernel->arena, struct site);
    *site = (struct site){insn, caller->call};
    struct call_frame frame = {.function = call->callee, .parent = caller, .call = site, .depth = caller->depth + 1};
    uint32_t entry = add_frame(inliner, frame, next);
    inliner->blocks.items[block].callee = *vec_last(&inliner->kernel->frames);
    return entry;
}

static void connect_block(struct inliner *inliner, struct pending_frame pending, uint32_t index)
{
    const struct function *function = pending.frame->function;
    const struct basic_block *source = &function->blocks.items[index];
    const struct insn *last = source->count ? &function->insns.items[source->first + source->count - 1] : NULL;
    uint32_t block = pending.first_block + index, next = block + 1, target;

    switch (last ? mnemonic_info(last->mnemonic)->effect : EFFECT_PURE) {
    case EFFECT_CALL: target = enter_call(inliner, block, last, next); break;
    case EFFECT_RETURN: target = pending.first_block + function->blocks.count - 1; break;
    case EFFECT_EXIT: target = EXIT_BLOCK; break;
    case EFFECT_TRAP: target = TRAP_BLOCK; break;
    default:
        for (uint32_t i = 0; i < source->successor_count; i++)
            add_edge(inliner, block, pending.first_block + source->successors[i]);
        if (!source->successor_count)
            add_edge(inliner, block, pending.continuation);
        return;
    }
    add_edge(inliner, block, target);
    if (last->guard != NO_GUARD && target != next)
        add_edge(inliner, block, next);
}

/*
 * A compiler gives a wait at the top of a loop the same header as that loop. An empty block in front, which all the
 * other edges go to, makes them two loops again.
 */
static void separate_inner_loops(struct inliner *inliner)
{
    struct arena *arena = inliner->kernel->arena;
    uint32_t edge_count = inliner->edges.count;
    bool *repeats = arena_array(arena, bool, inliner->blocks.count);
    uint32_t *outer_header = arena_array(arena, uint32_t, inliner->blocks.count);
    vec_each (edge, &inliner->edges)
        repeats[edge->to] |= edge->from == edge->to;
    for (uint32_t i = 0; i < edge_count; i++) {
        struct edge edge = inliner->edges.items[i];
        if (edge.from <= edge.to || !repeats[edge.to] || outer_header[edge.to])
            continue;
        struct block header = inliner->blocks.items[edge.to];
        outer_header[edge.to] = inliner->blocks.count;
        vec_push(arena, &inliner->blocks, (struct block){.frame = header.frame, .sites = {header.sites.first, 0}});
        add_edge(inliner, outer_header[edge.to], edge.to);
    }
    for (struct edge *edge = inliner->edges.items; edge < inliner->edges.items + edge_count; edge++)
        if (outer_header[edge->to] && edge->from != edge->to)
            edge->to = outer_header[edge->to];
}

static void list_sites(struct kernel *kernel, uint32_t count)
{
    vec_reserve(kernel->arena, &kernel->sites, (size_t)count + 1);
    vec_each (frame, &kernel->frames)
        vec_each (insn, &(*frame)->function->insns)
            kernel->sites.items[kernel->sites.count++] = (struct site){insn, (*frame)->call};
}

/* Renumbers the blocks by the layout, which drops those that cannot be reached. */
static void lay_out(struct inliner *inliner)
{
    struct kernel *kernel = inliner->kernel;
    struct graph graph =
        graph_from_edges(kernel->arena, inliner->blocks.count, inliner->edges.items, inliner->edges.count);
    kernel->loops = loops_find(kernel->arena, &graph, ENTRY_BLOCK);

    const struct ids *layout = &kernel->loops.layout;
    kernel->blocks = arena_alloc(kernel->arena, layout->count, sizeof *kernel->blocks);
    inliner->edges.count = 0;
    for (block_id block = 0; block < layout->count; block++) {
        kernel->blocks[block] = inliner->blocks.items[layout->items[block]];
        vec_each (successor, &graph.successors[layout->items[block]])
            add_edge(inliner, block, kernel->loops.position[*successor]);
    }
    kernel->cfg = graph_from_edges(kernel->arena, layout->count, inliner->edges.items, inliner->edges.count);
}

void inline_calls(struct kernel *kernel)
{
    struct inliner inliner = {.kernel = kernel, .budget = MAX_INLINED_INSTRUCTIONS};
    for (uint32_t block = ENTRY_BLOCK; block <= TRAP_BLOCK; block++)
        vec_push(kernel->arena, &inliner.blocks, (struct block){.traps = block == TRAP_BLOCK});
    add_edge(&inliner, ENTRY_BLOCK, add_frame(&inliner, (struct call_frame){.function = kernel->function}, EXIT_BLOCK));
    for (uint32_t block = ENTRY_BLOCK; block <= TRAP_BLOCK; block++)
        inliner.blocks.items[block].frame = kernel->frames.items[0];

    for (uint32_t next = 0; next < inliner.pending.count; next++) {
        struct pending_frame pending = inliner.pending.items[next];
        for (uint32_t index = 0; index < pending.frame->function->blocks.count; index++)
            connect_block(&inliner, pending, index);
    }
    separate_inner_loops(&inliner);
    list_sites(kernel, inliner.site_count);
    lay_out(&inliner);
}
