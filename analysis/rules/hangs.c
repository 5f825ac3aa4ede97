#include "analysis/rules/hangs.h"

#include <inttypes.h>

static const char *who_waits(struct lint *lint, const struct conviction *conviction, const struct waiters *row)
{
    struct dim3 index = coordinates(conviction->trial->shape.cta, row->first % conviction->threads_per_cta);
    const char *first = arena_printf(lint->arena, "thread (%u,%u,%u)", index.x, index.y, index.z);
    if (volume(conviction->trial->shape.cluster) > 1 || row->first >= conviction->threads_per_cta)
        first = arena_printf(lint->arena, "%s of block %u", first, row->first / conviction->threads_per_cta);
    return row->count > 1 ? arena_printf(lint->arena, "%s and %u more wait", first, row->count - 1)
                          : arena_printf(lint->arena, "%s waits", first);
}

static const char *what_is_missing(struct lint *lint, const struct waiters *row)
{
    if (row->op->effect != EFFECT_MBARRIER)
        return row->expected ? arena_printf(lint->arena, ", where %" PRId64 " of %" PRId64 " threads have arrived",
                                            row->arrived, row->expected)
                             : "";
    const char *name = byte_name(lint, &(struct fault){.root = row->root, .offset = row->offset});
    const char *bytes =
        row->missing_bytes > 0 ? arena_printf(lint->arena, ", and lacks %" PRId64 " bytes", row->missing_bytes) : "";
    return arena_printf(lint->arena, " for phase %u of %s, which has %" PRId64 " of %" PRId64 " arrivals%s", row->phase,
                        name, row->arrived, row->expected, bytes);
}

void relate_waiters(struct lint *lint, struct diagnostic *diagnostic, const struct conviction *conviction)
{
    const struct stall *stall = conviction->fault.stall;
    if (!stall || stall->rows.count < 2)
        return;
    vec_each (row, &stall->rows) {
        const char *text =
            arena_printf(lint->arena, "%s here%s", who_waits(lint, conviction, row), what_is_missing(lint, row));
        bool is_related = false;
        vec_each (related, &diagnostic->related) {
            if (related->site == row->op->site) {
                related->message = text;
                is_related = true;
            }
        }
        if (!is_related && row->op->site != diagnostic->site)
            lint_relate(lint, diagnostic, row->op->site, ROLE_BARRIER, "%s", text);
    }
}
