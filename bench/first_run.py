"""What commands and expressions cost with empty caches, which is mostly compiling."""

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

EXPRESSIONS = """
a * a + 2 * a - 1; sqrt(abs(a)) + b; exp(-a * a / 2); sin(a) * cos(b); log1p(b) / (1 + a)
where(a > b, a, b * 2); (a > 0.2) & (b < 0.7); astype(a * 255, uint8); i % 7 + i // 3
(astype(u, float32) - 128) / 64; a[1:] - a[:-1]; a[::2, ::2] + b[1::2, 1::2]
roll(a, 1, axis=0) + roll(a, -1, axis=1) - 2 * a; a - a[0]; a[:, :1] * b[:1, :]; a.T + b; sum(a)
mean(a * b, axis=0); max(a, axis=1); std(d); a - mean(a); sum(i > 50); clip(d, 0.2, 0.8) ** 3
tanh(d) + atan2(d, d + 1); abs(z * conj(z) + 1); maximum(a, b) - minimum(a, 0.5)
flip(u, axis=1) ^ u; sum((a - b) ** 2, axis=1); any(a > 0.99); astype(floor(a * 10), int32) + i
"""
SESSION = """
import sys, numpy as np, ndcl.numpy as xp
side, texts = int(sys.argv[1]), sys.argv[2].strip().replace("\\n", ";").split(";")
random = np.random.default_rng(1)
names = dict(vars(xp))
for name, dtype in zip("abdiuz", "f4 f4 f8 i4 u1 c8".split()):
    names[name] = xp.asarray(random.uniform(0, 100, (side, side)).astype(dtype))
for text in texts:
    np.asarray(eval(text.strip(), names))
"""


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


def cold_seconds(words: list[str | Path], what: str, **settings: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        caches = {name: f"{folder}/{name}" for name in CACHES}
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        try:
            done = subprocess.run(
                words,
                env=os.environ | caches | settings,
                capture_output=True,
                text=True,
                timeout=PATIENCE_SECONDS,
                check=False,
            )
        except subprocess.TimeoutExpired:
            return float("inf")
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if done.returncode != 0:
        sys.exit(f"{what} failed with status {done.returncode}: {done.stderr}")
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    print(f"{seconds:5.1f} s  {what}", file=sys.stderr)
    return seconds


def cpu_seconds(ndcl: Path, command: str, job: Job) -> float:
    steps, shape, dtype = job
    with tempfile.TemporaryDirectory() as folder:
        source, result = Path(folder, "in.npy"), Path(folder, "out.npy")
        save_input(source, shape, dtype, command == "recon")
        words: list[str | Path] = [ndcl, command, source, result, *steps.split()]
        if command == "recon":
            words += ["--axes", ",".join(["x", "y", "z", "coil", "time"][: len(shape)])]
        return cold_seconds(words, describe(job))


def expression_row(ndcl: Path, side: int) -> list[str]:
    words: list[str | Path] = [sys.executable, "-c", SESSION, str(side), EXPRESSIONS]
    package = str(ndcl.parents[1] / "python")
    times = [
        cold_seconds(words, f"expressions on {side}x{side}", PYTHONPATH=package, NDCL_DRAFTS=drafts)
        for drafts in ("", "0")
    ]
    return [f"{side}x{side}", *(f"{seconds:.1f} s" for seconds in times)]


def describe(job: Job) -> str:
    steps, shape, dtype = job
    return f"`{steps}` on {'x'.join(map(str, shape))} {dtype}"


def row(ndcl: Path, command: str, family: list[Job]) -> list[str]:
    times = [cpu_seconds(ndcl, command, job) for job in family]
    worst = int(np.argmax(times))
    figures = [f"{seconds:.1f} s" for seconds in (np.median(times), times[worst])]
    return [str(len(times)), *figures, describe(family[worst])]


def report(ndcl: Path) -> None:
    print_table(
        "30 new expressions, with Python's start",
        ["Arrays", "With drafts", "Without"],
        (expression_row(ndcl, side) for side in (64, 256)),
    )
    head = ["Cases", "Median", "Most", "The case that costs most"]
    print_table("First run of a step", head, (row(ndcl, "run", one) for one in step_jobs()))
    print_table("First reconstruction", head, (row(ndcl, "recon", one) for one in recon_jobs()))
