#include "analysis/engine/machine/contents.h"
#include "analysis/engine/machine/cells.h"
#include "analysis/engine/machine/schedule.h"
#include "analysis/engine/machine/words.h"
#include "analysis/engine/plan/floats.h"

#include <string.h>

/* Enough for the rings that a block goes round once for each tile. */
enum { STOLEN_TILES = 3 };

static void give_result(struct machine *m, value_id result, uint32_t thread, struct word word)
{
    struct cell *cell = cell_of(m, result);
    if (!m->program->cell_of[result])
        return;
    column_put(cell->numbers, thread, word.number & bit_mask(kernel_value(m->kernel, result)->bits));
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
        word.origin |= is_global ? FROM_DATA : MADE_UP;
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

ALWAYS_INLINE struct word operand_word(const struct machine *m, const struct touch *touch, uint32_t index)
{
    const struct access *access = touch->access;
    value_id value = index < access->data.count ? access->data.items[index] : NO_VALUE;
    const struct cell *cell = cell_of(m, value);
    if (value && has_number(m, value))
        return (struct word){cell_at(cell, touch->thread), cell->origin, undefined_at(cell, touch->thread)};
    if (op_opcode(access->op) == OP_ST_BULK)
        return (struct word){0};
    uint32_t time = touch->issued_at ? touch->issued_at : m->now;
    struct word word = {made_up_number(time, touch->offset + index, data_mask(&m->trial->assignment)), MADE_UP};
    if (op_opcode(access->op) == OP_CLUSTERLAUNCHCONTROL_TRY_CANCEL)
        return (struct word){word.number << 1 | (m->memory->cancellations <= STOLEN_TILES)};
    word.undefined = undefined_at(cell, touch->thread);
    return word;
}

static bool is_overwritten_at_once(const struct machine *m, const struct touch *touch)
{
    return last_write_to(m, touch->area, touch->offset).time == m->now;
}

enum harm harm_of_store(const struct machine *m, const struct touch *touch)
{
    const struct access *access = touch->access;
    uint32_t size = element_bytes(touch);
    enum harm harm =
        access->data.count * size == touch->size && access->kind == ACCESS_WRITE ? HARM_REWRITE : HARM_UNKNOWN;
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
    memset(&area->origins[first], MADE_UP, count * sizeof *area->origins);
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
