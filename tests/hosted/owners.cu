// Buffers that live in objects, containers and globals, and sizes that come from options.
#include <cuda_runtime.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <iostream>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)

static void check(cudaError_t status) {
    if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

struct Release {
    void operator()(float *p) const { cudaFree(p); }
};
using Owned = std::unique_ptr<float, Release>;

static Owned own(size_t count) {
    float *p;
    check(cudaMalloc(&p, count * sizeof(float)));
    return Owned(p);
}

__global__ void bad_from_vector(double *y, int n) {
    if (INDEX < n) y[INDEX] = 1.;   // expect: out-of-bounds level=error
}
__global__ void ok_from_vector(double *y, int n) {
    if (INDEX < n) y[INDEX] = 1.;
}
static void vectors(int n) {
    std::vector<double> values(n, 2.);
    double *narrow, *wide;
    check(cudaMalloc(&narrow, values.size() * sizeof(float)));
    check(cudaMalloc(&wide, values.size() * sizeof(double)));
    check(cudaMemcpy(wide, values.data(), values.size() * sizeof(double), cudaMemcpyHostToDevice));
    bad_from_vector<<<std::ceil(values.size() / 128.), 128>>>(narrow, values.size());
    ok_from_vector<<<std::ceil(values.size() / 128.), 128>>>(wide, values.size());
}

__global__ void bad_in_member(float *y, int n) {
    if (INDEX < n) y[2 * INDEX] = 1.f;   // expect: out-of-bounds
}
__global__ void ok_in_member(float *y, int n) {
    if (INDEX < n) y[INDEX] = 1.f;
}
class Stage {
public:
    virtual ~Stage() = default;
    virtual void run() = 0;
};
class Fill : public Stage {
public:
    explicit Fill(int n) : name_("fill"), n_(n), data_(own(n)) {}
    void run() override {
        std::cout << name_ << ' ' << n_ << std::endl;
        ok_in_member<<<(n_ + 191) / 192, 192>>>(data_.get(), n_);
        bad_in_member<<<(n_ + 191) / 192, 192>>>(data_.get(), n_);
    }

private:
    std::string name_;
    int n_;
    Owned data_;
};

static int g_count;
static float *g_data;
__global__ void bad_in_globals(float *y, int n) {
    if (INDEX <= n) y[INDEX] = 1.f;   // expect: out-of-bounds
}
__global__ void ok_in_globals(float *y, int n) {
    if (INDEX < n) y[INDEX] = 1.f;
}
static void globals(int n) {
    g_count = n;
    check(cudaMalloc(&g_data, g_count * sizeof *g_data));
    printf("%d\n", g_count);
    ok_in_globals<<<g_count / 64 + 1, 64>>>(g_data, g_count);
    bad_in_globals<<<g_count / 64 + 1, 64>>>(g_data, g_count);
}

// Each level has half the values of the one before.
__global__ void ok_halve(float *out, const float *in, int n) {
    if (INDEX < n / 2) out[INDEX] = in[2 * INDEX] + in[2 * INDEX + 1];
}
static void levels(int n) {
    Owned a = own(n), b = own(n / 2 + 1);
    float *in = a.get(), *out = b.get();
    for (; n > 1; n /= 2) {
        ok_halve<<<(n / 2 + 255) / 256, 256>>>(out, in, n);
        std::swap(in, out);
    }
}

// The last chunk is shorter, which only one of the launches allows for.
__global__ void bad_chunk(float *y, int count) {
    if (INDEX < count) y[INDEX] = 0.f;   // expect: out-of-bounds
}
__global__ void ok_chunk(float *y, int count) {
    if (INDEX < count) y[INDEX] = 0.f;
}
static void chunks() {
    const int total = 10000, chunk = 4096;
    Owned y = own(total);
    for (int first = 0; first < total; first += chunk) {
        bad_chunk<<<chunk / 256, 256>>>(y.get() + first, chunk);
        ok_chunk<<<chunk / 256, 256>>>(y.get() + first, std::min(chunk, total - first));
    }
}

// The two numbers are equal, but only the file knows that.
__global__ void ok_sizes_from_file(float *y, int n) {
    if (INDEX < n) y[INDEX] = 0.f;
}
static void from_file() {
    size_t bytes = 0;
    int n = 0;
    if (scanf("%zu %d", &bytes, &n) != 2) return;
    float *y;
    check(cudaMalloc(&y, bytes));
    ok_sizes_from_file<<<(n + 255) / 256, 256>>>(y, n);
}

template <int N> __global__ void bad_picked(float *y) {
    __shared__ float s[N];
    s[threadIdx.x] = y[threadIdx.x];   // expect: out-of-bounds
    __syncthreads();
    y[threadIdx.x] = s[blockDim.x - 1 - threadIdx.x];   // expect: out-of-bounds
}
template <int N> __global__ void ok_picked(float *y) {
    __shared__ float s[N];
    s[threadIdx.x] = y[threadIdx.x];
    __syncthreads();
    y[threadIdx.x] = s[blockDim.x - 1 - threadIdx.x];
}
static void pointers(int n) {
    Owned y = own(256);
    int threads = n > 500 ? 256 : 64;
    (n > 500 ? ok_picked<256> : ok_picked<64>)<<<1, threads>>>(y.get());
    (n > 600 ? bad_picked<256> : bad_picked<64>)<<<1, threads>>>(y.get());
}

__global__ void bad_in_clusters(float *y) {   // expect: launch-mismatch
    y[INDEX] = 0.f;   // expect: launch-mismatch
}
static void clusters() {
    Owned y = own(7 * 32);
    cudaLaunchAttribute attribute;
    attribute.id = cudaLaunchAttributeClusterDimension;
    attribute.val.clusterDim = {2, 1, 1};
    cudaLaunchConfig_t config = {dim3(7), dim3(32), 0, nullptr, &attribute, 1};
    check(cudaLaunchKernelEx(&config, bad_in_clusters, y.get()));
}

int main(int argc, char **argv) {
    int n = std::stoi(argv[argc - 1]);
    if (n < 1) return 2;
    vectors(n);
    std::unique_ptr<Stage> stage = std::make_unique<Fill>(n);
    stage->run();
    globals(n);
    levels(n);
    chunks();
    from_file();
    pointers(n);
    clusters();
}
