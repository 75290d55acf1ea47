"""Sums, masks and labels, which must stay exact at any width."""

import csv
import itertools
import math
from pathlib import Path

import nibabel as nib
import numpy as np
import pytest

RANDOM = np.random.default_rng(28)


def drawn(shape, dtype):
    if dtype == "bool":
        return RANDOM.random(shape) < 0.5
    return RANDOM.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype)


def table_in(path):
    rows = list(csv.DictReader(Path(path).read_text().splitlines()))
    return {name: [float(row[name]) for row in rows] for name in rows[0]}


@pytest.mark.parametrize("dtype", ["bool", "uint16", "int32", "uint64"])
def test_a_sum_is_numpys(steps, dtype):
    values = drawn((301, 50, 21), dtype)
    expected = values.sum((0, 2), keepdims=True)
    for memory in ([], ["--memory", "200k"]):
        result = steps(values, "reduce op=sum axes=0,2", *memory)
        assert result.dtype == expected.dtype
        assert np.array_equal(result.ravel(), expected.ravel())


def test_the_sum_of_a_real_scan(ndcl, real_data):
    scans = (nib.load(path) for path in sorted(real_data.glob("volumes/**/*.nii*")))
    scan = next(one for one in scans if np.asarray(one.dataobj).dtype.kind in "iu")
    ndcl("run", scan.get_filename(), "sum.npy", "reduce", "op=sum")
    assert np.load("sum.npy").item() == np.asarray(scan.dataobj).sum()


def test_a_file_may_have_any_byte_for_true(ndcl, steps):
    mask = drawn((40, 30, 50), "bool")
    odd = (mask * RANDOM.integers(1, 256, mask.shape, "u1")).view(bool)
    for memory in ([], ["--memory", "100k"]):
        assert np.array_equal(steps(odd, "cast to=uint8", *memory), mask)
    ndcl("convert", "in.npy", "mask.nii")
    assert np.array_equal(nib.load("mask.nii").dataobj, mask)


@pytest.mark.parametrize(("dtype", "first"), [("u4", 2**32 - 9), ("u8", 2**63), ("f8", 2.0**40)])
def test_a_watershed_keeps_wide_markers_and_fine_levels(steps, dtype, first):
    ranks = RANDOM.permutation(40 * 30 * 20).reshape(40, 30, 20)
    seeds = np.where(RANDOM.random(ranks.shape) < 0.002, RANDOM.integers(1, 8, ranks.shape), 0)
    narrow = steps(ranks.astype("f4"), "watershed markers=m.npy", m=seeds.astype("i4"))
    wide = seeds.astype(dtype) + (seeds > 0) * np.array(first, dtype)
    for memory in ([], ["--memory", "700k"]):
        result = steps(1 + 1e-13 * ranks, "watershed markers=m.npy", *memory, m=wide)
        assert result.dtype == dtype
        assert np.array_equal(result - np.array(first, dtype), narrow)


def test_regions_of_wide_labels_and_values(steps):
    ids = np.array([2**40, 2**40 + 1, 2**63], "u8")
    labels, values = RANDOM.choice(ids, (700, 9)), drawn((700, 9), "int64") >> 22
    steps(labels, "regions intensity=v.npy", "--save", "regions=r.csv", v=values)
    table = table_in("r.csv")
    assert table["label"] == ids.tolist()
    assert table["sum"] == [values[labels == one].sum() for one in ids]
    assert table["min"] == [values[labels == one].min() for one in ids]
    refusal = steps(labels + 1, "regions use from=@regions", status=1)
    assert f"cannot hold the label {2**63 + 1}" in refusal


def test_regions_sum_without_rounding_whole_and_in_slabs(steps):
    random = np.random.default_rng(3)
    labels = random.integers(-5, 2000, (40, 30, 40), "i4")
    # Later slabs need more digits, up to the ends of float64.
    exponents = random.uniform(-1, 1, labels.shape) * np.linspace(0, 1020, 40)
    values = random.standard_normal(labels.shape) * 2.0**exponents
    values[0, 0, :4], labels[0, 0, :4] = [np.inf, -np.inf, np.inf, np.nan], [1, 2, 2, 3]
    finite = [one for one in np.unique(labels) if not 0 <= one <= 3]
    sums = [math.fsum(values[labels == one]) for one in finite]
    for memory in ([], ["--memory", "100K"]):
        steps(labels, "regions intensity=v.npy", "--save", "regions=r.npy", *memory, v=values)
        table = np.load("r.npy")
        assert np.array_equal(table[:, -1], [*sums[:5], np.inf, np.nan, np.nan, *sums[5:]], True)


def test_regions_do_not_depend_on_the_order_of_axes(steps):
    labels, spacing = RANDOM.integers(0, 4, (6, 5, 1)), np.array([0.5, 2, 3])
    tables = []
    for order in map(list, itertools.permutations(range(3))):
        axes, lengths = (",".join(map(str, one[order])) for one in (np.array([*"xyz"]), spacing))
        geometry = ("--axes", axes, "--spacing", lengths)
        steps(labels.transpose(order), "regions", *geometry, "--save", "regions=r.csv")
        tables.append(table_in("r.csv"))
    assert tables == [tables[0]] * 6
    assert tables[0]["centroid_y"][0] == pytest.approx(2 * np.argwhere(labels == 1)[:, 1].mean())


def test_a_size_needs_every_spacing(steps):
    labels = RANDOM.integers(0, 3, (6, 5, 4))
    steps(labels, "regions", "--axes", "x,y,z", "--spacing", "2,2", "--save", "regions=r.csv")
    assert np.isnan(table_in("r.csv")["size"]).all()
