import nibabel
import numpy as np
import scipy.io
from support.mat_walk import arrays_in
from support.peers import assert_same, random_values, read

LAYOUT = ("--mat-layout", "opencliper")


def test_a_real_cine_keeps_its_layout_by_way_of_nifti(ndcl, listed, real_data):
    cine = real_data / "volumes/opencliper/recon_fullySampled.mat"
    assert listed(f"{cine}:XData")[0]["axes"] == ["y", "x", "time"]
    ndcl("convert", cine, "cine.nii")
    assert listed("cine.nii")[0]["shape"] == [160, 160, 1, 16]
    found = np.asarray(nibabel.load("cine.nii").dataobj)[:, :, 0]
    assert_same(found, read(cine, "XData").swapaxes(0, 1))
    ndcl("convert", "cine.nii", "back.mat", *LAYOUT)
    for name in ("XData", "Dims"):
        assert_same(read("back.mat", name), read(cine, name))


def test_companions_stay_with_their_k_space(ndcl):
    variables = {
        "Dims": np.uint32([[2, 1, 3, 1, 4, 5, 6]]),
        "KData": random_values((6, 5, 3, 4), "complex64"),
        "SensitivityMaps": random_values((6, 5, 3), "complex64"),
        "SamplingMasks": random_values((6, 4), "bool").astype(np.uint32),
        "Trajectories": random_values((6, 5, 4), "complex64"),
    }
    scipy.io.savemat("k.mat", variables)
    ndcl("convert", "k.mat", "out.mat", *LAYOUT, "--mat-version", "7.3")
    written = arrays_in("out.mat")
    assert set(written) == set(variables)
    for name, values in variables.items():
        assert_same(written[name], values)
    assert "left out" in ndcl("convert", "k.mat", "k.cfl").stderr


def test_writing_in_place_renews_dims_and_keeps_the_rest(ndcl):
    scipy.io.savemat(
        "x.mat",
        {
            "Dims": np.uint32([[2, 1, 0, 1, 4, 5, 6]]),
            "XData": np.ones((6, 5, 4)),
            "other": np.eye(2),
        },
    )
    ndcl("run", "x.mat", "x.mat", "crop", "shape=2,3,4", *LAYOUT)
    assert read("x.mat", "Dims").tolist() == [[2, 1, 0, 1, 4, 3, 2]]
    assert_same(read("x.mat", "other"), np.eye(2))
