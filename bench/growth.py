"""Labels, floods and measurements on content that is hard for them, beside SciPy and scikit-image.

The arrays are NumPy's, in and out. Run it with the side of a square, and perhaps a pattern.
"""

import functools
import re
import sys
import time
from collections.abc import Callable, Iterator
from importlib import import_module
from typing import Any

import numpy as np
import scipy.ndimage
from common import beside, milliseconds, print_table
from ndcl import ndimage

# The title, ndcl's call and the peer's.
Case = tuple[str, Callable[[], Any], Callable[[], Any]]


def winding(side: int) -> Any:
    """One path through every other row."""
    path = np.zeros((side, side), bool)
    path[::2] = path[1::4, -1] = path[3::4, 0] = True
    return path


def floods(side: int, random: np.random.Generator) -> Iterator[Case]:
    ours, theirs = (import_module(name).watershed for name in ("ndcl", "skimage.segmentation"))

    def flood(title: str, heights: Any, markers: Any, mask: Any = None) -> Case:
        return (
            f"`watershed`, {title}",
            lambda: ours(heights, markers=markers, mask=mask),
            lambda: theirs(heights, markers, mask=mask),
        )

    noise, two = random.random((side, side), np.float32), np.zeros((side, side), np.int32)
    two[0, 0], two[(side - 1) // 2 * 2, -1] = 1, 2
    smooth, path = scipy.ndimage.uniform_filter(noise, 15), winding(side)
    yield flood("noise, 2 markers", noise, two)
    yield flood("noisy bytes, 2 markers", (noise * 255).astype(np.uint8), two)
    yield flood("smooth float64, 2 markers", smooth.astype(float), two)
    yield flood("a constant, 2 markers", 0 * noise, two)
    yield flood("a winding mask, 2 markers", 0 * noise, two, path)
    yield flood("a winding valley, 2 markers", (~path).astype(np.float32), two)
    many = scipy.ndimage.label(smooth == scipy.ndimage.minimum_filter(smooth, 15))[0]
    yield flood("many markers", smooth, many)
    yield flood("many markers in a thin mask", smooth, many, smooth < 0.47)


def same_call(title: str, name: str, *arguments: Any, **named: Any) -> Case:
    ours, theirs = (getattr(module, name) for module in (ndimage, scipy.ndimage))
    return (
        f"`{name}`, {title}",
        functools.partial(ours, *arguments, **named),
        functools.partial(theirs, *arguments, **named),
    )


def morphology(side: int, random: np.random.Generator) -> Iterator[Case]:
    path, seed = winding(side), np.zeros((side, side), bool)
    seed[0, 0] = True
    noise = random.random(path.shape) < 0.6
    yield same_call("a winding mask", "binary_propagation", seed, mask=path)
    yield same_call("noise", "binary_propagation", random.random(path.shape) < 0.01, mask=noise)
    yield same_call("no mask", "binary_propagation", seed)
    yield same_call(
        "1x3 and 2x1", "binary_propagation", seed, [[0, 0, 0], [1, 1, 1], [0, 1, 0]], path
    )
    yield same_call("5x5", "binary_propagation", seed, np.ones((5, 5)), noise)
    yield same_call(
        "until stable", "binary_erosion", ~seed, iterations=0, mask=path, border_value=1
    )
    yield same_call("until empty", "binary_erosion", ~seed, iterations=0)
    for times in (10, 100, side):
        yield same_call(f"{times} times", "binary_dilation", seed, iterations=times)
    yield same_call("far along a mask", "binary_dilation", seed, iterations=9 * side, mask=path)
    for title, mask in {"winding": path, "noise": noise, "all": ~seed}.items():
        for name in ("label", "binary_fill_holes", "distance_transform_edt"):
            yield same_call(title, name, mask)


def measurements(side: int, random: np.random.Generator) -> Iterator[Case]:
    values = random.random((side, side), np.float32)
    tiny = scipy.ndimage.label(values < 0.3)[0]
    blobs = scipy.ndimage.label(scipy.ndimage.uniform_filter(values, 15) > 0.51)[0]
    contents = {
        "one object": np.ones_like(tiny),
        "blobs": blobs,
        "tiny objects": tiny,
        "scattered labels": random.integers(0, 1000, values.shape),
        "huge labels": blobs.astype(np.int64) << 45,
    }
    for title, labels in contents.items():
        index = np.unique(labels[labels > 0])
        for name in ("mean", "maximum", "center_of_mass"):
            yield same_call(title, name, values, labels, index)
        yield same_call(title, "histogram", values, 0, 1, 16, labels, index[:20000])
        yield same_call(f"{title}, at most two wanted", "mean", values, labels, index[:2])
        if title != "huge labels":
            yield same_call(title, "find_objects", labels)


def seconds(call: Callable[[], Any]) -> float:
    start = time.perf_counter()
    call()
    return time.perf_counter() - start


def rows(side: int, pattern: str) -> Iterator[list[str]]:
    random = np.random.default_rng(1)
    for cases in (floods, morphology, measurements):
        for title, ours, theirs in cases(side, random):
            if re.search(pattern, f"{cases.__name__} {title}"):
                own = min(seconds(ours) for _ in range(3))
                yield [title, milliseconds(own), beside(seconds(theirs), own)]


def report(side: int = 2000, pattern: str = "") -> None:
    print_table(f"Hard content, {side}x{side}", ["Work", "ndcl", "Peer"], rows(side, pattern))


if __name__ == "__main__":
    report(int(sys.argv[1]), *sys.argv[2:])
