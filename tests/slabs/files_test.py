"""Files that are read and written by slab, and many files in one command."""

import json
import os
import pty
import resource
import signal
import subprocess
from pathlib import Path

import h5py
import nibabel
import numpy as np
import pytest
import scipy.io
import scipy.ndimage
from conftest import BIN, names_in

VALUES = np.random.default_rng(1).integers(-999, 999, (16, 21, 13, 17)).astype(np.float32)
COMPLEX = (VALUES + 1j * VALUES[::-1]).astype(np.complex64)
STEPS = ("correlate", "weights=1,0,2", "axis=3", "border=wrap", "--memory", "20K")


def expected(values):
    return np.roll(values, 1, 3) + 2 * np.roll(values, -1, 3)


def save_chunked(path, values):
    with h5py.File(path, "w", userblock_size=512) as file:
        dataset = file.create_dataset("x", data=values.T, compression="gzip")
        dataset.attrs["MATLAB_class"] = np.bytes_("single")
    with Path(path).open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")


def save_scaled(path, values):
    image = nibabel.Nifti1Image((2 * values - 2).astype(">i2"), np.eye(4))
    image.header.set_slope_inter(0.5, 1)
    nibabel.save(image, path)


@pytest.mark.parametrize(
    ("name", "save", "values"),
    [
        ("c.npy", np.save, VALUES),
        ("half.npy", np.save, np.asfortranarray(VALUES, ">f2")),
        ("scaled.nii", save_scaled, VALUES),
        ("scaled.nii.gz", save_scaled, VALUES),
        ("v5.mat", lambda path, x: scipy.io.savemat(path, {"s": {"x": x}}), COMPLEX),
        ("v7.mat", lambda path, x: scipy.io.savemat(path, {"x": x}, do_compression=True), VALUES),
        ("v73.mat", save_chunked, VALUES),
    ],
)
def test_each_input_is_read_by_slab(ndcl, name, save, values):
    save(name, values)
    assert " slabs" in ndcl("run", name, "out.npy", *STEPS).stderr
    assert np.array_equal(np.load("out.npy"), expected(values.astype(np.complex64)))


@pytest.mark.parametrize(
    "output",
    [
        "x.mat",
        "x.mat --mat-version 7.3",
        "x.mat --compress",
        "x.nii",
        "x.nii.gz",
        "x.cfl",
        "x.raw",
    ],
)
@pytest.mark.parametrize("values", [VALUES, COMPLEX], ids=["real", "complex"])
def test_each_output_is_what_a_whole_run_writes(ndcl, loaded, output, values):
    np.save("in.npy", values)
    name, *options = output.split()
    assert " slabs" in ndcl("run", "in.npy", name, *options, *STEPS).stderr
    assert not list(Path().glob(".*"))
    if "7.3" in output:
        with h5py.File(name) as file:
            assert np.array_equal(file["data"][()].view(values.dtype).T, expected(values))
        assert np.array_equal(loaded(name), expected(values))
        return
    in_slabs = Path(name).read_bytes()
    ndcl("run", "in.npy", name, *options, *STEPS[:-2])
    assert in_slabs == Path(name).read_bytes()


def test_a_tiff_goes_to_a_tiff_in_slabs(ndcl, loaded):
    np.save("in.npy", VALUES)
    ndcl("convert", "in.npy", "in.tif")
    assert " slabs" in ndcl("run", "in.tif", "out.tif", *STEPS, timeout=120).stderr
    assert np.array_equal(loaded("out.tif"), expected(VALUES))


def test_axes_move_to_where_a_format_has_them(ndcl):
    nibabel.save(nibabel.Nifti1Image(VALUES, np.diag([2, 3, 4, 1])), "in.nii")
    for name in ("out.cfl", "out.nii"):
        ndcl("run", "in.nii", "turned.nii", "abs")
        words = ("run", "turned.nii", name, "permute", "order=3,1,2,0")
        ndcl(*words)
        whole = Path(name).read_bytes()
        assert " slabs" in ndcl(*words, "--memory", "20K").stderr
        assert Path(name).read_bytes() == whole


@pytest.mark.parametrize("version", ["5", "7.3"])
def test_a_variable_is_replaced_in_its_own_file(ndcl, loaded, version):
    np.save("x.npy", VALUES)
    for name in ("other", "x"):
        ndcl("convert", "x.npy", f"a.mat:{name}", "--mat-version", version)
    ndcl("run", "a.mat:x", "a.mat", *STEPS)
    assert np.array_equal(loaded("a.mat:x"), expected(VALUES))
    assert np.array_equal(loaded("a.mat:other"), VALUES)


def test_stashes_are_removed_and_explained(ndcl):
    np.save("in.npy", VALUES)
    words = ("run", "in.npy", "out.npy", "--memory", "40K", "flip axes=0,1 flip axes=2,3 normalize")
    assert ndcl(*words, "--explain").stdout.count(" slabs of ") >= 3
    assert names_in() == ["in.npy"]
    ndcl(*words)
    assert np.allclose(np.load("out.npy"), (np.flip(VALUES) - VALUES.min()) / np.ptp(VALUES))
    assert names_in() == ["in.npy", "out.npy"]


def test_a_real_scan_in_slabs_is_scipys(ndcl, real_data):
    scan = real_data / "volumes/nibabel/example4d.nii.gz"
    ndcl("run", scan, "out.nii", "--memory", "100K", "median", "size=3,3,3,1")
    original, result = nibabel.load(scan), nibabel.load("out.nii")
    wanted = scipy.ndimage.median_filter(np.asarray(original.dataobj), (3, 3, 3, 1))
    assert np.array_equal(result.dataobj, wanted)
    assert np.allclose(result.affine, original.affine, atol=1e-4)


def test_bad_budgets_are_refused_at_once(ndcl):
    np.save("in.npy", VALUES)
    for size in ("", "0", "-1G", "1X", "1Gig", "1e30"):
        assert "512M" in ndcl("run", "in.npy", "o.npy", "abs", "--memory", size, status=2).stderr
    message = ndcl("run", "in.npy", "o.npy", "abs", "fft", "--memory", "0.1MiB", status=1).stderr
    assert int(message.split("at least ")[1].split()[0]) >= 2 * VALUES.nbytes
    assert names_in() == ["in.npy"]


def sparse_input(shape):
    with Path("in.raw").open("wb") as file:
        file.truncate(np.prod(shape))
    return ["--shape", ",".join(map(str, shape)), "--dtype", "uint8"]


def test_the_last_slab_beyond_2_to_the_32_is_right_and_memory_stays_low(ndcl):
    layout = sparse_input((1024, 1024, 4100))
    tail = np.random.default_rng(2).integers(0, 256, (4, 1024, 1024), np.uint8)
    with Path("in.raw").open("r+b") as file:
        file.seek(-tail.nbytes, os.SEEK_END)
        file.write(tail.tobytes())
    words = ["run", "in.raw", "out.raw", *layout, "--memory", "200M", "max", "size=3,1,3"]
    ndcl(*words, "--explain")
    child = subprocess.Popen([BIN / "ndcl", *words])
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0
    result = np.fromfile("out.raw", np.uint8, offset=4097 << 20).reshape(3, 1024, 1024)
    Path("out.raw").unlink()
    assert np.array_equal(result, scipy.ndimage.maximum_filter(tail, (3, 1, 3))[1:])
    # The driver and its compiler take the rest.
    assert usage.ru_maxrss < 900 << 10


def test_a_full_disk_leaves_the_old_file(ndcl):
    np.save("in.npy", VALUES)
    ndcl("run", "in.npy", "warm.npy", *STEPS)
    for name in ("out.npy", "out.mat", "out.nii.gz"):
        Path(name).write_text("old")
        before = names_in()
        done = ndcl(
            *("run", "in.npy", name, "--force", *STEPS),
            status=1,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (200_000, 200_000)),
        )
        assert "space on the disk" in done.stderr
        assert Path(name).read_text() == "old"
        assert names_in() == before


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_progress_shows_and_a_kill_leaves_no_output(ending):
    words = ["run", "in.raw", "out.raw", *sparse_input((1 << 14, 1 << 13)), "--memory", "1K", "abs"]
    terminal, other_end = pty.openpty()
    child = subprocess.Popen([BIN / "ndcl", *words], stderr=other_end)
    os.close(other_end)
    shown = b""
    while b" left" not in shown:
        shown += os.read(terminal, 100)
    assert b"% at " in shown
    child.send_signal(ending)
    assert child.wait() == -ending
    left = [name for name in names_in() if name != "in.raw"]
    assert [name.endswith(".part") for name in left] == [True] * (ending == signal.SIGKILL)


def test_two_devices_agree_with_one(ndcl):
    two = {"POCL_DEVICES": "pthread pthread", "NDCL_DEVICE": ""}
    devices = json.loads(ndcl("devices", "--json", env=two).stdout)
    if len(devices) < 2:
        pytest.skip("there is only one device")
    np.save("in.npy", VALUES)
    for choice in ("all", "1,0"):
        done = ndcl("run", "in.npy", "out.npy", *STEPS, "--device", choice, env=two)
        assert " + " in done.stderr
        assert np.array_equal(np.load("out.npy"), expected(VALUES))
    assert "twice" in ndcl("run", "in.npy", "out.npy", "abs", "--device", "0,0", status=2).stderr


def test_many_files_go_on_past_a_bad_one(ndcl):
    arrays = {"a.npy": VALUES, "b.npy": -VALUES, "c.npy": VALUES[:, :5]}
    for name, values in arrays.items():
        np.save(name, values)
    Path("bad.npy").write_text("text")
    np.save("flat.npy", np.ones((2, 2, 2, 2, 2)))
    inputs = ("a.npy", "bad.npy", "b.npy", "flat.npy", "c.npy")
    done = ndcl("run", *inputs, "new/out/", "max", "size=1,3,1,1", status=1)
    assert done.stderr.endswith("3 of 5 files to new/out/\nfailed: bad.npy\nfailed: flat.npy\n")
    assert names_in("new/out") == list(arrays)
    for name, values in arrays.items():
        wanted = scipy.ndimage.maximum_filter(values, (1, 3, 1, 1))
        assert np.array_equal(np.load(f"new/out/{name}"), wanted)
    assert "2 of 2" in ndcl("run", "a.npy", "b.npy", "new", *STEPS).stderr
    assert np.array_equal(np.load("new/b.npy"), expected(-VALUES))


def test_many_files_replace_no_input(ndcl):
    Path("d").mkdir()
    for name in ("a.npy", "b.npy", "d/a.npy"):
        np.save(name, VALUES)
    assert "replace 'a.npy'" in ndcl("run", "a.npy", "b.npy", ".", "negate", status=2).stderr
    assert "both" in ndcl("run", "a.npy", "d/a.npy", "out/", "negate", status=2).stderr
    assert "folder" in ndcl("run", "a.npy", "b.npy", "d/a.npy", "negate", status=2).stderr
    assert "steps" in ndcl("run", "a.npy", "b.npy", "d", status=2).stderr
    assert all(np.array_equal(np.load(name), VALUES) for name in ("a.npy", "b.npy", "d/a.npy"))


def test_the_manuals_commands_run(documented, phantom):
    Path("data").symlink_to(phantom.parent)
    assert documented("scaling.md", {}) >= 3


@pytest.mark.parametrize("name", ["out.nii", "out.npy"])
def test_convert_copies_a_large_array_in_pieces(ndcl, name):
    values = np.random.default_rng(8).integers(0, 256, (301, 500, 470), np.uint8)
    np.save("in.npy", values)
    ndcl("convert", "in.npy", name)
    ndcl("convert", name, "back.raw")
    assert np.array_equal(
        np.fromfile("back.raw", np.uint8).reshape(values.shape, order="F"), values
    )


def test_a_file_in_c_order_is_worked_on_as_it_lies(ndcl):
    np.save("c.npy", VALUES)
    assert "17x13x21x16" in ndcl("run", "c.npy", "out.h5", "abs", "--explain").stdout
    assert "16x21x13x17" in ndcl("run", "c.npy", "out.h5", "abs").stderr


@pytest.mark.parametrize("memory", ["1G", "200K"])
def test_the_order_of_a_file_does_not_decide_the_numbers_of_objects(ndcl, memory):
    np.save("c.npy", VALUES > 800)
    ndcl("run", "c.npy", "out.npy", "label", "--memory", memory)
    assert np.array_equal(np.load("out.npy"), scipy.ndimage.label(VALUES.T > 800)[0].T)
