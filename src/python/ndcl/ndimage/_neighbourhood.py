"""The places that an order filter looks at, and its parts of a chain."""

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._arguments import (
    Axes,
    Ints,
    Modes,
    Window,
    for_each,
    is_sequence,
    listed_axes,
    on_all_axes,
    window_of,
)
from ._chain import MOST_TERMS, Chain, footprint_text, places_of


@dataclass(frozen=True)
class Neighbourhood:
    window: Window
    # None for all places.
    footprint: NDArray[np.bool] | None = None
    # What a maximum adds at each place, and a minimum subtracts.
    heights: NDArray[np.float64] | None = None

    @classmethod
    def of(
        cls,
        rank: int,
        size: Ints | None,
        footprint: ArrayLike | None,
        structure: ArrayLike | None,
        mode: Modes,
        cval: float,
        origin: Ints,
        axes: Axes,
        *,
        is_extreme: bool = True,
    ) -> "Neighbourhood":
        listed = listed_axes(axes, rank)
        if size is not None and footprint is not None:
            warnings.warn("ignoring size because footprint is set", UserWarning, stacklevel=4)
        if is_extreme and structure is None and footprint is not None and np.all(footprint):
            size, footprint = np.shape(footprint), None
        if footprint is None and structure is None:
            if size is None:
                raise RuntimeError("no footprint or filter size provided")
            sizes = [max(1, one) for one in for_each(size, len(listed))]
            return cls(Window.on(rank, listed, sizes, origin, mode, cval).checked())

        given = np.ones_like(structure, bool) if footprint is None else footprint
        places = on_all_axes(np.asarray(given, bool), rank, listed, "footprint")
        if not places.any():
            raise ValueError("All-zero footprint is not supported.")
        if is_sequence(mode) and (structure is not None or not places.all()):
            raise RuntimeError("A sequence of modes is not supported for non-separable footprints")
        window = window_of(places, listed, origin, mode, cval)
        if structure is None or not np.any(structure):
            return cls(window, None if places.all() else places)
        heights = on_all_axes(np.asarray(structure, float), rank, listed, "structure")
        if heights.shape != places.shape:
            raise RuntimeError("structure and footprint must have the same shape")
        return cls(window, places, heights)

    def count(self) -> int:
        return int(np.prod(self.window.sizes) if self.footprint is None else self.footprint.sum())

    def mirrored(self) -> "Neighbourhood":
        footprint = None if self.footprint is None else np.flip(self.footprint)
        heights = None if self.heights is None else np.flip(self.heights)
        return Neighbourhood(self.window.mirrored(), footprint, heights)

    def add_to(self, chain: Chain, step: str, **parameters: Any) -> None:
        """`step` is min, max or percentile."""
        if self.footprint is not None and self.heights is not None:
            _add_with_heights(chain, self.window, self.footprint, self.heights, step)
        elif self.window.filtered_axes():
            cval = self.window.cval.real
            if self.window.sees_cval() and not _holds(chain.dtype, cval):
                chain.cast(np.float64)
            if self.footprint is None:
                parameters["size"] = chain.per_axis(self.window.sizes, 1)
            else:
                parameters["footprint"] = footprint_text(self.footprint)
            with chain.windowed(self.window) as border:
                chain.add(step, **parameters, **border)
        chain.store()


def _holds(dtype: Any, value: float) -> bool:
    if dtype.kind in "fb":
        return dtype.kind == "f" or value in (0, 1)
    return value % 1 == 0 and np.iinfo(dtype).min <= value <= np.iinfo(dtype).max


def _add_with_heights(
    chain: Chain, window: Window, footprint: NDArray[Any], heights: NDArray[Any], step: str
) -> None:
    if footprint.sum() > MOST_TERMS:
        raise NotImplementedError(f"ndcl takes a structure of up to {MOST_TERMS} elements")
    terms = [f"{place}+w{i}" for i, place in enumerate(places_of(footprint))]
    code = "".join(f"r=f{step}(r,{term});" for term in terms[1:])
    chain.widen()
    sign = 1 if step == "max" else -1
    chain.add_code(window, f"real r={terms[0]};{code}return r;", sign * heights[footprint])
