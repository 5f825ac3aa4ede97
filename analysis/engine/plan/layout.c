#include "analysis/engine/plan/layout.h"

/* Matrix descriptors hold 18 bits of an address, so the arrays that they can name must start low. */
enum { FIRST_SHARED = 1024, SHARED_ALIGNMENT = 128, SWIZZLE_ALIGNMENT = 1024, LOCAL_ALIGNMENT = 16, WIDEST_CELL = 4 };

uint64_t global_address(const struct kernel *kernel, uint64_t seed)
{
    return kernel->address_bits == 32 ? (1 + seed % 80) << 24 : (1 + seed % 0xfff1) << 40;
}

const struct region *region_at(const struct layout *layout, enum space space, uint32_t address)
{
    vec_each (region, &layout->regions)
        if (region->space == space && address - region->base < region->size)
            return region;
    return NULL;
}

static void add_region(struct layout *layout, const struct facts *facts, value_id root, enum space space)
{
    const struct variable *variable = root_variable(facts->kernel, root);
    uint32_t *number = &layout->region_numbers[root];
    bool dynamic = variable && variable->space == SPACE_SHARED && !variable->size;
    vec_each (region, &layout->regions) {
        const struct variable *other = dynamic ? root_variable(facts->kernel, region->root) : NULL;
        if (other && other->space == SPACE_SHARED && !other->size)
            *number = region->id + 1;
    }
    if (*number)
        return;
    uint32_t limit = space == SPACE_SHARED ? MAX_SHARED_BYTES : MAX_LOCAL_BYTES;
    bool sized = variable && variable->size && variable->size <= limit;
    struct region region = {
        root, space, sized, layout->regions.count, 0, sized ? (uint32_t)variable->size : limit, WIDEST_CELL};
    vec_push(facts->kernel->arena, &layout->regions, region);
    *number = layout->regions.count;
}

static void find_regions(struct layout *layout, const struct facts *facts)
{
    const struct kernel *kernel = facts->kernel;
    for (value_id id = 0; id < kernel->values.count; id++) {
        struct provenance origin = facts->provenance[id];
        if (origin.root == id && origin.certainty == OBJECT_ADDRESS &&
            (origin.space == SPACE_SHARED || origin.space == SPACE_LOCAL))
            add_region(layout, facts, id, origin.space);
    }
    /* A parameter, or a variable that a bare listing does not declare, is known to be shared only by its accesses. */
    vec_each (access, &facts->accesses)
        if (access->space == SPACE_SHARED && access->root && !region_of_root(layout, access->root))
            add_region(layout, facts, access->root, SPACE_SHARED);
}

static unsigned shift_of(const struct access *access)
{
    unsigned shift = (unsigned)__builtin_ctz(access->size);
    return shift < WIDEST_CELL ? shift : WIDEST_CELL;
}

static void size_cells(struct layout *layout, const struct facts *facts)
{
    unsigned anywhere = WIDEST_CELL;
    vec_each (access, &facts->accesses) {
        const struct region *region = region_of_root(layout, access->root);
        unsigned shift = shift_of(access);
        if (region && shift < region->cell_shift) {
            layout->regions.items[region->id].cell_shift = shift;
        } else if (!region && access->root) {
            uint32_t *number = map_slot(facts->kernel->arena, &layout->pointers, access->root);
            *number = *number && *number <= shift ? *number : shift + 1;
        }
        if (!region && (access->space == SPACE_SHARED || access->space == SPACE_GENERIC) && shift < anywhere)
            anywhere = shift;
    }
    vec_each (region, &layout->regions)
        region->cell_shift = anywhere < region->cell_shift ? anywhere : region->cell_shift;
}

static void place_regions(struct layout *layout, const struct kernel *kernel, bool sized, uint32_t next[2])
{
    vec_each (region, &layout->regions) {
        if (region->sized != sized)
            continue;
        const struct variable *variable = root_variable(kernel, region->root);
        bool shared = region->space == SPACE_SHARED;
        uint32_t align = !shared                                        ? LOCAL_ALIGNMENT
                         : !sized || variable->align > SHARED_ALIGNMENT ? SWIZZLE_ALIGNMENT
                                                                        : SHARED_ALIGNMENT;
        /* A gap keeps an overrun of one array from looking like an access to the next. */
        region->base = (next[shared] + align) & ~(align - 1);
        next[shared] = (region->base + region->size) % (1U << RANK_SHIFT);
    }
}

struct layout lay_out_memory(const struct facts *facts, const struct launch *launch)
{
    const struct kernel *kernel = facts->kernel;
    struct layout layout = {.region_numbers = arena_array(kernel->arena, uint32_t, kernel->values.count),
                            .of_object = arena_array(kernel->arena, uint64_t, kernel->objects.count)};
    find_regions(&layout, facts);
    size_cells(&layout, facts);
    uint32_t next[2] = {0, FIRST_SHARED - 1};
    place_regions(&layout, kernel, true, next);
    place_regions(&layout, kernel, false, next);

    vec_each (region, &layout.regions) {
        const struct variable *variable = root_variable(kernel, region->root);
        if (variable && variable->space == SPACE_SHARED && !variable->size && launch->has_dynamic_shared &&
            launch->dynamic_shared <= MAX_SHARED_BYTES) {
            region->sized = true;
            region->size = launch->dynamic_shared;
        }
    }
    for (uint32_t object = 0; object < kernel->objects.count; object++)
        layout.of_object[object] = global_address(kernel, object + 40);
    return layout;
}
