"""Runs, checks, profiles and tunes OpenCL kernels in a process of their own, as `ndcl kernel` does.

Each function takes a `Kernel`, or a list of them that share arrays through "@NAME".
"""

from __future__ import annotations

import html
import json
import math
import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._conversion import column_major
from ._devices import Selector, text_of
from ._errors import UsageError, warn_of

__all__ = ["Kernel", "Report", "Tuning", "check", "profile", "run", "tune"]

_File = str | os.PathLike[str]
# A number, an expression, or one of those for each axis.
_Lengths = int | str | Sequence[int | str] | None


@dataclass(frozen=True)
class Kernel:
    """A kernel with its arguments. `source` is OpenCL C, a file or several; within a sequence it
    is by default the first kernel's. `grid` and `group` are the global and the local size.

    An argument is an array, a number, a tuple for a vector, a dict for a struct, None for a null
    pointer, or text as for `ndcl kernel`. The kernel has axis 0 varying fastest unless `row_major`.

    >>> source = "kernel void k(global float* a, float by) { a[get_global_id(0)] *= by; }"
    >>> triple = ndcl.sandbox.Kernel(source, {"a": np.ones(2), "by": 3})
    >>> print(ndcl.sandbox.run(triple).outputs["a"])
    [3. 3.]
    """

    source: _File | Sequence[_File] = ""
    arguments: Mapping[str, Any] = field(default_factory=dict)
    _: KW_ONLY
    name: str = ""
    grid: _Lengths = None
    group: _Lengths = None
    defines: Mapping[str, object] = field(default_factory=dict)
    include: Sequence[_File] = ()
    options: str = ""
    row_major: bool = False
    repeat: int | str | None = None
    swap: tuple[str, str] | None = None


class _Shown(SimpleNamespace):
    _text: str

    def __repr__(self) -> str:
        return self._text.rstrip()

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(self._text)}</pre>{getattr(self, 'roofline', '')}"


class Report(_Shown):
    """It prints as the command does, and has the fields of its JSON, such as `faults`, `seconds`
    and `launches`. After `profile`, `roofline` is a picture in SVG, which a notebook shows."""

    passed: bool
    outputs: dict[str, NDArray[Any]]
    roofline: str


class Tuning(_Shown):
    """`variants` has the fastest first, `best` its values or None, and `csv` the table as text."""

    variants: list[SimpleNamespace]
    best: dict[str, Any] | None
    csv: str


def _text(value: object) -> str:
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, list | tuple):
        return ",".join(map(_text, value))
    if isinstance(value, complex):
        return _text((value.real, value.imag))
    if isinstance(value, np.generic):
        return _text(value.item())
    if isinstance(value, type | np.dtype):
        return np.dtype(value).name
    return "" if value is None else str(int(value) if isinstance(value, bool) else value)


def _values(given: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    values: dict[str, Any] = {}
    for name, value in given.items():
        key = prefix + name
        if isinstance(value, Mapping):
            values |= _values(value, key + ".")
        elif isinstance(value, _core.Variable) or (hasattr(value, "__array__") and np.ndim(value)):
            values[key] = column_major(value)
        else:
            values[key] = "null" if value is None else _text(value)
    return values


def _fields(kernel: Kernel) -> dict[str, Any]:
    source = kernel.source
    is_code = isinstance(source, str) and "{" in source
    files = [source] if isinstance(source, str | os.PathLike) else source
    file, *more = [""] if is_code else map(_text, files)
    texts = ("name", "grid", "group", "options", "repeat", "swap")
    return {name: _text(getattr(kernel, name)) for name in texts} | {
        "source": source if is_code else "",
        "file": file,
        "more_files": more,
        "arguments": _values(kernel.arguments),
        "defines": {name: _text(value) for name, value in kernel.defines.items()},
        "include": list(map(_text, kernel.include)),
        "row_major": bool(kernel.row_major),
    }


def _sequence(kernels: Kernel | Sequence[Kernel]) -> list[dict[str, Any]]:
    listed = [kernels] if isinstance(kernels, Kernel) else kernels
    if not listed or not all(isinstance(one, Kernel) for one in listed):
        raise UsageError("give an ndcl.sandbox.Kernel, or a list of them")
    return list(map(_fields, listed))


def _options(
    *,
    expect: Any = None,
    tol: float | None = None,
    atol: float | None = None,
    timeout: float = 30,
    device: Selector = None,
) -> dict[str, Any]:
    expected = expect if isinstance(expect, Mapping) else {} if expect is None else {"": expect}
    return {
        "expect": _values(expected),
        "tol": tol,
        "atol": atol,
        "timeout": timeout,
        "device": text_of(device),
    }


def _parsed(text: str) -> dict[str, Any]:
    return dict(vars(json.loads(text, object_hook=lambda fields: SimpleNamespace(**fields))))


def _examine(
    task: str, kernels: Kernel | Sequence[Kernel], options: Any, target: str = ""
) -> Report:
    fields, text, outputs, roofline = _core.examine_kernel(
        task, _sequence(kernels), _options(**options), target
    )
    report = Report(**_parsed(fields), _text=text.decode(errors="replace"), roofline=roofline)
    report.outputs = {name: np.asarray(array) for name, array in outputs.items()}
    warn_of(report.notes, 2)
    return report


def run(kernels: Kernel | Sequence[Kernel], **options: Any) -> Report:
    """Runs between guard zones, compares and times. `expect` is an array, a file or steps for the
    first output, or a dict of those by output. `tol`, `atol`, `timeout` and `device` are the
    command's.

    >>> source = "kernel void k(global const float* a, global float* b) { b[1] = a[0]; }"
    >>> print(ndcl.sandbox.run(ndcl.sandbox.Kernel(source, {"a": "random:4"})).passed)
    False
    """
    return _examine("run", kernels, options)


def check(kernels: Kernel | Sequence[Kernel], **options: Any) -> Report:
    """As `run`, after Oclgrind has looked for bad accesses, races and unset memory."""
    return _examine("check", kernels, options)


def profile(kernels: Kernel | Sequence[Kernel], *, target: str = "", **options: Any) -> Report:
    """As `run`, and says why each kernel takes its time. `target` is an offline GPU."""
    return _examine("profile", kernels, options, target)


def tune(
    kernels: Kernel | Sequence[Kernel],
    choices: Mapping[str, Iterable[Any]],
    *,
    where: str | Sequence[str] = (),
    budget: float = math.inf,
    trials: int = sys.maxsize,
    log: _File = "",
    jobs: int = 0,
    seed: int = 0,
    **options: Any,
) -> Tuning:
    """Searches the values of macros, arguments and "local" for the fastest variant that is right.
    Ctrl-C ends the search, and its ranking is returned. It takes the options of `run` too."""
    texts = {
        name: {_text(value): value for value in ([values] if isinstance(values, str) else values)}
        for name, values in choices.items()
    }
    search = {
        "choices": {name: list(values) for name, values in texts.items()},
        "where": [where] if isinstance(where, str) else list(where),
        "log": _text(log),
        "budget": budget,
        "trials": trials,
        "jobs": jobs,
        "seed": seed,
    }
    fields, text, csv = _core.tune_kernel(_sequence(kernels), _options(**options), search)
    tuning = Tuning(
        **_parsed(fields), _text=text.decode(errors="replace"), csv=csv.decode(errors="replace")
    )
    for variant in tuning.variants:
        variant.values = {
            name: texts[name].get(text, text) for name, text in vars(variant.values).items()
        }
    tuning.best = next((variant.values for variant in tuning.variants if variant.rank), None)
    return tuning
