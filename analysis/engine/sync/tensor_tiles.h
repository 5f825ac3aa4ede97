/* The lanes and columns of tensor memory that an instruction touches. */
#ifndef PTXLINT_ANALYSIS_ENGINE_SYNC_TENSOR_TILES_H
#define PTXLINT_ANALYSIS_ENGINE_SYNC_TENSOR_TILES_H

#include "analysis/engine/machine/machine.h"

/* The 128 lanes are kept in eight bands of 16. A warp may use two of them. */
enum { TENSOR_COLUMNS = 512, TENSOR_BANDS = 8, BAND_LANES = 16, LANE_SHIFT = 16, COLUMN_MASK = 0xffff };

struct tensor_tile {
    uint32_t first, columns;
    uint8_t bands; /* as bits */
    bool writes;
};

struct tensor_tiles {
    struct tensor_tile items[2];
    uint32_t count;
    origin_set origin;
    bool names_foreign_lanes;
};

struct tensor_tiles tiles_of(const struct machine *m, const struct op *op, uint32_t thread);

/* Whether the code uses what a `tcgen05.ld` brings before it signals to other threads, or starts a product. */
bool is_used_at_once(const struct machine *m, const struct op *load);

#endif
