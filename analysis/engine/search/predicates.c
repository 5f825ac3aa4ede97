#include "analysis/engine/search/predicates.h"

#include "analysis/engine/search/guards.h"
#include "analysis/facts/alignment.h"
#include "analysis/facts/indices.h"
#include "analysis/facts/merges.h"
#include "analysis/ir/control.h"
#include "analysis/ir/walk.h"

/* `bins[x]++` is meant for indices that repeat. `y[rows[i]] += v` is as often meant for a permutation. */
static bool expects_repeats(const struct facts *facts, const struct fault *fault)
{
    if (fault->kind == FAULT_SHARED_RACE && updated_load(facts, fault->access) == fault->other)
        return true;
    return is_plain_race(fault) && reduced_load(facts, fault->access) == fault->other;
}

/* Of two accesses, one is at a loaded index. If the other fills a range, any index but the thread's own races. */
static bool meets_fill(const struct fault *fault)
{
    if (fault->origin & FROM_DATA)
        return fault->race.other_access->kind == ACCESS_WRITE;
    return fault->access->kind == ACCESS_WRITE && fault->race.other_access->kind == ACCESS_READ;
}

/* A word that each block loads for itself is one input, so the run has given all blocks the same. */
static bool is_placed_by_own_word(const struct subject *subject, const struct run *run, const struct fault *fault)
{
    input_set words = placing_inputs(subject, fault) & subject->inputs.loaded_by_cta;
    if (!words || !run->trial.assignment.spans_ctas || volume(run->trial.shape.cluster) > 1)
        return words != 0;
    /* Blocks that lie along x do all get the same from `starts[blockIdx.y]`. */
    for (input_set rest = words; rest; rest &= rest - 1) {
        value_id word = subject->inputs.items[__builtin_ctzll(rest)].value;
        if (!(idle_axes(&subject->agenda.grid, word) >> run->trial.assignment.axis & 1))
            return true;
    }
    return false;
}

bool meets_at_loaded_index(const struct subject *subject, const struct run *run, const struct fault *fault)
{
    const struct facts *facts = subject->facts;
    if (!is_race(fault) || (either_origin(fault) & FROM_DATA && is_placed_by_ticket(facts, fault->access) &&
                            is_placed_by_ticket(facts, fault->race.other_access)))
        return false;
    if (fault->race.across_ctas && is_placed_by_own_word(subject, run, fault))
        return true;
    if (!(either_origin(fault) & FROM_DATA) || expects_repeats(facts, fault))
        return false;
    if (either_origin(fault) & FROM_STAND_IN)
        return true;
    if (!(fault->origin & fault->race.other_origin & FROM_DATA))
        return fault->kind == FAULT_GLOBAL_RACE && !meets_fill(fault);
    if (fault->kind == FAULT_GLOBAL_RACE && is_within_one_access(fault))
        return count_values_in_cta(facts, fault->access->address) >= volume(run->trial.shape.cta);
    return fault->race.across_ctas || loop_between(subject->kernel, fault) ||
           !share_their_unknowns(facts, fault->access, fault->race.other_access);
}

bool is_let_in_by_data(const struct subject *subject, const struct run *run, const struct fault *fault)
{
    if (!is_race(fault) || fault->race.harm <= HARM_REWRITE)
        return false;
    /* Data may pick the tiles that go through a ring, but not which of them meet in one stage. */
    if (fault->access->queue == QUEUE_MBARRIER && loop_between(subject->kernel, fault))
        return false;
    return selection_of(subject, &run->outcome, fault->op).origin &
           selection_of(subject, &run->outcome, fault->other).origin &
           (is_between_writes(fault) ? FROM_DATA | FROM_STAND_IN : FROM_STAND_IN);
}

bool stores_unknown_values(const struct subject *subject, const struct run *run, const struct fault *fault)
{
    return is_race(fault) && run->outcome.is_confirmed && fault->race.harm == HARM_UNKNOWN &&
           is_within_one_access(fault) && fault->access->kind == ACCESS_WRITE &&
           (fault->origin || (fault->access->footprint != FOOTPRINT_TILE && !merge_behind(subject->facts, fault).load));
}

bool splits_tile_loop(const struct subject *subject, const struct run *run, const struct fault *fault)
{
    (void)run;
    return family_of(fault) == FAMILY_DIVERGENCE && fault->op && fault->origin & FROM_INPUT &&
           is_in_tile_loop(subject->facts, fault->op);
}

/* Whether a size of 0 has skipped a loop between two blocks, and its barriers with it. */
static bool skips_empty_loop(const struct subject *subject, const struct run *run, block_id after, block_id before)
{
    input_set empty = 0;
    for (uint32_t i = 0; i < subject->inputs.count; i++)
        empty |= run->trial.assignment.values[i] <= 0 ? input_bit(i) : 0;
    empty &= ~subject->inputs.loaded_by_cta; /* one block's row may well be empty */
    vec_each (loop, &subject->kernel->loops)
        if (loop->header > after && loop->header < before && traits_of(subject, loop)->synchronises &&
            !run->outcome.coverage.blocks[loop->header] &&
            inputs_of_trips(subject, loop) & empty & free_numbers(&subject->inputs))
            return true;
    return false;
}

/* Whether just two guessed numbers decide a branch, which are equal in this run, and a loop goes by both of them. */
static bool tests_empty_range(const struct subject *subject, const struct run *run, block_id branch)
{
    const struct kernel *kernel = subject->kernel;
    input_set bounds = subject->inputs.feeding[kernel->blocks[branch].selector];
    if (__builtin_popcountll(bounds) != 2 || bounds & ~free_numbers(&subject->inputs))
        return false;
    int begin = __builtin_ctzll(bounds), end = __builtin_ctzll(bounds & (bounds - 1));
    if (run->trial.assignment.values[begin] != run->trial.assignment.values[end])
        return false;
    vec_each (loop, &kernel->loops) {
        struct walk walk;
        walk_start(&walk, NO_VALUE);
        vec_each (controller, &kernel->controllers[loop->header])
            if (loop_contains(loop, *controller))
                walk_add(&walk, kernel->blocks[*controller].selector);
        walk_each (id, &walk)
            walk_add_all(&walk, value_inputs(&kernel->values, id));
        if (walk_has(&walk, subject->inputs.items[begin].value) && walk_has(&walk, subject->inputs.items[end].value))
            return true;
    }
    return false;
}

/* Whether a branch on `begin == end` has left out the barriers between the two accesses, along with all the work. */
static bool skips_empty_range(const struct subject *subject, const struct run *run, const struct fault *fault)
{
    const struct kernel *kernel = subject->kernel;
    for (const struct op *op = fault->other; op < fault->op; op++) {
        if (op->effect != EFFECT_BARRIER || run->outcome.coverage.ops[op_id(kernel, op)])
            continue;
        struct ids controllers = all_controllers(kernel, op->block);
        vec_each (block, &controllers)
            if (tests_empty_range(subject, run, *block))
                return true;
    }
    return false;
}

bool skips_all_work(const struct subject *subject, const struct run *run, const struct fault *fault)
{
    if (!is_race(fault))
        return fault->kind == FAULT_MBARRIER_NOT_READY && !fault->other &&
               skips_empty_loop(subject, run, 0, fault->op->block);
    const struct loop *around = loop_between(subject->kernel, fault);
    if (!around)
        return skips_empty_loop(subject, run, fault->other->block, fault->op->block) ||
               skips_empty_range(subject, run, fault);
    return skips_empty_loop(subject, run, fault->other->block, around->last + 1) ||
           skips_empty_loop(subject, run, around->header, fault->op->block);
}

/* Whether no thread can run `op` before the first runs `first`. */
static bool comes_only_after(const struct facts *facts, const struct op *op, const struct op *first)
{
    const struct kernel *kernel = facts->kernel;
    const struct loop *outermost = block_loop(kernel, op->block);
    while (outermost && outermost->parent)
        outermost = outermost->parent;
    bool shares_loop = outermost && loop_contains(outermost, first->block);
    return op > first && (dominates(&kernel->dominators, first->block, op->block) ||
                          (!shares_loop && !(facts->dependences.of_block[first->block] & IN_CTA)));
}

static bool is_placed_by_host(const struct subject *subject, const struct access *access)
{
    struct selection limits = limits_of(subject, access->op);
    input_set inputs =
        subject->inputs.feeding[access->address] | subject->inputs.feeding[access->extent] | limits.inputs;
    return inputs & (free_numbers(&subject->inputs) | input_bit(DATA_INPUT));
}

/* With other inputs, some store may reach bytes that it did not reach here. More trips are left to the retests. */
static bool host_decides_stores(const struct subject *subject, const struct outcome *outcome, const struct fault *fault)
{
    const struct region *region = region_of_root(&subject->layout, fault->root);
    vec_each (access, &subject->facts->accesses) {
        const struct region *written = region_of_root(&subject->layout, access->root);
        if (access->kind != ACCESS_WRITE || !may_be_shared(access) || (written && written != region) ||
            updated_load(subject->facts, access) ||
            (fault->undefined.is_first_visit && comes_only_after(subject->facts, access->op, fault->op)))
            continue;
        bool was_made = outcome->coverage.ops[op_id(subject->kernel, access->op)];
        /* A copy that unrolling has left over is one more trip. */
        if (!was_made && has_run_line_of(subject->kernel, outcome, access->op))
            continue;
        if (is_placed_by_host(subject, access) || (!was_made && may_be_skipped_apart(subject, access->op, fault->op)))
            return true;
    }
    return false;
}

bool strays_by_host(const struct subject *subject, const struct run *run, const struct fault *fault)
{
    if (fault->kind == FAULT_MISALIGNED)
        return fault->origin && host_decides_alignment(subject->facts, fault->access);
    if (fault->kind == FAULT_OUT_OF_BOUNDS)
        return fault->origin || is_bounded_by_host(subject, fault->access);
    if (fault->kind != FAULT_UNWRITTEN)
        return false;
    if (fault->approximation & EARLY_EXIT)
        return fault->origin ||
               bounding_inputs(subject, fault->access) & ~inputs_of_early_exits(subject, &run->outcome);
    /* A counter, or a bin that data picks, must be cleared whichever threads the host lets at it. */
    bool is_counter = fault->access->kind == ACCESS_ATOMIC &&
                      (fault->origin & FROM_DATA || !depends_on(subject->facts, fault->access->address));
    return (!is_counter && (fault->origin || limits_of(subject, fault->op).inputs &
                                                 (free_numbers(&subject->inputs) | input_bit(DATA_INPUT)))) ||
           host_decides_stores(subject, &run->outcome, fault);
}

/* By block: whether a thread can come from there to the op. */
static const bool *blocks_before(const struct kernel *kernel, const struct op *op)
{
    bool *marked = arena_array(kernel->arena, bool, kernel->cfg.count);
    marked[op->block] = true;
    return spread_along(kernel, kernel->cfg.predecessors, marked);
}

static input_set inputs_of_loops_around(const struct subject *subject, const struct op *op)
{
    input_set inputs = 0;
    for (const struct loop *loop = block_loop(subject->kernel, op->block); loop; loop = loop->parent)
        inputs |= inputs_of_exits(subject, loop);
    return inputs;
}

/* A producer and a consumer may count their trips from two numbers that only the host knows to agree. */
static bool trips_may_be_unrelated(const struct subject *subject, const struct fault *fault)
{
    const struct op *arrival = fault->count.last_arrival ? fault->count.last_arrival : fault->op;
    const bool *of_waiter = blocks_before(subject->kernel, fault->op),
               *of_partner = blocks_before(subject->kernel, arrival);
    input_set all = 0, waiting = 0, arriving = 0;
    vec_each (loop, &subject->kernel->loops) {
        input_set bounds = traits_of(subject, loop)->synchronises ? inputs_of_exits(subject, loop) : 0;
        all |= bounds;
        waiting |= of_waiter[loop->header] ? bounds : 0;
        arriving |= of_partner[loop->header] ? bounds : 0;
    }
    /* Lengths that are differences of loaded offsets may even be negative in a sample. */
    if (__builtin_popcountll(all & subject->inputs.loaded) > 1)
        return true;
    if (arrival != fault->op && all && !(all & ~inputs_of_loops_around(subject, fault->op)) &&
        !(all & ~inputs_of_loops_around(subject, arrival)))
        return false;
    bool has_two_sides = !of_waiter[arrival->block] && !of_partner[fault->op->block];
    return __builtin_popcountll(all) > 1 && (!has_two_sides || (waiting & ~arriving && arriving & ~waiting));
}

/* A scheduler that deals out tiles by several numbers counts on the host to give a cluster's blocks equal shares. */
static bool shares_may_be_unequal(const struct subject *subject, const struct fault *fault)
{
    return fault->count.uneven_loop && __builtin_popcountll(inputs_of_exits(subject, fault->count.uneven_loop)) > 1;
}

/* Only the host knows that a count of bytes in one parameter agrees with a size in another. */
static bool counts_bytes_alike(const struct subject *subject, const struct op *expectation)
{
    const input_set *feeding = subject->inputs.feeding;
    input_set expected = 0, copied = 0;
    if (expectation)
        expected = feeding[op_operand(expectation, expectation->results.count ? 2 : 1)];
    vec_each (access, &subject->facts->accesses)
        copied |= feeding[access->extent];
    return expected && !(expected & ~copied);
}

/* A count that only says which roles take part is right, or the kernel's own fault, when all of them do. */
static bool counts_roles(const struct subject *subject, const struct run *run, const struct op *init)
{
    struct assignment none = {0}, own = run->trial.assignment;
    input_set switches = turn_switches_on(&subject->inputs, &none), feeding = 0;
    for (uint32_t i = 0; init && i < 2; i++)
        feeding |= subject->inputs.feeding[op_operand(init, i)];
    return feeding && !turn_switches_on(&subject->inputs, &own) &&
           (kernel_value(subject->kernel, op_operand(init, 1))->kind == VALUE_SELECT || !(feeding & ~switches));
}

bool hangs_by_host(const struct subject *subject, const struct run *run, const struct fault *fault)
{
    switch (fault->kind) {
    case FAULT_TOO_MANY_ARRIVALS:
    case FAULT_ARRIVALS_MISSING:
    case FAULT_PHASE_NEVER_COMES:
        return (fault->origin & FROM_INPUT && !counts_roles(subject, run, fault->other)) ||
               shares_may_be_unequal(subject, fault) ||
               (fault->count.partner_has_left && trips_may_be_unrelated(subject, fault));
    case FAULT_WAIT_OVERTAKEN: return fault->origin & FROM_INPUT || trips_may_be_unrelated(subject, fault);
    case FAULT_BYTES_MISSING: return fault->origin & FROM_INPUT && !counts_bytes_alike(subject, fault->other);
    case FAULT_TENSOR_WAIT_MISSING:
    case FAULT_TENSOR_RACE: return (fault->origin & (FROM_INPUT | FROM_DATA)) != 0;
    case FAULT_BREACH:
        return fault->origin & (FROM_INPUT | FROM_DATA) ||
               (fault->count.breach == BREACH_MBARRIER_OVERWRITTEN &&
                is_bounded_by_host(subject, op_access(subject->facts, fault->other)));
    case FAULT_MBARRIER_NOT_READY: return (fault->origin & FROM_DATA) != 0;
    default: return false;
    }
}
