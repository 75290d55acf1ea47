"""Threads, signals, forks and drivers."""

import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import ndcl
import numpy as np
import pytest
from conftest import needs_posix
from support.peers import assert_close, random_values, shrinking_mean

START = "import ndcl, numpy as np, os\n"
# It would take minutes.
ENDLESS = "max repeat times=1000 " * 9


def python(code, **environment):
    words = [sys.executable, "-c", START + code]
    done = subprocess.run(words, capture_output=True, text=True, env=os.environ | environment)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_threads_share_a_device_and_arrays():
    values = random_values((40, 30), "float32")
    shared = ndcl.asarray(values)

    def work(number):
        result = ndcl.mean(shared if number % 2 else values[number:])
        assert_close(np.asarray(result), shrinking_mean(values[number * (1 - number % 2) :], 3))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, list(range(20)) * 5))


def test_other_threads_run_during_a_call():
    values, out = np.ones((300, 300), np.float32), np.zeros((300, 300), np.float32)
    steps = ndcl.Pipeline("mean repeat times=300 scale by=2")
    worker = threading.Thread(target=lambda: steps(values, out=out, device="cpu"))
    worker.start()
    seen = set()
    while worker.is_alive():
        seen.add(float(out[0, 0]))
    # A CPU computes in the output itself, which holds ones until the last pass doubles them.
    assert 1 in seen and out[0, 0] == 2


@needs_posix("signals")
@pytest.mark.parametrize(
    ("array", "out"), [("a", "None"), ("a", "np.empty_like(a)"), ("ndcl.asarray(a)", "a")]
)
def test_ctrl_c_stops_a_call(array, out):
    code = f"""
a = np.ones((6000, 6000), np.float32)
ndcl.flip(a)
try:
    print(flush=True)
    ndcl.run({array}, {ENDLESS!r}, out={out})
except KeyboardInterrupt:
    print(ndcl.flip(a[:2, :2]).sum())
"""
    with subprocess.Popen([sys.executable, "-c", START + code], stdout=subprocess.PIPE) as child:
        child.stdout.readline()
        with pytest.raises(subprocess.TimeoutExpired):
            child.wait(1)
        child.send_signal(signal.SIGINT)
        try:
            assert child.communicate(timeout=60)[0] == b"4.0\n"
        finally:
            child.kill()


@needs_posix("fork")
def test_a_fork_works_before_the_first_call_and_raises_after():
    printed = python("""
import warnings; warnings.simplefilter("ignore")
def in_child():
    if os.fork() == 0:
        for work in (lambda: ndcl.abs(np.ones(2)).sum(), lambda: kept.pop()[0]):
            try:
                print(work())
            except ndcl.DeviceError as error:
                print("spawn" in str(error))
        raise SystemExit
    assert os.wait()[1] == 0
kept = [ndcl.asarray(np.ones(2))]
in_child()
kept = [ndcl.abs(kept[0]), ndcl.abs(kept[0])]
in_child()
""")
    assert printed.split() == ["2.0", "1.0", "True", "True"]


@needs_posix("list of drivers")
def test_importing_opens_no_device_and_a_missing_driver_is_named(tmp_path):
    assert "pocl" not in python("print(open('/proc/self/maps').read())")
    code = "try: ndcl.mean(np.ones(3))\nexcept ndcl.DeviceError as error: print(error)"
    assert "apt install pocl-opencl-icd" in python(code, OCL_ICD_VENDORS=str(tmp_path))
