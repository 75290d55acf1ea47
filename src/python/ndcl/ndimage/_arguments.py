"""SciPy's arguments, with the kinds of exception that it raises for wrong ones."""

import functools
import inspect
import operator
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from .. import _host
from .._array import Array
from ._recordings import refuse_recording

DType = np.dtype[Any]
Output = NDArray[Any] | Array | DTypeLike | None
Axes = int | Sequence[int] | None
Modes = str | Sequence[str]
Ints = int | Sequence[int]
Floats = float | Sequence[float]

_BORDERS = {name: name for name in ("reflect", "constant", "nearest", "mirror", "wrap")} | {
    "grid-mirror": "reflect",
    "grid-constant": "constant",
    "grid-wrap": "wrap",
}


def warn(message: str) -> None:
    """It points at the caller's line, however deep in this package it arises."""
    refuse_recording()
    frame, level = inspect.currentframe(), 1
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(message, stacklevel=level)


def is_sequence(value: object) -> bool:
    return not isinstance(value, str | int | float) and np.iterable(value)


def for_each(value: Any, count: int) -> list[Any]:
    if not is_sequence(value):
        return [value] * count
    values = list(value)
    if len(values) != count:
        raise RuntimeError("sequence argument must have length equal to input rank")
    return values


def one_axis(axis: int, rank: int) -> int:
    if not -rank <= operator.index(axis) < rank:
        raise np.exceptions.AxisError(axis, rank)
    return int(axis) % rank


def listed_axes(axes: Axes, rank: int) -> list[int]:
    if axes is None:
        return list(range(rank))
    if not np.isscalar(axes) and not isinstance(axes, Iterable):
        raise ValueError("axes must be an integer, iterable of integers, or None")
    given: Any = axes if isinstance(axes, Iterable) else [axes]
    numbers = [operator.index(axis) for axis in given]
    for axis in numbers:
        if not -rank <= axis < rank:
            raise ValueError(f"specified axis: {axis} is out of range")
    numbers = [axis % rank for axis in numbers]
    if len(set(numbers)) < len(numbers):
        raise ValueError("axes must be unique")
    return numbers


def border_of(mode: Modes) -> str:
    if not isinstance(mode, str) or mode not in _BORDERS:
        raise RuntimeError(f"boundary mode not supported: {mode!r}")
    return _BORDERS[mode]


@functools.cache
def supported(dtype: DType) -> DType:
    """In the host's byte order."""
    if dtype.char not in "?bBhHiIlLqQfdFD":
        raise RuntimeError(f"data type not supported: {dtype}")
    return _host.DTYPES[_host.type_number(dtype)]


def result_type(input: Array, output: Output, cval: complex = 0, is_complex: bool = False) -> DType:
    """`is_complex` says that it must be so even for a real input."""
    if cval.imag != 0 and input.dtype.kind != "c":
        raise ValueError("Cannot provide a complex-valued cval when the input is real.")
    given = input if output is None else output
    dtype = supported(given.dtype if isinstance(given, np.ndarray | Array) else np.dtype(given))
    if dtype.kind == "c" or not (is_complex or input.dtype.kind == "c"):
        return dtype
    if isinstance(output, np.ndarray | Array | str):
        raise RuntimeError("output must have complex dtype")
    if output is not None:
        warn("promoting specified output dtype to complex")
    return np.promote_types(dtype, np.complex64)


def real_type(input: Array, output: Output = None) -> DType:
    """The result's, for a function that compares."""
    if input.dtype.kind == "c" or (dtype := result_type(input, output)).kind == "c":
        raise TypeError("Complex type not supported")
    return dtype


@dataclass(frozen=True)
class Window:
    """It has a value for each axis of the input. A positive origin moves it towards the start."""

    sizes: list[int]
    origins: list[int]
    borders: list[str]
    cval: complex = 0

    @classmethod
    def on(
        cls, rank: int, axes: list[int], size: Any, origin: Ints, mode: Modes, cval: complex
    ) -> "Window":
        window = cls([1] * rank, [0] * rank, ["nearest"] * rank, cval)
        each = (for_each(values, len(axes)) for values in (size, origin, mode))
        for axis, length, offset, name in zip(axes, *each, strict=True):
            window.sizes[axis], window.origins[axis] = int(length), int(offset)
            window.borders[axis] = border_of(name)
        return window

    @classmethod
    def line(
        cls, rank: int, axis: int, size: int, mode: str, cval: complex, origin: int = 0
    ) -> "Window":
        return cls.on(rank, [axis], size, origin, mode, cval).checked()

    def checked(self) -> "Window":
        for size, origin in zip(self.sizes, self.origins, strict=True):
            if size < 1:
                raise RuntimeError("incorrect filter size")
            if not -(size // 2) <= origin <= (size - 1) // 2:
                raise ValueError(
                    f"invalid origin: for a length of {size}, it lies from {-(size // 2)} to "
                    f"{(size - 1) // 2}"
                )
        return self

    def mirrored(self) -> "Window":
        origins = [-o - (n + 1) % 2 for n, o in zip(self.sizes, self.origins, strict=True)]
        return Window(self.sizes, origins, self.borders, self.cval)

    def along(self, axis: int) -> "Window":
        size, mode, origin = self.sizes[axis], self.borders[axis], self.origins[axis]
        return Window.line(len(self.sizes), axis, size, mode, self.cval, origin)

    def filtered_axes(self) -> list[int]:
        return [axis for axis, size in enumerate(self.sizes) if size > 1]

    def sees_cval(self) -> bool:
        return any(self.borders[axis] == "constant" for axis in self.filtered_axes())


def on_all_axes(values: ArrayLike, rank: int, axes: list[int], name: str) -> NDArray[Any]:
    """As in SciPy, its axes run along the listed ones in rising order."""
    array = np.asarray(values)
    if array.ndim != len(axes):
        raise RuntimeError(f"{name}.ndim ({array.ndim}) must match len(axes) ({len(axes)})")
    if array.size == 0:
        raise RuntimeError(f"{name} has an axis of length 0")
    return np.expand_dims(array, tuple(axis for axis in range(rank) if axis not in axes))


def window_of(
    array: NDArray[Any], axes: list[int], origin: Ints, mode: Modes, cval: complex
) -> Window:
    """For an array from `on_all_axes`."""
    sizes = [array.shape[axis] for axis in axes]
    return Window.on(array.ndim, axes, sizes, origin, mode, cval).checked()
