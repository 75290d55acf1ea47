"""What a command costs with empty caches, which is mostly compiling, over a sweep of parameters."""

import os
import resource
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from itertools import product
from pathlib import Path

import numpy as np
from cases import Shape
from common import print_table

# The command's words after its files, and the input's shape and type.
Job = tuple[str, Shape, str]

SERIES = (20, 18, 9, 6)
MANY_AXES = (4, 3, 5, 2, 3, 7, 2, 6)
CACHES = ("NDCL_CACHE_DIR", "POCL_CACHE_DIR", "CUDA_CACHE_PATH", "XDG_CACHE_HOME")
PATIENCE_SECONDS = 60


def jobs(steps: list[str], shapes: list[Shape], dtypes: str) -> list[Job]:
    return list(product(steps, shapes, dtypes.split()))


def windows(step: str, sizes: str, rest: str = "") -> list[str]:
    return [f"{step}={size} {rest}".strip() for size in sizes.split()]


def step_jobs() -> Iterator[list[Job]]:
    mixed = "border=shrink,wrap,constant,mirror cval=2 nan=omit"
    wrap = "border=wrap nan=omit"
    boxes = "3 2,3,4,5 9 25 25,1,24,1 31"
    yield jobs(
        windows(
            "median size", "3 3,3,3,1 5,5,1,1 7,7,1,1 9,9,1,1 4,4,4,1 5,5,5,1 11,11,1,1 1,125,1,1"
        )
        + windows("median size", "3", mixed),
        [SERIES],
        "float32 uint8 int64",
    )
    for step in ("mean size", "open size"):
        yield jobs(windows(step, boxes) + windows(step, boxes, mixed), [SERIES], "int16 float64")
        yield jobs(windows(step, "3 2,3,4,5,6,7,8,9 25 27", "nan=omit"), [MANY_AXES], "float32")
        yield jobs(windows(step, ",".join(map(str, range(2, 18))), wrap), [(2,) * 16], "float64")
    yield jobs(
        windows("gaussian sigma", "1 3 1,2,3,8") + windows("gaussian sigma", "1 3 1,2,3,8", mixed),
        [SERIES],
        "float32 complex128",
    ) + jobs(windows("gaussian sigma", "1 0.3,0.6,1,1.3,1.6,2,2.5,3"), [MANY_AXES], "float32")
    for steps in (
        ["std", "std border=shrink nan=omit"],
        ["bilateral range=9 sigma=0.5 border=shrink nan=omit"],
        [f"stencil size={size} axes=0,1 code=x*at(1,0)-at(0,-1)" for size in (3, 19)],
        ["gradient"],
        ["laplace"],
        ["correlate axis=0 weights=" + ",".join(map(str, range(25)))],
        ["reduce op=std", "reduce op=std axes=0,2 nan=omit"],
        ["normalize method=zscore", "normalize method=zscore axes=0,2 nan=omit"],
        ["resize by=1.3"],
        ["pad before=3 border=reflect"],
        ["expr code=pow(sin(x),x)*log(x)"],
    ):
        yield jobs(steps, [SERIES, MANY_AXES], "int16 complex128")
    yield jobs(
        ["fft", "ifft centered=true norm=ortho"],
        [SERIES, MANY_AXES, (64, 64, 17, 8), (91, 109, 31), (4099, 6), (1 << 20,), (100003,)],
        "int16 complex128",
    )
    yield jobs(["align"], [SERIES, (91, 109, 5), (37, 41, 43, 3), (5003, 4)], "int16 float64")


def recon_jobs() -> Iterator[list[Job]]:
    shapes: list[Shape] = [(64, 64, 1, 8), (93, 116, 1, 12, 4), (31, 29, 46, 4), (74, 82, 37, 4)]
    for method in ("rss", "sense", "cs", "cs wavelet=1 tv=1 sets=2"):
        yield jobs([method], shapes, "complex64") + jobs([method], shapes[2:3], "complex128")


def save_input(path: Path, shape: Shape, dtype: str, is_kspace: bool) -> None:
    values = np.random.default_rng(1).random(shape) * 100
    if is_kspace:
        kept = np.random.default_rng(2).random(shape[:3]) < 0.5
        kept[tuple(slice(max(0, n // 2 - 6), n // 2 + 6) for n in shape[:3])] = True
        values = (values.T * kept.T).T
    np.save(path, values.astype(dtype))


def cpu_seconds(ndcl: Path, command: str, job: Job) -> float:
    steps, shape, dtype = job
    with tempfile.TemporaryDirectory() as folder:
        source, result = Path(folder, "in.npy"), Path(folder, "out.npy")
        save_input(source, shape, dtype, command == "recon")
        words: list[str | Path] = [ndcl, command, source, result, *steps.split()]
        if command == "recon":
            words += ["--axes", ",".join(["x", "y", "z", "coil", "time"][: len(shape)])]
        caches = {name: f"{folder}/{name}" for name in CACHES}
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        try:
            done = subprocess.run(
                words,
                env=os.environ | caches,
                capture_output=True,
                text=True,
                timeout=PATIENCE_SECONDS,
                check=False,
            )
        except subprocess.TimeoutExpired:
            return float("inf")
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode != 0:
        sys.exit(f"{describe(job)} failed with status {done.returncode}: {done.stderr}")
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    print(f"{seconds:5.1f} s  {describe(job)}", file=sys.stderr)
    return seconds


def describe(job: Job) -> str:
    steps, shape, dtype = job
    return f"`{steps}` on {'x'.join(map(str, shape))} {dtype}"


def row(ndcl: Path, command: str, family: list[Job]) -> list[str]:
    times = [cpu_seconds(ndcl, command, job) for job in family]
    worst = int(np.argmax(times))
    figures = [f"{seconds:.1f} s" for seconds in (np.median(times), times[worst])]
    return [str(len(times)), *figures, describe(family[worst])]


def report(ndcl: Path) -> None:
    head = ["Cases", "Median", "Most", "The case that costs most"]
    print_table("First run of a step", head, (row(ndcl, "run", one) for one in step_jobs()))
    print_table("First reconstruction", head, (row(ndcl, "recon", one) for one in recon_jobs()))
