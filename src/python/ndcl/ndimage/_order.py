"""Filters that pick one of a window's values."""

import operator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ._arguments import Axes, Ints, Modes, Output, is_sequence, one_axis
from ._chain import Chain
from ._neighbourhood import Neighbourhood

__all__ = [
    "maximum_filter",
    "maximum_filter1d",
    "median_filter",
    "minimum_filter",
    "minimum_filter1d",
    "percentile_filter",
    "rank_filter",
]


def minimum_filter(
    input: ArrayLike,
    size: Ints | None = None,
    footprint: ArrayLike | None = None,
    output: Output = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
    *,
    axes: Axes = None,
) -> Any:
    """The least value of a window."""
    chain = Chain(input, output).require_real()
    places = Neighbourhood.of(chain.rank, size, footprint, None, mode, cval, origin, axes)
    places.add_to(chain, "min")
    return chain.run()


def maximum_filter(
    input: ArrayLike,
    size: Ints | None = None,
    footprint: ArrayLike | None = None,
    output: Output = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
    *,
    axes: Axes = None,
) -> Any:
    """The greatest value of a window."""
    chain = Chain(input, output).require_real()
    places = Neighbourhood.of(chain.rank, size, footprint, None, mode, cval, origin, axes)
    places.add_to(chain, "max")
    return chain.run()


def _line(input: ArrayLike, size: int, axis: int) -> int:
    if size < 1:
        raise RuntimeError("incorrect filter size")
    return one_axis(axis, np.ndim(input))


def minimum_filter1d(
    input: ArrayLike,
    size: int,
    axis: int = -1,
    output: Output = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: int = 0,
) -> Any:
    """The least value of a window along one axis."""
    return minimum_filter(
        input, size, None, output, mode, cval, origin, axes=_line(input, size, axis)
    )


def maximum_filter1d(
    input: ArrayLike,
    size: int,
    axis: int = -1,
    output: Output = None,
    mode: str = "reflect",
    cval: float = 0.0,
    origin: int = 0,
) -> Any:
    """The greatest value of a window along one axis."""
    return maximum_filter(
        input, size, None, output, mode, cval, origin, axes=_line(input, size, axis)
    )


def _pick(chain: Chain, places: Neighbourhood, rank: int, mode: Modes) -> Any:
    count = places.count()
    if not -count <= rank < count:
        raise RuntimeError("rank not within filter footprint size")
    rank %= count
    if rank in (0, count - 1):
        places.add_to(chain, "min" if rank == 0 else "max")
    elif is_sequence(mode):
        raise RuntimeError("A sequence of modes is not supported by non-separable rank filters")
    else:
        places.add_to(chain, "percentile", q=100 * (rank + 0.5) / count)
    return chain.run()


def rank_filter(
    input: ArrayLike,
    rank: int,
    size: Ints | None = None,
    footprint: ArrayLike | None = None,
    output: Output = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
    *,
    axes: Axes = None,
) -> Any:
    """The value of a window that has `rank` others before it."""
    chain = Chain(input, output).require_real()
    places = Neighbourhood.of(
        chain.rank, size, footprint, None, mode, cval, origin, axes, is_extreme=False
    )
    return _pick(chain, places, operator.index(rank), mode)


def median_filter(
    input: ArrayLike,
    size: Ints | None = None,
    footprint: ArrayLike | None = None,
    output: Output = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
    *,
    axes: Axes = None,
) -> Any:
    """The middle value of a window; of an even count, the upper one."""
    chain = Chain(input, output).require_real()
    places = Neighbourhood.of(
        chain.rank, size, footprint, None, mode, cval, origin, axes, is_extreme=False
    )
    return _pick(chain, places, places.count() // 2, mode)


def percentile_filter(
    input: ArrayLike,
    percentile: float,
    size: Ints | None = None,
    footprint: ArrayLike | None = None,
    output: Output = None,
    mode: Modes = "reflect",
    cval: float = 0.0,
    origin: Ints = 0,
    *,
    axes: Axes = None,
) -> Any:
    """The value of a window that has this percentage before it. A negative one counts from 100."""
    chain = Chain(input, output).require_real()
    places = Neighbourhood.of(
        chain.rank, size, footprint, None, mode, cval, origin, axes, is_extreme=False
    )
    if not -100 <= percentile <= 100:
        raise RuntimeError("invalid percentile")
    share = percentile + 100 if percentile < 0 else percentile
    return _pick(chain, places, min(int(places.count() * share / 100), places.count() - 1), mode)
