"""NumPy arrays as the library takes and gives them."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

# A CPU's kernels write whole lines of the cache, if the array starts on one.
_ALIGNMENT = 128
_LEAST_ALIGNED_BYTES = 1 << 18
_WIDEST = {"b": 1, "i": 8, "u": 8, "f": 8, "c": 16}


def is_plain(array: NDArray[Any]) -> bool:
    flags = array.flags
    return (flags.c_contiguous or flags.f_contiguous) and flags.aligned and array.dtype.isnative


def plain(values: ArrayLike) -> NDArray[Any]:
    """The array itself if the library can work in it, or else a copy."""
    if type(values) is not np.ndarray and np.any(getattr(values, "_mask", False)):
        raise TypeError("ndcl would ignore the mask; use array.filled(np.nan) and nan='omit'")
    array = np.asarray(values)
    dtype = array.dtype
    if dtype.itemsize > _WIDEST.get(dtype.kind, -1) or dtype.char == "e":
        raise TypeError(f"ndcl has no type {dtype}; convert the array, as with astype(np.float32)")
    if is_plain(array):
        return array
    return array.astype(dtype.newbyteorder("="), order="F" if prefers_columns(array) else "C")


def prefers_columns(array: NDArray[Any]) -> bool:
    strides = [abs(step) for step, n in zip(array.strides, array.shape, strict=True) if n > 1]
    return len(strides) > 1 and strides[0] < strides[-1]


def empty(shape: tuple[int, ...], dtype: str, is_row_major: bool) -> NDArray[Any]:
    size = math.prod(shape) * np.dtype(dtype).itemsize
    if size < _LEAST_ALIGNED_BYTES:
        return np.empty(shape, dtype, "C" if is_row_major else "F")
    memory = np.empty(size + _ALIGNMENT, np.uint8)
    start = -memory.__array_interface__["data"][0] % _ALIGNMENT
    return np.ndarray(shape, dtype, memory.data, start, order="C" if is_row_major else "F")
