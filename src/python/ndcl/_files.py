"""Files. A location is PATH, or PATH:NAME for one array of several."""

import os
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _core
from ._array import Array, AxisNames, Spacing, asarray, column_major, geometry_of, labels
from ._devices import Selector
from ._errors import UsageError

Location = str | os.PathLike[str]


def load(
    location: Location,
    /,
    *,
    axes: AxisNames = None,
    spacing: Spacing = None,
    shape: Sequence[int] | None = None,
    dtype: DTypeLike | None = None,
    offset: int = 0,
    device: Selector = None,
) -> Array:
    """Reads an array with its geometry, and opens no device.

    `axes` and `spacing` replace what the file says. A raw file needs `shape` and `dtype`, and has
    axis 0 varying fastest.
    """
    if (shape is None) != (dtype is None) or (offset != 0 and shape is None):
        raise UsageError("a raw file needs both shape= and dtype=")
    if dtype is not None and np.dtype(dtype).byteorder == ">":
        raise UsageError("a raw file is little-endian; read this one with np.fromfile")
    name = None if dtype is None else np.dtype(dtype).name
    is_half = name == "float16"
    raw = {"shape": shape, "dtype": "float32" if is_half else name, "is_half": is_half}
    options = labels(axes, spacing) | raw | {"offset": offset}
    return Array(_core.load(os.fspath(location), options), device)


def save(
    location: Location,
    array: ArrayLike,
    /,
    *,
    axes: AxisNames = None,
    spacing: Spacing = None,
    like: Array | Location | None = None,
    compress: bool = False,
    mat_version: str | None = None,
    force: bool = False,
) -> None:
    """Writes an array in the format of the extension, with the geometry that `asarray` gives it.

    `like` may also be the location of a file. A MAT or HDF5 file keeps its other variables, unless
    `force` is set and the location has no NAME. A failure leaves the old file.
    """
    if isinstance(like, str | os.PathLike):
        like = load(like)
    if like is not None and not isinstance(like, Array):
        raise TypeError(
            f"like= takes an ndcl.Array or the name of a file, not {type(like).__name__}"
        )
    if isinstance(array, Array):
        array = asarray(array, axes=axes, spacing=spacing, like=like)
    values = column_major(array)
    options = {"compress": compress, "mat_version": mat_version, "force": force}
    geometry = geometry_of(array, axes, spacing, like)
    _core.save(os.fspath(location), values, geometry, options)
