/* Gives a kernel's variables and pointer parameters addresses, so that the engine can compute with plain numbers. */
#ifndef PTXLINT_ANALYSIS_ENGINE_PLAN_LAYOUT_H
#define PTXLINT_ANALYSIS_ENGINE_PLAN_LAYOUT_H

#include "analysis/facts/facts.h"

/* The most that any GPU gives a block, and so the extent of an array of unknown size. */
enum { MAX_SHARED_BYTES = 228 << 10, MAX_LOCAL_BYTES = 16 << 10 };

/* A variable in shared or local memory. All dynamic shared arrays are one region. */
struct region {
    value_id root;
    enum space space;
    bool sized;
    uint32_t id, base, size;
    unsigned cell_shift; /* its narrowest access has 2 to this power bytes */
};

struct layout {
    VEC(struct region) regions;
    uint32_t *region_numbers; /* by root, counting from 1 */
    struct map pointers;      /* the roots of global accesses, to 1 plus the shift of their narrowest access */
    uint64_t *of_object;
};

struct layout lay_out_memory(const struct facts *facts, const struct launch *launch);

/* NULL unless the root is in shared or local memory. */
static inline const struct region *region_of_root(const struct layout *layout, value_id root)
{
    uint32_t number = layout->region_numbers[root];
    return number ? &layout->regions.items[number - 1] : NULL;
}
const struct region *region_at(const struct layout *layout, enum space space, uint32_t address);

static inline bool is_pointer_root(const struct layout *layout, value_id value)
{
    return map_get(&layout->pointers, value) != 0;
}

/* Some well-aligned global address, far from those of most other seeds. */
uint64_t global_address(const struct kernel *kernel, uint64_t seed);

#endif
