// The block doubles until it covers a row or meets its cap, which the kernel's array must hold.
#include <cstdlib>

template <int Room> __device__ void sum_row(float *sums, const float *rows, int columns) {
    __shared__ float parts[Room];
    float own = 0;
    for (int c = threadIdx.x; c < columns; c += blockDim.x) own += rows[blockIdx.x * columns + c];
    parts[threadIdx.x] = own;  // expect: out-of-bounds
    for (int half = blockDim.x / 2; half; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half) parts[threadIdx.x] += parts[threadIdx.x + half];
    }
    if (threadIdx.x == 0) sums[blockIdx.x] = parts[0];
}
__global__ void ok_room_for_the_cap(float *sums, const float *rows, int columns) { sum_row<512>(sums, rows, columns); }
__global__ void bad_room_for_half(float *sums, const float *rows, int columns) { sum_row<256>(sums, rows, columns); }

int main(int, char **argv) {
    int columns = atoi(argv[1]), threads = 32;
    float *sums, *rows;
    cudaMalloc(&sums, 8 * sizeof(float));
    cudaMalloc(&rows, 8 * sizeof(float) * columns);
    while (threads < columns && threads < 512) threads *= 2;
    ok_room_for_the_cap<<<8, threads>>>(sums, rows, columns);
    bad_room_for_half<<<8, threads>>>(sums, rows, columns);
}
