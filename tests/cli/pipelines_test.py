"""Whole jobs in one command: named arrays, further outputs, roles, units and tables."""

import json
import signal
from pathlib import Path

import nibabel
import numpy as np
import pytest
import scipy.ndimage
from conftest import names_in, needs_posix
from support.peers import assert_close, read

VALUES = np.random.default_rng(1).random((12, 21, 13, 17), np.float32)
TEMPORAL_SNR = (
    "gaussian fwhm=6mm axes=space keep as=clean reduce op=std axes=time keep as=sd "
    "use from=@clean reduce op=mean axes=time divide value=@sd"
)
MEMORIES = [(), ("--memory", "60K")]


def check_temporal_snr(values, spacing, clean, snr):
    sigma = [*(6 / np.sqrt(8 * np.log(2)) / np.array(spacing, float)), 0]
    smooth = scipy.ndimage.gaussian_filter(values.astype(float), sigma)
    assert_close(clean, smooth)
    deviation = smooth.std(3, ddof=1)
    varies = deviation > 0
    assert varies.mean() > 0.5
    assert np.allclose(snr.squeeze()[varies], smooth.mean(3)[varies] / deviation[varies], 1e-4, 0)


@pytest.mark.parametrize("memory", [(), ("--memory", "24M")])
def test_the_fmri_job(ndcl, real_data, memory):
    path = real_data / "brain/studyforrest/bold.nii.gz"
    done = ndcl("run", path, "snr.nii.gz", "--save", "clean=clean.nii", TEMPORAL_SNR, *memory)
    assert ("slabs" in done.stderr) == bool(memory)
    assert "note" not in done.stderr
    bold, clean, snr = map(nibabel.load, (path, "clean.nii", "snr.nii.gz"))
    spacing = bold.header.get_zooms()[:3]
    check_temporal_snr(bold.get_fdata(), spacing, clean.get_fdata(), snr.get_fdata())
    assert np.allclose(snr.affine, bold.affine, atol=1e-4)
    assert names_in() == ["clean.nii", "snr.nii.gz"]


@pytest.mark.parametrize("memory", MEMORIES)
@pytest.mark.parametrize("version", ["5", "7.3"])
def test_outputs_share_a_mat_file_and_options_give_the_geometry(ndcl, memory, version):
    np.save("in.npy", VALUES)
    labels = ("--axes", "x,y,z,time", "--spacing", "4,5,6000um,2", "--mat-version", version)
    saves = ("--save", "clean=out.mat", "--save", "sd=out.mat:noise", "--save", "in=copy.npy")
    ndcl("run", "in.npy", "out.mat", *saves, TEMPORAL_SNR, *labels, *memory)
    check_temporal_snr(VALUES, (4, 5, 6), read("out.mat", "clean"), read("out.mat", "data"))
    assert_close(read("out.mat", "noise"), read("out.mat", "clean").std(3, ddof=1), 1e-5)
    assert np.array_equal(np.load("copy.npy"), VALUES)
    assert names_in() == ["copy.npy", "in.npy", "out.mat"]


def test_an_operand_as_large_as_the_input_is_read_by_slab(ndcl):
    np.save("in.npy", VALUES)
    np.save("other.npy", VALUES[::-1])
    np.save("mask.npy", VALUES[..., 0] > 0.5)
    steps = ("max", "expr", "code=m ? x - b : 0", "b=other.npy", "m=mask.npy", "--memory", "40K")
    assert "slabs" in ndcl("run", "in.npy", "out.npy", *steps).stderr
    wanted = (scipy.ndimage.maximum_filter(VALUES, 3) - VALUES[::-1]) * (VALUES[..., :1] > 0.5)
    assert np.array_equal(np.load("out.npy"), wanted)


@needs_posix("limits")
@pytest.mark.parametrize("memory", MEMORIES)
@pytest.mark.parametrize("last", ["b.png", "b.csv", "b.nii.gz"])
def test_outputs_appear_together_or_not_at_all(ndcl, memory, last):
    import resource

    def limit_files():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    np.save("in.npy", VALUES)
    steps = ("keep as=b reduce op=sum axes=2,3 keep as=a", *memory)
    ndcl("run", "in.npy", "out.cfl", "--save", "a=a.mat", "--save", "b=b.npy", *steps)
    before = {name: Path(name).read_bytes() for name in names_in()}
    np.save("in.npy", -VALUES)
    words = ("run", "in.npy", "out.cfl", "--save", "a=a.mat:more", "--save", f"b={last}", *steps)
    assert last in ndcl(*words, status=1, preexec_fn=limit_files).stderr
    np.save("in.npy", VALUES)
    assert {name: Path(name).read_bytes() for name in names_in()} == before


def test_shifts_are_a_table(ndcl, loaded, listed):
    frame = scipy.ndimage.gaussian_filter(np.random.default_rng(1).random((48, 40)), 1, mode="wrap")
    np.save("in.npy", np.stack([np.roll(frame, (k, -2 * k), (0, 1)) for k in range(3)], -1))
    saves = ("--save", "shifts=shifts.csv", "--axes", "x,y,time")
    assert ndcl("run", "in.npy", "out.npy", *saves, "align").stdout == ""
    table = np.genfromtxt("shifts.csv", delimiter=",", names=True)
    assert np.allclose([table["x"], table["y"]], [[0, 1, 2], [0, -2, -4]], atol=0.1)
    assert listed("shifts.csv")[0]["columns"] == ["x", "y"]
    assert np.array_equal(loaded("shifts.csv")[:, 1], table["y"])
    assert ndcl("run", "in.npy", "-", "align use from=@shifts").stdout.startswith("axis0\taxis1\n")


@pytest.mark.parametrize("memory", MEMORIES)
def test_a_small_result_is_printed(ndcl, memory):
    np.save("in.npy", VALUES)
    done = ndcl("run", "in.npy", "-", "reduce", "op=max", "axes=0,2", *memory)
    assert np.array_equal(np.loadtxt(done.stdout.splitlines(), np.float32), VALUES.max((0, 2)))
    assert done.stderr == ""
    assert "12x21x13x17" in ndcl("run", "in.npy", "-", "abs", status=2).stderr
    assert names_in() == ["in.npy"]


@pytest.mark.parametrize(
    "text",
    ["1,2.5\n-3,nan", '\ufeff"a, b",c\r\n 1 ,+2.5\r\n-3,\r\n\r\n', 'a,b\r"1","2.5"\r-3e0,NA\r'],
)
def test_a_table_reads_as_programs_save_it(loaded, text):
    Path("t.csv").write_text(text, newline="")
    assert np.array_equal(loaded("t.csv"), [[1, 2.5], [-3, np.nan]], equal_nan=True)


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (b"1,2\n3\n", "line 2 has 1 fields"),
        ("1,2".encode("utf-16"), "UTF-8"),
        (b"", "empty"),
    ],
)
def test_a_table_that_is_none_is_refused(ndcl, contents, cause):
    Path("t.csv").write_bytes(contents)
    assert cause in ndcl("info", "t.csv", status=1).stderr


def test_each_of_several_inputs_saves_into_a_folder(ndcl):
    for name in "ab":
        np.save(name, VALUES)
    words = ("run", "a.npy", "b.npy", "out/", "negate keep as=n abs")
    assert "folder" in ndcl(*words, "--save", "n=n.npy", status=2).stderr
    assert "negate" in ndcl(*words, "--save", "n=minus/", "--explain").stdout
    ndcl(*words, "--save", "n=minus/")
    assert np.array_equal(np.load("minus/b.npy"), -VALUES)


@pytest.mark.parametrize(
    ("words", "parts"),
    [
        ("gaussian fwhm=6mm", ["--axes", "--spacing"]),
        ("gaussian fwhm=6mm --axes x,y,z,time", ["--spacing"]),
        ("reduce op=mean axes=time", ["axes=time", "--axes x,y,z,time"]),
        ("abs --axes x,y", ["2 names", "12x21x13x17"]),
        ("abs --spacing 1,-1", ["no length"]),
        ("abs --save x.npy", ["NAME=FILE"]),
        ("abs --save clean=c.npy", ["@clean", "keep as=clean"]),
        ("keep as=a --save a=out.npy", ["saved over"]),
    ],
)
def test_mistakes_are_named_before_a_device_is_opened(ndcl, words, parts):
    np.save("in.npy", VALUES)
    done = ndcl("run", "in.npy", "out.npy", *words.split(), status=2, env={"NDCL_DEVICE": "none"})
    assert all(part in done.stderr for part in parts), done.stderr
    assert names_in() == ["in.npy"]


def test_info_shows_the_orientation(ndcl, listed):
    affine = np.array([[0, -2, 0, 5], [0, 0, 3, 6], [-1, 0, 0, 7], [0, 0, 0, 1.0]])
    nibabel.save(nibabel.Nifti1Image(VALUES, affine), "in.nii")
    code = "".join(nibabel.aff2axcodes(affine))
    assert f"orientation {code}  origin 5,6,7" in ndcl("info", "in.nii").stdout
    assert listed("in.nii")[0]["orientation"] == code

    np.save("in.npy", VALUES)
    ndcl("convert", "in.npy", "named.nii", "--axes", "x,y,z,time", "--spacing", "1,2,3,500ms")
    header = nibabel.load("named.nii").header
    assert (header.get_zooms(), header.get_xyzt_units()) == ((1, 2, 3, 0.5), ("mm", "sec"))


def test_a_kernel_takes_a_named_array(ndcl):
    Path("k.cl").write_text(
        "kernel void k(global const float* a, global const int* b, global float* c) {"
        "  c[get_global_id(0)] = a[get_global_id(0)] + b[get_global_id(0)]; }"
    )
    np.save("in.npy", np.float32([1, 2, 3]))
    ndcl("run", "in.npy", "out.npy", "scale by=10 kernel file=k.cl b=@in")
    assert np.load("out.npy").tolist() == [11, 22, 33]


def test_recon_saves_named_arrays(ndcl, phantom):
    words = ("--axes", "x,y,coil", "--spacing", "2,3", "--save", "in=image.npy")
    ndcl("recon", phantom.parent / "kspace.mat", "out.nii", *words, "rss", "negate")
    assert np.array_equal(nibabel.load("out.nii").get_fdata().squeeze(), -np.load("image.npy"))
    assert nibabel.load("out.nii").header.get_zooms()[:2] == (2, 3)


def test_ops_lists_typed_parameters(ndcl):
    steps = {step["name"]: step for step in json.loads(ndcl("ops", "--json").stdout)}
    size, border, *_ = steps["mean"]["parameters"]
    assert (size["kind"], size["default"], size["min"], size["max"]) == ("length", 3, 1, 65535)
    assert "wrap" in border["choices"]
    assert json.loads(ndcl("ops", "use", "--json").stdout) == steps["use"]
