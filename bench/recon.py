"""Reconstruction beside BART, in error and time, and the SENSE normal operator beside PyTorch.

NDCL_TEST_DATA names the folder of the real scans.
"""

import json
import os
import shutil
import statistics
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from common import milliseconds, output_of, print_table
from scans import Scan, brains, cine, poisson_brain, radial_brain, read_cfl, write_cfl

L2 = [f"-l2 -r {weight}" for weight in (0.003, 0.01, 0.03)]
SPARSE = [f"-i 100 -R W:7:0:{weight}" for weight in (0.002, 0.005, 0.01)] + [
    f"-i 100 -u 0.05 -R T:7:0:{weight}" for weight in (0.002, 0.005, 0.01)
]
RADIAL = [f"-e -i 100 -R W:3:0:{weight}" for weight in (0.0002, 0.0005, 0.001)]
TEMPORAL = [f"-i 100 -u 0.05 -R T:1024:0:{weight}" for weight in (0.003, 0.01, 0.03)]


class Pair:
    """One scan on disk, for both programs."""

    def __init__(self, ndcl: Path, folder: Path, scan: Scan) -> None:
        self.ndcl, self.scan = ndcl, scan
        self.kspace = write_cfl(folder / "kspace", scan.kspace)
        self.maps, self.image, mean = folder / "maps", folder / "image", folder / "mean"
        self.points: list[object] = []
        start = time.perf_counter()
        if scan.trajectory is None:
            output_of("bart", "avg", "-w", 1024, self.kspace, mean)
        else:
            self.points = ["-t", write_cfl(folder / "points", scan.trajectory)]
            size = ":".join(map(str, scan.truth.shape[:3]))
            output_of("bart", "nufft", "-i", "-d", size, *self.points, self.kspace, self.image)
            output_of("bart", "fft", "-u", 7, self.image, mean)
        output_of("bart", "ecalib", "-m1", mean, self.maps)
        self.calibration_seconds = time.perf_counter() - start

    def ours(self, method: str, *, with_maps: bool = False) -> tuple[float, float]:
        files = ["--maps", f"{self.maps}.cfl"] if with_maps else []
        files += ["--trajectory", f"{self.points[1]}.cfl"] if self.points else []
        return self.timed(
            self.ndcl, "recon", f"{self.kspace}.cfl", f"{self.image}.cfl", *files, method
        )

    def barts(self, options: str) -> tuple[float, float]:
        return self.timed(
            "bart", "pics", "-S", *options.split(), *self.points, self.kspace, self.maps, self.image
        )

    def timed(self, *words: object) -> tuple[float, float]:
        """The error and the seconds."""
        start = time.perf_counter()
        output_of(*words)
        seconds = time.perf_counter() - start
        return self.scan.error(read_cfl(self.image)), seconds

    def race(self, title: str, method: str, options: str, count: int = 3) -> list[str]:
        """With a trajectory, each makes its own maps, and that counts."""
        shared = not self.points
        self.ours(method, with_maps=shared)
        rounds = [
            (*self.ours(method, with_maps=shared), *self.barts(options)) for _ in range(count)
        ]
        error, ours, their_error, theirs = map(statistics.median, zip(*rounds, strict=True))
        theirs += 0 if shared else self.calibration_seconds
        beside = f"{milliseconds(theirs)} ({theirs / ours:.1f}x)"
        return [
            title,
            f"`{method}`",
            milliseconds(ours),
            f"{error:.4f}",
            f"`{options}`",
            beside,
            f"{their_error:.4f}",
        ]


def quality(ndcl: Path, folder: Path, data: Path) -> Iterator[list[str]]:
    def cell(method: str, choices: list[str]) -> list[str]:
        return [f"{pair.ours(method)[0]:.4f}", f"{min(pair.barts(one)[0] for one in choices):.4f}"]

    for scan in brains(data):
        pair = Pair(ndcl, folder, scan)
        yield [scan.title, *cell("sense", L2), *cell("cs", SPARSE)]
    for factor in (4, 8):
        pair = Pair(ndcl, folder, cine(data, factor))
        yield [pair.scan.title, *cell("sense", L2), *cell("cs", TEMPORAL)]
    pair = Pair(ndcl, folder, radial_brain(data))
    yield [pair.scan.title, *cell("sense", L2), *cell("cs", RADIAL)]

    # This one has no truth, so BART's image stands in for it.
    pair = Pair(ndcl, folder, Scan("", poisson_brain(data), np.ones((1, 230, 180, 1, 1))))
    pair.barts(SPARSE[1])
    pair.scan.truth = np.abs(read_cfl(pair.image))
    yield ["the Poisson-disc brain, against BART's image", "", "", f"{pair.ours('cs')[0]:.4f}", ""]


def following_motion(ndcl: Path, folder: Path, data: Path) -> Iterator[list[str]]:
    for factor in (4, 8, 12, 16):
        pair = Pair(ndcl, folder, cine(data, factor))
        yield [pair.scan.title, *(f"{pair.ours(one)[0]:.4f}" for one in ("cs", "cs motion=true"))]


def races(ndcl: Path, folder: Path, data: Path) -> Iterator[list[str]]:
    pair = Pair(ndcl, folder, cine(data, 4, size=256))
    title = "256x256, 8 coils, 16 frames, 4x"
    yield pair.race(title, "sense tikhonov=0.003", "-l2 -r 0.003 -i 30")
    yield pair.race("the same", "cs time_tv=1.2", TEMPORAL[1], count=1)
    pair = Pair(ndcl, folder, next(brains(data)))
    yield pair.race("`und2x2`", "cs", "-R W:7:0:0.005", count=9)
    pair = Pair(ndcl, folder, radial_brain(data))
    yield pair.race(pair.scan.title, "cs", RADIAL[1])


def with_pytorch(shape: tuple[int, ...]) -> float:
    """With the shifts folded into the mask, as a careful user would have them."""
    import torch

    frames, coils, *plane = shape
    image = torch.randn((frames, 1, *plane), dtype=torch.complex64, device="cuda")
    maps = torch.randn((coils, *plane), dtype=torch.complex64, device="cuda")
    mask = (torch.rand((frames, 1, *plane), device="cuda") < 0.25).float()
    conjugates = maps.conj().resolve_conj()
    times = []
    for _ in range(30):
        start, end = (torch.cuda.Event(enable_timing=True) for _ in range(2))
        start.record()
        (conjugates * torch.fft.ifft2(mask * torch.fft.fft2(maps * image), norm="forward")).sum(1)
        end.record()
        end.synchronize()
        times.append(start.elapsed_time(end) / 1e3)
    return float(statistics.median(times))


def operators(programs: Path, is_gpu: bool) -> Iterator[list[str]]:
    def times(*words: str) -> list[dict[str, float]]:
        return list(map(json.loads, output_of(programs / "ndcl_encoding", *words).splitlines()))

    own, general = times("256,256,16,32,1", "mri.own_transform=0")
    peer = with_pytorch((32, 16, 256, 256)) if is_gpu else None
    for mask in ("lines", "points"):
        others = [
            f"{milliseconds(one)} ({one / own[mask]:.1f}x)" if one else ""
            for one in (general[mask], peer)
        ]
        yield [f"256x256, 16 coils, 32 frames, a mask of {mask}", milliseconds(own[mask]), *others]
    solve = times("160,160,16,20,12")[0]["solve"]
    yield [
        "100 iterations with temporal TV: 160x160, 16 coils, 20 frames, 12 slices",
        milliseconds(solve),
        "",
        "",
    ]


def report(programs: Path, folder: Path, is_gpu: bool) -> None:
    head = ["Work", "ndcl", "ndcl, unfused", "PyTorch"]
    print_table("The SENSE normal operator", head, operators(programs, is_gpu))
    if is_gpu or not shutil.which("bart") or "NDCL_TEST_DATA" not in os.environ:
        print("BART is left out: it needs a CPU device, bart and NDCL_TEST_DATA", file=sys.stderr)
        return
    ndcl, data = programs / "ndcl", Path(os.environ["NDCL_TEST_DATA"])
    head = ["Scan", "Method", "Time", "Error", "`bart pics`", "Time", "Error"]
    print_table("The whole reconstruction", head, races(ndcl, folder, data))
    head = ["Scan", "`sense`", "BART's best l2", "`cs`", "BART's best sparse"]
    print_table("Errors", head, quality(ndcl, folder, data))
    head = ["Scan", "`cs`", "`cs motion=true`"]
    print_table("Errors with motion", head, following_motion(ndcl, folder, data))
