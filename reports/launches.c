#include "reports/launches.h"

#include "analysis/launch/expr_text.h"

json_t *host_place_json(struct arena *arena, const struct report *report, struct host_place place)
{
    if (!place.file)
        return json_null();
    const char *absolute = path_absolute(arena, place.file);
    const char *relative = path_under(report->sources.working_folder, absolute);
    return json_pack("{s:o, s:I, s:I, s:o}", "file", json_text(arena, place.file), "line", (json_int_t)place.line,
                     "column", (json_int_t)place.column, "path", json_text(arena, relative ? relative : absolute));
}

/* A symbol with no name says no more than null does. */
static json_t *size_json(struct arena *arena, const struct exprs *exprs, expr_id id)
{
    struct expr node = expr_at(exprs, id);
    if (node.kind == EXPR_CONSTANT)
        return json_integer((json_int_t)node.number);
    if (!id || (node.kind == EXPR_SYMBOL && !exprs->unknowns.items[node.number].name))
        return json_null();
    return json_text(arena, expr_text(arena, exprs, id));
}

static json_t *shape_json(struct arena *arena, const struct exprs *exprs, const expr_id shape[AXES])
{
    json_t *extents = json_array();
    for (unsigned axis = 0; axis < AXES; axis++)
        json_array_append_new(extents, size_json(arena, exprs, shape[axis]));
    return extents;
}

json_t *launches_json(struct arena *arena, const struct report *report, const struct launch_sites *sites)
{
    json_t *all = json_array();
    vec_each (item, &sites->all) {
        const struct launch_site *site = *item;
        json_t *object =
            json_pack("{s:o, s:o, s:o, s:o}", "source", host_place_json(arena, report, site->place), "block",
                      shape_json(arena, &site->exprs, site->block), "grid", shape_json(arena, &site->exprs, site->grid),
                      "dynamic_shared", size_json(arena, &site->exprs, site->dynamic_shared));
        size_t at = 0;
        while (at < json_array_size(all) && !json_equal(json_array_get(all, at), object))
            at++;
        if (at == json_array_size(all))
            json_array_append(all, object);
        json_decref(object);
    }
    return all;
}
