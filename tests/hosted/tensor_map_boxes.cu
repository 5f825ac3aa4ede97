// Tensor copies whose size only the host's call of cuTensorMapEncodeTiled tells. Each pair has the same code.
#include "../fixtures/pipelines/ptx.cuh"
#include <cudaTypedefs.h>

static CUtensorMap make_map(cuuint32_t box, CUtensorMapDataType type = CU_TENSOR_MAP_DATA_TYPE_INT32) {
    void *data;
    cudaMalloc(&data, 1 << 20);
    CUtensorMap map;
    cuuint64_t size = 1 << 16, stride = 0;
    cuuint32_t step = 1;
    cuTensorMapEncodeTiled(&map, type, 1, data, &size, &stride, &box, &step, {}, {}, {}, {});
    return map;
}

// Most programs do not link with the driver, and ask the runtime for its function.
static void encode_indirectly(CUtensorMap *map, cuuint32_t box) {
    void *data, *function;
    cudaMalloc(&data, 1 << 20);
    cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &function, 12000, cudaEnableDefault);
    cuuint64_t size = 1 << 16, stride = 0;
    cuuint32_t step = 1;
    reinterpret_cast<PFN_cuTensorMapEncodeTiled_v12000>(function)(
        map, CU_TENSOR_MAP_DATA_TYPE_INT32, 1, data, &size, &stride, &box, &step, {}, {}, {}, {});
}

INLINE void load_tile(int *out, const CUtensorMap &map) {
    __shared__ alignas(128) int tile[256];
    __shared__ uint64_t full;
    if (threadIdx.x == 0) init(&full, 1), expect(&full, 128 * sizeof(int)), tensor_load(tile, map, 0, &full);
    __syncthreads();
    wait(&full, 0);  // expect: mbarrier-misuse
    out[threadIdx.x] = tile[threadIdx.x];
}
__global__ void ok_box_as_expected(int *out, MAP map) { load_tile(out, map); }
__global__ void bad_box_too_small(int *out, MAP map) { load_tile(out, map); }
__global__ void bad_box_too_large(int *out, MAP map) { load_tile(out, map); }
__global__ void bad_elements_too_narrow(int *out, MAP map) { load_tile(out, map); }
__global__ void ok_function_from_runtime(int *out, MAP map) { load_tile(out, map); }
__global__ void bad_function_from_runtime(int *out, MAP map) { load_tile(out, map); }

struct Problem {
    int *out;
    CUtensorMap other, map;
};
__global__ void ok_map_in_struct(const __grid_constant__ Problem p) { load_tile(p.out, p.map); }
__global__ void bad_map_in_struct(const __grid_constant__ Problem p) { load_tile(p.out, p.map); }

// The host passes the bytes too.
INLINE void load_bytes(int *out, const CUtensorMap &map, unsigned bytes) {
    __shared__ alignas(128) int tile[128];
    __shared__ uint64_t full;
    if (threadIdx.x == 0) init(&full, 1), expect(&full, bytes), tensor_load(tile, map, 0, &full);  // expect: out-of-bounds
    __syncthreads();
    wait(&full, 0);  // expect: mbarrier-misuse
    out[threadIdx.x] = tile[threadIdx.x];
}
__global__ void ok_bytes_from_host(int *out, MAP map, unsigned bytes) { load_bytes(out, map, bytes); }
__global__ void bad_elements_for_bytes(int *out, MAP map, unsigned bytes) { load_bytes(out, map, bytes); }
__global__ void bad_box_past_tile(int *out, MAP map, unsigned bytes) { load_bytes(out, map, bytes); }
__global__ void ok_box_from_input(int *out, MAP map, unsigned bytes) {
    extern __shared__ __align__(128) int rows[];
    __shared__ uint64_t full;
    if (threadIdx.x == 0) init(&full, 1), expect(&full, bytes), tensor_load(rows, map, 0, &full);
    __syncthreads();
    wait(&full, 0);
    if (threadIdx.x < bytes / sizeof(int)) out[threadIdx.x] = rows[threadIdx.x];
}

// One half is stored while the other is filled.
INLINE void store_halves(const CUtensorMap &map, const int *in) {
    __shared__ alignas(128) int halves[2][128];
    halves[0][threadIdx.x] = halves[1][threadIdx.x] = in[threadIdx.x];
    fence_proxy(), __syncthreads();
    if (threadIdx.x == 0) tensor_store(map, 0, halves[0]);
    halves[1][threadIdx.x] = in[128 + threadIdx.x];  // expect: async-copy-race
    if (threadIdx.x == 0) wait_until_read<0>();
}
__global__ void ok_store_of_one_half(MAP map, const int *in) { store_halves(map, in); }
__global__ void bad_store_of_both_halves(MAP map, const int *in) { store_halves(map, in); }

INLINE void store_tile(const CUtensorMap &map, const int *in) {
    __shared__ alignas(128) int tile[128];
    tile[threadIdx.x] = in[threadIdx.x];
    fence_proxy(), __syncthreads();
    if (threadIdx.x == 0) tensor_store(map, 0, tile), wait_until_read<0>();  // expect: out-of-bounds
}
__global__ void ok_store_of_tile(MAP map, const int *in) { store_tile(map, in); }
__global__ void bad_store_past_tile(MAP map, const int *in) { store_tile(map, in); }

int main(int argc, char **argv) {
    int *buffer;
    cudaMalloc(&buffer, 256 * sizeof(int));
    ok_box_as_expected<<<1, 128>>>(buffer, make_map(128));
    bad_box_too_small<<<1, 128>>>(buffer, make_map(64));
    bad_box_too_large<<<1, 128>>>(buffer, make_map(256));
    bad_elements_too_narrow<<<1, 128>>>(buffer, make_map(128, CU_TENSOR_MAP_DATA_TYPE_FLOAT16));

    CUtensorMap whole, half;
    encode_indirectly(&whole, 128), encode_indirectly(&half, 64);
    ok_function_from_runtime<<<1, 128>>>(buffer, whole);
    bad_function_from_runtime<<<1, 128>>>(buffer, half);
    ok_map_in_struct<<<1, 128>>>({buffer, half, whole});
    bad_map_in_struct<<<1, 128>>>({buffer, whole, half});

    ok_bytes_from_host<<<1, 128>>>(buffer, whole, 128 * sizeof(int));
    bad_elements_for_bytes<<<1, 128>>>(buffer, whole, 128);
    bad_box_past_tile<<<1, 128>>>(buffer, make_map(256), 256 * sizeof(int));
    unsigned box = 4 * atoi(argv[1]);
    ok_box_from_input<<<1, 128, box * sizeof(int)>>>(buffer, make_map(box), box * sizeof(int));

    ok_store_of_one_half<<<1, 128>>>(whole, buffer);
    bad_store_of_both_halves<<<1, 128>>>(make_map(256), buffer);
    ok_store_of_tile<<<1, 128>>>(whole, buffer);
    bad_store_past_tile<<<1, 128>>>(make_map(256), buffer);
}
