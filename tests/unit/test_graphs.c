/* Dominators, frontiers and loops against their definitions, on random graphs that are often irreducible. */
#include "analysis/ir/control.h"
#include "tests/unit/harness.h"
#include "tests/unit/kernels.h"
#include "tests/unit/random.h"

enum { SEEDS = 8, GRAPHS_PER_SEED = 60, MAX_NODES = 24 };

typedef uint32_t node_set;
#define EVERY_NODE UINT32_MAX

/* Check records each assertion that passes, which is slow in the innermost loops. */
#define REQUIRE(condition) ((condition) ? (void)0 : ck_abort_msg("%s", #condition))

static node_set only(uint32_t node)
{
    return (node_set)1 << node;
}

static bool has(node_set set, uint32_t node)
{
    return set >> node & 1;
}

static node_set set_of(const struct ids *nodes)
{
    node_set set = 0;
    vec_each (node, nodes)
        set |= only(*node);
    return set;
}

/* Mostly short forward edges, as in a program; also repeated edges, self loops and nodes that nothing reaches. */
static struct graph random_graph(struct random *random)
{
    uint32_t count = 1 + random_below(random, MAX_NODES), wildness = 2 + random_below(random, 8);
    VEC(struct edge) edges = {0};
    for (uint32_t from = 0; from < count; from++) {
        for (uint32_t left = 1 + random_below(random, 3); left; left--) {
            uint32_t to =
                random_below(random, wildness) ? from + 1 + random_below(random, 3) : random_below(random, count);
            if (to < count)
                vec_push(&test_arena, &edges, (struct edge){from, to});
        }
    }
    return graph_from_edges(&test_arena, count, edges.items, edges.count);
}

static node_set reachable(const struct graph *graph, node_set from, node_set within)
{
    node_set reached = from & within;
    for (node_set before = 0; before != reached;) {
        before = reached;
        for (uint32_t node = 0; node < graph->count; node++)
            if (has(reached, node))
                reached |= set_of(&graph->successors[node]) & within;
    }
    return reached;
}

/* The nodes that cannot be reached without passing it. */
static node_set dominated_by(const struct graph *graph, uint32_t root, uint32_t node)
{
    return reachable(graph, only(root), EVERY_NODE) & ~reachable(graph, only(root), ~only(node));
}

static void check_dominators(const struct graph *graph, uint32_t root)
{
    struct dominators found = dominators_find(&test_arena, graph, root);
    const struct ids *frontiers = dominance_frontiers(&test_arena, graph, &found, UINT32_MAX);
    for (uint32_t a = 0; a < graph->count; a++) {
        node_set below = dominated_by(graph, root, a), strictly_below = below & ~only(a), next = 0;
        for (uint32_t b = 0; b < graph->count; b++) {
            REQUIRE(dominates(&found, a, b) == has(below, b));
            next |= has(below, b) ? set_of(&graph->successors[b]) : 0;
            /* Every strict dominator dominates the immediate one. */
            REQUIRE(!has(strictly_below, b) || (found.tree.parent[b] != b && has(below, found.tree.parent[b])));
        }
        REQUIRE(set_of(&frontiers[a]) == (next & ~strictly_below));
        REQUIRE(frontiers[a].count == (uint32_t)__builtin_popcount(next & ~strictly_below));
    }
}

TEST_EACH(dominators_and_frontiers_match_their_definitions, SEEDS)
{
    struct random random = random_seeded(row);
    for (unsigned i = 0; i < GRAPHS_PER_SEED; i++) {
        struct graph graph = random_graph(&random);
        check_dominators(&graph, 0);
    }
}

TEST_EACH(so_do_those_of_the_reversed_graph, SEEDS)
{
    struct random random = random_seeded(row);
    for (unsigned i = 0; i < GRAPHS_PER_SEED; i++) {
        struct graph graph = random_graph(&random), reversed = graph_reversed(&graph);
        check_dominators(&reversed, graph.count - 1);
    }
}

TEST(frontiers_past_the_limit_are_refused)
{
    const struct edge diamond[] = {{0, 1}, {0, 2}, {1, 3}, {2, 3}};
    struct graph graph = graph_from_edges(&test_arena, 4, diamond, COUNT_OF(diamond));
    struct dominators dominators = dominators_find(&test_arena, &graph, 0);
    ck_assert_ptr_null(dominance_frontiers(&test_arena, &graph, &dominators, 1));
    ck_assert_ptr_nonnull(dominance_frontiers(&test_arena, &graph, &dominators, 2));
}

static node_set members(const struct loop_nest *nest, const struct loop *loop)
{
    return loop ? set_of(&(struct ids){nest->layout.items + loop->header, loop->last - loop->header + 1})
                : set_of(&nest->layout);
}

/* A loop is a whole strongly connected component of what is left of its parent without the parent's header. */
static void check_loop(const struct graph *graph, const struct loop_nest *nest, const struct loop *loop)
{
    uint32_t header = nest->layout.items[loop->header];
    node_set around =
        members(nest, loop->parent) & ~(loop->parent ? only(nest->layout.items[loop->parent->header]) : 0);
    struct graph reversed = graph_reversed(graph);
    node_set inside =
        reachable(graph, set_of(&graph->successors[header]), around) & reachable(&reversed, only(header), around);
    REQUIRE(members(nest, loop) == inside);
    REQUIRE(loop->depth == (loop->parent ? loop->parent->depth : 0) + 1 && loop->depth <= nest->depth);
    REQUIRE(loop->irreducible == ((inside & ~dominated_by(graph, 0, header)) != 0));
}

static void check_layout(const struct graph *graph, const struct loop_nest *nest)
{
    node_set reached = reachable(graph, only(0), EVERY_NODE);
    REQUIRE(set_of(&nest->layout) == reached && nest->layout.count == (uint32_t)__builtin_popcount(reached));
    for (uint32_t node = 0; node < graph->count; node++)
        REQUIRE(has(reached, node) ? nest->layout.items[nest->position[node]] == node
                                   : nest->position[node] == NO_NODE);
    for (uint32_t at = 0; at < nest->layout.count; at++) {
        const struct loop *innermost = NULL;
        vec_each (loop, nest)
            innermost = loop_contains(loop, at) ? loop : innermost;
        REQUIRE(nest->innermost[at] == innermost);
        vec_each (successor, &graph->successors[nest->layout.items[at]]) {
            uint32_t to = nest->position[*successor];
            const struct loop *loop = nest->innermost[to];
            REQUIRE(to > at || (loop && loop->header == to && loop_contains(loop, at)));
        }
    }
}

TEST_EACH(loops_and_their_layout_match_their_definitions, SEEDS)
{
    struct random random = random_seeded(row);
    uint32_t irreducible = 0, nested = 0;
    for (unsigned i = 0; i < GRAPHS_PER_SEED; i++) {
        struct graph graph = random_graph(&random);
        struct loop_nest nest = loops_find(&test_arena, &graph, 0);
        check_layout(&graph, &nest);
        vec_each (loop, &nest) {
            check_loop(&graph, &nest, loop);
            irreducible += loop->irreducible;
            nested += loop->depth > 1;
        }
    }
    ck_assert(irreducible && nested);
}

static block_id probe_block(const struct kernel *kernel, uint32_t index)
{
    return nth_op(kernel, OP_PREFETCH, index)->block;
}

#define HERE PROBE("%rd0")

TEST(a_branch_controls_its_arms_but_not_their_join)
{
    const struct kernel *kernel = build_kernel("", "setp.eq.u32 %p0, %r0, 0; setp.eq.u32 %p1, %r1, 0;" HERE
                                                   "@%p0 bra JOIN;" HERE "@%p1 bra JOIN;" HERE "JOIN:" HERE);
    ck_assert_uint_eq(block_join(kernel, probe_block(kernel, 0)), probe_block(kernel, 3));
    ck_assert_uint_eq(set_of(&kernel->controllers[probe_block(kernel, 2)]), only(probe_block(kernel, 1)));
    struct ids all = all_controllers(kernel, probe_block(kernel, 2));
    ck_assert_uint_eq(set_of(&all), only(probe_block(kernel, 0)) | only(probe_block(kernel, 1)));
    ck_assert_uint_eq(kernel->controllers[probe_block(kernel, 3)].count, 0);
}

TEST(a_failed_assertion_controls_nothing)
{
    const struct kernel *kernel = build_kernel("", "setp.eq.u32 %p0, %r1, 0; @%p0 bra FINE;" HERE "trap; FINE:" HERE);
    ck_assert(kernel->blocks[probe_block(kernel, 0)].doomed);
    ck_assert(!kernel->blocks[probe_block(kernel, 1)].doomed);
    ck_assert_uint_eq(kernel->controllers[probe_block(kernel, 1)].count, 0);
}

TEST(an_endless_loop_has_post_dominators)
{
    const struct kernel *kernel =
        build_kernel("", "setp.eq.u32 %p0, %r1, 0; AGAIN:" HERE "@%p0 bra JOIN;" HERE "JOIN:" HERE "bra AGAIN;");
    ck_assert_uint_eq(block_join(kernel, probe_block(kernel, 1)), probe_block(kernel, 2));
    ck_assert(!kernel->blocks[probe_block(kernel, 0)].doomed);
}
