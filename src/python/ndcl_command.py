"""Starts the command that the wheel carries, without the time that importing NumPy takes."""

import os
import runpy
import signal
import subprocess
import sys
from pathlib import Path


def main() -> None:
    package = Path(__file__).parent / "ndcl"
    try:
        runpy.run_path(str(package / "_drivers.py"))
    except ImportError as error:
        sys.exit(str(error))
    if sys.platform == "win32":
        # A process cannot be replaced there. The command hears Ctrl-C itself.
        signal.signal(signal.SIGINT, lambda *_: None)
        sys.exit(subprocess.call([package / "bin/ndcl.exe", *sys.argv[1:]]))
    # Python ignores these, and a program that it starts would too.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(package / "bin/ndcl", ["ndcl", *sys.argv[1:]])
