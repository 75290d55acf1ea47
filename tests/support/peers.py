"""What SciPy and h5py make of the same files and filters."""

import h5py
import numpy as np
import scipy.io
import scipy.ndimage


def from_hdf5(dataset):
    if dataset.attrs.get("MATLAB_empty"):
        return np.zeros(dataset[()].astype(int).ravel())
    values = dataset[()].T
    return values["real"] + 1j * values["imag"] if values.dtype.names else values


def read(path, name):
    if not h5py.is_hdf5(path):
        return scipy.io.loadmat(path, variable_names=[name])[name]
    with h5py.File(path) as file:
        return from_hdf5(file[name])


def shrinking_mean(values, size):
    values = values.astype(np.result_type(values, np.float64))
    total = scipy.ndimage.uniform_filter(values, size, mode="constant")
    return total / scipy.ndimage.uniform_filter(np.ones(values.shape), size, mode="constant")


def assert_close(result, expected, tolerance=1e-6):
    assert result.shape == expected.shape
    assert np.abs(result - expected).max() <= tolerance * np.abs(expected).max()
