/*
 * A function as the analyses see it: its calls inlined, in SSA form.
 *
 * Computation has become values (values.h), which float: each is available from its anchor on, wherever it was written.
 * What remains in the blocks is phis, ops (the instructions with an effect) and the choice of a successor. Registers,
 * `.param` variables and most stack slots are gone, and a guarded write is a select.
 */
#ifndef PTXLINT_ANALYSIS_IR_KERNEL_H
#define PTXLINT_ANALYSIS_IR_KERNEL_H

#include "analysis/ir/dominators.h"
#include "analysis/ir/loops.h"
#include "analysis/ir/site.h"
#include "analysis/ir/values.h"
#include "analysis/launch/launch.h"

/* Blocks are numbered by the layout of loops.h, and block 0 is the entry. */
typedef uint32_t block_id;

struct range {
    uint32_t first, count;
};

/* One inlined copy of a function. */
struct call_frame {
    const struct function *function;
    const struct call_frame *parent;
    const struct site *call; /* NULL for the kernel itself */
    uint32_t id, depth;
    uint32_t first_register; /* among the kernel's variables */
};

struct block {
    const struct call_frame *frame;
    const struct call_frame *callee; /* the frame that its last instruction enters, or NULL */
    struct range sites;
    struct range phis; /* values */
    struct range ops;
    value_id selector; /* which successor is taken, the last standing for any larger number; NO_VALUE with only one */
    bool returns;      /* it is the empty block at the end of its frame */
    bool traps;
    bool doomed; /* every path from it traps: a failed assertion, which the analyses take not to happen */
};

/* A variable in memory. A stack frame is one object for each inlined copy of its function. */
struct object {
    const struct variable *variable;
    uint32_t param_index; /* NO_NODE unless it is a parameter of the kernel */
};

struct op {
    const struct site *site;
    const struct mnemonic *mnemonic;
    enum effect effect; /* UNKNOWN too for a call that was not inlined and for an instruction that lacks operands */
    block_id block;
    value_id guard;         /* TRUE_VALUE without one */
    struct range results;   /* values, one for each element of the destination, sinks included */
    struct ids inputs;      /* every value that it reads, the guard aside */
    struct range *operands; /* the inputs of each operand as written; none for a destination */
    uint32_t operand_count;
};

struct kernel {
    struct arena *arena;
    const struct module *module;
    const struct function *function;
    const char *refusal; /* if set, the kernel is past a limit, and nothing below can be used */
    unsigned address_bits;

    VEC(struct call_frame *) frames;
    uint32_t register_count;
    VEC(struct site) sites; /* every instruction of every frame */
    struct block *blocks;
    struct graph cfg; /* successors are in the order of `struct basic_block` */
    struct loop_nest loops;
    struct dominators dominators;
    const struct ids *frontiers;

    /* These two ignore doomed blocks. Their graph has one more node, `cfg.count`, which stands for having left. */
    struct dominators post_dominators;
    const struct ids *controllers; /* the blocks whose branch directly decides whether a block runs */

    VEC(struct object) objects;
    struct values values;
    VEC(struct op) ops; /* an op comes after all that dominate it */
    bool uses[OPCODE_COUNT];
};

/* Asks which value an instruction leaves in a register, or finds there. */
struct watch {
    const struct insn *insn;
    uint32_t reg;
    value_id value;
};

/* `watch` may be NULL. */
const struct kernel *kernel_build(struct arena *arena, const struct module *module, const struct function *function,
                                  struct watch *watch);

/* The register behind the `variable` of a value, or NULL if that is a stack or parameter slot. */
const struct reg *kernel_register(const struct kernel *kernel, uint32_t variable);

static inline const struct value *kernel_value(const struct kernel *kernel, value_id id)
{
    return value_at(&kernel->values, id);
}

static inline const struct site *value_site(const struct kernel *kernel, value_id id)
{
    return &kernel->sites.items[kernel_value(kernel, id)->site];
}

/* The op that a value is a result of, or NULL. */
static inline const struct op *value_op(const struct kernel *kernel, value_id id)
{
    const struct value *value = kernel_value(kernel, id);
    return value->kind == VALUE_RESULT ? &kernel->ops.items[value->result.op] : NULL;
}

/* The block from which a value is available. It changes from trip to trip only in the loops around that block. */
block_id value_block(const struct kernel *kernel, value_id id);

static inline uint32_t op_id(const struct kernel *kernel, const struct op *op)
{
    return (uint32_t)(op - kernel->ops.items);
}

static inline enum opcode op_opcode(const struct op *op)
{
    return op->mnemonic->opcode;
}

/* The values of an operand, counted as written. An address in brackets is one value. */
static inline struct ids op_elements(const struct op *op, uint32_t operand)
{
    if (operand >= op->operand_count)
        return (struct ids){0};
    return (struct ids){op->inputs.items + op->operands[operand].first, op->operands[operand].count};
}

/* The first of them, or NO_VALUE. */
static inline value_id op_operand(const struct op *op, uint32_t operand)
{
    struct ids elements = op_elements(op, operand);
    return elements.count ? elements.items[0] : NO_VALUE;
}

enum { WARPGROUP_WARPS = 4 };

/* Who must run the op together. A warp or warpgroup is bound only by `.aligned`, or `.sync` in its absence. */
enum group op_group(const struct op *op);

struct op_span {
    const struct op *items;
    uint32_t count;
};

static inline struct op_span block_ops(const struct kernel *kernel, block_id block)
{
    struct range ops = kernel->blocks[block].ops;
    return (struct op_span){ops.count ? &kernel->ops.items[ops.first] : NULL, ops.count};
}

/* The branch of a block that has a selector. */
static inline const struct site *block_branch(const struct kernel *kernel, block_id block)
{
    struct range sites = kernel->blocks[block].sites;
    return &kernel->sites.items[sites.first + sites.count - 1];
}

static inline const struct loop *block_loop(const struct kernel *kernel, block_id block)
{
    return kernel->loops.innermost[block];
}

/* Where the arms of a block's branch meet again: `cfg.count` if only by leaving, NO_NODE for a doomed block. */
static inline block_id block_join(const struct kernel *kernel, block_id block)
{
    return kernel->post_dominators.tree.parent[block];
}

#endif
