"""Calls that are recorded once, since reading their arguments takes longer than a small image."""

import functools
import threading
from collections.abc import Callable, Hashable
from typing import Any

import numpy as np

from .. import _core
from .._array import Array
from .._errors import UsageError
from .._keys import exact

_LITERALS = {type(None), bool, int, float, complex, str, type}
# Of an array among the arguments, such as weights.
_MOST_BYTES = 1 << 16

_thread = threading.local()


class UnrepeatableError(Exception):
    """A recording would not do all that the call does."""


def refuse_recording() -> None:
    if getattr(_thread, "is_recording", False):
        raise UnrepeatableError


def _key(value: Any) -> tuple[Any, ...]:
    kind = type(value)
    if kind in _LITERALS or isinstance(value, np.generic | np.dtype):
        return exact(value)
    if kind is tuple or kind is list:
        return kind, *map(_key, value)
    if kind is np.ndarray and value.nbytes <= _MOST_BYTES and not value.dtype.hasobject:
        return value.dtype, value.shape, value.tobytes()
    raise UnrepeatableError


class Recording:
    """A function of Arrays, with its other arguments fixed."""

    def __init__(self) -> None:
        self._recorded: _core.Recorded | None = _core.Recorded()

    def __call__(self, function: Callable[..., Array], *arrays: Array) -> Array:
        def record(stand_ins: list[Array]) -> list[Array]:
            outer, _thread.is_recording = getattr(_thread, "is_recording", False), True
            try:
                return [function(*stand_ins)]
            finally:
                _thread.is_recording = outer

        if recorded := self._recorded:
            try:
                return recorded.call(record, list(arrays))[0]
            # A function that reads values cannot be recorded.
            except (UnrepeatableError, UsageError):
                self._recorded = None
        return function(*arrays)


@functools.lru_cache(maxsize=256)
def _recording(*key: Hashable) -> Recording:
    return Recording()


def recording_of(function: Hashable, arguments: dict[str, Any]) -> Recording | None:
    """Of an `output`, only the shape and the type count."""
    output = arguments.get("output")
    if isinstance(output, np.ndarray):
        arguments = arguments | {"output": (output.shape, output.dtype)}
    try:
        return _recording(function, *arguments, *map(_key, arguments.values()))
    except UnrepeatableError:
        return None
