/* What the host's registers and memory hold on some of its paths. States share what they have not changed. */
#ifndef PTXLINT_HOST_SYMBOLIC_STATE_H
#define PTXLINT_HOST_SYMBOLIC_STATE_H

#include "analysis/launch/launch_site.h"
#include "host/symbolic/paths.h"
#include "host/x86/routine.h"

/* No object is as large as this, and no offset in one is as far from zero. */
#define FAR_OFFSET (INT64_C(1) << 48)

/* The first regions are the labels, under their own ids. */
typedef uint32_t region_id;

enum region_kind {
    REGION_LABEL,
    REGION_FRAME,
    REGION_HEAP,
    REGION_FOREIGN,    /* behind a pointer of unknown origin, and taken to overlap no other region */
    REGION_DEVICE,     /* kernels write it, so what it holds is never known */
    REGION_TENSOR_MAP, /* its address stands for the map's contents */
};

/* The bytes of a span are `value`, or else part of a `fill`, whose words are zeros or symbols of their own. */
enum { FILL_UNTOUCHED, FILL_ZEROS };

struct cell {
    int64_t start, end;
    expr_id value;
    uint32_t fill;
};

struct cells {
    VEC(struct cell) spans; /* in order, and apart */
    uint32_t owner;         /* the one state that may change them in place */
};

struct region {
    enum region_kind kind;
    bool is_constant;
    struct cells *initial; /* or NULL */

    expr_id bytes; /* of a device buffer, or a tensor map's box */
    struct host_place allocated_at;

    const struct routine *routine; /* of a frame */
    expr_id caller_stack;          /* where the arguments above its return address are */
};

struct holding {
    region_id region;
    struct cells *cells;
};

enum flags_kind { FLAGS_UNKNOWN, FLAGS_COMPARED, FLAGS_FLOATS_COMPARED, FLAGS_RESULT };

struct flags {
    enum flags_kind kind;
    expr_id a, b;
};

struct state {
    path_id path;
    expr_id registers[REGISTER_COUNT];
    struct flags flags;
    VEC(struct holding) holdings; /* by region */
    uint32_t id;
    bool owns_holdings;
};

/* What all states have in common. */
struct world {
    struct arena *arena;
    struct exprs exprs;
    struct paths paths;
    VEC(struct region) regions;
    struct map fill_words, foreign_regions;
    uint32_t fill_count, state_count;
    uint64_t work; /* in units of about one instruction */
};

region_id world_add_region(struct world *world, struct region region);
expr_id region_address(struct world *world, region_id region);
expr_id world_opaque(struct world *world, unsigned bits);

/* Both go on by themselves from here. */
struct state state_fork(struct world *world, struct state *state);

/* NULL if there are none. */
const struct cells *state_cells(const struct world *world, const struct state *state, region_id region);
void state_set_cells(struct world *world, struct state *state, region_id region, struct cells *cells);
void state_drop(struct world *world, struct state *state, region_id region);

/* The index of the first span that ends after the offset. */
uint32_t cells_find(const struct cells *cells, int64_t offset);

/* The piece of the cells from `start` to the next boundary, or to `end` if that is sooner. */
struct cell cells_piece(struct world *world, const struct cells *cells, int64_t start, int64_t end);

/* A piece of at most 8 bytes. */
expr_id cell_value(struct world *world, region_id region, struct cell cell);

expr_id state_read(struct world *world, const struct state *state, region_id region, int64_t offset, unsigned bytes);
void state_write(struct world *world, struct state *state, region_id region, struct cell cell);

/* Its words are unknown, and like no others. */
struct cell unknown_cell(struct world *world, int64_t start, int64_t end);

#endif
