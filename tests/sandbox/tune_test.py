import csv
import functools
import json
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from conftest import BIN, ROOT, needs_posix
from support.kernels import copier, kernel


def test_a_bad_variant_costs_only_itself(ndcl):
    copier(
        """dst[i] = src[i];
        #if V == 2
        nonsense
        #endif
        if (V == 3) dst[i + (1L << 44)] = 0;
        while (V == 4 && ((volatile global const float*)src)[i] < 2) {}
        if (V == 5) dst[i] += 1;"""
    )
    words = "src=random:64 dst=out.npy --tune V=1,2,3,4,5,6 --timeout 4 --json"
    report = json.loads(ndcl("kernel", "k.cl", *words.split()).stdout)
    ranked = report["variants"]
    assert {one["values"]["V"] for one in ranked[:2]} == {"1", "6"}
    assert ranked[0]["seconds"] <= ranked[1]["seconds"]
    causes = {one["values"]["V"]: one["rejection"] for one in ranked[2:]}
    assert "k.cl:4" in causes["2"] and "the kernel " in causes["3"]
    assert "timeout" in causes["4"] and "beside V=1, dst differs in 64 of 64" in causes["5"]
    assert report["passed"] and np.load("out.npy").shape == (64,)


def test_constraints_budget_and_names(ndcl):
    words = ("kernel", copier("dst[i] = src[i] + 0 * N;"), "src=random:32,2", "--tune", "N=2,3")
    where = ("--where", "src.0 % N == 0", "--where", "local.count <= 4 * N")
    table = ndcl(
        *words,
        "--tune",
        "local=4,2x4,16",
        "--global",
        "64",
        *where[:2],
        "--where",
        "local.rank == 1",
        *where[2:],
    ).stdout
    assert re.findall(r"^\d+ +(N=\S+ local=\S+)", table, re.MULTILINE) == ["N=2 local=4"]
    assert "left 1 variants untried" in ndcl(*words, "--budget", 0).stdout
    assert "no combination" in ndcl(*words, "--where", "N > 3", status=2).stderr
    assert "nothing uses M" in ndcl(*words, "--tune", "M=1", status=2).stderr
    assert "every variant" in ndcl(*words, "--expect", "negate", status=1).stdout


def test_ranges_and_the_width_of_a_vector(ndcl):
    types = "#define JOIN(a, b) a##b\n#define OF(w) JOIN(float, w)\ntypedef float float1;\n"
    kernel("global const OF(W)* src, global OF(W)* dst, int n", "dst[i] = src[i] + 0 * n;", types)
    words = ("kernel", "k.cl", "src=random:64", "n=0", "--tune", "W=1..4x2", "--csv", "ranks.csv")
    ndcl(*words, "--tune", "n=-1..0,4..9+4")
    rows = list(csv.DictReader(Path("ranks.csv").read_text().splitlines()))
    assert {(row["W"], row["n"]) for row in rows} == {
        (w, n) for w in "124" for n in ("-1", "0", "4", "8")
    }
    assert all(float(row["seconds"]) >= 0 and not row["rejection"] for row in rows)
    assert "no rising range" in ndcl(*words, "--tune", "n=4..1", status=2).stderr


def test_a_log_resumes_and_its_ties_are_told(ndcl):
    words = (
        "kernel",
        copier("dst[i] = src[i] + 0 * N;"),
        "src=random:8",
        "--tune",
        "N=1..5",
        "--log",
        "log",
    )
    assert "left 2 variants" in ndcl(*words, "--trials", 3).stdout
    entries = [json.loads(line) for line in Path("log").read_text().splitlines()]
    for entry, seconds in zip(entries, (5.0, 5.1, 9.0), strict=True):
        entry.update(seconds=seconds, spread_seconds=0.1)
    Path("log").write_text(
        "".join(json.dumps(one, separators=",:") + "\n" for one in entries) + '{"job":"12'
    )
    assert "2 variants tie" in ndcl(*words, "--trials", 3).stdout

    variants = json.loads(ndcl(*words, "--json").stdout)["variants"]
    assert [(one["rank"], one["seconds"]) for one in variants[2:]] == [(3, 5), (3, 5.1), (5, 9)]
    assert len(Path("log").read_text().splitlines()) == 6
    copier("dst[i] = 0 * N;")
    assert "left 4 variants" in ndcl(*words, "--trials", 1).stdout
    assert "other than a log" in ndcl(*words[:-1], "k.cl", status=1).stderr


@needs_posix("signals")
def test_ctrl_c_leaves_the_ranking():
    copier("dst[i] = src[i] + 0 * N;")
    words = [BIN / "ndcl", "kernel", "k.cl", "src=random:8", "--tune", "N=1..999", "--log", "log"]
    heed = functools.partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True, preexec_fn=heed) as run:
        while run.poll() is None and not (
            Path("log").exists() and Path("log").read_text().count("\n") > 1
        ):
            time.sleep(0.05)
        run.send_signal(signal.SIGINT)
        ranking = run.communicate()[0]
    assert run.returncode == -signal.SIGINT and "N=1 " in ranking and "untried" in ranking


def test_a_winner_that_nothing_confirms_is_pointed_out(ndcl):
    done = ndcl("kernel", copier("dst[i] = N;"), "src=random:4", "--tune", "N=2,3")
    assert "no other variant confirms" in done.stderr


def test_watch_reruns_on_save_and_outlives_an_error():
    Path("gain.h").write_text("#define GAIN 3\n")
    copier("dst[i] = GAIN * src[i];", '#include "gain.h"\n')
    words = [BIN / "ndcl", "kernel", "k.cl", "src=random:8", "--expect", "scale by=2", "--watch"]
    words += ["--show", "shown.png"]
    with subprocess.Popen(
        words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    ) as run:

        def next_run():
            return "".join(iter(lambda: re.sub("(?s)^watching.*", "", run.stdout.readline()), ""))

        try:
            assert "mismatch" in next_run()
            Path("shown.png").unlink()
            Path("gain.h").write_text("#define GAIN oops\n")
            assert "oops" in next_run()
            Path("gain.h").write_text("#define GAIN 2\n")
            report = next_run()
            assert " in time, " in report and "the error of dst from 0.5 to 0" in report
            assert Path("shown.png").exists()
        finally:
            run.terminate()


def test_plans_consult_the_table_that_tune_writes(ndcl):
    table = Path("new/tuning.json")
    env = {"NDCL_TUNING_FILE": str(table)}
    steps = ("--shape", "40,30,4", "median", "size=3,3,1")
    result = json.loads(ndcl("tune", *steps, "--json", env=env).stdout)["results"][0]
    stored = json.loads(table.read_text())
    assert stored["version"] == 1 and stored["devices"][0]["values"] == result["values"]
    assert result["seconds"] <= result["default_seconds"]

    def source(rows):
        stored["devices"][0]["values"] = {"median.rows": rows, "of.a.later.release": 5}
        table.write_text(json.dumps(stored))
        return ndcl("bench", *steps, "--source", env=env)

    assert source(1).stdout != source(2).stdout
    assert "median.rows cannot be 1000" in source(1000).stderr


@pytest.mark.parametrize(
    "text", ["", '{"version": 1, "devices": [{', '{"version": 2}', "[" * 99999]
)
def test_a_damaged_table_is_ignored_with_a_warning(ndcl, phantom, text):
    Path("t.json").write_text(text)
    done = ndcl("run", phantom, "out.mat", "mean", env={"NDCL_TUNING_FILE": "t.json"})
    assert "warning: the tuning table 't.json' is ignored" in done.stderr


def test_tune_keeps_a_damaged_table(ndcl):
    Path("t.json").write_text("mine")
    ndcl("tune", "--shape", 64, "abs", env={"NDCL_TUNING_FILE": "t.json"})
    assert Path("t.json.old").read_text() == "mine"
    assert json.loads(Path("t.json").read_text())["version"] == 1


@pytest.mark.skipif(not shutil.which("oclgrind"), reason="Oclgrind is missing")
def test_the_tutorials_commands_do_what_it_says(documented, monkeypatch):
    Path("examples").symlink_to(ROOT / "examples")
    monkeypatch.setenv("NDCL_TUNING_FILE", "tuning.json")
    assert documented("sandbox.md", {"128,128,32,16": "20,9,3,4", "=1,2,4,8": "=1,4"}) >= 11
