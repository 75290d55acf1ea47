"""File formats, and how Python's libraries load and save them."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import scipy.io


@dataclass(frozen=True)
class Format:
    title: str
    extension: str
    peer: str
    load: Callable[[Path], Any]
    save: Callable[[Path, Any], None]
    mat_version: str = "auto"


def load_hdf5(path: Path) -> Any:
    with h5py.File(path) as file:
        values = file["data"][()]
    return (values.view("complex64") if values.dtype.names else values).T


def save_hdf5(path: Path, values: Any) -> None:
    with h5py.File(path, "w") as file:
        file["data"] = values.T


FORMATS = [
    Format(
        "MAT v5",
        ".mat",
        "SciPy",
        lambda path: scipy.io.loadmat(path)["data"],
        lambda path, values: scipy.io.savemat(path, {"data": values}),
    ),
    Format("MAT v7.3", ".mat", "h5py", load_hdf5, save_hdf5, "7.3"),
    Format(".npy", ".npy", "NumPy", np.load, np.save),
    Format(".npy, C order", ".npy", "NumPy", np.load, np.save),
]
