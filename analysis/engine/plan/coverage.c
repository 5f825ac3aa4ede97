#include "analysis/engine/plan/coverage.h"

struct coverage no_coverage(const struct kernel *kernel)
{
    return (struct coverage){
        arena_array(kernel->arena, bool, kernel->cfg.count), arena_array(kernel->arena, bool, kernel->ops.count),
        arena_array(kernel->arena, bool, kernel->loops.count), arena_array(kernel->arena, uint32_t, kernel->cfg.count)};
}

void add_coverage(const struct kernel *kernel, struct coverage *total, const struct coverage *more)
{
    for (block_id block = 0; block < kernel->cfg.count; block++) {
        total->blocks[block] |= more->blocks[block];
        total->paths[block] |= more->paths[block];
    }
    for (uint32_t op = 0; op < kernel->ops.count; op++)
        total->ops[op] |= more->ops[op];
    for (uint32_t loop = 0; loop < kernel->loops.count; loop++)
        total->repeated[loop] |= more->repeated[loop];
}
