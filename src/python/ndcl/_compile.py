"""When recorded work runs: `compile`, `wait` and `explain`."""

from __future__ import annotations

import functools
import threading
from collections.abc import Callable, Hashable, Iterator
from typing import TYPE_CHECKING, Any, TypeVar, cast

import numpy as np

from . import _core
from ._conversion import as_array
from ._keys import exact

if TYPE_CHECKING:
    from ._array import Array

Function = TypeVar("Function", bound=Callable[..., Any])

_MOST_RECORDINGS = 64
_thread = threading.local()


def is_tracing() -> bool:
    return current_trace() is not None


def current_trace() -> object:
    """Stands for the recording of a compiled function that is under way in this thread."""
    return getattr(_thread, "trace", None)


def _flattened(value: Any, arrays: list[Any]) -> Any:
    """Appends the arrays in lists, tuples and dictionaries, and gives all the rest."""
    if isinstance(value, _core.Variable) or type(value) is np.ndarray:
        arrays.append(value)
        return None
    if type(value) is dict:
        return dict, tuple((key, _flattened(one, arrays)) for key, one in value.items())
    if type(value) is list or isinstance(value, tuple):
        return type(value), tuple(_flattened(one, arrays) for one in value)
    return exact(value)


def _rebuilt(structure: Any, arrays: Iterator[Array]) -> Any:
    if structure is None:
        return next(arrays)
    kind, content, *is_leaf = structure
    if is_leaf:
        return content
    if kind is dict:
        return {key: _rebuilt(one, arrays) for key, one in content}
    return getattr(kind, "_make", kind)(_rebuilt(one, arrays) for one in content)


def _arrays_in(value: Any) -> list[Array]:
    arrays: list[Array] = []
    _flattened(value, arrays)
    return [one for one in arrays if isinstance(one, _core.Variable)]


class _Recording:
    """A function, for arguments of one structure, shape and type."""

    def __init__(self, function: Callable[..., Any], structure: Any) -> None:
        self._function, self._structure = function, structure
        self._recorded = _core.Recorded()
        self._results: Any = None
        # The arguments that it assigns to. Their new values are its first outputs.
        self._written: list[int] = []

    def _trace(self, arrays: list[Array]) -> list[Array]:
        arguments, options = _rebuilt(self._structure, iter(arrays))
        outer, _thread.trace = current_trace(), object()
        try:
            result = self._function(*arguments, **options)
        finally:
            _thread.trace = outer
        self._written = [place for place, array in enumerate(arrays) if array._writes]
        outputs = [arrays[place] for place in self._written]
        self._results = _flattened(result, outputs)
        return list(map(as_array, outputs))

    def __call__(self, arrays: list[Array]) -> Any:
        outputs = iter(self._recorded.call(self._trace, list(map(as_array, arrays))))
        for place in self._written:
            arrays[place][...] = next(outputs)
        return _rebuilt(self._results, outputs)


def compile(function: Function, /) -> Function:
    """A function of arrays that is recorded once for each shape and type of its arguments.

    A later call costs about as much as a few operations. Arrays may lie in lists, tuples and
    dictionaries. Any other argument is fixed in the recording, so give a number that changes often
    as an array. The function sees no values, and what it captures keeps those of the first call.

    >>> halve = ndcl.compile(lambda x: x / 2)
    >>> print(halve(ndcl.asarray([1.0, 2.0, 4.0])))
    [0.5 1.  2. ]
    """

    @functools.lru_cache(_MOST_RECORDINGS)
    def recording(structure: Hashable, kinds: Hashable) -> _Recording:
        return _Recording(function, structure)

    @functools.wraps(function)
    def call(*arguments: Any, **options: Any) -> Any:
        arrays: list[Array] = []
        structure = _flattened((arguments, options), arrays)
        return recording(structure, tuple((one.shape, one.dtype) for one in arrays))(arrays)

    return cast(Function, call)


def wait(*arrays: Any) -> None:
    """Computes the arrays together, so that they share their kernels, and waits for them.

    It gives nothing. Reading them afterwards runs no kernel.

    >>> x = ndcl.asarray([1.0, 2.0, 4.0])
    >>> low, high = x - 1, x + 1
    >>> ndcl.wait(low, high)
    >>> ndcl.explain(low, high)
    ''
    """
    _core.wait(_arrays_in(arrays))


def explain(*arrays: Any, source: bool = False) -> str:
    """A line for each pass that `wait` would run now, and with `source` its generated OpenCL C.

    >>> x = ndcl.asarray([1.0, 2.0, 4.0])
    >>> len(ndcl.explain(x * x + 1).splitlines())
    1
    """
    return "\n".join(
        f"{number}. {steps}: writes {count} {dtype}" + (f"\n{code}" if source else "")
        for number, (steps, count, dtype, code) in enumerate(_core.explain(_arrays_in(arrays)), 1)
    )
