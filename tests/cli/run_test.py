import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import scipy.io
import scipy.ndimage
from conftest import needs_posix
from support.peers import assert_close, read, shrinking_mean


def test_main_job_gives_the_known_values(ndcl, real_data):
    epi = real_data / "volumes/dcm_qa_nih/epi_v7.mat"
    done = ndcl("run", epi, "out.mat", "mean", "size=3")
    assert done.stdout == ""
    result = read("out.mat", "epi")
    assert result.dtype == np.float32
    assert result[0, 0, 0, 0] == 7.625
    assert result[32, 32, 7, 5] == pytest.approx(1923.4321, abs=2e-4)
    assert result[63, 20, 14, 9] == 16
    assert_close(result, shrinking_mean(read(epi, "epi"), 3))


@pytest.mark.parametrize(
    ("file", "name", "tolerance"),
    [("sct/fmri_v73.mat", "bold", 1e-13), ("opencliper/recon_fullySampled.mat", "XData", 1e-6)],
)
def test_real_double_and_complex_scans_agree_with_scipy(ndcl, real_data, file, name, tolerance):
    path = real_data / "volumes" / file
    ndcl("run", path, "out.mat", "mean", "--mat-version", "7.3")
    result, scan = read("out.mat", name), read(path, name)
    assert result.dtype == scan.dtype
    assert_close(result, shrinking_mean(scan, 3), tolerance)


@pytest.mark.parametrize("border", ["reflect", "mirror", "nearest", "wrap", "constant"])
def test_borders_are_scipys(ndcl, phantom, border):
    cval = 50 if border == "constant" else 0
    ndcl("run", phantom, "out.mat", "mean", "size=4,3,1,2", f"border={border}", f"cval={cval}")
    values = read(phantom, "phantom").astype(float)
    expected = scipy.ndimage.uniform_filter(values, (4, 3, 1, 2), mode=border, cval=cval)
    assert_close(read("out.mat", "phantom"), expected)


def test_writing_to_the_input_file_keeps_its_other_variables(ndcl):
    scipy.io.savemat("a b.MAT", {"scan": np.eye(2), "TR": 2.0, "s": {"note": "hello"}})
    ndcl("run", "a b.MAT", "a b.MAT:smooth", "mean")
    ndcl("run", "a b.MAT:scan", "./a b.MAT", "mean")
    saved = scipy.io.loadmat("a b.MAT", simplify_cells=True)
    assert (saved["TR"], saved["s"]) == (2, {"note": "hello"})
    assert saved["scan"].tolist() == saved["smooth"].tolist() == [[0.5, 0.5], [0.5, 0.5]]


@pytest.mark.parametrize(
    ("words", "status", "parts"),
    [
        ("absent.mat out.mat mean", 1, ["absent.mat", "no such file"]),
        ("cut.mat out.mat mean", 1, ["cut.mat", "truncated"]),
        ("text.mat out.mat mean", 1, ["text.mat", "not a MAT file"]),
        ("octave.mat out.mat mean", 1, ["save -v7"]),
        ("in.mat out.mat mean", 1, ["several arrays", "first  2x2 float64", "second  3x3"]),
        ("in.mat:third out.mat mean", 1, ["no variable 'third'", "first", "second"]),
        ("in.mat:note out.mat mean", 1, ["'note' is not a numeric array (text)", "first"]),
        ("in.mat:first out.mat maen", 2, ["did you mean 'mean'"]),
        ("in.mat:first out.mat mean sise=3", 2, ["did you mean 'size'"]),
        ("in.mat:first out.mat mean dim=2", 2, ["size=", "reduce"]),
        ("in.mat:first out.mat mean size=[3 3]", 2, ["as 1,2,3"]),
        ("in.mat:first out.mat mean | abs", 2, ["without a |"]),
        ("in.mat:first out.mat:s.a mean", 2, ["inside a struct"]),
        ("*.mat:first out.mat mean", 1, ["does not expand *"]),
        ("in.mat:first out.mat", 2, ["STEP"]),
        ("in.mat:first out.mat mean --force --device tpu", 1, ["'tpu'", "0: "]),
        ("in.mat:first absent/out.mat mean", 1, ["'absent' does not exist"]),
        ("in.mat:first out.npy:x mean", 2, ["written by name"]),
        ("in.mat:first out.nii mean --compress", 2, [".nii.gz"]),
        ("in.mat:first out.npy mean --mat-version 5", 2, ["only a .mat"]),
        ("in.mat:first out.mat mean --shape 2,2", 2, ["raw input"]),
        ("in.mat:first out.txt mean", 1, ["out.txt", ".mat"]),
    ],
)
def test_errors_name_the_cause_and_leave_the_output(ndcl, words, status, parts):
    scipy.io.savemat("in.mat", {"first": np.eye(2), "second": np.eye(3), "note": "hello"})
    Path("cut.mat").write_bytes(Path("in.mat").read_bytes()[:200])
    Path("text.mat").write_text("1 2 3\n4 5 6\n" * 20)
    Path("octave.mat").write_text("# Created by Octave 7.3.0\n# name: a\n")
    Path("out.mat").write_text("earlier result")
    before = set(Path().iterdir())

    done = ndcl("run", *words.split(), status=status)
    assert [part for part in parts if part not in done.stderr] == [], done.stderr
    assert Path("out.mat").read_text() == "earlier result"
    assert set(Path().iterdir()) == before


@needs_posix("loader of drivers")
def test_no_platform_says_what_to_install(ndcl, phantom, tmp_path):
    without = {"OCL_ICD_VENDORS": str(tmp_path)}
    message = ndcl("run", phantom, "out.mat", "mean", status=1, env=without).stderr
    assert "pocl-opencl-icd" in message and "/etc/OpenCL/vendors" in message
    assert "48x48x12x10" in ndcl("info", phantom, env=without).stdout
    ndcl("convert", phantom, "a.nii", env=without)
    assert "equal" in ndcl("compare", "a.nii", phantom, env=without).stdout
    assert "a.png" in ndcl("show", phantom, "a.png", env=without).stderr


def test_eight_processes_share_an_empty_and_then_a_damaged_cache(ndcl, phantom, tmp_path):
    expected = shrinking_mean(read(phantom, "phantom"), (2, 1, 1, 1))
    cache = {"NDCL_CACHE_DIR": str(tmp_path / "cache"), "POCL_CACHE_DIR": str(tmp_path / "pocl")}

    def run(index):
        ndcl("run", phantom, f"{index}.mat", "mean", "size=2,1,1,1", env=cache)
        assert_close(read(f"{index}.mat", "phantom"), expected)

    for _ in range(2):
        with ThreadPoolExecutor(8) as pool:
            list(pool.map(run, range(8)))
        (entry,) = Path("cache").iterdir()
        assert entry.stat().st_size > 1000
        entry.write_bytes(entry.read_bytes()[:1000])


def test_profile_and_trace_show_the_kernel(ndcl, phantom):
    done = ndcl("run", phantom, "out.mat", "mean", "--profile", "--trace", "trace.json")
    assert "separable" in done.stdout
    events = json.loads(Path("trace.json").read_text())["traceEvents"]
    assert any("separable" in event["name"] and event["dur"] > 0 for event in events)


def test_explain_shows_passes_and_writes_nothing(ndcl, phantom):
    words = ("run", phantom, "out.mat", "mean", "flip", "negate")
    lines = ndcl(*words, "--explain").stdout.splitlines()
    assert "to float32 + mean along 0,1,2,3" in lines[1] and "int16 (540" in lines[1]
    assert "flip + negate" in lines[2]
    assert "scratch 1." in lines[3] and len(lines) == 4
    assert "return -x;" in ndcl(*words, "--source").stdout
    assert not Path("out.mat").exists()


def test_an_axis_counted_from_one_is_refused(ndcl, phantom):
    words = ("run", phantom, "out.mat", "flip")
    assert "48x48x12x10 array has no axis 4" in ndcl(*words, "axes=4", status=2).stderr
    ndcl(*words, "axes=3")
    assert "count from 0" in ndcl("show", phantom, "a.png", "--montage", 4, status=2).stderr


def test_an_array_in_a_struct_is_not_passed_over_for_a_smaller_one(ndcl):
    scipy.io.savemat("a.mat", {"mask": np.eye(6), "s": {"bold": np.ones((6, 6, 2))}})
    assert "s.bold  6x6x2" in ndcl("convert", "a.mat", "a.npy", status=1).stderr
    scipy.io.savemat("a.mat", {"scan": np.eye(6), "header": {"affine": np.eye(4)}})
    ndcl("convert", "a.mat", "a.npy")
    assert np.array_equal(np.load("a.npy"), np.eye(6))


def test_many_files_report_a_compiler_error_once(ndcl):
    for name in "ab":
        np.save(f"{name}.npy", np.ones(3, np.float32))
    said = ndcl("run", "a.npy", "b.npy", "out/", "expr", "code=oops", status=1).stderr
    assert "b.npy: the same error" in said and "wrote 0 of 2" in said
