/* Havlak's algorithm: from the innermost outward, a loop is found backward from its back edges and shrunk to a node. */
#include "analysis/ir/loops.h"

struct node {
    uint32_t representative;  /* union-find: leads to the outermost header found so far */
    uint32_t header;          /* of the innermost loop around it; for a header, of the next loop out */
    VEC(uint32_t) side_doors; /* of a header: the nodes that enter its loop elsewhere */
    uint32_t size;            /* of its loop, or 1 */
    uint32_t next_position;   /* in its loop */
    bool is_header;
};

struct finder {
    struct arena *arena;
    const struct graph *graph;
    struct search search;
    struct node *nodes;
    VEC(uint32_t) pending;
    uint32_t side_door_budget; /* each is passed outward loop by loop, which only contrived graphs make quadratic */
};

static uint32_t representative(struct node *nodes, uint32_t node)
{
    while (nodes[node].representative != node) {
        nodes[node].representative = nodes[nodes[node].representative].representative;
        node = nodes[node].representative;
    }
    return node;
}

/* `source` has an edge into the loop of `header`. */
static void absorb(struct finder *finder, uint32_t header, uint32_t source)
{
    if (finder->search.number[source] == NO_NODE)
        return;
    struct node *nodes = finder->nodes;
    uint32_t member = representative(nodes, source);
    if (member == header)
        return;
    if (search_descends(&finder->search, header, member)) {
        nodes[member].representative = nodes[member].header = header;
        nodes[header].size += nodes[member].size;
        vec_push(finder->arena, &finder->pending, member);
    } else if (finder->side_door_budget || !nodes[header].side_doors.count) {
        finder->side_door_budget -= finder->side_door_budget != 0;
        vec_push(finder->arena, &nodes[header].side_doors, member);
    }
}

static void gather_loop(struct finder *finder, uint32_t header)
{
    vec_each (source, &finder->graph->predecessors[header]) {
        if (search_descends(&finder->search, header, *source)) {
            finder->nodes[header].is_header = true;
            absorb(finder, header, *source);
        }
    }
    while (finder->pending.count) {
        uint32_t member = vec_pop(&finder->pending);
        vec_each (source, &finder->graph->predecessors[member])
            absorb(finder, header, *source);
        vec_each (source, &finder->nodes[member].side_doors)
            absorb(finder, header, *source);
    }
}

/* Reverse postorder, except that a header reserves the room for its whole loop. */
static const uint32_t *place_nodes(struct finder *finder, struct ids *layout)
{
    uint32_t *position = no_nodes(finder->arena, finder->graph->count);
    uint32_t next_outside = 0;
    for (uint32_t i = layout->count; i-- > 0;) {
        uint32_t id = finder->search.postorder.items[i];
        struct node *node = &finder->nodes[id];
        uint32_t *next = node->header == NO_NODE ? &next_outside : &finder->nodes[node->header].next_position;
        position[id] = *next;
        layout->items[*next] = id;
        node->next_position = *next + 1;
        *next += node->size;
    }
    return position;
}

static void describe_loops(struct finder *finder, struct loop_nest *nest)
{
    for (uint32_t at = 0; at < nest->layout.count; at++) {
        const struct node *node = &finder->nodes[nest->layout.items[at]];
        const struct loop *around = node->header == NO_NODE ? NULL : nest->innermost[nest->position[node->header]];
        nest->innermost[at] = around;
        if (!node->is_header)
            continue;
        struct loop *loop = &nest->items[nest->count];
        *loop = (struct loop){.header = at,
                              .last = at + node->size - 1,
                              .parent = around,
                              .id = nest->count++,
                              .depth = around ? around->depth + 1 : 1,
                              .irreducible = node->side_doors.count != 0};
        nest->innermost[at] = loop;
        if (loop->depth > nest->depth)
            nest->depth = loop->depth;
    }
}

struct loop_nest loops_find(struct arena *arena, const struct graph *graph, uint32_t root)
{
    struct finder finder = {.arena = arena,
                            .graph = graph,
                            .search = graph_search(arena, graph, root),
                            .nodes = arena_array(arena, struct node, graph->count),
                            .side_door_budget = 16 * graph->count};
    for (uint32_t i = 0; i < graph->count; i++)
        finder.nodes[i] = (struct node){.representative = i, .header = NO_NODE, .size = 1};

    uint32_t reached = finder.search.preorder.count, headers = 0;
    for (uint32_t i = reached; i-- > 0;) {
        gather_loop(&finder, finder.search.preorder.items[i]);
        headers += finder.nodes[finder.search.preorder.items[i]].is_header;
    }

    struct loop_nest nest = {.layout = {no_nodes(arena, reached), reached},
                             .innermost = arena_array(arena, const struct loop *, reached),
                             .items = arena_array(arena, struct loop, headers)};
    nest.position = place_nodes(&finder, &nest.layout);
    describe_loops(&finder, &nest);
    return nest;
}
