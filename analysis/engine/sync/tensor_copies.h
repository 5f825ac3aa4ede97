/*
 * Tensor copies into shared memory, whose size is in a tensor map and not in the PTX.
 *
 * The first bytes are written when the copy is issued. The rest lands as late as it can, when no thread can go on
 * without it. By then its phase's bytes are known, and so are the copies in flight beside it, which bound the room that
 * it has. One tensor map always moves the same number of bytes, so what one phase shows holds for the others.
 * A copy whose size the host code gives is written whole when it is issued, and only its bytes come late.
 */
#ifndef PTXLINT_ANALYSIS_ENGINE_SYNC_TENSOR_COPIES_H
#define PTXLINT_ANALYSIS_ENGINE_SYNC_TENSOR_COPIES_H

#include "analysis/engine/sync/phases.h"

void start_tensor_copy(struct machine *m, const struct access *data, const struct use *signal, uint32_t cta);
void forget_tensor_copies(struct machine *m, struct mbarrier *barrier);

/* Of all the numbers of bytes that the tensor copies in flight could bring, the nearest to what the mbarrier lacks. */
int64_t bytes_in_flight(const struct machine *m, const struct mbarrier *barrier);

static inline bool can_land(const struct machine *m, const struct mbarrier *barrier)
{
    return barrier->bytes_origin || bytes_in_flight(m, barrier) == barrier->bytes;
}

/* The caller ends the phase. */
void land_tensor_copies(struct machine *m, struct mbarrier *barrier);

/* Ends the oldest phase that a thread waits for and that only tensor copies hold up. Returns whether there was one. */
bool land_awaited_copies(struct machine *m);

#endif
