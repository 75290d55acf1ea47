import doctest
import re
import shutil
from pathlib import Path

import ndcl
import numpy as np
import pytest
from conftest import ROOT
from ndcl import sandbox
from ndcl.sandbox import Kernel

SOURCE = """typedef struct { float gain; int2 shift; } settings;
kernel void scale(global const float* src, global float* dst, settings p) {
  const int i = get_global_id(1) * get_global_size(0) + get_global_id(0);
  dst[i] = p.gain * src[i] + p.shift.y * get_global_id(0) + (N == 3);
}"""
X = np.random.default_rng(1).random((6, 8), np.float32)
SCALE = Kernel(
    SOURCE,
    {"src": X, "p": {"gain": np.float32(2), "shift": (0, 1)}},
    defines={"N": 1},
    row_major=True,
)
SCALED = 2 * X + np.arange(8, dtype=np.float32)


def test_a_run_gives_arrays_and_a_verdict():
    report = sandbox.run(SCALE, expect=SCALED)
    assert report.passed and report.seconds >= 0 and np.allclose(report.outputs["dst"], SCALED)
    assert "mismatch" in repr(sandbox.run(SCALE, expect={"dst": ndcl.asarray(X)}))
    with pytest.raises(ndcl.BuildError, match="<source>:1"):
        sandbox.run(Kernel("kernel void k() { oops; }"))


def test_a_sequence_from_a_file_saves_its_result():
    Path("k.cl").write_text(SOURCE)
    p = {"gain": 3, "shift": 0}
    first = Kernel(Path("k.cl"), {"src": X, "p": p}, defines={"N": 1})
    sandbox.run([first, Kernel(arguments={"src": "@dst", "dst": "out.npy", "p": p}, grid=X.shape)])
    assert np.allclose(np.load("out.npy"), 9 * X)


@pytest.mark.skipif(not shutil.which("oclgrind"), reason="Oclgrind is missing")
def test_a_notebook_shows_a_check_and_a_profile():
    slip = Kernel(
        "kernel void k(global int* a) { if (a[4] < 9) a[0] = 1; }", {"a": np.zeros(4, "i4")}
    )
    assert "a[4] &lt; 9" in sandbox.check(slip)._repr_html_()
    report = sandbox.profile(SCALE)
    assert report.launches[0].profile.work.bytes == 2 * X.nbytes
    assert "<svg" in report._repr_html_() and "main limit" in repr(report)


def test_tuning_gives_the_values_that_it_was_given():
    tuning = sandbox.tune(
        SCALE, {"N": range(1, 5), "local": [(4, 2)]}, where="N != 2", expect=SCALED
    )
    assert tuning.best in [{"N": n, "local": (4, 2)} for n in (1, 4)]
    assert tuning.variants[-1].values["N"] == 3 and "differs" in tuning.variants[-1].rejection
    assert tuning.csv.count("\n") == 4 and "rejected N=3" in repr(tuning)


@pytest.mark.skipif(not shutil.which("oclgrind"), reason="Oclgrind is missing")
def test_the_manuals_example(capsys):
    exec(re.search("```python\n(.*?)```", (ROOT / "docs/sandbox.md").read_text(), re.DOTALL)[1], {})
    assert "main limit" in capsys.readouterr().out


@pytest.mark.filterwarnings("ignore::ndcl.Note")
def test_the_examples():
    results = doctest.testmod(sandbox, extraglobs={"ndcl": ndcl})
    assert results.attempted > 0 and results.failed == 0
