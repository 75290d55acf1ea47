"""Grey-scale morphology."""

from collections.abc import Callable
from typing import Any

from numpy.typing import ArrayLike

from ._arguments import Axes, Ints, Modes, Output
from ._chain import Chain
from ._neighbourhood import Neighbourhood

__all__ = [
    "black_tophat",
    "grey_closing",
    "grey_dilation",
    "grey_erosion",
    "grey_opening",
    "morphological_gradient",
    "morphological_laplace",
    "white_tophat",
]

_Work = Callable[[Chain, Neighbourhood], None]


def _erode(chain: Chain, places: Neighbourhood) -> None:
    places.add_to(chain, "min")


def _dilate(chain: Chain, places: Neighbourhood) -> None:
    places.mirrored().add_to(chain, "max")


def _then(chain: Chain, places: Neighbourhood, first: _Work, second: _Work) -> None:
    with chain.storing_as_input():
        first(chain, places)
    second(chain, places)


def _open(chain: Chain, places: Neighbourhood) -> None:
    _then(chain, places, _erode, _dilate)


def _close(chain: Chain, places: Neighbourhood) -> None:
    _then(chain, places, _dilate, _erode)


def _with_both(chain: Chain, places: Neighbourhood, code: str, **operands: str) -> None:
    _dilate(chain, places)
    high = chain.keep()
    chain.use("@in")
    _erode(chain, places)
    chain.combine(code, high=high, **operands)


def _gradient(chain: Chain, places: Neighbourhood) -> None:
    _with_both(chain, places, "high - x")


def _laplace(chain: Chain, places: Neighbourhood) -> None:
    _with_both(chain, places, "high + x - own - own", own="@in")


def _white_tophat(chain: Chain, places: Neighbourhood) -> None:
    _open(chain, places)
    chain.combine("own - x", own="@in")


def _black_tophat(chain: Chain, places: Neighbourhood) -> None:
    _close(chain, places)
    chain.combine("x - own", own="@in")


def _function(name: str, work: _Work, summary: str) -> Callable[..., Any]:
    """They all have one signature."""

    def function(
        input: ArrayLike,
        size: Ints | None = None,
        footprint: ArrayLike | None = None,
        structure: ArrayLike | None = None,
        output: Output = None,
        mode: Modes = "reflect",
        cval: float = 0.0,
        origin: Ints = 0,
        *,
        axes: Axes = None,
    ) -> Any:
        if size is None and footprint is None and structure is None:
            raise ValueError("size, footprint, or structure must be specified")
        chain = Chain(input, output).require_real()
        work(
            chain,
            Neighbourhood.of(chain.rank, size, footprint, structure, mode, cval, origin, axes),
        )
        return chain.run()

    function.__name__ = function.__qualname__ = name
    function.__doc__ = summary
    return function


grey_erosion = _function("grey_erosion", _erode, "The least value of a window, less the structure.")
grey_dilation = _function(
    "grey_dilation", _dilate, "The greatest value of a mirrored window, plus the structure."
)
grey_opening = _function("grey_opening", _open, "An erosion and then a dilation.")
grey_closing = _function("grey_closing", _close, "A dilation and then an erosion.")
morphological_gradient = _function(
    "morphological_gradient", _gradient, "The dilation less the erosion."
)
morphological_laplace = _function(
    "morphological_laplace", _laplace, "The dilation plus the erosion, less twice the input."
)
white_tophat = _function("white_tophat", _white_tophat, "The input less its opening.")
black_tophat = _function("black_tophat", _black_tophat, "The closing less the input.")
