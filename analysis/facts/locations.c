#include "analysis/facts/locations.h"

#include "analysis/facts/linear.h"

enum { NEIGHBOURS_EACH_SIDE = 32 };

const struct access *value_read(const struct facts *facts, value_id id)
{
    const struct op *op = value_op(facts->kernel, id);
    bool reads = op && (op_opcode(op) == OP_LD || op_opcode(op) == OP_LDU || op_opcode(op) == OP_ATOM);
    return reads ? op_access(facts, op) : NULL;
}

/* A base pointer that is fetched twice from one place, as `queue->head` is, is taken to be one pointer. */
static uint64_t term_key(const struct facts *facts, const uint64_t *keys, const struct access *access, value_id term)
{
    const struct access *fetch = term == access->root ? value_read(facts, term) : NULL;
    if (!fetch || fetch->order != ORDER_WEAK || facts->intervals.touches[access_id(facts, fetch)] == UINT64_MAX)
        return term;
    return keys[access_id(facts, fetch)] + kernel_value(facts->kernel, term)->result.index;
}

static uint64_t address_key(const struct facts *facts, const uint64_t *keys, const struct access *access)
{
    struct linear form = linear_form(facts->kernel, access->address);
    uint64_t key = scramble((uint64_t)form.constant) + (access->space == SPACE_SHARED);
    for (uint32_t i = 0; i < form.count; i++)
        key += scramble(scramble(term_key(facts, keys, access, form.terms[i].value)) + (uint64_t)form.terms[i].factor);
    return scramble(key);
}

static const struct location *const *find_locations(struct arena *arena, const struct facts *facts)
{
    uint32_t count = facts->accesses.count;
    const struct location **of_access = arena_array(arena, const struct location *, count);
    struct location *locations = arena_array(arena, struct location, count);
    uint64_t *keys = arena_array(arena, uint64_t, count);
    struct map first_access = {0};
    for (uint32_t i = 0; i < count; i++) {
        const struct access *access = &facts->accesses.items[i];
        if (access->footprint != FOOTPRINT_PLAIN || access->queue != QUEUE_NONE || access->kind == ACCESS_MBARRIER)
            continue;
        keys[i] = address_key(facts, keys, access);
        uint32_t *first = map_slot(arena, &first_access, keys[i]);
        *first = *first ? *first : i + 1;
        of_access[i] = &locations[*first - 1];
        vec_push(arena, &locations[*first - 1].accesses, access);
    }
    return of_access;
}

const struct location *location_of(const struct facts *facts, const struct access *access)
{
    if (!facts->on_demand->locations)
        facts->on_demand->locations = find_locations(facts->kernel->arena, facts);
    return facts->on_demand->locations[access_id(facts, access)];
}

struct neighbours accesses_near(const struct location *location, const struct access *access)
{
    uint32_t low = 0, high = location->accesses.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (location->accesses.items[middle] < access)
            low = middle + 1;
        else
            high = middle;
    }
    uint32_t first = low > NEIGHBOURS_EACH_SIDE ? low - NEIGHBOURS_EACH_SIDE : 0, end = low + NEIGHBOURS_EACH_SIDE;
    end = end < location->accesses.count ? end : location->accesses.count;
    return (struct neighbours){location->accesses.items + first, end - first};
}
