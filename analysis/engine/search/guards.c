#include "analysis/engine/search/guards.h"

#include "analysis/facts/linear.h"
#include "analysis/facts/merges.h"
#include "analysis/ir/control.h"
#include "analysis/ir/walk.h"

static void add_condition(const struct subject *subject, struct selection *selection, value_id condition,
                          origin_set origin)
{
    dependence_set dependences = depends_on(subject->facts, condition);
    if (!(dependences & IN_CTA))
        return;
    selection->inputs |= subject->inputs.feeding[condition];
    selection->dependences |= dependences;
    selection->origin |= origin;
}

struct selection selection_of(const struct subject *subject, const struct outcome *outcome, const struct op *op)
{
    const struct kernel *kernel = subject->kernel;
    struct selection selection = {0};
    if (!op)
        return selection;
    add_condition(subject, &selection, op->guard,
                  depends_on(subject->facts, op->guard) & DEPENDS_ON_MEMORY ? FROM_DATA : 0);
    struct ids controllers = all_controllers(kernel, op->block);
    vec_each (block, &controllers)
        add_condition(subject, &selection, kernel->blocks[*block].selector,
                      outcome ? outcome->branch_origins[*block] : 0);
    return selection;
}

/* Whether it is the thread's place in the grid: its index in the block, plus a fixed multiple of the block's. */
static bool is_place_in_grid(const struct facts *facts, value_id id)
{
    struct linear form = linear_form(facts->kernel, id);
    bool counts_blocks = false;
    for (uint32_t i = 0; i < form.count; i++) {
        dependence_set term = depends_on(facts, form.terms[i].value);
        if (term & HOST_DECIDED || form.terms[i].factor < 0)
            return false;
        counts_blocks |= term & DEPENDS_ON_CTAID && !(term & IN_CTA);
    }
    return counts_blocks;
}

/* A test that any thread of the block can pass, whichever it is. */
static bool admits_any_thread(const struct facts *facts, value_id id)
{
    const struct value *test = kernel_value(facts->kernel, id);
    if (test->kind == VALUE_FLOAT_LT)
        return (depends_on(facts, id) & DEPENDS_ON_MEMORY) != 0;
    for (unsigned side = 0; side < 2 && (test->kind == VALUE_LT_U || test->kind == VALUE_LT_S); side++)
        if (!(depends_on(facts, test->args[!side]) & (IN_CTA | DEPENDS_ON_CTAID)) &&
            is_place_in_grid(facts, test->args[side]))
            return true;
    return false;
}

static void add_limits(const struct subject *subject, struct selection *limits, value_id condition)
{
    struct walk walk;
    walk_start(&walk, condition);
    walk_each (id, &walk) {
        const struct value *value = kernel_value(subject->kernel, id);
        if (value->bits == 1 && (value->kind == VALUE_AND || value->kind == VALUE_OR || value->kind == VALUE_XOR))
            walk_add_all(&walk, value_inputs(&subject->kernel->values, id));
        else if (!admits_any_thread(subject->facts, id))
            add_condition(subject, limits, id, 0);
    }
    if (walk.truncated)
        add_condition(subject, limits, condition, 0);
}

struct selection limits_of(const struct subject *subject, const struct op *op)
{
    struct selection limits = {0};
    add_limits(subject, &limits, op->guard);
    struct ids controllers = all_controllers(subject->kernel, op->block);
    vec_each (block, &controllers)
        add_limits(subject, &limits, subject->kernel->blocks[*block].selector);
    return limits;
}

bool may_be_skipped_apart(const struct subject *subject, const struct op *op, const struct op *other)
{
    const struct kernel *kernel = subject->kernel;
    if (!(op_dependences(&subject->facts->dependences, op) & STEERABLE))
        return false;
    /* The branches below the block that dominates both are those that only `op` hangs on. */
    for (block_id block = op->block; !dominates(&kernel->dominators, block, other->block);
         block = kernel->dominators.tree.parent[block])
        vec_each (branch, &kernel->controllers[block])
            if (depends_on(subject->facts, kernel->blocks[*branch].selector) & STEERABLE)
                return true;
    return (depends_on(subject->facts, op->guard) & STEERABLE) != 0;
}

input_set inputs_of_trips(const struct subject *subject, const struct loop *loop)
{
    input_set set = 0;
    vec_each (controller, &subject->kernel->controllers[loop->header])
        set |= subject->inputs.feeding[subject->kernel->blocks[*controller].selector];
    return set;
}

input_set inputs_of_exits(const struct subject *subject, const struct loop *loop)
{
    input_set set = 0;
    vec_each (controller, &subject->kernel->controllers[loop->header])
        if (loop_contains(loop, *controller))
            set |= subject->inputs.feeding[subject->kernel->blocks[*controller].selector];
    return set & free_numbers(&subject->inputs);
}

input_set clamping_inputs(const struct subject *subject, const struct access *access)
{
    value_id choice = choice_by_host(subject->facts, access);
    return choice && gathers_bystanders(subject->facts, access, choice) ? subject->inputs.feeding[choice] : 0;
}

input_set placing_inputs(const struct subject *subject, const struct fault *fault)
{
    const struct access *accesses[] = {fault->access, other_access(fault)};
    const input_set *feeding = subject->inputs.feeding;
    input_set set = 0;
    for (size_t i = 0; i < COUNT_OF(accesses) && accesses[i]; i++)
        set |= feeding[accesses[i]->address] | feeding[accesses[i]->extent];
    /* A bound that leaves no thread to spare hides a merge's race, and does not mend it. */
    for (size_t i = 0; i < COUNT_OF(accesses) && accesses[i] && !is_across_ctas(fault); i++)
        set &= ~clamping_inputs(subject, accesses[i]);
    return set;
}

static void add_exits(const struct kernel *kernel, const struct loop *loop, struct walk *walk)
{
    vec_each (controller, &kernel->controllers[loop->header])
        if (loop_contains(loop, *controller))
            walk_add(walk, kernel->blocks[*controller].selector);
}

input_set inputs_of_idle_loops(const struct subject *subject, const struct access *access)
{
    const struct kernel *kernel = subject->kernel;
    const struct loop *outermost = NULL; /* of those that move it */
    struct walk walk;
    walk_start(&walk, access->address);
    walk_each (id, &walk) {
        const struct loop *loop = carrying_loop(kernel, id);
        if (value_op(kernel, id))
            return 0;
        if (loop && loop_contains(loop, access->op->block)) {
            outermost = outermost && loop_contains(outermost, loop->header) ? outermost : loop;
            add_exits(kernel, loop, &walk);
        }
        walk_add_all(&walk, value_inputs(&kernel->values, id));
    }
    input_set idle = 0, moving = 0;
    for (const struct loop *loop = block_loop(kernel, access->op->block); loop && !walk.truncated; loop = loop->parent)
        *(outermost && loop_contains(outermost, loop->header) ? &moving : &idle) |= inputs_of_exits(subject, loop);
    return idle & ~moving;
}

input_set bounding_inputs(const struct subject *subject, const struct access *access)
{
    const struct kernel *kernel = subject->kernel;
    const input_set *feeding = subject->inputs.feeding;
    input_set trips = 0;
    bool moves = kernel_value(kernel, access->address)->anchor;
    for (const struct loop *loop = block_loop(kernel, access->op->block); loop && moves; loop = loop->parent)
        trips |= inputs_of_trips(subject, loop);
    trips &= ~inputs_of_idle_loops(subject, access);
    return (feeding[access->address] | feeding[access->extent] | limits_of(subject, access->op).inputs | trips) &
           free_numbers(&subject->inputs);
}

bool is_bounded_by_host(const struct subject *subject, const struct access *access)
{
    dependence_set bounds = index_dependences(subject->facts, access) | limits_of(subject, access->op).dependences;
    return bounds & DEPENDS_ON_MEMORY || (bounds & DEPENDS_ON_PARAMETER && bounding_inputs(subject, access));
}

bool follows_trip_count(const struct subject *subject, const struct fault *fault)
{
    const input_set *feeding = subject->inputs.feeding;
    input_set later_only = feeding[fault->access->address] & ~feeding[fault->race.other_access->address];
    const struct loop *loop = block_loop(subject->kernel, fault->other->block);
    for (; !loop_contains(loop, fault->op->block); loop = loop->parent)
        if (traits_of(subject, loop)->synchronises && inputs_of_trips(subject, loop) & later_only)
            return true;
    return false;
}

input_set inputs_of_early_exits(const struct subject *subject, const struct outcome *outcome)
{
    input_set set = 0;
    vec_each (fault, &outcome->faults)
        if (fault->kind == FAULT_BARRIER_AFTER_EXIT && parting_branch(fault) != NO_NODE)
            set |= subject->inputs.feeding[subject->kernel->blocks[parting_branch(fault)].selector];
    return set;
}

bool has_run_line_of(const struct kernel *kernel, const struct outcome *outcome, const struct op *op)
{
    if (outcome->coverage.ops[op_id(kernel, op)])
        return true;
    vec_each (copy, &kernel->ops)
        if (outcome->coverage.ops[op_id(kernel, copy)] && copy->effect == op->effect &&
            on_one_line(kernel->module, copy->site->insn, op->site->insn))
            return true;
    return false;
}

input_set delicate_inputs(const struct subject *subject, const struct fault *fault)
{
    input_set placing = is_plain_race(fault) ? placing_inputs(subject, fault) & free_numbers(&subject->inputs) : 0;
    bool is_delicate = fault->kind == FAULT_GLOBAL_RACE || __builtin_popcountll(placing) > 1;
    return placing && (is_delicate || is_between_writes(fault)) ? placing : 0;
}
