#include "analysis/rules/launch/tracer.h"

#include "analysis/rules/launch/traced.h"

static const struct kernel *kernel_of(const struct tracer *tracer)
{
    return tracer->use->facts->kernel;
}

/* The input that all the edges from `first` to `last` give the phi, or NO_VALUE. */
static value_id common_input(const struct kernel *kernel, value_id phi, block_id first, block_id last)
{
    struct ids inputs = value_inputs(&kernel->values, phi);
    struct ids predecessors = kernel->cfg.predecessors[kernel_value(kernel, phi)->phi.block];
    value_id common = NO_VALUE;
    for (uint32_t i = 0; i < inputs.count; i++) {
        if (predecessors.items[i] < first || predecessors.items[i] > last)
            continue;
        if (common && common != inputs.items[i])
            return NO_VALUE;
        common = inputs.items[i];
    }
    return common;
}

/* By one of the edges from the blocks `first` to `last`. Phis take their values all at once. */
static void enter(struct tracer *tracer, block_id block, block_id first, block_id last)
{
    const struct kernel *kernel = kernel_of(tracer);
    struct range phis = kernel->blocks[block].phis;
    for (value_id phi = phis.first; phi < phis.first + phis.count; phi++) {
        value_id input = tracer->use->places[phi] ? common_input(kernel, phi, first, last) : NO_VALUE;
        tracer->incoming[phi] = input ? traced_value(tracer, input) : (struct traced){TRACED_UNKNOWN};
    }
    tracer->entered_at[block] = ++tracer->now;
    for (value_id phi = phis.first; phi < phis.first + phis.count; phi++) {
        tracer->values[phi] = tracer->incoming[phi];
        tracer->computed_at[phi] = tracer->now;
    }
    tracer->steps += 1 + phis.count / 4;
}

/* Goes to where the arms of the block's branch meet. The phis on the way there, and of the loops left, become unknown.
 */
static block_id pass_over(struct tracer *tracer, block_id block)
{
    const struct kernel *kernel = kernel_of(tracer);
    block_id join = block_join(kernel, block), first_stale = block + 1;
    tracer->trace.is_whole = false;
    if (join >= kernel->cfg.count)
        return NO_NODE;
    /* A join that lies behind is reached by way of another trip. */
    for (const struct loop *loop = block_loop(kernel, block); loop; loop = loop->parent) {
        if (loop_contains(loop, join) && (join == loop->header || join >= first_stale))
            break;
        first_stale = loop->header;
        if (loop_contains(loop, join))
            break;
    }
    tracer->now++;
    for (block_id above = kernel->dominators.tree.parent[join]; above != NO_NODE && above >= first_stale;
         above = kernel->dominators.tree.parent[above], tracer->steps++)
        tracer->entered_at[above] = tracer->now;
    enter(tracer, join, first_stale <= block ? first_stale : block, NO_NODE);
    return join;
}

static void visit_accesses(struct tracer *tracer, block_id block)
{
    const struct facts *facts = tracer->use->facts;
    struct range ops = facts->kernel->blocks[block].ops;
    if (!ops.count)
        return;
    const struct access *end = facts->accesses.items + facts->accesses.first_of_op[ops.first + ops.count];
    for (const struct access *access = facts->accesses.items + facts->accesses.first_of_op[ops.first]; access < end;
         access++) {
        /* A copy that may be told to ignore its source says so in an operand of its own. */
        if (!is_plain_global(access) ||
            (access->queue != QUEUE_NONE && !access->extent && access->op->operand_count > 3))
            continue;
        struct traced guard = traced_value(tracer, access->op->guard);
        if (guard.kind == TRACED_NUMBER && !guard.number) {
            tracer->trace.last_test = access->op->guard;
            continue;
        }
        struct traced address = traced_value(tracer, access->address);
        struct traced bytes = access->extent ? traced_value(tracer, access->extent) : traced_number(access->size, 32);
        tracer->trace.is_whole &= guard.kind == TRACED_NUMBER;
        if (guard.kind != TRACED_NUMBER || address.kind != TRACED_POINTER || bytes.kind != TRACED_NUMBER ||
            !bytes.number)
            continue;
        tracer->trace.accesses++;
        tracer->trace.writes += access_writes(access);
        tracer->visit(tracer->context, &(struct traced_access){access, address, bytes.number});
    }
}

/* An assertion about unknown values is taken to hold. */
static block_id successor(struct tracer *tracer, block_id block)
{
    const struct kernel *kernel = kernel_of(tracer);
    struct ids successors = kernel->cfg.successors[block];
    value_id selector = kernel->blocks[block].selector;
    if (!selector || !successors.count)
        return successors.count ? successors.items[0] : NO_NODE;
    struct traced choice = traced_value(tracer, selector);
    block_id next;
    if (choice.kind == TRACED_NUMBER) {
        tracer->trace.last_test = selector;
        next = successors.items[choice.number < successors.count ? choice.number : successors.count - 1];
    } else if (successors.count == 2 &&
               kernel->blocks[successors.items[0]].doomed != kernel->blocks[successors.items[1]].doomed) {
        next = successors.items[kernel->blocks[successors.items[0]].doomed];
    } else {
        next = kernel->cfg.count;
    }
    return next;
}

struct trace trace_thread(struct tracer *tracer, struct thread_position position, uint64_t step_limit)
{
    const struct kernel *kernel = kernel_of(tracer);
    if (!tracer->values) {
        tracer->values = arena_alloc(kernel->arena, kernel->values.count, sizeof *tracer->values);
        tracer->incoming = arena_alloc(kernel->arena, kernel->values.count, sizeof *tracer->incoming);
        tracer->computed_at = arena_array(kernel->arena, uint64_t, kernel->values.count);
        tracer->entered_at = arena_array(kernel->arena, uint64_t, kernel->cfg.count);
    }
    tracer->position = position;
    tracer->trace = (struct trace){.is_whole = true};
    tracer->started_at = ++tracer->now;
    step_limit += tracer->steps;
    for (block_id block = 0; block != NO_NODE;) {
        if (kernel->blocks[block].doomed || tracer->steps > step_limit) {
            tracer->trace.traps = kernel->blocks[block].doomed;
            tracer->trace.is_whole = false;
            break;
        }
        visit_accesses(tracer, block);
        block_id next = successor(tracer, block);
        if (next == kernel->cfg.count)
            next = pass_over(tracer, block);
        else if (next != NO_NODE)
            enter(tracer, next, block, block);
        block = next;
    }
    return tracer->trace;
}
