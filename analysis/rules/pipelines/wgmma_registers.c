#include "analysis/rules/pipelines/wgmma_registers.h"

#include "analysis/facts/conditions.h"
#include "analysis/ir/operands.h"

enum { STEPS_PER_SITE = 64, MAX_AGE = 15 };

/* `age` counts the commits since the product: with 0 it is in no group yet, and with 1 in the latest. */
struct place {
    block_id block;
    uint32_t age;
};

struct wgmma_tracker {
    const struct kernel *kernel;
    uint64_t budget;
    uint32_t search;                 /* what the marks below hold, for the current search */
    uint32_t *owned, *copied, *lent; /* by register; the last is for A, which may still be read */
    uint32_t *visited;               /* by block */
    uint16_t *visited_ages;
    VEC(struct place) pending;
};

enum step { STEP_ON, STEP_SAFE, STEP_HAZARD };

struct wgmma_tracker *wgmma_tracker_new(const struct kernel *kernel)
{
    struct wgmma_tracker *tracker = arena_new(kernel->arena, struct wgmma_tracker);
    tracker->kernel = kernel;
    tracker->budget = (uint64_t)STEPS_PER_SITE * (kernel->sites.count + kernel->cfg.count);
    tracker->owned = arena_array(kernel->arena, uint32_t, kernel->register_count);
    tracker->copied = arena_array(kernel->arena, uint32_t, kernel->register_count);
    tracker->lent = arena_array(kernel->arena, uint32_t, kernel->register_count);
    tracker->visited = arena_array(kernel->arena, uint32_t, kernel->cfg.count);
    tracker->visited_ages = arena_array(kernel->arena, uint16_t, kernel->cfg.count);
    return tracker;
}

bool wgmma_tracker_is_spent(const struct wgmma_tracker *tracker)
{
    return !tracker->budget;
}

static bool take_step(struct wgmma_tracker *tracker)
{
    tracker->budget -= tracker->budget != 0;
    return tracker->budget != 0;
}

static void mark(uint32_t *marks, const struct call_frame *frame, const struct operand *operand, uint32_t with)
{
    struct operand_span elements = operand_elements(operand);
    vec_each (element, &elements)
        if (element->kind == OPERAND_REGISTER)
            marks[frame->first_register + element->reg] = with;
}

/* Whether a marked register is among the operands from `first` to before `end`. */
static bool mentions(const struct wgmma_tracker *tracker, const uint32_t *marks, const struct call_frame *frame,
                     const struct insn *insn, uint32_t first, uint32_t end)
{
    for (uint32_t i = first; i < end && i < insn->operand_count; i++) {
        struct operand_span elements = operand_elements(&insn->operands[i]);
        vec_each (element, &elements)
            if (element->kind == OPERAND_REGISTER && marks[frame->first_register + element->reg] == tracker->search)
                return true;
    }
    return false;
}

static bool is_move(const struct insn *insn)
{
    return insn->mnemonic->opcode == OP_MOV && insn->operand_count == 2;
}

static void start_search(struct wgmma_tracker *tracker, const struct op *product)
{
    const struct call_frame *frame = tracker->kernel->blocks[product->block].frame;
    tracker->search++;
    tracker->pending.count = 0;
    mark(tracker->owned, frame, &product->site->insn->operands[0], tracker->search);
    mark(tracker->copied, frame, &product->site->insn->operands[0], tracker->search);
}

static void add_place(struct wgmma_tracker *tracker, struct place place)
{
    uint16_t *ages = &tracker->visited_ages[place.block];
    if (tracker->visited[place.block] != tracker->search)
        *ages = 0;
    tracker->visited[place.block] = tracker->search;
    if (take_step(tracker) && !(*ages >> place.age & 1) && !tracker->kernel->blocks[place.block].doomed)
        vec_push(tracker->kernel->arena, &tracker->pending, place);
    *ages |= (uint16_t)(1U << place.age);
}

static enum step step_forward(struct wgmma_tracker *tracker, const struct call_frame *frame, const struct insn *insn,
                              uint32_t *age)
{
    switch (insn->mnemonic->opcode) {
    case OP_WGMMA_COMMIT_GROUP: *age += *age < MAX_AGE; return STEP_ON;
    case OP_WGMMA_WAIT_GROUP: return insn->operand_count && insn->operands[0].value >= *age ? STEP_ON : STEP_SAFE;
    case OP_WGMMA:
        if (mentions(tracker, tracker->copied, frame, insn, 0, 1))
            return STEP_SAFE; /* the next of a chain, whose own search takes over */
        break;
    default: break;
    }
    bool reads = mentions(tracker, tracker->copied, frame, insn, insn_first_read(insn), insn->operand_count);
    if (!is_move(insn) && (reads || mentions(tracker, tracker->owned, frame, insn, 0, 1)))
        return STEP_HAZARD;
    if (insn_writes_first(insn))
        mark(tracker->copied, frame, &insn->operands[0], reads ? tracker->search : 0);
    return STEP_ON;
}

/* A branch that repeats one on the way to the product goes the same way, unless a loop has come between. */
static void add_successors(struct wgmma_tracker *tracker, struct place place, const struct conditions *known)
{
    const struct kernel *kernel = tracker->kernel;
    vec_each (successor, &kernel->cfg.successors[place.block]) {
        struct condition taken = edge_condition(kernel, place.block, *successor);
        if (block_loop(kernel, value_block(kernel, taken.predicate)) || !conditions_deny(kernel, known, taken))
            add_place(tracker, (struct place){*successor, place.age});
    }
}

typedef enum step stepper(struct wgmma_tracker *tracker, const struct call_frame *frame, const struct insn *insn,
                          uint32_t *age);

static const struct site *search_forward(struct wgmma_tracker *tracker, const struct op *product, stepper *take)
{
    const struct kernel *kernel = tracker->kernel;
    struct conditions known = conditions_at(kernel, product->block, product->guard);
    struct place place = {product->block, 0};
    for (uint32_t at = (uint32_t)(product->site - kernel->sites.items) + 1;;) {
        const struct block *block = &kernel->blocks[place.block];
        enum step step = STEP_ON;
        for (; step == STEP_ON && at < block->sites.first + block->sites.count && take_step(tracker); at++)
            step = take(tracker, block->frame, kernel->sites.items[at].insn, &place.age);
        if (step == STEP_HAZARD)
            return &kernel->sites.items[at - 1];
        if (step == STEP_ON)
            add_successors(tracker, place, &known);
        if (!tracker->pending.count)
            return NULL;
        place = vec_pop(&tracker->pending);
        at = kernel->blocks[place.block].sites.first;
    }
}

const struct site *touch_before_wait(struct wgmma_tracker *tracker, const struct op *product)
{
    start_search(tracker, product);
    return search_forward(tracker, product, step_forward);
}

static enum step step_past_operand(struct wgmma_tracker *tracker, const struct call_frame *frame,
                                   const struct insn *insn, uint32_t *age)
{
    enum opcode opcode = insn->mnemonic->opcode;
    if (opcode == OP_WGMMA_COMMIT_GROUP || opcode == OP_WGMMA_WAIT_GROUP)
        return step_forward(tracker, frame, insn, age);
    return !is_move(insn) && insn_writes_first(insn) && mentions(tracker, tracker->lent, frame, insn, 0, 1)
               ? STEP_HAZARD
               : STEP_ON;
}

const struct site *overwrite_before_wait(struct wgmma_tracker *tracker, const struct op *product)
{
    const struct insn *insn = product->site->insn;
    if (insn->operand_count < 2 || insn->operands[1].kind != OPERAND_VECTOR)
        return NULL;
    start_search(tracker, product);
    mark(tracker->lent, tracker->kernel->blocks[product->block].frame, &insn->operands[1], tracker->search);
    const struct site *site = search_forward(tracker, product, step_past_operand);
    /* In the next trip of a loop, the one instruction that makes A makes a new value, which may get other registers. */
    return site && site > product->site ? site : NULL;
}

static enum step step_backward(struct wgmma_tracker *tracker, const struct call_frame *frame, const struct insn *insn)
{
    if (insn->mnemonic->opcode == OP_WGMMA_FENCE)
        return STEP_SAFE;
    if (insn->mnemonic->opcode == OP_WGMMA)
        return mentions(tracker, tracker->copied, frame, insn, 0, 1) ? STEP_SAFE : STEP_ON;
    if (is_move(insn))
        return STEP_ON;
    bool touches = mentions(tracker, tracker->owned, frame, insn, 0, insn->operand_count);
    return touches ? STEP_HAZARD : STEP_ON;
}

const struct site *touch_without_fence(struct wgmma_tracker *tracker, const struct op *product)
{
    const struct kernel *kernel = tracker->kernel;
    const struct insn *insn = product->site->insn;
    start_search(tracker, product);
    if (insn->operand_count > 1 && insn->operands[1].kind == OPERAND_VECTOR)
        mark(tracker->owned, kernel->blocks[product->block].frame, &insn->operands[1], tracker->search);

    block_id current = product->block;
    for (uint32_t at = (uint32_t)(product->site - kernel->sites.items);;) {
        const struct block *block = &kernel->blocks[current];
        enum step step = STEP_ON;
        while (step == STEP_ON && at > block->sites.first && take_step(tracker))
            step = step_backward(tracker, block->frame, kernel->sites.items[--at].insn);
        if (step == STEP_HAZARD)
            return &kernel->sites.items[at];
        if (step == STEP_ON && current == 0 && tracker->budget && kernel->function->is_entry &&
            !kernel->function->is_listing)
            return product->site;
        for (uint32_t i = 0; step == STEP_ON && i < kernel->cfg.predecessors[current].count; i++)
            add_place(tracker, (struct place){kernel->cfg.predecessors[current].items[i], 0});
        if (!tracker->pending.count)
            return NULL;
        current = vec_pop(&tracker->pending).block;
        at = kernel->blocks[current].sites.first + kernel->blocks[current].sites.count;
    }
}
