/* A retry loop that judges its compare-and-swap by comparing floats. */
#include "analysis/facts/uses.h"
#include "analysis/rules/atomics/cas_loops.h"

static void check(struct lint *lint)
{
    vec_each (swap, &swaps_of(lint)->all) {
        /* Not `swap->retry`: a compiler may merge the retry loop with the one around it. */
        const struct loop *loop = block_loop(lint->kernel, swap->access->op->block);
        if (!swap->float_test || swap->bits_test || !loop ||
            !(uses_of(lint->facts)->fate[swap->float_test] & USE_DECIDES))
            continue;
        struct diagnostic *diagnostic =
            lint_report(lint, value_site(lint->kernel, swap->float_test),
                        "the retry test compares floats, so a NaN spins for ever and -0 passes for +0");
        lint_relate(lint, diagnostic, swap->access->op->site, ROLE_ACCESS, "the compare-and-swap compares bits");
        diagnostic->help = "compare the two bit patterns as integers";
    }
}

const struct rule rule_cas_float_compare = {
    .id = "cas-float-compare",
    .group = RULES_ATOMICS,
    .level = LEVEL_WARNING,
    .summary = "The retry test of a compare-and-swap loop compares floats.",
    .why = "`atom.cas` compares bits, and the test must agree with it. A NaN never equals itself, so the loop never "
           "ends. -0 equals +0, so a swap that failed is taken for a success and its update is lost.",
    .silent_on = "Comparing bit patterns, also where the loop carries floats.",
    .bad = "do {\n"
           "    assumed = seen;\n"
           "    seen = __int_as_float(atomicCAS(p, __float_as_int(assumed), __float_as_int(assumed * x)));\n"
           "} while (seen != assumed);",
    .fixed = "do {\n"
             "    assumed = seen;\n"
             "    seen = __int_as_float(atomicCAS(p, __float_as_int(assumed), __float_as_int(assumed * x)));\n"
             "} while (__float_as_int(seen) != __float_as_int(assumed));",
    .check = check,
};
