"""ndcl.ndimage beside SciPy's. `./dev scipy` runs SciPy's own tests on it too."""

import doctest
import inspect
import types

import ndcl
import nibabel
import numpy as np
import pytest
import scipy.ndimage
from ndcl import ndimage
from support.peers import assert_close, assert_same, random_values

IMAGE = random_values((12, 11), "float32")
BYTES = random_values((12, 11), "uint8")
# An integer result on a plateau shows the order of a sum.
BYTES[:, :8] = 100
BLOBS = scipy.ndimage.gaussian_filter(IMAGE, 0.8) > 0.47
WEIGHTS = random_values((3, 2), "float64")
FOOTPRINT = [[1, 0], [1, 1], [0, 1]]
FAR = [[1, 3e9, -1e10, np.inf, np.nan], [2, 2, 2, 2, 2]]
IDS = np.array([0, 2**59 + 1, 2**59 + 2, 2**63 + 5], "u8")
WIDE = IDS[BYTES % 4]
STACK = random_values((3, 2, 5, 4, 6), "float32")
SHEAR = np.diag([0.9, 0.5, 1, 0.8, 1.1])
SHEAR[3, 0] = 0.21

CALLS = [
    lambda nd: nd.uniform_filter(IMAGE, (3, 4), mode=("wrap", "constant"), cval=2, origin=(1, -2)),
    lambda nd: nd.uniform_filter(BYTES, 3),
    lambda nd: nd.uniform_filter1d(IMAGE[:, :1], 3, mode="constant"),
    lambda nd: nd.gaussian_filter(IMAGE, (1, 0.7), order=(0, 1)),
    lambda nd: nd.gaussian_filter(BYTES, 0.6),
    lambda nd: nd.gaussian_laplace(IMAGE, 1, mode="constant", cval=1),
    lambda nd: nd.gaussian_gradient_magnitude(IMAGE, 1),
    lambda nd: nd.correlate(BYTES, np.ones((3, 3)) / 9),
    lambda nd: nd.convolve(IMAGE + 1j, WEIGHTS * (1 + 2j), mode="constant", cval=1j, origin=(1, 0)),
    lambda nd: nd.convolve1d(BYTES, [1, -2], 0, np.int8),
    lambda nd: nd.sobel(BYTES),
    lambda nd: nd.laplace(IMAGE, axes=-1),
    lambda nd: nd.median_filter(IMAGE.astype(">f4"), footprint=FOOTPRINT),
    lambda nd: nd.percentile_filter(BYTES, -30, 3),
    lambda nd: nd.minimum_filter(BYTES, 3, output=np.float32, mode="constant", cval=-0.5),
    lambda nd: nd.grey_dilation(IMAGE, structure=WEIGHTS),
    lambda nd: nd.white_tophat(BYTES, footprint=FOOTPRINT),
    lambda nd: nd.binary_dilation(BLOBS, iterations=2, mask=IMAGE > 0.3),
    lambda nd: nd.binary_fill_holes(BLOBS),
    lambda nd: nd.binary_hit_or_miss(BLOBS, [[1, 1]], [[0, 0], [1, 0]]),
    lambda nd: nd.rotate(IMAGE, 25, cval=2),
    lambda nd: nd.rotate(IMAGE, 90, order=1),
    lambda nd: nd.zoom(BYTES, (1.7, 0.6)),
    lambda nd: nd.zoom(IMAGE, 1.3, order=1, mode="grid-constant", grid_mode=True),
    lambda nd: nd.shift(IMAGE, (0.3, -2), mode="nearest"),
    lambda nd: nd.affine_transform(BYTES, [[0.9, 0.13], [0, 1.21]], 0.3, (7, 9), order=0),
    lambda nd: nd.map_coordinates(IMAGE, 9 * WEIGHTS.T, mode="grid-wrap"),
    lambda nd: nd.label(BLOBS)[0],
    lambda nd: nd.label(np.asfortranarray(BLOBS), [[0, 0, 0], [1, 1, 1], [0, 0, 0]])[0],
    lambda nd: nd.distance_transform_edt(BLOBS, (2, 0.7)),
    lambda nd: nd.mean(IMAGE, BYTES % 5, [4, 0, 2]),
    lambda nd: nd.maximum(BYTES, BYTES % 5, [1, 7]),
    lambda nd: np.array(nd.center_of_mass(IMAGE, BLOBS)),
    lambda nd: np.array([[(s.start, s.stop) for s in box] for box in nd.find_objects(BYTES % 5)]),
    lambda nd: nd.affine_transform(IMAGE, [[1, 0], [-2.1, 1]], 0, (12, 40), order=1, cval=9),
    lambda nd: nd.map_coordinates(IMAGE, FAR, order=1, cval=-1),
    lambda nd: nd.map_coordinates(BYTES, FAR, cval=7),
    lambda nd: nd.map_coordinates(BYTES, np.array(FAR)[:, :3], order=1, mode="grid-wrap"),
    lambda nd: nd.map_coordinates(IMAGE, np.array(FAR)[:, :3], order=1, mode="nearest"),
    lambda nd: nd.sum_labels((BLOBS * np.uint8(255)).view(bool)),
    lambda nd: nd.sum_labels(BYTES, BYTES % 5, [3, 0, 9]),
    lambda nd: nd.sum_labels(WIDE, BLOBS, 1),
    lambda nd: nd.mean(IMAGE, WIDE, IDS),
    lambda nd: nd.maximum(WIDE, BLOBS),
    lambda nd: nd.histogram(BYTES, 0, 200, 7),
    lambda nd: nd.histogram(BYTES, 0, 200, 7, BYTES % 5, [2])[0],
    lambda nd: np.array(list(nd.histogram(IMAGE, 0.2, 0.9, 4, WIDE, IDS[::-1]))),
    lambda nd: np.array([one is None for one in nd.histogram(IMAGE, 2, 3, 2, BYTES % 5, [7, 1])]),
    lambda nd: nd.histogram(BYTES, 0, 100, 7, BLOBS),
    lambda nd: nd.sum_labels(IMAGE, BYTES * np.int32(999), [99900, 0, 5]),
    lambda nd: nd.sum_labels(BYTES, BYTES % 5, 0),
    lambda nd: nd.sum_labels(BYTES, BYTES % 5, 257),
    lambda nd: nd.minimum(WIDE + 2**60),
    lambda nd: nd.mean(BYTES),
    lambda nd: nd.sum_labels(IMAGE, BYTES % 5, [[1, 257], [-255, 1]]),
    lambda nd: nd.mean(IMAGE, BYTES % 5 / 2, [0.5, 0, 2]),
    lambda nd: nd.minimum(WIDE + BYTES, BYTES % 5, [4, 0, 1]),
    lambda nd: nd.maximum(WIDE.astype("i8") + BYTES, BYTES % 3, [2, 1]),
    lambda nd: nd.binary_propagation(IMAGE > 0.9, FOOTPRINT, BLOBS, origin=(1, -1)),
    lambda nd: nd.binary_propagation(IMAGE > 0.95, [[1, 1, 0], [0, 1, 0]], BLOBS),
    lambda nd: nd.binary_erosion(IMAGE < 0.95, np.ones((2, 4)), 0, BLOBS, border_value=1),
    lambda nd: nd.binary_erosion(np.ones((50, 40)), iterations=18),
    lambda nd: nd.binary_propagation(IMAGE > 0.9, mask=BLOBS, border_value=1),
    lambda nd: nd.binary_dilation(IMAGE > 0.9, iterations=40, mask=BLOBS),
    lambda nd: nd.label(BLOBS, np.zeros((3, 3)))[0],
    lambda nd: nd.label(np.ones(()))[0],
    lambda nd: nd.convolve(np.zeros((1, 0), "u1"), [[1, 1]]),
    lambda nd: nd.zoom(STACK, (1.4, 2, 0.8, 1.5, 1.3)),
    lambda nd: nd.shift(STACK, (0.3, 0, -1, 0.5, 1.25), cval=3),
    lambda nd: nd.rotate(STACK, 25, (4, 2), cval=2),
    lambda nd: nd.affine_transform(STACK, SHEAR, 0.3, cval=2),
]


class OnArrays:
    def __getattr__(self, name):
        function = getattr(ndimage, name)
        return lambda input, *rest, **named: function(ndcl.asarray(input), *rest, **named)


@pytest.mark.parametrize("ours", [ndimage, OnArrays()], ids=["numpy", "array"])
@pytest.mark.parametrize("call", CALLS)
def test_it_gives_what_scipy_does(call, ours):
    result, expected = call(ours), call(scipy.ndimage)
    assert ours is not ndimage or isinstance(result, np.ndarray | np.generic)
    result = np.asarray(result)
    assert result.dtype == expected.dtype
    if expected.dtype.kind in "biu":
        assert_same(result, expected)
    else:
        assert_close(result, expected, 2e-6)


@pytest.mark.parametrize("axes", ["channel,x", "y,x"])
@pytest.mark.parametrize(
    "call",
    [
        lambda nd, a: nd.gaussian_filter(a, 1),
        lambda nd, a: nd.laplace(a),
        lambda nd, a: nd.correlate(a, WEIGHTS),
        lambda nd, a: nd.median_filter(a, footprint=FOOTPRINT),
        lambda nd, a: nd.binary_fill_holes(a),
        lambda nd, a: nd.binary_erosion(a, iterations=-1, mask=BLOBS),
        lambda nd, a: nd.distance_transform_edt(a),
        lambda nd, a: nd.label(a)[0],
        lambda nd, a: nd.shift(a, (0.5, 1)),
    ],
)
def test_names_and_spacings_change_nothing_and_stay(call, axes):
    values = IMAGE * BLOBS
    named = ndcl.asarray(values, axes=axes, spacing=(3, 0.5))
    result = call(ndimage, named)
    assert np.allclose(result, call(scipy.ndimage, values), atol=1e-5)
    assert (result.axes, result.spacing) == (named.axes, named.spacing)


@pytest.mark.parametrize("grid_mode", [False, True])
def test_a_zoomed_image_stays_where_it_was(grid_mode):
    affine = np.array([[0, 2, 0, 5], [-3, 0, 0, 6], [0, 0, 4, 7], [0, 0, 0, 1.0]])
    # Each voxel holds its own x in the world.
    world = np.tensordot(affine[0, :3], np.indices((6, 8, 5)), 1) + affine[0, 3]
    nibabel.save(nibabel.Nifti1Image(world, affine), "world.nii")
    options = {"order": 1, "mode": "nearest", "grid_mode": grid_mode}
    zoomed = ndimage.zoom(ndcl.load("world.nii"), (2, 0.5, 1), **options)
    expected = np.tensordot(zoomed.affine[0, :3], np.indices(zoomed.shape), 1) + zoomed.affine[0, 3]
    assert np.allclose(zoomed, expected)
    assert np.allclose(zoomed.spacing, (1.5, 4, 4) if grid_mode else (15 / 11, 14 / 3, 4))


def test_the_signatures_are_scipys():
    def outline(function):
        parameters = inspect.signature(function).parameters.values()
        return [(one.name, one.kind, one.default) for one in parameters]

    for name in scipy.ndimage.__all__:
        if name in vars(ndimage):
            assert outline(getattr(ndimage, name)) == outline(getattr(scipy.ndimage, name)), name
        else:
            with pytest.raises(NotImplementedError, match=name):
                getattr(ndimage, name)(IMAGE)


def test_outputs():
    expected = scipy.ndimage.maximum_filter(IMAGE, 3)
    own = IMAGE.copy()
    assert ndimage.maximum_filter(own, 3, output=own) is own
    assert_same(own, expected)
    kept = ndimage.maximum_filter(ndcl.asarray(IMAGE, axes="y,x"), 3)
    assert kept.axes == ("y", "x")
    assert_same(np.asarray(kept), expected)


def test_an_array_as_output_is_filled():
    expected = scipy.ndimage.maximum_filter(IMAGE, 3)
    own, values = ndcl.asarray(IMAGE, axes="y,x"), IMAGE.copy()
    assert ndimage.maximum_filter(own, 3, output=own) is own
    assert_same(np.asarray(own), expected)
    assert ndimage.maximum_filter(values, 3, None, own) is own
    values[...] = 0
    assert own.axes == ("y", "x")
    assert_same(np.asarray(own), expected)
    assert ndimage.maximum_filter(ndcl.asarray(IMAGE), 3, output=values) is values
    assert_same(values, expected)

    labels, distances = ndcl.numpy.zeros(BLOBS.shape, np.int32), ndcl.numpy.zeros(BLOBS.shape)
    assert ndimage.label(BLOBS, output=labels) == scipy.ndimage.label(BLOBS)[1]
    assert_same(np.asarray(labels), scipy.ndimage.label(BLOBS)[0])
    assert ndimage.distance_transform_edt(BLOBS, distances=distances) is None
    assert_close(np.asarray(distances), scipy.ndimage.distance_transform_edt(BLOBS))
    with pytest.raises(RuntimeError, match="shape"):
        ndimage.maximum_filter(own[:1], 3, output=own)


def test_a_result_shares_nothing_with_its_input():
    for values in (IMAGE.copy(), ndcl.asarray(IMAGE)):
        result = ndimage.maximum_filter(values, 1)
        values[...] = 0
        assert_same(np.asarray(result), IMAGE)


def test_it_fuses_with_the_code_around_it():
    def work(nd, a):
        return nd.sobel(a * a + 1) > 0.3

    mask = work(ndimage, ndcl.asarray(IMAGE))
    assert len(ndcl.explain(mask).splitlines()) == 1
    assert_same(np.asarray(mask), work(scipy.ndimage, IMAGE))


def test_it_needs_no_values():
    @ndcl.compile
    def results(a):
        calls = [ndimage.laplace, ndimage.binary_fill_holes, ndimage.distance_transform_edt]
        return [
            *(call(a) for call in calls),
            *ndimage.label(a),
            ndimage.binary_dilation(a, iterations=20, mask=a < 0.5),
            ndimage.correlate(a, WEIGHTS, origin=(1, 0)),
            ndimage.grey_opening(a, footprint=FOOTPRINT),
            ndimage.map_coordinates(a, a[:2]),
            ndimage.rotate(a, 10),
        ]

    found = results(ndcl.asarray(IMAGE * BLOBS))
    assert all(isinstance(one, ndcl.Array) for one in found)
    assert found[4] == scipy.ndimage.label(BLOBS)[1]


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 1, 0), (1, 2, 0)])
def test_labels_and_boxes_do_not_depend_on_the_order_in_memory(order):
    stored = random_values((5, 6, 7), "float32") > 0.7
    mask = stored.transpose(order)
    expected, count = scipy.ndimage.label(mask)
    for given in (mask, ndcl.asarray(stored, axes="x,y,z").transpose(order)):
        labels, own_count = ndimage.label(given)
        assert type(own_count) is int and own_count == count
        assert_same(np.asarray(labels), expected)
    turned = expected.transpose(order)
    assert ndimage.find_objects(labels.transpose(order)) == scipy.ndimage.find_objects(turned)


def test_the_last_of_many_points_are_as_exact_as_the_first():
    points = 9 * random_values((2, 100_000), "float64")
    options = {"order": 1, "mode": "nearest"}
    expected = scipy.ndimage.map_coordinates(IMAGE, points, **options)
    assert_close(ndimage.map_coordinates(IMAGE, points, **options), expected, 2e-6)


@pytest.mark.parametrize("library", [ndcl, scipy])
def test_each_function_has_an_example_that_holds(library):
    names = {"ndcl": types.SimpleNamespace(ndimage=library.ndimage, asarray=ndcl.asarray)}
    shown = [getattr(ndimage, name) for name in scipy.ndimage.__all__ if name in vars(ndimage)]
    for one in [*shown, ndimage] if library is ndcl else shown:
        example = doctest.DocTestParser().get_doctest(one.__doc__, names, one.__name__, None, 0)
        failed, tried = doctest.DocTestRunner().run(example)
        assert tried > 0 and failed == 0


@pytest.mark.parametrize("dtype", ["i1", "i2", "i4", "i8", "u4", "f4"])
def test_regions_of_negative_and_extreme_values(dtype):
    random = np.random.default_rng(4)
    values = random.integers(-(2**40), 2**40, (13, 17)).astype(dtype)
    labels = random.integers(0, 4, values.shape)
    for name in ("sum_labels", "mean", "minimum", "maximum"):
        ours = getattr(ndimage, name)(values, labels, [1, 2, 3])
        theirs = getattr(scipy.ndimage, name)(values, labels, [1, 2, 3])
        np.testing.assert_allclose(ours, theirs, rtol=1e-12)
