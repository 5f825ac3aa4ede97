/* One routine walks a site both to write it and to read it. A text is its length and its bytes, and 0 is NULL. */
#include "host/stored.h"

#include "support/file.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

struct archive {
    FILE *out; /* NULL when reading */
    struct arena *arena;
    const char *at, *end;
    bool is_broken;
};

static uint64_t number(struct archive *archive, uint64_t value, uint64_t most)
{
    if (archive->out) {
        fprintf(archive->out, "%" PRIx64 " ", value);
        return value;
    }
    char *end;
    value = strtoull(archive->at, &end, 16);
    archive->is_broken |= end == archive->at || *end != ' ' || value > most;
    archive->at = archive->is_broken ? archive->end : end + 1;
    return archive->is_broken ? 0 : value;
}

static uint32_t count(struct archive *archive, uint32_t value)
{
    return (uint32_t)number(archive, value, (uint32_t)(archive->end - archive->at));
}

static const char *text(struct archive *archive, const char *value)
{
    size_t length = number(archive, value ? strlen(value) + 1 : 0, UINT32_MAX);
    if (archive->out) {
        fputs(value ? value : "", archive->out);
        return value;
    }
    archive->is_broken |= length > (size_t)(archive->end - archive->at) + 1;
    if (archive->is_broken || !length)
        return NULL;
    archive->at += length - 1;
    return arena_strndup(archive->arena, archive->at - (length - 1), length - 1);
}

static struct host_place place(struct archive *archive, struct host_place value)
{
    value.file = text(archive, value.file);
    value.line = (uint32_t)number(archive, value.line, UINT32_MAX);
    value.column = (uint32_t)number(archive, value.column, UINT32_MAX);
    return value;
}

static expr_id reference(struct archive *archive, const struct exprs *exprs, expr_id id)
{
    return (expr_id)number(archive, id, exprs->nodes.count ? exprs->nodes.count - 1 : 0);
}

static void walk_exprs(struct archive *archive, struct exprs *exprs)
{
    for (uint32_t i = 0, n = count(archive, exprs->unknowns.count); i < n; i++) {
        struct unknown unknown = i < exprs->unknowns.count ? exprs->unknowns.items[i] : (struct unknown){0};
        unknown.kind = (enum unknown_kind)number(archive, unknown.kind, UNKNOWN_OPAQUE);
        unknown.name = text(archive, unknown.name);
        if (!archive->out)
            vec_push(archive->arena, &exprs->unknowns, unknown);
    }
    for (uint32_t i = 1, n = count(archive, exprs->nodes.count); i < n && !archive->is_broken; i++) {
        struct expr node = archive->out ? expr_at(exprs, i) : (struct expr){0};
        node.kind = (enum expr_kind)number(archive, node.kind, EXPR_KIND_COUNT - 1);
        node.bits = (uint8_t)number(archive, node.bits, 64);
        expr_id *operands[] = {&node.a, &node.b, &node.c};
        for (unsigned k = 0; k < expr_operand_count(node.kind); k++)
            *operands[k] = reference(archive, exprs, *operands[k]);
        node.number = number(archive, node.number, UINT64_MAX);
        archive->is_broken |= node.kind == EXPR_SYMBOL && node.number >= exprs->unknowns.count;
        archive->is_broken |= !archive->out && (!node.bits || expr_intern(exprs, node) != i);
    }
}

static struct launch_site walk_site(struct archive *archive, struct launch_site site)
{
    struct exprs *exprs = &site.exprs;
    site.kernel = text(archive, site.kernel);
    archive->is_broken |= !site.kernel;
    site.place = place(archive, site.place);
    site.is_by_word = number(archive, site.is_by_word, 1);
    site.is_of_other_file = number(archive, site.is_of_other_file, 1);
    site.unit = (uint32_t)number(archive, site.unit, UINT16_MAX);
    site.may_raise_shared_limit = number(archive, site.may_raise_shared_limit, 1);
    walk_exprs(archive, exprs);
    site.condition = reference(archive, exprs, site.condition);
    site.dynamic_shared = reference(archive, exprs, site.dynamic_shared);
    for (unsigned axis = 0; axis < AXES; axis++) {
        site.block[axis] = reference(archive, exprs, site.block[axis]);
        site.grid[axis] = reference(archive, exprs, site.grid[axis]);
        site.cluster[axis] = reference(archive, exprs, site.cluster[axis]);
    }
    for (uint32_t i = 0, n = count(archive, site.arguments.count); i < n && !archive->is_broken; i++) {
        struct site_argument argument = archive->out ? site.arguments.items[i] : (struct site_argument){0};
        argument.kind = (enum argument_kind)number(archive, argument.kind, ARGUMENT_TENSOR_MAP);
        argument.index = (uint32_t)number(archive, argument.index, UINT16_MAX);
        argument.offset = (uint32_t)number(archive, argument.offset, UINT16_MAX);
        argument.value = reference(archive, exprs, argument.value);
        argument.buffer_bytes = reference(archive, exprs, argument.buffer_bytes);
        argument.allocation = (uint32_t)number(archive, argument.allocation, UINT16_MAX);
        argument.name = text(archive, argument.name);
        argument.allocated_at = place(archive, argument.allocated_at);
        if (!archive->out)
            vec_push(archive->arena, &site.arguments, argument);
    }
    return site;
}

static string_list walk_names(struct archive *archive, string_list names)
{
    for (uint32_t i = 0, n = count(archive, names.count); i < n && !archive->is_broken; i++) {
        const char *name = text(archive, archive->out ? names.items[i] : NULL);
        archive->is_broken |= !name;
        if (!archive->out)
            vec_push(archive->arena, &names, name);
    }
    return names;
}

char *host_launches_text(const struct host_launches *launches)
{
    struct buffer buffer = {0};
    struct archive archive = {buffer_stream_open(&buffer)};
    text(&archive, launches->trouble);
    walk_names(&archive, launches->open_kernels);
    walk_names(&archive, launches->launchers);
    count(&archive, launches->sites.count);
    vec_each (site, &launches->sites)
        walk_site(&archive, **site);
    buffer_stream_close(archive.out);
    return buffer.bytes;
}

bool host_launches_parse(struct arena *arena, const char *stored, struct host_launches *launches)
{
    struct archive archive = {NULL, arena, stored, stored + strlen(stored)};
    *launches = (struct host_launches){.trouble = text(&archive, NULL)};
    launches->open_kernels = walk_names(&archive, launches->open_kernels);
    launches->launchers = walk_names(&archive, launches->launchers);
    for (uint32_t n = count(&archive, 0); n && !archive.is_broken; n--) {
        struct launch_site site = walk_site(&archive, (struct launch_site){.exprs = {arena}});
        vec_push(arena, &launches->sites, arena_copy(arena, &site, 1, sizeof site));
    }
    if (archive.is_broken)
        *launches = (struct host_launches){0};
    return !archive.is_broken;
}
