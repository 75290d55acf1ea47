"""The same Python code on ndcl's Arrays and on NumPy's or CuPy's, and what recording costs."""

import json
import sys
import timeit
from collections.abc import Iterator, Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from common import beside, milliseconds, output_of, print_table
from peers import median_seconds

RECORDED = (
    "a + a",
    "a * 0.5",
    "xp.sqrt(a)",
    "np.sqrt(a)",
    "a[1:-1]",
    "a.reshape(-1)",
    "xp.roll(a, 1, axis=0)",
    "a.sum(axis=0)",
    "a @ a",
    "ndcl.gaussian(a, 1)",
)


def cases(count: int) -> Iterator[tuple[str, str, Mapping[str, tuple[int, ...]]]]:
    """What each does, its code, and the shapes of its arrays, of which the largest has `count`."""
    line, n, side = {"a": (count,)}, count // 200, int(count**0.5) // 2
    rows, columns = {"a": (n, 200)}, {"a": (200, n)}
    yield "", "a * a + 2 * a - 1", line
    blobs = "ndimage.gaussian_filter(a, 1) - ndimage.gaussian_filter(a, 2)"
    yield "A difference of two Gaussians", blobs, {"a": (2 * side, 2 * side)}
    for code in ("xp.sort(a)", "a.cumsum()", "(a > 0.5).nonzero()", "a[a > 0.5]", "a.argmax()"):
        yield "", code, line
    yield "`sort` of float64", "xp.sort(doubles)", line
    yield "`cumsum` of 100,000", "a.cumsum()", {"a": (100_000,)}
    yield "", "xp.median(a)", line
    yield "Random indices", "a[places]", line
    yield "Normal random numbers", "random.standard_normal(a.size, dtype=np.float32)", line
    for name, code in ("`sort`", "xp.sort(a, axis={})"), ("`cumsum`", "a.cumsum(axis={})"):
        yield f"{name} of rows of 200", code.format(1), rows
        yield f"{name} of columns of 200", code.format(0), columns
    yield "6x200 by 200xN", "b @ a", columns | {"b": (6, 200)}
    yield "200x6 by 6xN", "b @ a", {"a": (6, n), "b": (200, 6)}
    yield "Nx200 by 200x6", "a @ b", rows | {"b": (200, 6)}
    yield "10Nx8, transposed, by 10Nx3", "a.T @ b", {"a": (10 * n, 8), "b": (10 * n, 3)}
    yield "N products of 3x3", "a @ a", {"a": (n, 3, 3)}
    yield "Two square matrices", "a @ a", {"a": (side, side)}
    yield "`inv` of N 3x3", "xp.linalg.inv(a + three)", {"a": (n, 3, 3)}
    yield "`eigh` of N 3x3", "xp.linalg.eigh(a)", {"a": (n, 3, 3)}
    yield "`eigvalsh` of N/1000 64x64", "xp.linalg.eigvalsh(a)", {"a": (n // 1000, 64, 64)}


def seconds_for(code: str, given: dict[str, Any], xp: Any, ndimage: Any, wait: Any) -> float:
    names = {name: xp.asarray(values) for name, values in given.items()}
    names |= {"np": np, "xp": xp, "ndimage": ndimage, "random": xp.random.default_rng(1)}
    compiled = compile(code, code, "eval")
    wait(eval(compiled, names))
    return median_seconds(lambda: wait(eval(compiled, names)), 1)


def function_rows(ndcl: Any, is_gpu: bool) -> Iterator[list[str]]:
    peer = import_module("cupy" if is_gpu else "numpy")
    filters = import_module("cupyx.scipy.ndimage" if is_gpu else "scipy.ndimage")
    rng = np.random.default_rng(1)
    for name, code, shapes in cases(64_000_000 if is_gpu else 16_000_000):
        given: dict[str, Any] = {key: rng.random(one, np.float32) for key, one in shapes.items()}
        given["three"] = 3 * np.eye(3, dtype=np.float32)
        if "doubles" in code:
            given["doubles"] = rng.random(given["a"].size)
        if "places" in code:
            given["places"] = rng.integers(0, given["a"].size, given["a"].size, np.int32)
        ours = seconds_for(code, given, ndcl.numpy, ndcl.ndimage, ndcl.wait)
        wait = (lambda _: peer.cuda.Device().synchronize()) if is_gpu else id
        theirs = seconds_for(code, given, peer, filters, wait)
        yield [name or f"`{code}`", milliseconds(ours), beside(theirs, ours)]


def host_rows(ndcl: Any, programs: Path) -> Iterator[list[str]]:
    names = {"np": np, "xp": ndcl.numpy, "ndcl": ndcl, "a": ndcl.asarray(np.ones((64, 64), "f4"))}
    for code in RECORDED:
        seconds = min(timeit.repeat(code, number=2000, repeat=7, globals=names)) / 2000
        yield [f"Python: recording `{code}`", f"{seconds * 1e6:.2g} us"]
    for name, seconds in json.loads(output_of(programs / "ndcl_arrays"))["host"].items():
        yield [f"C++: {name.replace('_', ' ')}", f"{seconds * 1e6:.2g} us"]


def report(programs: Path, is_gpu: bool) -> None:
    sys.path.insert(0, str(programs.parent / "python"))
    ndcl = import_module("ndcl")
    head = ["Work", "ndcl", "CuPy" if is_gpu else "NumPy"]
    print_table("Array code", head, function_rows(ndcl, is_gpu))
    print_table("What the host does for Arrays", ["Work", "Time"], host_rows(ndcl, programs))
