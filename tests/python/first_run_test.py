"""Drafts: kernels without optimisation, for the first evaluation of a small expression on PoCL."""

import os
import subprocess
import sys
from pathlib import Path

import ndcl
import pytest

START = """
import os, numpy as np, ndcl, ndcl.numpy as xp
random = np.random.default_rng(1)
a, b = random.normal(size=(2, 70, 150)).astype("float32") * 10.0 ** random.integers(-3, 4, 150)
host = {"a": a.astype("f4"), "d": b, "z": (a + 1j * b).astype("c8"), "i": b.astype("i2")}
given = {name: xp.asarray(values) for name, values in host.items()}
def programs(): return len(os.listdir("ndcl")) if os.path.exists("ndcl") else 0
def run(text): return np.array(eval(text, given | {"xp": xp}))
"""


@pytest.fixture
def script():
    """Runs code in a process with the caches of this test alone, and gives what it prints."""
    if "Portable" not in ndcl.devices()[0].platform:
        pytest.skip("the device is not PoCL's")

    def run(code):
        caches = {"NDCL_CACHE_DIR": f"{Path.cwd()}/ndcl", "POCL_CACHE_DIR": f"{Path.cwd()}/pocl"}
        own = os.environ | caches | {"NDCL_DRAFTS": "", "NDCL_DEVICE": "0"}
        words = [sys.executable, "-c", START + code]
        done = subprocess.run(words, env=own, capture_output=True, text=True, check=False)
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout.split()

    return run


def test_a_second_evaluation_is_optimised_and_gives_the_same_bits(script):
    script("""
for text in [
    "a * a + xp.sin(a) / 3 - xp.exp(-abs(a))",
    "abs(z * z / (z + 1))",
    "xp.where(i % 7 > 2, xp.roll(d, 3, axis=1), d[::-1] * d[0])",
    "a.T[:70] + a[:, :70]",
    "xp.std(a * 3, axis=0)",
    "xp.sum(d * d)",
    "xp.cumulative_sum(a, axis=1)",
]:
    counts, results = [programs()], []
    for _ in range(3):
        results.append(run(text))
        counts.append(programs())
    assert counts[0] < counts[1] < counts[2] == counts[3], (text, counts)
    assert results[0].tobytes() == results[1].tobytes() == results[2].tobytes(), text
    expected = eval(text, host | {"xp": np})
    assert np.allclose(results[0], expected, rtol=1e-4, atol=1e-5 * abs(expected).max()), text
""")


def test_what_is_large_or_repeated_or_in_the_cache_takes_no_draft(script):
    counts = script("""
for _ in range(2):
    np.array(xp.asarray(np.ones(1 << 21, "float32")) + 1)
    print(programs())
run("a + 1")
print(programs())
for start in range(1, 30):
    run(f"a[{start}:] * 2")
print(programs())
""")
    assert counts == ["1", "1", "1", "3"]
