"""Writes a function and its stubs for each step: write_steps.py PACKAGE_FOLDER NDCL_COMMAND...."""

import json
import keyword
import re
import subprocess
import sys
import textwrap
from pathlib import Path
from typing import Any

# They only connect other steps.
JOINING = ("keep", "use", "repeat")

HEAD = """# Written by write_steps.py from the steps' declarations.
from __future__ import annotations

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any, Literal, SupportsFloat, SupportsIndex, overload

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from ._array import Array
from ._chunks import Dask
from ._conversion import AxisNames, Spacing
from ._devices import Selector
from ._pipeline import apply
from ._recon import Source, apply_method
from ._running import Names
from ._table import Table
from .numpy._axes import ShapeLike
"""
TYPES = {
    "text": "str",
    "flag": "bool | np.bool_",
    "whole_number": "SupportsIndex",
    "number": "SupportsFloat",
    "length": "SupportsFloat | str",
    "axis": "SupportsIndex | str",
    "array": "ArrayLike | PathLike[str]",
}
# For step_examples.txt.
RESULTS = {
    "same": "An array of the input's shape and type.",
    "moved": "An array of the input's type.",
    "floating": "An array of the input's shape. Integers of up to 16 bits give float32, and wider "
    "ones float64.",
    "real": "A real array of the input's shape. Integers of up to 16 bits give float32, and wider "
    "ones float64.",
    "complex": "A complex array of the input's shape.",
    "part": "A real array of the input's shape and precision.",
    "mask": "An array of bool with the input's shape.",
    "image": "The complex image, without the axis of the coils.",
}
KINDS = "An Array gives an Array, a dask array gives a dask array, and any other gives NumPy's."
RECON_KINDS = "An Array or a file gives an Array, and any other k-space gives NumPy's array."
# Each with its type, its default and its help.
RUN_OPTIONS = {
    "results": ("Names", "()", "Further results, by name. The call then gives a tuple."),
    "out": ("NDArray[Any] | Array | None", "None", "Where to put the result."),
    "device": ("Selector", "None", 'A type such as "gpu", a place in `devices()`, or a name.'),
}
RECON_OPTIONS = {
    "axes": ("AxisNames", "None", 'What each axis of the k-space is, as in "x,y,coil".'),
    "mask": ("Source | None", "None", "Which samples were acquired; by default those not 0."),
    "maps": ("Source | None", "None", "Coil maps; by default they are estimated."),
    "coils": ("SupportsIndex | None", "None", "The coils are first compressed to this many."),
    "trajectory": ("Source | None", "None", "Where the samples lie, if they are not Cartesian."),
    "units": ("str | None", "None", 'Its units: "fov", "pixel" or "radian".'),
    "size": ("ShapeLike | None", "None", "The image's lengths then."),
    "density": ("Source | None", "None", "Each such sample's weight; by default estimated."),
    "spokes": ("SupportsIndex | None", "None", "Each run of this many readouts becomes a frame."),
    "delays": ("bool", "True", "Whether the gradient delays of radial spokes are corrected."),
    "noise": ("Source | None", "None", "Samples of each coil's noise, to whiten the coils with."),
    "spacing": ("Spacing", "None", "The image's spacing."),
    "device": RUN_OPTIONS["device"],
}


class Parameter:
    def __init__(self, declared: Any) -> None:
        self.key: str = declared["name"]
        self.prefix = self.key.removesuffix("<name>")
        self.is_family = self.prefix != self.key
        self.is_open = self.prefix == ""
        name = self.prefix.rstrip(".") or "variables"
        self.name = f"{name}_" if keyword.iskeyword(name) else name
        self.help = f"{declared['help']} Takes {declared['accepts']}."
        # A kernel's `source` may stand in for its file.
        is_required = declared["required"] and self.key != "file"
        self.default = None if is_required else repr(declared["default"])
        self.type = type_of(declared)
        if self.is_family:
            self.type = "Any" if self.is_open else "Mapping[str, Any]"
        if self.default == "None" and not self.is_open:
            self.type += " | None"

    def declaration(self) -> str:
        return f"{self.name}: {self.type}" + (f" = {self.default}" if self.default else "")

    def entry(self) -> str:
        if self.is_open:
            return f"**{self.name}"
        if self.is_family:
            return f"**{{{self.prefix!r} + k: v for k, v in ({self.name} or {{}}).items()}}"
        return f"{self.key!r}: {self.name}"


def type_of(declared: Any) -> str:
    choices = declared["choices"]
    one = TYPES.get(declared["kind"]) or f"Literal[{', '.join(map(repr, choices))}]"
    if "float32" in choices:
        return "DTypeLike"
    if declared["kind"] == "choice" and "an array" in declared["accepts"]:
        return "ArrayLike | PathLike[str]"
    if declared["kind"] == "number" and choices:
        return f"{one} | Literal[{', '.join(map(repr, choices))}]"
    if declared["name"] == "file":
        return "str | PathLike[str]"
    return f"{one} | Sequence[{one}] | NDArray[Any]" if declared["is_list"] else one


def read_examples() -> dict[str, tuple[str, str]]:
    """What each step gives, and its example."""
    text = Path(__file__).with_name("step_examples.txt").read_text("utf-8")
    found = re.findall(r"^== (\w+)\n(.*?)\n(>>> .*?)\n$", text, re.MULTILINE | re.DOTALL)
    return {name: (result.format_map(RESULTS), example) for name, result, example in found}


class Function:
    def __init__(self, step: Any, result: str, example: str) -> None:
        self.result, self.example = result, example
        self.name, self.summary = step["name"], step["summary"]
        self.takes_kspace = step["takes_kspace"]
        self.parameters = [Parameter(one) for one in step["parameters"]]
        self.options = RECON_OPTIONS if self.takes_kspace else RUN_OPTIONS

    def head(self, first: str, result: str, **replaced: str) -> str:
        """The first parameter may be given by its place. An empty replacement drops an option."""
        own = [one.declaration() for one in self.parameters if not one.is_open]
        options = [
            replaced.get(name, f"{name}: {kind} = {default}")
            for name, (kind, default, _) in self.options.items()
        ]
        rest = [f"**{one.name}: Any" for one in self.parameters if one.is_open]
        words = [first, "/", *own[:1], "*", *own[1:], *filter(None, options), *rest]
        return f"def {self.name}({', '.join(words)}) -> {result}:"

    def docstring(self) -> str:
        entries = [(one.name, one.help) for one in self.parameters]
        entries += [(name, text) for name, (_, _, text) in self.options.items()]
        indent = " " * 4
        lines = [
            f"{name}\n{textwrap.indent(textwrap.fill(text, 88), indent)}" for name, text in entries
        ]
        kinds = RECON_KINDS if self.takes_kspace else KINDS
        sections = {
            "Parameters": "\n".join(lines),
            "Returns": textwrap.fill(f"{self.result} {kinds}", 92),
            "Examples": self.example,
        }
        parts = [f"{title}\n{'-' * len(title)}\n{body}" for title, body in sections.items()]
        text = "\n\n".join([self.summary, *parts])
        return '    r"""' + textwrap.indent(text, indent).lstrip() + '\n    """'

    def definition(self) -> str:
        values = "{" + ", ".join(one.entry() for one in self.parameters) + "}"
        if self.takes_kspace:
            head = self.head("kspace: Source", "Any")
            call = f"apply_method({self.name!r}, kspace, {values}, locals())"
        else:
            head = self.head("array: ArrayLike", "Any")
            call = f"apply({self.name!r}, array, {values}, results, out, device)"
        return f"{head}\n{self.docstring()}\n    return {call}\n"

    def stubs(self) -> str:
        if self.takes_kspace:
            heads = [
                self.head("kspace: Array | str | PathLike[str]", "Array"),
                self.head("kspace: ArrayLike", "NDArray[Any]"),
            ]
        else:
            heads = []
            for given, made in ("Array", "Array"), ("Dask", "Dask"), ("ArrayLike", "NDArray[Any]"):
                first, out = f"array: {given}", f"out: {made} | None = None"
                further = f"tuple[{made}, ...]"
                if self.name == "regions":
                    further = f"tuple[{made}, {'Any' if given == 'Dask' else 'Table'}]"
                heads.append(self.head(first, made, results="", out=out))
                heads.append(self.head(first, further, results="results: Names", out=out))
            heads.append(self.head("array: ArrayLike", "Any"))
        return "".join(f"@overload\n{head}\n{self.docstring()}\n" for head in heads)


def main() -> None:
    folder, *command = sys.argv[1:]
    steps = json.loads(subprocess.check_output([*command, "ops", "--json"]))
    examples = read_examples()
    functions = [
        Function(one, *examples[one["name"]]) for one in steps if one["name"] not in JOINING
    ]
    # `ndcl.open` also opens files.
    head = f"{HEAD}\n__all__ = {[one.name for one in functions if one.name != 'open']!r}\n"
    code = "\n\n".join([head, *(function.definition() for function in functions)])
    Path(folder, "_steps.py").write_text(code, "utf-8")
    stubs = "\n".join([head, *(function.stubs() for function in functions)])
    Path(folder, "_steps.pyi").write_text(
        '# mypy: disable-error-code="overload-overlap"\n' + stubs, "utf-8"
    )


if __name__ == "__main__":
    main()
