"""Weighted sums of windows. Each function gives its result in `dtype`."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .. import numpy as xp
from .._array import Array
from ._arguments import DType, Window
from ._passes import MOST_TERMS, is_whole, per_axis, places_of, stencil, stored, widened, windowed


def _rounds(weights: NDArray[Any]) -> bool:
    """Whether an integer result hangs on the order of the sum, as 0.999... and 1 do."""
    return bool((weights * 2**20 % 1).any()) and int(np.count_nonzero(weights)) <= MOST_TERMS


def _sum_in_order(x: Array, window: Window, weights: NDArray[Any]) -> Array:
    # An fma with 0 rounds the product, which a compiler may not otherwise do.
    terms = (f"fma({place},w{i},0.)" for i, place in enumerate(places_of(weights)))
    return stencil(x, window, "+".join(terms), weights[weights != 0])


def _truncated_sums(x: Array, window: Window, line: NDArray[Any]) -> Array:
    axis = (window.filtered_axes() or [0])[0]
    before = window.sizes[axis] // 2 + window.origins[axis]
    border, cval = window.borders[axis], float(window.cval.real)
    sums: Array = _core.truncated_sums(x, axis, line.tolist(), before, border, cval)
    return sums


def _sum(x: Array, window: Window, weights: NDArray[Any]) -> Array:
    axes = window.filtered_axes()
    if weights.dtype.kind != "c" and len(axes) <= 1:
        line = weights.ravel().tolist()
        return windowed("correlate", x, window, weights=line, axis=axes[0] if axes else 0)
    real = np.finfo(x.dtype).dtype
    dtype = np.result_type(real, 1j) if weights.dtype.kind == "c" else real
    given = xp.asarray(weights.reshape(window.sizes).astype(dtype, order="F"))
    return windowed("correlate", x, window, weights=given)


def weighted(
    x: Array, window: Window, weights: NDArray[Any], dtype: DType, *, is_line: bool = True
) -> Array:
    """A correlation with a line of weights, or else with weights that have the window's shape."""
    if is_whole(dtype) and is_line:
        return stored(_truncated_sums(x, window, weights), dtype)
    x = widened(x, dtype)
    if is_whole(dtype) and _rounds(weights):
        return stored(_sum_in_order(x, window, weights), dtype)
    if window.cval.imag == 0 or not window.sees_cval():
        return stored(_sum(x, window, weights), dtype)
    # A step's cval is real, so the imaginary part is taken from all values and given back after.
    offset = 1j * float(window.cval.imag)
    return stored(_sum(x - offset, window, weights) + complex(offset * weights.conj().sum()), dtype)


def _mean_of_whole(x: Array, line: Window) -> Array:
    """It lies halfway to the next mean that the window could have, so that no rounding error
    changes its whole part."""
    size = max(line.sizes)
    bound = max(256**x.dtype.itemsize, abs(line.cval.real))
    values = xp.astype(x, np.float32 if size * bound < 2**21 else np.float64)
    mean = windowed("mean", values, line, size=per_axis(line.sizes, 1))
    is_positive = x.dtype.kind != "i" and line.cval.real >= 0
    return mean + (0.5 / size if is_positive else xp.copysign(0.5 / size, mean))


def averaged(x: Array, window: Window, axes: list[int], dtype: DType) -> Array:
    if window.cval.imag != 0:
        for axis in axes:
            size = window.sizes[axis]
            x = weighted(x, window.along(axis), np.full(size, 1 / size), dtype)
        return stored(x, dtype)
    passes = [window.along(axis) for axis in axes] if is_whole(dtype) else [window]
    for one in filter(Window.filtered_axes, passes):
        if is_whole(dtype) and is_whole(x.dtype) and one.cval.real % 1 == 0:
            x = stored(_mean_of_whole(x, one), dtype)
        else:
            x = stored(windowed("mean", widened(x, dtype), one, size=per_axis(one.sizes, 1)), dtype)
    return stored(x, dtype)


def gaussian_weights(sigma: float, order: int, radius: int) -> NDArray[np.float64]:
    x = np.arange(-radius, radius + 1)
    bell: NDArray[np.float64] = np.exp(-0.5 / (sigma * sigma) * x**2)
    bell /= bell.sum()
    if order > 0:
        bell *= np.polynomial.HermiteE.basis(order)(x / sigma) / sigma**order
    return bell
