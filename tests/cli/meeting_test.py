"""Arrays from different files meet by the names of their axes and by their place in the world."""

import mrcfile
import nibabel
import numpy as np
import pytest
import scipy.ndimage
import tifffile
from PIL import Image

VOLUME = np.random.default_rng(5).random((8, 8, 8), "f4")


def nifti(path, values, affine):
    nibabel.save(nibabel.Nifti1Image(values, affine), path)


@pytest.mark.parametrize("form", ["tif", "nii", "h5"])
def test_a_mask_in_another_format(ndcl, form):
    mrcfile.write("map.mrc", VOLUME, voxel_size=1.5)
    ndcl("run", "map.mrc", f"mask.{form}", "threshold", "level=0.5")
    ndcl("run", "map.mrc", "masked.mrc", "multiply", f"value=mask.{form}")
    assert np.array_equal(mrcfile.read("masked.mrc"), VOLUME * (VOLUME > 0.5))
    ndcl("convert", "map.mrc", f"map.{form}")
    ndcl("compare", "map.mrc", f"map.{form}")


def test_compare_and_show_follow_the_world(ndcl):
    turned = np.array([[0, -2, 0, 14], [2, 0, 0, 0], [0, 0, 2, 0], [0, 0, 0, 1.0]])
    labels = (VOLUME * 4).astype("u1")
    nifti("a.nii", labels, np.diag([2, 2, 2, 1]))
    nifti("same.nii", labels[::-1].transpose(1, 0, 2), turned)
    nifti("turned.nii", labels, turned)
    nifti("finer.nii", labels, np.eye(4))
    ndcl("compare", "same.nii", "a.nii")
    assert "elements" in ndcl("compare", "turned.nii", "a.nii", status=1).stdout
    assert "another grid" in ndcl("compare", "finer.nii", "a.nii", status=1).stdout
    for name in ("a", "same"):
        ndcl("show", "a.nii", f"{name}.png", "--labels", f"{name}.nii")
    assert np.array_equal(Image.open("a.png"), Image.open("same.png"))


def test_compare_minds_the_spacing(ndcl):
    for name, pixels in ("a", 1), ("b", 2):
        options = {"resolution": (pixels, pixels), "metadata": {"unit": "um"}}
        tifffile.imwrite(f"{name}.tif", VOLUME[0], imagej=True, **options)
    assert "2 times the other's" in ndcl("compare", "a.tif", "b.tif", status=1).stdout


def test_a_file_of_one_element_is_a_number(steps):
    level = np.float32([[0.5]])
    assert np.array_equal(steps(VOLUME, "threshold level=a.npy", a=level), VOLUME > 0.5)
    assert "takes no array" in steps(VOLUME, "threshold level=a.npy", a=VOLUME, status=2)
    assert "use the step expr" in steps(VOLUME, "threshold level=@in", status=2)


def test_a_large_picture_is_numbered_by_rows(ndcl):
    mask = np.random.default_rng(2).random((600, 500)) > 0.6
    tifffile.imwrite("mask.tif", mask.astype("u1"))
    done = ndcl("run", "mask.tif", "labels.npy", "--memory", "1M", "label")
    assert "slabs" in done.stderr
    assert np.array_equal(np.load("labels.npy"), scipy.ndimage.label(mask)[0])
