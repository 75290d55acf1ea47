"""Named axes go to their places in a file, and what is unknown stays so."""

from pathlib import Path

import h5py
import mrcfile
import nibabel
import numpy as np
import pytest
import scipy.io
import tifffile
from PIL import Image
from support.peers import assert_same, random_values

AFFINE = np.array([[0, -1.5, 2, 10], [2, 0, 0, -20], [0, 2, 1.5, 30], [0, 0, 0, 1]])
STRAIGHT = np.array([[2, 0, 0, 10], [0, 2.5, 0, -20], [0, 0, 3, 30], [0, 0, 0, 1]])


def from_hdf5(path):
    with h5py.File(path) as file:
        labels = [dimension.label for dimension in file["data"].dims]
        return file["data"][()].transpose([labels.index(name) for name in ("x", "y", "z", "time")])


def from_cfl(path):
    lengths = [int(n) for n in Path(path).with_suffix(".hdr").read_text().splitlines()[1].split()]
    return np.fromfile(path, "c8").reshape(lengths, order="F").squeeze().real


# Each gives x, y, z and time.
READERS = {
    "b.nii": lambda path: nibabel.load(path).get_fdata(),
    "b.nii.gz": lambda path: nibabel.load(path).get_fdata(),
    "b.tif": lambda path: tifffile.imread(path).T,
    "b.ome.tif --compress": lambda path: tifffile.imread(path).T,
    "b.mrc": lambda path: mrcfile.read(path).T,
    "b.map.gz": lambda path: mrcfile.read(path).T,
    "b.cfl": from_cfl,
    "b.h5": from_hdf5,
    "b.mat --mat-layout opencliper": lambda path: scipy.io.loadmat(path)["XData"].swapaxes(0, 1),
}


def write_series(values, affine=AFFINE, interval=2.5):
    image = nibabel.Nifti1Image(values, affine)
    image.header.set_xyzt_units("mm", "sec")
    image.header["pixdim"][4] = interval
    nibabel.save(image, "a.nii")


def by_name(info):
    spacing = zip(info["axes"], info.get("spacing", []), strict=False)
    return dict(spacing), info.get("origin"), info.get("directions")


@pytest.mark.parametrize("form", READERS)
def test_the_order_of_named_axes_changes_nothing(ndcl, listed, form):
    name, *options = form.split()
    values = random_values((23, 29, 17, 7), "float32")
    write_series(values, STRAIGHT if "mrc" in form or "map" in form else AFFINE)
    ndcl("convert", "a.nii", name, *options)
    assert np.array_equal(READERS[form](name), values)
    expected = by_name(listed(name)[-1])
    random = np.random.default_rng(list(form.encode()))
    for _ in range(2):
        permute = ["permute", "order=" + ",".join(map(str, random.permutation(4)))]
        ndcl("run", "a.nii", "permuted.h5", *permute)
        done = ndcl("run", "permuted.h5", name, *options, "--memory", "300K", "abs")
        assert "slabs" in done.stderr and np.array_equal(READERS[form](name), values)
        ndcl("run", "a.nii", name, *options, *permute)
        assert np.array_equal(READERS[form](name), values)
        assert by_name(listed(name)[-1]) == expected
    if ".nii" in name:
        assert np.allclose(nibabel.load(name).affine, AFFINE)
        assert nibabel.load(name).header.get_zooms() == (2, 2.5, 2.5, 2.5)


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 0, 1), (1, 0, 2), (2, 1, 0)])
def test_a_picture_has_its_rows_along_y(ndcl, order):
    values = random_values((4, 3, 3), "uint8")
    np.save("a.npy", values.transpose(order))
    names = np.array(["y", "x", "channel"])[list(order)]
    for name in ("b.png", "b.tif"):
        ndcl("convert", "a.npy", name, "--axes", ",".join(names))
        assert_same(np.asarray(Image.open(name)), values)


def test_slices_are_no_colours_and_a_cut_is_a_picture(ndcl):
    values = random_values((5, 6, 3), "uint8")
    np.save("a.npy", values)
    assert "one picture" in ndcl("convert", "a.npy", "b.png", "--axes", "y,x,z", status=1).stderr
    np.save("a.npy", values[:, :1])
    ndcl("convert", "a.npy", "b.png", "--axes", "x,y,z")
    assert_same(np.asarray(Image.open("b.png")), values[:, 0].T)


@pytest.mark.parametrize("name", ["b.nii", "b.tif", "b.ome.tif", "b.h5", "b.mrc"])
@pytest.mark.parametrize("dtype", ["float32", "int8"])
def test_a_missing_spacing_is_never_written(ndcl, listed, name, dtype):
    values = random_values((2, 3, 5, 6), dtype)
    about = {"axes": "TZYX", "PhysicalSizeX": 0.5, "PhysicalSizeY": 0.5}
    tifffile.imwrite("a.ome.tif", values, metadata=about)
    assert "0.5,0.5,unknown,unknown" in ndcl("info", "a.ome.tif").stdout
    ndcl("convert", "a.ome.tif", name)
    spacing = by_name(listed(name)[0])[0]
    assert spacing["x"] == spacing["y"] > 0 and spacing["z"] is spacing.get("time") is None
    np.save("a.npy", values)
    ndcl("convert", "a.npy", name, "--axes", "time,z,y,x")
    assert not any(listed(name)[0].get("spacing", []))


def test_nifti_without_units_or_a_repetition_time(ndcl, listed):
    image = nibabel.Nifti1Image(np.ones((3, 4, 5, 6), "f4"), STRAIGHT)
    image.header["pixdim"][4] = 0
    nibabel.save(image, "a.nii")
    (info,) = listed("a.nii")
    assert (info["spacing"], info["space_unit"]) == ([2, 2.5, 3, None], "mm")
    ndcl("convert", "a.nii", "b.nii")
    assert nibabel.load("b.nii").header["pixdim"][4] == 0


def test_a_spacing_keeps_its_kind_under_new_names(listed):
    write_series(np.ones((3, 4, 5, 6), "f4"))
    (info,) = listed("a.nii", "--axes", "y,x,time,z")
    assert (info["spacing"], info["space_unit"]) == ([2, 2.5, None, None], "mm")
    (info,) = listed("a.nii", "--axes", "z,x,y,time")
    assert info["spacing"] == [2, 2.5, 2.5, 2.5]
    assert np.allclose(np.transpose(info["directions"]) * 2.5, AFFINE[:3, [1, 2, 0]] * [1, 1, 1.25])


def test_a_short_spacing_invents_nothing(listed):
    np.save("a.npy", np.ones((4, 1, 5, 6)))
    (info,) = listed("a.npy", "--axes", "x,y,z,time", "--spacing", "2,3,4")
    assert info["spacing"] == [2, None, 3, 4]
    (info,) = listed("a.npy", "--axes", "x,y,z,time", "--spacing", "2,3")
    assert info["spacing"] == [2, 3]
