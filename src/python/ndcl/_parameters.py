"""From a function's keywords to a step."""

import functools
import os
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _core, _xarray
from ._array import Array
from ._chunks import is_dask
from ._conversion import column_major, operand_for
from ._keys import exact

_declarations = functools.cache(_core.parameters_of)
_SIMPLE = (int, float, str, bool)


def _keeps_its_kind(value: Any) -> bool:
    """An array of xarray has names, and one of dask may not fit the memory."""
    return bool(_xarray.dimensions(value)) or (is_dask(value) and value.size > 1)


def _simplified(value: Any) -> Any:
    """Python's own numbers, text and flat tuples, or else an array."""
    if type(value) in _SIMPLE or isinstance(value, Array):
        return value
    if _keeps_its_kind(value):
        return value
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, type | np.dtype):
        return np.dtype(value).name
    if isinstance(value, list | tuple | range):
        items = tuple(item.item() if isinstance(item, np.generic) else item for item in value)
        if all(type(item) in _SIMPLE for item in items):
            return items
    array = np.asanyarray(value)
    return array.item() if array.ndim == 0 and array.dtype.kind in "biufU" else array


def _is_number(array: Any) -> bool:
    return bool(array.size == 1 and array.dtype.kind in "iuf")


def _from_the_end(axis: Any, rank: int) -> Any:
    if isinstance(axis, tuple):
        return tuple(_from_the_end(one, rank) for one in axis)
    return axis + rank if isinstance(axis, int) and -rank <= axis < 0 else axis


def _may_name_a_file(name: str, value: object) -> bool:
    return name == "file" or (
        isinstance(value, str) and "." in value and name not in ("code", "source")
    )


@functools.lru_cache(maxsize=256)
def _remembered(step: str, names: tuple[str, ...], *keys: tuple[Any, ...]) -> _core.Steps:
    return _core.Steps.make(step, {name: key[1] for name, key in zip(names, keys, strict=True)})


def make_step(
    step: str, keywords: Mapping[str, Any], rank: int
) -> tuple[_core.Steps, dict[str, ArrayLike]]:
    """The step for an array of that rank, and the arrays that each run must give it."""
    declared = _declarations(step)
    values: dict[str, Any] = {}
    named: dict[str, ArrayLike] = {}
    is_lasting = True
    for name, given in keywords.items():
        kind, default, is_per_element = declared.get(name) or declared.get(
            "<name>", ("text", None, False)
        )
        if given is None or (type(given) in _SIMPLE and given == default and str(given) != "-0.0"):
            continue
        value = _simplified(given)
        if isinstance(value, tuple) and is_per_element:
            value = np.asarray(value)
        is_array = isinstance(value, np.ndarray | Array) or _keeps_its_kind(value)
        if is_array and kind == "array" and not is_per_element and _is_number(value):
            value = np.asarray(value).item()
        elif is_array and kind in ("array", "text"):
            # A step reads such an array in the library's own order.
            is_turned = isinstance(value, np.ndarray) and not is_per_element
            alias = "_in" if name == "in" else name
            named[alias] = np.asarray(value, order="F") if is_turned else value
            value = f"@{alias}"
        elif is_array and (value.dtype.kind in "OU" or (value.ndim == 1 and kind != "choice")):
            value = tuple(np.asarray(value).ravel().tolist())
            is_lasting = is_lasting and all(type(item) in _SIMPLE for item in value)
        elif is_array:
            value, is_lasting = column_major(operand_for(None, value)), False
        values[name] = _from_the_end(value, rank) if kind == "axis" else value
        is_lasting = is_lasting and not _may_name_a_file(name, value)
    if not is_lasting:
        return _core.Steps.make(step, values), named
    return _remembered(step, tuple(values), *map(exact, values.values())), named
