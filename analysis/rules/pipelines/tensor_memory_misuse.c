/* Blackwell tensor memory that is read too early, never freed, or allocated too late. */
#include "analysis/ir/control.h"
#include "analysis/rules/breaches.h"
#include "analysis/rules/witness.h"

#include <inttypes.h>

static const char FREE_ON_EVERY_WAY[] = "run tcgen05.dealloc on every way out of the kernel";

static bool is_decided_before(const struct kernel *kernel, value_id selector, block_id block)
{
    for (block_id earlier = 0; earlier < block; earlier++)
        if (kernel->blocks[earlier].selector == selector)
            return true;
    return false;
}

static void report_early_return(struct lint *lint, block_id block)
{
    struct diagnostic *diagnostic =
        lint_report(lint, block_branch(lint->kernel, block), "a block that leaves here keeps its tensor memory");
    vec_each (op, &lint->kernel->ops)
        if (op_opcode(op) == OP_TCGEN05_ALLOC && op->block <= block && !diagnostic->related.count)
            lint_relate(lint, diagnostic, op->site, ROLE_OTHER, "it is allocated here");
    diagnostic->help = FREE_ON_EVERY_WAY;
}

/* No sample aims for an early return, so dataflow looks for one that the whole block takes between the two. */
static void check_early_returns(struct lint *lint)
{
    const struct kernel *kernel = lint->kernel;
    const bool *allocated = reached_from(kernel, OP_TCGEN05_ALLOC, kernel->cfg.successors);
    const bool *freed = reached_from(kernel, OP_TCGEN05_DEALLOC, kernel->cfg.successors);
    const bool *will_free = reached_from(kernel, OP_TCGEN05_DEALLOC, kernel->cfg.predecessors);
    for (block_id block = 0; block < kernel->cfg.count; block++) {
        value_id selector = kernel->blocks[block].selector;
        dependence_set choice = depends_on(lint->facts, selector);
        if (!allocated[block] || freed[block] || !will_free[block] || !(choice & STEERABLE) ||
            uniformity_of(choice | lint->facts->dependences.of_block[block]) > UNIFORM_IN_BLOCK)
            continue;
        vec_each (next, &kernel->cfg.successors[block]) {
            if (!will_free[*next] && !kernel->blocks[*next].doomed && !is_decided_before(kernel, selector, block)) {
                report_early_return(lint, block);
                return;
            }
        }
    }
}

/* How to tell of each kind of access, as the later of two and as the earlier. */
static const struct access_text {
    enum opcode opcode;
    const char *done, *noun, *doing, *wait;
} texts[] = {
    {OP_TCGEN05_LD, "read", "load", "reading",
     "put tcgen05.wait::ld after the load, and signal to other threads only then"},
    {OP_TCGEN05_ST, "written", "store", "writing",
     "put tcgen05.wait::st after the store, and signal to other threads only then"},
    {OP_TCGEN05_CP, "copied to", "copy", "writing", "commit the copy to an mbarrier, and wait on that first"},
    {OP_TCGEN05_DEALLOC, "freed"},
    {OP_TCGEN05_MMA, "used by a product", "product", "using",
     "commit the product to an mbarrier, and wait on that first"},
};

static const struct access_text *text_of(const struct op *op)
{
    const struct access_text *text = texts;
    while (text->opcode != op_opcode(op) && text->opcode != OP_TCGEN05_MMA)
        text++;
    return text;
}

/* One for each pair of kinds: the others are mostly the same fault in unrolled code. */
static void report_races(struct lint *lint, enum fault_kind kind)
{
    bool is_told[COUNT_OF(texts)][COUNT_OF(texts)] = {0};
    convictions_each (conviction, lint, kind) {
        const struct fault *fault = &conviction->fault;
        const struct access_text *later = text_of(fault->op), *earlier = text_of(fault->other);
        if (is_told[later - texts][earlier - texts])
            continue;
        is_told[later - texts][earlier - texts] = is_told[earlier - texts][later - texts] = true;
        bool lacks_signal = kind == FAULT_TENSOR_RACE && fault->other->effect == EFFECT_TENSOR_MEMORY;
        struct diagnostic *diagnostic =
            lint_report(lint, fault->op->site, "tensor memory is %s while a %s may still be %s it", later->done,
                        earlier->noun, later->opcode == OP_TCGEN05_LD ? "writing" : earlier->doing);
        lint_relate(lint, diagnostic, fault->other->site, ROLE_ACCESS, "the %s is issued here", earlier->noun);
        add_witness(lint, diagnostic, conviction,
                    "%s comes to column %" PRId64 " with nothing to say that the %s of %s is over",
                    thread_name(lint, conviction, fault->thread), fault->offset, earlier->noun,
                    thread_name(lint, conviction, fault->other_thread));
        /* The signal does follow the access, which is short, so this mostly works. */
        if (kind == FAULT_TENSOR_WAIT_MISSING)
            diagnostic->level = LEVEL_WARNING;
        diagnostic->help =
            lacks_signal ? "wait on a barrier or an mbarrier that the other warp arrives on after its tcgen05.wait"
                         : earlier->wait;
    }
}

static void check(struct lint *lint)
{
    bool is_leaked = false;
    report_breaches(lint);
    report_races(lint, FAULT_TENSOR_RACE);
    report_races(lint, FAULT_TENSOR_WAIT_MISSING);
    convictions_each (conviction, lint, FAULT_TENSOR_NOT_FREED) {
        const struct fault *fault = &conviction->fault;
        struct diagnostic *diagnostic =
            lint_report(lint, fault->op->site, "the kernel can end without freeing this tensor memory");
        add_witness(lint, diagnostic, conviction, "the block ends with %" PRId64 " columns that %s allocated",
                    fault->count.found, thread_name(lint, conviction, fault->thread));
        diagnostic->help = FREE_ON_EVERY_WAY;
        is_leaked = true;
    }
    if (!is_leaked && lint->kernel->uses[OP_TCGEN05_ALLOC])
        check_early_returns(lint);
}

const struct rule rule_tensor_memory_misuse = {
    .id = "tensor-memory-misuse",
    .group = RULES_PIPELINES,
    .level = LEVEL_ERROR,
    .summary = "Tensor memory is used before the last work on it is complete, outside its allocation, or is allocated "
               "or freed wrongly.",
    .why = "`tcgen05.mma` completes only through `tcgen05.commit` and a wait on that mbarrier, and a load or store "
           "only through its `tcgen05.wait`. A block has 512 columns, which it allocates in powers of two while it has "
           "the permit, and frees once before it ends.",
    .silent_on = "Register dependences on `tcgen05.ld`, which the hardware honours; products that one thread issues in "
                 "turn; other columns than those in use.",
    .bad = "tcgen05.commit.cta_group::1.mbarrier::arrive::one.b64 [done];\n"
           "tcgen05.ld.sync.aligned.32x32b.x1.b32 {%v}, [%tmem];",
    .fixed = "tcgen05.commit.cta_group::1.mbarrier::arrive::one.b64 [done];\n"
             "WAIT: mbarrier.try_wait.parity.shared.b64 %p, [done], 0;\n"
             "@!%p bra WAIT;\n"
             "tcgen05.ld.sync.aligned.32x32b.x1.b32 {%v}, [%tmem];",
    .check = check,
};
