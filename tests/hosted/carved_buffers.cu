// Parts of one buffer are read four floats at a time, so each must start at a multiple of 16 bytes.
__global__ void bad_after_ten_floats(float4 *part) {
    part[threadIdx.x] = make_float4(0, 1, 2, 3);  // expect: misaligned-access
}
__global__ void ok_after_twelve_floats(float4 *part) { part[threadIdx.x] = make_float4(0, 1, 2, 3); }
__global__ void ok_tests_its_pointer(float *part) {
    if ((size_t)part % 16 == 0)
        ((float4 *)part)[threadIdx.x] = make_float4(0, 1, 2, 3);
    else
        for (int i = 0; i < 4; i++) part[4 * threadIdx.x + i] = i;
}

int main() {
    float *all;
    cudaMalloc(&all, 1024 * sizeof(float));
    bad_after_ten_floats<<<1, 64>>>((float4 *)(all + 10));
    ok_after_twelve_floats<<<1, 64>>>((float4 *)(all + 12));
    ok_tests_its_pointer<<<1, 64>>>(all + 10);
}
