/* A global access for which a warp fetches far more sectors than its bytes need. */
#include "analysis/rules/witness.h"

#include <inttypes.h>

/* An unaligned start adds a sector to any access, which is not worth a finding. */
static bool is_wasteful(const struct traffic *traffic)
{
    return traffic->cost >= 2 * traffic->least_cost && traffic->cost > traffic->least_cost + 1;
}

static void report(struct lint *lint, const struct access *access, const struct traffic *traffic)
{
    struct conviction seen = conviction_of_traffic(lint, access, traffic);
    if (is_reported(lint, &seen.fault))
        return;
    struct diagnostic *diagnostic = lint_report(
        lint, access->op->site, "%s of %s touches %u sectors per warp where %u would do",
        access_writes(access) ? "write" : "read", memory_name(lint, access->root), traffic->cost, traffic->least_cost);
    add_witness(lint, diagnostic, &seen, "%s and %s are %" PRId64 " bytes apart",
                thread_name(lint, &seen, traffic->thread), thread_name(lint, &seen, traffic->other_thread),
                traffic->stride);
    diagnostic->help = "let neighbouring lanes access neighbouring elements, going through shared memory if need be";
}

static void check(struct lint *lint)
{
    const struct traffic *traffic = lint->measurement.traffic;
    for (uint32_t i = 0; traffic && i < lint->facts->accesses.count; i++)
        if (lint->facts->accesses.items[i].space == SPACE_GLOBAL && is_wasteful(&traffic[i]) &&
            !(traffic[i].origin & FROM_DATA))
            report(lint, &lint->facts->accesses.items[i], &traffic[i]);
}

const struct rule rule_uncoalesced_access = {
    .id = "uncoalesced-access",
    .group = RULES_PERFORMANCE,
    .level = LEVEL_OFF,
    .summary = "A warp's access to global memory touches at least twice as many 32-byte sectors as its bytes need.",
    .why = "Memory is fetched by the sector, so the rest of each is wasted bandwidth. A pitch that comes as a "
           "parameter is taken to be large.",
    .silent_on = "Contiguous and broadcast accesses, aligned or not; indices loaded from memory.",
    .bad = "out[threadIdx.x * n + blockIdx.x] = v;",
    .fixed = "out[blockIdx.x * n + threadIdx.x] = v;",
    .wants = WANTS_TRAFFIC,
    .check = check,
};
