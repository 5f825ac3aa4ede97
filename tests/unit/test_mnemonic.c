/* The instruction table, and the decoding of dotted names. */
#include "grammar/mnemonic.h"
#include "tests/unit/harness.h"

static struct mnemonic decode(const char *text)
{
    struct mnemonic mnemonic;
    ck_assert_ptr_null(decode_mnemonic(&mnemonic, text));
    return mnemonic;
}

TEST(every_row_is_found_by_its_spelling)
{
    for (int opcode = OP_UNKNOWN + 1; opcode < OPCODE_COUNT; opcode++)
        ck_assert_int_eq(decode(opcode_table[opcode].spelling).opcode, opcode);
}

static const struct {
    const char *text;
    enum opcode opcode;
    enum mode mode;
    uint32_t modifiers;
} NAMES[] = {
    {"bar.sync", OP_BARRIER_SYNC, MODE_NONE, MOD_SYNC | MOD_ALIGNED},
    {"bar.cta.arrive", OP_BARRIER_ARRIVE, MODE_NONE, MOD_ALIGNED},
    {"bar.red.popc.u32", OP_BARRIER_RED, MODE_POPC, MOD_ALIGNED},
    {"bar.warp.sync", OP_WARP_SYNC, MODE_NONE, MOD_SYNC},
    {"barrier.cta.sync", OP_BARRIER_SYNC, MODE_NONE, MOD_SYNC},
    {"barrier.cta.sync.aligned", OP_BARRIER_SYNC, MODE_NONE, MOD_SYNC | MOD_ALIGNED},
    {"barrier.cluster.arrive.aligned", OP_CLUSTER_ARRIVE, MODE_NONE, MOD_ALIGNED},
    {"mbarrier.arrive.expect_tx.shared.b64", OP_MBARRIER_ARRIVE, MODE_NONE, MOD_EXPECT_TX},
    {"mbarrier.expect_tx.shared.b64", OP_MBARRIER_EXPECT_TX},
    {"mbarrier.arrive_drop.noComplete.b64", OP_MBARRIER_ARRIVE_DROP, MODE_NONE, MOD_NO_COMPLETE},
    {"cp.async.cg.shared.global", OP_CP_ASYNC, MODE_NONE, MOD_BYPASS_L1},
    {"cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes", OP_CP_ASYNC_BULK, MODE_NONE, MOD_COMPLETE_TX},
    {"cp.async.bulk.prefetch.tensor.2d.L2.global", OP_CP_ASYNC_BULK_PREFETCH_TENSOR},
    {"cp.async.bulk.wait_group.read", OP_CP_ASYNC_BULK_WAIT_GROUP, MODE_NONE, MOD_READ},
    {"cp.reduce.async.bulk.tensor.1d.global.shared::cta.add", OP_CP_REDUCE_ASYNC_BULK_TENSOR, MODE_ADD},
    {"fence.proxy.async.shared::cta", OP_FENCE_PROXY, MODE_NONE, MOD_ASYNC},
    {"fence.proxy.async::generic.release", OP_FENCE_PROXY, MODE_NONE, MOD_ASYNC},
    {"fence.proxy.tensormap::generic.release.gpu", OP_FENCE_PROXY_TENSORMAP},
    {"red.async.relaxed.cluster.inc.u32", OP_RED_ASYNC, MODE_INC},
    {"st.weak.async.b32", OP_ST_ASYNC},
    {"st.bulk.weak.shared::cta", OP_ST_BULK},
    {"tcgen05.wait::ld.sync.aligned", OP_TCGEN05_WAIT_LD, MODE_NONE, MOD_SYNC | MOD_ALIGNED},
    {"tcgen05.ld.red.sync.aligned.32x32b.x2.max.f32", OP_TCGEN05_LD, MODE_MAX, MOD_SYNC | MOD_ALIGNED},
    {"tcgen05.mma.sp.cta_group::2.kind::f16", OP_TCGEN05_MMA, MODE_NONE, MOD_SPARSE | MOD_CTA_PAIR},
    {"mul.lo.u32", OP_MUL, MODE_NONE, MOD_LO},
    {"setp.lo.and.u32", OP_SETP, MODE_AND, MOD_UNSIGNED},
    {"bra.uni", OP_BRA, MODE_NONE, MOD_UNI},
    {"brx.idx.uni", OP_BRX, MODE_NONE, MOD_UNI},
    {"vote.sync.uni.pred", OP_VOTE, MODE_UNI, MOD_SYNC},
    {"shf.l.clamp.b32", OP_SHF, MODE_LEFT, MOD_CLAMP},
    {"wmma.load.a.sync.col.m16n16k16.f16", OP_WMMA_LOAD, MODE_A, MOD_SYNC | MOD_COLUMN_MAJOR},
    {"tld4.a.2d.v4.f32.f32", OP_TLD4},
    {"suld.b.1d.b32.trap", OP_SULD},
    {"cvt.pack.sat.u8.s32.b32", OP_CVT, MODE_NONE, MOD_PACK | MOD_SAT},
    {"teleport.shared.b32", OP_UNKNOWN},
    {"mbarrier.teleport", OP_UNKNOWN},
};

TEST_EACH(name_gives_opcode_and_modifiers, COUNT_OF(NAMES))
{
    struct mnemonic mnemonic = decode(NAMES[row].text);
    ck_assert_int_eq(mnemonic.opcode, NAMES[row].opcode);
    ck_assert_uint_eq(mnemonic.modifiers, NAMES[row].modifiers);
    ck_assert_int_eq(mnemonic.mode, NAMES[row].mode);
}

static const struct {
    const char *text;
    struct type type;
} TYPES[] = {
    {"pred", {TYPE_PRED, 1}},          {"u8", {TYPE_UNSIGNED, 8}},
    {"s4", {TYPE_SIGNED, 4}},          {"b1", {TYPE_BITS, 1}},
    {"b128", {TYPE_BITS, 128}},        {"b1024", {TYPE_BITS, 1024}},
    {"bf16", {TYPE_FLOAT, 16}},        {"tf32", {TYPE_FLOAT, 32}},
    {"e5m2", {TYPE_FLOAT, 8}},         {"f16x2", {TYPE_PACKED, 32}},
    {"f32x2", {TYPE_PACKED, 64}},      {"e4m3x2", {TYPE_PACKED, 16}},
    {"e2m1x2", {TYPE_PACKED, 8}},      {"e3m2x4", {TYPE_PACKED, 32}},
    {"ue8m0x2", {TYPE_PACKED, 16}},    {"texref", {TYPE_HANDLE, 64}},
    {"b4e", {TYPE_NONE, 0}},           {"sat", {TYPE_NONE, 0}},
    {"b6x16_p32", {TYPE_PACKED, 128}},
};

TEST_EACH(types_have_kind_and_width, COUNT_OF(TYPES))
{
    struct type type = decode_type((struct word){TYPES[row].text, (uint32_t)strlen(TYPES[row].text), 0});
    ck_assert_int_eq(type.kind, TYPES[row].type.kind);
    ck_assert_uint_eq(type.bits, TYPES[row].type.bits);
}

TEST(types_and_spaces_keep_their_order)
{
    struct mnemonic convert = decode("cvt.rn.f32.s64");
    ck_assert(convert.types[0].kind == TYPE_FLOAT && convert.types[1].bits == 64);
    struct mnemonic copy = decode("cp.async.bulk.shared::cluster.shared::cta");
    ck_assert(copy.spaces[0] == SPACE_CLUSTER && copy.spaces[1] == SPACE_SHARED);
    ck_assert_int_eq(decode("ld.param::entry.u32").spaces[0], SPACE_PARAM);
    ck_assert_int_eq(decode("ld.const[2].b32").spaces[0], SPACE_CONST);
    ck_assert_int_eq(decode("fence.acquire.sync_restrict::shared::cluster.cluster").spaces[0], SPACE_GENERIC);
}

TEST(other_modifiers_come_in_any_order)
{
    struct mnemonic load = decode("ld.u32.v4.gpu.global.acquire");
    ck_assert(load.vector == 4 && load.repeat == 1 && load.order == ORDER_ACQUIRE && load.scope == SCOPE_GPU);
    ck_assert_int_eq(decode("membar.gl").scope, SCOPE_GPU);
    ck_assert_int_eq(decode("barrier.cluster.wait").scope, SCOPE_NONE);
}

TEST(comparisons_are_normalised)
{
    ck_assert_int_eq(decode("setp.hi.u32").compare, CMP_GT);
    ck_assert_int_eq(decode("mul.hi.u32").compare, CMP_NONE);
    struct mnemonic unordered = decode("set.geu.u32.f32");
    ck_assert(unordered.compare == CMP_GE && unordered.modifiers == MOD_UNORDERED);
}

TEST(shapes_are_read)
{
    struct mnemonic product = decode("wgmma.mma_async.sync.aligned.m64n256k16.f32.bf16.bf16");
    ck_assert(product.m == 64 && product.n == 256 && product.k == 16);
    struct mnemonic load = decode("ldmatrix.sync.aligned.m8n8.x4.trans.shared.b16");
    ck_assert(load.m == 8 && load.n == 8 && load.k == 0 && load.repeat == 4 && load.vector == 1);
}
