import numpy as np
import pytest
from support.mat_walk import arrays_in
from support.peers import NUMBERS, assert_same, random_values


@pytest.mark.parametrize("options", [[], ["--compress"], ["--mat-version", "7.3"]])
def test_octave_opens_what_we_write(ndcl, octave, options):
    arrays = {f"a_{dtype}": random_values((3, 4, 5), dtype) for dtype in ["bool", *NUMBERS]}
    for name, values in arrays.items():
        np.save("in.npy", values)
        ndcl("convert", "in.npy", f"ours.mat:{name}", *options)
    octave("all = load('ours.mat'); save('-v7', 'theirs.mat', '-struct', 'all')")
    theirs = arrays_in("theirs.mat")
    for name, values in arrays.items():
        assert np.array_equal(theirs[name], values), name


def test_what_octave_saves_is_read_or_explained(ndcl, octave, loaded):
    octave(
        "x = [1 2; 0 4i]; s = sparse(x); save text.mat x; save -v4 4.mat x s; save -v7 7.mat x s"
    )
    assert "save -v7" in ndcl("info", "text.mat", status=1).stderr
    for location in ["4.mat:x", "4.mat:s", "7.mat:x", "7.mat:s"]:
        assert_same(loaded(location), np.array([[1, 2], [0, 4j]]))
