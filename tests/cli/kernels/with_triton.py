import importlib.util

import pytest
import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget

import ptxlint

torch = importlib.util.find_spec("torch") and importlib.import_module("torch")
needs_gpu = pytest.mark.skipif(not (torch and torch.cuda.is_available()), reason="needs PyTorch and a GPU")
TYPES = {"out": "*fp32", "values": "*fp32", "count": "i32"}


@triton.jit
def total(out, values, count, BLOCK: tl.constexpr = 256):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    part = tl.sum(tl.load(values + at, mask=at < count, other=0))
    tl.store(out, tl.load(out) + part)  # mark: update


@triton.jit
def total_atomically(out, values, count, BLOCK: tl.constexpr = 256):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.atomic_add(out, tl.sum(tl.load(values + at, mask=at < count, other=0)))


@triton.jit
def copy(BLOCK: tl.constexpr, step, pair, count):
    at = (tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)) * step
    tl.store(pair[0] + at, tl.load(pair[1] + at, mask=at < count), mask=at < count)  # mark: copy


def compiled(function):
    source = triton.compiler.ASTSource(function, {**TYPES, "BLOCK": "constexpr"}, {"BLOCK": 256})
    return triton.compile(source, GPUTarget("cuda", 90, 32))


def test_api_signature():
    report = ptxlint.check(total, signature={**TYPES, "BLOCK": 512}, block=256, grid=4, arch="sm_80")
    assert (report.kernels[0].arch, report.kernels[0].block) == ("sm_80", (256, 1, 1))
    assert {finding.source.file for finding in report.findings} == {__file__}
    assert "# mark: update" in report.findings[0].source.text
    assert ptxlint.check(triton.heuristics({})(total_atomically), signature=TYPES, grid=4)


def test_api_compiled():
    assert not ptxlint.check(compiled(total), grid=4)


def test_api_mistakes():
    with pytest.raises(ptxlint.Error, match="out, values, count, BLOCK"):
        ptxlint.check(total, signature={"out": "*fp32"})
    with pytest.raises(ptxlint.Error, match="give a signature"):
        ptxlint.check(triton.jit(total.fn))


@needs_gpu
def test_api_after_a_launch():
    total[(1,)](torch.zeros(1, device="cuda"), torch.ones(1024, device="cuda"), 1024)
    assert not ptxlint.check(total, grid=4)


def test_bad_compiled():  # global-race at update
    compiled(total)


def test_ok_compiled():
    compiled(total_atomically)


@needs_gpu
def test_bad_launched():  # global-race at update
    total[lambda meta: (1024 // meta["BLOCK"],)](torch.zeros(1, device="cuda"), torch.ones(1024, device="cuda"), 1024)


@needs_gpu
def test_ok_launched():
    out = torch.zeros(1, device="cuda")
    total_atomically[(4,)](out, torch.ones(1024, device="cuda"), 1000)
    assert out.item() == 1000


@needs_gpu
def test_ok_tuple_and_view():
    copy[(4,)](128, 1, (torch.zeros(600, device="cuda")[:1], torch.ones(500, device="cuda")), 500)


@needs_gpu
def test_bad_short_tensor():  # out-of-bounds at copy
    copy[(4,)](128, 1, (torch.zeros(499, device="cuda"), torch.ones(500, device="cuda")), 500)
