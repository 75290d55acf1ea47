"""Ordinary calls from Python, NumPy in and out, beside the fastest of OpenCV, SciPy and NumPy."""

import statistics
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
from common import beside, check_agreement, milliseconds, print_table
from scipy import ndimage

SMALL, IMAGE, PICTURE, VOLUME = (256, 256), (2160, 2560), (2160, 3840, 3), (96, 300, 340)

Function = Callable[[Any], Any]


@dataclass
class Work:
    name: str
    ours: Function
    # The first gives the reference. OpenCV's calls keep the array's type, so ndcl's do too.
    peers: dict[str, Function]
    # What is left out at the edges when they are compared; if negative, one part in so many.
    margin: int = 16
    tolerance: float = 0.02


@cache
def scene(shape: tuple[int, ...], dtype: str) -> Any:
    """Smooth blobs with noise, over most of the range of 8 or 12 bits."""
    random = np.random.default_rng(1)
    coarse = random.random([max(n // 32, 3) for n in shape], np.float32)
    values = ndimage.zoom(coarse, np.divide(shape, coarse.shape), order=1)
    values = 0.95 * values + 0.05 * random.random(shape, np.float32)
    return (values * {"uint8": 255, "uint16": 4095, "float32": 1}[dtype]).astype(dtype)


def otsu_mask(x: Any) -> Any:
    """As scikit-image finds it, in NumPy."""
    counts, edges = np.histogram(x, 256)
    middles = (edges[1:] + edges[:-1]) / 2
    below, sums = counts.cumsum()[:-1], (counts * middles).cumsum()
    gaps = sums[:-1] / below - (sums[-1] - sums[:-1]) / (x.size - below)
    return x > middles[np.argmax(gaps**2 * below * (x.size - below))]


class Works:
    """Each method gives a call with its peers. OpenCV takes no volumes."""

    def __init__(self, ndcl: Any, dtype: str, rank: int) -> None:
        self.ndcl, self.cv, self.dtype, self.rank = ndcl, import_module("cv2"), dtype, rank

    def _steps(self, text: str, peers: dict[str, Function], **checks: Any) -> Work:
        steps = self.ndcl.Pipeline(text + f" cast to={self.dtype}" * (self.dtype != "float32"))
        return Work(f"`{text}`", steps, peers, **checks)

    def _either(self, opencv: Function, scipy: Function) -> dict[str, Function]:
        return {"OpenCV": opencv} if self.rank == 2 else {"SciPy": scipy}

    def _blurs(self, sigma: float) -> dict[str, Function]:
        size = (2 * int(4 * sigma + 0.5) + 1,) * 2
        return self._either(
            lambda x: self.cv.GaussianBlur(x, size, sigma),
            lambda x: ndimage.gaussian_filter(x, sigma),
        )

    def gaussian(self, sigma: float) -> Work:
        return self._steps(f"gaussian sigma={sigma}", self._blurs(sigma))

    def gaussian_filter(self, sigma: float) -> Work:
        return Work(
            f"`ndimage.gaussian_filter`, sigma {sigma}",
            lambda x: self.ndcl.ndimage.gaussian_filter(x, sigma),
            self._blurs(sigma),
        )

    def mean(self, size: int) -> Work:
        peers = self._either(
            lambda x: self.cv.blur(x, (size, size)), lambda x: ndimage.uniform_filter(x, size)
        )
        return self._steps(f"mean size={size}", peers, margin=size // 2)

    def uniform_filter(self, size: int) -> Work:
        return Work(
            f"`ndimage.uniform_filter`, size {size}",
            lambda x: self.ndcl.ndimage.uniform_filter(x, size),
            self.mean(size).peers,
        )

    def max(self, size: int) -> Work:
        box = np.ones((size, size), np.uint8)
        peers = self._either(
            lambda x: self.cv.dilate(x, box), lambda x: ndimage.maximum_filter(x, size)
        )
        return Work(f"`max size={size}`", lambda x: self.ndcl.max(x, size), peers)

    def median(self, size: int) -> Work:
        peers: dict[str, Function] = {"OpenCV": lambda x: self.cv.medianBlur(x, size)}
        return Work(f"`median size={size}`", lambda x: self.ndcl.median(x, size), peers)

    def sobel(self) -> Work:
        peers: dict[str, Function] = {"OpenCV": lambda x: self.cv.Sobel(x, -1, 1, 0)}
        return Work("`ndimage.sobel`", self.ndcl.ndimage.sobel, peers)

    def correlate(self, size: int) -> Work:
        weights = np.random.default_rng(2).random((size, size), np.float32) / size**2
        return Work(
            f"`ndimage.correlate`, {size}x{size}",
            lambda x: self.ndcl.ndimage.correlate(x, weights),
            {"OpenCV": lambda x: self.cv.filter2D(x, -1, weights)},
        )

    def otsu(self) -> Work:
        def opencv(x: Any) -> Any:
            return self.cv.threshold(x, 0, 1, self.cv.THRESH_OTSU)[1]

        is_floating = self.dtype == "float32"
        peers: dict[str, Function] = {"NumPy": otsu_mask} if is_floating else {"OpenCV": opencv}
        return Work("`threshold at=otsu`", lambda x: self.ndcl.threshold(x, "otsu"), peers)

    def histogram(self) -> Work:
        top = 256 if self.dtype == "uint8" else 4096
        return Work(
            "`histogram bins=256`",
            lambda x: self.ndcl.histogram(x, 256, min=0, max=top),
            {"OpenCV": lambda x: self.cv.calcHist([x], [0], None, [256], [0, top]).ravel()},
        )

    def resize(self, by: float, antialias: bool = False) -> Work:
        method = self.cv.INTER_AREA if antialias else self.cv.INTER_LINEAR
        return self._steps(
            f"resize by={by} axes=0,1" + " antialias=false" * (by < 1 and not antialias),
            {"OpenCV": lambda x: self.cv.resize(x, None, fx=by, fy=by, interpolation=method)},
            tolerance=0.05,
        )

    def rotate(self, order: int) -> Work:
        def opencv(x: Any) -> Any:
            size = x.shape[::-1]
            matrix = self.cv.getRotationMatrix2D([(n - 1) / 2 for n in size], 10, 1)
            method = self.cv.INTER_CUBIC if order == 3 else self.cv.INTER_LINEAR
            return self.cv.warpAffine(x, matrix, size, flags=method)

        return Work(
            f"`ndimage.rotate`, order {order}",
            lambda x: self.ndcl.ndimage.rotate(x, 10, reshape=False, order=order),
            {"OpenCV": opencv},
            margin=-5,
        )


CALLS: list[tuple[tuple[int, ...], str, Callable[[Works], Work]]] = [
    (SMALL, "float32", lambda works: works.gaussian(2)),
    (SMALL, "uint16", lambda works: works.gaussian_filter(2)),
    (SMALL, "uint8", lambda works: works.mean(3)),
    (SMALL, "uint16", lambda works: works.median(5)),
    (SMALL, "uint8", lambda works: works.otsu()),
    (SMALL, "float32", lambda works: works.rotate(1)),
    (IMAGE, "uint8", lambda works: works.gaussian(1)),
    (IMAGE, "float32", lambda works: works.gaussian(3)),
    (IMAGE, "uint8", lambda works: works.gaussian_filter(2)),
    (IMAGE, "uint16", lambda works: works.gaussian_filter(2)),
    (IMAGE, "uint8", lambda works: works.mean(31)),
    (IMAGE, "uint16", lambda works: works.mean(101)),
    (IMAGE, "float32", lambda works: works.mean(63)),
    (IMAGE, "uint16", lambda works: works.uniform_filter(5)),
    (IMAGE, "uint16", lambda works: works.max(9)),
    (IMAGE, "uint8", lambda works: works.max(31)),
    (IMAGE, "uint8", lambda works: works.median(3)),
    (IMAGE, "float32", lambda works: works.sobel()),
    (IMAGE, "float32", lambda works: works.correlate(7)),
    (IMAGE, "uint8", lambda works: works.otsu()),
    (IMAGE, "uint16", lambda works: works.otsu()),
    (IMAGE, "uint16", lambda works: works.histogram()),
    (PICTURE, "uint8", lambda works: works.resize(0.4, antialias=True)),
    (PICTURE, "uint8", lambda works: works.resize(0.6)),
    (IMAGE, "float32", lambda works: works.resize(1.5)),
    (IMAGE, "uint8", lambda works: works.rotate(1)),
    (IMAGE, "float32", lambda works: works.rotate(1)),
    (IMAGE, "float32", lambda works: works.rotate(3)),
    (VOLUME, "uint16", lambda works: works.gaussian_filter(1.5)),
    (VOLUME, "float32", lambda works: works.mean(5)),
    (VOLUME, "float32", lambda works: works.otsu()),
]


def seconds_of(function: Function, array: Any, enough: float = 0.1) -> float:
    times: list[float] = []
    while sum(times) < enough and len(times) < 200:
        start = time.perf_counter()
        function(array)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def check(work: Work, array: Any) -> None:
    ours, theirs = work.ours(array), next(iter(work.peers.values()))(array)
    if ours.ndim == 3 and ours.shape[-1] == 3:
        ours, theirs = ours[..., 1], theirs[..., 1]
    margin = work.margin if work.margin >= 0 else min(ours.shape) // -work.margin
    check_agreement(work.name, ours, theirs, margin, work.tolerance)


def rows(ndcl: Any) -> Iterator[list[str]]:
    leads = []
    for shape, dtype, work_of in CALLS:
        work, array = work_of(Works(ndcl, dtype, 3 if shape == VOLUME else 2)), scene(shape, dtype)
        check(work, array)
        ours = seconds_of(work.ours, array)
        theirs, peer = min((seconds_of(call, array), name) for name, call in work.peers.items())
        leads.append(theirs / ours)
        described = f"{'x'.join(map(str, shape))} {dtype}"
        yield [work.name, described, milliseconds(ours), f"{peer}: {beside(theirs, ours)}"]
    yield ["Geometric mean", "", "", f"{statistics.geometric_mean(leads):.1f}x"]


def report(build: Path) -> None:
    sys.path.insert(0, str(build / "python"))
    print_table("Ordinary calls", ["Call", "Array", "ndcl", "Peer"], rows(import_module("ndcl")))
