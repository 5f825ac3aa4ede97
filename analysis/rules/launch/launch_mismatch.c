/* A launch that the driver will refuse. */
#include "analysis/launch/refusal.h"
#include "analysis/rules/launch/reach.h"

#include <inttypes.h>

static const struct {
    const char *message, *unit, *limit, *help;
} reasons[] = {
    [REFUSAL_EMPTY] = {"the launch has an empty grid or block", NULL, NULL,
                       "round the grid up, or skip the launch when there is no work"},
    [REFUSAL_BLOCK_THREADS] = {"the launch has more threads in a block than any device allows", "threads in a block",
                               "the most is", "use a smaller block; the grid comes first between <<< and >>>"},
    [REFUSAL_BLOCK_DEPTH] = {"the launch has a block that is deeper than any device allows", "threads along z",
                             "the most is", "put the long axis of the block on x or y"},
    [REFUSAL_MAXNTID] = {"the launch has more threads in a block than the kernel's launch bounds", "threads in a block",
                         "the kernel allows", "use a smaller block, or raise __launch_bounds__"},
    [REFUSAL_REQNTID] = {"the launch has another block than the kernel requires", "threads in a block",
                         "the kernel's shape has", "launch with the block that .reqntid names"},
    [REFUSAL_GRID_EXTENT] = {"the launch has a grid that is larger than any device allows", "blocks along one axis",
                             "the most is", "put the long axis of the grid on x, or let each block do more"},
    [REFUSAL_CLUSTER_SIZE] = {"the launch has a cluster that is larger than any device allows", "blocks in a cluster",
                              "the most is", "use a smaller cluster"},
    [REFUSAL_CLUSTER_MULTIPLE] = {"the launch has a grid that is no multiple of its cluster", "blocks along one axis",
                                  "a cluster has", "round the grid up to whole clusters"},
    [REFUSAL_SHARED_SIZE] = {"the launch has more dynamic shared memory than any device allows", "bytes", "the most is",
                             "use a smaller tile"},
    [REFUSAL_SHARED_NOT_RAISED] =
        {"the launch has more than 48 KB of dynamic shared memory, and this file never raises the limit", "bytes",
         "by default the most is", "set cudaFuncAttributeMaxDynamicSharedMemorySize with cudaFuncSetAttribute first"},
};

void report_refusal(struct lint *lint, const struct reach *reach)
{
    struct refusal refusal = draw_refusal(reach->draw);
    if (refusal.kind == REFUSAL_NONE || refusal.sources || !lint->kernel->sites.count)
        return;
    struct diagnostic *diagnostic = lint_report(lint, opening_site(lint->kernel), "%s", reasons[refusal.kind].message);
    if (refusal.kind == REFUSAL_SHARED_NOT_RAISED || refusal.kind == REFUSAL_EMPTY)
        diagnostic->level = LEVEL_WARNING;
    const char *story = "no thread is started";
    if (reasons[refusal.kind].unit)
        story = arena_printf(lint->arena, "it asks for %" PRIu64 " %s, and %s %" PRIu64, refusal.asked,
                             reasons[refusal.kind].unit, reasons[refusal.kind].limit, refusal.limit);
    add_launch_witness(lint, diagnostic, reach, NULL, story);
    diagnostic->help = reasons[refusal.kind].help;
}

const struct rule rule_launch_mismatch = {
    .id = "launch-mismatch",
    .group = RULES_LAUNCH,
    .level = LEVEL_ERROR,
    .summary =
        "The driver will refuse a launch: it is past the kernel's launch bounds or the hardware's limits, against "
        "`.reqntid`, or its grid is no multiple of its cluster.",
    .why = "The kernel never runs, and a program that does not ask for the last error goes on with whatever its "
           "buffers held. "
           "An empty grid is a warning, and so is over 48 KB of dynamic shared memory in a file that never raises the "
           "limit.",
    .silent_on = "Sizes that neither the host code nor the user fixes.",
    .bad = "identity<<<dim3(8, 8), dim3(64, 64)>>>(m, 512);",
    .fixed = "identity<<<dim3(16, 16), dim3(32, 32)>>>(m, 512);",
};
