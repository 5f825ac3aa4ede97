// A file of a library: it has no main, and its callers are out of sight.
#include <cuda_runtime.h>

#include <cassert>
#include <cstdint>

#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)

namespace {

__global__ void bad_partials(float *partial, const float *x, int n) {
    if (threadIdx.x == 0 && INDEX < n) partial[blockIdx.x] = x[INDEX];   // expect: out-of-bounds text="unless n is a multiple of 256"
}

__global__ void bad_truncated(float *y, int n) {   // expect: short-grid text="unless n is a multiple of 128"
    if (INDEX < n) y[INDEX] = 0.f;
}

__global__ void ok_whole(float *y, int n) {
    if (INDEX < n) y[INDEX] = 0.f;
}

__global__ void bad_row_in_shared(float *rows, int width) {
    extern __shared__ float row[];
    for (int i = threadIdx.x; i < width; i += blockDim.x) row[i] = rows[blockIdx.x * width + i];   // expect: out-of-bounds
    __syncthreads();
    for (int i = threadIdx.x; i < width; i += blockDim.x) rows[blockIdx.x * width + i] = row[width - 1 - i];   // expect: out-of-bounds
}

__global__ void ok_row_in_shared(float *rows, int width) {
    extern __shared__ float row[];
    for (int i = threadIdx.x; i < width; i += blockDim.x) row[i] = rows[blockIdx.x * width + i];
    __syncthreads();
    for (int i = threadIdx.x; i < width; i += blockDim.x) rows[blockIdx.x * width + i] = row[width - 1 - i];
}

// The caller keeps the taps within the array.
__global__ void ok_few_taps(float *y, const float *taps, int count, int n) {
    __shared__ float kept[64];
    for (int i = threadIdx.x; i < count; i += blockDim.x) kept[i] = taps[i];
    __syncthreads();
    float sum = 0.f;
    for (int k = 0; k < count; k++) sum += kept[k];
    if (INDEX < n - count) y[INDEX] = sum;
}

__global__ void ok_on_every_processor(float *y, int64_t n) {
    for (int64_t i = INDEX; i < n; i += (int64_t)gridDim.x * blockDim.x) y[i] = 0.f;
}

}

void first_of_each_block(const float *x, int n, cudaStream_t stream) {
    float *partial;
    cudaMallocAsync(&partial, n / 256 * sizeof(float), stream);
    bad_partials<<<(n + 255) / 256, 256, 0, stream>>>(partial, x, n);
}

void clear_any(float *y, int n) { bad_truncated<<<n / 128, 128>>>(y, n); }

void clear_whole(float *y, int n) {
    assert(n % 128 == 0);
    ok_whole<<<n / 128, 128>>>(y, n);
}

void reverse_rows(float *rows, int height, int width) {
    bad_row_in_shared<<<height, 128, width>>>(rows, width);
    ok_row_in_shared<<<height, 128, width * sizeof(float)>>>(rows, width);
}

void filter(float *y, const float *taps, int count, int n) {
    ok_few_taps<<<(n - count + 127) / 128, 128>>>(y, taps, count, n);
}

void clear_new(int64_t n) {
    int processors = 0;
    float *y;
    cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0);
    cudaMalloc(&y, n * sizeof(float));
    ok_on_every_processor<<<4 * processors, 256>>>(y, n);
}
