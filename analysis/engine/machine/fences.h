/* The order that fences give, with the flags that carry it from one thread to another. */
#ifndef PTXLINT_ANALYSIS_ENGINE_MACHINE_FENCES_H
#define PTXLINT_ANALYSIS_ENGINE_MACHINE_FENCES_H

#include "analysis/engine/machine/clocks.h"

/* A word that strong accesses use as a flag: what was released on it for each block alone, and for any. */
struct flag {
    struct vector_clock **for_cta, *for_any; /* the first is NULL until it is written */
    uint32_t writer;                         /* the last */
};

void run_fence(struct machine *m, const struct op *op, const struct threads *threads);
void read_flag(struct machine *m, const struct access *access, uint32_t thread, const struct flag *flag);
void write_flag(struct machine *m, const struct access *access, uint32_t thread, struct flag *flag);

/* What a relaxed arrival releases. */
void release_fenced(struct machine *m, struct vector_clock **into, const struct threads *threads);

/* Lets the next relaxed arrivals of the threads release this too. */
void add_to_fenced(struct machine *m, const struct threads *threads, struct vector_clock *clock);

/* What a relaxed wait acquires: the copies at once, and the rest at the next fence. */
void acquire_relaxed(struct machine *m, const struct threads *threads, struct vector_clock *clock);

bool has_fenced_for_cluster(const struct machine *m, uint32_t thread, uint32_t since);

/* Whether a proxy fence stands between a thread's store at that time and what `reader` issues now. */
bool is_fenced_for_async(const struct machine *m, uint32_t reader, uint32_t writer, uint32_t time);
bool is_fenced_for_async_in_global(const struct machine *m, uint32_t reader, uint32_t time);

/* After a barrier, any of its threads can signal for the fences of all, as in NVIDIA's samples. */
void pool_fences(struct machine *m, const struct threads *threads);

#endif
