"""Each 2-D filter at windows from 3 to 101 beside its fastest peer: OpenCV, or CuPy on a GPU."""

import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from importlib import import_module
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
from cases import Shape
from common import bench, check_agreement, print_table, random_array, result_of
from peers import CuPy, Function, Peer

SIZES = (3, 5, 7, 9, 13, 15, 19, 25, 31, 45, 63, 101)
FILTERS = ("mean", "gaussian", "max", "open", "median", "correlate")
# `min` has the kernels of `max`.
IMAGE = (2560, 2160)
DOCS = Path(__file__).parents[1] / "docs"

# Seconds by the window's size.
Times = dict[int, float]


@dataclass
class Curves:
    name: str
    dtype: str
    ours: Times = field(default_factory=dict)
    theirs: Times = field(default_factory=dict)


def weights_of(size: int) -> Any:
    weights = np.random.default_rng(size).random((size, size), np.float32)
    return weights / weights.sum()


def sigma_of(size: int) -> float:
    return (size - 1) / 8


def ways(name: str, size: int, dtype: str, scratch: Path) -> list[str]:
    """ndcl's steps for a filter. The peers keep the array's type, so these do too."""
    cast = "" if dtype == "float32" else f" cast to={dtype}"
    if name == "gaussian":
        return [f"gaussian sigma={sigma_of(size)} axes=0,1{cast}"]
    if name == "correlate":
        np.save(scratch / "weights.npy", weights_of(size).T)
        methods = ["direct"] * (size < 50) + ["fft"] * (size > 10)
        return [f"correlate weights={scratch}/weights.npy method={one}{cast}" for one in methods]
    if name == "mean":
        return [f"mean size={size} axes=0,1 border=reflect{cast}"]
    return [f"{name} size={size} axes=0,1"]


def with_opencv(name: str, size: int, dtype: str) -> list[Function]:
    """Each call reuses its result's memory, as a Plan does."""
    cv = import_module("cv2")
    box, weights, square = np.ones((size, size), np.uint8), weights_of(size), (size, size)
    calls: dict[str, Callable[[Any, Any], Any]] = {
        "mean": lambda x, out: cv.blur(x, square, out),
        "gaussian": lambda x, out: cv.GaussianBlur(x, square, sigma_of(size), out),
        "max": lambda x, out: cv.dilate(x, box, out),
        "open": lambda x, out: cv.morphologyEx(x, cv.MORPH_OPEN, box, out),
        "median": lambda x, out: cv.medianBlur(x, size, out),
        "correlate": lambda x, out: cv.filter2D(x, -1, weights, out),
    }
    results: dict[Shape, Any] = {}
    if name == "median" and size > 5 and dtype != "uint8":
        return []
    return [lambda x: calls[name](x, results.setdefault(x.shape, np.empty_like(x)))]


def with_cupy(name: str, size: int, dtype: str) -> list[Function]:
    ndimage, signal = import_module("cupyx.scipy.ndimage"), import_module("cupyx.scipy.signal")
    box, weights = (1, size, size), import_module("cupy").asarray(weights_of(size)[None])
    calls: dict[str, list[Function]] = {
        "mean": [lambda x: ndimage.uniform_filter(x, box)],
        "gaussian": [lambda x: ndimage.gaussian_filter(x, (0, sigma_of(size), sigma_of(size)))],
        "max": [lambda x: ndimage.maximum_filter(x, box)],
        "open": [lambda x: ndimage.grey_opening(x, box)],
        # A larger one takes seconds.
        "median": [lambda x: ndimage.median_filter(x, box)] if size <= 15 else [],
        "correlate": [
            *([lambda x: ndimage.correlate(x, weights)] if size < 20 else []),
            lambda x: signal.fftconvolve(x, weights[:, ::-1, ::-1], "same", (1, 2)),
        ],
    }
    return calls[name]


def measure(ndcl: Path, scratch: Path, device: str, is_gpu: bool) -> Iterator[Curves]:
    peer, functions_for = (CuPy(device), with_cupy) if is_gpu else (Peer(), with_opencv)
    shape = (*IMAGE, 4) if is_gpu else IMAGE
    for name in FILTERS:
        on_gpu = ["uint16"] if name in ("open", "median") else ["float32"]
        for dtype in on_gpu if is_gpu else ["uint8", "uint16", "float32"]:
            curves, array = Curves(name, dtype), random_array(shape, dtype)
            for size in SIZES:
                steps, functions = (
                    ways(name, size, dtype, scratch),
                    functions_for(name, size, dtype),
                )
                curves.ours[size] = min(bench(ndcl, shape, dtype, way)["seconds"] for way in steps)
                if functions:
                    curves.theirs[size] = min(peer.seconds(one, array) for one in functions)
                if size == 5:
                    part = np.ascontiguousarray(array[:1, :64, :96] if is_gpu else array[:64, :96])
                    ours = result_of(ndcl, scratch, steps[0], part)
                    theirs = peer.pull(functions[0](peer.push(part)))
                    check_agreement(steps[0], ours, theirs, size, 1e-2)
            print(curves, file=sys.stderr)
            yield curves


def row(curves: Curves) -> list[str]:
    leads = {size: seconds / curves.ours[size] for size, seconds in curves.theirs.items()}
    drops = {size: curves.ours[size] / curves.ours[larger] for size, larger in pairwise(SIZES)}
    extremes = [(leads, min), (leads, max), (drops, max)]
    sizes = [(ratios, pick(ratios, key=ratios.__getitem__)) for ratios, pick in extremes]
    return [f"`{curves.name}`", curves.dtype, *(f"{of[at]:.1f}x at {at}" for of, at in sizes)]


def draw(all_curves: list[Curves], peer: str, path: Path) -> None:
    figure = import_module("matplotlib.figure").Figure((10, 5.5), layout="constrained")
    panels = dict(zip(FILTERS, figure.subplots(2, 3, sharex=True).flat, strict=True))
    colours = {"uint8": "C2", "uint16": "C1", "float32": "C0"}
    lines = {}
    for curves in all_curves:
        panel = panels[curves.name]
        for who, times, style in (("ndcl", curves.ours, "-o"), (peer, curves.theirs, ":x")):
            points = list(times), [1e3 * seconds for seconds in times.values()]
            (line,) = panel.loglog(*points, colours[curves.dtype] + style, markersize=3)
            lines[f"{who}, {curves.dtype}"] = line
        panel.set_title(curves.name)
        panel.set_xticks([3, 5, 9, 15, 31, 63, 101], [3, 5, 9, 15, 31, 63, 101])
        panel.set_xticks([], minor=True)
        panel.yaxis.set_major_formatter("{x:g}")
        panel.yaxis.set_minor_formatter("")
        panel.yaxis.get_major_locator().set_params(subs=(1, 3))
    figure.supxlabel("Window")
    figure.supylabel("Milliseconds")
    figure.legend(lines.values(), lines.keys(), loc="outside upper center", ncols=6)
    figure.savefig(path, dpi=90)


def report(ndcl: Path, scratch: Path, device: str, is_gpu: bool) -> None:
    all_curves = list(measure(ndcl, scratch, device, is_gpu))
    head = ["Filter", "Type", "Least lead", "Greatest lead", "Most over the next larger window"]
    print_table("Windows from 3 to 101", head, map(row, all_curves))
    peer, name = ("CuPy", "gpu") if is_gpu else ("OpenCV", "cpu")
    draw(all_curves, peer, DOCS / f"windows_{name}.png")
