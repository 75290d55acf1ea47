"""One run of steps on NumPy's arrays or ndcl's."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core, _host
from ._array import Array
from ._chunks import is_dask
from ._conversion import (
    NO_GEOMETRY,
    AxisNames,
    Spacing,
    as_array,
    for_library,
    geometry_of,
    operand_for,
)
from ._devices import Selector, text_of
from ._errors import UsageError
from ._table import Table
from ._waiting import interruptibly

Values = NDArray[Any] | _core.Variable
Names = str | Sequence[str]

# Other results with columns, such as shifts, are arrays that further steps take.
_TABLE = "regions"


def _can_write_in_place(out: NDArray[Any], inputs: list[Values]) -> bool:
    return _host.is_plain(out) and not any(
        isinstance(one, np.ndarray) and np.may_share_memory(out, one) for one in inputs
    )


def _check_out(out: NDArray[Any] | Array, shape: tuple[int, ...], dtype: str) -> None:
    if out.shape != shape or out.dtype.name != dtype:
        raise UsageError(
            f"the result is {shape} {dtype}, and out is {out.shape} {out.dtype.name}; give such an "
            "array, or end the steps with a cast"
        )


def _record(
    steps: _core.Steps,
    array: Array,
    named: Mapping[str, ArrayLike],
    names: list[str],
    device: Selector,
    follows_numpy: bool,
) -> tuple[list[Any], list[str]]:
    given = array if device is None else array._moved_to(text_of(device))
    operands = {name: as_array(operand) for name, operand in named.items()}
    recorded, notes = steps.record(given, operands, names, follows_numpy)
    made: list[Any] = recorded
    for place, name in enumerate(names, 1):
        if follows_numpy and name == _TABLE and made[place].columns:
            made[place] = Table(np.asarray(made[place]), made[place]._geometry)
    return made, notes


def _run_at_once(
    steps: _core.Steps,
    array: ArrayLike,
    named: Mapping[str, ArrayLike],
    names: list[str],
    out: NDArray[Any] | Array | None,
    device: Selector,
    geometry: _core.Geometry,
    follows_numpy: bool,
) -> tuple[list[Any], list[str]]:
    values = _host.plain(array)
    operands = {name: for_library(operand) for name, operand in named.items()} if named else {}
    has_rows = not values.flags.f_contiguous
    target = None
    if isinstance(out, np.ndarray) and _can_write_in_place(out, [values, *operands.values()]):
        target = out
        if out.flags.c_contiguous != out.flags.f_contiguous:
            has_rows = out.flags.c_contiguous
    made: dict[str, Any] = {}

    def allocate(name: str, shape: tuple[int, ...], dtype: str) -> Any:
        if name == "" and out is not None:
            _check_out(out, shape, dtype)
        is_target = name == "" and target is not None
        made[name] = target if is_target else _host.empty(shape, dtype, has_rows)
        return made[name]

    selector = text_of(device)
    notes, tables = interruptibly(
        lambda check: steps.run(
            selector, values, geometry, operands, names, has_rows, follows_numpy, allocate, check
        ),
        values.size,
        may_outlive=target is None,
        kind=lambda: (steps.text(), selector, values.shape, values.dtype, has_rows, *names),
    )
    if follows_numpy and _TABLE in tables:
        made[_TABLE] = Table(made[_TABLE], tables[_TABLE])
    return [made[name] for name in ("", *names)], notes


def execute(
    steps: _core.Steps,
    array: ArrayLike,
    named: Mapping[str, ArrayLike],
    results: Names = (),
    out: NDArray[Any] | Array | None = None,
    device: Selector = None,
    geometry: _core.Geometry = NO_GEOMETRY,
    follows_numpy: bool = False,
) -> tuple[Any, list[str]]:
    """Gives the output, or a tuple of it and the `results`; and the library's notes."""
    names = [results] if isinstance(results, str) else list(results)
    is_writable = isinstance(out, Array) or (isinstance(out, np.ndarray) and out.flags.writeable)
    if out is not None and not is_writable:
        raise UsageError("out must be an array that can be written")
    if isinstance(array, Array):
        made, notes = _record(steps, array, named, names, device, follows_numpy)
    else:
        made, notes = _run_at_once(steps, array, named, names, out, device, geometry, follows_numpy)
    if out is not None and made[0] is not out:
        _check_out(out, made[0].shape, made[0].dtype.name)
        out[...] = made[0]
        made[0] = out
    return (tuple(made) if names else made[0]), notes


def execute_in_chunks(
    steps: _core.Steps,
    array: Any,
    named: Mapping[str, Any],
    results: Names,
    out: Any,
    device: Selector,
    axes: AxisNames,
    spacing: Spacing,
) -> tuple[Any, list[str]]:
    """`execute` with dask's lazy arrays as the results. Only `out` is computed at once."""
    from ._chunks.stages import run_lazily

    names = [results] if isinstance(results, str) else list(results)
    made, notes = run_lazily(steps, array, named, names, device, axes, spacing)
    if out is not None:
        _check_out(out, made[0].shape, made[0].dtype.name)
        # `out` may be what the chunks are read from.
        out[...] = made[0].compute()
        made[0] = out
    return (tuple(made) if names else made[0]), notes


def execute_as_called(
    steps: _core.Steps,
    array: ArrayLike,
    named: Mapping[str, ArrayLike],
    results: Names = (),
    out: NDArray[Any] | Array | None = None,
    device: Selector = None,
    axes: AxisNames = None,
    spacing: Spacing = None,
) -> tuple[Any, list[str]]:
    """`execute` for a user's own steps, which follow NumPy's habits and xarray's names."""
    if type(array) is np.ndarray and not named and axes is None and spacing is None:
        return execute(steps, array, named, results, out, device, follows_numpy=True)
    if is_dask(array):
        return execute_in_chunks(steps, array, named, results, out, device, axes, spacing)
    operands = {name: operand_for(array, operand) for name, operand in named.items()}
    geometry = NO_GEOMETRY if isinstance(array, Array) else geometry_of(array, axes, spacing)
    return execute(steps, array, operands, results, out, device, geometry, follows_numpy=True)
