/*
 * The answers to `clusterlaunchcontrol.try_cancel`. They come through the asynchronous proxy and are read by ordinary
 * loads, so a proxy fence must lie between a read of one and the request that overwrites it.
 */
#ifndef PTXLINT_ANALYSIS_ENGINE_SYNC_RESPONSES_H
#define PTXLINT_ANALYSIS_ENGINE_SYNC_RESPONSES_H

#include "analysis/engine/machine/machine.h"

void start_request(struct machine *m, const struct access *answer, uint32_t thread);

/* Any read of shared memory, after the first request. */
void note_response_read(struct machine *m, const struct access *read, const struct threads *threads);

#endif
