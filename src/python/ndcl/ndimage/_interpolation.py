"""Geometric transforms."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _core
from .. import numpy as xp
from .._array import Array
from .._conversion import NO_GEOMETRY
from ._arguments import DType, Floats, Output, border_of, for_each, result_type, warn
from ._calls import nameless, resampling
from ._passes import is_whole, step, stored, widened

__all__ = ["affine_transform", "map_coordinates", "rotate", "shift", "zoom"]

_METHODS = {0: "nearest", 1: "linear", 3: "cubic"}
# That one warp moves.
_MOST_AXES = 3


def _sampling(order: int, mode: str, cval: complex, prefilter: bool) -> dict[str, Any]:
    """As the parameters of a warp."""
    if order not in range(6):
        raise RuntimeError("spline order not supported")
    if order not in _METHODS or (order > 1 and not prefilter):
        raise NotImplementedError("ndcl has the orders 0, 1 and 3, the last with prefilter=True")
    if mode == "wrap":
        raise NotImplementedError("ndcl has only the mode 'grid-wrap' for these functions")
    if cval.imag != 0:
        raise NotImplementedError("ndcl takes no complex cval here")
    # SciPy's "constant" does not interpolate towards the value.
    if mode == "constant":
        return {"method": _METHODS[order], "border": "mirror", "fill": float(cval.real)}
    outside = float(cval.real) if mode == "grid-constant" else None
    return {"method": _METHODS[order], "border": border_of(mode), "cval": outside}


def _rounded(x: Array, dtype: DType) -> Array:
    """Halves go away from zero, and what does not fit saturates."""
    if not is_whole(dtype):
        return stored(x, dtype)
    half = 0.5 if dtype.kind == "u" else xp.copysign(0.5, x)
    return step("cast", xp.trunc(x + half), to=dtype.name)


def _rank_of(input: Array) -> int:
    if input.ndim < 1:
        raise RuntimeError("input and output rank must be > 0")
    return input.ndim


def _regridded(
    input: Array, matrix: NDArray[Any], shape: list[int], start: list[float] | None
) -> _core.Geometry:
    """Of samples that lie a column of the matrix apart. With a `start`, they keep their place in
    the world; without, the content moves, and only an unchanged grid keeps its orientation."""
    old = input._geometry
    if not (old.axes or old.spacing) or 0 in (*shape, *input.shape):
        return NO_GEOMETRY
    known = np.array([*old.spacing, *[0] * input.ndim], float)[: input.ndim]
    kinds = np.array(["x" if name in ("y", "z") else name for name in input.axes])
    spacing = [
        float(np.linalg.norm(column * known))
        if known[column != 0].all() and (kinds[column != 0] == kind).all()
        else 0.0
        for column, kind in zip(matrix.T, kinds, strict=True)
    ]
    is_kept = (matrix == np.eye(input.ndim)).all(0) & np.equal(shape, input.shape)
    keeps_channels = bool(is_kept[kinds == "channel"].all())
    is_same_grid = tuple(shape) == input.shape and np.allclose(spacing, known, 1e-9, 0)
    if is_same_grid and keeps_channels:
        return old
    return old.regridded(spacing if any(spacing) else [], start, keeps_channels)


def _groups(
    x: Array, matrix: list[list[float]], offset: list[float], shape: list[int]
) -> list[list[int]]:
    """The axes that change, as one warp after another can take them."""
    mixed = {
        a for i, row in enumerate(matrix) for j, v in enumerate(row) if v and i != j for a in (i, j)
    }
    if len(mixed) > _MOST_AXES:
        raise NotImplementedError(f"ndcl mixes up to {_MOST_AXES} axes")
    # The last bit of a point on the edge follows the order of the mixed axes. A warp sums from its
    # last. Any order serves the others, and that of memory moves no values.
    axes = sorted(mixed, reverse=True) + [
        axis
        for axis in x._axes_in_memory
        if axis not in mixed
        and (matrix[axis][axis], offset[axis], shape[axis]) != (1, 0, x.shape[axis])
    ]
    return [axes[first : first + _MOST_AXES] for first in range(0, len(axes), _MOST_AXES)]


def _warped(
    input: Array,
    matrix: NDArray[Any],
    offset: ArrayLike,
    shape: Any,
    output: Output,
    sampling: dict[str, Any],
    *,
    stays: bool = False,
) -> Array:
    """`stays` says that the content keeps its place in the world."""
    rank, dtype = _rank_of(input), result_type(input, output)
    rows, start, lengths = (
        matrix.tolist(),
        np.asarray(offset, float).tolist(),
        list(map(int, shape)),
    )
    if 0 in lengths:
        return xp.zeros_like(nameless(input), dtype, shape=lengths)
    x = widened(nameless(input), dtype)
    for axes in _groups(x, rows, start, lengths):
        order = axes + [axis for axis in x._axes_in_memory if axis not in axes]
        numbers = [value for i in axes for value in (*(rows[i][j] for j in axes), start[i])]
        motion = {
            "transforms": [*numbers, *[0] * len(axes), 1],
            "shape": [lengths[i] for i in axes],
        }
        x = step("warp", _core.permute_dims(x, order), **motion, **sampling)
        x = _core.permute_dims(x, [order.index(axis) for axis in range(rank)])
    geometry = _regridded(input, matrix, lengths, start if stays else None)
    return _rounded(x, dtype)._with_geometry(geometry)


@resampling
def affine_transform(
    input: Array,
    matrix: ArrayLike,
    offset: Floats = 0.0,
    output_shape: Sequence[int] | None = None,
    output: Output = None,
    order: int = 3,
    mode: str = "constant",
    cval: complex = 0.0,
    prefilter: bool = True,
) -> Array:
    """Gives the array whose element `i` is the input's value at `matrix @ i + offset`.

    >>> ndcl.ndimage.affine_transform([0.0, 2, 4, 6], [0.5], 1, order=1)
    array([2., 3., 4., 5.])
    """
    rank, given = _rank_of(input), np.asarray(matrix, np.float64)
    if output_shape is None:
        output_shape = output.shape if isinstance(output, np.ndarray | Array) else input.shape
    if len(output_shape) != rank:
        raise NotImplementedError("ndcl keeps the number of axes")
    moves: Any = for_each(offset, rank)
    if given.shape in ((rank, rank + 1), (rank + 1, rank + 1)):
        if len(given) > rank and not np.array_equal(given[rank], np.eye(rank + 1)[rank]):
            raise ValueError("the last row of a homogeneous matrix must be zeros and then 1")
        given, moves = given[:rank, :rank], given[:rank, rank]
    if given.shape not in ((rank,), (rank, rank)):
        raise RuntimeError("no proper affine matrix provided")
    square = np.diag(given) if given.ndim == 1 else given
    return _warped(
        input, square, moves, output_shape, output, _sampling(order, mode, cval, prefilter)
    )


@resampling
def map_coordinates(
    input: Array,
    coordinates: Array,
    output: Output = None,
    order: int = 3,
    mode: str = "constant",
    cval: complex = 0.0,
    prefilter: bool = True,
) -> Array:
    """Gives the input's value at each point. The coordinates of a point lie along the first axis.

    >>> ndcl.ndimage.map_coordinates([0.0, 2, 4, 6], [[0.5, 2.25]], order=1)
    array([1. , 4.5])
    """
    rank, dtype = _rank_of(input), result_type(input, output)
    if coordinates.ndim < 2 or len(coordinates) != rank:
        raise RuntimeError("invalid shape for coordinate array")
    if rank > _MOST_AXES:
        raise NotImplementedError(f"ndcl maps up to {_MOST_AXES} axes")
    x, shape = nameless(input), coordinates.shape[1:]
    sampling = _sampling(order, mode, cval, prefilter)
    if 0 in shape:
        return xp.zeros_like(x, dtype, shape=shape)
    # A warp takes a grid of the input's rank, and what to add to each of its indices.
    grid = shape if len(shape) == rank else (*[1] * (rank - 1), math.prod(shape))
    field = coordinates.reshape(rank, *grid) - xp.indices(grid, float)
    # In single precision, a large index would round its point. A fill keeps points in double.
    is_far = max(grid) > 4 * max(x.shape) and "fill" not in sampling
    wide = widened(x, np.dtype(float) if is_far else dtype)
    return _rounded(step("warp", wide.T, field=field[::-1].T, **sampling).T, dtype).reshape(shape)


@resampling
def shift(
    input: Array,
    shift: Floats,
    output: Output = None,
    order: int = 3,
    mode: str = "constant",
    cval: complex = 0.0,
    prefilter: bool = True,
) -> Array:
    """Gives the input with its content moved towards higher indices.

    >>> ndcl.ndimage.shift([0.0, 2, 4, 6], 0.5, order=1)
    array([0., 1., 3., 5.])
    """
    offset = -np.array(for_each(shift, input.ndim), np.float64)
    sampling = _sampling(order, mode, cval, prefilter)
    return _warped(input, np.eye(input.ndim), offset, input.shape, output, sampling)


@resampling
def zoom(
    input: Array,
    zoom: Floats,
    output: Output = None,
    order: int = 3,
    mode: str = "constant",
    cval: complex = 0.0,
    prefilter: bool = True,
    *,
    grid_mode: bool = False,
) -> Array:
    """Gives the input with `zoom` times as many elements on each axis. The outermost ones keep
    their places, or with `grid_mode` their outer edges do.

    >>> ndcl.ndimage.zoom([0.0, 2, 4, 6], 1.75, order=1)
    array([0., 1., 2., 3., 4., 5., 6.])
    """
    if grid_mode and mode == "constant":
        warn("It is recommended to use mode='grid-constant' with grid_mode=True")
    old = np.array(input.shape, np.float64)
    new = np.round(old * for_each(zoom, input.ndim))
    less = 0 if grid_mode else 1
    steps = np.divide(old - less, new - less, out=np.ones_like(old), where=new > less)
    offset = (steps - 1) / 2 if grid_mode else np.zeros(input.ndim)
    # No point lies outside then, though rounding might put the last one there.
    own = "mirror" if mode == "constant" and not grid_mode else mode
    sampling = _sampling(order, own, cval, prefilter)
    return _warped(input, np.diag(steps), offset, new, output, sampling, stays=True)


@resampling
def rotate(
    input: Array,
    angle: float,
    axes: Sequence[int] = (1, 0),
    reshape: bool = True,
    output: Output = None,
    order: int = 3,
    mode: str = "constant",
    cval: complex = 0.0,
    prefilter: bool = True,
) -> Array:
    """Gives the input turned by degrees about its centre, in the plane of two axes. With `reshape`,
    the result is large enough to hold it all.

    >>> ndcl.ndimage.rotate([[1.0, 2], [3, 4]], 90, order=1).tolist()
    [[2.0, 4.0], [1.0, 3.0]]
    """
    rank = input.ndim
    plane = sorted({int(axis) % max(1, rank) for axis in axes})
    if rank < 2 or len(plane) != 2 or any(axis not in range(-rank, rank) for axis in axes):
        raise ValueError("rotate needs two different axes of the input")
    # Quarter turns are exact.
    turn = 1j ** int(angle // 90) * np.exp(1j * np.deg2rad(angle % 90))
    matrix, old = np.eye(rank), np.array(input.shape)
    matrix[np.ix_(plane, plane)] = [[turn.real, turn.imag], [-turn.imag, turn.real]]
    new = (np.abs(matrix) @ old + 0.5).astype(int) if reshape else old
    offset = (old - 1 - matrix @ (new - 1)) / 2
    return _warped(input, matrix, offset, new, output, _sampling(order, mode, cval, prefilter))
