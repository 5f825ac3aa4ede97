/* What the parts of the reader share. */
#ifndef PTXLINT_HOST_READER_H
#define PTXLINT_HOST_READER_H

#include "host/host.h"
#include "host/symbolic/state.h"

enum { MAX_CALL_DEPTH = 96, ARGUMENT_REGISTERS = 6 };

/* What is known of a label beside its code or data. */
struct callee {
    const struct routine *routine; /* made on its first call */
    const struct library_function *model;
    const char *kernel;            /* the entry that it is the host's side of, or NULL */
    VEC(label_id) mentions;        /* the labels in its code or data */
    bool launches;                 /* itself, or through what it mentions */
    bool is_mentioned, is_written; /* a write may be through its address */
    bool is_skipped;               /* it is not followed, as it costs too much */
    bool was_entered, has_escaped;
    uint8_t activations;
    uint16_t site_count;
};

struct recorded_site {
    const struct launch_site *site;
    label_id kernel;
    uint64_t hash;
};

struct value_name {
    const char *name;
    uint32_t depth; /* of the frame that has the variable */
};

struct reader {
    struct assembly assembly;
    struct world world;
    struct callee *callees; /* by label */
    VEC(label_id) exported_variables;
    bool *is_library_file; /* a header of the toolkit or the compiler */

    region_id first_frame;
    region_id configuration; /* holds what `<<<>>>` has pushed */
    uint32_t depth;
    const struct x86_instruction *calls[MAX_CALL_DEPTH + 1]; /* the one under way in each frame */
    label_id functions[MAX_CALL_DEPTH + 1];
    bool is_in_helper;
    uint64_t work_limit;

    VEC(struct recorded_site) sites;
    uint32_t allocations;
    uint64_t digest; /* the sum of the hashes of all the launches met, repeats too */
    VEC(struct value_name) names;
    struct map name_indices, inputs;
    bool raises_shared_limit;
    bool has_lost_launch; /* one was met whose kernel is not known, or a path was given up */
};

static inline bool reader_is_spent(const struct reader *reader)
{
    return reader->world.work > reader->work_limit || reader->world.paths.is_exhausted;
}

static inline const struct host_label *reader_label(const struct reader *reader, label_id id)
{
    return &reader->assembly.labels.items[id];
}

/* The label that a value is exactly the address of, or 0. */
static inline label_id label_at(const struct reader *reader, expr_id address)
{
    struct expr node = expr_at(&reader->world.exprs, address);
    return node.kind == EXPR_ADDRESS && node.number < reader->assembly.labels.count ? (label_id)node.number : 0;
}

#endif
