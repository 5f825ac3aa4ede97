"""Matmul and attention with tensor copies, as Triton compiles them for Hopper and Blackwell. Needs no GPU.

Usage: triton_pipelines.py FOLDER
"""

# Triton reads the annotations of a kernel as its own types.
# mypy: ignore-errors

import sys
from pathlib import Path

import triton
import triton.language as tl
from triton.backends.compiler import GPUTarget
from triton.compiler import ASTSource


@triton.jit
def matmul(a, b, c, depth, SPECIALISE: tl.constexpr):
    row, column = tl.program_id(0) * 128, tl.program_id(1) * 128
    total = tl.zeros((128, 128), tl.float32)
    for k in tl.range(0, depth, 64, warp_specialize=SPECIALISE):
        total = tl.dot(a.load([row, k]), b.load([column, k]).T, total)
    c.store([row, column], total.to(tl.float16))


@triton.jit
def persistent_matmul(a, b, c, depth, tiles, across, SPECIALISE: tl.constexpr):
    for tile in tl.range(tl.program_id(0), tiles, tl.num_programs(0), flatten=True, warp_specialize=SPECIALISE):
        row, column = tile // across * 128, tile % across * 128
        total = tl.zeros((128, 128), tl.float32)
        for k in range(tl.cdiv(depth, 64)):
            total = tl.dot(a.load([row, k * 64]), b.load([column, k * 64]).T, total)
        c.store([row, column], total.to(tl.float16))


@triton.jit
def attention(q, k, v, out, length, scale, SPECIALISE: tl.constexpr):
    head = tl.program_id(1) * length
    row = head + tl.program_id(0) * 128
    query = q.load([row, 0])
    top = tl.full((128,), -float("inf"), tl.float32)
    weight = tl.zeros((128,), tl.float32)
    total = tl.zeros((128, 64), tl.float32)
    for key in tl.range(0, length, 64, warp_specialize=SPECIALISE):
        scores = tl.dot(query, k.load([head + key, 0]).T) * scale
        new_top = tl.maximum(top, tl.max(scores, 1))
        shares = tl.exp2(scores - new_top[:, None])
        decay = tl.exp2(top - new_top)
        weight = weight * decay + tl.sum(shares, 1)
        total = tl.dot(shares.to(tl.float16), v.load([head + key, 0]), total * decay[:, None])
        top = new_top
    out.store([row, 0], (total / weight[:, None]).to(tl.float16))


def tile(rows, columns):
    return f"tensordesc<fp16[{rows}, {columns}]>"


PRODUCT = {"a": tile(128, 64), "b": tile(128, 64), "c": tile(128, 128), "depth": "i32"}
SIGNATURES = {
    matmul: PRODUCT,
    persistent_matmul: {**PRODUCT, "tiles": "i32", "across": "i32"},
    attention: {"q": tile(128, 64), "k": tile(64, 64), "v": tile(64, 64), "out": tile(128, 64),
                "length": "i32", "scale": "fp32"},
}

for kernel, signature in SIGNATURES.items():
    for arch, warps, specialise in (90, 4, False), (90, 8, False), (100, 4, False), (100, 4, True):
        source = ASTSource(kernel, {**signature, "SPECIALISE": "constexpr"}, {"SPECIALISE": specialise})
        built = triton.compile(source, GPUTarget("cuda", arch, 32), {"num_warps": warps, "num_stages": 3})
        name = f"triton_{kernel.__name__}_sm{arch}_w{warps}{'_specialised' if specialise else ''}.ptx"
        (Path(sys.argv[1]) / name).write_text(built.asm["ptx"])
