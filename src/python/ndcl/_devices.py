"""The devices, and how a call names one."""

from typing import NamedTuple, SupportsIndex

from . import _core, _host


class Device(NamedTuple):
    """One of `devices()`.

    >>> ndcl.devices()[0].memory_bytes > 0
    True
    """

    name: str
    type: str
    vendor: str
    platform: str
    compute_units: int
    memory_bytes: int
    has_double: bool
    # In `devices()`.
    place: int


# A Device or its place, a type such as "gpu", or a part of a name. None is what NDCL_DEVICE names,
# or else the best that has the precision for the work.
Selector = Device | str | SupportsIndex | None


def devices() -> list[Device]:
    """Every OpenCL device, best first. A call's `device=` takes one, or its place in this list.

    >>> ndcl.asarray([1, 2], device=0).device == ndcl.devices()[0]
    True
    """
    return [Device(*fields, place) for place, fields in enumerate(_core.devices())]


def free_memory() -> None:
    """Gives back the plans and the memory that are kept for later calls.

    Arrays keep their values.

    >>> kept = ndcl.asarray([1, 2])
    >>> ndcl.free_memory()
    >>> print(kept)
    [1 2]
    """
    _host.free_spare_memory()
    _core.free_memory()


def text_of(selector: Selector) -> str:
    if isinstance(selector, Device):
        return str(selector.place)
    return "" if selector is None else str(selector)
