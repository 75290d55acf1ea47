"""Loading and saving files, from Python and from C++, beside each format's usual library."""

import json
import statistics
import sys
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

import h5py
import mrcfile
import nibabel
import numpy as np
import scipy.io
import tifffile
from common import beside, milliseconds, output_of, print_table, random_array


@dataclass(frozen=True)
class Format:
    title: str
    extension: str
    peer: str
    load: Callable[[Path], Any]
    save: Callable[[Path, Any], object]
    # What `ndcl.save` needs to write the same file as the peer.
    options: Mapping[str, Any] = field(default_factory=dict)
    order: str = "C"
    dtype: str = "float32"
    side: int = 128
    # Of the largest array.
    share: int = 1


def load_hdf5(path: Path) -> Any:
    with h5py.File(path) as file:
        return file["data"][()]


def save_hdf5(path: Path, values: Any, **options: Any) -> None:
    with h5py.File(path, "w") as file:
        file.create_dataset("data", data=values, **options)


def load_nifti(path: Path) -> Any:
    return np.asanyarray(nibabel.Nifti1Image.from_filename(path).dataobj)


def save_nifti(path: Path, values: Any) -> None:
    nibabel.Nifti1Image(values, np.eye(4)).to_filename(path)


def formats() -> Iterator[Format]:
    mat = (
        lambda path: scipy.io.loadmat(path)["data"],
        lambda path, values: scipy.io.savemat(path, {"data": values}),
    )
    for dtype in ("float32", "complex64"):
        yield Format("MAT v5", ".mat", "SciPy", *mat, order="F", dtype=dtype)
    yield Format("MAT v5, from C order", ".mat", "SciPy", *mat)
    mat = (lambda path: load_hdf5(path).T, lambda path, values: save_hdf5(path, values.T))
    yield Format("MAT v7.3", ".mat", "h5py", *mat, {"mat_version": "7.3"}, "F")
    yield Format(".npy", ".npy", "NumPy", np.load, np.save)
    yield Format(".npy, Fortran order", ".npy", "NumPy", np.load, np.save, order="F")
    yield Format("HDF5", ".h5", "h5py", load_hdf5, save_hdf5)
    packed = partial(save_hdf5, compression="gzip", shuffle=True)
    small: dict[str, Any] = {"dtype": "uint16", "share": 16}
    yield Format("HDF5, gzip", ".h5", "h5py", load_hdf5, packed, {"compress": True}, **small)
    pages = {"axes": "zyx"}
    for side in (128, 2048):
        title = f"TIFF of {side}x{side}"
        yield Format(title, ".tif", "tifffile", tifffile.imread, tifffile.imwrite, pages, side=side)
    zipped, options = partial(tifffile.imwrite, compression="zlib"), pages | {"compress": True}
    yield Format("TIFF, deflated", ".tif", "tifffile", tifffile.imread, zipped, options, **small)
    yield Format("MRC", ".mrc", "mrcfile", mrcfile.read, mrcfile.write, pages)
    nifti = (lambda path: np.array(load_nifti(path)), save_nifti, {"spacing": [1, 1, 1]}, "F")
    yield Format(".nii", ".nii", "nibabel", *nifti)
    yield Format(".nii.gz", ".nii.gz", "nibabel", load_nifti, *nifti[1:], **small)


def seconds_of(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    kept = work()
    seconds = time.perf_counter() - start
    del kept
    return seconds


def row(ndcl: Any, programs: Path, scratch: Path, form: Format, size: int) -> list[str]:
    source, result = (scratch / f"{name}{form.extension}" for name in ("source", "result"))
    planes = max(1, size // form.share // np.dtype(form.dtype).itemsize // form.side**2)
    values = random_array((form.side, form.side, planes), form.dtype)
    values = values.T if form.order == "F" else values
    ndcl.save(source, values, **form.options)
    if not np.array_equal(form.load(source), values):
        sys.exit(f"{form.title}: ndcl and {form.peer} disagree")

    def saving(save: Callable[[], object]) -> float:
        seconds = seconds_of(save)
        result.unlink()
        return seconds

    def in_cpp() -> list[float]:
        choices = form.options.get("mat_version", "auto"), int("compress" in form.options)
        times = json.loads(output_of(programs / "ndcl_files", source, result, *choices))
        result.unlink()
        return [times["load"], times["save"]]

    # They take turns, so that they meet the same state of the page cache.
    rounds = [
        [
            seconds_of(lambda: np.asarray(ndcl.load(source))),
            saving(lambda: ndcl.save(result, values, **form.options)),
            *in_cpp(),
            seconds_of(lambda: form.load(source)),
            saving(lambda: form.save(result, values)),
        ]
        for _ in range(5)
    ]
    source.unlink()
    medians = [statistics.median(column) for column in zip(*rounds, strict=True)]
    cells = [form.title, f"{values.nbytes >> 20} MiB {form.dtype}", form.peer]
    for python, cpp, peer in (medians[::2], medians[1::2]):
        cells += [milliseconds(python), milliseconds(cpp), beside(peer, python)]
    return cells


def report(programs: Path, scratch: Path, size: int = 1 << 30) -> None:
    sys.path.insert(0, str(programs.parent / "python"))
    ndcl = import_module("ndcl")
    head = ["Format", "Array", "Peer", "Load", "From C++", "Peer's", "Save", "From C++", "Peer's"]
    print_table("Files", head, (row(ndcl, programs, scratch, form, size) for form in formats()))
