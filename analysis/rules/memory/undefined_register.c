/* A register that nothing has written, whose value reaches an address, a branch or a store. */
#include "analysis/rules/check.h"
#include "analysis/rules/memory/undefined.h"

struct finder {
    struct lint *lint;
    struct undefined undefined;
    struct map reported; /* UNDEFINED values */
};

static void report(struct finder *finder, value_id source, const struct site *use, const char *what)
{
    struct lint *lint = finder->lint;
    if (!source || (*map_slot(lint->arena, &finder->reported, source))++)
        return;
    struct diagnostic *diagnostic = lint_report(lint, use, "%s comes from a register that has not been written", what);
    const struct reg *reg = kernel_register(lint->kernel, kernel_value(lint->kernel, source)->variable);
    lint_relate(lint, diagnostic, value_site(lint->kernel, source), ROLE_ORIGIN, "%s has no value here", reg->name);
    diagnostic->help = "write the register, or initialise the variable, on every path that uses it";
}

static value_id undefined_use(const struct finder *finder, value_id value, block_id block, value_id guard)
{
    value_id source = undefined_at(finder->lint->kernel, &finder->undefined, value, block, guard);
    return source || guard != TRUE_VALUE ? source
                                         : partly_written(finder->lint->kernel, &finder->undefined, value, block);
}

/*
 * A vector with some defined elements is a structure with padding, or with fields that nobody reads. A tile in shared
 * memory may likewise hold what a masked load left out.
 */
static value_id undefined_data(const struct finder *finder, const struct access *access)
{
    const struct op *op = access->op;
    value_id source = NO_VALUE;
    vec_each (element, &access->data) {
        source = access->space == SPACE_GLOBAL
                     ? undefined_use(finder, *element, op->block, op->guard)
                     : undefined_at(finder->lint->kernel, &finder->undefined, *element, op->block, op->guard);
        if (!source)
            break;
    }
    return source;
}

static void check(struct lint *lint)
{
    const struct kernel *kernel = lint->kernel;
    struct finder finder = {.lint = lint, .undefined = find_undefined(kernel)};
    if (!finder.undefined.sometimes)
        return;
    vec_each (access, &lint->facts->accesses) {
        const struct op *op = access->op;
        report(&finder, undefined_use(&finder, op->guard, op->block, TRUE_VALUE), op->site, "the guard");
        report(&finder, undefined_use(&finder, access->address, op->block, op->guard), op->site, "the address");
        if (access->space != SPACE_LOCAL && access->space != SPACE_PARAM)
            report(&finder, undefined_data(&finder, access), op->site, "the stored value");
    }
    for (block_id block = 0; block < kernel->cfg.count; block++) {
        value_id selector = kernel->blocks[block].selector;
        if (selector && !kernel->blocks[block].doomed)
            report(&finder, undefined_use(&finder, selector, block, TRUE_VALUE), block_branch(kernel, block),
                   "the branch's condition");
    }
}

const struct rule rule_undefined_register = {
    .id = "undefined-register",
    .group = RULES_MEMORY,
    .level = LEVEL_WARNING,
    .summary =
        "A register is read where no path has written it, and the value reaches an address, a branch or a store.",
    .why = "The register holds whatever was left in it, and the assembler may assume anything about it. In inline "
           "assembly the cause is usually a mistyped register, or a write under the opposite predicate.",
    .silent_on = "Complementary predicated writes; the undefined values that compilers merge in and never use; "
                 "padding in a vector store; registers that come from outside a bare listing.",
    .bad = "@%p ld.global.u32 %r1, [%rd1];\n"
           "@!%p st.global.u32 [%rd2], %r1;",
    .fixed = "@%p ld.global.u32 %r1, [%rd1];\n"
             "@%p st.global.u32 [%rd2], %r1;",
    .check = check,
};
