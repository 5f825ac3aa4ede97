/* What `out-of-bounds` and `misaligned-access` say of global buffers, and the witness of all rules about a launch. */
#include "analysis/rules/launch/reach.h"
#include "support/file.h"

#include <inttypes.h>
#include <string.h>

const struct site *opening_site(const struct kernel *kernel)
{
    vec_each (site, &kernel->sites)
        if (!site->caller && kernel->module->locs.count && kernel->module->locs.items[site->insn->loc].line)
            return site;
    return kernel->sites.items;
}

static const char *index_text(struct arena *arena, const uint32_t index[AXES], struct dim3 extents)
{
    if (extents.y <= 1 && extents.z <= 1)
        return arena_printf(arena, "%u", index[0]);
    return arena_printf(arena, "(%u,%u,%u)", index[0], index[1], index[2]);
}

void add_launch_witness(struct lint *lint, struct diagnostic *diagnostic, const struct reach *reach,
                        const struct stray *stray, const char *story)
{
    struct arena *arena = lint->arena;
    const struct binding *binding = reach->draw->binding;
    struct witness *witness = arena_new(arena, struct witness);
    *witness = (struct witness){story, "", reach->block, .grid = reach->grid};
    if (reach->block.x)
        witness->given = arena_printf(arena, "a %ux%ux%u block%s", reach->block.x, reach->block.y, reach->block.z,
                                      binding->block[0] ? "" : " (inferred)");
    if (reach->grid.x)
        witness->given = arena_printf(arena, "%s%sa %ux%ux%u grid", witness->given, reach->block.x ? " in " : "",
                                      reach->grid.x, reach->grid.y, reach->grid.z);
    if (stray) {
        const uint32_t *thread = stray->position.thread;
        witness->threads[witness->thread_count++] = (struct dim3){thread[0], thread[1], thread[2]};
        witness->story = arena_printf(arena, "thread %s of block %s %s", index_text(arena, thread, reach->block),
                                      index_text(arena, stray->position.block, reach->grid), story);
        witness->offset = (int64_t)stray->at.address.number;
    }
    for (const struct bound_param *param = binding->params; param < binding->params + binding->signature->uses.count;
         param++)
        if (param->use.steers && param->value && !param->buffer_bytes &&
            !(reach->draw->sources[param->value] & reach->draw->opaque))
            vec_push(arena, &witness->params,
                     (struct param_value){param->use.index, param->use.offset, draw_number(reach->draw, param->value)});
    diagnostic->witness = witness;
}

static const char *buffer_text(struct lint *lint, const struct draw *draw, const struct bound_param *param)
{
    struct arena *arena = lint->arena;
    struct host_place place = param->allocated_at;
    const char *text = arena_printf(arena, "%s, which has %" PRId64 " bytes",
                                    param->name ? arena_printf(arena, "'%s'", param->name) : "the buffer",
                                    draw_number(draw, param->buffer_bytes));
    if (!place.file)
        return text;
    const char *launched_in = draw->binding->site->place.file;
    if (launched_in && strcmp(launched_in, place.file) == 0)
        return arena_printf(arena, "%s and is allocated at line %u", text, place.line);
    return arena_printf(arena, "%s and is allocated at %s:%u", text, path_name(place.file), place.line);
}

void report_overruns(struct lint *lint, const struct reach *reach)
{
    vec_each (stray, &reach->overruns) {
        const struct bound_param *param = &reach->draw->binding->params[stray->at.address.use];
        int64_t offset = (int64_t)stray->at.address.number;
        bool writes = access_writes(stray->at.access);
        const char *field = param->use.offset ? arena_printf(lint->arena, "+%u", param->use.offset) : "";
        struct diagnostic *diagnostic = lint_report(
            lint, stray->at.access->op->site, "%s %s of the buffer behind parameter %u%s", writes ? "write" : "read",
            offset < 0 ? "before the start" : "past the end", param->use.index, field);
        add_launch_witness(lint, diagnostic, reach, stray,
                           arena_printf(lint->arena, "%s %" PRIu64 " byte%s at offset %" PRId64 " of %s",
                                        writes ? "writes" : "reads", stray->at.bytes, stray->at.bytes == 1 ? "" : "s",
                                        offset, buffer_text(lint, reach->draw, param)));
        diagnostic->help = "guard the index, or allocate enough bytes for every thread that the grid starts";
    }
}

void report_misaligned(struct lint *lint, const struct reach *reach)
{
    vec_each (stray, &reach->misaligned) {
        const struct bound_param *param = &reach->draw->binding->params[stray->at.address.use];
        const struct access *access = stray->at.access;
        struct diagnostic *diagnostic =
            lint_report(lint, access->op->site, "misaligned %s of %u bytes in the buffer behind parameter %u",
                        access_writes(access) ? "write" : "read", access->size, param->use.index);
        add_launch_witness(lint, diagnostic, reach, stray,
                           arena_printf(lint->arena, "is at offset %" PRIu64 " of %s", stray->at.address.number,
                                        buffer_text(lint, reach->draw, param)));
        diagnostic->help =
            arena_printf(lint->arena, "pad the offsets and pitches to a multiple of %u bytes", access->size);
    }
}

void report_led_by_data(struct lint *lint, const struct reach *reach)
{
    vec_each (access, &reach->led_by_data)
        lint_report(lint, (*access)->op->site, "%s outside a buffer of known size",
                    access_writes(*access) ? "write" : "read");
}
