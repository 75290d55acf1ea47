"""Starts the command that the wheel carries, without the time that importing NumPy takes."""

import os
import signal
import sys
from pathlib import Path


def main() -> None:
    # Python ignores these, and a program that it starts would too.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execv(Path(__file__).parent / "ndcl/bin/ndcl", ["ndcl", *sys.argv[1:]])
