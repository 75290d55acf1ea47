"""Weighted sums of windows, as parts of a chain."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._arguments import Window
from ._chain import MOST_TERMS, Chain, places_of


def _rounds(chain: Chain, weights: NDArray[Any]) -> bool:
    """Whether an integer result hangs on the order of the sum, as 0.999... and 1 do."""
    is_exact = np.all(np.ldexp(weights.real, 20) % 1 == 0)
    return chain.is_whole and not is_exact and int(np.count_nonzero(weights)) <= MOST_TERMS


def _add_in_order(chain: Chain, window: Window, terms: list[str], weights: NDArray[Any]) -> None:
    # An fma with 0 rounds the product, which a compiler may not otherwise do.
    code = "+".join(f"fma({term},w{i},0.)" for i, term in enumerate(terms))
    chain.add_code(window, code, weights)


def _add_line_in_order(chain: Chain, window: Window, weights: NDArray[Any]) -> None:
    """SciPy starts at the centre and pairs the sides if the weights allow, or else at the end."""
    places, middle = places_of(np.ones(window.sizes)), len(weights) // 2
    for sign, factor in (("+", 1), ("-", -1)):
        errors = np.abs(weights - factor * weights[::-1])[:middle]
        if len(weights) % 2 == 1 and np.all(errors <= np.finfo(float).eps):
            pairs = [places[i] + sign + places[-1 - i] for i in range(middle)]
            return _add_in_order(chain, window, ["x", *pairs], np.roll(weights[: middle + 1], 1))
    _add_in_order(chain, window, [places[-1], *places[:-1]], np.roll(weights, 1))


def add_weighting(
    chain: Chain, window: Window, weights: NDArray[Any], axis: int | None = None
) -> None:
    """A correlation with a line along `axis`, or else with weights that have the window's shape."""
    chain.check_cval(window.cval)
    chain.widen()
    if _rounds(chain, weights):
        if axis is None:
            _add_in_order(chain, window, places_of(weights), weights[weights != 0])
        else:
            _add_line_in_order(chain, window, weights)
        return chain.store()

    # A step's cval is real, so the imaginary part is taken from all values and given back after.
    offset = 1j * window.cval.imag if window.sees_cval() else 0
    if offset:
        chain.add("subtract", value=chain.give(np.array(offset, chain.dtype)))
    with chain.windowed(window) as border:
        if weights.dtype.kind != "c" and len(window.filtered_axes()) <= 1:
            numbers = weights.ravel().tolist()
            along = [*window.filtered_axes(), 0][0]
            chain.add("correlate", weights=numbers, axis=along, **_one_border(border, along))
        else:
            dtype = chain.dtype if weights.dtype.kind == "c" else np.finfo(chain.dtype).dtype
            given = chain.give(weights.reshape(window.sizes).astype(dtype, order="F"))
            chain.add("correlate", weights=given, **border)
    if offset:
        chain.add("add", value=chain.give(np.array(offset * weights.conj().sum(), chain.dtype)))
    chain.store()


def _one_border(parameters: dict[str, Any], axis: int) -> dict[str, Any]:
    border = parameters["border"]
    return parameters | {"border": border[axis] if isinstance(border, list) else border}


def add_line(
    chain: Chain, weights: Any, axis: int, mode: str, cval: complex, origin: int = 0
) -> None:
    window = Window.on(chain.rank, [axis], len(weights), origin, mode, cval).checked()
    add_weighting(chain, window, np.asarray(weights), axis)


def add_mean(chain: Chain, window: Window, axes: list[int]) -> None:
    if window.cval.imag != 0:
        for axis in axes:
            size = window.sizes[axis]
            add_weighting(chain, window.along(axis), np.full(size, 1 / size), axis)
        return
    passes = [window.along(axis) for axis in axes] if chain.is_whole else [window]
    for one in filter(Window.filtered_axes, passes):
        has_whole_sum = chain.dtype.kind in "biu" and one.cval.real % 1 == 0
        chain.widen()
        with chain.windowed(one) as border:
            chain.add("mean", size=chain.per_axis(one.sizes, 1), **border)
        if chain.is_whole and has_whole_sum:
            # A mean that is a whole number must not fall just short of it.
            chain.add("expr", code="rint(x * n) / n", n=max(one.sizes))
        chain.store()


def gaussian_weights(sigma: float, order: int, radius: int) -> NDArray[np.float64]:
    x = np.arange(-radius, radius + 1)
    bell: NDArray[np.float64] = np.exp(-0.5 / (sigma * sigma) * x**2)
    bell /= bell.sum()
    if order > 0:
        bell *= np.polynomial.HermiteE.basis(order)(x / sigma) / sigma**order
    return bell
