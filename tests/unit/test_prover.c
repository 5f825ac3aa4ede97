/* Fine points that the random kernels do not have, or seldom. No witness can hide a false proof here. */
#include "analysis/prove/prove.h"
#include "tests/unit/harness.h"
#include "tests/unit/kernels.h"

enum { NOTHING, CONVERGES, BOTH = USUAL_PROPERTIES };

#define AT(index) " mov.u32 %r14, s; mad.lo.u32 %r15, " index ", 4, %r14; "
#define STORE(index) AT(index) "st.shared.u32 [%r15], %r1; "
#define LOAD(index) AT(index) "ld.shared.u32 %r13, [%r15]; "
#define FIRST_WARP " setp.lt.u32 %p0, %r1, 32; "
#define FIRST_THREAD " setp.eq.u32 %p0, %r1, 0; "
#define WORK " st.global.u32 [%rd0], %r1; "
#define OWN_ROW " shl.b32 %r2, %r1, 2; " STORE("%r2")
#define MATRIX " ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%r4, %r5, %r6, %r7}, [%r15]; "
#define TILE(index, pitch)                                                                                             \
    AT(index)                                                                                                          \
    "wmma.store.d.sync.aligned.row.m16n16k16.shared.f32 [%r15], {%r1, %r1, %r1, %r1, %r1, %r1, %r1, %r1}, " pitch ";"
#define TRIPS(body) " mov.u32 %r2, 0; AGAIN: " body " add.u32 %r2, %r2, 1; setp.lt.u32 %p1, %r2, %r0; @%p1 bra AGAIN; "
#define COMPLEMENTS(test)                                                                                              \
    "setp.lt.f32 %p0, %r0, 0f00000000; setp." test ".f32 %p1, %r0, 0f00000000; xor.b32 %r2, %r1, 1;"                   \
    "@%p0 bra A;" STORE("%r1") "A: @%p1 bra B;" STORE("%r2") "B:"

static const struct {
    const char *body;
    property_set proved;
    unsigned arch;
    uint32_t threads;
} kernels[] = {
    /* Threads that leave are let off, and those that join another arm are not. */
    {FIRST_WARP "@%p0 ret; bar.sync 0;", BOTH},
    {FIRST_WARP "@%p0 ret; bar.sync 0;", NOTHING, .arch = 60},
    {FIRST_WARP "@%p0 ret; setp.eq.u32 %p1, %r0, 0; @%p1 bra A; bar.sync 0; A:" WORK, BOTH},
    {FIRST_WARP "@%p0 bra A; bar.sync 0; A:" WORK, NOTHING},
    {FIRST_WARP "@%p0 bra A; bra B; A: setp.ne.u32 %p1, %r0, 0; @%p1 bra C; B:" WORK "bra D; C: bar.sync 0; D:" WORK,
     NOTHING},

    /* A barrier with a count waits for threads that have left, and for whoever uses its number. */
    {FIRST_WARP "@%p0 bar.sync 1, 32;", BOTH},
    {FIRST_WARP "@%p0 ret; bar.sync 1, 64;", NOTHING},
    {FIRST_WARP "@%p0 bar.sync 1, 32; @!%p0 bar.sync 1, 32;", NOTHING},

    /* A shuffle needs the lane that it reads. */
    {"shfl.sync.down.b32 %r2, %r1, 1, 31, -1;", BOTH},
    {"shfl.sync.down.b32 %r2, %r1, 1, 31, -1;", NOTHING, .threads = 48},
    {FIRST_THREAD "@%p0 ret; shfl.sync.idx.b32 %r2, %r1, 0, 31, -1;", NOTHING},
    {"setp.lt.u32 %p0, %r1, %r0; vote.sync.ballot.b32 %r2, %p0, -1; @%p0 bar.warp.sync %r2;" WORK, BOTH},
    {FIRST_THREAD "@%p0 bra.uni A;" WORK "A:", NOTHING},

    /* NaN fails both `lt` and `ge`. */
    {COMPLEMENTS("ge"), CONVERGES},
    {COMPLEMENTS("geu"), BOTH},

    /* With no barrier in the loop, any two trips can meet. */
    {TRIPS("mad.lo.u32 %r3, %r1, 2, %r2;" STORE("%r3")), CONVERGES},
    {TRIPS("mad.lo.u32 %r3, %r1, 2, %r2;" STORE("%r3") "bar.sync 0;"), BOTH},

    /* Other lanes move the row whose address a thread gives, and all of a warp's lanes its tile. */
    {OWN_ROW MATRIX, CONVERGES},
    {OWN_ROW "bar.warp.sync -1;" MATRIX, BOTH},
    {"shr.u32 %r2, %r1, 5; shl.b32 %r2, %r2, 4;" TILE("%r2", "32"), BOTH},
    {"shr.u32 %r2, %r1, 5; shl.b32 %r2, %r2, 4;" TILE("%r2", "16"), CONVERGES},

    /* Atomics agree only if they are equally wide, and mbarriers only while they live. */
    {"red.shared.add.u32 [s], 1; red.shared.add.u32 [s], 2;", BOTH},
    {"red.shared.add.u32 [s], 1; red.shared.add.u64 [s], 2;", CONVERGES},
    {FIRST_THREAD "@%p0 bra A; mbarrier.arrive.shared.b64 %rd2, [s]; bra B;"
                  "A: mbarrier.arrive.shared.b64 %rd2, [s]; mbarrier.inval.shared.b64 [s]; B:",
     CONVERGES},

    /* Nothing is known of where a variable lies. */
    {"mov.u32 %r2, s; setp.lt.u32 %p0, %r2, 4096; @%p0 st.shared.u32 [s], %r1;", CONVERGES},

    /* A word that nobody writes meanwhile is the same for all, but one on the stack is each thread's own. */
    {FIRST_THREAD
     "@%p0 st.shared.u32 [s], %r0; bar.sync 0;" LOAD("0") "setp.eq.u32 %p1, %r13, 0; @%p1 bar.sync 0;" WORK,
     BOTH},
    {FIRST_THREAD "@%p0 st.shared.u32 [s], %r0;" LOAD("0") "setp.eq.u32 %p1, %r13, 0; @%p1 bar.sync 0;" WORK, NOTHING},
    {"mov.u32 %r2, stack; add.u32 %r2, %r2, %r0; st.local.u32 [%r2], %r1; ld.local.u32 %r3, [stack];"
     "setp.eq.u32 %p1, %r3, 0; @%p1 bar.sync 0;" WORK,
     NOTHING},
};

TEST_EACH(proves_just_what_holds, COUNT_OF(kernels))
{
    struct facts facts = facts_of(kernels[row].body);
    struct launch launch = {.block = {kernels[row].threads ? kernels[row].threads : 64, 1, 1}};
    struct proof_request request = {&launch, kernels[row].arch ? kernels[row].arch : 90, USUAL_PROPERTIES};
    ck_assert_uint_eq(prove(&facts, &request).proved & ~kernels[row].proved, 0);
    request.is_thorough = true;
    ck_assert_uint_eq(prove(&facts, &request).proved, kernels[row].proved);
}

TEST(pointers_are_distinct_unless_the_host_repeats_one)
{
    struct facts facts = facts_of("ld.global.u32 %r2, [%rd1]; setp.eq.u32 %p0, %r2, 0; @%p0 bar.sync 0;" WORK);
    struct launch launch = {.block = {64, 1, 1}};
    struct proof_request request = {&launch, 90, USUAL_PROPERTIES};
    ck_assert_uint_eq(prove(&facts, &request).proved, BOTH);
    launch.repeats_buffer = true;
    ck_assert_uint_eq(prove(&facts, &request).proved, NOTHING);
}
