"""What each operating system does in its own way: names, replacing, locks, Ctrl-C and folders."""

import os
import signal
import stat
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
import scipy.io
from conftest import BIN, names_in

ON_WINDOWS = sys.platform == "win32"
FOLDER = Path("données 脑 мозг 🧠 %PATH% $HOME")
FORMS = [
    "mat",
    "mat --compress",
    "mat --mat-version 7.3",
    "nii",
    "nii.gz",
    "npy",
    "cfl",
    "png",
    "tif",
    "tif --compress",
    "h5",
    "h5 --compress",
    "mrc",
    "csv",
]


@pytest.fixture(autouse=True)
def values(in_scratch_folder):
    # With the bytes that a file in text mode would change or end at.
    values = np.random.default_rng(1).choice([10, 13, 26, 0x0A0D, 7], (60, 50)).astype("uint16")
    np.save("source.npy", values)
    return values


@pytest.mark.parametrize("form", FORMS)
def test_a_file_with_any_letters_in_its_path_is_replaced_by_its_own_result(
    ndcl, loaded, values, form
):
    extension, *options = form.split()
    FOLDER.mkdir()
    path = (FOLDER / f"größe λ.{extension}").resolve()
    ndcl("convert", "source.npy", path, *options)
    ndcl("run", path, path, *options, "flip", "axes=0")
    assert np.array_equal(loaded(path).squeeze(), values[::-1])
    assert path.name in ndcl("info", path).stdout
    assert {Path(name).stem.split(".")[0] for name in names_in(FOLDER)} == {"größe λ"}


def test_a_name_follows_a_whole_path_and_a_drive_is_none(ndcl, loaded, values):
    FOLDER.mkdir()
    for location in (f"{FOLDER.resolve() / 'a.h5'}:scans/é", f"{FOLDER.resolve() / 'a.mat'}:x"):
        ndcl("convert", "source.npy", location)
        assert np.array_equal(loaded(location), values)
    absent = Path("absent").resolve()
    assert f"'{absent}'" in ndcl("info", absent, status=1).stderr


def test_a_path_may_be_long(ndcl, loaded, values):
    path = Path.cwd().joinpath(*["a" * 60] * 5, "a.nii")
    path.parent.mkdir(parents=True)
    for _ in range(2):
        ndcl("convert", "source.npy", path)
    assert np.array_equal(loaded(path), values)


def test_a_write_protected_file_stays(ndcl):
    if not ON_WINDOWS and os.geteuid() == 0:
        pytest.skip("root may write anything")
    Path("a.npy").write_text("earlier result")
    Path("a.npy").chmod(stat.S_IREAD)
    assert "write-protected" in ndcl("convert", "source.npy", "a.npy", status=1).stderr
    assert Path("a.npy").read_text() == "earlier result"


def test_processes_that_add_to_one_file_take_turns(values):
    names = [f"x{number}" for number in range(8)]
    commands = [
        subprocess.Popen([BIN / "ndcl", "convert", "source.npy", f"a.mat:{name}"]) for name in names
    ]
    assert [command.wait() for command in commands] == [0] * len(names)
    saved = scipy.io.loadmat("a.mat")
    assert all(np.array_equal(saved[name], values) for name in names)
    assert names_in() == ["a.mat", "source.npy"]


def press_ctrl_c(command):
    if not ON_WINDOWS:
        return command.send_signal(signal.SIGINT)
    # It reaches all who share a console, so another process joins that of the command.
    script = (
        "from ctypes import windll; api = windll.kernel32; api.FreeConsole();"
        f"api.AttachConsole({command.pid}); api.GenerateConsoleCtrlEvent(0, 0)"
    )
    return subprocess.run([sys.executable, "-S", "-c", script], capture_output=True, check=False)


@pytest.mark.parametrize("output", ["a.nii.gz", "a.h5 --compress --force"])
def test_ctrl_c_leaves_the_old_output_and_nothing_else(output):
    np.save("source.npy", np.random.default_rng(2).random(60_000_000, "float32"))
    path = Path(output.split()[0])
    path.write_text("earlier result")
    options = (
        {"creationflags": subprocess.CREATE_NO_WINDOW}
        if ON_WINDOWS
        else {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    )
    command = subprocess.Popen([BIN / "ndcl", "convert", "source.npy", *output.split()], **options)

    def is_writing():
        try:
            return any(part.stat().st_size > 1e6 for part in Path().glob(".ndcl-*.part"))
        except (FileNotFoundError, PermissionError):
            return False

    while not is_writing():
        assert command.poll() is None
        time.sleep(0.005)
    press_ctrl_c(command)
    assert command.wait() == (0xC000013A if ON_WINDOWS else -signal.SIGINT)
    assert path.read_text() == "earlier result"
    assert names_in() == [path.name, "source.npy"]


def test_kernels_are_kept_in_the_users_own_cache(ndcl):
    home = FOLDER.resolve()
    home.mkdir()
    usual = {"win32": "", "darwin": "Library/Caches", "linux": ".cache"}[sys.platform]
    env = {"HOME": str(home), "LOCALAPPDATA": str(home), "NDCL_CACHE_DIR": "", "XDG_CACHE_HOME": ""}
    words = ("precompile", "abs", "--dtype", "int16", "--shape", "8,8")
    assert not ndcl(*words, env=env).stderr.startswith("compiled 0")
    assert list((home / usual / "ndcl").glob("*.program"))
    assert ndcl(*words, env=env).stderr.startswith("compiled 0")


def test_kernels_are_found_on_a_path_of_several_folders(ndcl):
    (FOLDER / "core").mkdir(parents=True)
    (FOLDER / "core/mine.cl").write_text("#define GAIN 3")
    source = FOLDER / "größe.cl"
    source.write_text(
        "#include <ndcl/core/mine.cl>\n"
        "kernel void gain(global const ushort* src, global ushort* dst) {\n"
        "  dst[get_global_id(0)] = GAIN * src[get_global_id(0)];\n"
        "}\n"
    )
    env = {"NDCL_KERNEL_PATH": os.pathsep.join([str(Path.cwd()), str(FOLDER.resolve())])}
    ndcl("kernel", source, "src=source.npy", "dst=out.npy", "--global", "src.count", env=env)
    assert np.array_equal(np.load("out.npy"), 3 * np.load("source.npy"))


def test_a_driver_that_cannot_be_loaded_is_named(ndcl):
    if sys.platform != "linux":
        pytest.skip("only Linux can hide its drivers")
    Path("none").mkdir()
    env = {"OCL_ICD_VENDORS": "none", "NDCL_CPU_DRIVER": "absent.so"}
    assert "NDCL_CPU_DRIVER names 'absent.so'" in ndcl("devices", status=1, env=env).stderr


def test_a_driver_that_is_not_registered_runs_kernels(ndcl, values):
    registered = Path("/etc/OpenCL/vendors/pocl.icd")
    if not registered.exists():
        pytest.skip("PoCL is not installed")
    Path("none").mkdir()
    env = {"OCL_ICD_VENDORS": "none", "NDCL_CPU_DRIVER": registered.read_text().strip()}
    ndcl("run", "source.npy", "out.npy", "flip", "axes=0", env=env)
    assert np.array_equal(np.load("out.npy"), values[::-1])


@pytest.mark.parametrize("number", ["1e999", "-1e999", "1e-999"])
def test_a_number_beyond_the_range_of_doubles_is_refused(ndcl, number):
    assert number in ndcl("run", "source.npy", "a.npy", "scale", f"by={number}", status=2).stderr
