/* The Semi-NCA algorithm of Georgiadis, and frontiers after Cooper, Harvey and Kennedy. */
#include "analysis/ir/dominators.h"

/* Indexed by preorder number, and holding preorder numbers. */
struct forest {
    uint32_t *ancestor, *semi, *least, *path;
};

/* The least semidominator on the path up from `node` through the nodes above `frontier`, which it shortens. */
static uint32_t least_semidominator(struct forest *forest, uint32_t node, uint32_t frontier)
{
    if (node <= frontier)
        return node;
    uint32_t length = 0;
    for (uint32_t n = node; forest->ancestor[n] > frontier; n = forest->ancestor[n])
        forest->path[length++] = n;
    while (length) {
        uint32_t n = forest->path[--length], above = forest->ancestor[n];
        if (forest->least[above] < forest->least[n])
            forest->least[n] = forest->least[above];
        forest->ancestor[n] = forest->ancestor[above];
    }
    return forest->least[node];
}

static const uint32_t *semidominators(struct arena *arena, const struct graph *graph, const struct search *search)
{
    uint32_t count = search->preorder.count;
    struct forest forest = {no_nodes(arena, count), no_nodes(arena, count), no_nodes(arena, count),
                            no_nodes(arena, count)};
    for (uint32_t i = count - 1; i > 0; i--) {
        uint32_t node = search->preorder.items[i];
        vec_each (predecessor, &graph->predecessors[node]) {
            if (search->number[*predecessor] == NO_NODE)
                continue;
            uint32_t candidate = least_semidominator(&forest, search->number[*predecessor], i);
            if (candidate < forest.semi[i])
                forest.semi[i] = candidate;
        }
        forest.least[i] = forest.semi[i];
        forest.ancestor[i] = search->number[search->parent[node]];
    }
    return forest.semi;
}

struct dominators dominators_find(struct arena *arena, const struct graph *graph, uint32_t root)
{
    struct search search = graph_search(arena, graph, root);
    const uint32_t *semi = semidominators(arena, graph, &search);

    uint32_t *immediate = no_nodes(arena, graph->count);
    for (uint32_t i = 1; i < search.preorder.count; i++) {
        uint32_t node = search.preorder.items[i], dominator = search.parent[node];
        while (search.number[dominator] > semi[i])
            dominator = immediate[dominator];
        immediate[node] = dominator;
    }

    struct edge *edges = arena_alloc(arena, graph->count, sizeof *edges);
    uint32_t edge_count = 0;
    for (uint32_t node = 0; node < graph->count; node++)
        if (immediate[node] != NO_NODE)
            edges[edge_count++] = (struct edge){immediate[node], node};
    struct graph tree = graph_from_edges(arena, graph->count, edges, edge_count);
    return (struct dominators){graph_search(arena, &tree, root)};
}

const struct ids *dominance_frontiers(struct arena *arena, const struct graph *graph,
                                      const struct dominators *dominators, uint32_t limit)
{
    const struct search *tree = &dominators->tree;
    uint32_t *latest = no_nodes(arena, graph->count);
    VEC(struct edge) members = {0};

    for (uint32_t join = 0; join < graph->count; join++) {
        vec_each (predecessor, &graph->predecessors[join]) {
            if (tree->number[*predecessor] == NO_NODE)
                continue;
            for (uint32_t n = *predecessor; n != tree->parent[join] && latest[n] != join; n = tree->parent[n]) {
                latest[n] = join;
                vec_push(arena, &members, (struct edge){n, join});
            }
        }
        if (members.count > limit)
            return NULL;
    }
    return graph_from_edges(arena, graph->count, members.items, members.count).successors;
}
