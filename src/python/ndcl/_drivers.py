"""Tells the library, in this process and those that it starts, where pip has put a CPU's driver.

It imports nothing of ndcl, since it must run first, and also runs before the command.
"""

import os
import sys
from collections.abc import Iterator
from pathlib import Path

PACKAGE = Path(__file__).parent


def _installed(pattern: str) -> Iterator[Path]:
    for folder in [PACKAGE.parent, *map(Path, sys.path), Path(sys.prefix)]:
        yield from folder.glob(pattern)


def _add_to_path(folder: Path) -> None:
    folders = os.get_exec_path()
    if str(folder) not in folders:
        os.environ["PATH"] = os.pathsep.join([*folders, str(folder)])


if sys.platform == "win32":
    # In a build the library lies beside the folder `python`, and in a wheel within the package.
    for programs in filter(Path.is_dir, [PACKAGE / "bin", PACKAGE.parents[1] / "bin"]):
        os.add_dll_directory(str(programs))
    if driver := next(_installed("Library/bin/intelocl64.dll"), None):
        os.environ.setdefault("NDCL_CPU_DRIVER", str(driver))
        # Without another driver, the only OpenCL.dll is here too.
        os.add_dll_directory(str(driver.parent))
        _add_to_path(driver.parent)
    elif not any(Path(folder, "OpenCL.dll").exists() for folder in os.get_exec_path()):
        raise ImportError(
            "ndcl needs an OpenCL driver: install your GPU vendor's, or pip install 'ndcl[cpu]'"
        )
elif driver := next(_installed("pyopencl/.libs/libpocl*.so"), None):
    os.environ.setdefault("NDCL_CPU_DRIVER", str(driver))
    if linker := next(_installed("ziglang/zig"), None):
        os.environ["NDCL_ZIG"] = str(linker)
        _add_to_path(PACKAGE / "linker")
