"""Arrays that stay on the device and know their axes."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _core, _host, _xarray
from ._devices import Selector
from ._errors import UsageError
from ._waiting import interruptibly

# Such as "x,y,z,time", or a name for each axis.
AxisNames = str | Sequence[str] | None
# In mm, or in s along time, unless a value has a unit as in "0.5um". None is unknown.
Spacing = str | Sequence[float | str | None] | NDArray[Any] | None

NO_GEOMETRY = _core.Geometry()


class Array(NDArrayOperatorsMixin):
    """Values that stay on the device between calls, with their geometry. It never changes.

    `load` and `asarray` make one, and a step that is given one gives one. `np.asarray` reads it
    without a copy. Indexing, operators and NumPy's functions work on the host, and give NumPy's
    arrays.
    """

    __module__ = "ndcl"
    __slots__ = ("_data", "_device")

    def __init__(self, data: _core.Data, device: Selector = None) -> None:
        if not isinstance(data, _core.Data):
            raise TypeError("make an Array with ndcl.asarray or ndcl.load")
        self._data = data
        self._device = device

    @property
    def shape(self) -> tuple[int, ...]:
        return self._data.shape

    @property
    def dtype(self) -> np.dtype[Any]:
        return np.dtype(self._data.dtype)

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def axes(self) -> tuple[str, ...]:
        """What each axis is, such as "x", "time" or "unknown"."""
        return (*self._data.geometry.axes, *["unknown"] * self.ndim)[: self.ndim]

    @property
    def spacing(self) -> tuple[float | None, ...]:
        """The distance between neighbours on each axis, in `space_unit` or `time_unit`, or None."""
        steps = (*self._data.geometry.spacing, *[0.0] * self.ndim)[: self.ndim]
        return tuple(step or None for step in steps)

    @property
    def space_unit(self) -> str:
        return self._data.geometry.space_unit

    @property
    def time_unit(self) -> str:
        return self._data.geometry.time_unit

    @property
    def channels(self) -> tuple[str, ...]:
        """The names of the places on the axis "channel", if it has them."""
        return tuple(self._data.geometry.channels)

    @property
    def columns(self) -> tuple[str, ...]:
        """The names of a table's columns."""
        return tuple(self._data.geometry.columns)

    @property
    def affine(self) -> NDArray[np.float64] | None:
        """The 4x4 matrix from the indices on x, y and z to the world, if that is known."""
        geometry = self._data.geometry
        if geometry.placement is None:
            return None
        origin, directions, _ = geometry.placement
        spacing = dict(zip(geometry.axes, geometry.spacing, strict=False))
        matrix = np.eye(4)
        matrix[:3, :3] = np.transpose(directions) * [spacing.get(name) or 1 for name in "xyz"]
        matrix[:3, 3] = origin
        return matrix

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        view = interruptibly(lambda _: self._data.host_view(), self.size)
        return np.array(view, dtype, copy=copy, order="K")

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        if any(isinstance(target, Array) for target in options.get("out", ())):
            raise TypeError("an ndcl.Array never changes; np.array gives a copy that can")
        if isinstance(options.get("where"), Array):
            options["where"] = np.asarray(options["where"])
        on_host = (np.asarray(one) if isinstance(one, Array) else one for one in inputs)
        return getattr(ufunc, method)(*on_host, **options)

    def __dlpack__(self, **options: Any) -> Any:
        # Before version 1, DLPack cannot say that memory is read-only.
        can_protect = (options.get("max_version") or (0,))[0] >= 1
        needs_copy = not can_protect and options.get("copy") is not False
        return self.__array__(copy=needs_copy).__dlpack__(**options)

    def __dlpack_device__(self) -> tuple[int, int]:
        return np.empty(0).__dlpack_device__()

    def __getitem__(self, index: Any) -> Any:
        return np.asarray(self)[index]

    def __iter__(self) -> Any:
        return iter(np.asarray(self))

    def __len__(self) -> int:
        return len(np.broadcast_to(0, self.shape))

    def __bool__(self) -> bool:
        return bool(np.asarray(self))

    def __float__(self) -> float:
        return float(np.asarray(self).item())

    def __repr__(self) -> str:
        axes = f" on {','.join(self.axes)}" if self._data.geometry.axes else ""
        return f"<ndcl.Array {'x'.join(map(str, self.shape))} {self.dtype}{axes}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (np.asarray(self), self._data.geometry, self._data.name)


def _restore(values: NDArray[Any], geometry: _core.Geometry, name: str) -> Array:
    return Array(_core.Data(_host.plain(values), geometry, name))


def labels(axes: AxisNames, spacing: Spacing) -> dict[str, Any]:
    steps: Any = spacing.tolist() if isinstance(spacing, np.ndarray) else spacing
    if isinstance(steps, list | tuple):
        steps = [step or 0 for step in steps]
    return {"axes": axes, "spacing": steps}


def _check_like(values: Any, like: Array) -> None:
    if not isinstance(like, Array):
        raise TypeError(f"like= takes an ndcl.Array, as from ndcl.load, not {type(like).__name__}")
    shape, own = np.shape(values), tuple(geometry_of(values).axes)
    if like.shape[: len(shape)] != shape[: like.ndim]:
        raise UsageError(f"like= has the shape {like.shape}, which does not fit {shape}")
    if any(a != b and "unknown" not in (a, b) for a, b in zip(own, like.axes, strict=False)):
        raise UsageError(f"like= has the axes {like.axes}, and the array has {own}")


def geometry_of(
    values: Any, axes: AxisNames = None, spacing: Spacing = None, like: Array | None = None
) -> _core.Geometry:
    """That of `like`, of an Array or of xarray's labels, with these axes and this spacing."""
    if like is not None:
        _check_like(values, like)
    source = values if like is None else like
    geometry = source._data.geometry if isinstance(source, Array) else NO_GEOMETRY
    if axes is None and (axes := _xarray.roles(source)) and spacing is None:
        spacing = _xarray.spacing(source)
    if axes is None and spacing is None:
        return geometry
    return geometry.relabelled(np.shape(values), labels(axes, spacing))


def operand_for(data: Any, operand: Any) -> Any:
    """The operand, as an Array if it is a DataArray whose names matter."""
    own, wanted = _xarray.dimensions(operand), _xarray.dimensions(data)
    # Any names serve between two of xarray's.
    if own and set(own) <= set(wanted) and "unknown" in (_xarray.roles(operand) or ["unknown"]):
        return _xarray.along(np.asarray(operand), own, wanted)
    return asarray(operand) if _xarray.roles(operand) else operand


def values_of(array: ArrayLike) -> NDArray[Any] | _core.Data:
    return array._data if isinstance(array, Array) else _host.plain(array)


def column_major(array: ArrayLike) -> NDArray[Any] | _core.Data:
    if not isinstance(array, Array):
        return np.asarray(_host.plain(array), order="F")
    data = array._data
    if not data.is_row_major:
        return data
    return _core.Data(np.asarray(array, order="F"), data.geometry, data.name)


def asarray(
    values: ArrayLike,
    /,
    *,
    axes: AxisNames = None,
    spacing: Spacing = None,
    like: Array | None = None,
    device: Selector = None,
) -> Array:
    """A copy of the values that steps keep on `device`. An Array is copied only to relabel it.

    `like` gives the geometry of another Array, and `axes` and `spacing` replace those parts.
    """
    own = values if isinstance(values, Array) else None
    if own is not None:
        device = own._device if device is None else device
        if axes is None and spacing is None and like is None:
            return Array(own._data, device)
    given = values_of(values)
    geometry = geometry_of(values, axes, spacing, like)
    return Array(_core.Data(given, geometry, "" if own is None else own._data.name), device)
