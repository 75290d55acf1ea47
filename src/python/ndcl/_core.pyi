"""The compiled module. Its NumPy arrays are contiguous, aligned, and in the host's byte order."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._array import Array

version: str
max_matrix_order: int

_Shape = tuple[int, ...]
_Info: TypeAlias = tuple[_Shape, Any, Geometry]

_Values: TypeAlias = "NDArray[Any] | Variable"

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

class Variable:
    """The base of Array, which all functions here give."""

    @property
    def shape(self) -> _Shape: ...
    @property
    def ndim(self) -> int: ...
    @property
    def size(self) -> int: ...
    @property
    def dtype(self) -> np.dtype[Any]: ...
    _geometry: Geometry
    _device_place: int
    # From the one that varies fastest.
    _axes_in_memory: list[int]
    # Set while it is on no device: the one that it is meant for.
    _selector: str | None
    _is_on_host: bool
    # Whether NumPy would have a scalar here, which `+=` does not change.
    _is_scalar: bool
    _writes: int
    _name: str
    def _copy(self) -> Array: ...
    def _with_geometry(self, geometry: Geometry, /) -> Array: ...
    def _moved_to(self, device: str, /) -> Array: ...
    def _as_view_of(self, base: Variable, /) -> Array: ...
    def _note_lost_write(self) -> None: ...
    def _item(self) -> Any: ...
    def _host_view(self) -> NDArray[Any]: ...
    def __getitem__(self, key: Any, /) -> Array: ...
    def __setitem__(self, key: Any, values: ArrayLike, /) -> None: ...
    def __add__(self, other: ArrayLike, /) -> Array: ...
    def __radd__(self, other: ArrayLike, /) -> Array: ...
    def __iadd__(self, other: ArrayLike, /) -> Array: ...
    def __sub__(self, other: ArrayLike, /) -> Array: ...
    def __rsub__(self, other: ArrayLike, /) -> Array: ...
    def __isub__(self, other: ArrayLike, /) -> Array: ...
    def __mul__(self, other: ArrayLike, /) -> Array: ...
    def __rmul__(self, other: ArrayLike, /) -> Array: ...
    def __imul__(self, other: ArrayLike, /) -> Array: ...
    def __truediv__(self, other: ArrayLike, /) -> Array: ...
    def __rtruediv__(self, other: ArrayLike, /) -> Array: ...
    def __itruediv__(self, other: ArrayLike, /) -> Array: ...
    def __floordiv__(self, other: ArrayLike, /) -> Array: ...
    def __rfloordiv__(self, other: ArrayLike, /) -> Array: ...
    def __ifloordiv__(self, other: ArrayLike, /) -> Array: ...
    def __mod__(self, other: ArrayLike, /) -> Array: ...
    def __rmod__(self, other: ArrayLike, /) -> Array: ...
    def __imod__(self, other: ArrayLike, /) -> Array: ...
    def __pow__(self, other: ArrayLike, /) -> Array: ...
    def __rpow__(self, other: ArrayLike, /) -> Array: ...
    def __ipow__(self, other: ArrayLike, /) -> Array: ...
    def __and__(self, other: ArrayLike, /) -> Array: ...
    def __rand__(self, other: ArrayLike, /) -> Array: ...
    def __iand__(self, other: ArrayLike, /) -> Array: ...
    def __or__(self, other: ArrayLike, /) -> Array: ...
    def __ror__(self, other: ArrayLike, /) -> Array: ...
    def __ior__(self, other: ArrayLike, /) -> Array: ...
    def __xor__(self, other: ArrayLike, /) -> Array: ...
    def __rxor__(self, other: ArrayLike, /) -> Array: ...
    def __ixor__(self, other: ArrayLike, /) -> Array: ...
    def __lshift__(self, other: ArrayLike, /) -> Array: ...
    def __rlshift__(self, other: ArrayLike, /) -> Array: ...
    def __ilshift__(self, other: ArrayLike, /) -> Array: ...
    def __rshift__(self, other: ArrayLike, /) -> Array: ...
    def __rrshift__(self, other: ArrayLike, /) -> Array: ...
    def __irshift__(self, other: ArrayLike, /) -> Array: ...
    def __lt__(self, other: ArrayLike, /) -> Array: ...
    def __le__(self, other: ArrayLike, /) -> Array: ...
    def __gt__(self, other: ArrayLike, /) -> Array: ...
    def __ge__(self, other: ArrayLike, /) -> Array: ...
    def __eq__(self, other: object, /) -> Array: ...  # type: ignore[override]
    def __ne__(self, other: object, /) -> Array: ...  # type: ignore[override]
    def __pos__(self) -> Array: ...
    def __neg__(self) -> Array: ...
    def __invert__(self) -> Array: ...
    def __abs__(self) -> Array: ...

class Recorded:
    def call(
        self, function: Callable[[list[Array]], list[Array]], arguments: list[Array], /
    ) -> list[Array]:
        """It calls the function only for a new kind of arguments."""

class Steps:
    @staticmethod
    def parse(text: str, /) -> Steps: ...
    @staticmethod
    def make(name: str, values: dict[str, Any], /) -> Steps: ...
    def __len__(self) -> int: ...
    def text(self) -> str: ...
    def texts(self) -> list[str]: ...
    def outline(
        self, array: _Info, named: Mapping[str, _Info], outputs: Sequence[str], /
    ) -> tuple[dict[str, _Info], list[tuple[int, bool] | None], list[str]]:
        """The output as "" and what is defined, each axis's reach and if it wraps, and notes."""

    def run(
        self,
        device: str,
        array: _Values,
        geometry: Geometry,
        named: dict[str, _Values],
        outputs: Sequence[str],
        is_row_major: bool,
        follows_numpy: bool,
        allocate: Callable[[str, _Shape, str], NDArray[Any]],
        check: Callable[[], None],
        /,
    ) -> tuple[list[str], dict[str, Geometry]]:
        """Fills what is allocated, with the output as "". Gives notes, and what tables mean."""

    def record(
        self, array: Array, named: dict[str, Array], outputs: Sequence[str], follows_numpy: bool, /
    ) -> tuple[list[Array], list[str]]:
        """The output and then the named ones, and notes."""

    def reconstruct(
        self,
        device: str,
        kspace: _Values | str,
        labels: dict[str, Any],
        options: dict[str, Any],
        gives_maps: bool,
        check: Callable[[], None],
        /,
    ) -> tuple[Array, Array | None, Steps, list[str]]:
        """The image of the first step, the other steps, and notes."""

def numbering_order(array: _Info, /) -> list[int]: ...
def parameters_of(step: str, /) -> dict[str, tuple[str, Any, bool]]:
    """Each parameter's kind, its default, and whether it goes with the data element by element."""

def devices() -> list[tuple[str, str, str, str, int, int, bool]]: ...
def free_memory() -> None: ...
def is_forked() -> bool: ...
def examine_kernel(
    task: str, kernels: list[dict[str, Any]], options: dict[str, Any], target: str, /
) -> tuple[str, bytes, dict[str, Array], str]: ...
def tune_kernel(
    kernels: list[dict[str, Any]], options: dict[str, Any], search: dict[str, Any], /
) -> tuple[str, bytes, bytes]: ...
def load(location: str, options: dict[str, Any], /) -> Array: ...
def open(location: str, options: dict[str, Any], device: str, /) -> Array: ...
def save(
    location: str, array: _Values, geometry: Geometry, name: str, options: dict[str, Any], /
) -> None: ...
def connect(
    array_type: type, asarray: Callable[..., Array], type_number: Callable[..., int], dtypes: Any, /
) -> None: ...
def copied_from(values: NDArray[Any], /) -> Array: ...
def borrowed_from(values: NDArray[Any], /) -> Array:
    """Without a copy. Neither it nor what is pending of it may outlive the running call."""

def compute_into(arrays: list[Array], targets: list[NDArray[Any]], /) -> None:
    """Each target has the shape and type of its array, and shares no memory with what is read."""

def axis_numbers(x: Variable, axes: Any, /) -> list[int]: ...
def wait(arrays: list[Array], /) -> None: ...
def explain(arrays: list[Array], /) -> list[tuple[str, int, str, str]]:
    """The steps, the count and type of what it writes, and the source of each pass."""

# The rest are the library's functions of Arrays, as <ndcl/array/> declares them. They take all
# their arguments, by their places.
class _Function(Protocol):
    def __call__(self, *arguments: Any) -> Array: ...

def nonzero(*arguments: Any) -> list[Array]: ...
def unique_all(*arguments: Any) -> list[Array]: ...
def unique_counts(*arguments: Any) -> list[Array]: ...
def eigh(*arguments: Any) -> list[Array]: ...

all: _Function
angle: _Function
any: _Function
arange: _Function
argmax: _Function
argmin: _Function
argsort: _Function
astype: _Function
bincount: _Function
broadcast_to: _Function
cholesky: _Function
clip: _Function
concat: _Function
conj: _Function
count_nonzero: _Function
cumulative_prod: _Function
cumulative_sum: _Function
det: _Function
diagonal: _Function
diff: _Function
eigvalsh: _Function
expand_dims: _Function
fftfreq: _Function
fftn: _Function
flip: _Function
floor: _Function
full: _Function
full_like: _Function
hfft: _Function
ifftn: _Function
ihfft: _Function
imag: _Function
integers: _Function
inv: _Function
irfftn: _Function
isfinite: _Function
isnan: _Function
linspace: _Function
matmul: _Function
max: _Function
mean: _Function
median: _Function
min: _Function
minimum: _Function
moveaxis: _Function
nanargmax: _Function
nanargmin: _Function
nanmax: _Function
nanmean: _Function
nanmedian: _Function
nanmin: _Function
nanpercentile: _Function
nanprod: _Function
nansum: _Function
nanvariance: _Function
normal: _Function
otsu_counts: _Function
otsu_levels: _Function
pad: _Function
percentile: _Function
permutation: _Function
permute_dims: _Function
poisson: _Function
prod: _Function
real: _Function
reciprocal: _Function
repeat: _Function
repeat_by: _Function
reshape: _Function
rfftfreq: _Function
rfftn: _Function
roll: _Function
round: _Function
searchsorted: _Function
solve: _Function
sort: _Function
sqrt: _Function
square: _Function
squeeze: _Function
subtract: _Function
sum: _Function
take_along_axis: _Function
tensordot: _Function
tile: _Function
truncated_sums: _Function
uniform: _Function
unique_values: _Function
variance: _Function
vector_norm: _Function
weighted_bincount: _Function
where: _Function
