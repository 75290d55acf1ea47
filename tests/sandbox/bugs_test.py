"""Plants each kind of bug, and sees it reported."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from support.kernels import copier, kernel

needs_oclgrind = pytest.mark.skipif(not shutil.which("oclgrind"), reason="Oclgrind is missing")


@pytest.mark.parametrize(
    ("body", "report"),
    [
        (
            "if (i != 13) dst[i] = src[i];",
            "1 of 32 elements that are never written, the first at (5,1)",
        ),
        ("dst[i] = 1; dst[i + 2] = 1;", "dst is written past its end, at dst[32] to dst[33]"),
        ("dst[i] = 1; dst[-1] = 1;", "dst is written before its start, at dst[-1]"),
        ("dst[i] = 1; ((global float*)src)[32] = 1;", "src is written past its end"),
        ("dst[i] = src[i + 1];", "dst depends on memory that has no value"),
        ("dst[i] += src[i];", "dst depends on memory that has no value"),
        ("dst[i + (1L << 44)] = 1;", "the kernel "),
    ],
)
def test_a_fault_fails_and_saves_nothing(ndcl, body, report):
    done = ndcl("kernel", copier(body), "src=random:8,4", "dst=out.npy", status=1)
    assert report in done.stdout and done.stdout.startswith("fault: ")
    assert not Path("out.npy").exists()


def test_a_hang_is_stopped(ndcl):
    copier("while (((volatile global const float*)src)[i] < 2) {} dst[i] = 1;")
    assert "timeout" in ndcl("kernel", "k.cl", "src=random:4", "--timeout", 3, status=1).stdout


def test_an_input_that_lacks_const_is_not_overwritten(ndcl):
    np.save("b.npy", np.arange(4, dtype=np.float32))
    # Mesa declares it const by itself, unless the kernel might write to it.
    body = "sum[i] = a[i] + b[i]; if (a[i] > 9) b[i] = 0;"
    kernel("global const float* a, global float* b, global float* sum", body)
    assert "declare it const" in ndcl("kernel", "k.cl", "a=random:4", "b=b.npy", status=1).stdout
    assert np.array_equal(np.load("b.npy"), range(4))


def test_a_mismatch_shows_the_worst_element(ndcl):
    x = np.arange(12, dtype=np.float32).reshape(4, 3)
    np.save("x.npy", x)
    np.save("twice.npy", 2 * x)
    words = ("kernel", copier("dst[i] = 2 * src[i] + (i == 6 ? 0.5f : 0);"), "src=x.npy")
    for reference in ("twice.npy", "dst=twice.npy", "scale by=2"):
        done = ndcl(*words, "dst=out.npy", "--expect", reference, status=1)
        assert "1 of 12" in done.stdout and "(2,1): 14.5 against 14" in done.stdout
    assert np.load("out.npy")[2, 1] == 14.5
    report = json.loads(ndcl(*words, "--expect", "twice.npy", "--tol", 0.03, "--json").stdout)
    assert report["passed"] and report["comparisons"][0]["error"] == pytest.approx(0.5 / 22)
    assert report["bytes_per_second"] == pytest.approx(96 / report["seconds"])
    assert "its reference 3x4" in ndcl(*words, "--expect", "permute order=1,0", status=1).stdout
    assert "did you mean 'scale'" in ndcl(*words, "--expect", "scal by=2", status=2).stderr


def test_a_reference_meets_the_output_by_the_names_of_its_axes(ndcl):
    np.save("x.npy", np.arange(9, dtype=np.float32).reshape(3, 3))
    ndcl("convert", "x.npy", "x.h5", "--axes", "x,y")
    ndcl("convert", "x.npy", "other.h5", "--axes", "y,x")
    ndcl("run", "x.h5", "turned.h5", "permute", "order=1,0")
    words = ("kernel", copier("dst[i] = src[i];"))
    ndcl(*words, "src=x.h5", "--expect", "turned.h5")
    assert "6 of 9" in ndcl(*words, "src=x.h5", "--expect", "other.h5", status=1).stdout
    np.save("column.npy", np.arange(4, dtype=np.float32))
    np.save("row.npy", np.load("column.npy")[None])
    ndcl(*words, "src=column.npy", "--expect", "row.npy")


@needs_oclgrind
@pytest.mark.parametrize(
    ("body", "report"),
    [
        (
            "dst[i] = 0 * src[i + 1];",
            "Invalid read of size 4 at global memory, in the work item (7,0,0)",
        ),
        ("local float t[2]; t[i] = 1; dst[i] = t[i];", "Invalid write of size 4 at local memory"),
        ("dst[0] = src[i];", "Write-write data race"),
        ("local float t[4]; t[i % 4] = src[i]; dst[i] = t[3 - i % 4];", "Read-write data race"),
        ("if (i % 2) barrier(CLK_GLOBAL_MEM_FENCE); dst[i] = 1;", "divergence"),
    ],
)
def test_oclgrind_names_the_line(ndcl, body, report):
    copier(body, "#include <ndcl/core/shape.cl>\n")
    done = ndcl("kernel", "k.cl", "src=random:8", "--local", 4, "--check", "-DA=1", status=1)
    assert report in done.stdout and f"k.cl:3: {body}" in done.stdout
    assert done.stdout.count(report) == 1 and "grid: 8 in groups of 4" in done.stdout


@needs_oclgrind
def test_oclgrind_passes_a_sound_kernel(ndcl):
    words = ("kernel", copier("dst[i] = src[i];"), "src=random:7,3", "dst=out.npy", "--check")
    assert "Oclgrind finds no error" in ndcl(*words).stdout
    assert np.load("out.npy").shape == (7, 3)
    assert "oclgrind, which must be installed" in ndcl(*words, env={"PATH": "."}, status=1).stderr


def test_the_grid_has_the_kernels_axes_or_is_asked_for(ndcl):
    unused = "int layer() { return get_global_id(2); }\n#define ROW get_global_id(1)\n"
    copier("dst[i + 8 * ROW] = 1;", unused)
    assert "grid    8x4" in ndcl("kernel", "k.cl", "src=random:8,4").stdout
    assert "has 2 axes" in ndcl("kernel", "k.cl", "src=random:8,4,3", status=2).stderr
    done = ndcl("kernel", copier("dst[i] = 1;"), "src=random:8,4", "dst.shape=2", status=2)
    assert "--global dst.count or src.count" in done.stderr


def test_a_step_that_fills_one_slice_of_a_stack_is_refused(ndcl):
    np.save("x.npy", np.ones((8, 4, 3), np.float32))
    step = ("kernel", f"file={copier('if (i < 8) dst[i + 8 * get_global_id(1)] = 1;')}")
    for grid in ([], ["global=src.0,src.1"]):
        done = ndcl("run", "x.npy", "out.npy", *step, *grid, status=2)
        assert "8x4x3" in done.stderr and "global" in done.stderr
    assert not Path("out.npy").exists()
    ndcl("run", "x.npy", "out.npy", *step, "global=8,4", "dst.from=zeros")
    assert np.load("out.npy").sum((0, 1)).tolist() == [32, 0, 0]


def test_a_result_that_varies_suggests_the_check(ndcl):
    # Each launch sees the count that the last one left.
    kernel("global const int* count, global int* dst", "dst[i] = atomic_inc((global int*)count);")
    done = ndcl("kernel", "k.cl", "count=zeros:8")
    assert "varies from run to run" in done.stderr and "--check" in done.stderr


def test_a_step_opens_only_the_device_that_was_asked_for(ndcl):
    np.save("x.npy", np.float32([1, 2]))
    step = ("kernel", f"file={copier('dst[i] = src[i];')}")
    ndcl("run", "x.npy", "out.npy", *step, "--device", "0", env={"NDCL_DEVICE": "absent"})
    done = ndcl("run", "x.npy", "out.npy", *step, "dst.shape=oops", "--device", "absent", status=1)
    assert "absent" in done.stderr


def test_what_a_step_leaves_unwritten_is_zero(ndcl):
    np.save("x.npy", np.float32([1, 2, 3, 4]))
    step = ("kernel", f"file={copier('if (i % 2) dst[i] = src[i];')}")
    ndcl("run", "x.npy", "out.npy", "flip", "mean", "size=2", *step)
    assert np.load("out.npy").tolist() == [0, 3.5, 0, 1.5]


@needs_oclgrind
@pytest.mark.parametrize(
    ("body", "space"),
    [
        ("local float t[5]; t[i % 4] = src[i]; barrier(1); dst[i] = t[i % 4 + 1];", "local"),
        ("float sum; for (int k = 0; k < 3; ++k) sum += src[i]; dst[i] = sum;", "private"),
        ("float most; if (src[i] > most || most == 0) most = src[i]; dst[i] = most;", "private"),
    ],
)
def test_a_result_of_unset_memory_is_a_fault(ndcl, body, space):
    done = ndcl("kernel", copier(body), "src=random:8", "--local", 4, "--check", status=1)
    assert f"unset {space} memory is read at k.cl:2" in done.stdout


@needs_oclgrind
def test_what_does_no_harm_passes_the_check(ndcl):
    Path("k.cl").write_text("""#pragma OPENCL EXTENSION cl_other_vendors : enable
        kernel void other(global float* a) { a[0] = __builtin_popcount(a[1]); }
        kernel void k(read_only image2d_t src, global float* dst) {
          __builtin_assume(get_image_width(src) > 0);
          float4 v; float unset[2], copy = unset[1];
          v.x = read_imagef(src, (int2)(get_global_id(0), 0)).x;
          if (get_image_height(src) > 0) dst[get_global_id(0)] = v.x;
        }""")
    ndcl("kernel", "k.cl", "--name", "k", "src=random:8,1", "--check", "--expect", "abs")


@needs_oclgrind
def test_the_simulators_verdict_is_told_beside_the_devices(ndcl):
    copier(
        "dst[i] = src[i] + OFF;", "#ifdef __SPIR__\n#define OFF 0\n#else\n#define OFF 1\n#endif\n"
    )
    words = ("kernel", "k.cl", "src=random:8", "--check")
    assert "simulator's result matches" in ndcl(*words, "--expect", "abs", status=1).stdout
    assert "not match either" in ndcl(*words, "--expect", "negate", status=1).stdout
    assert "beside the simulator's result" in ndcl(*words).stderr


def test_a_large_value_does_not_hide_the_others(ndcl):
    values = np.random.default_rng(1).random(1000, np.float32)
    values[0] = 1e6
    np.save("x.npy", values)
    words = ("kernel", copier("dst[i] = i ? 0 : src[i];"), "src=x.npy", "--expect", "x.npy")
    assert "differs in 999 of 1000" in ndcl(*words, status=1).stdout
    ndcl(*words, "--atol", 1)


def test_sums_that_cancel_match(ndcl):
    np.save("x.npy", np.random.default_rng(1).normal(size=(999, 99)).astype(np.float32))
    body = "float sum = 0; for (int k = 0; k < 99; ++k) sum += src[i + 999 * k]; dst[i] = sum;"
    np.save("sums.npy", np.load("x.npy").sum(1, np.float64))
    ndcl(
        "kernel",
        copier(body),
        "src=x.npy",
        "dst.shape=999",
        "--global",
        999,
        "--expect",
        "sums.npy",
    )


def test_a_reference_takes_several_inputs(ndcl):
    kernel("global const float* a, global const float* b, global float* c", "c[i] = a[i] - b[i];")
    words = ("kernel", "k.cl", "a=random:16", "b=random", "--expect")
    ndcl(*words, "expr code=x-y y=@b")
    ndcl(*words, "expr code=x+y y=@b", status=1)


def test_an_output_of_nan_is_no_pass(ndcl):
    words = ("kernel", copier("dst[i] = sqrt(-1 - src[i]);"), "src=random:8")
    for more in ([], ["--expect", "expr code=sqrt(-1-x)"]):
        assert "dst is NaN throughout" in ndcl(*words, *more, status=1).stdout
