/* A shared access that a warp has to repeat because its lanes meet in one bank. */
#include "analysis/rules/witness.h"

#include <inttypes.h>

static void report(struct lint *lint, const struct access *access, const struct traffic *traffic)
{
    struct conviction seen = conviction_of_traffic(lint, access, traffic);
    if (is_reported(lint, &seen.fault))
        return;
    struct diagnostic *diagnostic =
        lint_report(lint, access->op->site, "%s of %s has a %u-way bank conflict",
                    access_writes(access) ? "write" : "read", memory_name(lint, access->root), traffic->cost);
    add_witness(lint, diagnostic, &seen, "%s and %s are %" PRId64 " bytes apart, in the same bank",
                thread_name(lint, &seen, traffic->thread), thread_name(lint, &seen, traffic->other_thread),
                traffic->stride);
    diagnostic->help = arena_printf(lint->arena, "pad each row by %u bytes, or swizzle the column with the row",
                                    access->size > BANK_BYTES ? access->size : (uint32_t)BANK_BYTES);
}

static void check(struct lint *lint)
{
    const struct traffic *traffic = lint->measurement.traffic;
    for (uint32_t i = 0; traffic && i < lint->facts->accesses.count; i++)
        if (lint->facts->accesses.items[i].space == SPACE_SHARED && traffic[i].cost > 1 && !traffic[i].origin)
            report(lint, &lint->facts->accesses.items[i], &traffic[i]);
}

const struct rule rule_bank_conflict = {
    .id = "bank-conflict",
    .group = RULES_PERFORMANCE,
    .level = LEVEL_OFF,
    .summary = "The lanes of a warp access different words in one bank of shared memory.",
    .why = "The access is repeated once for each of those words. Accesses of 64 and 128 bits are served by half and "
           "quarter warps, and are judged so.",
    .silent_on = "Lanes that read the same word, which is broadcast; addresses that a parameter or the data decides.",
    .bad = "__shared__ float tile[32][32];\n"
           "v = tile[threadIdx.x][threadIdx.y];",
    .fixed = "__shared__ float tile[32][33];\n"
             "v = tile[threadIdx.x][threadIdx.y];",
    .wants = WANTS_TRAFFIC,
    .check = check,
};
