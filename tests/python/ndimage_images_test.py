"""ndcl.ndimage beside SciPy on images that fill whole vectors and tiles, and in repeated calls."""

import numpy as np
import pytest
import scipy.ndimage
from ndcl import ndimage
from support.peers import assert_close, assert_same, random_values

MODES = ("reflect", "mirror", "nearest", "wrap", "constant")


def picture(shape, dtype):
    """Noise, with a plateau and a ramp, on which sums lie next to whole numbers."""
    values = random_values(shape, dtype)
    values[:40, :90] = 100
    values[40:70, :120] = np.arange(120).reshape(-1, *[1] * (len(shape) - 2))
    return values


@pytest.mark.parametrize("dtype", ["uint8", "uint16", "int16"])
def test_a_gaussian_of_integers_is_scipys_to_the_bit(dtype):
    image = picture((170, 601), dtype)
    for sigma, mode in zip((0.7, 2, 3.1, 11, 60), MODES, strict=True):
        expected = scipy.ndimage.gaussian_filter(image, sigma, mode=mode, cval=7)
        assert_same(ndimage.gaussian_filter(image, sigma, mode=mode, cval=7), expected)
    colours = np.asfortranarray(picture((71, 130, 3), dtype).T)
    assert_same(ndimage.gaussian_filter(colours, 1.5), scipy.ndimage.gaussian_filter(colours, 1.5))


@pytest.mark.parametrize(
    "call",
    [
        lambda nd, a: nd.sobel(a),
        lambda nd, a: nd.gaussian_filter(a, 1.2, order=(0, 1), output=np.int8),
        lambda nd, a: nd.correlate1d(
            a, [0.1, 0.7, -0.3, 0.5], origin=-2, mode="constant", cval=0.3
        ),
        lambda nd, a: nd.gaussian_filter1d(a * 1e6, 2, output=np.int64),
        lambda nd, a: nd.uniform_filter(a, (30, 45), mode="constant", cval=3),
        lambda nd, a: nd.uniform_filter(a.view("i2"), (31, 33)),
        lambda nd, a: nd.rotate(a, 17, order=1, cval=9),
        lambda nd, a: nd.rotate(a.view("i2"), 100, order=1, mode="mirror"),
        lambda nd, a: nd.rotate(a, 90, order=0),
    ],
)
def test_other_integer_results_are_too(call):
    image = picture((90, 300), "uint8")
    assert_same(call(ndimage, image), call(scipy.ndimage, image))


def test_points_within_an_image_are_found_as_those_on_its_edge():
    image, volume = random_values((50, 290), "float32"), random_values((6, 7, 30), "float32")
    points = np.indices(image.shape) + 4 * random_values((2, *image.shape), "float64") - 2
    for call in (
        lambda nd: nd.rotate(image, 8, cval=2),
        lambda nd: nd.map_coordinates(image, points, order=1),
        lambda nd: nd.zoom(volume, 1.4, mode="nearest"),
    ):
        assert_close(call(ndimage), call(scipy.ndimage), 1e-4)
    image[20, 100] = np.nan
    assert np.isnan(ndimage.shift(image, (2, 3), order=1)).sum() == 1


def test_a_repeated_call_sees_its_own_arguments():
    image, weights = random_values((12, 11), "float32"), np.ones(3)
    for weights[0], output in ((1, None), (2, None), (2, np.empty((12, 11))), (2, None)):
        result = ndimage.correlate1d(image, weights, output=output)
        expected = scipy.ndimage.correlate1d(image, weights, output=getattr(output, "dtype", None))
        assert result.dtype == expected.dtype
        assert_close(result, expected)
        image += 1


def test_a_repeated_call_warns_again():
    for _ in range(2):
        with pytest.warns(UserWarning, match="ignoring size"):
            ndimage.maximum_filter(np.ones((3, 3)), 2, np.ones((2, 2)))
