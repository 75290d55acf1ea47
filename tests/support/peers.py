"""What SciPy and h5py make of the same files and filters."""

import h5py
import numpy as np
import scipy.io
import scipy.ndimage

INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
NUMBERS = [*INTEGERS, "float32", "float64", "complex64", "complex128"]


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


def random_values(shape, dtype, seed=1):
    """Over the whole range of an integer type, and from 0 to 1 otherwise."""
    random, dtype = np.random.default_rng(seed), np.dtype(dtype)
    if dtype.kind in "iu":
        limits = np.iinfo(dtype)
        return random.integers(limits.min, limits.max, shape, dtype.name).astype(dtype)
    values = random.random(shape)
    if dtype.kind == "c":
        values = values + 1j * random.random(shape)
    return np.asarray(values > 0.5 if dtype.kind == "b" else values, dtype)


def assert_same(result, expected):
    assert (result.shape, result.dtype.name) == (expected.shape, expected.dtype.name)
    assert np.array_equal(result, expected, equal_nan=True)
