"""One pass over an Array. SciPy computes each in double precision, and stores it as C would."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import _core
from .. import numpy as xp
from .._array import Array
from ._arguments import DType, Window
from ._recordings import recording_of

# The most places of a window that are written out as code.
MOST_TERMS = 343


def step(name: str, x: Array, /, **parameters: Any) -> Array:
    """Numbers mean the axes of `x`, literally. It is recorded once, which a small array feels."""
    operands = {key: one for key, one in parameters.items() if isinstance(one, Array)}
    parameters |= {key: f"@{key}" for key in operands}

    def work(x: Array, *arrays: Array) -> Array:
        named = dict(zip(operands, arrays, strict=True))
        return _core.Steps.make(name, parameters).record(x, named, [], False)[0][0]

    recording = recording_of(name, parameters)
    return recording(work, x, *operands.values()) if recording else work(x, *operands.values())


def is_whole(dtype: DType) -> bool:
    return dtype.kind in "biu"


def widened(x: Array, dtype: DType) -> Array:
    """In a floating type that loses nothing that a result of `dtype` would show."""
    is_single = dtype.char in "fF" and np.can_cast(x.dtype, np.complex64)
    return xp.astype(x, ("FD" if x.dtype.kind == "c" else "fd")[not is_single], copy=False)


def stored(x: Array, dtype: DType) -> Array:
    """Fractions are dropped, and what does not fit wraps round. To C, a bool is a byte."""
    if x.dtype == dtype:
        return x
    return xp.astype(xp.astype(x, np.uint8) if dtype.kind == "b" else x, dtype)


def per_axis(values: Iterable[Any], neutral: Any) -> list[Any]:
    """Two values or more, since a single one would skip an axis of length 1."""
    listed = list(values)
    return listed + [neutral] * (2 - len(listed))


def _beyond(window: Window, axis: int | None = None) -> dict[str, Any]:
    border = per_axis(window.borders, "nearest") if axis is None else window.borders[axis]
    return {"border": border, "cval": float(window.cval.real) if "constant" in border else None}


def windowed(name: str, x: Array, window: Window, /, **parameters: Any) -> Array:
    """A step with the window's borders. Steps have no origin, so that takes a padded array."""
    if x.size == 0 or not any(window.origins):
        return step(name, x, **parameters, **_beyond(window, parameters.get("axis")))
    sides = list(zip(window.sizes, window.origins, strict=True))
    before = per_axis((size // 2 + origin for size, origin in sides), 0)
    after = per_axis(((size - 1) // 2 - origin for size, origin in sides), 0)
    padded = step("pad", x, before=before, after=after, **_beyond(window))
    inner = (slice(size // 2, size // 2 + n) for size, n in zip(window.sizes, x.shape, strict=True))
    return step(name, padded, **parameters, border="nearest")[tuple(inner)]


def stencil(x: Array, window: Window, code: str, numbers: Iterable[float]) -> Array:
    """A function of the window, whose variables are w0, w1 and so on."""
    variables = {f"w{i}": float(number) for i, number in enumerate(numbers)}
    return windowed("stencil", x, window, size=per_axis(window.sizes, 1), code=code, **variables)


def places_of(array: NDArray[Any]) -> list[str]:
    """Code for each element of a window that is not zero, with the last axis varying fastest."""
    offsets = np.argwhere(array) - np.array(array.shape) // 2
    return [f"at({','.join(map(str, offset))})" for offset in offsets.tolist()]
