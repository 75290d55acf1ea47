"""Whole jobs on real files."""

import re

import nibabel as nib
import numpy as np
import pytest
import scipy.ndimage
import tifffile
from conftest import ROOT
from PIL import Image
from skimage.filters import threshold_otsu as otsu
from support.mri import error


def documented_steps(number):
    text = (ROOT / "docs/measuring.md").read_text().replace("\\\n", "")
    return re.findall(r"^ndcl run cells.tif (.*)", text, re.M)[number]


def test_the_temporal_snr_of_an_fmri_run(ndcl, real_data):
    steps = """--save clean=clean.nii.gz --save motion=motion.tsv
      register model=rigid gaussian fwhm=6mm axes=space detrend keep_mean=true keep as=clean
      reduce op=std axes=time keep as=sd use from=@clean reduce op=mean axes=time
      divide value=@sd"""
    ndcl("run", real_data / "brain/studyforrest/bold.nii.gz", "tsnr.nii.gz", *steps.split())
    clean = nib.load("clean.nii.gz").get_fdata()
    expected = clean.mean(3) / clean.std(3, ddof=1)
    assert error(nib.load("tsnr.nii.gz").get_fdata(), expected) < 1e-5
    assert abs(clean @ np.arange(-19, 20)).max() < 1e-4 * clean.max()
    assert np.loadtxt("motion.tsv", skiprows=1).shape == (39, 6)


@pytest.mark.parametrize(("name", "memory"), [("img2d", "1500k"), ("img3d", "1G")])
def test_nuclei_are_found_as_scipy_finds_them(ndcl, real_data, name, memory):
    path = real_data / f"microscopy/stardist/{name}.tif"
    ndcl("run", path, *documented_steps(0).split(), "--memory", memory)
    image = tifffile.imread(path)
    smooth = scipy.ndimage.gaussian_filter(scipy.ndimage.white_tophat(image, 31).astype("f4"), 1)
    mask = scipy.ndimage.binary_fill_holes(smooth > otsu(smooth))
    labels, table = (
        tifffile.imread("labels.tif"),
        np.genfromtxt("nuclei.csv", names=True, delimiter=","),
    )
    assert np.mean((labels > 0) != mask) < 1e-4
    assert len(table) == scipy.ndimage.label(labels)[1] == labels.max()
    assert np.allclose(table["mean"], scipy.ndimage.mean(image, labels, table["label"].astype(int)))

    ndcl("show", path, "labels.png", "--labels", "labels.tif")
    is_coloured = np.ptp(np.asarray(Image.open("labels.png")), 2) > 0
    shown = labels if labels.ndim == 2 else labels[len(labels) // 2]
    zoom = len(is_coloured) // len(shown)
    assert (is_coloured[::zoom, ::zoom] == (shown > 0)).all()
    assert (
        "does not label" in ndcl("show", path, "x.png", "--labels", "nuclei.csv", status=2).stderr
    )


@pytest.mark.parametrize(("name", "sigma", "count"), [("img2d", 2, 125), ("img3d", 0.7, 51)])
def test_a_watershed_counts_the_nuclei(ndcl, real_data, name, sigma, count):
    steps = documented_steps(1).replace("sigma=2", f"sigma={sigma}")
    ndcl("run", real_data / f"microscopy/stardist/{name}.tif", *steps.split())
    assert abs(len(np.loadtxt("nuclei.csv", skiprows=1, delimiter=",")) / count - 1) < 0.15
