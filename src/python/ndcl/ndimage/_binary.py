"""Binary morphology. `brute_force` changes nothing here."""

import functools
import itertools
import operator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import numpy as xp
from .._array import Array
from .._compile import is_tracing
from ._arguments import Axes, Ints, Output, listed_axes, on_all_axes, real_type, window_of
from ._calls import filtering
from ._neighbourhood import Neighbourhood
from ._passes import step

__all__ = [
    "binary_closing",
    "binary_dilation",
    "binary_erosion",
    "binary_fill_holes",
    "binary_hit_or_miss",
    "binary_opening",
    "binary_propagation",
    "generate_binary_structure",
    "iterate_structure",
]

# Between two looks at whether anything still changes. So many take about as long as `propagate`.
_ROUNDS = 16


@functools.cache
def _offsets(rank: int) -> NDArray[np.bool]:
    """For each axis, the neighbours that differ from the centre on it."""
    return np.asarray(np.indices((3,) * rank) != 1)


def generate_binary_structure(rank: int, connectivity: int) -> NDArray[np.bool]:
    """Gives the neighbours that differ from the centre on up to `connectivity` axes, as bool.

    >>> ndcl.ndimage.generate_binary_structure(2, 1).astype(int).tolist()
    [[0, 1, 0], [1, 1, 1], [0, 1, 0]]
    """
    return np.asarray(_offsets(max(0, rank)).sum(0) <= max(1, connectivity))


def adjacency_of(places: NDArray[np.bool], axes: list[int]) -> dict[str, Any] | None:
    """The parameters of `label` for a structure along these axes, if any say the same."""
    if places.shape != (3,) * len(axes):
        return None
    offsets = _offsets(len(axes))
    used = np.asarray(offsets[:, places].any(1))
    connectivity = int(offsets[:, places].sum(0).max(initial=1))
    wanted = (offsets.sum(0) <= connectivity) & ~offsets[~used].any(0)
    if (wanted != places)[offsets.any(0)].any():
        return None
    joined = [axis for axis, is_used in zip(axes, used, strict=True) if is_used]
    return {"connectivity": connectivity, "axes": joined}


def iterate_structure(structure: ArrayLike, iterations: int, origin: Ints | None = None) -> Any:
    """Gives the structure, dilated with itself; with an origin, a pair of that and the new origin.

    >>> ndcl.ndimage.iterate_structure([1, 1, 1], 2).astype(int)
    array([1, 1, 1, 1, 1])
    """
    places = np.asarray(structure)
    if iterations < 2:
        return places.copy()
    rounds = iterations - 1
    margins = [(rounds * (n // 2), rounds * ((n - 1) // 2)) for n in places.shape]
    grown = binary_dilation(np.pad(places != 0, margins), places, rounds)
    if origin is None:
        return grown
    return grown, (iterations * np.broadcast_to(origin, places.ndim)).tolist()


def _truth(x: Array) -> Array:
    real_type(x)
    return xp.astype(x, bool, copy=False)


class _Structure:
    """Erodes and dilates arrays of bool."""

    def __init__(
        self, x: Array, structure: ArrayLike | None, origin: Ints, border_value: int, axes: Axes
    ) -> None:
        self._axes = listed_axes(axes, x.ndim)
        own = generate_binary_structure(len(self._axes), 1) if structure is None else structure
        self.given = np.asarray(own) != 0
        places = on_all_axes(self.given, x.ndim, self._axes, "structure")
        window = window_of(places, self._axes, origin, "constant", bool(border_value))
        self._places = Neighbourhood(window, None if places.all() else places)

    def adjacency(self) -> dict[str, Any] | None:
        """The parameters of a step that joins the same neighbours, if there are any."""
        joins = adjacency_of(self.given, sorted(self._axes))
        return joins if joins and joins["axes"] and not any(self._places.window.origins) else None

    def eroded(self, x: Array, iterations: int = 1, mask: Array | None = None) -> Array:
        return _repeated("min", self._places, x, iterations, mask)

    def dilated(self, x: Array, iterations: int = 1, mask: Array | None = None) -> Array:
        return _repeated("max", self._places.mirrored(), x, iterations, mask)


def _centred(places: Neighbourhood) -> NDArray[np.bool]:
    """The footprint, padded so that it needs no origin."""
    sizes, origins = places.window.sizes, places.window.origins
    extras = [
        size // 2 + 2 * origin - (size - 1) // 2
        for size, origin in zip(sizes, origins, strict=True)
    ]
    footprint = np.ones(sizes, bool) if places.footprint is None else places.footprint
    return np.pad(footprint, [(max(0, -extra), max(0, extra)) for extra in extras])


def _repeated(name: str, places: Neighbourhood, x: Array, times: int, mask: Array | None) -> Array:
    """Fewer times than one mean until nothing changes. Only what the mask holds may change."""
    if mask is not None and mask.shape != x.shape:
        raise RuntimeError("mask and input must have equal sizes")
    if not 1 <= operator.index(times) <= _ROUNDS and x.ndim > 0 and x.size > 0:
        footprint = _centred(places)
        # With the centre, no element changes twice.
        if footprint.flat[footprint.size // 2]:
            return _propagated(name, places, footprint, x, times, mask)
    rounds = range(times) if times >= 1 else itertools.count()
    is_empty, may_look, seen = places.count() == 0, times < 1 or not is_tracing(), x
    for done in rounds:
        if done > 0 and done % _ROUNDS == 0 and may_look:
            if xp.all(x == seen):
                break
            seen = x
        new = xp.full_like(x, name == "min") if is_empty else places.filtered(name, x, x.dtype)
        x = new if mask is None else xp.where(mask, new, x)
    return x


def _propagated(
    name: str,
    places: Neighbourhood,
    footprint: NDArray[np.bool],
    x: Array,
    times: int,
    mask: Array | None,
) -> Array:
    """An erosion grows the zeros. What grows from the border does so in the first round."""
    if bool(places.window.cval) == (name == "max"):
        x, times = _repeated(name, places, x, 1, mask), times - 1
    grow = functools.partial(
        step,
        "propagate",
        mask=mask,
        iterations=times if 0 < times < x.size else 0,
        footprint=np.asfortranarray(footprint),
    )
    return grow(x) if name == "max" else ~grow(~x)


@filtering
def binary_erosion(
    input: Array,
    structure: ArrayLike | None = None,
    iterations: int = 1,
    mask: Array | None = None,
    output: Output = None,
    border_value: int = 0,
    origin: Ints = 0,
    brute_force: bool = False,
    *,
    axes: Axes = None,
) -> Array:
    """Gives true where the structure fits within what is not zero.

    >>> ndcl.ndimage.binary_erosion([0, 1, 1, 1, 0, 1, 0]).astype(int)
    array([0, 0, 1, 0, 0, 0, 0])
    """
    places = _Structure(input, structure, origin, border_value, axes)
    return places.eroded(_truth(input), iterations, mask)


@filtering
def binary_dilation(
    input: Array,
    structure: ArrayLike | None = None,
    iterations: int = 1,
    mask: Array | None = None,
    output: Output = None,
    border_value: int = 0,
    origin: Ints = 0,
    brute_force: bool = False,
    *,
    axes: Axes = None,
) -> Array:
    """Gives true where the structure, laid on what is not zero, reaches.

    >>> ndcl.ndimage.binary_dilation([0, 0, 1, 0, 0, 0, 0]).astype(int)
    array([0, 1, 1, 1, 0, 0, 0])
    """
    places = _Structure(input, structure, origin, border_value, axes)
    return places.dilated(_truth(input), iterations, mask)


@filtering
def binary_opening(
    input: Array,
    structure: ArrayLike | None = None,
    iterations: int = 1,
    output: Output = None,
    origin: Ints = 0,
    mask: Array | None = None,
    border_value: int = 0,
    brute_force: bool = False,
    *,
    axes: Axes = None,
) -> Array:
    """Gives the dilation of the erosion, which lacks the parts that the structure does not fit in.

    >>> ndcl.ndimage.binary_opening([0, 1, 1, 1, 0, 1, 0]).astype(int)
    array([0, 1, 1, 1, 0, 0, 0])
    """
    places = _Structure(input, structure, origin, border_value, axes)
    return places.dilated(places.eroded(_truth(input), iterations, mask), iterations, mask)


@filtering
def binary_closing(
    input: Array,
    structure: ArrayLike | None = None,
    iterations: int = 1,
    output: Output = None,
    origin: Ints = 0,
    mask: Array | None = None,
    border_value: int = 0,
    brute_force: bool = False,
    *,
    axes: Axes = None,
) -> Array:
    """Gives the erosion of the dilation, which lacks the gaps that the structure does not fit in.

    >>> ndcl.ndimage.binary_closing([0, 1, 1, 1, 0, 1, 0]).astype(int)
    array([0, 1, 1, 1, 1, 1, 0])
    """
    places = _Structure(input, structure, origin, border_value, axes)
    return places.eroded(places.dilated(_truth(input), iterations, mask), iterations, mask)


@filtering
def binary_propagation(
    input: Array,
    structure: ArrayLike | None = None,
    mask: Array | None = None,
    output: Output = None,
    border_value: int = 0,
    origin: Ints = 0,
    *,
    axes: Axes = None,
) -> Array:
    """Gives true for the input and for all that it reaches by dilations within the mask.

    >>> ndcl.ndimage.binary_propagation([1, 0, 0, 0, 0], mask=[1, 1, 1, 0, 1]).astype(int)
    array([1, 1, 1, 0, 0])
    """
    places = _Structure(input, structure, origin, border_value, axes)
    return places.dilated(_truth(input), -1, mask)


@filtering
def binary_fill_holes(
    input: Array,
    structure: ArrayLike | None = None,
    output: Output = None,
    origin: Ints = 0,
    *,
    axes: Axes = None,
) -> Array:
    """Gives true for what is not zero, and for the zeros that no path of zeros joins to the border.

    >>> ndcl.ndimage.binary_fill_holes([0, 1, 1, 1, 0, 1, 0]).astype(int)
    array([0, 1, 1, 1, 1, 1, 0])
    """
    x, places = _truth(input), _Structure(input, structure, origin, True, axes)
    # To SciPy, an axis of length 1 is all border.
    if min(x.shape, default=1) > 1 and (joins := places.adjacency()):
        return step("fill_holes", x, **joins)
    return ~places.dilated(xp.zeros_like(x), -1, ~x)


@filtering
def binary_hit_or_miss(
    input: Array,
    structure1: ArrayLike | None = None,
    structure2: ArrayLike | None = None,
    output: Output = None,
    origin1: Ints = 0,
    origin2: Ints | None = None,
    *,
    axes: Axes = None,
) -> Array:
    """Gives true where the first structure fits what is not zero, and the second fits the zeros.

    >>> ndcl.ndimage.binary_hit_or_miss([0, 1, 1, 1, 0, 1, 0], [0, 1, 0]).astype(int)
    array([0, 0, 0, 0, 0, 1, 0])
    """
    x, hits = _truth(input), _Structure(input, structure1, origin1, False, axes)
    others = ~hits.given if structure2 is None else structure2
    misses = _Structure(x, others, origin1 if origin2 is None else origin2, True, axes)
    return hits.eroded(x) & misses.eroded(~x)
