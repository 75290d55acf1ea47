"""The non-uniform transform beside FINUFFT, and its normal operator beside PyTorch on a GPU."""

import json
import os
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from common import beside, milliseconds, output_of, print_table, random_array
from peers import median_seconds
from scans import golden_spokes


def ball_of_spokes(size: int, samples: int, spokes: int) -> Any:
    height, turn = (np.arange(spokes) * step % 1 for step in (0.46557123, 0.68232780))
    ring = np.sqrt(1 - height**2) * np.exp(2j * np.pi * turn)
    radii = (np.arange(samples) - samples // 2) * size / samples
    return np.stack([np.outer(radii, one) for one in (ring.real, ring.imag, height)])


def with_finufft(points: Any, size: int, coils: int) -> dict[str, float]:
    """With a plan made ahead, at the oversampling that suits it best."""
    shape = (size,) * len(points)
    images = random_array((*shape, coils), "complex64")
    times = []
    for factor in (1.25, 2):
        plan = import_module("finufft").Plan(
            2, shape, coils, 1e-4, dtype="complex64", upsampfac=factor, nthreads=os.cpu_count()
        )
        plan.setpts(*((2 * np.pi / size * row.ravel("F")).astype("f4") for row in points))
        samples = plan.execute(images)
        calls = ((plan.execute, images, samples), (plan.execute_adjoint, samples, images.copy()))
        times.append([seconds_of(*call) for call in calls])
    return dict(zip(("forward", "adjoint"), np.min(times, 0), strict=True))


def seconds_of(function: Any, *arguments: Any) -> float:
    return median_seconds(lambda: function(*arguments))


def with_pytorch(points: Any, size: int, coils: int) -> dict[str, float]:
    torch = import_module("torch")
    shape, padded = (size,) * len(points), (2 * size,) * len(points)
    image = torch.randn(shape, dtype=torch.complex64, device="cuda")
    maps = torch.randn((coils, *shape), dtype=torch.complex64, device="cuda")
    conjugates, transfer = maps.conj().resolve_conj(), torch.rand(padded, device="cuda")
    axes, kept = tuple(range(1, len(shape) + 1)), (..., *map(slice, shape))

    def ten_times() -> None:
        for _ in range(10):
            spectrum = transfer * torch.fft.fftn(maps * image, padded, axes)
            (conjugates * torch.fft.ifftn(spectrum, dim=axes, norm="forward")[kept]).sum(0)
        torch.cuda.synchronize()

    return {"normal": median_seconds(ten_times) / 10}


def rows(programs: Path, folder: Path, is_gpu: bool) -> Iterator[list[str]]:
    for points, size, coils in (
        (golden_spokes(320, 640, 402)[:2, ..., 0, 0], 320, 16),
        (ball_of_spokes(128, 256, 20_000 if is_gpu else 2500), 128, 8),
    ):
        path = folder / f"trajectory{len(points)}.npy"
        np.save(path, points)
        ours = json.loads(output_of(programs / "ndcl_non_uniform", path, size, coils))
        theirs = (with_pytorch if is_gpu else with_finufft)(points, size, coils)
        title = f"{'x'.join([str(size)] * len(points))}, {coils} coils, {points[0].size:,} samples"
        for way in ("forward", "adjoint", "normal"):
            seconds = ours[way]["seconds"]
            peer = beside(theirs[way], seconds) if way in theirs else ""
            yield [title, way, milliseconds(seconds), peer]


def report(programs: Path, folder: Path, is_gpu: bool) -> None:
    head = ["Work", "Map", "ndcl", "PyTorch" if is_gpu else "FINUFFT"]
    print_table("The non-uniform transform", head, rows(programs, folder, is_gpu))
