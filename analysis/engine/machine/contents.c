#include "analysis/engine/machine/contents.h"
#include "analysis/engine/machine/cells.h"
#include "analysis/engine/machine/schedule.h"
#include "analysis/engine/plan/floats.h"

#include <string.h>

/* Enough for the rings that a block goes round once for each tile. */
enum { STOLEN_TILES = 3 };

struct word {
    uint64_t number;
    origin_set origin;
    undefined_id undefined;
    bool written; /* if only in part */
};

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "words are copied to and from a GPU's bytes as they are");

/* The fixed sizes compile to single moves. */
static inline uint64_t get_number(const uint8_t *bytes, uint32_t size)
{
    uint16_t half;
    uint32_t word;
    uint64_t number = 0;
    switch (size) {
    case sizeof half: return *(uint16_t *)memcpy(&half, bytes, sizeof half);
    case sizeof word: return *(uint32_t *)memcpy(&word, bytes, sizeof word);
    case sizeof number: return *(uint64_t *)memcpy(&number, bytes, sizeof number);
    default:
        for (uint32_t i = 0; i < size && i < sizeof number; i++)
            number |= (uint64_t)bytes[i] << 8 * i;
        return number;
    }
}

static inline void put_number(uint8_t *bytes, uint32_t size, uint64_t number)
{
    switch (size) {
    case sizeof(uint16_t): memcpy(bytes, &number, sizeof(uint16_t)); break;
    case sizeof(uint32_t): memcpy(bytes, &number, sizeof(uint32_t)); break;
    case sizeof(uint64_t): memcpy(bytes, &number, sizeof(uint64_t)); break;
    default:
        for (uint32_t i = 0; i < size && i < sizeof number; i++)
            bytes[i] = (uint8_t)(number >> 8 * i);
    }
}

static inline struct word read_word(const struct area *area, uint32_t offset, uint32_t size)
{
    uint32_t granule = offset >> area->shift;
    struct word word = {get_number(&area->bytes[offset], size), area->origins[granule], area->undefined[granule],
                        area->written[granule]};
    while (++granule <= (offset + size - 1) >> area->shift) {
        word.origin |= area->origins[granule];
        word.undefined = word.undefined ? word.undefined : area->undefined[granule];
        word.written |= area->written[granule];
    }
    return word;
}

/* A granule may hold several elements of a vector, and then the later ones add to what the first has said. */
static inline void write_word(const struct area *area, uint32_t offset, uint32_t size, struct word word)
{
    put_number(&area->bytes[offset], size, word.number);
    bool adds = (offset & ((1U << area->shift) - 1)) != 0;
    for (uint32_t granule = offset >> area->shift; granule <= (offset + size - 1) >> area->shift; granule++) {
        area->origins[granule] = adds ? area->origins[granule] | word.origin : word.origin;
        area->undefined[granule] = adds && !word.undefined ? area->undefined[granule] : word.undefined;
    }
}

static void give_result(struct machine *m, value_id result, uint32_t thread, struct word word)
{
    struct cell *cell = cell_of(m, result);
    if (!m->program->cell_of[result])
        return;
    cell->threads[thread] = word.number & bit_mask(kernel_value(m->kernel, result)->bits);
    cell->origin |= word.origin;
    if (word.undefined)
        cell_undefine(m, cell, thread, word.undefined);
}

static struct word old_word(struct machine *m, const struct touch *touch, uint32_t offset, uint32_t size,
                            bool is_global, undefined_id unwritten)
{
    struct word word = read_word(touch->area, offset, size);
    if (!word.written && is_global) {
        word.number = (uint64_t)m->trial->assignment.flag_start & bit_mask(8 * size);
        m->outcome.reads_flag_start |= access_is_strong(touch->access);
    }
    if (!word.written || touch->area->is_murky)
        word.origin |= is_global ? FROM_DATA : FROM_DATA | FROM_STAND_IN;
    if (!word.written && !word.undefined)
        word.undefined = unwritten;
    return word;
}

void load_contents(struct machine *m, const struct touch *touch, bool is_global, undefined_id unwritten)
{
    struct range results = touch->access->op->results;
    uint32_t size = touch->size / results.count;
    for (uint32_t i = 0; i < results.count && size; i++) {
        struct word word = old_word(m, touch, touch->offset + i * size, size, is_global, unwritten);
        if (word.written || !is_global || access_is_strong(touch->access))
            give_result(m, results.first + i, touch->thread, word);
    }
}

/* With a constant size, this is a move for each strand. */
__attribute__((always_inline)) static inline void get_numbers(uint64_t *restrict numbers, const uint8_t *bytes,
                                                              struct strands strands, uint32_t shift_by, uint32_t size,
                                                              uint64_t mask)
{
    for (uint32_t i = 0; i < strands.count; i++)
        numbers[strands.threads[i]] = get_number(&bytes[strands.addresses[i] + shift_by], size) & mask;
}

static origin_set origin_of_words(const struct area *area, struct strands strands, uint32_t shift_by, uint32_t size)
{
    origin_set origin = 0;
    for (uint32_t i = 0; i < strands.count; i++) {
        uint32_t first = (strands.addresses[i] + shift_by) >> area->shift;
        origin_set own = area->origins[first];
        bool written = area->written[first];
        for (uint32_t granule = 1; granule < size >> area->shift; granule++) {
            own |= area->origins[first + granule];
            written |= area->written[first + granule];
        }
        origin |= written ? own : FROM_DATA | FROM_STAND_IN;
    }
    return origin;
}

void load_strands(struct machine *m, const struct touch *touch, const struct strands *strands, uint32_t shift_by,
                  undefined_id unwritten)
{
    struct range results = touch->access->op->results;
    uint32_t size = touch->size / results.count;
    need_contents(m, touch->area);
    const struct area *area = touch->area;
    for (value_id id = results.first; id < results.first + results.count && size; id++, shift_by += size) {
        struct cell *cell = cell_of(m, id);
        uint64_t mask = bit_mask(kernel_value(m->kernel, id)->bits);
        if (!m->program->cell_of[id])
            continue;
        spend(m, strands->count / 8);
        if (size == sizeof(uint32_t))
            get_numbers(cell->threads, area->bytes, *strands, shift_by, sizeof(uint32_t), mask);
        else
            get_numbers(cell->threads, area->bytes, *strands, shift_by, size, mask);
        cell->origin |= area->is_murky ? FROM_DATA | FROM_STAND_IN : 0;
        cell->origin |= origin_of_words(area, *strands, shift_by, size);
        for (uint32_t i = 0; i < strands->count && m->program->slice.questions.follows_undefined; i++) {
            struct word word = read_word(area, strands->addresses[i] + shift_by, size);
            if (word.undefined || (!word.written && unwritten))
                cell_undefine(m, cell, strands->threads[i], word.undefined ? word.undefined : unwritten);
        }
    }
}

static struct word made_up_word(const struct machine *m, uint32_t time, uint32_t offset)
{
    return (struct word){scramble(pair_key(time, offset)) & data_mask(&m->trial->assignment),
                         FROM_DATA | FROM_STAND_IN};
}

static struct word operand_word(const struct machine *m, const struct touch *touch, uint32_t index)
{
    const struct access *access = touch->access;
    value_id value = index < access->data.count ? access->data.items[index] : NO_VALUE;
    const struct cell *cell = cell_of(m, value);
    if (value && has_number(m, value))
        return (struct word){cell_at(cell, touch->thread), cell->origin, undefined_at(cell, touch->thread)};
    if (op_opcode(access->op) == OP_ST_BULK)
        return (struct word){0};
    struct word word = made_up_word(m, touch->issued_at ? touch->issued_at : m->now, touch->offset + index);
    if (op_opcode(access->op) == OP_CLUSTERLAUNCHCONTROL_TRY_CANCEL)
        return (struct word){word.number << 1 | (m->memory->cancellations <= STOLEN_TILES)};
    word.undefined = undefined_at(cell, touch->thread);
    return word;
}

static uint32_t element_bytes(const struct touch *touch)
{
    uint32_t count = touch->access->data.count;
    return count && touch->size % count == 0 ? touch->size / count : touch->size % 4 ? 1 : 4;
}

static bool is_overwritten_at_once(const struct machine *m, const struct touch *touch)
{
    return last_write_to(m, touch->area, touch->offset).time == m->now;
}

enum harm harm_of_store(const struct machine *m, const struct touch *touch)
{
    const struct access *access = touch->access;
    uint32_t size = element_bytes(touch);
    enum harm harm = access->data.count && access->kind == ACCESS_WRITE ? HARM_REWRITE : HARM_UNKNOWN;
    for (uint32_t i = 0; i < access->data.count && harm != HARM_UNKNOWN; i++) {
        struct word old = read_word(touch->area, touch->offset + i * size, size), stored = operand_word(m, touch, i);
        if (!has_number(m, access->data.items[i]))
            return HARM_UNKNOWN;
        if (touch->is_chosen_by_data && !is_overwritten_at_once(m, touch))
            return HARM_UNKNOWN;
        /* Equal stand-ins come from equal computations. Unequal ones may stand for equal numbers. */
        if (!old.written || (old.number ^ stored.number) & bit_mask(8 * size))
            harm = old.written && (old.origin | stored.origin) & FROM_STAND_IN ? HARM_UNKNOWN : HARM_DIFFERENT;
    }
    return harm;
}

/* A tile from a tensor copy is too long to make up word by word, and nothing that follows from it is trusted. */
static void store_tile(const struct touch *touch)
{
    const struct area *area = touch->area;
    uint32_t first = touch->offset >> area->shift, count = touch->size >> area->shift;
    memset(&area->bytes[touch->offset], 0, touch->size);
    memset(&area->origins[first], FROM_DATA | FROM_STAND_IN, count * sizeof *area->origins);
    memset(&area->undefined[first], 0, count * sizeof *area->undefined);
}

void store_contents(struct machine *m, const struct touch *touch)
{
    if (touch->access->footprint == FOOTPRINT_UNKNOWN) {
        store_tile(touch);
        return;
    }
    uint32_t size = element_bytes(touch);
    bool changed = false;
    for (uint32_t i = 0; i < touch->size / size; i++) {
        struct word word = operand_word(m, touch, i);
        changed |= touch->access->order != ORDER_WEAK &&
                   (read_word(touch->area, touch->offset + i * size, size).number ^ word.number) & bit_mask(8 * size);
        write_word(touch->area, touch->offset + i * size, size, word);
    }
    if (changed)
        announce_change(m);
}

/* Sets a byte for each granule of the strands. */
static void fill_granules(uint8_t *restrict granules, unsigned shift, struct strands strands, uint32_t shift_by,
                          uint32_t size, uint8_t byte)
{
    for (uint32_t part = 0; part < size; part += 1U << shift)
        for (uint32_t i = 0; i < strands.count; i++)
            granules[(strands.addresses[i] + shift_by + part) >> shift] = byte;
}

void mark_strands_written(const struct touch *touch, struct strands strands, uint32_t shift_by)
{
    fill_granules((uint8_t *)touch->area->written, touch->area->shift, strands, shift_by, touch->size, true);
    touch->area->any_written = true;
}

__attribute__((always_inline)) static inline void put_numbers(uint8_t *restrict bytes, const uint64_t *numbers,
                                                              struct strands strands, uint32_t shift_by, uint32_t size)
{
    for (uint32_t i = 0; i < strands.count; i++)
        put_number(&bytes[strands.addresses[i] + shift_by], size, numbers[strands.threads[i]]);
}

/* By thread, as `made_up_word` has them. */
static const uint64_t *make_up_numbers(const struct machine *m, struct strands strands, uint32_t shift_by)
{
    uint64_t *restrict numbers = m->spare[0];
    for (uint32_t i = 0; i < strands.count; i++)
        numbers[strands.threads[i]] = made_up_word(m, m->now, strands.addresses[i] + shift_by).number;
    return numbers;
}

static void store_element(struct machine *m, const struct area *area, value_id value, struct strands strands,
                          uint32_t shift_by, uint32_t size)
{
    const struct cell *cell = cell_of(m, value);
    bool is_computed = value && has_number(m, value);
    const uint64_t *numbers = is_computed ? cell_spread(m, cell, 0) : make_up_numbers(m, strands, shift_by);
    origin_set origin = is_computed ? cell->origin : FROM_DATA | FROM_STAND_IN;
    if (m->program->slice.questions.follows_undefined || size < 1U << area->shift) {
        for (uint32_t i = 0; i < strands.count; i++)
            write_word(area, strands.addresses[i] + shift_by, size,
                       (struct word){numbers[strands.threads[i]], origin, undefined_at(cell, strands.threads[i])});
        return;
    }
    if (size == sizeof(uint32_t))
        put_numbers(area->bytes, numbers, strands, shift_by, sizeof(uint32_t));
    else
        put_numbers(area->bytes, numbers, strands, shift_by, size);
    fill_granules(area->origins, area->shift, strands, shift_by, size, origin);
}

void store_strands(struct machine *m, struct touch *touch, const struct strands *strands, uint32_t shift_by)
{
    struct ids data = touch->access->data;
    uint32_t size = element_bytes(touch);
    need_contents(m, touch->area);
    for (uint32_t i = 0; i < touch->size / size; i++) {
        spend(m, strands->count / 8);
        store_element(m, touch->area, i < data.count ? data.items[i] : NO_VALUE, *strands, shift_by + i * size, size);
    }
}

static uint64_t atomic_result(const struct mnemonic *mnemonic, uint64_t old, uint64_t operand)
{
    unsigned bits = mnemonic->types[0].bits < 64 ? mnemonic->types[0].bits : 64;
    bool is_signed = mnemonic->types[0].kind == TYPE_SIGNED;
    switch (mnemonic->mode) {
    case MODE_AND: return old & operand;
    case MODE_OR: return old | operand;
    case MODE_XOR: return old ^ operand;
    case MODE_ADD: return old + operand;
    case MODE_MIN: return arith(is_signed ? VALUE_MIN_S : VALUE_MIN_U, bits, 0, old, operand, 0);
    case MODE_MAX: return arith(is_signed ? VALUE_MAX_S : VALUE_MAX_U, bits, 0, old, operand, 0);
    case MODE_INC: return old >= operand ? 0 : old + 1;
    case MODE_DEC: return old == 0 || old > operand ? operand : old - 1;
    default: return operand;
    }
}

/* Halves and pairs of them are not computed. */
static struct word float_result(const struct mnemonic *mnemonic, struct word old, struct word operand)
{
    struct mnemonic sum = {.opcode = OP_ADD, .types = {mnemonic->types[0]}};
    if (mnemonic->mode == MODE_ADD && sum.types[0].kind == TYPE_FLOAT && sum.types[0].bits >= 32 &&
        mnemonic->vector == 1)
        return (struct word){compute_float(&sum, old.number, operand.number, 0), operand.origin, operand.undefined};
    return (struct word){old.number + operand.number, operand.origin | FROM_STAND_IN, operand.undefined};
}

void update_contents(struct machine *m, const struct touch *touch, bool is_global, undefined_id unwritten)
{
    const struct access *access = touch->access;
    const struct op *op = access->op;
    uint64_t mask = bit_mask(8 * touch->size);
    struct word old = old_word(m, touch, touch->offset, touch->size, is_global, unwritten);
    struct word operand = operand_word(m, touch, 0), stored = operand;
    operand.number &= mask;
    if (sets_bits(access) && !old.written && !is_global)
        old = (struct word){0};
    if (op->mnemonic->mode == MODE_CAS) {
        /* A retry loop may as well succeed at once, as may the first claim of a slot. A lock must be fought for. */
        bool is_lock = m->subject->agenda.waits.is_lock[op_id(m->kernel, op)];
        bool expects_constant =
            access->data.count && kernel_value(m->kernel, access->data.items[0])->kind == VALUE_CONSTANT;
        if (expects_constant ? is_global && !old.written : !is_lock)
            old = (struct word){operand.number, operand.origin | FROM_DATA, old.undefined};
        stored = old.number == operand.number ? operand_word(m, touch, 1) : old;
    } else if (op->mnemonic->types[0].kind >= TYPE_FLOAT && op->mnemonic->mode != MODE_EXCH) {
        stored = float_result(op->mnemonic, old, operand);
    } else {
        stored.number = atomic_result(op->mnemonic, old.number, operand.number);
    }
    if (op->mnemonic->mode != MODE_EXCH) {
        stored.origin |= old.origin;
        stored.undefined = old.undefined ? old.undefined : stored.undefined;
    }
    write_word(touch->area, touch->offset, touch->size, stored);
    if (op->results.count)
        give_result(m, op->results.first, touch->thread, old);
    if ((stored.number ^ old.number) & mask)
        announce_change(m);
}
