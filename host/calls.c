#include "host/calls.h"

#include "host/callees.h"
#include "host/explore.h"
#include "host/launches.h"
#include "host/library.h"
#include "host/symbolic/join.h"
#include "host/symbolic/step.h"

/* NOLINTBEGIN(misc-no-recursion): MAX_CALL_DEPTH and MAX_EXPR_DEPTH bound it */

enum { MAX_ACTIVATIONS = 2, WORK_OF_HELPER = 150000, WORK_OF_CALL = 8 };

static void clear_scratch_registers(struct state *state, bool keeps_results)
{
    for (unsigned i = 0; i < REGISTER_COUNT; i++) {
        bool is_preserved = (i >= RBX && i <= RBP) || (i >= R12 && i <= R15);
        bool is_result = i == RAX || i == RDX || i == XMM0 || i == XMM1;
        if (!is_preserved && !(is_result && keeps_results))
            state->registers[i] = 0;
    }
    state->flags = (struct flags){FLAGS_UNKNOWN};
}

static void skip(struct host_call *call, label_id function)
{
    struct reader *reader = call->reader;
    forget_arguments(call, true);
    if (reader_label(reader, function)->kind == LABEL_FUNCTION)
        callee_forget_variables(reader, call->state, function);
    vec_each (variable, &reader->exported_variables)
        state_write(&reader->world, call->state, *variable, unknown_cell(&reader->world, 0, FAR_OFFSET));
    clear_scratch_registers(call->state, false);
}

/* A function that leads to no launch may use only so much of the budget. A reference computation would use it all. */
static void follow_helper(struct host_call *call, label_id function)
{
    struct reader *reader = call->reader;
    struct state before = state_fork(&reader->world, call->state);
    uint64_t limit = reader->work_limit;
    if (reader->world.work + WORK_OF_HELPER < limit)
        reader->work_limit = reader->world.work + WORK_OF_HELPER;
    reader->is_in_helper = true;
    explore_function(reader, call->state, function);
    reader->is_in_helper = false;
    if (reader_is_spent(reader)) {
        reader->callees[function].is_skipped = true;
        *call->state = before;
        skip(call, function);
    }
    reader->work_limit = limit;
}

static void call_label(struct host_call *call, label_id function)
{
    struct reader *reader = call->reader;
    const struct callee *callee = &reader->callees[function];
    const struct host_label *label = reader_label(reader, function);
    call->name = label->name;
    if (callee->model) {
        callee->model->apply(call);
        clear_scratch_registers(call->state, false);
        call->state->registers[RAX] = expr_resize(&reader->world.exprs, call->result, 64);
        call->state->registers[XMM0] = expr_resize(&reader->world.exprs, call->float_result, 64);
    } else if (label->kind != LABEL_FUNCTION && launch_elsewhere(call, function)) {
        clear_scratch_registers(call->state, false);
    } else if (label->kind != LABEL_FUNCTION || callee->is_skipped || callee->activations >= MAX_ACTIVATIONS ||
               reader->depth >= MAX_CALL_DEPTH) {
        reader->callees[function].has_escaped |= callee->launches;
        skip(call, function);
    } else {
        if (callee->launches || callee->kernel || reader->is_in_helper)
            explore_function(reader, call->state, function);
        else
            follow_helper(call, function);
        clear_scratch_registers(call->state, true);
    }
}

static void call_address(struct reader *reader, struct state *state, expr_id address)
{
    struct world *world = &reader->world;
    struct expr target = expr_at(&world->exprs, address);
    world->work += WORK_OF_CALL;
    if (state->path == NEVER || reader_is_spent(reader) || target.kind == EXPR_CONSTANT) {
        state->path = NEVER;
        return;
    }
    if (target.kind != EXPR_SELECT || !target.has_address) {
        call_label(&(struct host_call){reader, state}, label_at(reader, address));
        return;
    }
    struct state other = state_fork(world, state);
    state->path = path_and(&world->paths, state->path, path_of(&world->paths, target.a));
    other.path = path_and(&world->paths, other.path, path_of(&world->paths, expr_not(&world->exprs, target.a)));
    call_address(reader, state, target.b);
    call_address(reader, &other, target.c);
    if (state->path == NEVER)
        *state = other;
    else if (other.path != NEVER)
        state_merge(world, state, &other);
}

void follow_call(struct reader *reader, struct state *state, const struct x86_instruction *instruction)
{
    reader->calls[reader->depth] = instruction;
    call_address(reader, state, step_operand(&reader->world, state, &instruction->operands[0], 8));
}

/* NOLINTEND(misc-no-recursion) */
