#include "analysis/launch/site_text.h"

#include "analysis/launch/binding.h"
#include "analysis/launch/expr_text.h"
#include "support/text.h"

static void print_shape(FILE *out, struct arena *arena, const struct launch_site *site, const char *name,
                        const expr_id shape[AXES])
{
    fprintf(out, "    %s: ", name);
    for (unsigned axis = 0; axis < AXES; axis++)
        fprintf(out, "%s%s", expr_text(arena, &site->exprs, shape[axis]), axis + 1 < AXES ? ", " : "\n");
}

static void print_argument(FILE *out, struct arena *arena, const struct launch_site *site,
                           const struct site_argument *argument)
{
    const char *value = expr_text(arena, &site->exprs, argument->value);
    uint64_t offset;
    fprintf(out, argument->offset ? "    p%u.%u: " : "    p%u: ", argument->index, argument->offset);
    if (argument->kind != ARGUMENT_POINTER) {
        fprintf(out, argument->kind == ARGUMENT_NUMBER ? "%s\n" : "a tensor map with a box of %s bytes\n", value);
        return;
    }
    fprintf(out, "%s of %s bytes", argument->name ? printable(arena, argument->name) : "a buffer",
            expr_text(arena, &site->exprs, argument->buffer_bytes));
    if (argument->allocated_at.line)
        fprintf(out, " from line %u", argument->allocated_at.line);
    if (!expr_is_constant(&site->exprs, argument->value, &offset) || offset)
        fprintf(out, ", at offset %s", value);
    fputc('\n', out);
}

static void print_site(FILE *out, struct arena *arena, const struct launch_site *site)
{
    uint64_t holds;
    fprintf(out, "  launch at %s:%u\n", printable(arena, site->place.file ? site->place.file : "?"), site->place.line);
    if (site->condition && !expr_is_constant(&site->exprs, site->condition, &holds))
        fprintf(out, "    if: %s\n", expr_text(arena, &site->exprs, site->condition));
    print_shape(out, arena, site, "grid", site->grid);
    print_shape(out, arena, site, "block", site->block);
    if (site->cluster[0])
        print_shape(out, arena, site, "cluster", site->cluster);
    fprintf(out, "    dynamic shared: %s\n", expr_text(arena, &site->exprs, site->dynamic_shared));
    vec_each (argument, &site->arguments) {
        struct expr node = expr_at(&site->exprs, argument->value);
        if (node.kind != EXPR_SYMBOL || !argument->offset || site->exprs.unknowns.items[node.number].name)
            print_argument(out, arena, site, argument);
    }
}

void dump_launches(FILE *out, struct arena *arena, const struct function *kernel, const struct launch_sites *sites)
{
    fprintf(out, "%s:\n", kernel->name);
    vec_each (site, &sites->all) {
        struct launch_site matched = site_for_kernel(arena, *site, kernel);
        print_site(out, arena, &matched);
    }
    if (!sites->all.count)
        fputs("  no launch was read\n", out);
    else if (sites->may_be_others)
        fputs("  code that was not read may launch it too\n", out);
}
