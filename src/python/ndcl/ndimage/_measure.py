"""Labels, distances, and the measurements of labelled regions."""

import operator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import _core
from .. import numpy as xp
from .._array import Array
from .._compile import is_tracing
from ._arguments import DType, Floats, Output, for_each, real_type
from ._binary import adjacency_of, generate_binary_structure
from ._calls import Call, nameless
from ._passes import is_whole, step

__all__ = [
    "center_of_mass",
    "distance_transform_edt",
    "find_objects",
    "histogram",
    "label",
    "maximum",
    "mean",
    "minimum",
    "sum",
    "sum_labels",
]

# The table of `regions` is float64, which holds each whole number below this.
_EXACT = 2**53
# Its columns.
_COUNT, _MEAN, _MIN, _MAX, _SUM = 1, -4, -3, -2, -1


def label(input: ArrayLike, structure: ArrayLike | None = None, output: Output = None) -> Any:
    """Gives the components of what is not zero, numbered from 1 with the last axis varying fastest,
    and their count. With an array as `output`, it gives only the count. That is an int, so the
    labels are computed at once, except in a compiled function.

    >>> ndcl.ndimage.label([1, 1, 0, 1, 0])
    (array([1, 1, 0, 2, 0], dtype=int32), 2)
    """
    call = Call(input, output)
    x, is_into = call.input, isinstance(output, np.ndarray | Array)
    dtype = real_type(x, np.int32 if output is None else output)
    places = np.asarray(generate_binary_structure(x.ndim, 1) if structure is None else structure)
    if places.ndim != x.ndim:
        raise RuntimeError("structure and input must have equal rank")
    if places.shape != (3,) * x.ndim:
        raise ValueError("structure dimensions must be equal to 3")
    if isinstance(output, np.ndarray | Array) and output.shape != x.shape:
        raise ValueError("output shape not correct")
    joins = adjacency_of(places.T != 0, list(range(x.ndim)))
    if joins is None:
        raise NotImplementedError("ndcl takes the structures of generate_binary_structure")
    # The step numbers them with axis 0 varying fastest, and SciPy the last. An axis of length 1
    # joins nothing.
    lengths, axes = (x.shape, joins["axes"]) if joins["axes"] else ((x.size, 1), [0])
    rows = x.ravel().reshape(lengths).T
    labels = step("label", rows, **joins | {"axes": axes}).T.reshape(x.shape)
    result, count = xp.astype(labels, dtype), labels.max() if x.size > 0 else xp.asarray(0)
    if not np.can_cast(labels.dtype, dtype) and count.astype(dtype) != count:
        raise RuntimeError("insufficient bit-depth in requested output type")
    result, count = call.give(result, count)
    number = count if is_tracing() else int(count)
    return number if is_into else (result, number)


def distance_transform_edt(
    input: ArrayLike,
    sampling: Floats | None = None,
    return_distances: bool = True,
    return_indices: bool = False,
    distances: NDArray[Any] | Array | None = None,
    indices: NDArray[Any] | None = None,
) -> Any:
    """Gives the distance of each element to the nearest zero as float64, or Inf if there is none.
    With an array as `distances`, it fills that and gives None.

    >>> ndcl.ndimage.distance_transform_edt([0, 1, 1, 1, 1, 0])
    array([0., 1., 2., 2., 1., 0.])
    """
    if return_indices:
        raise NotImplementedError("ndcl gives only the distances")
    if not return_distances or indices is not None:
        raise RuntimeError("give return_distances=True, and no indices")
    call = Call(input, distances)
    x = xp.atleast_1d(call.input)
    if distances is not None and (distances.shape, distances.dtype) != (x.shape, np.dtype(float)):
        raise RuntimeError("distances must be a float64 array of the input's shape")
    spacing = list(map(float, for_each(1 if sampling is None else sampling, x.ndim)))
    found = step("distance", x, to="float64", axes=list(range(x.ndim)), spacing=spacing)
    result = call.give(found)[0]
    return result if distances is None else None


def _regions(labels: Any, values: Any = None) -> tuple[NDArray[Any], list[int]]:
    """The table, and the axes in the order of its columns. In that of memory, no values move. With
    values it has a single axis, which spares work."""
    call = Call(labels)
    real_type(call.input)
    order = call.input._axes_in_memory
    given = _core.permute_dims(call.input, order)
    named = {}
    if values is not None:
        given = given.ravel("F")
        named["intensity"] = _core.permute_dims(call.take(values), order).ravel("F")
    regions = _core.Steps.make("regions", {name: f"@{name}" for name in named})
    table = regions.record(given, named, ["regions"], False)[0][1]
    return np.asarray(table), order


def _slices(starts: NDArray[Any], stops: NDArray[Any]) -> Any:
    """Equal ones are one object, since making them takes most of the time."""
    ends = int(stops.max(initial=0)) + 1
    kind = np.int64 if ends < 2**31 else object
    keys = starts.astype(int).astype(kind) * ends + stops.astype(int)
    keys, places = np.unique(keys, return_inverse=True)
    distinct = map(slice, (keys // ends).tolist(), (keys % ends).tolist())
    return np.fromiter(distinct, object, len(keys))[places].tolist()


def find_objects(input: ArrayLike, max_label: int = 0) -> list[tuple[slice, ...] | None]:
    """Gives the box round each label from 1 on as a tuple of slices, or None for one that is
    absent.

    >>> ndcl.ndimage.find_objects([1, 1, 0, 3])
    [(slice(0, 2, None),), None, (slice(3, 4, None),)]
    """
    table, order = _regions(input)
    count = max_label if max_label >= 1 else int(table[:, 0].max(initial=0))
    table = table[slice(*np.searchsorted(table[:, 0], [1, operator.index(count) + 1]))]
    # Last axes of length 1 have no columns.
    rank = table.shape[1] // 3 - 1
    sides = [
        _slices(table[:, 3 + rank + place], table[:, 3 + 2 * rank + place])
        if place < rank
        else [slice(0, 1)] * len(table)
        for place in map(order.index, range(len(order)))
    ]
    found: list[Any] = list(zip(*sides, strict=True)) if sides else [()] * len(table)
    if len(found) == count:
        return found
    boxes: list[tuple[slice, ...] | None] = [None] * count
    for own, box in zip(table[:, 0].astype(int).tolist(), found, strict=True):
        boxes[own - 1] = box
    return boxes


def _at_once(name: str, values: Any, **parameters: Any) -> NDArray[Any]:
    call = Call(values)
    return np.array(call.give(step(name, call.input, **parameters))[0])


def _suits_the_table(labels: Any, wanted: int) -> bool:
    """Whether it holds these labels, and cannot have very many rows that nobody wants."""
    if labels.dtype.kind == "f":
        return False
    if labels.size == 0 or labels.dtype.itemsize < 4:
        return True
    least, greatest = int(labels.min()), int(labels.max())
    is_short = greatest - least <= max(4 * wanted, labels.size // 32, 1000)
    return is_short and -_EXACT < least <= greatest < _EXACT


def _of_all(values: Any, column: int) -> NDArray[np.float64]:
    """What the table would have for a single region."""
    call = Call(values)
    real_type(call.input)
    if column == _COUNT:
        return np.asarray(float(values.size))
    is_exact = column in (_MIN, _MAX) or (column == _SUM and is_whole(values.dtype))
    x = call.input if is_exact else xp.astype(call.input, float)
    reduce: Any = {_MEAN: xp.mean, _MIN: xp.min, _MAX: xp.max, _SUM: xp.sum}[column]
    return np.asarray(call.give(reduce(x))[0], float)


def _as_labels(index: ArrayLike, dtype: DType) -> tuple[NDArray[Any], NDArray[np.bool]]:
    """Gives the numbers in that type, and which of them it holds."""
    given = np.arange(index.start, index.stop, index.step) if isinstance(index, range) else index
    numbers = np.asarray(given)
    if numbers.dtype.kind == "f" and not isinstance(given, np.ndarray):
        # NumPy rounds a list of large and small integers. Python's own numbers compare exactly.
        numbers = np.array(given.tolist() if isinstance(given, Array) else given, object)
    with np.errstate(invalid="ignore", over="ignore"):
        if dtype.kind in "iu":
            is_within = (np.iinfo(dtype).min <= numbers) & (numbers <= np.iinfo(dtype).max)
            own = np.where(is_within, numbers, 0).astype(dtype)
        else:
            own = numbers.astype(dtype)
        return own, np.asarray(own == numbers, bool)


def _places_in(known: NDArray[Any], labels: Array) -> Array:
    """Where each label lies among the sorted `known`, counting from 1, or else 0."""
    listed = xp.asarray(known)
    places = xp.searchsorted(listed, labels, "right")
    found: Array = xp.where(listed[places - 1] == labels, places, 0)
    return found


class _Labelled:
    """Values, and the regions of them that SciPy's `labels` and `index` choose."""

    def __init__(self, input: ArrayLike, labels: ArrayLike | None, index: ArrayLike | None) -> None:
        self.values, self.labels = nameless(input), nameless(True if labels is None else labels)
        if labels is None or index is None:
            self.labels, index = self.labels > 0, 1
        self.index, self.is_label = _as_labels(index, self.labels.dtype)
        if self.index.ndim == 0 and self.labels.dtype != bool:
            self.labels, self.index = self.labels == self.index, np.asarray(True)
        if self.labels.ndim == 0:
            self.labels = np.broadcast_to(self.labels, self.values.shape)
        elif self.labels.shape != self.values.shape:
            self.values, self.labels = np.broadcast_arrays(self.values, self.labels)
        self._is_all = labels is None and self.values.size > 0
        self.is_whole = is_whole(self.values.dtype)

    def numbered(self, call: Call) -> tuple[Array, NDArray[np.intp]]:
        """Gives the labels and the index with small numbers, and 0 for what the other lacks."""
        known, places = np.unique(self.index, return_inverse=True)
        numbers = np.where(self.is_label, places.reshape(self.index.shape) + 1, 0)
        labels = call.take(self.labels)
        return _places_in(known, labels) if known.size > 0 else xp.zeros_like(labels, int), numbers

    def measured(self, *columns: int, values: Any = None) -> list[NDArray[np.float64]]:
        """Those columns of the table for the index, with zeros for a label that is absent."""
        values = self.values if values is None else values
        labels, wanted, is_label = self.labels, self.index, self.is_label
        if self._is_all:
            return [_of_all(values, column) for column in columns]
        if not _suits_the_table(labels, wanted.size):
            call = Call(labels)
            labels, wanted = self.numbered(call)
        table = _regions(labels, values)[0]
        if (is_label & (wanted == 0)).any():
            # `regions` leaves the label 0 out.
            zeros = np.array(_regions(labels == 0, values)[0])
            zeros[:, 0] = 0
            table = np.insert(table, np.searchsorted(table[:, 0], 0), zeros, 0)
        if len(table) == 0:
            return [np.zeros(wanted.shape) for _ in columns]
        is_all = wanted.shape == (len(table),) and (table[:, 0] == wanted).all()
        if is_all and is_label.all():
            return [table[:, column].copy() for column in columns]
        rows = np.searchsorted(table[:-1, 0], wanted)
        is_found = is_label & (table[rows, 0] == wanted)
        return [np.where(is_found, table[rows, column], 0) for column in columns]

    def extreme(self, column: int) -> Any:
        """Whole numbers that are too large for the table are found half by half."""
        [found], dtype = self.measured(column), self.values.dtype
        if not self.is_whole or (np.abs(found) < _EXACT).all():
            return found.astype(dtype)[()]
        call = Call(self.labels)
        values, (labels, numbers) = call.take(self.values), self.numbered(call)
        highs = np.zeros(numbers.max() + 1, dtype)
        highs[numbers] = self.measured(column, values=values >> 32)[0]
        neutral = 0 if column == _MAX else 2**32 - 1
        lows = xp.where(values >> 32 == xp.asarray(highs)[labels], values & (2**32 - 1), neutral)
        return (highs[numbers] << 32 | self.measured(column, values=lows)[0].astype(dtype))[()]


def sum_labels(
    input: ArrayLike, labels: ArrayLike | None = None, index: ArrayLike | None = None
) -> Any:
    """Gives the sum of the values that have each label in `index`. Without `index`, it gives that
    of all whose label is positive, and without `labels` that of all.

    >>> ndcl.ndimage.sum_labels([1.0, 2, 3, 4], [1, 1, 2, 2], [1, 2])
    array([3., 7.])
    """
    chosen = _Labelled(input, labels, index)
    [sums] = chosen.measured(_SUM)
    if not chosen.is_whole or sums.ndim > 0:
        return sums[()]
    if abs(sums) >= _EXACT:
        sums = _at_once("reduce", chosen.values[chosen.labels == chosen.index], op="sum").reshape(
            ()
        )
    return sums.astype("u8" if chosen.values.dtype.kind == "u" else "i8")[()]


def sum(input: ArrayLike, labels: ArrayLike | None = None, index: ArrayLike | None = None) -> Any:
    """Gives what `sum_labels` does.

    >>> ndcl.ndimage.sum([1.0, 2, 3, 4], [1, 1, 2, 2], [1, 2])
    array([3., 7.])
    """
    return sum_labels(input, labels, index)


def mean(input: ArrayLike, labels: ArrayLike | None = None, index: ArrayLike | None = None) -> Any:
    """Gives the mean of each region that `sum_labels` would sum, or NaN if it is absent.

    >>> ndcl.ndimage.mean([1.0, 2, 3, 4], [1, 1, 2, 2], [1, 2])
    array([1.5, 3.5])
    """
    counts, means = _Labelled(input, labels, index).measured(_COUNT, _MEAN)
    return np.where(counts > 0, means, np.nan)[()]


def minimum(
    input: ArrayLike, labels: ArrayLike | None = None, index: ArrayLike | None = None
) -> Any:
    """Gives the least value of each region that `sum_labels` would sum, or 0 if it is absent.

    >>> ndcl.ndimage.minimum([1.0, 2, 3, 4], [1, 1, 2, 2], [1, 2])
    array([1., 3.])
    """
    return _Labelled(input, labels, index).extreme(_MIN)


def maximum(
    input: ArrayLike, labels: ArrayLike | None = None, index: ArrayLike | None = None
) -> Any:
    """Gives the greatest value of each region that `sum_labels` would sum, or 0 if it is absent.

    >>> ndcl.ndimage.maximum([1.0, 2, 3, 4], [1, 1, 2, 2], [1, 2])
    array([2., 4.])
    """
    return _Labelled(input, labels, index).extreme(_MAX)


def center_of_mass(
    input: ArrayLike, labels: ArrayLike | None = None, index: ArrayLike | None = None
) -> Any:
    """Gives the mean index, weighted by the values, of each region that `sum_labels` would sum.
    That is a tuple, or for several labels a list of them.

    >>> ndcl.ndimage.center_of_mass([1.0, 0, 0, 3])
    (np.float64(2.25),)
    """
    values = nameless(input)
    mass = sum_labels(values, labels, index)
    grids: tuple[Any, ...] = np.indices(values.shape, float, sparse=True)
    places = [sum_labels(values * grid, labels, index) / mass for grid in grids]
    return tuple(places) if np.ndim(mass) == 0 else list(zip(*places, strict=True))


def histogram(
    input: ArrayLike,
    min: float,
    max: float,
    bins: int,
    labels: ArrayLike | None = None,
    index: ArrayLike | None = None,
) -> Any:
    """Gives the counts in bins of equal width. With `index`, it gives an array of those for each
    label, with None for one that is absent.

    >>> ndcl.ndimage.histogram([1.0, 2, 2, 4], 0, 4, 2)
    array([1, 3])
    """
    if labels is None:
        return _at_once("histogram", input, bins=bins, min=float(min), max=float(max))
    if operator.index(bins) < 1 or not min <= max:
        raise ValueError("bins must be positive, and min at most max")
    chosen = _Labelled(input, labels, index)
    call = Call(chosen.values)
    real_type(call.input)
    own, numbers = chosen.numbered(call)
    # Each label has one more bin, for all values beyond the others.
    edges = np.linspace(float(min), float(max), bins + 1)
    edges[-1] = np.nextafter(edges[-1], np.inf)
    places = xp.searchsorted(edges, xp.astype(call.input, float), "right") % (bins + 1)
    length = (numbers.max(initial=0) + 1) * (bins + 1)
    keys = own * (bins + 1) + places
    counts = xp.bincount(keys.transpose(keys._axes_in_memory).ravel("F"), minlength=length)
    rows = np.asarray(counts).reshape(-1, bins + 1)[numbers.ravel()]
    if index is None:
        return rows[0, 1:]
    each = np.fromiter(rows[:, 1:], object, len(rows))
    each[(numbers.ravel() == 0) | ~rows.any(1)] = None
    return each.reshape(numbers.shape)[()]
