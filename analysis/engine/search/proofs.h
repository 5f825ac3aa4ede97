/* The prover's part in the search: what it proves needs no more runs, and where it fails it says which to make. */
#ifndef PTXLINT_ANALYSIS_ENGINE_SEARCH_PROOFS_H
#define PTXLINT_ANALYSIS_ENGINE_SEARCH_PROOFS_H

#include "analysis/engine/search/inquiry.h"

/* Once the block is chosen, and only once. Before the kernel is made ready to be run, it also lightens the agenda. */
void consult_prover(struct inquiry *inquiry);

/* Runs the kernel on the inputs at which a proof failed, and judges what comes of that. */
void follow_proof_leads(struct inquiry *inquiry);

/*
 * Asks about the `doubtful` blocks, which no valid run has come to. Where no thread can, it settles their obligations
 * and drops their leads. Returns ways into the others.
 */
struct reachability consult_on_reach(struct inquiry *inquiry, const bool *doubtful);

/* The first trial, with the inputs of a lead. */
struct trial trial_of_lead(const struct inquiry *inquiry, const struct proof_lead *lead);

#endif
