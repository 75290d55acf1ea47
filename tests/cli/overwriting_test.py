"""Outputs that are inputs, the questions at a terminal, --force and --no-clobber."""

from pathlib import Path

import numpy as np
import pytest
import scipy.io
from support.kernels import SCALE
from support.mat_walk import arrays_in
from support.peers import random_values
from support.terminal import at_terminal

VALUES = random_values((8, 8), "float32")
QUESTION = "[y/N]"
COMMANDS = [
    "run a.npy {} abs",
    "convert a.npy {}",
    "recon a.npy {} rss",
    "maps a.npy {}",
    "kernel scale.cl src=a.npy dst={} gain=2",
]


@pytest.fixture(autouse=True)
def files(in_scratch_folder):
    np.save("a.npy", VALUES)
    np.save("b.npy", -VALUES)
    scipy.io.savemat("many.mat", {"data": VALUES, "notes": 1, "tr": 2})
    Path("scale.cl").write_text(SCALE)


def contents():
    return {path: path.read_bytes() for path in Path().iterdir()}


@pytest.mark.parametrize(
    "line",
    [
        "recon k.cfl k.hdr rss",
        "recon k.hdr ./k.cfl rss",
        "recon a.npy k.hdr --maps k.cfl sense",
        "recon a.npy k.cfl --mask k.hdr rss",
        "recon a.npy k.hdr rss multiply value=k.cfl",
        "recon many.mat many.mat:data rss",
        "maps k.cfl k.hdr",
        "convert k.cfl k.hdr",
        "run k.cfl k.hdr abs",
        "run a.npy k.hdr multiply value=k.cfl",
        "run k.cfl out.npy abs --trace k.hdr",
        "run a.npy out.npy convolve weights=b.npy --trace b.npy",
        "show k.hdr link.png",
        "kernel scale.cl src=a.npy dst=k.hdr gain=2 --expect k.cfl",
        "kernel scale.cl src=a.npy dst=b.npy gain=-1 --expect b.npy",
    ],
)
def test_an_input_is_not_replaced_under_another_name(ndcl, line):
    ndcl("convert", "a.npy", "k.cfl")
    Path("link.png").symlink_to("k.cfl")
    before = contents()
    assert "would replace" in ndcl(*line.split(), status=2).stderr
    assert contents() == before


@pytest.mark.parametrize("command", COMMANDS)
def test_a_person_is_asked_and_no_clobber_refuses(ndcl, command):
    before = contents()
    words = command.format("b.npy").split()
    status, shown = at_terminal(*words, typed="n\n")
    assert status == 1 and QUESTION in shown and "another input" in shown
    assert "--no-clobber" in ndcl(*words, "--no-clobber", status=1).stderr
    assert contents() == before


@pytest.mark.parametrize(("typed", "replaces"), [("y\n", True), ("\n", False), ("\4", False)])
def test_only_yes_replaces(typed, replaces):
    assert at_terminal("convert", "a.npy", "b.npy", typed=typed)[0] == (0 if replaces else 1)
    assert np.array_equal(np.load("b.npy"), VALUES if replaces else -VALUES)


def test_a_picture_that_may_be_a_second_input(ndcl):
    for name in ("a.png", "b.png"):
        ndcl("show", "a.npy", name)
    assert QUESTION in at_terminal("show", "a.png", "b.png", typed="n\n")[1]
    assert at_terminal("show", "a.npy", "b.png")[0] == 0
    ndcl("show", "a.npy", "b.png", "--no-clobber", status=1)


@pytest.mark.parametrize(
    "line",
    [
        "a.npy b.npy --force",
        "a.npy many.mat --force",
        "a.npy a.npy",
        "a.npy many.mat:tr",
        "many.mat many.mat",
        "many.mat:data many.mat:new",
    ],
)
def test_what_is_meant_is_not_questioned(line):
    status, shown = at_terminal("convert", *line.split())
    assert status == 0 and QUESTION not in shown


def test_an_earlier_result_in_another_format_is_not_questioned():
    for name in ("out.nii", "out.mat", "out.cfl") * 2:
        assert at_terminal("convert", "a.npy", name)[0] == 0


def test_a_script_is_not_asked(ndcl):
    for name in ("b.npy", "many.mat"):
        assert ndcl("convert", "a.npy", name, input="n\n").stderr.startswith("wrote")
    assert np.array_equal(np.load("b.npy"), VALUES) and "notes" in arrays_in("many.mat")


def test_no_clobber_adds_what_is_new(ndcl):
    ndcl("convert", "a.npy", "many.mat:new", "--no-clobber")
    ndcl("convert", "a.npy", "many.mat:tr", "--no-clobber", status=1)
    assert arrays_in("many.mat")["tr"] == 2 and "new" in arrays_in("many.mat")
    Path("k.hdr").write_text("# Dimensions\n1\n")
    ndcl("convert", "a.npy", "k.cfl", "--no-clobber", status=1)
    ndcl("convert", "a.npy", "c.npy", "--no-clobber", "--force", status=2)

    Path("out").mkdir()
    Path("out/a.npy").write_text("earlier")
    done = ndcl("run", "a.npy", "b.npy", "out", "abs", "--no-clobber", status=1)
    assert "wrote 1 of 2" in done.stderr and Path("out/a.npy").read_text() == "earlier"
