import numpy as np
import scipy.io
import scipy.ndimage
from PIL import Image
from support.peers import assert_close, read


def shifted(image, shift):
    return np.fft.ifftn(scipy.ndimage.fourier_shift(np.fft.fftn(image), shift)).real


def align(ndcl, frames, *words):
    scipy.io.savemat("in.mat", {"stack": np.stack(frames, axis=-1).astype(np.float32)})
    lines = ndcl("run", "in.mat", "out.mat", "align", *words).stdout.splitlines()
    assert lines[0] == "shifts:"
    return np.loadtxt(lines[2:]), read("out.mat", "stack")


def test_shifts_are_found_and_removed(ndcl):
    random = np.random.default_rng(1)
    image = scipy.ndimage.gaussian_filter(random.normal(size=(64, 64)), 2, mode="wrap")
    shifts = np.array([[3.3, -5.6], [0, 0], [-0.5, 0.25], [9, -11]])
    frames = [shifted(image, shift) for shift in shifts]
    found, aligned = align(ndcl, [*frames, np.zeros_like(image)], "reference=1")
    assert np.abs(found[:4] - shifts).max() < 0.1
    assert_close(aligned[..., :4], np.stack([image] * 4, axis=-1), 0.02)
    assert not found[4].any() and not aligned[..., 4].any()


def test_noisy_views_of_a_real_scene_align_to_a_file(ndcl, real_data):
    random = np.random.default_rng(2)
    scene = np.asarray(Image.open(real_data / "stereo/motorcycle_left.png").convert("F"))
    view = np.s_[200:264, 300:364]
    scipy.io.savemat("reference.mat", {"view": scene[view]})
    shifts = random.uniform(-6, 6, (5, 2))
    frames = [shifted(scene, shift)[view] + random.normal(0, 2, (64, 64)) for shift in shifts]
    found, _ = align(ndcl, frames, "reference=reference.mat")
    assert np.abs(found - shifts).max() < 0.1


def test_real_volumes_align(ndcl, real_data):
    brain = read(real_data / "volumes/dcm_qa_nih/epi_v7.mat", "epi")[..., 0]
    shifts = np.array([[0, 0, 0], [2.4, -1.3, 0.35], [-0.15, 4.5, -1.2]])
    found, _ = align(ndcl, [shifted(brain, shift) for shift in shifts])
    assert np.abs(found - shifts).max() < 0.1


def test_a_long_drift_is_followed(ndcl):
    random = np.random.default_rng(3)
    scene = scipy.ndimage.gaussian_filter(random.random((256, 256)) ** 8, 1.5, mode="wrap")
    shifts = np.cumsum(random.uniform([4, -9], [11, -3], (14, 2)), 0)
    frames = [shifted(scene, shift)[:96, :80] for shift in shifts]
    for reference in 0, 9:
        found, _ = align(ndcl, frames, f"reference={reference}")
        assert np.abs(found - (shifts - shifts[reference])).max() < 0.3
    frames[10] = random.random((96, 80))
    np.save("lost.npy", np.stack(frames, -1))
    assert (
        "frame 10 resembles neither" in ndcl("run", "lost.npy", "x.npy", "align", status=1).stderr
    )
