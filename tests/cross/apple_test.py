"""Jobs on a stand-in for Apple's GPUs, beside the machine's own device. It takes the small tiles of
AMD's and Intel's GPUs too. apple_limits runs all jobs."""

import os
import re
import subprocess
import sys
from pathlib import Path

import jobs
import numpy as np
import pytest
from conftest import BIN
from stand_in import GPUS, can_stand_in

QUICK = r"mean size=3, (12x|.*float64)|gaussian sigma=8|median size=5, 520|fft, 31x"
NAMES = [name for name in jobs.JOBS if "NDCL_ALL_JOBS" in os.environ or re.match(QUICK, name)]
needs_stand_in = pytest.mark.skipif(not can_stand_in(), reason="it needs Linux and a compiler")


@pytest.fixture(scope="module")
def apple(tmp_path_factory):
    return os.environ | GPUS["apple"].environment(tmp_path_factory.mktemp("apple"))


@pytest.fixture(scope="module")
def folders(apple, tmp_path_factory):
    """With the results of the stand-in, and with those of the device itself."""
    both = [tmp_path_factory.mktemp("results") for _ in range(2)]
    runs = [
        subprocess.Popen([sys.executable, "-B", jobs.__file__, folder, *NAMES], env=environment)
        for folder, environment in zip(both, (apple, os.environ), strict=True)
    ]
    assert [run.wait() for run in runs] == [0, 0]
    return both


@needs_stand_in
@pytest.mark.parametrize("name", NAMES)
def test_a_job_is_right_or_refuses_doubles(folders, name):
    stand_in, own = (folder / str(list(jobs.JOBS).index(name)) for folder in folders)
    error = stand_in.with_suffix(".txt")
    if jobs.JOBS[name].asks_for_double:
        assert "apple has no double precision" in error.read_text()
        return
    assert not error.exists(), error.read_text()
    with np.load(f"{stand_in}.npz") as results, np.load(f"{own}.npz") as expected:
        assert results.files == expected.files
        for key in results:
            result, right = results[key], expected[key]
            assert (result.shape, result.dtype) == (right.shape, right.dtype)
            room = jobs.JOBS[name].tolerance * np.abs(right.astype(complex)).max()
            np.testing.assert_allclose(result.astype(complex), right, rtol=0, atol=room)


@needs_stand_in
def test_host_memory_need_not_be_aligned_for_vectors(apple):
    code = """if True:
        import ndcl, numpy as np
        room = np.zeros(4096 + 64, np.int32)
        first = (16 - room.ctypes.data) % 128 // 4
        seeds = room[first : first + 4096].reshape(64, 64)
        seeds[5, 7] = 1
        assert ndcl.propagate(seeds, iterations=1).sum() == 5"""
    subprocess.run([sys.executable, "-c", code], env=apple, check=True)


def test_the_jobs_have_every_step(ndcl):
    words = set(re.findall(r"\w+", Path(jobs.__file__).read_text()))
    assert {line.split()[0] for line in ndcl("ops").stdout.splitlines()} <= words


@needs_stand_in
@pytest.mark.parametrize(
    ("code", "words", "cause"),
    [
        ("y[0] = (double)x[0];", [], "the_gpu_lacks_double"),
        ("local int a[8193]; a[(int)*x] = x[2]; barrier(1); *y = a[(int)x[1]];", [], "32.0 KiB"),
        ("y[0] = x[0];", ["local=512"], "256"),
    ],
)
def test_the_stand_in_refuses(apple, code, words, cause):
    np.save("in.npy", np.zeros(512, "float32"))
    Path("own.cl").write_text(f"kernel void k(global const float* x, global float* y) {{ {code} }}")
    words = ["run", "in.npy", "out.npy", "kernel", "file=own.cl", *words]
    done = subprocess.run([BIN / "ndcl", *words], env=apple, capture_output=True, text=True)
    assert done.returncode != 0
    assert cause in done.stderr
