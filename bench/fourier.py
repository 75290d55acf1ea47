"""Fourier transforms beside scipy.fft on all cores, or beside cuFFT on a GPU."""

from importlib import import_module
from pathlib import Path

import numpy as np
import scipy.fft
from cases import Shape
from common import (
    bench,
    beside,
    check_agreement,
    milliseconds,
    print_table,
    random_array,
    result_of,
)
from peers import CuPy, Function, Peer

# The step, the shape, and how many of the first axes it transforms.
TRANSFORMS: list[tuple[str, Shape, int]] = [
    ("fft", (4096, 2048), 1),
    ("fft", (1 << 23,), 1),
    ("fft", (4099, 2048), 1),
    ("fft", (1_000_003,), 1),
    ("fft", (2560, 2160), 2),
    ("fft", (1001, 1001, 8), 2),
    ("fft", (256, 256, 256), 3),
    ("fft centered=true", (256, 256, 256), 3),
    ("fft", (91, 109, 91, 8), 3),
    ("fft", (64, 60, 52, 44), 4),
    ("rfft", (1024, 1024, 64), 1),
    ("rfft", (1024, 1024, 64), 2),
    ("rfft", (2560, 2160), 2),
    ("rfft", (256, 256, 256), 3),
]


class Comparison:
    def __init__(self, ndcl: Path, scratch: Path, is_gpu: bool) -> None:
        self.ndcl, self.scratch = ndcl, scratch
        self.peer = CuPy("") if is_gpu else Peer()
        self.fft = import_module("cupy.fft" if is_gpu else "scipy.fft")
        self.signal = import_module("cupyx.scipy.signal" if is_gpu else "scipy.signal")

    def row(self, steps: str, shape: Shape, dtype: str, function: Function) -> list[str]:
        array = random_array(shape, dtype)
        # The peer is timed without its shifts.
        plain = steps.replace(" centered=true", "")
        theirs = self.peer.pull(function(self.peer.push(array)))
        check_agreement(steps, result_of(self.ndcl, self.scratch, plain, array), theirs, 0, 1e-4)
        seconds = bench(self.ndcl, shape, dtype, steps)["seconds"]
        return [
            f"`{steps.replace(f'{self.scratch}/', '')}`",
            f"{'x'.join(map(str, shape))} {dtype}",
            milliseconds(seconds),
            beside(self.peer.seconds(function, array), seconds),
        ]

    def transform_row(self, step: str, shape: Shape, rank: int) -> list[str]:
        dtype, call = (
            ("float32", self.fft.rfftn) if step == "rfft" else ("complex64", self.fft.fftn)
        )
        steps = f"{step} axes={','.join(map(str, range(rank)))}"
        return self.row(steps, shape, dtype, lambda x: call(x, axes=tuple(range(-rank, 0))))

    def convolution_row(self) -> list[str]:
        weights = random_array((31, 31, 31), "float32")
        np.save(self.scratch / "31x31x31.npy", weights.T)
        steps = f"convolve weights={self.scratch}/31x31x31.npy border=constant"
        theirs = self.peer.push(weights)
        return self.row(
            steps, (520, 440, 200), "float32", lambda x: self.signal.fftconvolve(x, theirs, "same")
        )


def report(ndcl: Path, scratch: Path, is_gpu: bool) -> None:
    comparison = Comparison(ndcl, scratch, is_gpu)
    with scipy.fft.set_workers(-1):
        rows = [comparison.transform_row(*transform) for transform in TRANSFORMS]
        rows.append(comparison.convolution_row())
    print_table(
        "Fourier transforms", ["Steps", "Array", "ndcl", "CuPy" if is_gpu else "SciPy"], rows
    )
