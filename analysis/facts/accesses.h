/* The memory that each op touches: where, how much, in which way, and how strongly ordered. */
#ifndef PTXLINT_ANALYSIS_FACTS_ACCESSES_H
#define PTXLINT_ANALYSIS_FACTS_ACCESSES_H

#include "analysis/facts/provenance.h"

enum __attribute__((packed)) access_kind {
    ACCESS_READ,
    ACCESS_WRITE,
    ACCESS_ATOMIC,   /* reads and writes as one */
    ACCESS_MBARRIER, /* an operation on an mbarrier object */
};

/* How the bytes are found from the address. */
enum __attribute__((packed)) footprint {
    FOOTPRINT_PLAIN,      /* `size` bytes for each thread, or `extent` of them */
    FOOTPRINT_ROWS,       /* the same, but only the first `rows` lanes of a warp give an address */
    FOOTPRINT_TILE,       /* for the warp, `rows` runs of `size` bytes that are `extent` elements apart */
    FOOTPRINT_DESCRIPTOR, /* the address is a matrix descriptor */
    FOOTPRINT_UNKNOWN,    /* a tensor copy: `size` bytes at least */
};

/* What must be waited for to know that an access is over. */
enum __attribute__((packed)) queue {
    QUEUE_NONE, /* it is synchronous */
    QUEUE_CP_ASYNC,
    QUEUE_BULK,       /* what a bulk group reads */
    QUEUE_BULK_WRITE, /* what it writes, for which `wait_group.read` does not wait */
    QUEUE_WGMMA,
    QUEUE_TCGEN05,
    QUEUE_MBARRIER, /* the op's MBARRIER access */
};

struct access {
    const struct op *op;
    value_id address;
    value_id extent; /* see `enum footprint`; or NO_VALUE */
    struct ids data; /* what a store or an atomic writes with; for `atom.cas`, the expected value and then the new */
    value_id root;   /* of the address, or NO_VALUE */
    uint32_t size;
    uint16_t rows;
    enum space space;  /* never CLUSTER. GENERIC only if it could be any. */
    bool is_generic;   /* the address is a generic one */
    bool is_operand_a; /* of a product */
    enum access_kind kind;
    enum footprint footprint;
    enum queue queue;
    enum order order; /* with the instruction's default filled in, so never NONE */
    enum scope scope; /* likewise, but NONE if it is weak */
};

struct access_span {
    const struct access *items;
    uint32_t count;
};

/* In the order of their ops. */
struct accesses {
    const struct access *items;
    uint32_t count;
    const uint32_t *first_of_op;
};

struct accesses find_accesses(const struct kernel *kernel, const struct provenance *provenance);

/* Of a copy: its ends in shared memory, the destination first; then one in global memory; and an mbarrier last. */
static inline struct access_span accesses_of_op(const struct accesses *accesses, uint32_t op)
{
    uint32_t first = accesses->first_of_op[op], count = accesses->first_of_op[op + 1] - first;
    return (struct access_span){count ? &accesses->items[first] : NULL, count};
}

static inline bool access_writes(const struct access *access)
{
    return access->kind == ACCESS_WRITE || access->kind == ACCESS_ATOMIC;
}

static inline bool access_is_strong(const struct access *access)
{
    return access->order != ORDER_WEAK && access->kind != ACCESS_MBARRIER && access->queue == QUEUE_NONE;
}

/* Whether it is an atomic that can give a word its first value: by exchange, or by clearing one bit at a time. */
static inline bool sets_bits(const struct access *access)
{
    return access->op->mnemonic->mode == MODE_EXCH || access->op->mnemonic->mode == MODE_AND;
}

static inline bool may_be_shared(const struct access *access)
{
    return access->space == SPACE_SHARED || access->space == SPACE_GENERIC;
}

static inline bool order_acquires(enum order order)
{
    return order == ORDER_ACQUIRE || order == ORDER_ACQ_REL || order == ORDER_SC;
}

static inline bool order_releases(enum order order)
{
    return order == ORDER_RELEASE || order == ORDER_ACQ_REL || order == ORDER_SC;
}

#endif
