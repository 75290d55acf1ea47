"""Between a caller's arrays and the Arrays that all functions here compute with."""

import functools
import inspect
from collections.abc import Callable, Hashable
from typing import Any, Concatenate, ParamSpec, Protocol, cast, overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _core, _host
from .._array import Array
from .._conversion import NO_GEOMETRY
from .._waiting import interruptibly
from ._arguments import Output, supported
from ._recordings import recording_of

P = ParamSpec("P")


def nameless(array: Any) -> Any:
    """SciPy knows neither names nor spacings, by which steps would choose and weigh the axes."""
    return array._with_geometry(NO_GEOMETRY) if isinstance(array, Array) else _host.as_numpy(array)


class Call:
    """It is lazy if the input or the output is an Array. Otherwise it borrows NumPy's memory, so
    nothing that is pending of what it takes may outlive it."""

    def __init__(self, input: ArrayLike, output: Output = None) -> None:
        self._is_lazy = isinstance(input, Array) or isinstance(output, Array)
        self._output = output if isinstance(output, (np.ndarray, Array)) else None
        # Tells the work from any other, if it is a recording.
        self._kind: Hashable = object()
        self._borrowed: list[NDArray[Any]] = []
        self.geometry = input._geometry if isinstance(input, Array) else NO_GEOMETRY
        self.input = self.take(input)

    def take(self, values: ArrayLike) -> Array:
        array = nameless(values)
        if isinstance(array, Array):
            return array
        supported(array.dtype)
        if self._is_lazy:
            return _core.copied_from(_host.plain(array))
        self._borrowed.append(_host.plain(array))
        return _core.borrowed_from(self._borrowed[-1])

    def apply(self, work: Callable[[Array], Array], key: Hashable, given: dict[str, Any]) -> Array:
        """The work of a function on the input, with the arguments that it was `given`."""
        recording = None if self._is_lazy else recording_of(key, given)
        if recording is None:
            return work(self.input)
        self._kind = recording
        return recording(work, self.input)

    def give(self, result: Array, *further: Array) -> list[Any]:
        """The result goes to the output, if that is an array. All share their kernels."""
        output = self._output
        if output is not None and output.shape != result.shape:
            raise RuntimeError("output shape not correct")
        if not self._is_lazy:
            results = self._computed([result, *further])
        elif output is None:
            results = [result._with_geometry(self.geometry), *further]
        else:
            results = [result, *further]
        if output is not None and results[0] is not output:
            output[...] = results[0]
            results[0] = output
        return results

    def _computed(self, arrays: list[Array]) -> list[Any]:
        output, has_rows = self._output, not self._borrowed[0].flags.f_contiguous
        is_direct = (
            isinstance(output, np.ndarray)
            and output.flags.writeable
            and output.dtype == arrays[0].dtype
            and _host.is_plain(output)
            and not any(np.may_share_memory(output, one) for one in self._borrowed)
        )
        targets: list[Any] = [output] if is_direct else []
        targets += [_host.empty(a.shape, a.dtype.char, has_rows) for a in arrays[len(targets) :]]

        # After Ctrl-C the work goes on, and so holds what it reads.
        def compute(check: object, borrowed: object = self._borrowed) -> None:
            _core.compute_into(arrays, targets)

        first = self._borrowed[0]
        interruptibly(
            compute,
            first.size,
            may_outlive=not is_direct,
            kind=lambda: (self._kind, first.shape, first.dtype, has_rows),
        )
        return targets


class Function(Protocol[P]):
    @overload
    def __call__(self, input: Array, *rest: P.args, **named: P.kwargs) -> Array: ...
    @overload
    def __call__(self, input: ArrayLike, *rest: P.args, **named: P.kwargs) -> NDArray[Any]: ...


def _for_any_array(function: Callable[..., Array], changes_grid: bool) -> Any:
    names = list(inspect.signature(function).parameters)[1:]
    operands = {"mask", "coordinates"}.intersection(names)

    @functools.wraps(function)
    def run(input: ArrayLike, *rest: Any, **named: Any) -> Any:
        given = dict(zip(names, rest, strict=False)) | named
        call, arguments = Call(input, given.get("output")), list(rest)
        for name in operands:
            if given.get(name) is not None:
                holder: Any = named if name in named else arguments
                given[name] = call.take(given[name])
                holder[name if name in named else names.index(name)] = given[name]

        def work(x: Array) -> Array:
            if not changes_grid:
                return function(x, *arguments, **named)
            result = function(x._with_geometry(call.geometry), *arguments, **named)
            call.geometry = result._geometry
            return result._with_geometry(NO_GEOMETRY)

        return call.give(call.apply(work, (function, len(rest)), given))[0]

    return run


def filtering(function: Callable[Concatenate[Array, P], Array]) -> Function[P]:
    """Lets a function of nameless Arrays take any array as `input`, `mask` and `output`. The
    result gets the input's geometry."""
    return cast(Function[P], _for_any_array(function, False))


def resampling(function: Callable[Concatenate[Array, P], Array]) -> Function[P]:
    """The same for one that sees the input's geometry, and gives the result its own."""
    return cast(Function[P], _for_any_array(function, True))
