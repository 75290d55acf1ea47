"""The steps that follow scikit-image, beside it."""

import numpy as np
import pytest
import scipy.ndimage
import tifffile
from skimage import feature, morphology, restoration

RANDOM = np.random.default_rng(5)


def hills(shape, levels):
    smooth = scipy.ndimage.gaussian_filter(RANDOM.random(shape), 2.5)
    return np.round(levels * (smooth - smooth.min()) / np.ptp(smooth))


def eigenvalues(image, sigma):
    matrix = feature.hessian_matrix(image.astype(float), sigma, use_gaussian_derivatives=False)
    return np.moveaxis(feature.hessian_matrix_eigvals(matrix), 0, -1)


def assert_near(result, right):
    np.testing.assert_allclose(result, right, rtol=0, atol=3e-5 * abs(right).max())


@pytest.mark.parametrize("shape", [(37, 61), (21, 18, 45)])
def test_hessian(steps, shape):
    image = RANDOM.random(shape, "f4")
    for options in ([], ["--memory", "600k" if len(shape) == 3 else "30k"]):
        result = steps(image, "hessian sigma=0.7", *options)
        assert_near(result.reshape(*shape, -1), eigenvalues(image, 0.7))


def test_the_hessian_of_unequal_voxels(steps):
    x, y = np.meshgrid(np.arange(41.0), 2.5 * np.arange(31), indexing="ij")
    result = steps(3 * x * x - y * y, "hessian", "--axes", "x,y", "--spacing", "1,2.5")
    np.testing.assert_allclose(result[20, 15], [6, -2])


@pytest.mark.parametrize(
    ("shape", "dtype", "radius"),
    [((70, 153), "u1", 9), ((40, 133), "f4", 5.5), ((9, 900), "u2", 30), ((12, 17, 60), "f8", 4)],
)
def test_rolling_ball(steps, shape, dtype, radius):
    image = (hills(shape, 200) + RANDOM.integers(0, 50, shape)).astype(dtype)
    right = restoration.rolling_ball(image, radius=radius)
    for options in ([], ["--memory", image.nbytes * 3 // 2]):
        result = steps(image, f"rolling_ball radius={radius}", *options)
        assert result.dtype == dtype
        np.testing.assert_allclose(result, right, rtol=1e-6)


def test_a_nan_under_the_ball(steps):
    image = np.ones((20, 30), "f4")
    image[7, 9] = np.nan
    is_near = np.hypot(*(np.indices(image.shape).T - [7, 9]).T) <= 4
    assert np.array_equal(np.isnan(steps(image, "rolling_ball radius=4")), is_near)


@pytest.mark.parametrize(
    ("shape", "dtype"), [((90, 120), "u1"), ((30, 25, 40), "i2"), ((4000,), "f4")]
)
@pytest.mark.parametrize("footprint", ["box", "cross"])
def test_peaks_are_regional_maxima(steps, shape, dtype, footprint):
    image = hills(shape, 9).astype(dtype)
    right = morphology.local_maxima(image, connectivity=None if footprint == "box" else 1)
    for options in ([], ["--memory", 6 * image.size]):
        assert np.array_equal(steps(image, f"peaks footprint={footprint}", *options), right)


def test_peaks_keep_their_distance(steps):
    image = hills((90, 120), 30).astype("u1")
    right = morphology.local_maxima(image) & (image == scipy.ndimage.maximum_filter(image, 15))
    assert np.array_equal(steps(image, "peaks size=15"), right)
    assert steps(np.zeros((4, 5), "u1"), "peaks level=-1").all()


def test_propagate_in_slabs(steps):
    mask, seeds = hills((30, 25, 60), 9) > 4, RANDOM.random((30, 25, 60)) < 2e-4
    np.save("mask.npy", mask)
    right = scipy.ndimage.binary_propagation(seeds, mask=mask)
    assert np.array_equal(steps(seeds, "propagate mask=mask.npy", "--memory", "80k"), right)


def test_real_nuclei(steps, real_data):
    image = tifffile.imread(real_data / "microscopy/stardist/img2d.tif")[:200, :260]
    stack = tifffile.imread(real_data / "microscopy/stardist/img3d.tif")
    right = restoration.rolling_ball(image, radius=25)
    assert np.array_equal(steps(image, "rolling_ball radius=25"), right)
    for values in (image, stack):
        assert_near(steps(values, "hessian sigma=2"), eigenvalues(values, 2))
        assert np.array_equal(steps(values, "peaks"), morphology.local_maxima(values))
