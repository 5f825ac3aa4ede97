#include "analysis/engine/sync/tensor_copies.h"

#include "analysis/engine/machine/cells.h"
#include "analysis/engine/machine/memory.h"
#include "analysis/engine/machine/record.h"

#include <stdlib.h>

enum { LEAST_BYTES = 16, LONGEST_GUESS = 64 << 10 };

struct tensor_map {
    uint32_t bytes; /* or 0 while that is not known */
    uint32_t room;  /* the most that it can be */
    uint32_t id;
};

struct flight {
    const struct access *access;
    struct tensor_map *map;
    struct mbarrier *barrier;
    struct vector_clock *known; /* to its thread, when it was issued */
    uint32_t thread, cta, address, time;
    origin_set origin; /* of its addresses. Where a sample places it, that says nothing of its room. */
};

/* What some tensor copies had to bring in an earlier phase, by a number that the host passes. */
struct precedent {
    const struct op *expectation;
    int64_t bytes;
};

struct tensor_copies {
    struct map map_numbers, is_destination, precedent_numbers;
    VEC(struct precedent) precedents;
    VEC(struct tensor_map *) maps;
    VEC(struct flight) flights; /* the oldest first */
    VEC(uint32_t) destinations;
};

/* What the copies of one phase add up to. */
struct sum {
    int64_t known;
    int64_t least, most; /* of the others */
    uint32_t unsized;
    bool has_one_map; /* for all of those */
    uint64_t maps;    /* a hash of theirs, in any order */
};

/* Two samples may give two pointers one number, so a map is told by its value too. */
static struct tensor_map *map_of(struct machine *m, const struct op *op, uint32_t thread)
{
    struct tensor_copies *all = m->tensor_copies;
    value_id address = tensor_map_of(op);
    uint64_t key = scramble(number_at(m, address, thread)) + address;
    uint32_t *number = map_slot(m->arena, &all->map_numbers, mnemonic_has(op->mnemonic, MOD_HALO) ? m->now : key);
    if (!*number) {
        struct tensor_map *map = arena_new(m->arena, struct tensor_map);
        *map = (struct tensor_map){box_bytes(m, op), MAX_SHARED_BYTES, all->maps.count + 1};
        vec_push(m->arena, &all->maps, map);
        *number = all->maps.count;
    }
    return all->maps.items[*number - 1];
}

static void stop_before(uint32_t *room, uint32_t start, uint32_t obstacle)
{
    if (obstacle > start && obstacle - start < *room)
        *room = obstacle - start;
}

static void bound_by(const struct flight *flight, const struct flight *other)
{
    if (flight->origin || other->origin)
        return;
    if (other->cta == flight->cta)
        stop_before(&flight->map->room, flight->address, other->address);
    if (other->barrier->cta == flight->cta)
        stop_before(&flight->map->room, flight->address, other->barrier->address);
}

void start_tensor_copy(struct machine *m, const struct access *data, const struct use *signal, uint32_t cta)
{
    if (!m->tensor_copies)
        m->tensor_copies = arena_new(m->arena, struct tensor_copies);
    struct tensor_copies *all = m->tensor_copies;
    uint32_t thread = signal->thread;
    struct flight flight = {data,
                            map_of(m, data->op, thread),
                            signal->barrier,
                            NULL,
                            thread,
                            cta,
                            shared_offset(address_at(m, data, thread)),
                            m->now,
                            address_origin(m, data) | address_origin(m, signal->access)};
    clock_share(m, &flight.known, m->order->of_thread[thread]);
    vec_push(m->arena, &all->flights, flight);
    if (!signal->barrier->unsized_copy_at)
        signal->barrier->unsized_copy_at = m->now;
    if (!(*map_slot(m->arena, &all->is_destination, flight.address))++)
        vec_push(m->arena, &all->destinations, flight.address);

    const struct region *region = region_at(&m->subject->layout, SPACE_SHARED, flight.address);
    if (flight.origin || !region)
        return;
    stop_before(&flight.map->room, flight.address, region->base + region->size);
    vec_each (other, &all->flights) {
        bound_by(&flight, other);
        bound_by(other, &flight);
    }
    spend(m, 1 + all->flights.count / 8);
}

void forget_tensor_copies(struct machine *m, struct mbarrier *barrier)
{
    if (!barrier->unsized_copy_at)
        return;
    uint32_t kept = 0;
    vec_each (flight, &m->tensor_copies->flights) {
        if (flight->barrier == barrier)
            clock_drop(m, &flight->known);
        else
            m->tensor_copies->flights.items[kept++] = *flight;
    }
    m->tensor_copies->flights.count = kept;
    barrier->unsized_copy_at = 0;
}

static struct sum sum_of(const struct machine *m, const struct mbarrier *barrier)
{
    struct sum sum = {.has_one_map = true};
    const struct tensor_map *last = NULL;
    vec_each (flight, &m->tensor_copies->flights) {
        if (flight->barrier != barrier)
            continue;
        sum.known += flight->map->bytes;
        if (flight->map->bytes)
            continue;
        sum.has_one_map &= !last || last == flight->map;
        last = flight->map;
        sum.maps += scramble(flight->map->id);
        sum.unsized++;
        sum.least += LEAST_BYTES;
        sum.most += flight->map->room;
    }
    return sum;
}

int64_t bytes_in_flight(const struct machine *m, const struct mbarrier *barrier)
{
    if (!barrier->unsized_copy_at)
        return 0;
    struct sum sum = sum_of(m, barrier);
    int64_t rest = barrier->bytes - sum.known;
    return sum.known + (rest < sum.least ? sum.least : rest > sum.most ? sum.most : rest);
}

static void learn_sizes(struct machine *m, const struct mbarrier *barrier)
{
    struct sum sum = sum_of(m, barrier);
    int64_t rest = barrier->bytes - sum.known;
    vec_each (flight, &m->tensor_copies->flights) {
        struct tensor_map *map = flight->map;
        if (flight->barrier != barrier || map->bytes)
            continue;
        if (rest == sum.most)
            map->bytes = map->room;
        else if (sum.has_one_map && rest % sum.unsized == 0)
            map->bytes = (uint32_t)(rest / sum.unsized);
    }
}

/* Any number may be right, but the same copies cannot bring it in one phase and 16 more in another. */
static void check_precedent(struct machine *m, const struct mbarrier *barrier)
{
    struct tensor_copies *all = m->tensor_copies;
    struct host_bytes host = barrier->host_bytes;
    struct sum sum = sum_of(m, barrier);
    if (host.terms != 1 || !host.base || !sum.unsized || !barrier->last_expectation)
        return;
    struct precedent own = {barrier->last_expectation, barrier->bytes - sum.known};
    uint64_t key = scramble(pair_key(host.base, host.number)) + sum.maps;
    uint32_t *number = map_slot(m->arena, &all->precedent_numbers, key);
    if (!*number) {
        vec_push(m->arena, &all->precedents, own);
        *number = all->precedents.count;
    }
    struct precedent first = all->precedents.items[*number - 1];
    vec_each (flight, &all->flights)
        if (flight->barrier == barrier && first.bytes != own.bytes && first.expectation != own.expectation)
            record_breach(m, BREACH_MBARRIER_BYTES_DIFFER, own.expectation, flight->thread, first.expectation,
                          llabs(own.bytes - first.bytes), 0);
}

/* Up to the next place that a copy has ever gone to, or the next mbarrier. */
static uint32_t likely_bytes(const struct machine *m, const struct flight *flight)
{
    uint32_t room = flight->map->room < LONGEST_GUESS ? flight->map->room : LONGEST_GUESS;
    vec_each (destination, &m->tensor_copies->destinations)
        stop_before(&room, flight->address, *destination);
    vec_each (barrier, &m->mbarriers->items)
        if ((*barrier)->init)
            stop_before(&room, flight->address, (*barrier)->address);
    return flight->barrier->bytes_origin || room < flight->barrier->bytes ? room : (uint32_t)flight->barrier->bytes;
}

static void write_part(struct machine *m, const struct flight *flight, uint32_t from, uint32_t to, bool is_guess)
{
    from -= from % LEAST_BYTES;
    to -= to % LEAST_BYTES;
    if (from >= to || flight->address % LEAST_BYTES)
        return;
    struct threads issuer = only_thread(m, flight->thread);
    struct vector_clock *present = m->order->of_thread[flight->thread];
    m->order->of_thread[flight->thread] = flight->known;
    run_access(m, flight->access, &issuer,
               &(struct delivery){flight->barrier->actor, flight->cta, flight->time, flight->address + from, to - from,
                                  flight->origin, is_guess});
    m->order->of_thread[flight->thread] = present;
}

void land_tensor_copies(struct machine *m, struct mbarrier *barrier)
{
    if (barrier->bytes_origin)
        check_precedent(m, barrier);
    else
        learn_sizes(m, barrier);
    struct sum sum = sum_of(m, barrier);
    int64_t slack = barrier->bytes_origin ? MAX_SHARED_BYTES : sum.known + sum.most - barrier->bytes;
    vec_each (flight, &m->tensor_copies->flights) {
        if (flight->barrier != barrier || box_bytes(m, flight->access->op))
            continue;
        const struct tensor_map *map = flight->map;
        uint32_t sure = map->bytes                        ? map->bytes
                        : map->room > slack + LEAST_BYTES ? map->room - (uint32_t)slack
                                                          : LEAST_BYTES;
        write_part(m, flight, LEAST_BYTES, sure, false);
        if (!map->bytes && !flight->origin)
            write_part(m, flight, sure, likely_bytes(m, flight), true);
    }
    clock_advance(m, &barrier->gathering, barrier->actor, m->now);
    forget_tensor_copies(m, barrier);
}

/* Bytes that the kernel adds to the host's number may be those of a copy that has yet to be issued. */
static bool may_await_more(const struct machine *m, const struct mbarrier *barrier)
{
    return barrier->host_bytes.base && barrier->bytes - sum_of(m, barrier).known > barrier->host_bytes.number;
}

bool land_awaited_copies(struct machine *m)
{
    if (!m->tensor_copies)
        return false;
    struct mbarrier *chosen = NULL;
    vec_each (flight, &m->tensor_copies->flights) {
        struct mbarrier *barrier = flight->barrier;
        struct threads spinning;
        threads_copy(&spinning, &barrier->waiters);
        threads_keep(&spinning, &m->spinning);
        if (!threads_any(&spinning) || barrier->pending || !can_land(m, barrier))
            continue;
        bool is_whole = !may_await_more(m, barrier);
        chosen = is_whole || !chosen ? barrier : chosen;
        if (is_whole)
            break;
    }
    if (chosen) {
        land_tensor_copies(m, chosen);
        end_phase(m, chosen);
    }
    return chosen != NULL;
}
