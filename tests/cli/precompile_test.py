from pathlib import Path

import numpy as np
import pytest


@pytest.fixture
def cache(in_scratch_folder):
    return {"NDCL_CACHE_DIR": str(Path("cache").resolve())}


def test_a_later_run_of_another_size_compiles_nothing(ndcl, cache):
    words = ("precompile", "abs", "--dtype", "int16,float32", "--processes", "2")
    assert ndcl(*words, env=cache).stderr.startswith("compiled")
    programs = set(Path("cache").iterdir())
    assert len(programs) >= 2
    np.save("in.npy", np.full((37, 21), -3, "int16"))
    ndcl("run", "in.npy", "out.npy", "abs", env=cache)
    assert np.all(np.load("out.npy") == 3)
    assert set(Path("cache").iterdir()) == programs
    assert ndcl(*words, env=cache).stderr.startswith("compiled 0 programs")


def test_the_common_kernels_are_compiled_once(ndcl):
    words = ("precompile", "--shape", "40,40", "--dtype", "float32", "--processes", "1")
    ndcl(*words)
    assert ndcl(*words).stderr.startswith("compiled 0 programs")


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        ("gausian", 2, "did you mean 'gaussian'"),
        ("median --dtype complex64", 2, "complex64"),
        ("--dtype complex64", 2, "name the steps"),
        ("abs --processes 0", 2, "--processes"),
        ("abs --device nonesuch", 1, "nonesuch"),
    ],
)
def test_what_cannot_be_compiled_is_refused(ndcl, cache, words, status, cause):
    assert cause in ndcl("precompile", *words.split(), status=status, env=cache).stderr
