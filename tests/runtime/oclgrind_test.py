import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from conftest import BIN, ROOT


def shipped_kernels():
    for path in (ROOT / "kernels").rglob("*.cl"):
        text = path.read_text()
        yield from re.findall(r"^kernel (?:__attribute__.*\s)?void ([a-z_]+)\(", text, re.M)
        if "<ndcl/engines/stencil.cl>" in text:
            yield path.stem


@pytest.mark.skipif(not shutil.which("oclgrind"), reason="Oclgrind is missing")
def test_every_kernel_is_free_of_races_and_stray_accesses():
    limits = ["--max-wgsize", "256", "--local-mem-size", "32768"]
    # Oclgrind cannot run all that LLVM leaves where it inlines and optimises.
    options = ["--build-options", "-Dalways_inline=noinline -cl-opt-disable"]
    done = subprocess.run(
        [
            "oclgrind",
            "--data-races",
            "--log",
            "log",
            *limits,
            *options,
            BIN / "ndcl_tests",
            "[simulated]",
        ],
        capture_output=True,
        text=True,
        env=os.environ | {"NDCL_DEVICE": "oclgrind"},
        check=False,
    )
    assert Path("log").read_text() == ""
    assert done.returncode == 0, done.stdout + done.stderr
    launched = set(re.findall(r"^launched (\w+)", done.stdout, re.M))
    assert set(shipped_kernels()) - launched == set()
    assert {"separable_cpu", "separable_gpu"} < set(shipped_kernels())
    assert any(name.startswith("lines") for name in launched)
