"""A home that cannot be written, and PoCL's cache when it is damaged or has no room."""

import json
import os
import resource
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from conftest import BIN
from support.terminal import at_terminal

WORDS = ("run", "in.npy", "out.npy", "abs")
COMPILING = "compiling kernels"


def caches_in(folder):
    return {"NDCL_CACHE_DIR": f"{folder}/ndcl", "POCL_CACHE_DIR": f"{folder}/pocl"}


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    """The folder of a run with empty caches, and what its terminal showed."""
    folder = tmp_path_factory.mktemp("first")
    np.save(folder / "in.npy", -np.ones((8, 8), "float32"))
    words = ("run", folder / "in.npy", folder / "out.npy", "abs")
    status, shown = at_terminal(*words, env=caches_in(folder))
    assert status == 0
    return folder, shown


@pytest.fixture
def warm(first_run):
    shutil.copytree(first_run[0], ".", dirs_exist_ok=True)
    Path("out.npy").unlink()
    if not list(Path().glob("pocl/*/*/program.bc")):
        pytest.skip("the device is not PoCL's")
    return caches_in(Path.cwd())


def test_a_terminal_is_told_of_compiling_once(first_run, warm):
    assert COMPILING in first_run[1]
    assert "\r\x1b[Kwrote" in first_run[1]
    assert COMPILING not in at_terminal(*WORDS, env=warm)[1]


@pytest.mark.parametrize(
    "spoil",
    [lambda _: b"", lambda data: data[: len(data) // 3], lambda data: data[:999].ljust(len(data))],
    ids=["empty", "cut", "overwritten"],
)
def test_a_damaged_cache_is_made_again(ndcl, warm, spoil):
    for path in filter(Path.is_file, Path("pocl").rglob("*")):
        path.write_bytes(spoil(path.read_bytes()))
    ndcl(*WORDS, env=warm)
    assert np.all(np.load("out.npy") == 1)


def test_both_caches_may_be_damaged(ndcl, warm):
    for path in filter(Path.is_file, Path().glob("[pn]*/**/*")):
        path.write_bytes(b"garbage")
    assert ndcl(*WORDS, env=warm).stderr.startswith("wrote")
    assert np.all(np.load("out.npy") == 1)


@pytest.mark.parametrize("lost", ["ndcl", "pocl"])
def test_a_limit_on_file_size_is_named(ndcl, warm, lost):
    limited = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))}
    ndcl(*WORDS, env=warm, **limited)
    shutil.rmtree(lost)
    assert "ulimit -f" in ndcl(*WORDS, env=warm, status=1, **limited).stderr


def test_a_home_that_cannot_be_written(warm):
    def run(*words):
        # Not even root can make a folder in a file.
        own = {"HOME": str(Path("in.npy").resolve()), "TMPDIR": str(Path.cwd())}
        others = {k: v for k, v in os.environ.items() if "CACHE" not in k}
        words = (BIN / "ndcl", *words)
        return subprocess.run(words, env=others | own, capture_output=True, text=True, check=False)

    assert json.loads(run("devices", "--json").stdout)
    spare = Path(f"ndcl-{os.geteuid()}")
    assert spare.stat().st_mode & 0o777 == 0o700
    for old, new in (("pocl", "pocl"), ("ndcl", "programs")):
        shutil.copytree(old, spare / new, dirs_exist_ok=True)
    done = run(*WORDS)
    assert done.returncode == 0 and ".cache/pocl/kcache' cannot be written" in done.stderr

    # Others could have put code there.
    spare.chmod(0o777)
    done = run(*WORDS, "--device", "Portable")
    assert done.returncode == 1
    assert "set POCL_CACHE_DIR" in done.stderr or "Choose from" in done.stderr
