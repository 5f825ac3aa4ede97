#include "analysis/engine/machine/traffic.h"

#include "analysis/engine/machine/memory.h"

struct request {
    uint64_t addresses[WARP_SIZE]; /* distinct, as lanes that ask for the same unit share it */
    uint32_t threads[WARP_SIZE];
    uint32_t count;
};

static struct request distinct_units(const struct machine *m, const struct access *access, uint32_t warp, uint32_t bits,
                                     uint64_t unit)
{
    struct request request = {.count = 0};
    bits_each (thread, warp, bits) {
        uint64_t address = address_at(m, access, thread);
        uint32_t seen = 0;
        while (seen < request.count && request.addresses[seen] / unit != address / unit)
            seen++;
        if (seen == request.count) {
            request.addresses[seen] = address;
            request.threads[request.count++] = thread;
        }
    }
    return request;
}

static void keep_worst(struct traffic *worst, const struct request *request, uint32_t a, uint32_t b, uint32_t cost,
                       uint32_t least_cost)
{
    if (worst->cost && cost * worst->least_cost <= worst->cost * least_cost)
        return;
    *worst = (struct traffic){cost,
                              least_cost,
                              request->threads[a],
                              request->threads[b],
                              (int64_t)(request->addresses[b] - request->addresses[a]),
                              worst->origin};
}

/* A request moves 128 bytes at most, so wide accesses are served by half or quarter warps. */
static void measure_banks(const struct machine *m, const struct access *access, uint32_t warp, uint32_t bits,
                          struct traffic *worst)
{
    uint32_t unit = access->size > BANK_BYTES ? access->size : BANK_BYTES, slots = BANKS * BANK_BYTES / unit;
    for (uint32_t first = 0; first < WARP_SIZE && slots; first += slots) {
        struct request request = distinct_units(m, access, warp, bits & (uint32_t)bit_mask(slots) << first, unit);
        uint32_t ways[BANKS] = {0}, earliest[BANKS] = {0}, second[BANKS] = {0};
        for (uint32_t i = 0; i < request.count; i++) {
            uint64_t slot = request.addresses[i] / unit % slots;
            if (ways[slot] < 2)
                (ways[slot] ? second : earliest)[slot] = i;
            ways[slot]++;
            keep_worst(worst, &request, earliest[slot], ways[slot] > 1 ? second[slot] : i, ways[slot], 1);
        }
    }
}

static void measure_sectors(const struct machine *m, const struct access *access, uint32_t warp, uint32_t bits,
                            struct traffic *worst)
{
    uint32_t bytes = distinct_units(m, access, warp, bits, access->size).count * access->size;
    struct request request = distinct_units(m, access, warp, bits, SECTOR_BYTES);
    keep_worst(worst, &request, 0, request.count > 1, request.count, (bytes + SECTOR_BYTES - 1) / SECTOR_BYTES);
}

void measure_traffic(struct machine *m, const struct access *access, const struct threads *threads)
{
    bool by_rows = access->footprint == FOOTPRINT_ROWS;
    if ((access->footprint != FOOTPRINT_PLAIN && !by_rows) || access->extent || access->kind == ACCESS_ATOMIC)
        return;
    if (!m->outcome.traffic)
        m->outcome.traffic = arena_array(m->kernel->arena, struct traffic, m->facts->accesses.count);
    struct traffic *worst = &m->outcome.traffic[access_id(m->facts, access)];
    worst->origin |= address_origin(m, access);
    for (uint32_t w = 0; w < threads->warps; w++) {
        uint32_t bits = threads->warp[w] & (by_rows ? (uint32_t)bit_mask(access->rows) : UINT32_MAX);
        if (bits && access->space == SPACE_SHARED)
            measure_banks(m, access, w, bits, worst);
        else if (bits && access->space == SPACE_GLOBAL)
            measure_sectors(m, access, w, bits, worst);
    }
}
