#include "analysis/dump.h"

#include "analysis/facts/facts.h"

#include <inttypes.h>

static const char *const uniformity_names[] = {"grid", "block", "warp", "thread"};

static const char *const special_names[] = {
    "tid",
    "ntid",
    "ctaid",
    "nctaid",
    "clusterid",
    "nclusterid",
    "cluster_ctaid",
    "cluster_nctaid",
    "cluster_ctarank",
    "cluster_nctarank",
    "laneid",
    "warpid",
    "lanemask_eq",
    "lanemask_le",
    "lanemask_lt",
    "lanemask_ge",
    "lanemask_gt",
    "dynamic_smem_size",
    "reserved_smem_offset_1",
    "timer",
    "per_block",
    "per_grid",
};
_Static_assert(COUNT_OF(special_names) == SPECIAL_OTHER_GRID + 1, "every special register has a name");

struct printer {
    FILE *out;
    const struct kernel *kernel;
    const struct facts *facts;
    const struct lines *lines;
    bool shows_uniformity;
};

static uint32_t line_of(const struct printer *p, const struct site *site)
{
    return lines_position(p->lines, site->insn->offset).line;
}

static void print_value(const struct printer *p, value_id id)
{
    const struct value *value = kernel_value(p->kernel, id);
    switch (value->kind) {
    case VALUE_CONSTANT:
        fprintf(p->out, "%" PRId64,
                value->bits == 1 ? (int64_t)value->number : sign_extend(value->number, value->bits));
        break;
    case VALUE_UNDEFINED: fputs("undefined", p->out); break;
    case VALUE_EXTERNAL: fprintf(p->out, "external%u", value->variable); break;
    case VALUE_PARAM: fprintf(p->out, "param%u+%u", value->param.index, value->param.offset); break;
    case VALUE_ADDRESS: fprintf(p->out, "&%s", root_variable(p->kernel, id)->name); break;
    case VALUE_SPECIAL:
        fprintf(p->out, "%%%s", special_names[value->special.which]);
        if (value->special.which <= SPECIAL_CLUSTER_NCTAID)
            fprintf(p->out, ".%c", "xyzw"[value->special.component & 3]);
        break;
    default: fprintf(p->out, "v%u", id);
    }
}

static void print_values(const struct printer *p, struct ids values)
{
    vec_each (value, &values) {
        fputs(value == values.items ? " " : ", ", p->out);
        print_value(p, *value);
    }
}

static void end_line(const struct printer *p, dependence_set dependences)
{
    if (p->shows_uniformity)
        fprintf(p->out, "  [%s]", uniformity_names[uniformity_of(dependences)]);
    fputc('\n', p->out);
}

static void print_definition(const struct printer *p, value_id id)
{
    const struct value *value = kernel_value(p->kernel, id);
    const char *name = value->kind == VALUE_PHI ? "phi" : operations[value->kind].name;
    fprintf(p->out, "    v%u = %s.%u", id, name, value->bits);
    print_values(p, value_inputs(&p->kernel->values, id));
    end_line(p, depends_on(p->facts, id));
}

static void print_op(const struct printer *p, const struct op *op)
{
    fputs("    ", p->out);
    for (uint32_t i = 0; i < op->results.count; i++)
        fprintf(p->out, "v%u%s", op->results.first + i, i + 1 < op->results.count ? ", " : " = ");
    fputs(op->mnemonic->text, p->out);
    print_values(p, op->inputs);
    if (op->guard != TRUE_VALUE) {
        fputs(" if ", p->out);
        print_value(p, op->guard);
    }
    fprintf(p->out, "  (line %u)", line_of(p, op->site));
    end_line(p,
             op->results.count ? depends_on(p->facts, op->results.first) : op_dependences(&p->facts->dependences, op));
}

/* Prints the operations that come before `until`, and returns where it stopped. */
static value_id print_operations(const struct printer *p, value_id next, value_id until)
{
    for (; next < until; next++)
        if (value_is_operation(kernel_value(p->kernel, next)))
            print_definition(p, next);
    return next;
}

static void print_block(const struct printer *p, block_id id, value_id end)
{
    const struct block *block = &p->kernel->blocks[id];
    fprintf(p->out, "  b%u:%s", id, block->doomed ? "  (leads to a trap)" : "");
    end_line(p, p->facts->dependences.of_block[id]);

    value_id next = block->phis.first;
    for (; next < block->phis.first + block->phis.count; next++)
        print_definition(p, next);
    struct op_span ops = block_ops(p->kernel, id);
    vec_each (op, &ops) {
        next = print_operations(p, next, op->results.first);
        print_op(p, op);
    }
    print_operations(p, next, end);

    const struct ids *successors = &p->kernel->cfg.successors[id];
    fputs(successors->count ? "    goto" : block->traps ? "    trap" : "    exit", p->out);
    vec_each (successor, successors)
        fprintf(p->out, " b%u", *successor);
    if (block->selector) {
        fputs(" by ", p->out);
        print_value(p, block->selector);
    }
    end_line(p, depends_on(p->facts, block->selector));
}

/* Values are numbered in the preorder of the dominator tree, so in that order each is shown where it was first met. */
static void print_ssa(const struct printer *p)
{
    const struct ids *order = &p->kernel->dominators.tree.preorder;
    for (uint32_t i = 0; i < order->count; i++)
        print_block(p, order->items[i],
                    i + 1 < order->count ? p->kernel->blocks[order->items[i + 1]].phis.first : p->kernel->values.count);
}

static void print_intervals(const struct printer *p)
{
    const struct facts *facts = p->facts;
    vec_each (op, &p->kernel->ops) {
        const struct access *access = op_access(facts, op);
        if (op_is_block_barrier(op))
            fprintf(p->out, "  line %u: %s ends an interval\n", line_of(p, op->site), op->mnemonic->text);
        if (!access || access->kind == ACCESS_MBARRIER)
            continue;
        fprintf(p->out, "    line %u: %s", line_of(p, op->site), op->mnemonic->text);
        if (access->root) {
            fputs(" of ", p->out);
            print_value(p, access->root);
        }
        bool meets = meets_write(p->kernel, &facts->accesses, &facts->intervals, access);
        fputs(meets ? " shares an interval with a write\n" : " shares no interval with a write\n", p->out);
    }
}

/* Names hold only letters, digits and `_$%`, so they need no escapes. */
static void print_cfg(const struct printer *p)
{
    const struct kernel *kernel = p->kernel;
    fprintf(p->out, "digraph \"%s\" {\n  node [shape=box];\n", kernel->function->name);
    for (block_id id = 0; id < kernel->cfg.count; id++) {
        const struct block *block = &kernel->blocks[id];
        fprintf(p->out, "  b%u [label=\"b%u", id, id);
        if (block->frame->call)
            fprintf(p->out, " in %s", block->frame->function->name);
        if (block->sites.count)
            fprintf(p->out, "\\nlines %u to %u", line_of(p, &kernel->sites.items[block->sites.first]),
                    line_of(p, block_branch(kernel, id)));
        struct op_span ops = block_ops(kernel, id);
        vec_each (op, &ops)
            if (op->effect == EFFECT_BARRIER)
                fprintf(p->out, "\\n%s", op->mnemonic->text);
        fputs("\"];\n", p->out);
        vec_each (successor, &kernel->cfg.successors[id])
            fprintf(p->out, "  b%u -> b%u%s;\n", id, *successor, *successor <= id ? " [style=dashed]" : "");
    }
    fputs("}\n", p->out);
}

void dump_function(FILE *out, struct arena *arena, const struct module *module, const struct function *function,
                   const struct lines *lines, enum dump_kind kind)
{
    const struct kernel *kernel = kernel_build(arena, module, function, NULL);
    struct printer printer = {out, kernel, NULL, lines, kind == DUMP_UNIFORMITY};
    if (kind == DUMP_CFG) {
        print_cfg(&printer);
        return;
    }
    fprintf(out, "%s:\n", function->name);
    if (kernel->refusal) {
        fprintf(out, "  not analysed: %s\n", kernel->refusal);
        return;
    }
    struct facts facts = find_facts(kernel);
    printer.facts = &facts;
    if (kind == DUMP_INTERVALS)
        print_intervals(&printer);
    else
        print_ssa(&printer);
}

const char *describe_uniformity(struct arena *arena, const struct module *module, const struct function *function,
                                const struct insn *insn, uint32_t reg)
{
    static const char *const descriptions[] = {
        [UNIFORM_IN_GRID] = "the same in every thread of the grid",
        [UNIFORM_IN_BLOCK] = "the same in every thread of a block",
        [UNIFORM_IN_WARP] = "the same in every lane of a warp",
        [PER_THREAD] = "may differ between the lanes of a warp",
    };
    struct watch watch = {insn, reg, NO_VALUE};
    const struct kernel *kernel = kernel_build(arena, module, function, &watch);
    if (kernel->refusal || !watch.value)
        return NULL;
    struct facts facts = find_facts(kernel);
    return descriptions[uniformity_of(depends_on(&facts, watch.value))];
}
