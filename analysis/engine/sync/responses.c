#include "analysis/engine/sync/responses.h"

#include "analysis/engine/machine/fences.h"
#include "analysis/engine/machine/memory.h"
#include "analysis/engine/machine/record.h"

enum { RESPONSE_BYTES = 16 };

struct reading {
    const struct op *op;
    uint32_t thread, time;
};

struct response {
    uint32_t place;
    struct reading *readings; /* by warp, the last since it was asked for */
};

struct responses {
    VEC(struct response) items;
};

static struct reading *readings_at(const struct machine *m, uint32_t place)
{
    vec_each (response, &m->responses->items)
        if (place - response->place < RESPONSE_BYTES)
            return response->readings;
    return NULL;
}

void start_request(struct machine *m, const struct access *answer, uint32_t thread)
{
    if (!m->responses)
        m->responses = arena_new(m->arena, struct responses);
    uint32_t place = shared_offset(address_at(m, answer, thread));
    struct reading *readings = readings_at(m, place);
    if (!readings)
        vec_push(m->arena, &m->responses->items,
                 (struct response){place, arena_array(m->arena, struct reading, m->warps)});
    bool goes_to_all = mnemonic_has(answer->op->mnemonic, MOD_MULTICAST) && volume(m->trial->shape.cluster) > 1;
    for (uint32_t w = 0; readings && w < m->warps; w++) {
        struct reading read = readings[w];
        if (!read.op || (!goes_to_all && cta_of_thread(m, read.thread) != cta_of_thread(m, thread)))
            continue;
        /* A read that is not even ordered before the request is a race. */
        if (is_known_in_shared(m, thread, read.thread, read.time) &&
            !is_fenced_for_async(m, thread, read.thread, read.time))
            record_breach(m, BREACH_RESPONSE_UNFENCED, answer->op, thread, read.op, 0, 0);
        readings[w].op = NULL;
    }
}

void note_response_read(struct machine *m, const struct access *read, const struct threads *threads)
{
    for (uint32_t w = 0; w < m->warps && !address_origin(m, read); w++) {
        uint32_t thread = threads->warp[w] ? lowest_thread(w, threads->warp[w]) : NO_THREAD;
        struct reading *readings =
            thread == NO_THREAD ? NULL : readings_at(m, shared_offset(address_at(m, read, thread)));
        if (readings)
            readings[w] = (struct reading){read->op, thread, m->now};
    }
}
