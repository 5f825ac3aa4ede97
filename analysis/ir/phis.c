/*
 * Iterated dominance frontiers, for the few variables that need them: compilers write most registers once, ahead of all
 * their uses. In place of liveness, no phi is put later in the layout than a variable's last use can reach.
 */
#include "analysis/ir/phis.h"

#include "analysis/ir/limits.h"
#include "analysis/ir/operands.h"

struct usage {
    block_id written_in; /* most recently; 0, the empty entry block, before that */
    block_id read_until; /* the end of the outermost loop around its last read of another block's write */
    bool merges;         /* some read can see more than one write, or none */
    bool written_twice;
};

struct scan {
    struct ssa *ssa;
    struct usage *usage;
    VEC(struct edge) writes; /* from variable to block */
    block_id block, reach;
};

static void read_variable(struct scan *scan, uint32_t variable)
{
    struct usage *usage = &scan->usage[variable];
    if (usage->written_in == scan->block)
        return;
    usage->read_until = scan->reach;
    usage->merges |= !usage->written_in || !dominates(&scan->ssa->kernel->dominators, usage->written_in, scan->block);
}

static void write_variable(struct scan *scan, uint32_t variable, bool guarded)
{
    if (guarded)
        read_variable(scan, variable);
    struct usage *usage = &scan->usage[variable];
    if (usage->written_in == scan->block)
        return;
    usage->written_twice = usage->written_in != 0;
    usage->written_in = scan->block;
    vec_push(scan->ssa->kernel->arena, &scan->writes, (struct edge){variable, scan->block});
}

enum use { READS, WRITES, MAY_WRITE };

static void use_variable(struct scan *scan, uint32_t variable, enum use use)
{
    if (use == READS)
        read_variable(scan, variable);
    else
        write_variable(scan, variable, use == MAY_WRITE);
}

static void use_slot(struct scan *scan, struct slot slot, uint32_t size, enum use use)
{
    const struct slots *slots = &scan->ssa->slots;
    for (uint32_t piece = piece_at(slots, slot); slots->cuts.items[piece].offset < slot.offset + size; piece++)
        use_variable(scan, piece_variable(scan->ssa, piece), use);
}

static void use_operand(struct scan *scan, const struct call_frame *frame, const struct operand *operand, enum use use)
{
    struct operand_span elements = operand_elements(operand);
    vec_each (outer, &elements) {
        struct operand_span inner = operand_elements(outer);
        vec_each (element, &inner)
            if (element->kind == OPERAND_REGISTER || (element->indexed && use == READS))
                use_variable(scan, frame->first_register + element->reg, use);
    }
}

/* One end of the copy of an argument or a result. */
static void use_passed(struct scan *scan, const struct call_frame *frame, const struct operand *operand,
                       const struct operand *other_end, enum use use)
{
    if (scalar_size(operand) && other_end->kind != OPERAND_VARIABLE)
        use_slot(scan, (struct slot){object_of(&scan->ssa->slots, frame, operand->variable), 0}, scalar_size(operand),
                 use);
    else
        use_operand(scan, frame, operand, use);
}

static void scan_call(struct scan *scan, const struct block *block, const struct call *call)
{
    for (uint32_t i = 0; i < call->argument_count; i++) {
        if (block->callee) {
            const struct operand *formal = &block->callee->function->parameters.items[i];
            use_passed(scan, block->frame, &call->arguments[i], formal, READS);
            use_passed(scan, block->callee, formal, &call->arguments[i], WRITES);
        } else {
            use_operand(scan, block->frame, &call->arguments[i], READS);
        }
    }
    for (uint32_t i = 0; i < call->result_count && !block->callee; i++)
        use_operand(scan, block->frame, &call->results[i], MAY_WRITE);
}

static void scan_return(struct scan *scan, const struct call_frame *frame)
{
    const struct call *call = insn_call(frame->call->insn);
    for (uint32_t i = 0; i < call->result_count; i++) {
        const struct operand *formal = &frame->function->results.items[i];
        use_passed(scan, frame, formal, &call->results[i], READS);
        use_passed(scan, frame->parent, &call->results[i], formal, WRITES);
    }
}

static void scan_site(struct scan *scan, const struct block *block, uint32_t site)
{
    const struct insn *insn = scan->ssa->kernel->sites.items[site].insn;
    const struct mnemonic *mnemonic = insn->mnemonic;
    enum use writes = insn->guard == NO_GUARD ? WRITES : MAY_WRITE;
    if (insn->guard != NO_GUARD)
        read_variable(scan, block->frame->first_register + insn->guard);
    if (insn_call(insn)) {
        scan_call(scan, block, insn_call(insn));
        return;
    }

    for (uint32_t i = insn_first_read(insn); i < insn->operand_count; i++)
        use_operand(scan, block->frame, &insn->operands[i], READS);
    struct slot slot = scan->ssa->slots.of_site[site];
    if (slot.object != NO_OBJECT)
        use_slot(scan, slot, mnemonic->vector * element_size(mnemonic), mnemonic->opcode == OP_LD ? READS : writes);
    if (mnemonic->opcode == OP_ADDC || mnemonic->opcode == OP_SUBC || mnemonic->opcode == OP_MADC)
        read_variable(scan, carry_variable(scan->ssa));
    if (mnemonic_has(mnemonic, MOD_CC))
        use_variable(scan, carry_variable(scan->ssa), writes);
    if (insn_writes_first(insn))
        use_operand(scan, block->frame, &insn->operands[0], writes);
}

static void scan_blocks(struct scan *scan)
{
    const struct kernel *kernel = scan->ssa->kernel;
    for (scan->block = 0; scan->block < kernel->cfg.count; scan->block++) {
        const struct block *block = &kernel->blocks[scan->block];
        const struct loop *loop = block_loop(kernel, scan->block);
        if (scan->block > scan->reach)
            scan->reach = loop ? loop->last : scan->block;
        for (uint32_t i = 0; i < block->sites.count; i++)
            scan_site(scan, block, block->sites.first + i);
        if (block->returns && block->frame->call)
            scan_return(scan, block->frame);
    }
}

const struct ids *place_phis(struct ssa *ssa)
{
    const struct kernel *kernel = ssa->kernel;
    struct arena *arena = kernel->arena;
    struct scan scan = {.ssa = ssa, .usage = arena_array(arena, struct usage, ssa->variable_count)};
    vec_reserve(arena, &scan.writes, kernel->sites.count);
    scan_blocks(&scan);

    /* Chains together the writes of each variable that needs phis. */
    uint32_t *last_write = no_nodes(arena, ssa->variable_count), *earlier = no_nodes(arena, scan.writes.count);
    for (uint32_t i = 0; i < scan.writes.count; i++) {
        uint32_t variable = scan.writes.items[i].from;
        if (scan.usage[variable].merges || scan.usage[variable].written_twice) {
            earlier[i] = last_write[variable];
            last_write[variable] = i;
        }
    }

    struct ids *phis = arena_array(arena, struct ids, kernel->cfg.count);
    uint32_t *capacity = arena_array(arena, uint32_t, kernel->cfg.count), *placed = no_nodes(arena, kernel->cfg.count);
    VEC(block_id) pending = {0};
    uint64_t work = 0;
    for (uint32_t variable = 0; variable < ssa->variable_count; variable++) {
        for (uint32_t i = last_write[variable]; i != NO_NODE; i = earlier[i])
            vec_push(arena, &pending, scan.writes.items[i].to);
        while (pending.count) {
            const struct ids *frontier = &kernel->frontiers[vec_pop(&pending)];
            vec_each (join, frontier) {
                if (*join > scan.usage[variable].read_until)
                    break;
                work++;
                if (placed[*join] == variable)
                    continue;
                placed[*join] = variable;
                struct ids *list = &phis[*join];
                if (list->count == capacity[*join])
                    list->items = vec_grow(arena, list->items, list->count, &capacity[*join], 1, sizeof variable);
                list->items[list->count++] = variable;
                work += kernel->cfg.predecessors[*join].count;
                vec_push(arena, &pending, *join);
            }
            if (work > MAX_PHI_INPUTS)
                return NULL;
        }
    }
    return phis;
}
