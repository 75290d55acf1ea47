import json
import shutil
from pathlib import Path

import numpy as np
import pytest

SOURCE = """
kernel void partial(global const int* src, global int* sums, int n) {
  int sum = 0;
  for (int i = get_global_id(0); i < n; i += get_global_size(0)) sum += src[i];
  sums[get_global_id(0) + SLIP] = sum;
}
kernel void shift_add(global int* src, global int* dst, int by) {
  const int i = get_global_id(0);
  dst[i] = src[i] + (i >= by ? src[i - by] : 0);
}
"""
LINE = """kernel k.cl --name partial src=x.npy n=src.count sums.shape=PARTS --global PARTS
    --then partial src=@sums n=src.count sums.shape=1 sums=out.npy --global 1"""
SUM = LINE.split()


@pytest.fixture(autouse=True)
def x(in_scratch_folder):
    Path("k.cl").write_text("#define SLIP 0\n" + SOURCE)
    values = np.random.default_rng(1).integers(-99, 99, 100, np.int32)
    np.save("x.npy", values)
    return values


def test_two_passes_share_an_array_and_are_timed_as_one(ndcl, x):
    np.save("sum.npy", x.sum(keepdims=True))
    report = json.loads(ndcl(*SUM, "-DPARTS=8", "--expect", "sum.npy", "--json").stdout)
    assert np.load("out.npy") == x.sum() and report["comparisons"][0]["output"] == "sums"
    assert [launch["global"] for launch in report["launches"]] == [[8], [1]]


def test_a_fault_names_its_kernel(ndcl):
    fault = ndcl(*SUM[:2], "-DSLIP=0", *SUM[2:], "-DPARTS=8", "-DSLIP=1", status=1).stdout
    assert "sums is written past its end, at sums[1], by kernel 2, partial" in fault
    assert not Path("out.npy").exists()
    words = [word.replace("@sums", "@other") for word in SUM]
    assert "no earlier kernel" in ndcl(*words, "-DPARTS=8", status=2).stderr


def test_a_result_of_an_unwritten_array_is_a_fault(ndcl):
    words = LINE.replace("--global PARTS", "--global PARTS-1").split()
    assert "sums depends on memory that has no value" in ndcl(*words, "-DPARTS=8", status=1).stdout


def test_tuning_changes_the_size_of_the_array_between(ndcl, x):
    report = json.loads(
        ndcl(*SUM, "--tune", "PARTS=2..16x2", "--tune", "2.local=1", "--json").stdout
    )
    assert sorted(int(one["values"]["PARTS"]) for one in report["variants"] if one["rank"]) == [
        2,
        4,
        8,
        16,
    ]
    assert np.load("out.npy") == x.sum()


@pytest.mark.parametrize("passes", ["log_up(src.0,2)", "8"])
def test_passes_with_swapped_arrays(ndcl, x, passes):
    words = f"--name shift_add src=x.npy dst=out.npy by=1<<pass --repeat {passes} --swap src,dst"
    checks = ["--check"] if shutil.which("oclgrind") else []
    ndcl("kernel", "k.cl", *words.split(), *checks)
    assert np.array_equal(np.load("out.npy"), np.cumsum(x))
    assert np.array_equal(np.load("x.npy"), x)


@pytest.mark.skipif(not shutil.which("oclgrind"), reason="Oclgrind is missing")
def test_the_simulator_names_the_kernel_and_the_line(ndcl):
    Path("other.cl").write_text(
        "kernel void last(global int* a) {\n a[get_global_id(0) + 1] = 0; }"
    )
    words = "kernel k.cl --name shift_add src=x.npy by=1 --then last other.cl a=@dst --check"
    assert "of last\n  other.cl:2: a[" in ndcl(*words.split(), status=1).stdout
