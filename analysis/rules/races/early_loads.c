#include "analysis/rules/races/early_loads.h"

#include "analysis/ir/control.h"

static bool is_global_load(const struct facts *facts, const struct op *op)
{
    const struct access *access = op_access(facts, op);
    if (op->effect == EFFECT_ASYNC_COPY)
        return op->mnemonic->spaces[1] == SPACE_GLOBAL;
    return access && access->kind == ACCESS_READ && access->space == SPACE_GLOBAL;
}

static value_id buffer_of(const struct facts *facts, const struct op *load)
{
    return facts->provenance[op_operand(load, 1)].root;
}

/* By op: the wait that it comes before, if it can come after none. */
static const struct op **find_waits_ahead(const struct kernel *kernel)
{
    const bool *leads_to_wait = reached_from(kernel, OP_GRIDDEPCONTROL_WAIT, kernel->cfg.predecessors);
    const struct op **ahead = arena_array(kernel->arena, const struct op *, kernel->ops.count), *next = NULL;
    for (uint32_t i = kernel->ops.count; i-- > 0;) {
        const struct op *op = &kernel->ops.items[i];
        next = op_opcode(op) == OP_GRIDDEPCONTROL_WAIT ? op : next;
        ahead[i] = leads_to_wait[op->block] ? next : NULL;
    }
    bool *follows_wait = arena_array(kernel->arena, bool, kernel->cfg.count);
    for (block_id block = 0; block < kernel->cfg.count; block++) {
        struct op_span ops = block_ops(kernel, block);
        vec_each (predecessor, &kernel->cfg.predecessors[block])
            follows_wait[block] |= follows_wait[*predecessor];
        vec_each (op, &ops) {
            follows_wait[block] |= op_opcode(op) == OP_GRIDDEPCONTROL_WAIT;
            if (follows_wait[block])
                ahead[op_id(kernel, op)] = NULL;
        }
    }
    return ahead;
}

static const struct loc *outermost_place(const struct module *module, const struct op *op)
{
    const struct loc *loc = &module->locs.items[op->site->insn->loc];
    while (loc->inlined_at)
        loc = &module->locs.items[loc->inlined_at];
    return loc;
}

/* A compiler may move a load from `const __restrict__` memory up past the wait, which the source has before it. */
static bool was_hoisted(const struct kernel *kernel, const struct op *load, const struct op *wait)
{
    const struct loc *own = outermost_place(kernel->module, load), *other = outermost_place(kernel->module, wait);
    return mnemonic_has(load->mnemonic, MOD_NC) &&
           kernel->blocks[load->block].frame == kernel->blocks[wait->block].frame && own->file == other->file &&
           other->line && own->line > other->line;
}

/* The one buffer that the kernel reads, if it does so after the wait too: there is no other input to wait for. */
static value_id only_input(const struct facts *facts, const struct op **ahead)
{
    value_id only = NO_VALUE;
    bool is_read_later = false;
    vec_each (op, &facts->kernel->ops) {
        if (!is_global_load(facts, op))
            continue;
        if (!buffer_of(facts, op) || (only && buffer_of(facts, op) != only))
            return NO_VALUE;
        only = buffer_of(facts, op);
        is_read_later |= !ahead[op_id(facts->kernel, op)];
    }
    return is_read_later ? only : NO_VALUE;
}

static void report(struct lint *lint, const struct op *load, const struct op *wait, bool is_hoisted)
{
    struct diagnostic *diagnostic =
        lint_report(lint, load->site, "%s, so it races with the previous kernel",
                    is_hoisted ? "the compiler has moved this load before `griddepcontrol.wait`"
                               : "the kernel's only input is loaded before `griddepcontrol.wait`");
    lint_relate(lint, diagnostic, wait->site, ROLE_BARRIER, "the wait is here");
    diagnostic->help = is_hoisted ? "drop `__restrict__` and `__ldg` for what the previous kernel writes"
                                  : "move the load after the wait";
}

void check_early_loads(struct lint *lint)
{
    const struct kernel *kernel = lint->kernel;
    if (!kernel->uses[OP_GRIDDEPCONTROL_WAIT])
        return;
    const struct op **ahead = find_waits_ahead(kernel);
    value_id input = only_input(lint->facts, ahead);
    struct map is_told = {0};
    vec_each (op, &kernel->ops) {
        const struct op *wait = ahead[op_id(kernel, op)];
        if (!wait || !is_global_load(lint->facts, op) || kernel->blocks[op->block].doomed ||
            (*map_slot(lint->arena, &is_told, buffer_of(lint->facts, op)))++)
            continue;
        if (input || was_hoisted(kernel, op, wait))
            report(lint, op, wait, was_hoisted(kernel, op, wait));
        else
            settle_on_assumption(obligation_of(lint->ledger, OBLIGATION_PROTOCOL, op), ASSUME_SETTLED_INPUTS,
                                 "a load races with the previous kernel", wait->site);
    }
}
