"""Arrays whose axes have names."""

import ndcl
import numpy as np

METRES = {"m": 1, "mm": 1e-3, "um": 1e-6, "nm": 1e-9, "angstrom": 1e-10}


def named(values, axes, spacing=None):
    """`spacing` is by the name of the axis."""
    steps = spacing and [spacing.get(name) for name in axes.split(",")]
    return ndcl.asarray(np.asfortranarray(values), axes=axes, spacing=steps)


def shuffled(array, rng):
    """The same with its axes in another order, in either order in memory."""
    if not isinstance(array, ndcl.Array):
        return array
    order = np.arange(array.ndim)
    while (order == np.arange(array.ndim)).all():
        order = rng.permutation(array.ndim)
    values = np.asarray(np.asarray(array).transpose(order), order=rng.choice(["C", "F"]))
    steps = [array.spacing[axis] for axis in order]
    axes = [array.axes[axis] for axis in order]
    return ndcl.asarray(values, axes=axes, spacing=steps if any(steps) else None)


def by_name(array):
    """The values with their long axes in the order of their names, and their spacing in SI."""
    order = sorted(range(array.ndim), key=lambda axis: array.axes[axis])
    order.sort(key=lambda axis: array.shape[axis] == 1)
    spacing = {
        name: step * (1 if name == "time" else METRES[array.space_unit])
        for name, step, length in zip(array.axes, array.spacing, array.shape, strict=True)
        if step and length > 1 and name != "unknown"
    }
    return np.squeeze(np.asarray(array).transpose(order)), spacing
