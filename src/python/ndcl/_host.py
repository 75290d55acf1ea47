"""NumPy arrays as the library takes and gives them."""

import collections
import contextlib
import functools
import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ._errors import DTypeError

# A CPU's kernels write whole lines of the cache, if the array starts on one.
_ALIGNMENT = 128
_MOST_UNALIGNED_BYTES = 1 << 18
_LEAST_LENT_BYTES, _MOST_LENT_BYTES = 1 << 20, 1 << 27
_DLPACK_CPU = 1

# Of the last results that were dropped.
_spare: collections.deque[NDArray[Any]] = collections.deque(maxlen=3)

# In the library's order.
DTYPES = tuple(np.dtype(code) for code in "? i1 i2 i4 i8 u1 u2 u4 u8 f4 f8 c8 c16".split())  # noqa: SIM905
_KNOWN = frozenset(DTYPES)


@functools.cache
def type_number(dtype: DTypeLike) -> int:
    own = np.dtype(dtype)
    if own.kind not in "biufc" or own.newbyteorder("=") not in DTYPES:
        raise DTypeError(f"ndcl has no type {own}; convert the array, as with astype(np.float32)")
    return DTYPES.index(own.newbyteorder("="))


def is_plain(array: NDArray[Any]) -> bool:
    flags = array.flags
    return flags.forc and flags.aligned and array.dtype.isnative


def as_numpy(values: Any) -> NDArray[Any]:
    """Also of an array that offers only DLPack, or that lies on another library's device."""
    if isinstance(values, np.ndarray) or not hasattr(values, "__dlpack_device__"):
        return np.asarray(values)
    if values.__dlpack_device__()[0] != _DLPACK_CPU:
        return np.from_dlpack(values, device="cpu")
    return np.asarray(values) if hasattr(values, "__array__") else np.from_dlpack(values)


def plain(values: ArrayLike) -> NDArray[Any]:
    """The array itself if the library can work in it, or else a copy."""
    if type(values) is np.ndarray and values.dtype in _KNOWN and is_plain(values):
        return values
    if type(values) is not np.ndarray and np.any(getattr(values, "_mask", False)):
        raise DTypeError("ndcl would ignore the mask; use array.filled(np.nan) and nan='omit'")
    array = as_numpy(values)
    dtype = DTYPES[type_number(array.dtype)]
    if is_plain(array):
        return array
    return array.astype(dtype, order="F" if prefers_columns(array) else "C")


def prefers_columns(array: NDArray[Any]) -> bool:
    strides = [abs(step) for step, n in zip(array.strides, array.shape, strict=True) if n > 1]
    return len(strides) > 1 and strides[0] < strides[-1]


@functools.cache
def _item_bytes(dtype: str) -> int:
    return np.dtype(dtype).itemsize


class _Loan:
    """Memory that is spare again once no array shows it."""

    def __init__(self, memory: NDArray[Any]) -> None:
        self._memory, self._spare = memory, _spare
        self.__array_interface__ = memory.__array_interface__

    def __del__(self) -> None:
        self._spare.append(self._memory)


def _bytes(count: int) -> NDArray[Any]:
    """Fresh pages take the system as long to clear as a filter takes to fill them."""
    if not _LEAST_LENT_BYTES <= count <= _MOST_LENT_BYTES:
        return np.empty(count, np.uint8)
    # Taking each out leaves it to no other thread.
    with contextlib.suppress(IndexError):
        for _ in range(len(_spare)):
            memory = _spare.popleft()
            if memory.size == count:
                return np.asarray(_Loan(memory))
            _spare.append(memory)
    return np.asarray(_Loan(np.empty(count, np.uint8)))


def free_spare_memory() -> None:
    _spare.clear()


def empty(shape: tuple[int, ...], dtype: str, is_row_major: bool) -> NDArray[Any]:
    size = math.prod(shape) * _item_bytes(dtype)
    if size <= _MOST_UNALIGNED_BYTES:
        return np.empty(shape, dtype, "C" if is_row_major else "F")
    memory = _bytes(size + _ALIGNMENT)
    start = -memory.__array_interface__["data"][0] % _ALIGNMENT
    return np.ndarray(shape, dtype, memory.data, start, order="C" if is_row_major else "F")
