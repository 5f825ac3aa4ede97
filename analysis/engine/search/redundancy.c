#include "analysis/engine/search/redundancy.h"
#include "analysis/engine/run.h"

enum { MAX_BARRIERS_TRIED = 64 };

/* Global memory is shadowed only in part, so a barrier may be there for any of it that is written and revisited. */
static bool is_transparent(const struct facts *facts)
{
    vec_each (access, &facts->accesses) {
        alias_set written = facts->intervals.touches[access_id(facts, access)] & facts->intervals.written;
        if (access->queue != QUEUE_NONE || access->kind == ACCESS_MBARRIER || access->space == SPACE_GENERIC)
            return false;
        if (access->space == SPACE_SHARED ? depends_on(facts, access->address) & (DEPENDS_ON_MEMORY | DEPENDS_ON_OPAQUE)
                                          : access->space == SPACE_GLOBAL && access->kind != ACCESS_WRITE && written)
            return false;
    }
    return !facts->kernel->uses[OP_FENCE] && !facts->kernel->uses[OP_MEMBAR];
}

static bool is_clean(const struct subject *subject, const struct outcome *outcome)
{
    vec_each (fault, &outcome->faults)
        if (fault->kind != FAULT_UNWRITTEN)
            return false;
    for (uint32_t op = 0; op < subject->kernel->ops.count; op++)
        if (subject->agenda.checks[op] & CHECKS && !outcome->coverage.ops[op])
            return false;
    return !outcome->approximation && !outcome->gave_up;
}

/* The intervals cleared some reads on the strength of these very barriers. */
static struct subject with_all_reads_shadowed(const struct subject *original)
{
    const struct kernel *kernel = original->kernel;
    struct subject subject = *original;
    subject.agenda.checks = arena_copy(kernel->arena, original->agenda.checks, kernel->ops.count, sizeof(check_set));
    vec_each (access, &subject.facts->accesses)
        subject.agenda.checks[op_id(kernel, access->op)] |= access->space == SPACE_SHARED ? CHECK_RACES : 0;
    return subject;
}

/* A barrier in the source can be several in the kernel, by inlining or unrolling. They go or stay together. */
static void mark_copies(const struct kernel *kernel, const struct op *barrier, bool *marks, bool mark)
{
    const struct insn *insn = barrier->site->insn;
    vec_each (op, &kernel->ops) {
        const struct loc *a = &kernel->module->locs.items[insn->loc],
                         *b = &kernel->module->locs.items[op->site->insn->loc];
        if (op_is_block_barrier(op) &&
            (op->site->insn == insn || (a->line && a->line == b->line && a->file == b->file)))
            marks[op_id(kernel, op)] = mark;
    }
}

const bool *find_spare_barriers(const struct evidence *evidence, const struct ledger *ledger)
{
    const struct kernel *kernel = evidence->subject->kernel;
    if (!evidence->first_trial.program || evidence->convictions.count || count_in_state(ledger, STATE_OPEN) ||
        !kernel->function->is_entry || !is_transparent(evidence->subject->facts))
        return NULL;

    struct subject subject = with_all_reads_shadowed(evidence->subject);
    struct arena scratch = {0};
    struct trial trial = evidence->first_trial;
    bool *is_spare = arena_array(kernel->arena, bool, kernel->ops.count);
    trial.idle_barriers = is_spare;
    uint32_t tried = 0;
    for (uint32_t id = kernel->ops.count; id-- > 0 && tried < MAX_BARRIERS_TRIED;) {
        const struct op *op = &kernel->ops.items[id];
        if (!op_is_block_barrier(op) || op->results.count || is_spare[id] || kernel->blocks[op->block].doomed)
            continue;
        tried++;
        mark_copies(kernel, op, is_spare, true);
        struct outcome outcome = run_trial(&subject, &trial, &scratch);
        if (!is_clean(&subject, &outcome) || !outcome.coverage.ops[id])
            mark_copies(kernel, op, is_spare, false);
    }
    arena_free(&scratch);
    return is_spare;
}
