"""Keys under which work is remembered for its arguments."""

from collections.abc import Hashable
from typing import Any

import numpy as np

_INEXACT = (float, complex, np.inexact)


def exact(value: Any) -> tuple[type, Any, Hashable]:
    """1, 1.0 and True are equal, as are 0.0 and -0.0, and mean other things."""
    kind = type(value)
    if kind is tuple:
        return kind, value, tuple(map(exact, value))
    return kind, value, str(value) if isinstance(value, _INEXACT) else None
