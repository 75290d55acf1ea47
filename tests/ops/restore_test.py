"""Denoising and deconvolution beside their definitions, MRtrix and scikit-image."""

import itertools

import nibabel as nib
import numpy as np
import pytest
import scipy.ndimage
import tifffile
from skimage import restoration
from support.mri import error

RANDOM = np.random.default_rng(8)


def patch_pca(series, size):
    result, noise = np.zeros_like(series), np.zeros(series.shape[:-1])
    for voxel in np.ndindex(noise.shape):
        first = np.clip(
            np.subtract(voxel, size // 2), 0, np.maximum(0, np.array(noise.shape) - size)
        )
        patch = series[tuple(slice(i, i + size) for i in first)].reshape(-1, series.shape[-1])
        _, roots, components = np.linalg.svd(patch, full_matrices=False)
        order, terms = sorted(patch.shape)
        values, count = roots[::-1] ** 2 / terms, np.arange(1, order + 1)
        means = values.cumsum() / count
        spreads = (values - values[0]) / (4 * np.sqrt(count / (terms - order + count)))
        last = np.flatnonzero(spreads < means)[-1]
        signal = components[: order - 1 - last]
        result[voxel], noise[voxel] = series[voxel] @ signal.conj().T @ signal, np.sqrt(means[last])
    return result, noise


@pytest.mark.parametrize(
    ("shape", "size", "dtype"), [((13, 6, 2, 21), 5, "c8"), ((7, 9, 30), 3, "f8")]
)
def test_mppca_is_its_definition(steps, shape, size, dtype):
    def drawn(*lengths):
        return RANDOM.normal(size=lengths) + (
            1j * RANDOM.normal(size=lengths) if dtype == "c8" else 0
        )

    series = 5 * drawn(*shape[:-1], 3) @ drawn(3, shape[-1]) + drawn(*shape)
    expected, deviation = patch_pca(series, size)
    mask = RANDOM.random(shape[:-1]) < 0.7
    given = (1e20 * series).astype(dtype)
    result, noise = steps(given, f"mppca size={size} mask=m.npy", m=mask, save=["noise"])
    assert error(result / 1e20, expected * mask[..., None]) < (1e-4 if dtype == "c8" else 1e-9)
    assert error(noise / 1e20, deviation * mask) < 1e-4


@pytest.mark.parametrize(
    ("offset", "signal", "dtype", "size"),
    [(3e4, 10, "f4", 5), (3e4j, 10, "c8", 3), (0, 3e3, "f4", 5), (1e10, 10, "f8", 3)],
)
def test_mppca_finds_weak_noise(steps, offset, signal, dtype, size):
    series = signal * RANDOM.normal(size=(7, 6, 5, 3)) @ RANDOM.normal(size=(3, 30))
    series = (series + offset + RANDOM.normal(size=series.shape)).astype(dtype)
    expected, deviation = patch_pca(series.astype(np.result_type(dtype, float)), size)
    result, noise = steps(series, f"mppca size={size}", save=["noise"])
    # Rounding may put a component on the other side of the cutoff.
    assert np.percentile(np.abs(noise / deviation - 1), 90) < 0.01
    assert np.percentile(np.abs(result - expected), 90) < 0.05


@pytest.mark.parametrize("names", [("", "denoised", "noise"), ("size=3", "extent3", "noise3")])
def test_mppca_beside_mrtrix(ndcl, real_data, names):
    folder = real_data / "brain/mrtrix"
    ndcl("run", folder / "dwi.nii", "out.nii", "--save", "noise=n.nii", "mppca", *names[0].split())
    for ours, theirs in zip(("out.nii", "n.nii"), names[1:], strict=True):
        ours, theirs = nib.load(ours), nib.load(folder / f"{theirs}.nii")
        assert ours.shape == theirs.shape and np.allclose(ours.affine, theirs.affine, atol=1e-4)
        assert error(ours.get_fdata(), theirs.get_fdata()) < 1e-3


def test_mppca_in_slabs_and_on_odd_values(steps):
    series = RANDOM.normal(size=(40, 30, 24, 8)).astype("f4") + np.arange(8, dtype="f4")
    series[:8], series[30, 20, 10, 2] = 0, np.nan
    whole = steps(series, "mppca", save=["noise"])
    parts = steps(series, "mppca", "--memory", "1500k", save=["noise"])
    assert all(np.array_equal(a, b, equal_nan=True) for a, b in zip(whole, parts, strict=True))
    assert np.isnan(whole[1]).sum() == 27 and not whole[0][:7].any() and not whole[1][:7].any()
    assert "3 frames" in steps(series[..., :3], "mppca", status=2)


def test_nlm_is_its_definition(steps):
    volume = RANDOM.normal(size=(19, 11, 2, 8)).cumsum(0)
    padded = np.pad(volume, [(3, 3), (3, 3), (0, 0), (3, 3)], "symmetric")
    sums = weights = 0
    for shift in itertools.product(range(-2, 3), repeat=3):
        other = np.roll(padded, shift, (0, 1, 3))
        squares = scipy.ndimage.uniform_filter((other - padded) ** 2, (3, 3, 1, 3)) / 0.8**2
        weight = np.clip(1 - (squares - 2) / 1.5**2 / 16, 0, 1) ** 16
        sums, weights = sums + weight * other, weights + weight
    result = steps(volume.astype("f4"), "nlm size=5 noise=0.8 strength=1.5 axes=0,1,3")
    assert error(result, (sums / weights)[3:-3, 3:-3, :, 3:-3]) < 1e-5


def test_tv_converges_to_what_scikit_image_does(steps):
    image = RANDOM.normal(size=(31, 24)).cumsum(1).astype("f4")
    expected = restoration.denoise_tv_chambolle(image, 0.6, eps=1e-9, max_num_iter=3000)
    assert error(steps(image, "tv noise=2 strength=0.3 iterations=1500"), expected) < 1e-3


def test_tv_of_complex_values_does_not_depend_on_their_phase(steps):
    image = np.random.default_rng(7).normal(size=(31, 24)).cumsum(1).astype("f4")
    turn = np.complex64(0.6 + 0.8j)
    words = "tv noise=2 strength=0.3 iterations=5"
    assert error(steps(image * turn, words), steps(image, words) * turn) < 1e-5


@pytest.mark.parametrize("place", [(0, 20), (39, 7), (12, 0), (30, 39)])
def test_tv_keeps_a_nan_on_its_own_edge(steps, place):
    image = RANDOM.random((40, 40), "f4")
    image[place] = np.nan
    spoilt = np.argwhere(np.isnan(steps(image, "tv iterations=3")))
    assert np.abs(spoilt - place).max() == 3


@pytest.mark.parametrize("step", ["nlm size=7", "tv iterations=9"])
def test_the_strength_follows_the_noise(steps, step):
    image = 40.0 * (np.indices((300, 250)) % 90 > 45).sum(0)
    noisy = (image + 3 * RANDOM.normal(size=image.shape)).astype("f4")
    noisy[:100] = 0
    result, noise = steps(noisy, step, save=["noise"])
    assert abs(noise - 3) < 0.2 and (result - image)[110:].std() < 1.8
    assert error(steps(1e-9 * noisy, step, "--memory", "400k") * 1e9, result) < 1e-5
    assert (steps(image.astype("f4"), step) == image).all()


def check_within_half_a_decibel_of_scikit_images_best(steps, clean, noise, words=""):
    clean = clean / np.percentile(clean, 98)
    noisy = (clean + noise * np.random.default_rng(1).normal(size=clean.shape)).astype("f4")
    sizes = (3, 3) if clean.ndim == 3 else (5, 6)
    peers = {
        "nlm": lambda strength: restoration.denoise_nl_means(noisy, *sizes, strength, sigma=noise),
        "tv": lambda strength: restoration.denoise_tv_chambolle(noisy, strength),
    }
    strengths = noise * np.array([0.1, 0.2, 0.3, 0.45, 0.6, 0.8, 1, 1.4, 2])
    for step, peer in peers.items():
        best = min(error(peer(strength), clean) for strength in strengths)
        assert 20 * np.log10(error(steps(noisy, f"{step} {words}"), clean) / best) < 0.5, step


@pytest.mark.parametrize("noise", [0.05, 0.15])
@pytest.mark.parametrize("name", ["dcm_qa_nih/epi.nii", "nibabel/anatomical.nii"])
def test_the_defaults_on_mri(steps, real_data, name, noise):
    volumes = nib.load(real_data / "volumes" / name).get_fdata()
    clean = volumes[..., 0] if volumes.ndim == 4 else volumes
    check_within_half_a_decibel_of_scikit_images_best(steps, clean, noise)


@pytest.mark.parametrize("name", ["img2d.tif", "img3d.tif"])
def test_the_defaults_on_fluorescence(steps, real_data, name):
    image = tifffile.imread(real_data / "microscopy/stardist" / name).astype(float)
    for noise in (0.05, 0.15):
        clean = scipy.ndimage.median_filter(image, 3)
        check_within_half_a_decibel_of_scikit_images_best(steps, clean, noise)
    # The image's own noise is about 0.05, and is removed too unless only the added one is named.
    check_within_half_a_decibel_of_scikit_images_best(steps, image, 0.05, "noise=0.05")


def richardson_lucy(data, psf, iterations, mode):
    psf, estimate = psf / psf.sum(), np.maximum(data, 0)
    for _ in range(iterations):
        blurred = scipy.ndimage.convolve(estimate, psf, mode=mode)
        ratio = np.maximum(data, 0) / np.where(blurred > 0, blurred, np.inf)
        estimate = estimate * scipy.ndimage.correlate(ratio, psf, mode=mode)
    return estimate


@pytest.mark.parametrize("border", ["reflect", "wrap", "constant"])
def test_deconvolve_is_its_definition(steps, border):
    data, psf = RANDOM.normal(1, 1, (20, 13, 3, 10)), 0.1 + RANDOM.random((4, 5, 1, 3))
    data[3:12, 2:9] = 0
    result = steps(data.astype("f4"), f"deconvolve psf=p.npy iterations=4 border={border}", p=psf)
    assert error(result, richardson_lucy(data, psf, 4, border)) < 1e-5


def test_deconvolve_along_listed_axes_and_what_it_refuses(steps):
    data, psf = RANDOM.random((3, 13, 10)), RANDOM.random((4, 5))
    result = steps(data, "deconvolve psf=p.npy iterations=2 axes=2,1", p=psf)
    assert error(result, richardson_lucy(data, psf.T[None], 2, "reflect")) < 1e-12
    data[1, 2, 3] = np.nan
    result = steps(data, "deconvolve psf=p.npy axes=2,1")
    assert np.argwhere(np.isnan(result)).tolist() == [[1, 2, 3]]
    assert "has one element" in steps(data[:1], "deconvolve psf=p.npy", status=2)
    assert "positive" in steps(data, "deconvolve psf=p.npy axes=2,1", p=0 * psf, status=2)


def test_deconvolve_real_bars(steps, real_data):
    data, psf, true = (
        tifffile.imread(real_data / f"microscopy/flowdec/{name}.tif").astype(float)
        for name in ("data", "kernel", "actual")
    )

    def likeness(words):
        result = steps(data.astype("f4"), f"deconvolve psf=p.npy border=wrap {words}", p=psf)
        return np.corrcoef(result.ravel(), true.ravel())[0, 1]

    before = np.corrcoef(data.ravel(), true.ravel())[0, 1]
    assert likeness("iterations=30 accelerated=true") > likeness("iterations=100") > before + 0.2


def test_deconvolve_in_tiles(steps):
    offsets = np.indices((9, 9)) - 4
    psf = np.exp(-(offsets**2).sum(0) / 4)
    data = scipy.ndimage.convolve(RANDOM.gamma(0.3, 9, (200, 300)), psf).astype("f4")
    whole = steps(data, "deconvolve psf=p.npy", p=psf)
    assert error(steps(data, "deconvolve psf=p.npy", "--memory", "600k"), whole) < 5e-3
