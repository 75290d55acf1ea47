import contextlib
import os
import pty
import subprocess

from conftest import BIN


def at_terminal(*words, typed="n\n", env=None):
    """Runs the command as a person would, and gives its status and all that the terminal got."""
    terminal, other_end = pty.openpty()
    ends = {"stdin": other_end, "stdout": other_end, "stderr": other_end}
    command = subprocess.Popen([BIN / "ndcl", *words], env=os.environ | (env or {}), **ends)
    os.close(other_end)
    os.write(terminal, typed.encode())
    shown = b""
    # Reading fails once the other end is closed.
    with contextlib.suppress(OSError):
        while piece := os.read(terminal, 4096):
            shown += piece
    os.close(terminal)
    return command.wait(), shown.decode()
