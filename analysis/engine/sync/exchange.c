#include "analysis/engine/sync/exchange.h"

#include "analysis/engine/machine/cells.h"
#include "analysis/engine/machine/fences.h"
#include "analysis/engine/machine/record.h"
#include "analysis/engine/machine/schedule.h"

/* One lane's side of a collective. */
struct party {
    const struct op *op;
    uint32_t thread, warp;
    uint32_t mask;    /* as the instruction gives it */
    uint32_t present; /* those in the mask that take part */
    bool is_in_step;  /* they are all at this op */
};

struct answer {
    uint64_t number;
    bool predicate;
    origin_set origin;
    undefined_id undefined;
};

static const struct cell *offer_of(const struct machine *m, const struct party *party, uint32_t thread)
{
    return cell_of(m, op_operand(party->is_in_step ? party->op : m->waiting_at[thread], 1));
}

/* `index` and `c` are the instruction's operands b and c. */
static inline uint32_t shuffle_source(enum mode mode, uint32_t thread, uint64_t index, uint64_t c, bool *in_range)
{
    int32_t own = (int32_t)(thread % WARP_SIZE), b = (int32_t)(index & 31);
    int32_t segment = (int32_t)(c >> 8 & 31), lowest = own & segment, limit = lowest | ((int32_t)(c & 31) & ~segment);
    int32_t source = mode == MODE_UP     ? own - b
                     : mode == MODE_DOWN ? own + b
                     : mode == MODE_BFLY ? own ^ b
                                         : lowest | (b & ~segment);
    *in_range = mode == MODE_UP ? source >= limit : source <= limit;
    return thread - (uint32_t)own + (uint32_t)(*in_range ? source : own);
}

static struct answer shuffle(struct machine *m, const struct party *party)
{
    struct answer answer = {.origin = cell_of(m, op_operand(party->op, 2))->origin};
    uint32_t source =
        shuffle_source(party->op->mnemonic->mode, party->thread, number_at(m, op_operand(party->op, 2), party->thread),
                       number_at(m, op_operand(party->op, 3), party->thread), &answer.predicate);
    if (!(party->mask & lane_bit(source)) && collective_mask(party->op)) {
        struct fault *fault = record_fault(m, FAULT_SOURCE_OUTSIDE_MASK, party->op, party->thread, NULL, source);
        if (fault) {
            fault->undefined.mask = party->mask;
            fault->origin = answer.origin | cell_of(m, collective_mask(party->op))->origin;
        }
        answer.undefined = undefined_by(m, fault_between(m, FAULT_SOURCE_OUTSIDE_MASK, party->op, NULL));
    }
    if (!(party->present & lane_bit(source)))
        source = party->thread;
    const struct cell *offer = offer_of(m, party, source);
    answer.number = cell_at(offer, source);
    answer.origin |= offer->origin;
    answer.undefined = answer.undefined ? answer.undefined : undefined_at(offer, source);
    return answer;
}

static uint64_t combine(const struct mnemonic *mnemonic, uint64_t a, uint64_t b)
{
    bool is_signed = mnemonic->types[0].kind == TYPE_SIGNED;
    if (mnemonic->types[0].kind == TYPE_FLOAT)
        return arith(VALUE_FLOAT_LT, 32, 0, a & UINT32_MAX, b & UINT32_MAX, 0) == (mnemonic->mode == MODE_MIN) ? a : b;
    switch (mnemonic->mode) {
    case MODE_AND: return a & b;
    case MODE_OR: return a | b;
    case MODE_XOR: return a ^ b;
    case MODE_MIN: return arith(is_signed ? VALUE_MIN_S : VALUE_MIN_U, 32, 0, a & UINT32_MAX, b & UINT32_MAX, 0);
    case MODE_MAX: return arith(is_signed ? VALUE_MAX_S : VALUE_MAX_U, 32, 0, a & UINT32_MAX, b & UINT32_MAX, 0);
    default: return a + b;
    }
}

/* Returns the partners whose offer is true, or for a match equal to the party's. The answer gets their total. */
static uint32_t find_agreeing(const struct machine *m, const struct party *party, struct answer *answer)
{
    const struct mnemonic *mnemonic = party->op->mnemonic;
    const struct cell *own = offer_of(m, party, party->thread);
    if (party->is_in_step && mnemonic->opcode != OP_REDUX) {
        answer->origin = own->origin;
        return party->present &
               (mnemonic->opcode == OP_MATCH ? ~lanes_other_than(own->numbers, party->warp, cell_at(own, party->thread))
                                             : true_lanes(own->numbers, party->warp));
    }
    uint32_t agreeing = 0, first = lowest_thread(party->warp, party->present);
    bits_each (thread, party->warp, party->present) {
        const struct cell *cell = offer_of(m, party, thread);
        uint64_t offer = cell_at(cell, thread);
        answer->origin |= cell->origin;
        if (mnemonic->opcode == OP_REDUX && !answer->undefined)
            answer->undefined = undefined_at(cell, thread);
        agreeing |=
            (mnemonic->opcode == OP_MATCH ? offer == cell_at(own, party->thread) : offer != 0) ? lane_bit(thread) : 0;
        answer->number = thread == first ? offer : combine(mnemonic, answer->number, offer);
    }
    return agreeing;
}

static struct answer poll_partners(const struct machine *m, const struct party *party)
{
    const struct mnemonic *mnemonic = party->op->mnemonic;
    struct answer answer = {0};
    uint32_t agreeing = find_agreeing(m, party, &answer);
    answer.predicate = agreeing == party->present;
    if (mnemonic->opcode == OP_REDUX)
        return answer;
    if (mnemonic->opcode == OP_MATCH)
        answer.number = mnemonic->mode == MODE_ANY || answer.predicate ? agreeing : 0;
    else if (mnemonic->mode == MODE_BALLOT)
        answer.number = agreeing;
    else if (mnemonic->mode == MODE_ANY)
        answer.number = agreeing != 0;
    else
        answer.number = answer.predicate || (mnemonic->mode == MODE_UNI && !agreeing);
    return answer;
}

static struct answer answer_for(struct machine *m, const struct party *party)
{
    uint32_t leader = lowest_thread(party->warp, party->present);
    switch (op_opcode(party->op)) {
    case OP_SHFL: return shuffle(m, party);
    case OP_ELECT: return (struct answer){leader % WARP_SIZE, leader == party->thread};
    case OP_ACTIVEMASK: return (struct answer){party->present};
    default: return poll_partners(m, party);
    }
}

static struct party party_of(const struct machine *m, const struct op *op, uint32_t thread, const struct threads *all)
{
    value_id mask = collective_mask(op);
    struct party party = {op, thread, thread / WARP_SIZE, mask ? (uint32_t)number_at(m, mask, thread) : UINT32_MAX};
    party.present = (party.mask & all->warp[party.warp]) | lane_bit(thread);
    return party;
}

static bool has_wanted_result(const struct machine *m, const struct op *op, uint32_t index)
{
    return index < op->results.count && m->program->cell_of[op->results.first + index];
}

/* For a whole warp. Returns the lanes whose source is in range. */
WIDEST_VECTORS static uint32_t find_sources(enum mode mode, const uint32_t *restrict indices, uint32_t c,
                                            uint32_t *restrict sources)
{
    uint32_t in_range = 0;
    for (uint32_t i = 0; i < WARP_SIZE; i++) {
        bool is_in_range;
        sources[i] = shuffle_source(mode, i, indices[i], c, &is_in_range);
        in_range |= (uint32_t)is_in_range << i;
    }
    return in_range;
}

/* The commonest exchange: whole warps shuffle, and all their values are defined. */
static bool shuffle_in_step(struct machine *m, const struct op *op, const struct threads *threads,
                            struct cell *const cells[2])
{
    const struct cell *offer = cell_of(m, op_operand(op, 1)), *mask = cell_of(m, collective_mask(op));
    const struct cell *b = cell_of(m, op_operand(op, 2)), *c = cell_of(m, op_operand(op, 3));
    bool is_whole =
        !cell_varies(mask) && (uint32_t)mask->numbers.same == UINT32_MAX && !cell_varies(c) && !offer->has_undefined;
    for (uint32_t w = 0; w < m->warps; w++)
        is_whole &= threads->warp[w] == 0 || threads->warp[w] == UINT32_MAX;
    if (!is_whole)
        return false;

    uint32_t sources[WARP_SIZE], numbers[WARP_SIZE], spare[WARP_SIZE], in_range = 0;
    bool has_pattern = false;
    for (uint32_t w = 0; w < m->warps; w++) {
        if (!threads->warp[w])
            continue;
        if (!has_pattern)
            in_range = find_sources(op->mnemonic->mode,
                                    column_as(NARROW_LANES, column_from_warp(b->numbers, w), 1, spare).narrow,
                                    (uint32_t)c->numbers.same, sources);
        has_pattern = !cell_varies(b);
        const uint32_t *offers = column_as(NARROW_LANES, column_from_warp(offer->numbers, w), 1, spare).narrow;
        for (size_t i = 0; i < WARP_SIZE; i++)
            numbers[i] = offers[sources[i]];
        if (cells[0])
            copy_column(column_from_warp(cells[0]->numbers, w), column_in(numbers, NARROW_LANES), 1);
        if (cells[1])
            copy_column(column_from_warp(cells[1]->numbers, w), column_in(&in_range, BIT_LANES), 1);
    }
    if (cells[0])
        cells[0]->origin |= offer->origin | b->origin;
    spend(m, 2 * (uint64_t)m->warps);
    return true;
}

static void put_in_lanes(struct column column, uint32_t warp, uint32_t lanes, uint64_t number)
{
    if (lanes & (lanes - 1))
        copy_lanes(column_from_warp(column, warp), uniform_column(number), &lanes, 1);
    else
        column_put(column, lowest_thread(warp, lanes), number);
}

/* To some lanes of a warp. */
static void give_answer(struct machine *m, const struct party *party, uint32_t lanes, struct cell *const cells[2])
{
    struct answer answer = answer_for(m, party);
    if (cells[0]) {
        uint64_t number = answer.number & bit_mask(kernel_value(m->kernel, party->op->results.first)->bits);
        put_in_lanes(cells[0]->numbers, party->warp, lanes, number);
        cells[0]->origin |= answer.origin;
        bits_each (thread, party->warp, answer.undefined ? lanes : 0)
            cell_undefine(m, cells[0], thread, answer.undefined);
    }
    if (cells[1]) {
        put_in_lanes(cells[1]->numbers, party->warp, lanes, answer.predicate);
        cells[1]->origin |= op_opcode(party->op) == OP_MATCH ? answer.origin : 0;
    }
}

static void give_answers(struct machine *m, const struct op *op, const struct threads *threads,
                         const struct threads *all)
{
    struct cell *cells[2] = {0};
    const struct cell *mask = cell_of(m, collective_mask(op));
    for (uint32_t i = 0; i < COUNT_OF(cells); i++) {
        cells[i] = has_wanted_result(m, op, i) ? cell_of(m, op->results.first + i) : NULL;
        if (cells[i])
            cell_open(m, op->results.first + i, threads, mask->origin);
    }
    if (op_opcode(op) == OP_SHFL && shuffle_in_step(m, op, threads, cells))
        return;

    /* Lanes that name one another with one mask get one answer from a vote or a reduction. */
    bool is_common = mnemonic_info(op->mnemonic)->result == RESULT_PER_WARP;
    spend(m, 16 * (uint64_t)m->warps);
    for (uint32_t w = 0; w < m->warps; w++) {
        for (uint32_t rest = threads->warp[w], lanes; rest; rest &= ~lanes) {
            struct party party = party_of(m, op, lowest_thread(w, rest), all);
            party.is_in_step = threads->warp[w] == all->warp[w];
            lanes = lane_bit(party.thread);
            if (is_common && party.mask & lanes)
                lanes |=
                    rest & party.mask & (cell_varies(mask) ? ~lanes_other_than(mask->numbers, w, party.mask) : rest);
            give_answer(m, &party, lanes, cells);
        }
    }
}

static void synchronise_groups(struct machine *m, const struct op *op, const struct threads *threads,
                               const struct threads *all)
{
    struct threads group;
    threads_clear(&group, m->warps);
    for (uint32_t w = 0; w < m->warps; w++) {
        for (uint32_t rest = threads->warp[w]; rest; rest &= ~group.warp[w]) {
            group.warp[w] = party_of(m, op, lowest_thread(w, rest), all).present;
            synchronise(m, &group);
            pool_fences(m, &group);
        }
        group.warp[w] = 0;
    }
}

/* A shuffle whose result is not wanted can still be seen to read from outside a partial mask. */
static bool needs_answers(const struct machine *m, const struct op *op)
{
    return op->effect == EFFECT_COLLECTIVE && (has_wanted_result(m, op, 0) || has_wanted_result(m, op, 1) ||
                                               (op_opcode(op) == OP_SHFL && has_partial_mask(m->kernel, op)));
}

static void serve(struct machine *m, const struct op *op, const struct threads *threads, const struct threads *all)
{
    if (op->effect == EFFECT_COLLECTIVE && checks_of(m, op) & GIVES_ORDER)
        synchronise_groups(m, op, threads, all);
    if (needs_answers(m, op))
        give_answers(m, op, threads, all);
}

void exchange(struct machine *m, const struct threads *threads)
{
    struct threads rest, here;
    for (threads_copy(&rest, threads); threads_any(&rest); threads_remove(&rest, &here))
        serve(m, take_waiting_at_one_op(m, &rest, &here), &here, threads);
}

void exchange_at(struct machine *m, const struct op *op, const struct threads *threads)
{
    serve(m, op, threads, threads);
}
