/* Carries out an access, doing only as much as its checks and the wanted results call for. */
#ifndef PTXLINT_ANALYSIS_ENGINE_MACHINE_MEMORY_H
#define PTXLINT_ANALYSIS_ENGINE_MACHINE_MEMORY_H

#include "analysis/engine/machine/machine.h"

/* For a copy that completes on an mbarrier: the actor that stands for it, and the block that it goes to. */
struct delivery {
    uint32_t actor;
    uint32_t cta; /* or NO_NODE for the one that the address names */
    uint32_t issued_at;
    /* For the rest of a tensor copy, once its size is clear: the bytes, and whether they are only its room. */
    uint32_t address, size;
    origin_set origin;
    bool is_guess;
};

void memory_start(struct machine *m);

/* `delivery` may be NULL. Returns whether the addresses were known well enough to be checked. */
bool run_access(struct machine *m, const struct access *access, const struct threads *threads,
                const struct delivery *delivery);

/* An access's address in one thread. */
uint64_t address_at(const struct machine *m, const struct access *access, uint32_t thread);
origin_set address_origin(const struct machine *m, const struct access *access);

/* The simulated block that a shared address is in, or NO_NODE if there is no such block. */
uint32_t cta_of_address(const struct machine *m, uint64_t address, uint32_t thread);

static inline uint32_t shared_offset(uint64_t address)
{
    return (uint32_t)address & ((1U << RANK_SHIFT) - 1);
}

/* The bytes that a tensor copy moves, if the host code says; else 0. */
uint32_t box_bytes(const struct machine *m, const struct op *op);

/* Leaves a word that the hardware makes up, such as the address of tensor memory, in a thread's shared memory. */
void deposit(struct machine *m, const struct access *access, uint32_t thread, uint32_t word);

#endif
