/* A barrier between the two accesses of a race. */
#include "fix/proposals.h"

/* The weaker barrier is tried at the best few seams, before the stronger is tried at any. */
enum { MOST_WARP_SEAMS = 4 };

static struct proposal plain_proposal(struct arena *arena, struct seam seam, const char *call)
{
    struct proposal proposal = {arena_printf(arena, "add %s %s", call, seam_name(arena, seam)), .loops = seam.loops};
    insert_statement(arena, &proposal.edits, seam, arena_printf(arena, "%s;", call));
    return proposal;
}

struct proposal proposal_to_add(struct arena *arena, struct seam seam, const char *call)
{
    struct proposal proposal = plain_proposal(arena, seam, call);
    const struct statement *block = seam.statement->parent;
    if (seam.is_after && !seam.statement->next && block->kind == STATEMENT_BLOCK && block->parent &&
        block->parent->kind == STATEMENT_LOOP) {
        struct proposal rotated =
            plain_proposal(arena, (struct seam){seam.outline, block->first, false, seam.loops}, call);
        proposal.rotated = arena_copy(arena, &rotated, 1, sizeof rotated);
    }
    return proposal;
}

static void propose_splits(struct arena *arena, const seam_list *seams, const char *call, proposal_list *proposals)
{
    vec_each (seam, seams) {
        struct seam after = {seam->outline, seam->is_after ? seam->statement : seam->statement->previous, true};
        if (!after.statement || !can_split_branch(arena, after))
            continue;
        struct proposal proposal = {
            arena_printf(arena, "split the branch %s, with %s between its parts", seam_name(arena, after), call)};
        split_branch(arena, &proposal.edits, after, arena_printf(arena, "%s;", call));
        vec_push(arena, proposals, proposal);
        return;
    }
}

void propose_barriers(struct arena *arena, const struct complaint *complaint, proposal_list *proposals)
{
    const struct trail *later = &complaint->trails.items[0], *earlier = later;
    for (uint32_t i = complaint->trails.count; i-- > 1;)
        earlier = complaint->trails.items[i].role == ROLE_ACCESS ? &complaint->trails.items[i] : earlier;
    seam_list seams = seams_between(arena, earlier, later);
    if (complaint->remedy == REMEDY_WARP_BARRIER) {
        for (uint32_t i = 0; i < seams.count && i < MOST_WARP_SEAMS; i++)
            vec_push(arena, proposals, proposal_to_add(arena, seams.items[i], "__syncwarp()"));
        propose_splits(arena, &seams, "__syncwarp()", proposals);
    }
    vec_each (seam, &seams)
        vec_push(arena, proposals, proposal_to_add(arena, *seam, "__syncthreads()"));
    propose_splits(arena, &seams, "__syncthreads()", proposals);
}
