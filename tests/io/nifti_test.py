import nibabel
import numpy as np
import pytest
from support.peers import NUMBERS, assert_close, assert_same, random_values, shrinking_mean

OBLIQUE = np.array([[0, -1.2, 2.4, 10], [2, 0, 0, -20], [0, 0.9, 3.2, 30], [0, 0, 0, 1]])


def test_real_files_and_their_geometry_survive_a_filter(ndcl, loaded, real_data):
    paths = sorted((real_data / "volumes").rglob("*.nii*"))
    assert len(paths) == 7
    for path in paths:
        image = nibabel.load(path)
        assert_close(loaded(path), image.get_fdata(), 1e-7)
        ndcl("run", path, "out.nii.gz", "mean")
        result = nibabel.load("out.nii.gz")
        assert_close(result.get_fdata(), shrinking_mean(image.get_fdata(), 3))
        assert np.allclose(result.affine, image.affine, atol=1e-5)
        assert np.allclose(result.get_qform(), image.affine, atol=1e-3)
        assert np.allclose(result.header.get_zooms(), image.header.get_zooms())
        assert result.header.get_xyzt_units() == image.header.get_xyzt_units()
        assert result.header["sform_code"] == image.header["sform_code"]


@pytest.mark.parametrize("order", ["<", ">"])
@pytest.mark.parametrize("kind", [nibabel.Nifti1Image, nibabel.Nifti2Image])
def test_every_type_goes_both_ways(ndcl, kind, order):
    for dtype in NUMBERS:
        values = random_values((3, 4, 5, 2), dtype)
        kind(values, OBLIQUE, kind.header_class(endianness=order), dtype=dtype).to_filename("a.nii")
        ndcl("convert", "a.nii", "b.nii")
        assert_same(np.asarray(nibabel.load("b.nii").dataobj), values)


def test_a_qform_alone_gives_the_orientation(ndcl):
    image = nibabel.Nifti1Image(np.ones((3, 4, 5), np.float32), None)
    image.set_qform(OBLIQUE, "scanner")
    image.to_filename("a.nii")
    ndcl("convert", "a.nii", "b.nii")
    assert np.allclose(nibabel.load("b.nii").affine, OBLIQUE, atol=1e-5)


@pytest.mark.parametrize(
    "steps",
    [
        "crop start=1,2,3,0 shape=4,3,2,0",
        "flip axes=0,2",
        "permute order=2,0,1,3",
        "permute order=3,1,2,0",
        "resize shape=3,4,5,3",
        "flip axes=1 permute order=1,0,2,3 resize by=0.5,1,1,1 crop start=1,1,0,0",
    ],
)
def test_each_voxel_keeps_its_place_in_the_world(ndcl, steps):
    def places(affine, shape):
        return nibabel.affines.apply_affine(affine, np.moveaxis(np.indices(shape[:3]), 0, -1))

    image = nibabel.Nifti1Image(places(OBLIQUE, (6, 8, 10)), OBLIQUE)
    image.header.set_xyzt_units("micron", "msec")
    image.to_filename("a.nii")
    ndcl("run", "a.nii", "b.nii", steps)
    result = nibabel.load("b.nii")
    assert np.allclose(result.get_fdata(), places(result.affine, result.shape), atol=1e-4)
    assert np.allclose(result.header.get_zooms()[:3], nibabel.affines.voxel_sizes(result.affine))
    assert result.header.get_xyzt_units() == ("micron", "msec")
