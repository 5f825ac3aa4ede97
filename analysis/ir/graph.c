#include "analysis/ir/graph.h"

#include <string.h>

uint32_t *no_nodes(struct arena *arena, uint32_t count)
{
    return memset(arena_alloc(arena, count, sizeof(uint32_t)), 0xff, count * sizeof(uint32_t));
}

/* Gives each list room for the count that it holds, and empties it. */
static void allot(struct arena *arena, struct ids *lists, uint32_t list_count, uint32_t total)
{
    uint32_t *room = arena_alloc(arena, total, sizeof *room);
    for (uint32_t i = 0; i < list_count; i++) {
        lists[i].items = room;
        room += lists[i].count;
        lists[i].count = 0;
    }
}

struct graph graph_from_edges(struct arena *arena, uint32_t node_count, const struct edge *edges, uint32_t edge_count)
{
    struct ids *out = arena_array(arena, struct ids, node_count), *in = arena_array(arena, struct ids, node_count);
    for (uint32_t i = 0; i < edge_count; i++) {
        out[edges[i].from].count++;
        in[edges[i].to].count++;
    }
    allot(arena, out, node_count, edge_count);
    allot(arena, in, node_count, edge_count);
    for (uint32_t i = 0; i < edge_count; i++) {
        struct edge edge = edges[i];
        out[edge.from].items[out[edge.from].count++] = edge.to;
        in[edge.to].items[in[edge.to].count++] = edge.from;
    }
    return (struct graph){node_count, out, in};
}

static void discover(struct search *search, uint32_t node, uint32_t parent)
{
    search->number[node] = search->preorder.count;
    search->preorder.items[search->preorder.count++] = node;
    search->parent[node] = parent;
}

struct search graph_search(struct arena *arena, const struct graph *graph, uint32_t root)
{
    struct search search = {
        .preorder.items = no_nodes(arena, graph->count),
        .postorder.items = no_nodes(arena, graph->count),
        .number = no_nodes(arena, graph->count),
        .last = no_nodes(arena, graph->count),
        .parent = no_nodes(arena, graph->count),
    };
    uint32_t *followed = arena_array(arena, uint32_t, graph->count);

    discover(&search, root, NO_NODE);
    for (uint32_t node = root; node != NO_NODE;) {
        const struct ids *successors = &graph->successors[node];
        if (followed[node] == successors->count) {
            search.last[node] = search.preorder.count - 1;
            search.postorder.items[search.postorder.count++] = node;
            node = search.parent[node];
            continue;
        }
        uint32_t next = successors->items[followed[node]++];
        if (search.number[next] == NO_NODE) {
            discover(&search, next, node);
            node = next;
        }
    }
    return search;
}
