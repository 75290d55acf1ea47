"""Every numeric and logical array in a MAT file by its path, as SciPy or h5py reads it."""

import warnings

import h5py
import numpy as np
import scipy.io
import scipy.sparse
from support.peers import from_hdf5

NUMERIC = {"double", "single", "logical", "canonical empty"} | {
    f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)
}


def element_of(path, index, count):
    return path if count == 1 else f"{path}({index + 1})"


def walk_scipy(path, value):
    if scipy.sparse.issparse(value):
        yield path, value.toarray()
    elif type(value) is not np.ndarray:
        return
    elif value.dtype.names:
        for index, element in enumerate(value.ravel("F")):
            for field in value.dtype.names:
                yield from walk_scipy(
                    f"{element_of(path, index, value.size)}.{field}", element[field]
                )
    elif value.dtype == object:
        for index, cell in enumerate(value.ravel("F")):
            yield from walk_scipy(f"{path}{{{index + 1}}}", cell)
    elif value.dtype.kind in "biufc":
        yield path, value


def class_of(node):
    return bytes(node.attrs.get("MATLAB_class", b"")).decode()


def dense(group):
    starts = group["jc"][()]
    shape = (int(group.attrs["MATLAB_sparse"]), len(starts) - 1)
    if "data" not in group:
        return np.zeros(shape)
    return scipy.sparse.csc_array(
        (from_hdf5(group["data"]), group["ir"][()], starts), shape
    ).toarray()


def walk_hdf5(path, node):
    if class_of(node) in NUMERIC:
        yield path, dense(node) if isinstance(node, h5py.Group) else from_hdf5(node)
    elif node.attrs.get("MATLAB_empty"):
        return
    elif class_of(node) == "cell":
        for index, reference in enumerate(node[()].ravel()):
            yield from walk_hdf5(f"{path}{{{index + 1}}}", node.file[reference])
    elif class_of(node) == "struct":
        for field, member in node.items():
            values = [member] if class_of(member) else [node.file[r] for r in member[()].ravel()]
            for index, value in enumerate(values):
                yield from walk_hdf5(f"{element_of(path, index, len(values))}.{field}", value)


def arrays_in(path):
    found = {}
    if h5py.is_hdf5(path):
        with h5py.File(path) as file:
            for name in [name for name in file if not name.startswith("#")]:
                found.update(walk_hdf5(name, file[name]))
        return found
    with warnings.catch_warnings(action="ignore"):
        variables = scipy.io.loadmat(path, chars_as_strings=False)
    for name in [name for name in variables if not name.startswith("__")]:
        found.update(walk_scipy(name, variables[name]))
    return found
