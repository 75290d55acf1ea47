"""A wide range of steps, and awkward shapes, in multiples of a copy."""

from pathlib import Path

import numpy as np
from cases import Shape
from common import bench, milliseconds, print_table

VOLUME = (512, 512, 256)
SERIES = (104, 104, 72, 400)
STACK = (2048, 2048, 64)

STEPS: list[tuple[str, Shape, str]] = [
    ("mean size=3", (97, 115, 61, 283), "float32"),
    ("mean size=3", SERIES, "int16"),
    ("mean size=31", VOLUME, "float32"),
    ("mean size=101", VOLUME, "float32"),
    ("gaussian sigma=4", VOLUME, "float32"),
    ("gaussian sigma=10", VOLUME, "float32"),
    ("gaussian sigma=1.3 axes=0,1,2", SERIES, "float32"),
    ("gaussian sigma=25 axes=3", SERIES, "float32"),
    ("open size=51,51,1", STACK, "uint16"),
    ("median size=3,3,1", STACK, "uint16"),
    ("median size=15,15,1", (2048, 2048, 4), "uint16"),
    ("median size=5", VOLUME, "uint16"),
    ("correlate weights=3x3x3.npy", VOLUME, "float32"),
    ("correlate weights=7x7x7.npy", VOLUME, "float32"),
    ("laplace", VOLUME, "float32"),
    ("gradient", VOLUME, "float32"),
    ("std size=5", VOLUME, "float32"),
    ("bilateral sigma=1.5 range=0.1", VOLUME, "float32"),
    ("permute order=2,1,0", VOLUME, "float32"),
    ("permute order=1,0,2", VOLUME, "float32"),
    ("resize by=1.5", VOLUME, "float32"),
    ("normalize method=zscore axes=3", SERIES, "float32"),
    ("align", (512, 512, 200), "float32"),
]

# Each with the two axes that are filtered.
SHAPES: dict[str, tuple[Shape, str]] = {
    "Round": ((1024, 1024, 96), "0,1"),
    "Odd lengths": ((1021, 1027, 96), "0,1"),
    "A first axis of 3": ((3, 1024, 1024, 32), "1,2"),
    "Five axes": ((128, 128, 12, 16, 32), "0,1"),
}
ON_SHAPES = [
    "mean size=3",
    "mean size=31",
    "gaussian sigma=2",
    "max size=9",
    "median size=3",
    "std size=5",
    "laplace",
]


def shortened(shape: Shape, is_gpu: bool) -> Shape:
    """A CPU gets an eighth of the last axis."""
    return shape if is_gpu else (*shape[:-1], max(1, shape[-1] // 8))


def step_row(ndcl: Path, scratch: Path, steps: str, shape: Shape, dtype: str) -> list[str]:
    result = bench(ndcl, shape, dtype, steps.replace("weights=", f"weights={scratch}/"))
    seconds = result["seconds"]
    array = f"{'x'.join(map(str, shape))} {dtype}"
    return [f"`{steps}`", array, milliseconds(seconds), f"{seconds / result['copy_seconds']:.2f}x"]


def shape_row(ndcl: Path, steps: str, is_gpu: bool) -> list[str]:
    results = (
        bench(ndcl, shortened(shape, is_gpu), "float32", f"{steps} axes={axes}")
        for shape, axes in SHAPES.values()
    )
    return [f"`{steps}`", *(f"{one['seconds'] / one['copy_seconds']:.2f}x" for one in results)]


def report(ndcl: Path, scratch: Path, is_gpu: bool) -> None:
    for size in (3, 7):
        weights = np.random.default_rng(size).random((size,) * 3, np.float32)
        np.save(scratch / f"{size}x{size}x{size}.npy", weights)
    rows = (
        step_row(ndcl, scratch, steps, shortened(shape, is_gpu), dtype)
        for steps, shape, dtype in STEPS
    )
    print_table("Steps", ["Steps", "Array", "Time", "Of a copy"], rows)
    rows = (shape_row(ndcl, steps, is_gpu) for steps in ON_SHAPES)
    print_table("Shapes, in multiples of a copy", ["Steps", *SHAPES], rows)
