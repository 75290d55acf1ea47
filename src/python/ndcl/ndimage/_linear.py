"""Linear filters."""

import numbers
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arguments import (
    Axes,
    Floats,
    Ints,
    Modes,
    Output,
    Window,
    for_each,
    is_sequence,
    listed_axes,
    on_all_axes,
    one_axis,
    window_of,
)
from ._chain import Chain
from ._weighting import add_line, add_mean, add_weighting, gaussian_weights

__all__ = [
    "convolve",
    "convolve1d",
    "correlate",
    "correlate1d",
    "gaussian_filter",
    "gaussian_filter1d",
    "gaussian_gradient_magnitude",
    "gaussian_laplace",
    "laplace",
    "prewitt",
    "sobel",
    "uniform_filter",
    "uniform_filter1d",
]

_MOST_DERIVATIVES = 8


def _as_weights(weights: ArrayLike) -> NDArray[Any]:
    return np.asarray(weights, np.complex128 if np.iscomplexobj(weights) else np.float64)


def correlate1d(
    input: ArrayLike,
    weights: ArrayLike,
    axis: int = -1,
    output: Output = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: int = 0,
) -> Any:
    """The weighted sum of a window along one axis."""
    line = _as_weights(weights)
    chain = Chain(input, output, is_complex=line.dtype.kind == "c")
    chain.check_cval(cval)
    if line.ndim != 1 or line.size == 0:
        raise RuntimeError("no filter weights given")
    add_line(chain, line, one_axis(axis, chain.rank), mode, cval, origin)
    return chain.run()


def convolve1d(
    input: ArrayLike,
    weights: ArrayLike,
    axis: int = -1,
    output: Output = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: int = 0,
) -> Any:
    """Convolution along one axis."""
    line = np.flip(_as_weights(weights)).conj()
    return correlate1d(input, line, axis, output, mode, cval, -origin - (line.size + 1) % 2)


def _weigh(
    input: ArrayLike,
    weights: ArrayLike,
    output: Output,
    mode: str,
    cval: complex,
    origin: Ints,
    axes: Axes,
    *,
    mirrors: bool,
) -> Any:
    chain = Chain(input, output, is_complex=np.iscomplexobj(weights))
    listed = listed_axes(axes, chain.rank)
    array = on_all_axes(_as_weights(weights), chain.rank, listed, "weights")
    if is_sequence(mode):
        raise RuntimeError("A sequence of modes is not supported")
    window = window_of(array, listed, origin, mode, cval)
    if mirrors:
        window, array = window.mirrored(), np.flip(array).conj()
    add_weighting(chain, window, array)
    return chain.run()


def correlate(
    input: ArrayLike,
    weights: ArrayLike,
    output: Output = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: Ints = 0,
    *,
    axes: Axes = None,
) -> Any:
    """The weighted sum of a window."""
    return _weigh(input, weights, output, mode, cval, origin, axes, mirrors=False)


def convolve(
    input: ArrayLike,
    weights: ArrayLike,
    output: Output = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: Ints = 0,
    *,
    axes: Axes = None,
) -> Any:
    """Convolution with given weights."""
    return _weigh(input, weights, output, mode, cval, origin, axes, mirrors=True)


def uniform_filter(
    input: ArrayLike,
    size: Ints = 3,
    output: Output = None,
    mode: Modes = "reflect",
    cval: complex = 0.0,
    origin: Ints = 0,
    *,
    axes: Axes = None,
) -> Any:
    """The mean of a box."""
    chain = Chain(input, output)
    listed = listed_axes(axes, chain.rank)
    sizes = [max(1, one) for one in for_each(size, len(listed))]
    add_mean(chain, Window.on(chain.rank, listed, sizes, origin, mode, cval).checked(), listed)
    return chain.run()


def uniform_filter1d(
    input: ArrayLike,
    size: int,
    axis: int = -1,
    output: Output = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    origin: int = 0,
) -> Any:
    """The mean of a window along one axis."""
    if size < 1:
        raise RuntimeError("incorrect filter size")
    return uniform_filter(
        input, size, output, mode, cval, origin, axes=one_axis(axis, np.ndim(input))
    )


def _add_gaussian(
    chain: Chain,
    axes: list[int],
    sigma: Floats,
    order: Ints,
    mode: Modes,
    cval: complex,
    truncate: float = 4.0,
    radius: Any = None,
) -> None:
    each = (for_each(values, len(axes)) for values in (sigma, order, mode, radius))
    lines = [line for line in zip(axes, *each, strict=True) if line[1] > 1e-15]
    sigmas, orders, radii = [0.0] * chain.rank, [0] * chain.rank, [0] * chain.rank
    for axis, own_sigma, orders[axis], _, own_radius in lines:
        sigmas[axis] = float(own_sigma)
        radii[axis] = int(truncate * sigmas[axis] + 0.5) if own_radius is None else own_radius
        if not isinstance(radii[axis], numbers.Integral) or radii[axis] < 0:
            raise ValueError("Radius must be a nonnegative integer.")
        if orders[axis] < 0:
            raise ValueError("order must be non-negative")
    sizes = [2 * one + 1 for one in radii]
    filtered = [line[0] for line in lines]
    modes = [line[3] for line in lines]
    window = Window.on(chain.rank, filtered, [sizes[i] for i in filtered], 0, modes, cval)

    if radius is not None:
        truncate = max([0, *(radii[axis] / sigmas[axis] for axis in filtered)])
    is_one_step = (
        not chain.is_whole
        and max([0, *orders]) <= _MOST_DERIVATIVES
        and all(int(truncate * sigmas[axis] + 0.5) == radii[axis] for axis in filtered)
        # SciPy puts cval outside each axis's result in turn, which differs for a derivative.
        and (cval == 0 or (cval.imag == 0 and not any(orders)) or not window.sees_cval())
    )
    if is_one_step:
        chain.widen()
        with chain.windowed(window) as border:
            given = {"sigma": chain.per_axis(sigmas, 0), "order": chain.per_axis(orders, 0)}
            chain.add("gaussian", truncate=truncate, **given, **border)
        return chain.store()
    for axis in filtered:
        weights = gaussian_weights(sigmas[axis], orders[axis], radii[axis])
        add_weighting(chain, window.along(axis), weights, axis)
    chain.store()


def gaussian_filter(
    input: ArrayLike,
    sigma: Floats,
    order: Ints = 0,
    output: Output = None,
    mode: Modes = "reflect",
    cval: complex = 0.0,
    truncate: float = 4.0,
    *,
    radius: int | Sequence[int | None] | None = None,
    axes: Axes = None,
) -> Any:
    """Gaussian smoothing, or a derivative of it."""
    chain = Chain(input, output)
    _add_gaussian(chain, listed_axes(axes, chain.rank), sigma, order, mode, cval, truncate, radius)
    return chain.run()


def gaussian_filter1d(
    input: ArrayLike,
    sigma: float,
    axis: int = -1,
    order: int = 0,
    output: Output = None,
    mode: str = "reflect",
    cval: complex = 0.0,
    truncate: float = 4.0,
    *,
    radius: int | None = None,
) -> Any:
    """The same along one axis."""
    if sigma <= 0:
        raise ValueError("sigma must be positive")
    axes = one_axis(axis, np.ndim(input))
    return gaussian_filter(
        input, sigma, order, output, mode, cval, truncate, radius=radius, axes=axes
    )


def _edges(
    input: ArrayLike, axis: int, output: Output, mode: Modes, cval: complex, centre: int
) -> Any:
    chain = Chain(input, output)
    axis, modes = one_axis(axis, chain.rank), for_each(mode, chain.rank)
    add_line(chain, [-1.0, 0.0, 1.0], axis, modes[axis], cval)
    for other in range(chain.rank):
        if other != axis:
            add_line(chain, [1.0, centre, 1.0], other, modes[other], cval)
    return chain.run()


def prewitt(
    input: ArrayLike,
    axis: int = -1,
    output: Output = None,
    mode: Modes = "reflect",
    cval: complex = 0.0,
) -> Any:
    """The difference along one axis, summed along the others."""
    return _edges(input, axis, output, mode, cval, 1)


def sobel(
    input: ArrayLike,
    axis: int = -1,
    output: Output = None,
    mode: Modes = "reflect",
    cval: complex = 0.0,
) -> Any:
    """The difference along one axis, smoothed along the others."""
    return _edges(input, axis, output, mode, cval, 2)


def _add_total(chain: Chain, count: int, add_term: Callable[[int], None]) -> None:
    total = None
    for index in range(count):
        chain.use("@in")
        add_term(index)
        if total is not None:
            chain.combine("x + total", total=total)
        total = chain.keep()


def laplace(
    input: ArrayLike,
    output: Output = None,
    mode: Modes = "reflect",
    cval: complex = 0.0,
    *,
    axes: Axes = None,
) -> Any:
    """The sum of the second differences."""
    chain = Chain(input, output)
    listed = listed_axes(axes, chain.rank)
    window = Window.on(chain.rank, listed, 3, 0, mode, cval)
    if listed and not chain.is_whole and cval.imag == 0 and 1 not in chain.shape:
        chain.widen()
        borders = [window.borders[axis] for axis in listed]
        chain.add("laplace", axes=listed, border=borders, cval=cval.real)
    else:
        line = np.array([1.0, -2.0, 1.0])
        _add_total(
            chain,
            len(listed),
            lambda i: add_weighting(chain, window.along(listed[i]), line, listed[i]),
        )
    return chain.run()


def _add_derivatives(
    chain: Chain, axes: Axes, order: int, sigma: Floats, mode: Modes, cval: complex, **options: Any
) -> int:
    """Their sum, or for the first order that of their squares. Gives their number."""
    listed = listed_axes(axes, chain.rank)
    modes = for_each(mode, len(listed))

    def add_term(index: int) -> None:
        orders = [order if i == index else 0 for i in range(len(listed))]
        _add_gaussian(chain, listed, sigma, orders, modes[index], cval, **options)
        if order == 1:
            chain.combine("x * x")

    _add_total(chain, len(listed), add_term)
    return len(listed)


def gaussian_laplace(
    input: ArrayLike,
    sigma: Floats,
    output: Output = None,
    mode: Modes = "reflect",
    cval: complex = 0.0,
    *,
    axes: Axes = None,
    **kwargs: Any,
) -> Any:
    """The sum of a Gaussian's second derivatives. It also takes `truncate` and `radius`."""
    chain = Chain(input, output)
    _add_derivatives(chain, axes, 2, sigma, mode, cval, **kwargs)
    return chain.run()


def gaussian_gradient_magnitude(
    input: ArrayLike,
    sigma: Floats,
    output: Output = None,
    mode: Modes = "reflect",
    cval: complex = 0.0,
    *,
    axes: Axes = None,
    **kwargs: Any,
) -> Any:
    """The magnitude of a Gaussian's gradient. It also takes `truncate` and `radius`."""
    chain = Chain(input, output)
    if _add_derivatives(chain, axes, 1, sigma, mode, cval, **kwargs) > 0:
        chain.combine("sqrt(x)")
    return chain.run()
