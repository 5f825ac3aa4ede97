// Faults that the baselines in this folder accept.
__device__ void put(int *p, int t) { p[t] = t; }
__device__ int get(const int *p, int t) { return p[t ^ 64]; }

__global__ void through_helpers(int *out)
{
    __shared__ int first[256];
    int t = threadIdx.x;
    put(first, t);
    out[blockIdx.x * 256 + t] = get(first, t);
}

template <typename T> __global__ void reverse(T *out, const T *in)
{
    __shared__ T tile[256];
    int t = threadIdx.x, i = blockIdx.x * 256 + t;
    tile[t] = in[i];
    out[i] = tile[255 - t];
}

template __global__ void reverse<int>(int *, const int *);
template __global__ void reverse<double>(double *, const double *);

__global__ void sum(float *total, const float *in)
{
    if (threadIdx.x == 0)
        *total += in[blockIdx.x];
}

__global__ void report(volatile int *status, int code)
{
    int old = *status;
    *status = threadIdx.x == 0 ? code : old;
}
