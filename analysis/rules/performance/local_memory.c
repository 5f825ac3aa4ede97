/* A thread's own array that cannot live in registers, because it is indexed at run time. */
#include "analysis/facts/linear.h"
#include "analysis/rules/check.h"

static bool has_fixed_offset(const struct kernel *kernel, const struct access *access)
{
    struct linear form = linear_form(kernel, access->address);
    return form.count == 1 && form.terms[0].value == access->root;
}

static void check(struct lint *lint)
{
    struct map reported = {0};
    vec_each (access, &lint->facts->accesses) {
        const struct variable *frame = root_variable(lint->kernel, access->root);
        if (access->space != SPACE_LOCAL || !frame || map_get(&reported, access->root) ||
            has_fixed_offset(lint->kernel, access))
            continue;
        *map_slot(lint->arena, &reported, access->root) = true;
        struct diagnostic *diagnostic = lint_report(
            lint, access->op->site, "an index that is only known at run time keeps this array in local memory");
        diagnostic->help =
            "unroll the loops that index it, so that every index is a constant, or move it to shared memory";
    }
}

const struct rule rule_local_memory = {
    .id = "local-memory",
    .group = RULES_PERFORMANCE,
    .level = LEVEL_OFF,
    .summary = "A thread's array is indexed at run time, and so lives in local memory.",
    .why = "Registers cannot be indexed. Such an array goes to local memory, which is device memory behind the caches. "
           "Each stack frame is reported once. Spills are not seen, as ptxas makes them later.",
    .silent_on = "Stack slots at fixed offsets, such as those of `nvcc -G` and the arguments of `printf`.",
    .bad = "float window[8];\n"
           "for (int i = 0; i < n; i++) window[i] = in[i];",
    .fixed = "float window[8];\n"
             "#pragma unroll\n"
             "for (int i = 0; i < 8; i++) window[i] = i < n ? in[i] : 0;",
    .check = check,
};
