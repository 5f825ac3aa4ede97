import numpy
import pytest
from numba import cuda, float32

import ptxlint

needs_gpu = pytest.mark.skipif(not cuda.is_available(), reason="needs a GPU")
TYPES = (float32[::1], float32[::1])


@cuda.jit(device=True)
def mirror(tile, thread):
    return tile[cuda.blockDim.x - 1 - thread]  # mark: read


@cuda.jit
def reverse(out, values):
    tile = cuda.shared.array(256, float32)
    thread = cuda.threadIdx.x
    tile[thread] = values[thread]
    out[thread] = mirror(tile, thread)


def rotate(out, values):
    tile = cuda.shared.array(256, float32)
    thread = cuda.threadIdx.x
    tile[thread] = values[thread]
    out[thread] = tile[thread ^ 64]  # mark: rotate


def rotate_in_step(out, values):
    tile = cuda.shared.array(256, float32)
    thread = cuda.threadIdx.x
    tile[thread] = values[thread]
    cuda.syncthreads()
    out[thread] = tile[thread ^ 64]


# ptxlint: block=96
def pick_any(out, values):
    chosen = cuda.shared.array(1, float32)
    # ptxlint: ignore[races] any will do
    chosen[0] = values[cuda.threadIdx.x]
    cuda.syncthreads()
    out[cuda.threadIdx.x] = chosen[0]


@cuda.jit
def stage(out, values, stride):
    tile = cuda.shared.array(0, float32)
    thread = cuda.threadIdx.x
    tile[thread * stride] = values[thread, 1]  # mark: stage
    cuda.syncthreads()
    out[thread] = tile[0]  # mark: store


def test_api_signature():
    (finding,) = ptxlint.check(reverse, signature=TYPES, block=256, grid=1).findings
    assert (finding.rule, finding.kernel, finding.source.file) == ("shared-race", "reverse", __file__)
    assert "# mark: read" in finding.source.text
    assert "cuda.syncthreads()" in finding.help
    assert ptxlint.check(cuda.jit(rotate_in_step), signature="void(float32[::1], float32[::1])", block=256, grid=1)
    assert not ptxlint.check(cuda.jit(pick_any), signature=TYPES, block=256, grid=1).findings


def test_api_fingerprint_is_the_same_each_time():
    first, second = (ptxlint.check(cuda.jit(rotate), signature=TYPES, block=256, grid=1) for _ in range(2))
    assert first.findings[0].fingerprint == second.findings[0].fingerprint


def test_api_launch_comment():
    assert ptxlint.check(cuda.jit(pick_any), signature=TYPES).kernels[0].block == (96, 1, 1)
    assert ptxlint.check(stage, signature="void(f4[::1], f4[:, ::1], i4)").kernels[0].block != (96, 1, 1)


def test_api_nothing_compiled():
    with pytest.raises(ptxlint.Error, match="give a signature"):
        ptxlint.check(cuda.jit(rotate))


@needs_gpu
def test_api_after_a_launch():
    kernel = cuda.jit(rotate)
    kernel[1, 256](cuda.device_array(256, "f"), cuda.device_array(256, "f"))
    assert "# mark: rotate" in ptxlint.check(kernel, block=256, grid=1).findings[0].source.text


def test_bad_compiled():  # shared-race at rotate
    cuda.compile_ptx(rotate, TYPES, cc=(9, 0))


def test_ok_compiled():
    cuda.compile_ptx(rotate_in_step, TYPES, cc=(9, 0))


@needs_gpu
def test_bad_launched():  # shared-race at read
    reverse[1, 256](cuda.device_array(256, "f"), cuda.device_array(256, "f"))


@needs_gpu
def test_ok_launched_with_one_thread():
    reverse[1, 1](cuda.device_array(256, "f"), cuda.device_array(256, "f"))


@needs_gpu
def test_ok_argument():
    out = numpy.zeros(64, "f")
    stage[1, 64, 0, 256](out, numpy.ones((64, 2), "f"), 1)
    assert out.sum() == 64


@needs_gpu
def test_bad_argument():  # shared-race at stage
    stage[1, 64, 0, 256](cuda.device_array(64, "f"), cuda.device_array((64, 2), "f"), 0)


@needs_gpu
def test_bad_dynamic_shared():  # out-of-bounds at stage
    stage[1, 64, 0, 252](cuda.device_array(64, "f"), cuda.device_array((64, 2), "f"), 1)


@needs_gpu
def test_bad_short_array():  # out-of-bounds at store
    stage[1, 64, 0, 256](cuda.device_array(63, "f"), cuda.device_array((64, 2), "f"), 1)
