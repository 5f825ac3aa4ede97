/* A 32-bit index that wraps at the sizes passed. */
#include "analysis/rules/launch/reach.h"

#include <inttypes.h>

void report_overflows(struct lint *lint, const struct reach *reach)
{
    vec_each (stray, &reach->overflows) {
        const struct access *access = stray->at.access;
        const struct site *computed = value_site(lint->kernel, stray->at.address.wrapped);
        struct diagnostic *diagnostic;
        if (access) {
            diagnostic = lint_report(lint, access->op->site, "the index of this %s overflows 32 bits",
                                     access_writes(access) ? "write" : "read");
            lint_relate(lint, diagnostic, computed, ROLE_ORIGIN, "the index is computed in 32 bits here");
        } else {
            diagnostic = lint_report(lint, computed, "this size overflows 32 bits, and is then used as a bound");
        }
        add_launch_witness(
            lint, diagnostic, reach, stray,
            arena_printf(lint->arena, "computes %" PRId64 ", which does not fit", stray->at.address.wrapped_exact));
        diagnostic->help = "cast the first factor to size_t, so that the product is made in 64 bits";
    }
}

const struct rule rule_index_overflow = {
    .id = "index-overflow",
    .group = RULES_LAUNCH,
    .level = LEVEL_ERROR,
    .summary = "A 32-bit index wraps at the sizes that the launch passes, and is then used in a global address or as "
               "its bound.",
    .why =
        "The kernel is right in every small test. Past two or four billion elements it writes to the wrong place, or "
        "leaves the end of the buffer alone.",
    .silent_on = "Hashes and rings that are masked or reduced after they wrap; sizes that are unknown.",
    .bad = "size_t i = blockIdx.x * blockDim.x + threadIdx.x;",
    .fixed = "size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;",
};
