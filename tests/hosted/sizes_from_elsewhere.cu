// Sizes that the driver, a library or another thread decides. None is what it seems at first sight.
#include <cstdlib>
#include <pthread.h>

__global__ void __launch_bounds__(128) ok_block_that_the_driver_allows(float *y) { y[threadIdx.x] = 1; }
__global__ void __launch_bounds__(128) bad_twice_what_it_allows(float *y) {  // expect: launch-mismatch
    y[threadIdx.x] = 1;
}
__global__ void ok_size_from_a_thread(float *y, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] = 1;
}
__global__ void ok_rounded_up_by_a_library(float *y) { y[blockIdx.x * blockDim.x + threadIdx.x] = 1; }

static int loaded;
static void *load(void *) { return loaded = 1000, nullptr; }

int main(int, char **argv) {
    float *y;
    cudaFuncAttributes limits;
    cudaMalloc(&y, 512 * sizeof(float));
    cudaFuncGetAttributes(&limits, ok_block_that_the_driver_allows);
    ok_block_that_the_driver_allows<<<1, limits.maxThreadsPerBlock < 512 ? limits.maxThreadsPerBlock : 512>>>(y);
    cudaFuncGetAttributes(&limits, bad_twice_what_it_allows);
    bad_twice_what_it_allows<<<1, 2 * limits.maxThreadsPerBlock>>>(y);

    pthread_t loader;
    pthread_create(&loader, nullptr, load, nullptr);
    pthread_join(loader, nullptr);
    cudaMalloc(&y, loaded * sizeof(float));
    ok_size_from_a_thread<<<(loaded + 255) / 256, 256>>>(y, loaded);

    int n = atoi(argv[1]);
    div_t parts = div(n, 256);
    if (parts.rem) n += 256 - parts.rem;
    cudaMalloc(&y, n * sizeof(float));
    ok_rounded_up_by_a_library<<<(n + 255) / 256, 256>>>(y);
}
