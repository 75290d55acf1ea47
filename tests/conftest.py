import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).parents[1]
BIN = Path(os.environ.get("NDCL_BIN", ROOT / "build/bin")).resolve()
TOOLBOX = BIN.parent / "matlab"
os.environ.setdefault("NDCL_DRAFTS", "0")
# Tests start programs in other folders, which under Wine are on another drive.
if "PYTHONPATH" in os.environ:
    folders = os.environ["PYTHONPATH"].split(os.pathsep)
    os.environ["PYTHONPATH"] = os.pathsep.join(str(Path(one).resolve()) for one in folders)


def needs_posix(what):
    return pytest.mark.skipif(os.name != "posix", reason=f"it needs POSIX's {what}")


def names_in(folder="."):
    return sorted(path.name for path in Path(folder).iterdir())


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def program():
    """Runs a built program, checks its exit status, and returns what it printed."""

    def run(name, *words, status=0, env=None, **options):
        done = subprocess.run(
            [BIN / name, *map(str, words)],
            capture_output=True,
            encoding="utf-8",
            env=os.environ | (env or {}),
            check=False,
            **options,
        )
        assert done.returncode == status, done.stderr
        return done

    return run


@pytest.fixture
def ndcl(program):
    return lambda *words, **options: program("ndcl", *words, **options)


@pytest.fixture
def steps(ndcl):
    """Runs steps on an array, with further ones as NAME.npy. It gives the result, and those that
    are to be saved; or the message."""

    def run(array, text, *options, save=(), status=0, **others):
        for name, one in ({"in": array} | others).items():
            np.save(f"{name}.npy", one)
        saves = [word for name in save for word in ("--save", f"{name}=saved_{name}.npy")]
        done = ndcl("run", "in.npy", "out.npy", *saves, *options, *text.split(), status=status)
        if status:
            return done.stderr
        assert "--memory" not in options or "slabs" in done.stderr
        results = [np.load("out.npy"), *(np.load(f"saved_{name}.npy") for name in save)]
        return results if save else results[0]

    return run


@pytest.fixture
def loaded(ndcl):
    """The array that ndcl reads from a location."""

    def load(location, *options):
        ndcl("convert", location, "loaded.npy", *options)
        return np.load("loaded.npy")

    return load


@pytest.fixture
def listed(ndcl):
    """The variables that ndcl info finds."""
    return lambda *words: json.loads(ndcl("info", *words, "--json").stdout)["variables"]


@pytest.fixture
def octave():
    """Runs a script with the command and a folder's ndcl at hand, and returns what it printed."""
    if not shutil.which("octave-cli"):
        pytest.skip("Octave is not installed")

    def run(script, folder=ROOT / "src/matlab/toolbox"):
        words = ["octave-cli", "--norc", "--path", folder, "--eval", script]
        environment = os.environ | {"PATH": f"{BIN}:{os.environ['PATH']}"}
        done = subprocess.run(words, capture_output=True, text=True, env=environment, check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


@pytest.fixture
def phantom():
    return ROOT / "data/phantom.mat"


@pytest.fixture
def real_data():
    if "NDCL_TEST_DATA" not in os.environ:
        pytest.skip("NDCL_TEST_DATA is not set")
    folder = ROOT / os.environ["NDCL_TEST_DATA"]
    assert folder.is_dir()
    return folder


@pytest.fixture
def documented():
    """Runs the blocks of a page, with smaller sizes, and counts their commands."""

    def run(page, replacements, language="sh"):
        if os.name != "posix":
            pytest.skip("it needs POSIX's shell")
        text = (ROOT / "docs" / page).read_text().replace("\\\n", "")
        for old, new in replacements.items():
            text = text.replace(old, new)
        blocks = re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)
        commands = [line for block in blocks for line in block.splitlines()]
        environment = os.environ | {"PATH": f"{BIN}:{os.environ['PATH']}"}
        for command in commands:
            words = ["sh", "-c", command]
            done = subprocess.run(
                words, capture_output=True, text=True, env=environment, check=False
            )
            assert done.returncode == command.endswith("# fails"), (
                command + done.stdout + done.stderr
            )
        return len(commands)

    return run


@pytest.fixture
def recon(ndcl):
    def run(kspace, *words, axes="x,y,coil", status=0, **files):
        np.save("k.npy", kspace)
        for name, array in files.items():
            np.save(f"{name}.npy", array)
            words += (f"--{name}", f"{name}.npy")
        done = ndcl("recon", "k.npy", "out.npy", *words, "--axes", axes, status=status)
        return done.stderr if status else np.load("out.npy")

    return run
