"""The compiled module. Its NumPy arrays are contiguous, aligned, and in the host's byte order."""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from numpy.typing import NDArray

version: str

_Shape = tuple[int, ...]
_Spec = tuple[_Shape, str]

_Values: TypeAlias = "NDArray[Any] | Data"

class Geometry:
    axes: list[str]
    spacing: list[float]
    # The origin, the directions of x, y and z, and the world's name.
    placement: tuple[list[float], list[list[float]], str] | None
    space_unit: str
    time_unit: str
    columns: list[str]
    channels: list[str]
    def relabelled(self, shape: _Shape, labels: dict[str, Any], /) -> Geometry: ...
    def regridded(
        self, spacing: list[float], start: list[float] | None, keeps_channels: bool, /
    ) -> Geometry: ...

class Data:
    shape: _Shape
    dtype: str
    geometry: Geometry
    name: str
    is_row_major: bool
    def __init__(self, copied: _Values, geometry: Geometry, name: str, /) -> None: ...
    def with_geometry(self, geometry: Geometry, /) -> Data: ...
    def host_view(self) -> NDArray[Any]: ...

class Steps:
    @staticmethod
    def parse(text: str, /) -> Steps: ...
    @staticmethod
    def make(name: str, values: dict[str, Any], /) -> Steps: ...
    def __len__(self) -> int: ...
    def text(self) -> str: ...
    def outline(
        self, spec: _Spec, geometry: Geometry, named: dict[str, _Spec], /
    ) -> tuple[_Shape, str, list[tuple[int, bool] | None], list[str]]:
        """The result's shape and type, each axis's reach and whether it wraps, and notes."""

    def run(
        self,
        device: str,
        array: _Values,
        geometry: Geometry,
        named: dict[str, _Values],
        outputs: Sequence[str],
        is_row_major: bool,
        follows_numpy: bool,
        allocate: Callable[[str, _Shape, str], NDArray[Any]] | None,
        check: Callable[[], None],
        /,
    ) -> tuple[dict[str, Data], list[str]]:
        """The results by name, unless they were allocated, and notes. The output's name is ""."""

    def reconstruct(
        self,
        device: str,
        kspace: _Values | str,
        labels: dict[str, Any],
        options: dict[str, Any],
        gives_maps: bool,
        check: Callable[[], None],
        /,
    ) -> tuple[Data, Data | None, Steps, list[str]]:
        """The image of the first step, the other steps, and notes."""

def parameters_of(step: str, /) -> dict[str, tuple[str, Any, bool]]:
    """Each parameter's kind, its default, and whether it goes with the data element by element."""

def devices() -> list[tuple[str, str, str, str, int, int, bool]]: ...
def free_memory() -> None: ...
def load(location: str, options: dict[str, Any], /) -> Data: ...
def save(location: str, array: _Values, geometry: Geometry, options: dict[str, Any], /) -> None: ...
