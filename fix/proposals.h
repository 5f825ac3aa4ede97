/* The edits that might mend a finding. None is known to until it has been tried. */
#ifndef PTXLINT_FIX_PROPOSALS_H
#define PTXLINT_FIX_PROPOSALS_H

#include "fix/complaint.h"
#include "fix/writing.h"

typedef VEC(struct proposal) proposal_list;
typedef VEC(struct seam) seam_list;

/* Each adds its own, the most desirable first. */
typedef void proposer(struct arena *arena, const struct complaint *complaint, proposal_list *proposals);

proposer propose_barriers, propose_fences, propose_wider_scope, propose_moved_barrier;

/* The seams that control may pass on its way from one place to the next: those in the fewest loops first. */
seam_list seams_between(struct arena *arena, const struct trail *earlier, const struct trail *later);

/* Whether the `if` around a seam means the same if it ends there and starts again. */
bool can_split_branch(struct arena *arena, struct seam seam);

/* The statements on the way to a place, from the outside in, as the seams before them. */
seam_list statements_to(struct arena *arena, const struct trail *trail);

struct proposal proposal_to_add(struct arena *arena, struct seam seam, const char *call);

#endif
