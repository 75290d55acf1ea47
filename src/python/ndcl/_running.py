"""One run of steps on NumPy's arrays or ndcl's."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core, _host
from ._array import NO_GEOMETRY, Array, AxisNames, Spacing, geometry_of, operand_for, values_of
from ._devices import Selector, text_of
from ._errors import UsageError
from ._waiting import interruptibly

Values = NDArray[Any] | _core.Data
Names = str | Sequence[str]


def is_row_major(values: Values) -> bool:
    if isinstance(values, _core.Data):
        return values.is_row_major
    return not values.flags.f_contiguous


def _can_write_in_place(out: NDArray[Any], inputs: list[Values]) -> bool:
    return _host.is_plain(out) and not any(
        isinstance(one, np.ndarray) and np.may_share_memory(out, one) for one in inputs
    )


def _check_out(out: NDArray[Any], shape: tuple[int, ...], dtype: str) -> None:
    if out.shape != shape or out.dtype.name != dtype:
        raise UsageError(
            f"the result is {shape} {dtype}, and out is {out.shape} {out.dtype.name}; give such an "
            "array, or end the steps with a cast"
        )


def execute(
    steps: _core.Steps,
    array: ArrayLike,
    named: Mapping[str, ArrayLike],
    results: Names = (),
    out: NDArray[Any] | None = None,
    device: Selector = None,
    geometry: _core.Geometry = NO_GEOMETRY,
    follows_numpy: bool = False,
) -> tuple[Any, list[str]]:
    """Gives the output, or a tuple of it and the `results`; and the library's notes."""
    values = values_of(array)
    operands = {name: values_of(operand) for name, operand in named.items()}
    names = [results] if isinstance(results, str) else list(results)
    if isinstance(array, Array) and device is None:
        device = array._device
    has_rows = is_row_major(values)
    is_in_place = False
    if out is not None:
        if not isinstance(out, np.ndarray) or not out.flags.writeable:
            raise UsageError("out must be a NumPy array that can be written")
        is_in_place = _can_write_in_place(out, [values, *operands.values()])
        if is_in_place and out.flags.c_contiguous != out.flags.f_contiguous:
            has_rows = out.flags.c_contiguous
    made: dict[str, Any] = {}

    def allocate(name: str, shape: tuple[int, ...], dtype: str) -> NDArray[Any]:
        if name == "" and out is not None:
            _check_out(out, shape, dtype)
            if is_in_place:
                return out
        result = made[name] = _host.empty(shape, dtype, has_rows)
        return result

    allocator = None if isinstance(array, Array) and out is None else allocate
    kept, notes = interruptibly(
        lambda check: steps.run(
            text_of(device),
            values,
            geometry,
            operands,
            names,
            has_rows,
            follows_numpy,
            allocator,
            check,
        ),
        math.prod(values.shape),
        may_outlive=not is_in_place,
    )
    for name, data in kept.items():
        made[name] = Array(data, device)
    if out is not None and not is_in_place:
        out[...] = made[""]
    output = made[""] if out is None else out
    return ((output, *(made[name] for name in names)) if names else output), notes


def execute_as_called(
    steps: _core.Steps,
    array: ArrayLike,
    named: Mapping[str, ArrayLike],
    results: Names = (),
    out: NDArray[Any] | None = None,
    device: Selector = None,
    axes: AxisNames = None,
    spacing: Spacing = None,
) -> tuple[Any, list[str]]:
    """`execute` for a user's own steps, which follow NumPy's habits and xarray's names."""
    operands = {name: operand_for(array, operand) for name, operand in named.items()}
    geometry = NO_GEOMETRY if isinstance(array, Array) else geometry_of(array, axes, spacing)
    return execute(steps, array, operands, results, out, device, geometry, follows_numpy=True)
