"""Files. A location is PATH, or PATH:NAME for one array of several."""

import os
from collections.abc import Sequence
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from . import _core, _host
from ._array import Array
from ._conversion import AxisNames, Spacing, asarray, geometry_of, labels
from ._devices import Selector, text_of
from ._errors import UsageError
from ._table import Table

Location = str | os.PathLike[str]


def _raw_layout(
    shape: Sequence[SupportsIndex] | None, dtype: DTypeLike | None, offset: SupportsIndex
) -> dict[str, Any]:
    if (shape is None) != (dtype is None) or (offset != 0 and shape is None):
        raise UsageError("a raw file needs both shape= and dtype=")
    if dtype is not None and np.dtype(dtype).byteorder == ">":
        raise UsageError("a raw file is little-endian; read this one with np.fromfile")
    name = None if dtype is None else np.dtype(dtype).name
    is_half = name == "float16"
    return {
        "shape": shape,
        "dtype": "float32" if is_half else name,
        "is_half": is_half,
        "offset": offset,
    }


def load(
    location: Location,
    /,
    *,
    axes: AxisNames = None,
    spacing: Spacing = None,
    shape: Sequence[SupportsIndex] | None = None,
    dtype: DTypeLike | None = None,
    offset: SupportsIndex = 0,
    device: Selector = None,
) -> Array:
    """The Array in a file, with its geometry. It is read at once, and opens no device.

    `axes` and `spacing` replace what the file says. A raw file needs `shape` and `dtype`, and has
    axis 0 varying fastest.

    >>> np.save("stack.npy", np.zeros((5, 64, 64), np.uint16))
    >>> ndcl.load("stack.npy", axes="zyx")
    <ndcl.Array 5x64x64 uint16 on z,y,x>
    """
    options = labels(axes, spacing) | _raw_layout(shape, dtype, offset)
    return _core.load(os.fspath(location), options)._moved_to(text_of(device))


def open_file(
    location: Location,
    /,
    *,
    axes: AxisNames = None,
    spacing: Spacing = None,
    shape: Sequence[SupportsIndex] | None = None,
    dtype: DTypeLike | None = None,
    offset: SupportsIndex = 0,
    device: Selector = None,
) -> Array:
    options = labels(axes, spacing) | _raw_layout(shape, dtype, offset)
    return _core.open(os.fspath(location), options, text_of(device))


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

    >>> cells = np.ones((4, 4), np.uint8)
    >>> ndcl.save("cells.ome.tif", cells, axes="yx", spacing=["0.5 micrometer"] * 2)
    >>> print(ndcl.load("cells.ome.tif").spacing)
    (0.5, 0.5)
    """
    if isinstance(like, str | os.PathLike):
        like = load(like)
    if like is not None and not isinstance(like, Array):
        raise TypeError(
            f"like= takes an ndcl.Array or the name of a file, not {type(like).__name__}"
        )
    if isinstance(array, Table):
        array = asarray(array)._with_geometry(array._geometry)
    geometry = geometry_of(array, axes, spacing, like)
    options = {"compress": compress, "mat_version": mat_version, "force": force}
    name = array._name if isinstance(array, Array) else ""
    values = array if isinstance(array, Array) else _host.plain(array)
    _core.save(os.fspath(location), values, geometry, name, options)
