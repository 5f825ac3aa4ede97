#include "host/sites.h"

#include "host/idioms.h"
#include "host/names.h"
#include "host/symbolic/pointers.h"
#include "support/hash.h"

/* NOLINTBEGIN(misc-no-recursion): MAX_EXPR_DEPTH bounds it */

enum {
    MAX_SITES_OF_KERNEL = 32,
    MAX_NODES_OF_VALUE = 300,
    MAX_POINTER_CHOICES = 3,
    MAX_NODES_OF_TEST = 40,
    MAX_TESTS_OF_CHOICE = 4
};

struct exporter {
    struct reader *reader;
    struct world *world;
    struct launch_site *site;
    path_id path;
    struct map copies, allocations;
    uint32_t allocation_count;
    uint32_t nodes_left;
};

/* The arm of a choice that the path leaves, or 0 if it leaves both. */
static expr_id settled_arm(const struct exporter *exporter, struct expr choice)
{
    struct paths *paths = &exporter->world->paths;
    path_id taken = path_and(paths, exporter->path, path_of(paths, choice.a));
    if (taken == NEVER)
        return choice.c;
    return taken == exporter->path ? choice.b : 0;
}

static expr_id carry(struct exporter *exporter, expr_id id);

static expr_id carry_node(struct exporter *exporter, expr_id id)
{
    struct exprs *from = &exporter->world->exprs, *to = &exporter->site->exprs;
    struct expr node = expr_at(from, id);
    if (node.kind == EXPR_ADDRESS)
        return 0;
    if (node.kind == EXPR_SYMBOL)
        return expr_new_symbol(
            to, node.bits,
            (struct unknown){from->unknowns.items[node.number].kind, name_of_value(exporter->reader, id)});
    /* Eight unknown bytes in a computation are one number, and sizes are taken to fit the lower four. */
    if (node.kind == EXPR_CONCAT && expr_at(from, node.b).kind == EXPR_SYMBOL && expr_at(from, node.a).bits == 32)
        return expr_resize(to, carry(exporter, node.a), node.bits);
    /* A size_t on its way to a float is tested for its top bit. */
    if (node.kind == EXPR_SELECT && expr_at(from, node.b).kind == EXPR_FLOAT_ADD &&
        expr_at(from, node.c).kind == EXPR_TO_FLOAT &&
        node.a == expr_binary(from, EXPR_LT_S, expr_at(from, node.c).a, expr_constant(from, 64, 0)))
        return carry(exporter, node.c);
    expr_id simpler = node.kind == EXPR_SELECT ? settled_arm(exporter, node) : quotient_in(from, id);
    if (simpler)
        return carry(exporter, simpler);
    if (node.kind == EXPR_SELECT) {
        struct paths *paths = &exporter->world->paths;
        path_id taken = path_given(paths, path_of(paths, node.a), exporter->path);
        /* A tangle of tests, as the parsing of options leaves, says no more than a symbol does. */
        if (path_is_longer(paths, taken, MAX_TESTS_OF_CHOICE))
            return expr_resize(to,
                               expr_new_symbol(to, node.bits < 32 ? node.bits : 32,
                                               (struct unknown){UNKNOWN_OPAQUE, name_of_value(exporter->reader, id)}),
                               node.bits);
        node.a = path_condition(paths, taken);
    }
    node.b = carry(exporter, node.b);
    node.c = carry(exporter, node.c);
    node.a = node.kind != EXPR_SELECT || node.b != node.c ? carry(exporter, node.a) : 0;
    return node.kind == EXPR_SELECT ? choice_between(to, node.a, node.b, node.c) : expr_make(to, node);
}

static expr_id carry(struct exporter *exporter, expr_id id)
{
    uint32_t known = map_get(&exporter->copies, id);
    if (known || !id || !exporter->nodes_left)
        return known ? known - 1 : 0;
    exporter->nodes_left--;
    exporter->world->work += 2;
    expr_id copy = carry_node(exporter, id);
    if (copy)
        *map_slot(exporter->world->arena, &exporter->copies, id) = copy + 1;
    return copy;
}

static expr_id carry_value(struct exporter *exporter, expr_id id)
{
    exporter->nodes_left = MAX_NODES_OF_VALUE;
    return carry(exporter, id);
}

/* Its expressions are still the reader's. A null pointer is taken to have a buffer of no bytes. */
static struct site_argument pointer_argument(struct exporter *exporter, expr_id address, unsigned choices)
{
    struct world *world = exporter->world;
    struct exprs *exprs = &world->exprs;
    struct pointer pointer = pointer_split(world, address);
    struct expr base = expr_at(exprs, pointer.base);
    struct site_argument argument = {ARGUMENT_POINTER, .value = pointer.offset};
    if (base.kind == EXPR_CONSTANT) {
        argument.buffer_bytes = expr_constant(exprs, 64, 0);
    } else if (base.kind == EXPR_ADDRESS) {
        const struct region *region = &world->regions.items[base.number];
        if (region->kind == REGION_TENSOR_MAP)
            return (struct site_argument){ARGUMENT_TENSOR_MAP, .value = region->bytes};
        uint32_t *allocation = map_slot(world->arena, &exporter->allocations, base.number);
        *allocation = *allocation ? *allocation : ++exporter->allocation_count;
        argument.buffer_bytes = region->bytes;
        argument.allocation = *allocation;
        argument.name = name_of_value(exporter->reader, pointer.base);
        argument.allocated_at = region->allocated_at;
    } else if (base.kind == EXPR_SELECT && settled_arm(exporter, base)) {
        return pointer_argument(exporter, expr_binary(exprs, EXPR_ADD, settled_arm(exporter, base), pointer.offset),
                                choices);
    } else if (base.kind == EXPR_SELECT && choices) {
        struct site_argument a = pointer_argument(exporter, base.b, choices - 1);
        struct site_argument b = pointer_argument(exporter, base.c, choices - 1);
        argument = a.allocation ? a : b;
        if (a.allocation && b.allocation && a.allocation != b.allocation)
            argument = (struct site_argument){ARGUMENT_POINTER, .allocation = ++exporter->allocation_count};
        argument.value = expr_binary(exprs, EXPR_ADD, expr_select(exprs, base.a, a.value, b.value), pointer.offset);
        argument.buffer_bytes = expr_select(exprs, base.a, a.buffer_bytes, b.buffer_bytes);
    }
    return argument;
}

static void add_field(struct exporter *exporter, struct sighted_field field)
{
    struct expr node = expr_at(&exporter->world->exprs, field.value);
    struct site_argument argument = {ARGUMENT_NUMBER, .value = field.value,
                                     .name = name_of_value(exporter->reader, field.value)};
    unsigned low_bits = expr_at(&exporter->world->exprs, node.a).bits;
    if (node.kind == EXPR_CONCAT && low_bits % 8 == 0) {
        add_field(exporter, (struct sighted_field){field.index, field.offset, node.a});
        add_field(exporter, (struct sighted_field){field.index, field.offset + low_bits / 8, node.b});
        return;
    }
    if (node.has_address && node.bits == 64)
        argument = pointer_argument(exporter, field.value, MAX_POINTER_CHOICES);
    if (argument.kind == ARGUMENT_POINTER && !argument.buffer_bytes)
        return;
    argument.index = field.index;
    argument.offset = field.offset;
    argument.value = carry_value(exporter, argument.value);
    argument.buffer_bytes = carry_value(exporter, argument.buffer_bytes);
    if (argument.value && (argument.kind != ARGUMENT_POINTER || argument.buffer_bytes))
        vec_push(exporter->world->arena, &exporter->site->arguments, argument);
}

static bool has_only_carried_symbols(struct exporter *exporter, expr_id id)
{
    const struct exprs *exprs = &exporter->world->exprs;
    struct expr node = expr_at(exprs, id);
    if (!id || map_get(&exporter->copies, id))
        return true;
    if (node.kind == EXPR_SYMBOL || node.kind == EXPR_ADDRESS || !exporter->nodes_left)
        return false;
    exporter->nodes_left--;
    if (node.kind == EXPR_CONCAT && expr_at(exprs, node.b).kind == EXPR_SYMBOL)
        return has_only_carried_symbols(exporter, node.a);
    return has_only_carried_symbols(exporter, node.a) && has_only_carried_symbols(exporter, node.b) &&
           has_only_carried_symbols(exporter, node.c);
}

/* NOLINTEND(misc-no-recursion) */

static bool constrains_site(void *context, expr_id test)
{
    struct exporter *exporter = context;
    exporter->world->work++;
    exporter->nodes_left = MAX_NODES_OF_TEST;
    return has_only_carried_symbols(exporter, test);
}

static uint64_t site_hash(const struct launch_site *site, label_id kernel)
{
    uint64_t hash = hash_number(hash_text(kernel, site->place.file), pair_key(site->place.line, site->condition));
    vec_each (node, &site->exprs.nodes)
        hash = hash_number(hash_number(hash, pair_key(node->a, node->b)) ^ pair_key(node->c, node->kind), node->number);
    for (unsigned axis = 0; axis < AXES; axis++)
        hash = hash_number(hash ^ site->cluster[axis], pair_key(site->block[axis], site->grid[axis]));
    vec_each (argument, &site->arguments)
        hash = hash_number(hash ^ pair_key(argument->index, argument->offset),
                           pair_key(argument->value, argument->buffer_bytes));
    return hash_number(hash, site->dynamic_shared);
}

/* No program sets out to work on nothing. Such a size is still at its first value, since unread code sets it. */
static bool is_for_nothing(const struct launch_site *site)
{
    uint64_t number;
    vec_each (argument, &site->arguments)
        if (argument->allocation && expr_is_constant(&site->exprs, argument->buffer_bytes, &number) && !number)
            return expr_is_constant(&site->exprs, site->grid[0], &number) && !number;
    return false;
}

void site_record(struct reader *reader, const struct sighting *sighting, label_id kernel, path_id path)
{
    struct world *world = &reader->world;
    struct callee *callee = &reader->callees[kernel];
    if (callee->site_count == MAX_SITES_OF_KERNEL) {
        callee->has_escaped = true;
        return;
    }
    struct launch_site *site = arena_new(world->arena, struct launch_site);
    *site = (struct launch_site){callee->kernel ? callee->kernel : reader_label(reader, kernel)->name,
                                 sighting->place,
                                 {world->arena},
                                 .is_by_word = sighting->is_by_word,
                                 .is_of_other_file = !callee->kernel,
                                 .unit = reader_label(reader, kernel)->unit,
                                 .may_raise_shared_limit = reader->raises_shared_limit};
    struct exporter exporter = {reader, world, site, path};
    for (unsigned axis = 0; axis < AXES; axis++) {
        site->grid[axis] = carry_value(&exporter, sighting->grid[axis]);
        site->block[axis] = carry_value(&exporter, sighting->block[axis]);
        site->cluster[axis] = carry_value(&exporter, sighting->cluster[axis]);
    }
    site->dynamic_shared = carry_value(&exporter, sighting->dynamic_shared);
    vec_each (field, &sighting->fields)
        add_field(&exporter, *field);
    if (is_for_nothing(site)) {
        callee->has_escaped = true;
        return;
    }
    path_id relevant = path_project(&world->paths, path, constrains_site, &exporter);
    exporter.path = ALWAYS;
    site->condition = carry_value(&exporter, path_condition(&world->paths, relevant));

    uint64_t hash = site_hash(site, kernel);
    reader->digest += hash;
    vec_each (recorded, &reader->sites)
        if (recorded->hash == hash)
            return;
    callee->site_count++;
    vec_push(world->arena, &reader->sites, (struct recorded_site){site, kernel, hash});
}
