"""ISMRMRD files with the habits of real scanners and their converters."""

import h5py
import nibabel as nib
import numpy as np
from support import mrd
from support.mri import error, fitted_error, radial, rss, sampled, simulated

IMAGE, MAPS, KSPACE = simulated((30, 36), 4)
SPACE = ((30, 36, 1), (240, 144, 5))


def test_any_group_and_extension(ndcl, loaded):
    mrd.write("a.mrd", mrd.lines_of(KSPACE), SPACE, group="scan_2")
    assert error(loaded("a.mrd").squeeze(), KSPACE) < 1e-6
    with h5py.File("fast.h5", "w") as file:
        file["kspace"] = np.stack([KSPACE, 2 * KSPACE]).transpose(0, 3, 1, 2)
        file["ismrmrd_header"] = "<ismrmrdHeader/>"
    ndcl("recon", "fast.h5", "out.npy", "rss")
    assert error(np.load("out.npy"), np.stack([rss(KSPACE), 2 * rss(KSPACE)])) < 1e-5


def test_a_plane_with_two_encoded_partitions(ndcl):
    readouts = mrd.lines_of(KSPACE) + mrd.lines_of(2 * KSPACE, slice=1)
    mrd.write("a.h5", readouts, ((30, 36, 2), SPACE[1]), SPACE)
    ndcl("recon", "a.h5", "out.npy", "rss")
    assert error(np.load("out.npy").squeeze(), rss(KSPACE)[..., None] * [1, 2]) < 1e-5


def test_slices_lie_where_they_were_measured(ndcl):
    turned = {"read_dir": (0, 1, 0), "phase_dir": (-1, 0, 0), "slice_dir": (0, 0, 1)}
    readouts = []
    for number, place in enumerate([1, 3, 0, 2]):
        position = (10, 20, 7 * place)
        readouts += mrd.lines_of(KSPACE * (place + 1), slice=number, position=position, **turned)
    mrd.write("a.h5", readouts, SPACE, ((30, 54, 1), (240, 108, 5)))
    ndcl("recon", "a.h5", "out.nii", "rss")
    image = nib.load("out.nii")
    assert error(image.get_fdata(), rss(KSPACE)[:, 5:32, None] * [1, 2, 3, 4]) < 1e-5
    assert np.allclose(image.affine[:3, :3], [[0, 4, 0], [-8, 0, 0], [0, 0, 7]])
    assert np.allclose(image.affine @ [15, 13, 2, 1], [-10, -20, 14, 1])


def test_readouts_find_their_places(loaded):
    def placed(readouts, space=SPACE, **options):
        mrd.write("a.h5", readouts, space, **options)
        return loaded("a.h5").squeeze()

    backwards = mrd.lines_of(KSPACE[::-1], flags=mrd.REVERSED, center_sample=14)
    assert error(placed(backwards), KSPACE) < 1e-6
    short = placed(mrd.lines_of(KSPACE[6:], center_sample=9))
    assert error(short[6:], KSPACE[6:]) < 1e-6 and not short[:6].any()
    limits = mrd.tagged(kspace_encoding_step_1=mrd.tagged(center=18))
    extra = placed(mrd.lines_of(KSPACE), ((30, 32, 1), SPACE[1]), encodingLimits=limits)
    assert error(extra, KSPACE) < 1e-6
    chop = mrd.tagged(userParameterLong=mrd.tagged(name="ChopY", value=0))
    chopped = mrd.lines_of(KSPACE * (-1) ** np.arange(36)[:, None])
    assert error(placed(chopped, more=mrd.tagged(userParameters=chop)), KSPACE) < 1e-6
    planes = [one for z in range(3) for one in mrd.lines_of(KSPACE, slice=z)]
    assert placed(planes, ((30, 36, 3), SPACE[1])).shape == (30, 36, 3, 4)


def test_what_is_kept_apart_or_left_out_is_said(ndcl):
    noise = mrd.readout(KSPACE[:, 0, :2], 0, flags=mrd.NOISE)
    mrd.write("a.h5", [noise, *mrd.lines_of(KSPACE), *mrd.lines_of(2 * KSPACE, user=1)], SPACE)
    said = ndcl("recon", "a.h5", "out.npy", "rss").stderr
    assert "idx.user" in said and "noise" in said
    assert error(np.load("out.npy").squeeze(), rss(KSPACE)[..., None] * [1, 2]) < 1e-5


def test_a_separate_calibration_scan_gives_the_maps(ndcl):
    readouts = mrd.lines_of(5j * KSPACE, range(8, 28), flags=mrd.CALIBRATION)
    mode = mrd.tagged(calibrationMode="separate")
    mrd.write("a.h5", readouts + mrd.lines_of(KSPACE, range(0, 36, 2)), SPACE, parallelImaging=mode)
    for method in ("sense", "grappa"):
        ndcl("recon", "a.h5", "out.npy", method)
        found, scale = fitted_error(np.load("out.npy"), IMAGE)
        assert found < 0.07 and abs(scale - 1) < 0.05


def test_a_radial_scan_has_its_own_trajectory(ndcl):
    image, maps, _ = simulated((32, 32), 4)
    points = radial(32, 40)
    samples = sampled(image[..., None] * maps, points)
    np.save("k.npy", samples)
    np.save("t.npy", points)
    ndcl("recon", "k.npy", "plain.npy", "--trajectory", "t.npy", "sense")
    square = ((32, 32, 1), (160, 160, 5))
    for unit in (1, 32, 16, 0.16, 160):
        spokes = [mrd.readout(samples[:, i], i, points=points[..., i].T / unit) for i in range(40)]
        mrd.write("a.h5", spokes, square, trajectory="radial")
        ndcl("recon", "a.h5", "out.nii", "sense")
        result = nib.load("out.nii")
        assert error(np.squeeze(result.dataobj), np.load("plain.npy")) < 1e-3
        assert result.header.get_zooms()[:2] == (5, 5)
    spokes = [mrd.readout(samples[:, i], i, points=points[..., i].T / 2) for i in range(40)]
    mrd.write("a.h5", spokes, square, trajectory="radial")
    assert "reaches 8, " in ndcl("recon", "a.h5", "out.npy", "rss", status=2).stderr
    ndcl("recon", "a.h5", "out.npy", "rss", "--units", "fov")
    assert np.load("out.npy").squeeze().shape == (32, 32)
    mrd.write("a.h5", mrd.lines_of(samples), square, trajectory="radial")
    assert "--trajectory" in ndcl("recon", "a.h5", "out.npy", "sense", status=2).stderr


def test_a_second_encoding_is_an_image_or_the_calibration(ndcl, loaded, listed):
    narrow = ((30, 20, 1), SPACE[1])
    centre = KSPACE[:, 8:28]
    other = mrd.lines_of(centre, encoding_space_ref=1)
    mrd.write("a.h5", mrd.lines_of(KSPACE) + other, SPACE, second=narrow)
    names = ["dataset/encoding_0", "dataset/encoding_1"]
    assert [one["name"] for one in listed("a.h5")] == names
    assert names[1] in ndcl("convert", "a.h5", "b.npy", status=1).stderr
    for name, expected in zip(names, (KSPACE, centre), strict=True):
        assert error(loaded(f"a.h5:{name}").squeeze(), expected) < 1e-6
    mrd.write("a.h5", mrd.lines_of(KSPACE) + other, SPACE)
    assert "encoding 1" in ndcl("convert", "a.h5", "b.npy", status=1).stderr

    scan = mrd.lines_of(centre, encoding_space_ref=1, flags=mrd.CALIBRATION)
    mrd.write("a.h5", mrd.lines_of(KSPACE, range(0, 36, 2)) + scan, SPACE, second=narrow)
    ndcl("recon", "a.h5", "out.npy", "grappa")
    assert error(np.load("out.npy").squeeze(), rss(KSPACE)) < 0.05
