/* Memory as the code sees it: through addresses that are expressions. */
#ifndef PTXLINT_HOST_SYMBOLIC_POINTERS_H
#define PTXLINT_HOST_SYMBOLIC_POINTERS_H

#include "host/symbolic/state.h"

/* An address is its base plus its offset. The base is a region's address, a choice, or whatever else it comes to. */
struct pointer {
    expr_id base, offset;
};

struct pointer pointer_split(struct world *world, expr_id address);

/* The region that an address surely points into, or 0. */
region_id pointer_region(struct world *world, expr_id address);

/* A difference or comparison of two numbers, either of which may be an address. */
expr_id pointer_binary(struct world *world, const struct state *state, enum expr_kind kind, expr_id a, expr_id b);

/* At most 8 bytes. What is unknown comes back as a new symbol. */
expr_id memory_load(struct world *world, const struct state *state, expr_id address, unsigned bytes);
void memory_store(struct world *world, struct state *state, expr_id address, unsigned bytes, expr_id value);

/* These take FAR_OFFSET bytes to mean the rest of the variable. */
void memory_forget(struct world *world, struct state *state, expr_id address, int64_t bytes);
void memory_clear(struct world *world, struct state *state, expr_id address, int64_t bytes);
void memory_copy(struct world *world, struct state *state, expr_id to, expr_id from, int64_t bytes);

/* The cells from an address to the end of its variable, at offsets from the address. Untouched bytes are left out. */
typedef VEC(struct cell) cell_list;
cell_list memory_cells(struct world *world, const struct state *state, expr_id address, int64_t bytes);

#endif
