"""Histograms, thresholds and regions beside NumPy, SciPy and scikit-image."""

import csv
from pathlib import Path

import numpy as np
import pytest
import scipy.ndimage
from skimage.filters import threshold_otsu as otsu
from skimage.segmentation import watershed

RANDOM = np.random.default_rng(6)
VALUES = RANDOM.gamma(2, 30, (70, 51, 9))


@pytest.mark.parametrize("dtype", ["f4", "u2"])
def test_histogram(steps, dtype):
    values = VALUES.astype(dtype)
    for words, arguments in {"": (256,), "bins=12 min=6 max=90": (12, (6, 90))}.items():
        counts, edges = steps(values, f"histogram {words}", save=["edges"])
        expected = np.histogram(values, *arguments)
        assert counts.tolist() == expected[0].tolist() and np.allclose(edges, expected[1])
    assert (steps(values, "histogram", "--memory", "40k") == np.histogram(values, 256)[0]).all()
    rows = steps(values, "histogram bins=5 axes=2,0")
    assert rows.shape == (1, 51, 5) and (rows[0, 7] == np.histogram(values[:, 7], 5)[0]).all()


@pytest.mark.parametrize("op", ["argmin", "argmax"])
def test_the_place_of_the_first_extreme(steps, op):
    tied, expected = (VALUES % 50).astype("u1"), getattr(np, op)
    assert steps(tied, f"reduce op={op}") == expected(tied.ravel("F"))
    assert steps(tied, f"reduce op={op}", "--memory", "20k") == expected(tied.ravel("F"))
    assert (steps(tied, f"reduce op={op} axes=1")[:, 0] == expected(tied, 1)).all()


def test_histogram_of_odd_values(steps):
    assert steps(np.float32([1, np.nan, 3, np.inf, 3]), "histogram bins=2").tolist() == [1, 2]
    assert steps(np.float32([4, 4]), "histogram bins=2").tolist() == [0, 2]
    assert steps(np.float32([np.nan, np.nan]), "histogram bins=2").tolist() == [0, 0]
    assert "in that order" in steps(VALUES, "histogram min=2 max=1", status=2)


@pytest.mark.parametrize("dtype", ["f4", "i2", "u4"])
def test_otsu(steps, dtype):
    values = np.tile(9 * VALUES - 200 * (dtype == "i2"), (6, 4, 1)).astype(dtype)
    mask, level = steps(values, "threshold level=otsu", save=["level"])
    assert np.isclose(level, otsu(values)) and (mask == (values > level)).all()
    assert (steps(values, "threshold level=otsu", "--memory", "1700k") == mask).all()
    _, levels = steps(values, "threshold level=otsu axes=0,1", save=["level"])
    assert np.allclose(levels.ravel(), [otsu(values[..., i]) for i in range(9)])
    assert not steps(0 * values + 3, "threshold level=otsu").any()


def test_otsu_leaves_out_nan(steps):
    values = np.float32([0, 0, np.nan, 9, 10, np.inf])
    assert steps(values, "threshold level=otsu").tolist() == [0, 0, 0, 1, 1, 1]
    assert not steps(values * np.nan, "threshold level=otsu").any()


def test_regions_in_physical_units(ndcl, steps):
    labels = RANDOM.integers(0, 4, (300, 7, 9)).repeat(2, 0) ** 3
    values = RANDOM.normal(size=labels.shape).astype("f4")
    geometry = ["--axes", "x,y,z", "--spacing", "0.5,2,3", "--save", "regions=r.csv"]
    for given, memory in ((labels, []), (labels.astype("f4"), ["--memory", "300k"])):
        assert (
            steps(given, "regions intensity=v.npy", *geometry, *memory, v=values) == given
        ).all()
        rows = list(csv.DictReader(Path("r.csv").read_text().splitlines()))
        assert [row["label"] for row in rows] == ["1", "8", "27"]
        for row in rows:
            inside = labels == int(row["label"])
            places, own = np.argwhere(inside), values[inside].astype(float)
            expected = [int(row["label"]), len(own), 3 * len(own), *places.mean(0) * [0.5, 2, 3]]
            expected += [*places.min(0), *places.max(0) + 1, own.mean(), own.min(), own.max()]
            expected += [own.sum()]
            assert np.allclose([float(one) for one in row.values()], expected, 1e-12, 1e-12)
    ndcl("run", "in.npy", "none.csv", "scale", "by=0", "regions", "use", "from=@regions")
    assert Path("none.csv").read_text().splitlines()[1:] == []
    assert "slice takes" in steps(labels, "regions intensity=v.npy", v=values[0], status=2)


def test_peaks(steps):
    values = scipy.ndimage.gaussian_filter(VALUES, 1).round()
    tops = values == scipy.ndimage.maximum_filter(values, 5, mode="nearest")
    assert (steps(values, "peaks size=5") == tops).all()
    assert (steps(values, "peaks size=5 level=80") == tops & (values > 80)).all()
    assert not steps(0 * values, "peaks").any()


def test_watershed_beside_scikit_image(steps):
    heights = scipy.ndimage.gaussian_filter(VALUES, 2).astype("f4")
    markers = scipy.ndimage.label(heights == scipy.ndimage.minimum_filter(heights, 9))[0]
    result = steps(heights, "watershed markers=m.npy", m=markers)
    assert np.mean(result != watershed(heights, markers)) < 1e-3


def test_the_extreme_of_a_large_drawn_footprint(steps):
    values, places = RANDOM.integers(1, 30000, (3, 70, 20), "i2"), RANDOM.random((9, 12)) < 0.7
    expected = scipy.ndimage.maximum_filter(values, footprint=places[None], mode="constant")
    assert (steps(values, "max footprint=f.npy axes=1,2 border=shrink", f=places) == expected).all()
