/* One state in place of two. */
#ifndef PTXLINT_HOST_SYMBOLIC_JOIN_H
#define PTXLINT_HOST_SYMBOLIC_JOIN_H

#include "host/symbolic/state.h"

/* Their paths exclude each other. Where they differ, the result holds a choice. */
void state_merge(struct world *world, struct state *state, const struct state *other);

/* What had been made when a loop began to be summarised. */
struct watermark {
    uint32_t fills, regions;
    expr_id exprs;
};

struct watermark world_watermark(const struct world *world);

/* Makes unknown whatever another trip changes. Returns whether that was anything not made unknown since the mark. */
bool state_widen(struct world *world, struct state *state, const struct state *other, struct watermark mark);

#endif
