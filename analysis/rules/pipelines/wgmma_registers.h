/*
 * Finds the instructions that touch the registers of a `wgmma.mma_async` while it owns them. This works on registers,
 * not values: the hazard lies in where a value is kept. A `mov` is no touch, as the assembler removes such copies.
 */
#ifndef PTXLINT_ANALYSIS_RULES_PIPELINES_WGMMA_REGISTERS_H
#define PTXLINT_ANALYSIS_RULES_PIPELINES_WGMMA_REGISTERS_H

#include "analysis/ir/kernel.h"

struct wgmma_tracker;

struct wgmma_tracker *wgmma_tracker_new(const struct kernel *kernel);

/* The searches share a budget in proportion to the kernel. Once it is spent, they find nothing. */
bool wgmma_tracker_is_spent(const struct wgmma_tracker *tracker);

/* A touch of the accumulators before a `wgmma.wait_group` that covers the product, or NULL. */
const struct site *touch_before_wait(struct wgmma_tracker *tracker, const struct op *product);

/* The same for a write to the registers that hold A. */
const struct site *overwrite_before_wait(struct wgmma_tracker *tracker, const struct op *product);

/* A touch of its registers that no `wgmma.fence` follows; the product itself if no fence comes before it; or NULL. */
const struct site *touch_without_fence(struct wgmma_tracker *tracker, const struct op *product);

#endif
