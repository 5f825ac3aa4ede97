/* A grid that stops short of the bound that the kernel itself guards by. */
#include "analysis/rules/launch/reach.h"

#include <inttypes.h>

void report_shortfall(struct lint *lint, const struct reach *reach)
{
    const struct shortfall *shortfall = &reach->shortfall;
    if (!shortfall->write)
        return;
    const uint32_t extents[] = {reach->grid.x, reach->grid.y, reach->grid.z};
    char axis = (char)('x' + shortfall->axis);
    struct diagnostic *diagnostic =
        lint_report(lint, opening_site(lint->kernel), "the grid stops short of the kernel's own bound along %c", axis);
    lint_relate(lint, diagnostic, value_site(lint->kernel, shortfall->guard), ROLE_ORIGIN, "the bound is tested here");
    lint_relate(lint, diagnostic, shortfall->write->op->site, ROLE_OTHER,
                "this write is never made for the last elements");
    add_launch_witness(lint, diagnostic, reach, NULL,
                       arena_printf(lint->arena,
                                    "the grid has %u blocks along %c, and it takes %" PRIu64 " to reach the bound",
                                    extents[shortfall->axis], axis, shortfall->needed));
    diagnostic->help = "round the grid up, as (n + block - 1) / block does";
}

const struct rule rule_short_grid = {
    .id = "short-grid",
    .group = RULES_LAUNCH,
    .level = LEVEL_WARNING,
    .summary = "The grid stops short of the bound that the kernel itself guards by.",
    .why = "The last elements get no thread, and keep what they held. Nothing fails, and sizes that fill whole blocks "
           "hide it.",
    .silent_on = "Loops that stride over the data; several launches that share the range; sizes that are unknown.",
    .bad = "set_ones<<<n / 256, 256>>>(y, n);",
    .fixed = "set_ones<<<(n + 255) / 256, 256>>>(y, n);",
};
