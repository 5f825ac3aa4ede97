#include "host/library.h"

#include "host/launches.h"
#include "host/runtime.h"
#include "host/symbolic/pointers.h"
#include "host/symbolic/step.h"
#include "support/hash.h"

#include <fnmatch.h>

enum { STRING_BYTES = 32, MAX_GLOB = 64 };

static void changes_nothing(struct host_call *call)
{
    (void)call;
}

static void returns_first(struct host_call *call)
{
    call->result = call_argument(call, 0, 8);
}

static void returns_one(struct host_call *call)
{
    call->result = expr_constant(&call->reader->world.exprs, 64, 1);
}

static void never_returns(struct host_call *call)
{
    call->state->path = NEVER;
}

static void writes_through_arguments(struct host_call *call)
{
    forget_arguments(call, false);
}

static void hands_over_arguments(struct host_call *call)
{
    forget_arguments(call, true);
}

static void changes_string(struct host_call *call)
{
    returns_first(call);
    memory_forget(&call->reader->world, call->state, call->result, STRING_BYTES);
}

static void allocates(struct host_call *call)
{
    struct world *world = &call->reader->world;
    call->result = region_address(world, world_add_region(world, (struct region){REGION_HEAP}));
    if (strcmp(call->name, "calloc") == 0)
        memory_clear(world, call->state, call->result, FAR_OFFSET / 4);
}

static int64_t length_argument(struct host_call *call)
{
    uint64_t bytes;
    bool is_known = expr_is_constant(&call->reader->world.exprs, call_argument(call, 2, 8), &bytes);
    return is_known && bytes < FAR_OFFSET / 4 ? (int64_t)bytes : FAR_OFFSET;
}

static void copies(struct host_call *call)
{
    returns_first(call);
    memory_copy(&call->reader->world, call->state, call->result, call_argument(call, 1, 8), length_argument(call));
}

static void fills(struct host_call *call)
{
    struct world *world = &call->reader->world;
    uint64_t filler;
    returns_first(call);
    if (expr_is_constant(&world->exprs, call_argument(call, 1, 1), &filler) && !filler)
        memory_clear(world, call->state, call->result, length_argument(call));
    else
        memory_forget(world, call->state, call->result, length_argument(call));
}

/* The same text gives the same number. Only a word of the command line is the user's free choice. */
static void parses_number(struct host_call *call)
{
    struct reader *reader = call->reader;
    struct world *world = &reader->world;
    expr_id text = call_argument(call, 0, 8);
    if (starts_with(call->name, "strto") || starts_with(call->name, "__isoc23_strto"))
        memory_forget(world, call->state, call_argument(call, 1, 8), 8);
    if (expr_at(&world->exprs, text).has_address)
        return;
    uint32_t *input = map_slot(world->arena, &reader->inputs, text);
    *input = *input ? *input : expr_new_symbol(&world->exprs, 32, (struct unknown){UNKNOWN_INPUT});
    call->result = expr_unary(&world->exprs, EXPR_SEXT, 64, *input);
}

static void computes(struct host_call *call)
{
    static const struct {
        const char *stem;
        enum expr_kind kind;
    } functions[] = {{"ceil", EXPR_CEIL}, {"floor", EXPR_FLOOR}, {"round", EXPR_ROUND},
                     {"sqrt", EXPR_SQRT}, {"log2", EXPR_LOG2},   {"pow", EXPR_FLOAT_POW}};
    struct world *world = &call->reader->world;
    unsigned bytes = ends_with(call->name, "f") ? 4 : 8;
    struct expr node = {.bits = (uint8_t)(8 * bytes), .a = step_register(world, call->state, XMM0, bytes)};
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        node.kind = starts_with(call->name, functions[i].stem) ? functions[i].kind : node.kind;
    node.b = node.kind == EXPR_FLOAT_POW ? step_register(world, call->state, XMM1, bytes) : 0;
    call->float_result = expr_make(&world->exprs, node);
}

/* The first row that matches holds. */
static const struct library_function functions[] = {
    {"__cudaPushCallConfiguration", launch_push, .launches = true},
    {"__cudaPopCallConfiguration", launch_pop},
    {"__cudaLaunchKernel __cudaLaunchKernel_pts?", launch_kernel},
    {"cudaLaunchKernel cudaLaunchKernel_pts? cudaLaunchCooperativeKernel cudaLaunchCooperativeKernel_pts?",
     launch_kernel, .launches = true},
    {"cudaLaunchKernelExC*", launch_configured, .launches = true},
    {"cudaGraphAddKernelNode cudaGraphKernelNodeSetParams cudaGraphExecKernelNodeSetParams", launch_graph_node,
     .launches = true},
    {"__cudaRegisterFunction", runtime_register},
    {"__cudaRegisterLinkedBinary*", runtime_register_later},
    {"__cudaGetKernel cudaGetKernel", runtime_get_kernel},
    {"cudaMalloc cudaMallocManaged cudaMallocAsync* cudaMallocFromPoolAsync* cudaMallocHost cudaHostAlloc "
     "cuMemAlloc_v2",
     runtime_allocate},
    {"cudaMallocPitch", runtime_allocate_rows},
    {"cudaHostGetDevicePointer", runtime_map_pointer},
    {"cudaGetDeviceProperties*", runtime_get_properties},
    {"cudaDeviceGetAttribute", runtime_get_attribute},
    {"cudaFuncGetAttributes", runtime_get_function_attributes},
    {"cudaGetDriverEntryPoint* cuGetProcAddress*", runtime_get_entry_point},
    {"cuTensorMapEncodeTiled", runtime_encode_tensor_map},
    {"cudaMemcpyToSymbol* cudaMemset* cudaFree* __cudaRegister* __cudaUnregister*", runtime_succeed},
    {"cudaMemcpy* cuda*GetAttributes cu*Get*Properties", runtime_fill_first},
    {"cudaGetError* cublasGetStatus*", changes_nothing},
    {"cudaLaunchHostFunc* cudaStreamAddCallback*", hands_over_arguments},
    {"cuda[A-Z]* cu[A-Z]* cublas[A-Z]* cufft[A-Z]* curand[A-Z]* cusparse[A-Z]* cusolver[A-Z]* cudnn[A-Z]* nccl[A-Z]*",
     runtime_set_results},
    {"_ZN3cub*Device* _ZN3cub*Dispatch* _ZN3cub*Version* _ZN3cub*SyncStream*", runtime_set_results,
     .replaces_code = true},
    {"_Z*cudaOccupancyMax*", runtime_set_results, .replaces_code = true},
    {"nvtx* _ZN5nvtx3* _ZNK5nvtx3*", changes_nothing, .replaces_code = true},

    {"exit _exit _Exit quick_exit abort __assert* __cxa_throw* __cxa_rethrow __cxa_bad_* __cxa_pure_virtual "
     "_Unwind_Resume _ZSt9terminatev _ZSt*__throw_* _ZSt*__glibcxx_assert_fail* longjmp err errx _ZN3c106detail*Fail*",
     never_returns},
    {"malloc calloc aligned_alloc memalign _Zn[wa]m*", allocates},
    {"memcpy memmove __memcpy_chk __memmove_chk", copies},
    {"memset __memset_chk", fills},
    {"atoi atol atoll strtol strtoll strtoul strtoull __isoc23_strto*l", parses_number},
    {"ceil ceilf floor floorf round roundf sqrt sqrtf log2 log2f pow powf", computes},
    {"__cxa_guard_acquire", returns_one},
    {"_ZNSols* _ZStlsI* _ZNSo* _ZSt4endl* _ZSt16__ostream_insert*", returns_first},
    {"_ZNSt7__cxx1112basic_stringI*", changes_string},
    {"free _Zd[la]Pv* printf fprintf __printf_chk __fprintf_chk vprintf vfprintf puts fputs putchar fputc putc fflush "
     "fwrite fopen fopen64 fclose perror str*cmp strlen strchr strrchr strstr memcmp atof getenv rand random ?rand48 "
     "srand* clock usleep sleep atexit __cxa_atexit __cxa_guard_* __errno_location __dynamic_cast omp_get_* "
     "exp expf exp2 exp2f log logf log10 log10f sin sinf cos cosf tan tanf tanh tanhf cosh coshf erf erff fm?? fm??f "
     "atan* acos* asin* cbrt* abs labs _ZNKSt* _ZNSa* _ZNSt6chrono* _ZNSt8ios_base4Init*",
     changes_nothing},
    {"_ZSt* _ZNS[tid]* *scanf *printf fread fgets read getline str* time gettimeofday clock_gettime stat fseek ftell "
     "posix_memalign realloc qsort sincos sincosf dlopen dlsym dlclose sched_yield pthread_mutex_*",
     writes_through_arguments},
};

static bool matches(const char *globs, const char *name)
{
    char glob[MAX_GLOB];
    for (size_t length; *globs; globs += length + (globs[length] == ' ')) {
        length = strcspn(globs, " ");
        if (*globs != *name && *globs != '*' && *globs != '?')
            continue;
        *(char *)mempcpy(glob, globs, length) = '\0';
        if (fnmatch(glob, name, 0) == 0)
            return true;
    }
    return false;
}

const struct library_function *library_find(const char *name, bool has_code)
{
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        if ((!has_code || functions[i].replaces_code) && matches(functions[i].names, name))
            return &functions[i];
    return NULL;
}
