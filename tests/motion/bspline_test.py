"""register model=bspline, on deformations that SciPy has put in."""

import nibabel as nib
import numpy as np
import pytest
import scipy.io
import scipy.ndimage
from support.mri import error


def texture(shape, sigma, seed=1):
    field = scipy.ndimage.gaussian_filter(np.random.default_rng(seed).normal(size=shape), sigma)
    return field / abs(field).max()


def deformed(image, field):
    points = np.indices(image.shape) + np.moveaxis(field, -1, 0)
    return scipy.ndimage.map_coordinates(image, points, order=5, mode="nearest")


def waves(shape, frames, size, sigma=12):
    """Periodic fields with a mean of zero."""
    both = size * texture((*shape, len(shape), 2), (*np.broadcast_to(sigma, len(shape)), 0, 0), 2)
    phases = 2 * np.pi * np.arange(frames) / frames
    return [both @ [np.cos(phase), np.sin(phase)] for phase in phases]


@pytest.fixture
def bspline(ndcl):
    def run(frames, *words, status=0):
        np.save("in.npy", np.stack(frames, -1).astype("f4"))
        steps = ["--save", "field=field.npy", "register", "model=bspline", *words]
        done = ndcl("run", "in.npy", "out.npy", *steps, status=status)
        return done.stderr if status else (np.load("out.npy"), np.load("field.npy"))

    return run


def test_the_field_leads_into_a_frame_of_another_brightness(ndcl, bspline):
    image, true = texture((75, 62), 2), waves((75, 62), 1, 4)[0]
    np.save("reference.npy", deformed(image, true))
    result, field = bspline([image, 50 + 9 * image], "reference=reference.npy")
    assert np.sqrt(np.mean((field - true[..., None])[6:-6, 6:-6] ** 2)) < 0.06
    ndcl("run", "in.npy", "again.npy", "warp", "field=field.npy", "method=cubic", "like=in.npy")
    assert (np.load("again.npy") == result).all()
    _, in_batches = bspline([image, 50 + 9 * image], "reference=reference.npy", "--memory", "450k")
    assert abs(in_batches - field).max() < 1e-3


def test_a_group_of_real_frames(bspline, real_data):
    cine = scipy.io.loadmat(real_data / "volumes/opencliper/recon_fullySampled.mat")["XData"]
    image = abs(cine[20:131, 30:127, 3])
    frames = [deformed(image, one) for one in waves(image.shape, 9, 4)]
    result, field = bspline(frames, "reference=group", "cyclic=true")
    before, after = (one[6:-6, 6:-6].var(2).mean() for one in (np.stack(frames, -1), result))
    assert np.sqrt(after / before) < 0.15
    assert abs(field.mean(3)).max() < 1e-4


def test_real_volumes_with_thick_slices_and_a_mask(ndcl, real_data):
    image = nib.load(real_data / "volumes/dcm_qa_nih/epi.nii")
    volume = scipy.ndimage.gaussian_filter(image.get_fdata()[..., 0], 0.5)
    true = waves(volume.shape, 1, 1.5, (10, 10, 5))[0] * [1, 1, 0.5]
    reference = deformed(volume, true)
    head = reference > reference.mean()
    reference[:4] = volume.max()
    for name, values in {"in": volume, "reference": reference, "mask": 1.0 * head}.items():
        thick = image.affine @ np.diag([1, 1, 2, 1])
        nib.save(nib.Nifti1Image(values.astype("f4"), thick, image.header), f"{name}.nii")
    steps = ["register", "model=bspline", "reference=reference.nii", "mask=mask.nii"]
    ndcl("run", "in.nii", "out.nii", "--save", "field=field.npy", *steps, "knot_spacing=25mm")
    assert error(np.load("field.npy").reshape(true.shape)[head], true[head]) < 0.2


def test_frames_that_fail_are_named(bspline):
    image = texture((60, 50), 3)
    place = (np.indices(image.shape)[0] - 30) / 6
    folded = deformed(image, np.stack([-8 * place * np.exp(-(place**2) / 2), 0 * place], -1))
    frames = [folded, image, 0 * image, np.random.default_rng(0).random(image.shape)]
    said = bspline(frames, "smoothness=0.0001", "knot_spacing=4", "iterations=60", status=1)
    assert "frame 1 folds" in said and "frame 2 has the same value" in said
    assert "frame 3 does not resemble" in said and "frame 0" not in said
    assert "frame 1 does not resemble" in bspline([image, texture(image.shape, 1.5, 5)], status=1)
    result, field = bspline([image, np.nan * image, image], "reference=group", "on_failure=nan")
    assert np.isnan(field).all((0, 1, 2)).tolist() == [False, True, False]
    assert abs(result[..., ::2] - image[..., None]).max() < 1e-3
    far = [image, deformed(image, waves(image.shape, 1, 6)[0])]
    assert "frame 1 does not converge" in bspline(far, "iterations=1", status=1)


def test_a_lesion_that_takes_up_contrast_keeps_its_size(bspline):
    x, y = np.indices((70, 64))
    body = 100 * (np.hypot(x - 35, y - 32) < 28) + 40 * texture(x.shape, 2)
    lesion = scipy.ndimage.gaussian_filter(1.0 * (np.hypot(x - 30, y - 37) < 6), 1)
    for reference, limit in ("0", 0.12), ("group", 0.15):
        frames = [body + uptake * lesion for uptake in (20, 70, 150)]
        result, _ = bspline(frames, f"reference={reference}")
        area = (result[..., 2] - body > 75)[15:-15, 15:-15].sum()
        assert abs(area / (lesion > 0.5).sum() - 1) < limit


def test_another_contrast_from_a_start(bspline):
    image, true = texture((75, 62), 2.5), waves((75, 62), 1, 3)[0]
    np.save("reference.npy", deformed(image, true))
    turned = np.cos(2.5 * image + 1).T
    _, field = bspline([turned, turned], "reference=reference.npy", "start=0,1,0,1,0,0,0,0,1")
    own = np.moveaxis(np.indices(image.shape), 0, -1)
    apart = (own + field[..., 0])[..., ::-1] - (own + true)
    assert np.sqrt(np.mean(apart[6:-6, 6:-6] ** 2)) < 0.2


def test_faint_detail_beside_a_bright_spot_counts(bspline):
    image, true = texture((75, 62), 2), waves((75, 62), 1, 4)[0]
    image[8:12, 8:12] = 100
    field = bspline([deformed(image, true), image])[1][..., 1]
    assert np.sqrt(np.mean((field - true)[24:-6, 24:-6] ** 2)) < 0.1


def test_tissues_that_change_their_order_of_brightness(bspline):
    tissues = np.digitize(texture((96, 90), 3), [-0.15, 0.15])
    one, other = (
        scipy.ndimage.gaussian_filter(np.choose(tissues, levels), 0.8)
        for levels in ([0.1, 0.6, 1], [0.2, 1, 0.5])
    )
    true = waves(one.shape, 1, 4)[0]
    field = bspline([deformed(one, true), other])[1][..., 1]
    assert np.sqrt(np.mean((field - true)[6:-6, 6:-6] ** 2)) < 0.35


@pytest.mark.parametrize("reference", ["0", "group"])
def test_nan_outside_a_mask_takes_no_part_and_does_not_spread(bspline, reference):
    image, true = texture((90, 84), 2), waves((90, 84), 1, 4)[0]
    radius = np.hypot(*(np.indices(image.shape) - 43))
    frames = [deformed(image, true), image]
    masked = [np.where(radius < 36, one, np.nan) for one in frames]
    masked[1][30, 40], masked[1][55, 50] = np.nan, np.inf
    whole, fields = bspline(frames, f"reference={reference}")
    result, found = bspline(masked, f"reference={reference}")
    assert np.sqrt(np.mean((found - fields)[radius < 30] ** 2)) < 0.08
    inner = result[radius < 30]
    assert (~np.isfinite(inner)).sum() <= 4 and np.isnan(
        result[(radius > 40) & (radius < 41)]
    ).any()
    assert np.median(abs(inner - whole[radius < 30])[np.isfinite(inner)]) < 0.01
