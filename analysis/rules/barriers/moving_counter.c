#include "analysis/rules/barriers/moving_counter.h"

#include "analysis/ir/control.h"
#include "analysis/ir/walk.h"

/* Blocks that wait for one another, or take tickets, may know when the word stands still. */
static bool blocks_run_freely(const struct lint *lint)
{
    const struct kernel *kernel = lint->kernel;
    bool tells_blocks_apart = false;
    vec_each (loop, &kernel->loops)
        if (lint->ledger->agenda.waits.loops[loop->id].polls &&
            !lint->ledger->agenda.waits.loops[loop->id].polls_shared)
            return false;
    for (value_id id = 0; id < kernel->values.count && !tells_blocks_apart; id++)
        tells_blocks_apart = depends_on(lint->facts, id) & DEPENDS_ON_CTAID;
    return tells_blocks_apart && volume(lint->options->launch.grid) != 1 && !kernel->uses[OP_CLUSTER_WAIT] &&
           !kernel->uses[OP_MEMBAR] && !kernel->uses[OP_FENCE];
}

/* The atomic that changes a word which the condition is computed from, with the load of that word; or NULL. */
static const struct op *find_update(const struct facts *facts, const struct map *updates, value_id condition,
                                    const struct op **load)
{
    struct walk walk;
    walk_start(&walk, condition);
    walk_each (id, &walk) {
        *load = value_op(facts->kernel, id);
        const struct access *access = *load ? op_access(facts, *load) : NULL;
        uint32_t update = access && access->kind == ACCESS_READ ? map_get(updates, access->address) : 0;
        if (update)
            return &facts->kernel->ops.items[update - 1];
        if (depends_on(facts, id) & DEPENDS_ON_MEMORY)
            walk_add_all(&walk, value_inputs(&facts->kernel->values, id));
    }
    return NULL;
}

/* Warps that only leave are not waited for. */
static bool has_work_after(const struct lint *lint, block_id branch)
{
    const struct kernel *kernel = lint->kernel;
    block_id join = block_join(kernel, branch);
    if (join >= kernel->cfg.count)
        return false;
    bool *marked = arena_array(lint->arena, bool, kernel->cfg.count);
    marked[join] = true;
    const bool *ahead = spread_along(kernel, kernel->cfg.successors, marked);
    vec_each (op, &kernel->ops)
        if (ahead[op->block] &&
            (op->effect == EFFECT_BARRIER || op->effect == EFFECT_STORE || op->effect == EFFECT_ATOMIC))
            return true;
    return false;
}

static void report(struct lint *lint, const struct op *barrier, block_id branch, const struct op *load,
                   const struct op *update)
{
    struct diagnostic *diagnostic = lint_report(
        lint, barrier->site, "whether a warp reaches this barrier depends on a word that other blocks are changing");
    diagnostic->level = LEVEL_WARNING;
    lint_relate(lint, diagnostic, block_branch(lint->kernel, branch), ROLE_BRANCH, "the warps can part ways here");
    lint_relate(lint, diagnostic, load->site, ROLE_ORIGIN, "each loads the word for itself");
    lint_relate(lint, diagnostic, update->site, ROLE_ACCESS, "it is changed here");
    diagnostic->help = "let one thread load it, and pass it to the block through shared memory and a barrier";
}

void check_moving_counters(struct lint *lint)
{
    enum { BRANCHES_FOLLOWED = 8 };
    const struct kernel *kernel = lint->kernel;
    struct map updates = {0}, is_seen = {0};
    vec_each (access, &lint->facts->accesses)
        if (access->kind == ACCESS_ATOMIC && access->space == SPACE_GLOBAL &&
            uniformity_of(depends_on(lint->facts, access->address)) == UNIFORM_IN_GRID)
            *map_slot(lint->arena, &updates, access->address) = op_id(kernel, access->op) + 1;
    if (!updates.count || !blocks_run_freely(lint))
        return;
    uint32_t followed = 0;
    vec_each (op, &kernel->ops) {
        struct ids controllers = op_is_block_barrier(op) ? all_controllers(kernel, op->block) : (struct ids){0};
        vec_each (branch, &controllers) {
            const struct op *load,
                *update = (*map_slot(lint->arena, &is_seen, *branch))++
                              ? NULL
                              : find_update(lint->facts, &updates, kernel->blocks[*branch].selector, &load);
            if (update && followed++ < BRANCHES_FOLLOWED && has_work_after(lint, *branch)) {
                report(lint, op, *branch, load, update);
                return;
            }
        }
    }
}
