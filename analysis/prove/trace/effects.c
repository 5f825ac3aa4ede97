#include "analysis/prove/trace/effects.h"

#include "support/hash.h"

enum { FIRST_INDEPENDENT_ARCH = 70, SEGMENT_SHIFT = 8, COST_OF_AN_OP = 60 };

/* An operand that is missing can be anything. */
static term word_of(struct walker *w, value_id id)
{
    return id ? term_resize(w->terms, w->of_value[id], 32) : new_unknown(w, 32, OWN_TO_THREAD, any_number(32));
}

static term lane_of(struct terms *terms)
{
    return term_with(terms, VALUE_AND, terms->thread, WARP_SIZE - 1);
}

static term shuffle_source(struct walker *w, const struct op *op)
{
    struct terms *t = w->terms;
    term lane = lane_of(t), b = term_with(t, VALUE_AND, word_of(w, op_operand(op, 2)), WARP_SIZE - 1);
    term c = word_of(w, op_operand(op, 3));
    term segment = term_with(t, VALUE_AND, term_with(t, VALUE_SHR_U, c, SEGMENT_SHIFT), WARP_SIZE - 1);
    term inside = term_with(t, VALUE_XOR, segment, WARP_SIZE - 1), first = term_and(t, lane, segment);
    term limit = term_or(t, first, term_and(t, c, inside));
    enum mode mode = op->mnemonic->mode;
    term wanted = mode == MODE_UP     ? term_binary(t, VALUE_SUB, lane, b)
                  : mode == MODE_DOWN ? term_binary(t, VALUE_ADD, lane, b)
                  : mode == MODE_BFLY ? term_binary(t, VALUE_XOR, lane, b)
                                      : term_or(t, first, term_and(t, b, inside));
    term is_past =
        mode == MODE_UP ? term_binary(t, VALUE_LT_S, wanted, limit) : term_binary(t, VALUE_LT_S, limit, wanted);
    return term_select(t, is_past, lane, wanted);
}

static void add_ordering(struct walker *w, enum meeting_kind kind, const struct path *path, term condition, term who)
{
    vec_push(w->arena, &w->trace.orderings, (struct ordering){kind, path, condition, who});
}

/* What a thread did on its way to a barrier is ordered before all that comes later in the trace. */
static void pass_barrier(struct walker *w, struct strand *strand)
{
    uint32_t kept = 0;
    vec_each (index, &w->exposed) {
        struct family *family = &w->trace.families.items[*index];
        w->terms->work += 1 + family->path->depth;
        if (path_is_within(family->path, strand->path))
            family->last_rival = w->trace.families.count - 1;
        else
            w->exposed.items[kept++] = *index;
    }
    w->exposed.count = kept;
    strand->first_rival = w->trace.families.count;
}

static void describe_barrier(struct walker *w, const struct op *op, struct strand *strand, struct meeting *meeting)
{
    struct terms *terms = w->terms;
    term condition = w->of_value[op->guard];
    meeting->who = word_of(w, op_operand(op, op_opcode(op) == OP_BARRIER_RED));
    if (!barrier_count(op)) {
        meeting->kind = MEETING_CTA;
        add_ordering(w, MEETING_CTA, strand->path, condition, NO_VALUE);
        if (condition == TRUE_VALUE)
            pass_barrier(w, strand);
        return;
    }
    term comes = term_and(terms, strand->path->possible, term_possible(terms, condition));
    meeting->kind = MEETING_COUNTED;
    meeting->count = word_of(w, barrier_count(op));
    meeting->who = term_select(terms, comes, meeting->who, term_constant(terms, 32, NO_BARRIER));
    add_ordering(w, MEETING_COUNTED, strand->path, condition, meeting->who);
}

static struct meeting meet(struct walker *w, const struct op *op, struct strand *strand)
{
    struct terms *terms = w->terms;
    term condition = w->of_value[op->guard];
    struct meeting meeting = {.kind = op_group(op) == GROUP_WARPGROUP ? MEETING_WARPGROUP : MEETING_WARP,
                              .site = op->site,
                              .op = op,
                              .guard = term_and(terms, strand->path->guard, condition),
                              .trips = w->trips,
                              .knowns = w->trace.knowns.count};
    if (op->effect == EFFECT_BARRIER) {
        describe_barrier(w, op, strand, &meeting);
    } else if (op_group(op) == GROUP_MASK) {
        meeting.kind = MEETING_MASK;
        meeting.who = lane_mask(op) ? word_of(w, lane_mask(op)) : term_constant(terms, 32, UINT32_MAX);
        meeting.source = op_opcode(op) == OP_SHFL ? shuffle_source(w, op) : NO_VALUE;
        if (op_opcode(op) == OP_WARP_SYNC)
            add_ordering(w, MEETING_MASK, strand->path, condition, meeting.who);
    }

    /* Threads that have left are not waited for, but a shuffle may want their registers. */
    bool lets_off = meeting.kind == MEETING_CTA || (meeting.kind == MEETING_MASK && !meeting.source);
    meeting.excused = lets_off && w->request->arch >= FIRST_INDEPENDENT_ARCH
                          ? term_and(terms, path_or_gone(terms, strand->path), condition)
                          : meeting.guard;
    if (!w->is_repeat && meeting.guard != FALSE_VALUE)
        vec_push(w->arena, &w->trace.meetings, meeting);
    return meeting;
}

void meet_at_branch(struct walker *w, const struct site *site, const struct path *path, term selector)
{
    if (!w->is_repeat)
        vec_push(w->arena, &w->trace.meetings,
                 (struct meeting){.kind = MEETING_BRANCH,
                                  .site = site,
                                  .guard = path->guard,
                                  .who = selector,
                                  .knowns = w->trace.knowns.count});
}

static term load_result(struct walker *w, const struct op *op, value_id id)
{
    const struct value *value = kernel_value(w->kernel, id);
    enum steadiness steadiness = load_steadiness(w->request, op);
    term address = w->of_value[op_operand(op, 1)];
    if (steadiness == UNSTEADY || (steadiness != STEADY && term_traits(w->terms, address)->sharing == OWN_TO_THREAD))
        return new_unknown(w, value->bits, OWN_TO_THREAD, any_number(value->bits));
    if (steadiness == STEADY)
        return term_function(w->terms, hash_number(value->result.index, op->mnemonic->spaces[0]), value->bits,
                             (term[3]){address});
    w->trace.trusts_shared = true;
    enum sharing sharing = narrower(SAME_IN_CTA, term_traits(w->terms, address)->sharing);
    return new_unknown(w, value->bits, sharing, any_number(value->bits));
}

/* All this holds if the threads do meet, which is proved from what came before alone. */
static term meeting_result(struct walker *w, const struct meeting *meeting, value_id id)
{
    struct terms *terms = w->terms;
    const struct op *op = meeting->op;
    const struct value *value = kernel_value(w->kernel, id);
    enum sharing sharing = meeting->kind == MEETING_CTA ? SAME_IN_CTA : OWN_TO_THREAD;
    if (meeting->source && value->result.index == 0 && op_operand(op, 1)) {
        term sent = word_of(w, op_operand(op, 1));
        if (term_traits(terms, sent)->sharing <= SAME_IN_WARP)
            return term_resize(terms, sent, value->bits);
        sharing = narrower(SAME_IN_WARP, term_traits(terms, meeting->source)->sharing);
    } else if (op_opcode(op) == OP_VOTE || op_opcode(op) == OP_REDUX) {
        sharing = narrower(SAME_IN_WARP, term_traits(terms, meeting->who)->sharing);
    }
    term result = new_unknown(w, value->bits, sharing, any_number(value->bits));
    if (op->mnemonic->mode == MODE_BALLOT && op_opcode(op) == OP_VOTE && op_operand(op, 1) &&
        value_is_constant(&terms->values, meeting->who, UINT32_MAX)) {
        term votes = term_and(terms, meeting->guard, term_resize(terms, w->of_value[op_operand(op, 1)], 1));
        add_known(w, term_equal(terms, term_has_lane(terms, result, terms->thread), votes), result, result);
    }
    return result;
}

/* A tile's rows are taken one at a time, by any lane. */
static term any_row(struct walker *w, const struct access *access, unsigned bits)
{
    struct terms *terms = w->terms;
    term pitch = term_constant(terms, 64, 8 * (uint64_t)access->size);
    if (access->extent)
        pitch = term_with(terms, VALUE_MUL, term_resize(terms, word_of(w, access->extent), 64),
                          access->op->mnemonic->types[0].bits);
    term row = new_unknown(w, bits, OWN_TO_THREAD, between(0, access->rows ? access->rows - 1U : 0));
    return term_binary(terms, VALUE_MUL, row, term_resize(terms, term_with(terms, VALUE_SHR_U, pitch, 3), bits));
}

static bool can_join(const struct walker *w, const struct family *known, const struct family *next)
{
    const struct access *a = known->access, *b = next->access;
    return known->path == next->path && known->condition == next->condition && known->roots == next->roots &&
           known->orderings == next->orderings && known->knowns == next->knowns &&
           known->first_rival == next->first_rival && known->is_repeat == w->is_repeat &&
           op_opcode(a->op) == op_opcode(b->op) && a->size == b->size && a->order == b->order && a->scope == b->scope &&
           a->footprint == b->footprint && (a->kind == ACCESS_READ || !is_by_warp(a));
}

static void add_access(struct walker *w, const struct access *access, const struct strand *strand)
{
    struct terms *terms = w->terms;
    const struct mnemonic *mnemonic = access->op->mnemonic;
    struct family family = {.access = access,
                            .roots = raced_roots(w->request, access),
                            .path = strand->path,
                            .condition = w->of_value[access->op->guard],
                            .orderings = w->trace.orderings.count,
                            .knowns = w->trace.knowns.count,
                            .first_rival = strand->first_rival,
                            .last_rival = UINT32_MAX,
                            .is_repeat = w->is_repeat};
    if (!family.roots || family.condition == FALSE_VALUE)
        return;
    bool is_shared = w->request->space == SHARED_ROOTS;
    unsigned bits = is_shared ? 32 : w->kernel->address_bits;
    term address = term_resize(terms, w->of_value[access->address], bits);
    if (is_shared && access->is_generic)
        address = term_with(terms, VALUE_SUB, address, SHARED_WINDOW);
    if (access->footprint == FOOTPRINT_TILE)
        address = term_binary(terms, VALUE_ADD, address, any_row(w, access, bits));
    if (access->footprint == FOOTPRINT_ROWS && mnemonic->m == 8 && mnemonic->n == 8)
        family.condition =
            term_and(terms, family.condition, term_with(terms, VALUE_LT_U, lane_of(terms), access->rows));

    struct member member = {.access = access};
    family.base = value_split_offset(&terms->values, address, &member.offset);
    family.base = family.base ? family.base : term_constant(terms, bits, 0);
    uint32_t *latest = map_slot(w->arena, &w->latest_families, pair_key(family.base, access->kind));
    if (!*latest || !can_join(w, &w->trace.families.items[*latest - 1], &family)) {
        if (!w->is_repeat)
            vec_push(w->arena, &w->exposed, w->trace.families.count);
        vec_push(w->arena, &w->trace.families, family);
        *latest = w->trace.families.count;
    }
    vec_push(w->arena, &w->trace.families.items[*latest - 1].members, member);
}

void take_effect(struct walker *w, const struct op *op, struct strand *strand)
{
    w->terms->work += COST_OF_AN_OP;
    struct access_span accesses = accesses_of_op(&w->request->facts->accesses, op_id(w->kernel, op));
    vec_each (access, &accesses)
        add_access(w, access, strand);
    struct meeting meeting = is_meeting(op) ? meet(w, op, strand) : (struct meeting){0};
    /* Arrivals are asked for with no proof of convergence, and lanes may then meet at different instructions. */
    bool is_trusted = meeting.op && !w->request->asked;
    for (value_id id = op->results.first; id < op->results.first + op->results.count; id++) {
        if (!w->relevance.needed_until[id])
            continue;
        w->of_value[id] = is_trusted ? meeting_result(w, &meeting, id) : load_result(w, op, id);
        add_input(w, w->of_value[id], id);
    }
}
