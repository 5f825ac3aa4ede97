#include "analysis/ir/kernel.h"

#include "analysis/ir/control.h"
#include "analysis/ir/inline.h"
#include "analysis/ir/limits.h"
#include "analysis/ir/ssa.h"

const struct kernel *kernel_build(struct arena *arena, const struct module *module, const struct function *function,
                                  struct watch *watch)
{
    struct kernel *kernel = arena_new(arena, struct kernel);
    *kernel = (struct kernel){
        .arena = arena, .module = module, .function = function, .address_bits = module->address_bits == 32 ? 32 : 64};

    inline_calls(kernel);
    if (kernel->loops.depth > MAX_LOOP_DEPTH) {
        kernel->refusal = "its loops are nested too deeply";
        return kernel;
    }
    kernel->dominators = dominators_find(arena, &kernel->cfg, 0);
    kernel->frontiers = dominance_frontiers(arena, &kernel->cfg, &kernel->dominators, MAX_FRONTIER_MEMBERS);
    if (!kernel->frontiers || !find_control_dependence(kernel) || !build_ssa(kernel, watch))
        kernel->refusal = "its control flow is too tangled";
    return kernel;
}

const struct reg *kernel_register(const struct kernel *kernel, uint32_t variable)
{
    vec_each (frame, &kernel->frames) {
        uint32_t index = variable - (*frame)->first_register;
        if (index < (*frame)->function->registers.count)
            return &(*frame)->function->registers.items[index];
    }
    return NULL;
}

block_id value_block(const struct kernel *kernel, value_id id)
{
    const struct value *anchor = kernel_value(kernel, kernel_value(kernel, id)->anchor);
    if (anchor->kind == VALUE_RESULT)
        return kernel->ops.items[anchor->result.op].block;
    return anchor->kind == VALUE_PHI ? anchor->phi.block : 0;
}

enum group op_group(const struct op *op)
{
    enum group group = mnemonic_info(op->mnemonic)->group;
    bool bound = mnemonic_has(op->mnemonic, MOD_ALIGNED) || mnemonic_has(op->mnemonic, MOD_SYNC);
    return (group == GROUP_WARP || group == GROUP_WARPGROUP) && !bound ? GROUP_THREAD : group;
}
