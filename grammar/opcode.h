/* What an instruction's dotted name says: a row of the instruction table, and the modifiers that go with it. */
#ifndef PTXLINT_GRAMMAR_OPCODE_H
#define PTXLINT_GRAMMAR_OPCODE_H

#include <stdbool.h>
#include <stdint.h>

enum __attribute__((packed)) opcode {
#define OPCODE(id, ...) OP_##id,
#include "grammar/opcodes.def"
#undef OPCODE
    OPCODE_COUNT
};

enum __attribute__((packed)) effect {
    EFFECT_UNKNOWN, /* may do anything */
    EFFECT_PURE,    /* a function of its operands */
    EFFECT_OPAQUE,  /* only writes registers, but two runs can differ */
    EFFECT_HINT,    /* touches no register, and no memory that ordinary loads see */
    EFFECT_BRANCH,
    EFFECT_CALL,
    EFFECT_RETURN,
    EFFECT_EXIT,
    EFFECT_TRAP,
    EFFECT_LOAD,
    EFFECT_STORE,
    EFFECT_ATOMIC,
    EFFECT_FENCE,
    EFFECT_BARRIER,
    EFFECT_CLUSTER_BARRIER,
    EFFECT_COLLECTIVE,
    EFFECT_MBARRIER,
    EFFECT_ASYNC_COPY,
    EFFECT_ASYNC_GROUP, /* commits a group of asynchronous operations, or waits for one */
    EFFECT_ASYNC_MATRIX,
    EFFECT_TENSOR_MEMORY,
};

/* What an instruction does to its first operand. All others are read. A call's results are in `struct call`. */
enum __attribute__((packed)) first_operand { FIRST_READ, FIRST_WRITTEN, FIRST_UPDATED };

/* Who must run an instruction together. For WARP and WARPGROUP that holds with `.aligned` or, in old PTX, `.sync`. */
enum __attribute__((packed)) group { GROUP_THREAD, GROUP_MASK, GROUP_WARP, GROUP_WARPGROUP, GROUP_BLOCK };

/* Which threads get the same result. */
enum __attribute__((packed)) result_kind { RESULT_AS_INPUTS, RESULT_PER_BLOCK, RESULT_PER_WARP, RESULT_VARIES };

struct opcode_info {
    const char *spelling;
    enum effect effect;
    enum first_operand first;
    enum group group;
    enum result_kind result;
};

extern const struct opcode_info opcode_table[OPCODE_COUNT];

/* PACKED is several numbers in one register, such as `.f16x2`, `.s16x2` or `.e4m3x4`. */
enum __attribute__((packed)) type_kind {
    TYPE_NONE,
    TYPE_PRED,
    TYPE_BITS,
    TYPE_UNSIGNED,
    TYPE_SIGNED,
    TYPE_FLOAT,
    TYPE_PACKED,
    TYPE_HANDLE
};

struct type {
    enum type_kind kind;
    uint16_t bits; /* of the whole register; 1 for a predicate */
};

enum __attribute__((packed)) space {
    SPACE_GENERIC,
    SPACE_REG,
    SPACE_PARAM,
    SPACE_LOCAL,
    SPACE_SHARED,
    SPACE_CLUSTER, /* .shared::cluster */
    SPACE_GLOBAL,
    SPACE_CONST,
    SPACE_TEX,
};

/* `.lo`, `.ls`, `.hi` and `.hs` are LT, LE, GT and GE with MOD_UNSIGNED; `.equ` and its kin add MOD_UNORDERED. */
enum __attribute__((packed)) compare { CMP_NONE, CMP_EQ, CMP_NE, CMP_LT, CMP_LE, CMP_GT, CMP_GE, CMP_NUM, CMP_NAN };

/* The operation of an atomic or a reduction, the connective of `setp`, or the mode of an instruction that has several.
 */
enum __attribute__((packed)) mode {
    MODE_NONE,
    MODE_AND,
    MODE_OR,
    MODE_XOR,
    MODE_ADD,
    MODE_MIN,
    MODE_MAX,
    MODE_INC,
    MODE_DEC,
    MODE_EXCH,
    MODE_CAS,
    MODE_POPC,
    MODE_UP,
    MODE_DOWN,
    MODE_BFLY,
    MODE_IDX, /* shfl */
    MODE_ALL,
    MODE_ANY,
    MODE_UNI,
    MODE_BALLOT, /* vote, match */
    MODE_LEFT,
    MODE_RIGHT, /* shf */
    MODE_A,
    MODE_B,
    MODE_C,
    MODE_D, /* the matrix of wmma.load and wmma.store */
    MODE_NEAREST,
    MODE_TRUNCATE,
    MODE_FLOOR,
    MODE_CEILING, /* cvt to a whole number */
    MODE_OTHER,   /* prmt.f4e and its kin */
};

/* As written: NONE leaves the instruction's default to the reader. */
enum __attribute__((packed)) order {
    ORDER_NONE,
    ORDER_WEAK,
    ORDER_VOLATILE,
    ORDER_RELAXED,
    ORDER_ACQUIRE,
    ORDER_RELEASE,
    ORDER_ACQ_REL,
    ORDER_SC
};
enum __attribute__((packed)) scope {
    SCOPE_NONE,
    SCOPE_BLOCK,
    SCOPE_CLUSTER,
    SCOPE_GPU,
    SCOPE_SYSTEM
}; /* membar.gl is GPU */

enum modifier {
    MOD_LO = 1 << 0,
    MOD_HI = 1 << 1,
    MOD_WIDE = 1 << 2,
    MOD_SAT = 1 << 3, /* .sat, .satfinite and .relu: the result is clamped */
    MOD_CC = 1 << 4,
    MOD_CLAMP = 1 << 5,
    MOD_SHIFTAMT = 1 << 6,
    MOD_UNSIGNED = 1 << 7,
    MOD_UNORDERED = 1 << 8,
    MOD_TO = 1 << 9,   /* cvta.to */
    MOD_UNI = 1 << 10, /* on bra, brx, call and ret */
    MOD_SYNC = 1 << 11,
    MOD_ALIGNED = 1 << 12,
    MOD_NC = 1 << 13,
    MOD_BYPASS_L1 = 1 << 14, /* .cg, .cv and .mmio */
    MOD_PARITY = 1 << 15,
    MOD_EXPECT_TX = 1 << 16, /* on an arrival */
    MOD_NOINC = 1 << 17,
    MOD_NO_COMPLETE = 1 << 18,
    MOD_READ = 1 << 19,        /* cp.async.bulk.wait_group.read */
    MOD_COMPLETE_TX = 1 << 20, /* .mbarrier::complete_tx::bytes */
    MOD_MULTICAST = 1 << 21,
    MOD_ASYNC = 1 << 22, /* fence.proxy.async, fence.proxy.async::generic */
    MOD_COLUMN_MAJOR = 1 << 23,
    MOD_CTA_PAIR = 1 << 24,    /* .cta_group::2 */
    MOD_PACK = 1 << 25,        /* cvt.pack, and .pack::16b or .unpack::16b in tensor memory */
    MOD_SPARSE = 1 << 26,      /* .sp, .sp::ordered_metadata */
    MOD_SHARED_ONLY = 1 << 27, /* .sync_restrict */
    MOD_STATIONARY = 1 << 28,  /* tcgen05.mma.ws */
    MOD_HALO = 1 << 29,        /* .im2col::w, whose operands add to what a tensor map moves */
    MOD_CACHE_HINT = 1 << 30,  /* .L2::cache_hint, whose policy is the last operand */
};

/* A dotted name, decoded. Instructions of one module that are spelt alike share one. */
struct mnemonic {
    const char *text; /* such as "ld.shared.v2.f32", without spaces */
    enum opcode opcode;
    struct type types[2]; /* the first two as written, so the destination's first */
    enum space spaces[2]; /* likewise; GENERIC where absent */
    enum compare compare;
    enum mode mode;
    enum order order;
    enum scope scope;
    uint8_t vector;     /* 2 for .v2 and so on; 1 without */
    uint8_t repeat;     /* 4 for .x4 and so on; 1 without */
    uint16_t m, n, k;   /* of .m16n8k16 or .m8n8; the lanes and bits of .32x32b; the depth of a .kind; else 0 */
    uint32_t modifiers; /* enum modifier */
};

/* The mnemonic keeps `text`. Returns NULL, or the end of a sentence that says why it cannot be an instruction. */
const char *decode_mnemonic(struct mnemonic *mnemonic, const char *text);

static inline const struct opcode_info *mnemonic_info(const struct mnemonic *mnemonic)
{
    return &opcode_table[mnemonic->opcode];
}

static inline bool mnemonic_has(const struct mnemonic *mnemonic, enum modifier modifier)
{
    return (mnemonic->modifiers & (uint32_t)modifier) != 0;
}

#endif
