"""Tells the library, in this process and those that it starts, where pip has put a CPU's driver.

It imports nothing of ndcl, since it must run first, and also runs before the command.
"""

import os
import site
import sys
from pathlib import Path

PACKAGE = Path(__file__).parent
INTELS = "Library/bin/intelocl64.dll" if sys.platform == "win32" else "lib/libintelocl.so"

places = (Path(prefix, INTELS) for prefix in (sys.prefix, site.getuserbase()))
driver = next(filter(Path.exists, places), None)
if driver:
    os.environ.setdefault("NDCL_CPU_DRIVER", str(driver))

if sys.platform == "win32":
    # In a build the library lies beside the folder `python`, and in a wheel within the package.
    for programs in filter(Path.is_dir, [PACKAGE / "bin", PACKAGE.parents[1] / "bin"]):
        os.add_dll_directory(str(programs))
    if driver:
        # Without another driver, the only OpenCL.dll is here too.
        os.add_dll_directory(str(driver.parent))
        if str(driver.parent) not in os.get_exec_path():
            os.environ["PATH"] = os.pathsep.join([*os.get_exec_path(), str(driver.parent)])
    elif not any(Path(folder, "OpenCL.dll").exists() for folder in os.get_exec_path()):
        raise ImportError(
            "ndcl needs an OpenCL driver: install your GPU vendor's, or pip install 'ndcl[cpu]'"
        )
