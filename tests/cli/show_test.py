import nibabel
import numpy as np
import pytest
from PIL import Image, ImageSequence
from support.peers import random_values


@pytest.fixture
def shown(ndcl):
    def show(*words):
        ndcl("show", *words, "out.png")
        return np.asarray(Image.open("out.png")).astype(int)

    return show


def assert_shows(picture, values, low, high):
    zoom = picture.shape[0] // values.shape[0]
    expected = np.kron(255 * np.clip((values - low) / (high - low), 0, 1), np.ones((zoom, zoom)))
    assert np.abs(picture - expected).max() <= 1


def test_a_slice_is_the_middle_one_unless_told(shown):
    values = random_values((6, 8, 5, 3), "float32")
    np.save("a.npy", values)
    middle = values[:, :, 2, 1]
    assert_shows(shown("a.npy"), middle, middle.min(), middle.max())
    chosen = shown("a.npy", "--plane", "2,0", "--at", "1=7,3=0", "--window", "-1,2")
    assert_shows(chosen, values[:, 7, :, 0].T, -1, 2)


def test_a_movie_has_each_frame_in_one_window(ndcl):
    def frames(*words):
        ndcl("show", *words, "--window", "-1,2", "out.gif")
        movie = ImageSequence.Iterator(Image.open("out.gif"))
        return [np.asarray(one.convert("RGB")).astype(int) for one in movie]

    values = random_values((6, 8, 5, 3), "float32")
    np.save("a.npy", values)
    for frame, expected in zip(frames("a.npy"), values[:, :, 2].transpose(2, 0, 1), strict=True):
        assert_shows(frame[..., 0], expected, -1, 2)
    assert_shows(frames("a.npy", "--movie", 2)[4][..., 0], values[:, :, 4, 1], -1, 2)
    assert len(frames("a.npy", "--axes", "time,x,y,z")) == 6
    np.save("labels.npy", np.ones((6, 8, 1, 1), "uint8") * np.uint8([0, 1, 0]))
    assert [np.ptp(one, 2).any() for one in frames("a.npy", "--labels", "labels.npy")] == [0, 1, 0]
    np.save("b.npy", values[:, :, 0, 0])
    assert "axis of frames" in ndcl("show", "b.npy", "out.gif", status=2).stderr


def test_outliers_and_nan_do_not_set_the_window(shown):
    values = random_values((100, 100), "float64")
    values[0, :3] = 1e9, np.inf, np.nan
    np.save("a.npy", values)
    picture = shown("a.npy")
    assert picture[0, [0, 4, 8]].tolist() == [255, 255, 0]
    assert 120 < picture.mean() < 135


def test_complex_values_show_magnitude_phase_or_log(shown):
    values = random_values((6, 8), "complex64") - (0.5 + 0.5j)
    np.save("a.npy", values)
    assert_shows(shown("a.npy", "--window", "0,1"), np.abs(values), 0, 1)
    assert_shows(shown("a.npy", "--part", "phase"), np.angle(values), -np.pi, np.pi)
    assert_shows(shown("a.npy", "--log", "--window", "-2,0"), np.log10(np.abs(values)), -2, 0)


def test_a_scan_stands_upright_and_in_proportion(shown):
    values = random_values((8, 1, 4), "float32")
    nibabel.Nifti1Image(values, np.diag([1, 1, 3, 1])).to_filename("a.nii")
    assert_shows(shown("a.nii", "--window", "0,1"), np.rot90(values[:, 0]).repeat(3, 0), 0, 1)


def test_a_montage_labels_each_slice(shown):
    np.save("a.npy", np.ones((192, 192, 1)) * [10, 20, 30])
    picture = shown("a.npy", "--montage", 2, "--window", "0,255")
    assert [np.sum(picture == grey) for grey in (10, 20, 30)] == [192 * 192] * 3
    labels = set()
    for grey in (10, 20, 30):
        top, left = np.argwhere(picture == grey)[0]
        labels.add(picture[top - 24 : top, left : left + 192].tobytes())
    assert len(labels) == 3


def test_similar_inputs_side_by_side_share_a_window(shown):
    np.save("a.npy", [[0, 100]])
    np.save("b.npy", [[20, 60]])
    np.save("far.npy", [[1e6, 2e6]])
    assert shown("a.npy", "b.npy")[-1, [50, 300, 450, 700]].tolist() == [0, 255, 51, 153]
    assert shown("a.npy", "far.npy")[-1, [50, 300, 450, 700]].tolist() == [0, 255, 0, 255]


@pytest.mark.parametrize(
    ("words", "part"),
    [
        ("out.jpg", "OUT.png"),
        ("out.png --at 2=12", "0 to 11"),
        ("out.png --at 0=1", "--plane"),
        ("out.png --montage coil", "no axis 'coil'"),
        ("out.png --plane 1,1", "two different"),
        ("out.png --window 2,1", "LOW,HIGH"),
    ],
)
def test_wrong_usage_says_what_is_wrong(ndcl, phantom, words, part):
    assert part in ndcl("show", phantom, *words.split(), status=2).stderr
