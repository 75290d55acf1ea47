"""What is timed: steps as ndcl spells them, and the same as a function of a peer's modules."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

Shape = tuple[int, ...]

HYPERCUBE = (128, 128, 128, 128)
SLAB = (128, 128, 64, 64)
FMRI = (91, 109, 91, 300)
THIN = (160, 160, 12, 400)
VOLUME = (256, 256, 256)
STACK = (256, 256, 512)


@dataclass(frozen=True)
class Case:
    steps: str
    # Takes NumPy or CuPy, its ndimage, and an array whose axes are ndcl's in reverse.
    like_scipy: Callable[[Any, Any, Any], Any] | None = None
    # Borders differ among libraries, so results are compared this far from the edges.
    margin: int = 0
    # pyclesperanto's function, and its argument for each of three axes.
    like_clesperanto: tuple[str, float] | None = None
    has_torch: bool = False


@dataclass(frozen=True)
class Table:
    shape: Shape
    cases: list[Case]
    peers: list[str] = field(default_factory=list)
    dtype: str = "float32"


def mean(size: int) -> Case:
    return Case(
        f"mean size={size}",
        lambda np, ndimage, x: ndimage.uniform_filter(x, size),
        margin=size // 2,
        like_clesperanto=("mean_filter", size // 2),
        has_torch=size == 3,
    )


def gaussian(sigma: int) -> Case:
    return Case(
        f"gaussian sigma={sigma}",
        lambda np, ndimage, x: ndimage.gaussian_filter(x, sigma),
        margin=4 * sigma,
        like_clesperanto=("gaussian_blur", sigma),
    )


FILTERS = [
    mean(3),
    Case("cast to=float32 scale by=2 mean size=3 clip min=0 max=100"),
    Case("max size=3", lambda np, ndimage, x: ndimage.maximum_filter(x, 3)),
    mean(5),
    mean(9),
    gaussian(1),
    gaussian(2),
    Case("median size=3,3,3,1", lambda np, ndimage, x: ndimage.median_filter(x, (1, 3, 3, 3))),
    Case("scale by=2 abs clip min=0 max=1"),
    *(Case(f"reduce op=sum axes={axis}") for axis in range(4)),
]
MEDIAN_3D = Case("median size=3", margin=1, like_clesperanto=("median", 1))
FFT = Case("fft axes=0,1", lambda np, ndimage, x: np.fft.fft2(x))


def tables(is_gpu: bool) -> list[Table]:
    library = "CuPy" if is_gpu else "SciPy"
    peers = [library, "torch.compile"] if is_gpu else [library]
    return [
        Table(HYPERCUBE if is_gpu else SLAB, FILTERS, peers),
        Table(FMRI, FILTERS),
        Table(SLAB if is_gpu else HYPERCUBE, [mean(3)], peers),
        Table(THIN, [mean(3)]),
        Table(SLAB, [mean(3)], dtype="float64"),
        Table(SLAB, [mean(3)], dtype="complex64"),
        Table(STACK, [FFT], [library], dtype="complex64"),
        Table(VOLUME, [mean(3), gaussian(1), MEDIAN_3D], [] if is_gpu else ["pyclesperanto"]),
        Table((64, 64, 64, 8), [Case("median size=7,7,7,1"), Case("gaussian sigma=20")]),
    ]
