#include "analysis/engine/search/shapes.h"

#include "analysis/engine/search/shape_hints.h"

enum {
    MAX_EXTENTS = 24,
    ODD_SIZE_VOTES = 7, /* that a size needs if it is neither a power of two nor whole warps */
    ROW_VOTES = 12,
    FOR_BEING_TOO_SMALL = -8,
};

struct extents {
    uint32_t items[MAX_EXTENTS];
    uint32_t count;
};

struct guesser {
    const struct kernel *kernel;
    struct candidates candidates;
};

static bool is_power_of_two(uint32_t n)
{
    return (n & (n - 1)) == 0;
}

static struct extents extents_along(const struct guesser *guesser, enum axis axis, bool is_alone)
{
    const struct shape_hints *hints = guesser->candidates.hints;
    struct extents extents = {.count = 0};
    for (unsigned odd = 0; odd < 2; odd++) {
        for (uint32_t n = 1; n <= guesser->candidates.max_threads && extents.count < MAX_EXTENTS;
             n = odd ? n + 1 : 2 * n) {
            unsigned votes = hints->votes[axis][n] + (is_alone ? hints->votes[AXIS_TOTAL][n] : 0U);
            bool is_usual = !odd && (axis != AXIS_X || n >= (is_alone                   ? WARP_SIZE
                                                             : uses_axis(hints, AXIS_Z) ? 1U
                                                                                        : 8U));
            bool has_evidence = votes >= (n % WARP_SIZE == 0 || (!odd && axis != AXIS_X) ? 1U : ODD_SIZE_VOTES);
            if (is_power_of_two(n) != odd && (is_usual || has_evidence))
                extents.items[extents.count++] = n;
        }
    }
    return extents;
}

/* What people launch when nothing says otherwise. */
static int32_t popularity(struct dim3 cta)
{
    uint32_t thread_total = volume(cta);
    int32_t score = thread_total == 256                         ? 4
                    : thread_total == 128                       ? 3
                    : thread_total == 64 || thread_total == 512 ? 2
                                                                : 0;
    if (cta.z > 1)
        score += cta.x == cta.y && (cta.x == 4 || cta.x == 8) ? 4 : 0;
    else if (cta.y > 1)
        score += cta.x == 32 ? 3 : cta.x == 16 ? 2 : 0;
    /* A width that is no power of two is the side of a small matrix. */
    if (cta.x == cta.y && !is_power_of_two(cta.x))
        score += 6;
    return score - (thread_total % WARP_SIZE != 0) - (cta.z > 1);
}

static bool is_listed(const struct candidates *list, struct dim3 cta)
{
    vec_each (candidate, list)
        if (candidate->shape.cta.x == cta.x && candidate->shape.cta.y == cta.y && candidate->shape.cta.z == cta.z)
            return true;
    return false;
}

static void offer(struct candidates *list, struct candidate candidate)
{
    uint32_t at = list->count;
    while (at && list->items[at - 1].score < candidate.score)
        at--;
    if (at == MAX_GUESSES || is_listed(list, candidate.shape.cta))
        return;
    list->count += list->count < MAX_GUESSES;
    for (uint32_t i = list->count - 1; i > at; i--)
        list->items[i] = list->items[i - 1];
    list->items[at] = candidate;
}

static struct candidate assess(const struct candidates *list, struct dim3 cta)
{
    const struct shape_hints *hints = list->hints;
    uint32_t thread_total = volume(cta);
    int32_t votes = hints->votes[AXIS_TOTAL][thread_total];
    bool leaves_tests_idle = false, leaves_axis_idle = false;
    for (enum axis axis = AXIS_X; axis < AXIS_TOTAL; axis++) {
        uint32_t extent = component_of(cta, axis);
        votes += hints->reads[axis] ? hints->votes[axis][extent] : 0;
        leaves_tests_idle |= extent < hints->exceeds[axis];
        leaves_axis_idle |= uses_axis(hints, axis) && extent == 1 && hints->votes[axis][1] < ODD_SIZE_VOTES;
    }
    /* In a kernel for one warp, the tests are the bounds of its loops. */
    leaves_tests_idle &= !(hints->suits_one_warp && cta.x == WARP_SIZE);
    /* A batch along y is left at one if the launch bound is all that one row strides by. */
    leaves_axis_idle &= cta.x != list->max_threads || hints->votes[AXIS_X][cta.x] < ROW_VOTES;
    bool is_one_warp = thread_total <= WARP_SIZE && thread_total < list->max_threads;
    enum plausibility plausibility = PLAUSIBLE;
    if (thread_total < hints->exceeds[AXIS_TOTAL] || (thread_total == 1 && hints->reads[AXIS_X]) ||
        (is_one_warp && leaves_tests_idle))
        plausibility = TOO_SMALL;
    else if ((is_one_warp && (votes < ODD_SIZE_VOTES || hints->numbers_warps)) ||
             (leaves_axis_idle && list->max_threads > WARP_SIZE))
        plausibility = MODEST;
    return (struct candidate){{cta, {1, 1, 1}},
                              votes + popularity(cta) + (leaves_tests_idle ? FOR_BEING_TOO_SMALL : 0) +
                                  (plausibility ? FOR_BEING_TOO_SMALL : 0),
                              plausibility,
                              votes > 0};
}

static void consider(struct guesser *guesser, struct dim3 cta)
{
    enum { MAX_DEPTH = 64 };
    uint32_t thread_total = volume(cta);
    if (!thread_total || thread_total > guesser->candidates.max_threads || cta.z > MAX_DEPTH)
        return;
    struct candidate candidate = assess(&guesser->candidates, cta);
    if (guesser->kernel->uses[OP_WGMMA] && thread_total % (WARPGROUP_WARPS * WARP_SIZE))
        candidate.score += FOR_BEING_TOO_SMALL;
    if (candidate.plausibility != TOO_SMALL)
        offer(&guesser->candidates, candidate);
}

static void append(struct candidates *candidates, struct shape shape, bool overlaps)
{
    if (candidates->source != BLOCK_INFERRED || candidates->count == MAX_CANDIDATES || is_listed(candidates, shape.cta))
        return;
    struct candidate *candidate = &candidates->items[candidates->count++];
    *candidate = assess(candidates, shape.cta);
    candidate->shape.cluster = shape.cluster;
    /* Generic code has tests that one warp leaves idle, yet a second warp that only gets in the way speaks louder. */
    if (overlaps && volume(shape.cta) == WARP_SIZE && candidate->plausibility == TOO_SMALL)
        candidate->plausibility = MODEST;
}

void guess_smaller_shape(struct candidates *candidates, struct shape shape, uint32_t index, bool overlaps)
{
    struct dim3 at = coordinates(shape.cta, index), *cta = &shape.cta;
    const uint8_t *votes = candidates->hints->votes[AXIS_X];
    uint32_t plane = cta->x * cta->y;
    /* A kernel that wants one row, or one column, wants a long one. */
    if (at.z && !at.y && !at.x)
        cta->z = at.z;
    else if (at.y && !at.x)
        *cta = (struct dim3){at.y == 1 && !at.z && !votes[cta->x] ? plane : cta->x, at.y, cta->z};
    else if (at.x == 1 && cta->y > 1 && !candidates->hints->votes[AXIS_Y][cta->y])
        *cta = (struct dim3){1, plane, cta->z};
    else if (at.x && (at.x < WARP_SIZE || at.x % WARP_SIZE == 0 || votes[at.x] >= ODD_SIZE_VOTES))
        cta->x = at.x;
    else if (at.x && plane == cta->x)
        cta->x = at.x - at.x % WARP_SIZE;
    append(candidates, shape, overlaps);
    /* Under -G a library reads %tid.y even for a block of one row, and its warps then look like rows. */
    if (overlaps && at.y == 1 && !at.x && !at.z && cta->x == WARP_SIZE && candidates->hints->numbers_warps)
        append(candidates, (struct shape){{plane, 1, 1}, shape.cluster}, false);
}

void guess_one_row(struct candidates *candidates, struct shape shape)
{
    append(candidates, (struct shape){{shape.cta.x, 1, 1}, shape.cluster}, true);
}

static void consider_all(struct guesser *guesser)
{
    const struct shape_hints *hints = guesser->candidates.hints;
    const struct extents one = {{1}, 1};
    bool has_z = uses_axis(hints, AXIS_Z), has_y = uses_axis(hints, AXIS_Y) || (has_z && hints->reads[AXIS_Y]);
    bool has_x = hints->reads[AXIS_X] || (!has_y && !has_z && (hints->reads[AXIS_Y] || hints->reads[AXIS_Z]));
    struct extents xs = has_x ? extents_along(guesser, AXIS_X, !has_y && !has_z) : one;
    struct extents ys = has_y ? extents_along(guesser, AXIS_Y, false) : one;
    struct extents zs = has_z ? extents_along(guesser, AXIS_Z, false) : one;
    vec_each (x, &xs) {
        vec_each (z, &zs) {
            vec_each (y, &ys)
                consider(guesser, (struct dim3){*x, *y, *z});
            if (has_y && hints->votes[AXIS_X][*x])
                consider(guesser, (struct dim3){*x, *x, *z});
            if (has_y && hints->exceeds[AXIS_TOTAL] % (*x * *z) == 0)
                consider(guesser, (struct dim3){*x, hints->exceeds[AXIS_TOTAL] / (*x * *z), *z});
            if (has_y && guesser->candidates.max_threads < MAX_BLOCK_THREADS &&
                guesser->candidates.max_threads % (*x * *z) == 0)
                consider(guesser, (struct dim3){*x, guesser->candidates.max_threads / (*x * *z), *z});
        }
    }
    if (!guesser->candidates.count)
        offer(&guesser->candidates, (struct candidate){{{guesser->candidates.max_threads, 1, 1}, {1, 1, 1}}});
}

static bool reaches_other_blocks(const struct kernel *kernel)
{
    vec_each (op, &kernel->ops)
        if (mnemonic_has(op->mnemonic, MOD_MULTICAST) || mnemonic_has(op->mnemonic, MOD_CTA_PAIR))
            return true;
    return kernel->uses[OP_MAPA];
}

/* A cluster that is sized only at launch is tried in its small shapes, with the likeliest block. */
static void add_clusters(struct guesser *guesser)
{
    struct dim3 clusters[] = {{2, 1, 1}, {1, 1, 1}, {1, 2, 1}, {2, 2, 1}, {4, 1, 1},
                              {4, 2, 1}, {2, 4, 1}, {8, 1, 1}, {4, 4, 1}};
    struct candidates *list = &guesser->candidates;
    struct candidates blocks = *list;
    /* Libraries reach even a block's own mbarriers through `mapa`, and drop the cluster barrier if it is alone. */
    bool is_likely_alone = guesser->kernel->uses[OP_MBARRIER_INIT] && !guesser->kernel->uses[OP_CLUSTER_ARRIVE];
    if (is_likely_alone) {
        clusters[0].x = 1;
        clusters[1].x = 2;
    }
    list->count = 0;
    vec_each (candidate, &blocks) {
        for (size_t i = 0;
             i < (candidate == blocks.items ? COUNT_OF(clusters) : 1) && list->count < MAX_GUESSES + LARGE_CLUSTERS;
             i++) {
            if (clusters[i].y > 1 && !list->hints->reads_cluster_axis[AXIS_Y] &&
                volume(clusters[i]) < MAX_CLUSTER_BLOCKS)
                continue;
            struct candidate *added = &list->items[list->count++];
            *added = *candidate;
            added->shape.cluster = clusters[i];
            if (volume(clusters[i]) == 1 && list->hints->reads_cluster_size && !is_likely_alone)
                added->plausibility = MODEST;
        }
    }
}

static bool is_launchable(struct dim3 extent, uint64_t limit)
{
    return extent.x && extent.y && extent.z && extent.x <= limit && (uint64_t)extent.y * extent.z <= limit / extent.x;
}

struct candidates guess_shapes(const struct facts *facts, const struct launch *launch)
{
    const struct function *function = facts->kernel->function;
    struct guesser guesser = {facts->kernel, {.hints = find_shape_hints(facts), .max_threads = MAX_BLOCK_THREADS}};
    struct dim3 cta = launch->block.x ? launch->block : function->reqntid;
    struct dim3 cluster = launch->cluster.x ? launch->cluster : function->cluster;
    if (is_launchable(function->maxntid, MAX_BLOCK_THREADS))
        guesser.candidates.max_threads = volume(function->maxntid);

    if (is_launchable(cta, MAX_BLOCK_THREADS)) {
        offer(&guesser.candidates, (struct candidate){.shape = {cta, {1, 1, 1}}});
        guesser.candidates.source = launch->block.x ? given_block_source(launch) : BLOCK_FROM_DIRECTIVE;
    } else {
        consider_all(&guesser);
        guesser.candidates.source = BLOCK_INFERRED;
    }
    if (is_launchable(cluster, MAX_CLUSTER_BLOCKS))
        vec_each (candidate, &guesser.candidates)
            candidate->shape.cluster = cluster;
    else if (reaches_other_blocks(facts->kernel))
        add_clusters(&guesser);
    return guesser.candidates;
}
