#include "analysis/engine/machine/slow_access.h"

#include "analysis/engine/machine/cells.h"
#include "analysis/engine/machine/contents.h"
#include "analysis/engine/machine/fences.h"
#include "analysis/engine/machine/operands.h"
#include "analysis/engine/machine/postponed.h"
#include "analysis/engine/machine/record.h"
#include "analysis/engine/machine/remote.h"

#include <string.h>

enum { BULK_BYTES_PER_STEP = 128 };

static struct fault *blame(struct machine *m, const struct visit *visit, enum fault_kind kind)
{
    const struct touch *touch = &visit->touch;
    struct fault *fault = record_fault(m, kind, touch->access->op, touch->thread, NULL, NO_THREAD);
    if (fault) {
        fault->access = touch->access;
        fault->origin = visit->origin;
        fault->root = touch->root;
        fault->offset = touch->root_offset;
    }
    return fault;
}

/* Sampled data may break the host's promises, so an overrun that it causes says nothing. */
static void blame_place(struct machine *m, struct visit *visit, enum fault_kind kind, uint64_t size)
{
    struct fault *fault = visit->checks_place && !(visit->origin & FROM_DATA) ? blame(m, visit, kind) : NULL;
    visit->checks_place = false; /* one thread is witness enough */
    if (fault)
        fault->room = size;
}

void blame_overrun(struct machine *m, struct visit *visit, const struct region *region)
{
    if (is_overrun_of_note(visit, region) || visit->touch.root_offset < 0)
        blame_place(m, visit, FAULT_OUT_OF_BOUNDS, region->size);
}

/* The start of the first element that nothing has written to, or NO_NODE. One that is written in part has padding. */
static uint32_t first_unwritten(const struct touch *touch)
{
    const struct area *area = touch->area;
    uint32_t elements = touch->access->op->results.count, size = elements ? touch->size / elements : 0;
    if (touch->access->footprint != FOOTPRINT_PLAIN || size < 1U << area->shift)
        size = 1U << area->shift;
    for (uint32_t at = touch->offset; at < touch->offset + touch->size; at += size)
        if (!memchr(&area->written[at >> area->shift], true, size >> area->shift))
            return at;
    return NO_NODE;
}

undefined_id check_written(struct machine *m, struct visit *visit)
{
    const struct touch *touch = &visit->touch;
    const struct area *area = touch->area;
    uint32_t unwritten = area->is_murky || area->has_unsized_copy || (visit->origin & FROM_DATA && area->any_written)
                             ? NO_NODE
                             : first_unwritten(touch);
    if (unwritten == NO_NODE)
        return 0;
    if (visit->has_unwritten)
        return visit->unwritten;
    struct fault *fault = blame(m, visit, FAULT_UNWRITTEN);
    if (fault) {
        fault->offset += unwritten - touch->offset;
        fault->undefined.is_first_visit = !m->outcome.coverage.ops[op_id(m->kernel, touch->access->op)];
    }
    visit->has_unwritten = true;
    visit->unwritten = undefined_by(m, fault ? fault : fault_between(m, FAULT_UNWRITTEN, touch->access->op, NULL));
    return visit->unwritten;
}

static void use_flag(struct machine *m, const struct touch *touch, bool reads, bool writes)
{
    struct memory *memory = m->memory;
    uint64_t key = (uint64_t)(uintptr_t)touch->area * (MAX_SHARED_BYTES + 1) + touch->offset;
    uint32_t *number = map_slot(m->arena, &memory->flag_numbers, key);
    if (!*number) {
        vec_push(m->arena, &memory->flags, arena_new(m->arena, struct flag));
        *number = memory->flags.count;
    }
    if (reads)
        read_flag(m, touch->access, touch->thread, memory->flags.items[*number - 1]);
    if (writes)
        write_flag(m, touch->access, touch->thread, memory->flags.items[*number - 1]);
    note_flag(m, touch->access, touch->thread);
}

static void mark_written(const struct touch *touch)
{
    struct area *area = touch->area;
    uint32_t last = (touch->offset + touch->size - 1) >> area->shift;
    uint32_t first = touch->offset >> area->shift;
    memset(&area->written[first], true, last + 1 - first);
    area->has_unsized_copy |= touch->access->footprint == FOOTPRINT_UNKNOWN;
    area->any_written |= touch->access->kind == ACCESS_WRITE;
}

/* A generic address may turn out to be local, and no other thread can reach that. */
static bool can_race(const struct visit *visit, enum space space)
{
    return visit->checks_races && space != SPACE_LOCAL;
}

static void read_bytes(struct machine *m, struct visit *visit, enum space space, undefined_id unwritten)
{
    struct touch *touch = &visit->touch;
    if (can_race(visit, space))
        shadow_read(m, touch);
    if (visit->wants_results) {
        need_contents(m, touch->area);
        load_contents(m, touch, space == SPACE_GLOBAL, unwritten);
    }
}

static void write_bytes(struct machine *m, struct visit *visit, enum space space, undefined_id unwritten)
{
    struct touch *touch = &visit->touch;
    bool compares = touch->area->bytes && visit->compares;
    touch->harm = compares ? harm_of_store(m, touch) : HARM_UNKNOWN;
    if (can_race(visit, space))
        shadow_write(m, touch);
    if (touch->area->bytes && touch->access->kind == ACCESS_ATOMIC && touch->size <= sizeof(uint64_t))
        update_contents(m, touch, space == SPACE_GLOBAL, unwritten);
    else if (touch->area->bytes)
        store_contents(m, touch);
    mark_written(touch);
}

static void touch_bytes(struct machine *m, struct visit *visit, enum space space)
{
    struct touch *touch = &visit->touch;
    enum access_kind kind = touch->access->kind;
    if (can_race(visit, space)) {
        need_shadows(m, touch->area);
        catch_up(m, touch->area);
    }
    undefined_id unwritten = visit->checks_unwritten && space == SPACE_SHARED ? check_written(m, visit) : 0;
    if (kind == ACCESS_READ)
        read_bytes(m, visit, space, unwritten);
    else
        write_bytes(m, visit, space, unwritten);
    if (visit->is_flag)
        use_flag(m, touch, kind != ACCESS_WRITE, kind != ACCESS_READ);
}

/* The start of a long run shows its races, and all of it would cost too much. */
static void touch_global_run(struct machine *m, struct visit *visit, uint64_t address)
{
    enum { PAGES_FOLLOWED = 32 };
    struct touch *touch = &visit->touch;
    uint32_t rest = touch->size;
    for (uint32_t page = 0; rest && page < PAGES_FOLLOWED && address >= LOWEST_GLOBAL && visit->checks_races; page++) {
        touch->area = global_page(m, address, visit->route->page_shift);
        touch->offset = (uint32_t)(address % PAGE_BYTES);
        touch->size = rest < PAGE_BYTES - touch->offset ? rest : PAGE_BYTES - touch->offset;
        touch_bytes(m, visit, SPACE_GLOBAL);
        address += touch->size;
        touch->root_offset += touch->size;
        rest -= touch->size;
    }
}

static void touch_global(struct machine *m, struct visit *visit, uint64_t address)
{
    struct touch *touch = &visit->touch;
    const struct access *access = touch->access;
    const struct variable *variable = visit->route->variable;
    touch->root = access->root;
    touch->root_offset = (int64_t)(address - number_at(m, access->root, touch->thread));
    if (variable && variable->size && (uint64_t)touch->root_offset > variable->size - touch->size) {
        blame_place(m, visit, FAULT_OUT_OF_BOUNDS, variable->size);
        return;
    }
    if (address & (access->size - 1)) {
        blame_place(m, visit, FAULT_MISALIGNED, access->size);
        return;
    }
    if (access->extent) {
        touch_global_run(m, visit, address);
        return;
    }
    bool keeps = access_is_strong(access) || visit->compares;
    if (address < LOWEST_GLOBAL || touch->size > PAGE_BYTES || (!visit->checks_races && !access_is_strong(access)))
        return;
    touch->area = global_page(m, address, visit->route->page_shift);
    touch->offset = (uint32_t)(address % PAGE_BYTES);
    if (keeps)
        need_contents(m, touch->area);
    if (touch->offset + touch->size <= PAGE_BYTES)
        touch_bytes(m, visit, SPACE_GLOBAL);
}

static uint32_t fitting_bytes(const struct touch *touch, const struct region *region)
{
    uint32_t room = (uint64_t)touch->root_offset < region->size ? region->size - (uint32_t)touch->root_offset : 0;
    return room - room % touch->access->size;
}

static void touch_region(struct machine *m, struct visit *visit, enum space space, uint64_t address)
{
    struct touch *touch = &visit->touch;
    uint32_t own = space == SPACE_LOCAL ? touch->thread : cta_of_thread(m, touch->thread), owner = own;
    uint32_t place = shared_offset(address);
    const struct region *region =
        visit->route->region ? visit->route->region : region_at(&m->subject->layout, space, place);
    visit->is_lost |= !region && space == SPACE_SHARED && !(visit->origin & FROM_DATA);
    if (!region || region->space != space)
        return;
    touch->root = region->root;
    touch->root_offset = sign_extend((place - region->base) & bit_mask(RANK_SHIFT), RANK_SHIFT);
    if (space == SPACE_SHARED)
        owner = visit->delivery && visit->delivery->cta != NO_NODE ? visit->delivery->cta
                                                                   : cta_of_address(m, address, touch->thread);
    if (owner == NO_NODE && !m->subject->launch->cluster.x && !m->kernel->function->cluster.x) {
        refuse_launch(m, touch->access->op, touch->thread);
        return;
    }
    if (owner == NO_NODE || touch->root_offset < 0 || touch->root_offset + touch->size > region->size) {
        /* Of a long copy that starts inside, the pieces that fit are made, and the next is blamed. */
        uint32_t fitting = owner == NO_NODE ? 0 : fitting_bytes(touch, region);
        touch->root_offset += fitting;
        blame_overrun(m, visit, region);
        if (!fitting)
            return;
        touch->root_offset -= fitting;
        touch->size = fitting;
    }
    if (place & (touch->access->size - 1) && touch->access->footprint != FOOTPRINT_TILE &&
        op_opcode(touch->access->op) != OP_TENSORMAP_REPLACE)
        blame_place(m, visit, FAULT_MISALIGNED, touch->access->size);
    if (owner != own)
        note_remote_access(m, touch->access, touch->thread, owner);
    if (touch->access->queue == QUEUE_BULK)
        note_copy(m, touch->access, touch->thread, own, touch->actor, own);

    touch->area = region_area(m, region, owner);
    touch->offset = (uint32_t)touch->root_offset;
    if (touch->offset + touch->size > touch->area->size)
        grow_area(m, touch->area, touch->offset + touch->size);
    if (keeps_contents(m, region))
        need_contents(m, touch->area);
    touch_bytes(m, visit, space);
}

enum space space_of(const struct access *access, uint64_t address)
{
    if (access->space != SPACE_GENERIC)
        return access->space == SPACE_SHARED || access->space == SPACE_LOCAL ? access->space : SPACE_GLOBAL;
    if (address - SHARED_WINDOW < WINDOW_SIZE)
        return SPACE_SHARED;
    return address - LOCAL_WINDOW < WINDOW_SIZE ? SPACE_LOCAL : SPACE_GLOBAL;
}

static void touch_address(struct machine *m, struct visit *visit, uint32_t thread, uint64_t address)
{
    const struct access *access = visit->touch.access;
    enum space space = space_of(access, address);
    visit->touch.thread = thread;
    visit->touch.actor = access->queue == QUEUE_NONE ? thread
                         : visit->delivery           ? visit->delivery->actor
                                                     : actor_of(m, access->queue, thread);
    if (space != SPACE_GLOBAL)
        touch_region(m, visit, space, address);
    else if (access->footprint == FOOTPRINT_PLAIN && (access->space != SPACE_GENERIC || access_is_strong(access)))
        touch_global(m, visit, address);
}

static void touch_tile(struct machine *m, struct visit *visit, uint32_t thread)
{
    const struct access *access = visit->touch.access;
    uint64_t pitch =
        access->extent ? number_at(m, access->extent, thread) * access->op->mnemonic->types[0].bits / 8 : access->size;
    for (uint32_t row = 0; row < access->rows; row++)
        touch_address(m, visit, thread, thread_address(visit, thread) + row * pitch);
    spend(m, access->rows * access->size / 64);
}

/* Rows that are never used may lie anywhere and hold anything, so only races are looked for. */
static void touch_operand(struct machine *m, struct visit *visit, const struct operand_part *part, uint32_t cta)
{
    struct touch *touch = &visit->touch;
    struct byte_run runs[MAX_OPERAND_RUNS];
    uint32_t count = operand_runs(part, runs);
    const struct region *region = count ? region_at(&m->subject->layout, SPACE_SHARED, runs[0].start) : NULL;
    if (!region || cta >= m->ctas)
        return;
    touch->root = region->root;
    touch->area = region_area(m, region, cta);
    need_shadows(m, touch->area);
    for (const struct byte_run *run = runs; run < runs + count; run++) {
        touch->root_offset = touch->offset = run->start - region->base;
        touch->size = run->size;
        if ((uint64_t)touch->offset + touch->size > region->size)
            continue;
        if (touch->offset + touch->size > touch->area->size)
            grow_area(m, touch->area, touch->offset + touch->size);
        shadow_read(m, touch);
    }
    spend(m, 1 + count / 16);
}

/* The four warps of a product read the same B, and if they know the same, the first speaks for all. */
static bool repeats_neighbour(const struct machine *m, const struct visit *visit, const struct threads *threads,
                              uint32_t thread)
{
    uint32_t neighbour = thread - WARP_SIZE;
    return visit->touch.access->queue == QUEUE_WGMMA && !visit->touch.access->is_operand_a &&
           m->index_in_cta[thread] / WARP_SIZE % WARPGROUP_WARPS && threads_has(threads, neighbour) &&
           m->order->of_thread[neighbour] == m->order->of_thread[thread] &&
           thread_address(visit, neighbour) == thread_address(visit, thread);
}

static void touch_descriptor(struct machine *m, struct visit *visit, uint32_t thread)
{
    const struct access *access = visit->touch.access;
    struct operand_part part = operand_part_of(m, access, thread, thread_address(visit, thread));
    visit->touch.thread = thread;
    visit->touch.actor = actor_of(m, access->queue, thread);
    touch_operand(m, visit, &part, cta_of_thread(m, thread));
    if (mnemonic_has(access->op->mnemonic, MOD_CTA_PAIR))
        touch_operand(m, visit, &part, cta_of_thread(m, thread) ^ 1);
}

/* How far the room of a tensor copy goes before it comes to bytes that something else has written. */
static uint32_t unclaimed_bytes(const struct machine *m, const struct touch *touch)
{
    const struct area *area = touch->area;
    uint32_t size = 0;
    for (; size < touch->size; size += touch->access->size) {
        const struct access *writer = last_write_to(m, area, touch->offset + size).access;
        const bool *written = &area->written[(touch->offset + size) >> area->shift];
        if (writer ? writer->footprint != FOOTPRINT_UNKNOWN
                   : memchr(written, true, touch->access->size >> area->shift) != NULL)
            break;
    }
    return size;
}

bool run_rest_of_copy(struct machine *m, struct visit *visit, uint32_t thread)
{
    const struct delivery *delivery = visit->delivery;
    const struct region *region = region_at(&m->subject->layout, SPACE_SHARED, delivery->address);
    struct touch *touch = &visit->touch;
    if (!region || delivery->address - region->base + delivery->size > region->size)
        return false;
    *touch = (struct touch){.access = touch->access,
                            .thread = thread,
                            .actor = delivery->actor,
                            .area = region_area(m, region, delivery->cta),
                            .offset = delivery->address - region->base,
                            .size = delivery->size,
                            .root = region->root,
                            .root_offset = delivery->address - region->base,
                            .issued_at = delivery->issued_at};
    if (touch->offset + touch->size > touch->area->size)
        grow_area(m, touch->area, touch->offset + touch->size);
    touch->size = delivery->is_guess ? unclaimed_bytes(m, touch) : touch->size;
    begin_access(m, touch->access, delivery->origin, delivery->is_guess);
    spend(m, 1 + touch->size / BULK_BYTES_PER_STEP);
    if (touch->size)
        touch_bytes(m, visit, SPACE_SHARED);
    return true;
}

static uint32_t size_for(struct machine *m, const struct visit *visit, uint32_t thread)
{
    const struct access *access = visit->touch.access;
    if (access->footprint == FOOTPRINT_UNKNOWN)
        return box_bytes(m, access->op) ? box_bytes(m, access->op) : access->size;
    uint64_t extent = number_at(m, access->extent, thread);
    if (extent % access->size && access->queue != QUEUE_NONE)
        record_breach(m, BREACH_COPY_SIZE, access->op, thread, NULL, (int64_t)extent,
                      cell_of(m, access->extent)->origin);
    return extent && extent <= MAX_SHARED_BYTES ? (uint32_t)extent : access->size;
}

void run_slow_access(struct machine *m, struct visit *visit, const struct threads *threads)
{
    const struct access *access = visit->touch.access;
    for (uint32_t w = 0; w < threads->warps; w++) {
        uint32_t bits =
            threads->warp[w] & (access->footprint == FOOTPRINT_ROWS ? (uint32_t)bit_mask(access->rows) : ~0U);
        if (!bits)
            continue;
        spend(m, STEPS_PER_WARP);
        if (access->footprint == FOOTPRINT_TILE) {
            touch_tile(m, visit, lowest_thread(w, bits));
        } else if (access->footprint == FOOTPRINT_DESCRIPTOR) {
            if (!repeats_neighbour(m, visit, threads, lowest_thread(w, bits)))
                touch_descriptor(m, visit, lowest_thread(w, bits));
        } else {
            bits_each (thread, w, bits) {
                if (access->extent || access->footprint == FOOTPRINT_UNKNOWN) {
                    visit->touch.size = size_for(m, visit, thread);
                    spend(m, visit->touch.size / BULK_BYTES_PER_STEP);
                }
                touch_address(m, visit, thread, thread_address(visit, thread));
            }
        }
    }
}
