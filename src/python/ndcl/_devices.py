"""The devices, and how a call names one."""

from typing import NamedTuple

from . import _core

# A type such as "gpu", a place in `devices()`, or a part of a name. None is what NDCL_DEVICE names,
# or else the best that has the precision for the work.
Selector = str | int | None


class Device(NamedTuple):
    name: str
    type: str
    vendor: str
    platform: str
    compute_units: int
    memory_bytes: int
    has_double: bool


def devices() -> list[Device]:
    """Every OpenCL device, best first. A call's `device=` takes a place in this list."""
    return [Device(*fields) for fields in _core.devices()]


def free_memory() -> None:
    """Gives back the plans and the device memory that are kept for later calls."""
    _core.free_memory()


def text_of(selector: Selector) -> str:
    return "" if selector is None else str(selector)
