#include "fix/repair.h"

#include "support/hash.h"

/* Each trial is a compile. */
enum { MOST_TRIALS_FOR_A_STEP = 12, MOST_STEPS_FOR_A_FINDING = 6, MOST_TRIALS_FOR_BETTER = 2 };

/* What a trial leaves to be done. */
struct remainder {
    const struct complaint *first; /* of the unwanted */
    uint32_t unwanted;             /* targets, and what is new */
    uint32_t others;               /* that a barrier may mend, in the kernel that is being worked on */
    bool is_hopeless;
};

struct attempt {
    struct proposal proposal;
    struct recheck trial;
    struct remainder remainder;
};

edit_list edits_of_steps(struct arena *arena, const step_list *steps)
{
    edit_list edits = {0};
    vec_each (step, steps)
        vec_each (edit, &step->proposal.edits)
            vec_push(arena, &edits, *edit);
    return edits;
}

static struct recheck try_steps(const struct repair *repair)
{
    edit_list edits = edits_of_steps(repair->bench->arena, &repair->steps);
    return try_edits(repair->bench, repair->input, &edits);
}

void repair_start(struct repair *repair)
{
    repair->inherited = repair->steps.count;
    repair->standing = try_steps(repair);
}

static proposer *proposer_for(enum remedy remedy)
{
    if (remedy & (REMEDY_RELEASE_FENCE | REMEDY_ACQUIRE_FENCE))
        return propose_fences;
    if (remedy & (REMEDY_BLOCK_BARRIER | REMEDY_WARP_BARRIER))
        return propose_barriers;
    if (remedy & REMEDY_WIDER_SCOPE)
        return propose_wider_scope;
    return remedy & REMEDY_MOVED_BARRIER ? propose_moved_barrier : NULL;
}

static bool is_in_added_code(const struct complaint *complaint)
{
    vec_each (trail, &complaint->trails)
        vec_each (at, &trail->lines)
            if (!at->line)
                return true;
    return false;
}

/* A fault may hide another, which then needs a step of its own. But a barrier that diverges is the step's own doing. */
static struct remainder assess(const struct repair *repair, const struct recheck *trial, const struct map *targets,
                               uint64_t kernel)
{
    struct remainder remainder = {.is_hopeless = !recheck_compiles(trial, &repair->standing)};
    vec_each (complaint, &trial->complaints) {
        bool is_new = !recheck_has(&repair->standing, complaint);
        if (!is_new && !(complaint->remedy && map_get(targets, complaint->places))) {
            remainder.others += complaint->kernel == kernel && proposer_for(complaint->remedy) == propose_barriers;
            continue;
        }
        /* Where one instance needs the stronger barrier, the weaker is of no use. */
        if (!remainder.unwanted++ ||
            (remainder.first->remedy == REMEDY_WARP_BARRIER && complaint->remedy == REMEDY_BLOCK_BARRIER))
            remainder.first = complaint;
        remainder.is_hopeless |= is_new && (!proposer_for(complaint->remedy) || is_in_added_code(complaint) ||
                                            complaint->remedy & REMEDY_MOVED_BARRIER);
    }
    return remainder;
}

static bool is_better(const struct remainder *a, const struct remainder *b)
{
    return a->unwanted != b->unwanted ? a->unwanted < b->unwanted : a->others < b->others;
}

/* Equal for proposals that give the same text. */
static uint64_t hash_edits(const edit_list *edits)
{
    uint64_t sum = 0;
    vec_each (edit, edits)
        sum += hash_text(hash_number((uintptr_t)edit->source, pair_key(edit->replaced.start, edit->replaced.end)),
                         edit->text);
    return sum;
}

/* The first proposal that leaves nothing to do, or else the one that leaves least. False if none mends `complaint`. */
static bool choose(struct repair *repair, const struct complaint *complaint, const struct map *targets,
                   struct attempt *best)
{
    struct arena *arena = repair->bench->arena;
    proposal_list proposals = {0};
    if (proposer_for(complaint->remedy))
        proposer_for(complaint->remedy)(arena, complaint, &proposals);
    struct map tried = {0};
    uint32_t trials_left = MOST_TRIALS_FOR_A_STEP;
    bool has_any = false;
    for (uint32_t i = 0; i < proposals.count && trials_left; i++) {
        struct attempt attempt = {proposals.items[i]};
        if ((has_any && attempt.proposal.loops > best->proposal.loops) ||
            (*map_slot(arena, &tried, hash_edits(&attempt.proposal.edits)))++ ||
            !boundary_allows(repair->boundary, &attempt.proposal.edits))
            continue;
        vec_push(arena, &repair->steps, (struct repair_step){attempt.proposal});
        attempt.trial = try_steps(repair);
        repair->steps.count--;
        trials_left--;
        attempt.remainder = assess(repair, &attempt.trial, targets, complaint->kernel);
        if (attempt.remainder.is_hopeless || map_get(&attempt.trial.keys, directed_key(complaint)) ||
            (has_any && !is_better(&attempt.remainder, &best->remainder)))
            continue;
        *best = attempt;
        has_any = true;
        if (!best->remainder.unwanted && !best->remainder.others)
            break;
        trials_left = trials_left < MOST_TRIALS_FOR_BETTER ? trials_left : MOST_TRIALS_FOR_BETTER;
    }
    return has_any;
}

static void take_steps(struct repair *repair, uint32_t first_step, const struct recheck *trial)
{
    kernel_keys kernels = {0};
    vec_each (complaint, &repair->standing.complaints)
        if (!recheck_has(trial, complaint))
            vec_push(repair->bench->arena, &kernels, complaint->kernel);
    for (uint32_t i = first_step; i < repair->steps.count; i++)
        repair->steps.items[i].kernels = kernels;
    repair->standing = *trial;
}

void repair_mend(struct repair *repair, const complaint_list *targets)
{
    struct arena *arena = repair->bench->arena;
    struct map places = {0};
    vec_each (target, targets)
        *map_slot(arena, &places, target->places) = 1;
    uint32_t first_step = repair->steps.count;
    struct attempt attempt = {.remainder = assess(repair, &repair->standing, &places, 0)};
    while (attempt.remainder.unwanted && repair->steps.count - first_step < MOST_STEPS_FOR_A_FINDING &&
           choose(repair, attempt.remainder.first, &places, &attempt))
        vec_push(arena, &repair->steps, (struct repair_step){attempt.proposal});
    if (attempt.remainder.unwanted)
        repair->steps.count = first_step;
    else if (repair->steps.count > first_step)
        take_steps(repair, first_step, &attempt.trial);
}

bool step_serves(const struct repair_step *step, uint64_t kernel)
{
    vec_each (served, &step->kernels)
        if (*served == kernel)
            return true;
    return false;
}

/* A later step in one of the same kernels, or NULL. */
static struct repair_step *find_rival(const step_list *steps, uint32_t index)
{
    for (uint32_t later = index + 1; later < steps->count; later++)
        vec_each (kernel, &steps->items[index].kernels)
            if (step_serves(&steps->items[later], *kernel))
                return &steps->items[later];
    return NULL;
}

static bool still_holds(struct repair *repair)
{
    struct recheck trial = try_steps(repair);
    struct remainder remainder = assess(repair, &trial, &(struct map){0}, 0);
    if (remainder.is_hopeless || remainder.unwanted)
        return false;
    repair->standing = trial;
    return true;
}

/* A barrier at the start of a loop's body can do the work of one at its end and of one before the loop. */
static bool can_do_without(struct repair *repair, struct repair_step *step, struct repair_step *rival)
{
    struct proposal own = step->proposal, other = rival->proposal;
    step->proposal = (struct proposal){0};
    if (still_holds(repair))
        return true;
    const struct proposal *rotated = other.rotated ? other.rotated : own.rotated;
    if (rotated) {
        rival->proposal = *rotated;
        if (still_holds(repair))
            return true;
    }
    step->proposal = own;
    rival->proposal = other;
    return false;
}

void repair_finish(struct repair *repair)
{
    struct arena *arena = repair->bench->arena;
    for (uint32_t i = repair->inherited; i < repair->steps.count; i++) {
        struct repair_step *step = &repair->steps.items[i], *rival = find_rival(&repair->steps, i);
        if (!rival || !can_do_without(repair, step, rival))
            continue;
        kernel_keys kernels = {0};
        vec_each (kernel, &step->kernels)
            vec_push(arena, &kernels, *kernel);
        vec_each (kernel, &rival->kernels)
            vec_push(arena, &kernels, *kernel);
        rival->kernels = kernels;
        step->kernels.count = 0;
    }
}
