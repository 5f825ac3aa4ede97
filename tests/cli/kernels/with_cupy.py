import cupy
import pytest

import ptxlint
from ptxlint.libraries.cupy import launch_of

try:
    has_gpu = cupy.cuda.runtime.getDeviceCount() > 0
except cupy.cuda.runtime.CUDARuntimeError:
    has_gpu = False
needs_gpu = pytest.mark.skipif(not has_gpu, reason="needs a GPU")

REVERSE = r"""
// ptxlint: block=96
extern "C" __global__ void reverse(float *out, const float *in)
{
    __shared__ float tile[256];
    tile[threadIdx.x] = in[threadIdx.x];
    out[threadIdx.x] = tile[blockDim.x - 1 - threadIdx.x];  // mark: read
}

extern "C" __global__ void pick_any(float *out, const float *in)
{
    __shared__ float chosen;
    // ptxlint: ignore[races] any will do
    chosen = in[threadIdx.x];
    __syncthreads();
    out[threadIdx.x] = chosen;
}
"""

STAGE = """
template <typename T>
__global__ void stage(T *out, int stride)
{
    extern __shared__ T tile[];
    tile[threadIdx.x * stride] = threadIdx.x + %d;  // mark: stage
    __syncthreads();
    out[threadIdx.x] = tile[0];  // mark: store
}
"""


def stage():
    return cupy.RawModule(code=STAGE % 7, name_expressions=["stage<int>"])


def test_api_kernel():
    (finding,) = ptxlint.check(cupy.RawKernel(REVERSE, "reverse"), block=256, grid=1).findings
    assert (finding.rule, finding.source.file) == ("shared-race", __file__)
    assert "// mark: read" in finding.source.text
    assert f"line {finding.source.line}" in finding.help
    assert not ptxlint.check(cupy.RawKernel(REVERSE, "pick_any"), block=256, grid=1).findings


def test_api_launch_comment():
    blocks = {kernel.name: kernel.block for kernel in ptxlint.check(cupy.RawModule(code=REVERSE)).kernels}
    assert blocks["reverse"] == (96, 1, 1) != blocks["pick_any"]


def test_api_module():
    assert ptxlint.check(stage(), block=64, grid=1, params={1: 1})
    (finding,) = ptxlint.check(stage(), block=64, grid=1, params={1: 0}).findings
    assert "// mark: stage" in finding.source.text


def test_api_source_that_is_written_nowhere():
    renamed = REVERSE.replace("tile", "row").replace("in", "from").replace("out", "to").replace("chosen", "one")
    (finding,) = ptxlint.check(cupy.RawKernel(renamed, "reverse"), block=256, grid=1).findings
    assert (finding.source.file, finding.source.line) == ("cupy_kernel.cu", 7)
    assert "// mark: read" in finding.source.text


def test_api_arguments_as_cupy_passes_them():
    scalar = cupy._core._scalar.CScalar
    launch = launch_of((2, 0), (32,), (scalar(cupy.int16(-3)), 1.5, scalar(cupy.float32(2)), cupy.uint8(200)), 16)
    assert launch.options() == "--block=32 --grid=2,1 --dynamic-shared=16 --param=0+0=-3 --param=3+0=200".split()


def test_api_source_that_does_not_compile():
    with pytest.raises(ptxlint.Error, match="undefined"):
        ptxlint.check(cupy.RawKernel("__global__ void k() { nothing(); }", "k"))


@needs_gpu
def test_bad_launched():  # shared-race at read
    cupy.RawKernel(REVERSE, "reverse")((1,), (256,), (cupy.empty(256, "f"), cupy.empty(256, "f")))


@needs_gpu
def test_bad_with_nvcc():  # shared-race at read
    cupy.RawKernel(REVERSE, "reverse", backend="nvcc")((1,), (256,), (cupy.empty(256, "f"), cupy.empty(256, "f")))


@needs_gpu
def test_ok_launched_with_one_thread():
    cupy.RawKernel(REVERSE, "reverse")((1,), (1,), (cupy.empty(256, "f"), cupy.empty(256, "f")))


@needs_gpu
def test_ok_argument():
    out = cupy.empty(64, "i")
    stage().get_function("stage<int>")((1,), (64,), (out, cupy.int32(1)), shared_mem=256)
    assert out.sum() == 7 * 64


@needs_gpu
def test_bad_argument():  # shared-race at stage
    stage().get_function("stage<int>")((1,), (64,), (cupy.empty(64, "i"), 0), shared_mem=256)


@needs_gpu
def test_bad_short_array():  # out-of-bounds at store
    stage().get_function("stage<int>")((1,), (64,), (cupy.empty(63, "i"), 1), shared_mem=256)


@needs_gpu
def test_ok_reduction():
    squares = cupy.ReductionKernel("T x", "T y", "x * x", "a + b", "y = a", "0", "squares")
    assert squares(cupy.ones((20, 300), "i")[::-1], axis=1)[3] == 300


@needs_gpu
def test_bad_elementwise():  # global-race at count
    count = "if (x > 0) total[0] = total[0] + x * x * x;"  # mark: count
    cupy.ElementwiseKernel("int32 x", "raw int32 total", count, "count")(cupy.ones(512, "i"), cupy.zeros(1, "i"))
