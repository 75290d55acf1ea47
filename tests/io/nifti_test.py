import nibabel
import numpy as np
import pytest
import scipy.ndimage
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
        "resize shape=3,4,5,3 antialias=false",
        "flip axes=1 permute order=1,0,2,3 resize by=0.5,1,1,1 antialias=false crop start=1,1,0,0",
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


SCANNER = np.array([[-2.0, 0, 0, 90], [0, 2, 0, -120], [0, 0, 3, -70], [0, 0, 0, 1]])
TEMPLATE = np.array([[-2.2, 0.3, 0, 80], [0, 1.9, 0.2, -110], [0, 0, 3.3, -60], [0, 0, 0, 1]])


@pytest.mark.parametrize("codes", [(1, 4), (1, 0), (0, 2), (0, 0)])
@pytest.mark.parametrize("steps", ["mean", "crop start=1,2,0 flip axes=2 permute order=2,0,1"])
def test_both_forms_stay_true_with_their_codes(ndcl, codes, steps):
    image = nibabel.Nifti1Image(random_values((6, 7, 8), "float32"), None)
    image.set_qform(SCANNER, codes[0])
    image.set_sform(TEMPLATE, codes[1])
    nibabel.save(image, "a.nii")
    ndcl("run", "a.nii", "b.nii", *steps.split())
    header = nibabel.load("b.nii").header
    assert (header["qform_code"], header["sform_code"]) == codes
    moved = [[1, 0, 0, 1], [0, 1, 0, 2], [0, 0, -1, 7], [0, 0, 0, 1]]
    to_old = np.eye(4) if steps == "mean" else np.array(moved)
    assert not codes[0] or np.allclose(header.get_qform(), SCANNER @ to_old, atol=1e-4)
    assert not codes[1] or np.allclose(header.get_sform(), TEMPLATE @ to_old, atol=1e-4)


@pytest.mark.parametrize(
    ("steps", "timing"),
    [
        ("gaussian sigma=1 axes=space", [0, 1, 2, 3, 4]),
        ("crop start=1,0,0,2 permute order=2,1,0,3", [0, 1, 2, 3, 4]),
        ("flip axes=z", [4, 3, 2, 1, 0]),
        ("crop axes=z shape=4", None),
        ("reduce op=mean axes=time", None),
    ],
)
def test_slice_timing_lasts_while_it_is_true(ndcl, steps, timing):
    image = nibabel.Nifti1Image(random_values((6, 7, 5, 4), "float32"), SCANNER)
    header = image.header
    header.set_dim_info(0, 1, 2)
    header.set_slice_times([0, 1, 2, 3, 4])
    header["descrip"], header["toffset"] = b"TE=30", 7
    header.extensions.append(nibabel.nifti1.Nifti1Extension("comment", b"kept"))
    nibabel.save(image, "a.nii.gz")
    ndcl("run", "a.nii.gz", "b.nii.gz", *steps.split())
    header = nibabel.load("b.nii.gz").header
    assert header["descrip"] == b"TE=30" and header.extensions[0].get_content() == b"kept"
    assert header.get_dim_info() == (0, 1, 2)
    assert header["toffset"] == (9 if "permute" in steps else 7)
    assert (list(header.get_slice_times()) if header["slice_code"] else None) == timing
    assert len(header.get_data_shape()) == (3 if "reduce" in steps else 4)


@pytest.mark.parametrize(
    ("intent", "shape", "steps", "lasts"),
    [
        (("vector", (), "field"), (4, 5, 6, 1, 3), "mean axes=space", True),
        (("vector", (), "field"), (4, 5, 6, 1, 3), "reduce op=rss axes=4", False),
        (("t test", (12,), ""), (4, 5, 6, 1), "crop start=1", True),
        (("t test", (12,), ""), (4, 5, 6), "fft", False),
        (("label", (), ""), (4, 5, 6), "median", True),
        (("label", (), ""), (4, 5, 6), "mean", False),
    ],
)
def test_an_intent_lasts_while_it_can_be_true(ndcl, intent, shape, steps, lasts):
    image = nibabel.Nifti1Image(random_values(shape, "int16"), SCANNER)
    image.header.set_intent(*intent)
    nibabel.save(image, "a.nii")
    ndcl("run", "a.nii", "b.nii", *steps.split())
    result = nibabel.load("b.nii")
    assert result.header.get_intent() == (intent if lasts else ("none", (), ""))
    assert not lasts or len(result.shape) == len(shape)


@pytest.mark.parametrize("kind", [nibabel.Nifti1Pair, nibabel.Nifti2Pair, nibabel.AnalyzeImage])
@pytest.mark.parametrize("ending", ["", ".gz"])
def test_a_pair_by_either_name(ndcl, loaded, listed, kind, ending):
    values = random_values((4, 5, 6), "int16")
    nibabel.save(kind(values, SCANNER), f"a.img{ending}")
    for name in (f"a.hdr{ending}", f"a.img{ending}"):
        assert_same(loaded(name), values)
        assert listed(name)[0]["spacing"] == [2, 2, 3]
    assert "only reads" in ndcl("convert", "loaded.npy", "b.img", status=1).stderr


def test_an_img_with_a_layout_is_raw(loaded):
    values = random_values((4, 5), "int16")
    values.T.tofile("a.img")
    assert_same(loaded("a.img", "--shape", "4,5", "--dtype", "int16"), values)


@pytest.mark.parametrize("turn", [[(0, 1), (1, -1), (2, 1)], [(2, -1), (0, 1), (1, -1)]])
@pytest.mark.parametrize("memory", [[], ["--memory", "30K"]])
def test_an_operand_is_applied_by_its_place_in_the_world(ndcl, turn, memory):
    series, mask = random_values((8, 9, 7, 30), "float32"), random_values((8, 9, 7), "float32")
    nibabel.save(nibabel.Nifti1Image(series, TEMPLATE), "a.nii")
    nibabel.save(nibabel.Nifti1Image(mask, TEMPLATE).as_reoriented(turn), "m.nii")
    for steps in (
        "multiply value=m.nii",
        "use from=m.nii scale by=1 keep as=m use from=@in expr code=x*m m=@m",
    ):
        assert "into line" in ndcl("run", "a.nii", "b.npy", *memory, *steps.split()).stderr
        assert_same(np.load("b.npy"), series * mask[..., None])


def test_an_operand_on_another_grid_is_refused_but_not_an_arrays_own_mirror(ndcl):
    values = random_values((8, 9, 7), "float32")
    nibabel.save(nibabel.Nifti1Image(values, SCANNER), "a.nii")
    for affine in (TEMPLATE, SCANNER + np.outer([0, 1, 0, 0], [0, 0, 0, 1])):
        nibabel.save(nibabel.Nifti1Image(values, affine), "m.nii")
        message = ndcl("run", "a.nii", "b.npy", "add", "value=m.nii", status=2).stderr
        assert "m.nii" in message and "[-2 0 0 90; 0 2 0 -120; 0 0 3 -70]" in message
        assert f"{affine[1, 3]:g};" in message
    ndcl("run", "a.nii", "b.npy", "flip", "axes=x", "add", "value=@in")
    assert_same(np.load("b.npy"), values + values[::-1])


def test_a_reference_is_turned_like_the_data_wherever_it_starts(ndcl):
    frame = scipy.ndimage.gaussian_filter(random_values((24, 20, 16), "float32"), 1, mode="wrap")
    series = np.stack([frame, np.roll(frame, 2, 0)], -1)
    nibabel.save(nibabel.Nifti1Image(series, TEMPLATE), "a.nii")
    moved = TEMPLATE + np.outer([5, 0, 0, 0], [0, 0, 0, 1])
    nibabel.save(
        nibabel.Nifti1Image(frame, moved).as_reoriented([(1, -1), (0, 1), (2, -1)]), "m.nii"
    )
    done = ndcl("run", "a.nii", "b.npy", "--save", "shifts=s.npy", "align", "reference=m.nii")
    assert "into line" in done.stderr
    assert np.abs(np.load("s.npy") - [[0, 0, 0], [2, 0, 0]]).max() < 0.05


@pytest.mark.parametrize(("colours", "shape"), [("RGB", (4, 5, 6)), ("RGBA", (4, 5, 2, 3))])
def test_rgb_voxels_are_channels(ndcl, loaded, listed, colours, shape):
    values = random_values((*shape, len(colours)), "uint8")
    voxels = values.view([(letter, "u1") for letter in colours])[..., 0]
    nibabel.save(nibabel.Nifti1Image(voxels, OBLIQUE), "a.nii.gz")
    assert_same(loaded("a.nii.gz"), values)
    assert listed("a.nii.gz")[0]["axes"][-1] == "channel"
    for name in ("b.nii", "b.nii.gz"):
        ndcl("convert", "a.nii.gz", name)
        assert np.array_equal(nibabel.load(name).dataobj, voxels)
    ndcl("run", "a.nii.gz", "b.nii", "--memory", "300", "flip", "axes=x")
    assert np.array_equal(nibabel.load("b.nii").dataobj, voxels[::-1])
