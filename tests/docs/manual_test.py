"""The samples of the manual. They are what a release promises to keep working."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import nibabel
import numpy as np
import pytest
import scipy.io
from conftest import BIN, ROOT, TOOLBOX
from support.mri import fitted_error, radial, sampled, simulated

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
# These blocks of commands need files of their own, and run in the test that is named.
APART = {
    ("sandbox.md", "sh"): "sandbox/tune",
    ("mri.md", "sh"): "mri/recon",
    ("scaling.md", "sh"): "slabs/files",
    ("python.md", "sh"): "package/check",
    ("motion.md", "text"): "test_motion",
    ("mri.md", "text"): "test_trajectories",
    ("scaling.md", "bash"): "test_the_job_for_a_cluster",
}
PROGRAM = """
#include <ndcl/ndcl.hpp>
{}
int main() {{
  const ndcl::CLapp app;
  const cl::CommandQueue queue = app.stream().queue();
  const ndcl::NDArray input({{8, 8, 8}}, ndcl::DType::float32);
  ndcl::NDArray a = input.clone();
  {}
}}
"""


def blocks(language):
    texts = (page.read_text() for page in PAGES)
    return [code for text in texts for code in re.findall(rf"```{language}\n(.*?)```", text, re.S)]


@pytest.fixture(autouse=True)
def files(in_scratch_folder, ndcl, phantom):
    Path("data").symlink_to(phantom.parent)
    for name in ("scan.mat:bold", "before.nii", "after.nii", "scan.nii.gz"):
        ndcl("convert", phantom, name)
    ndcl("convert", phantom, "bold.nii.gz", "--axes", "x,y,z,time", "--spacing", "4,4,4,2")
    np.save("coils.npy", np.ones((8, 8, 1, 4), np.complex64))
    ndcl("convert", "coils.npy", "kspace.cfl")
    Path("scan.raw").write_bytes(bytes(512 + 64 * 64 * 30 * 2))


def test_commands(ndcl, documented):
    ndcl("run", "bold.nii.gz", "cells.tif", "slice", "axis=time", "at=0")
    ndcl("run", "cells.tif", "psf.tif", "crop", "start=20,20,4", "shape=3")
    frames = nibabel.load("bold.nii.gz").shape[3]
    np.savetxt("design.csv", np.eye(3)[np.arange(frames) % 3], delimiter=",")
    smaller = {"128,128,64,64": "16,16,8,8", "./dev ": "true ", "build/bin/": ""}
    for page in PAGES:
        if page.parent.name != "guides" and (page.name, "sh") not in APART:
            assert (documented(page, smaller) > 0) == ("```sh" in page.read_text())


def test_no_sample_is_left_out():
    # A block without a language shows what is printed.
    everywhere = {"", "sh", "c", "cpp", "python", "matlab", "json"}
    for page in PAGES:
        for language in re.findall(r"^ *```(\w*)\n.*?```", page.read_text(), re.S | re.M):
            assert language in everywhere or (page.name, language) in APART, (page.name, language)


def test_motion(ndcl, documented):
    ndcl("run", "data/bold.nii.gz", "t1.nii", "slice", "axis=time", "at=0")
    ndcl("run", "data/bold.nii.gz", "t2.nii", "slice", "axis=time", "at=9", "negate")
    shutil.copy("t2.nii", "epi.nii")
    shutil.copy("t1.nii", "mni.nii")
    ndcl("run", "t1.nii", "labels.nii", "threshold", "level=300", "cast", "to=uint8")
    shutil.copy("labels.nii", "atlas.nii")
    ndcl("run", "data/bold.nii.gz", "bold.nii.gz", "slice", "axis=time", "stop=4")
    ndcl("run", "bold.nii.gz", "cine.mat", "slice", "axis=z", "at=10")
    template = nibabel.load("mni.nii")
    field = nibabel.Nifti1Image(np.zeros((*template.shape[:3], 1, 3), "f4"), template.affine)
    field.header.set_intent("vector")
    nibabel.save(field, "t1_mni.nii.gz")
    assert documented("motion.md", {}, "text") > 0
    assert np.loadtxt("motion.tsv", skiprows=1).shape == (4, 6)


def test_trajectories(ndcl, documented, loaded):
    image, maps, _ = simulated((32, 32), 4)
    points = radial(32, 48)
    samples = sampled(image[..., None] * maps, points)
    scipy.io.savemat("scan.mat", {"data": samples, "k": (points[0] + 1j * points[1]) / 32})
    for name, array in {"kspace": samples[None], "traj": [*points, 0 * points[0]]}.items():
        np.save("array.npy", np.asarray(array, np.complex64))
        ndcl("convert", "array.npy", f"{name}.cfl", "--force")
    assert documented("mri.md", {"--size 260": "--size 32"}, "text") > 0
    assert fitted_error(loaded("image.mat").squeeze(), image)[0] < 0.07


def test_the_job_for_a_cluster(ndcl, documented):
    ndcl("convert", "bold.nii.gz", "stack.nii")
    documented("scaling.md", {"srun --mpi=pmix --kill-on-bad-exit ": "", "12G": "1G"}, "bash")
    assert Path("smooth.nii").exists()


def test_cpp(ndcl):
    if not (BIN.parent / "lib").is_dir() or not shutil.which(
        "ismrmrd_generate_cartesian_shepp_logan"
    ):
        pytest.skip("it needs the build folder and ismrmrd-tools")
    generator = ["ismrmrd_generate_cartesian_shepp_logan", "-m", "32", "-c", "4", "-o", "scan.h5"]
    subprocess.run(generator, check=True, capture_output=True)
    ndcl("convert", "bold.nii.gz", "bold.nii")
    Path("ramp.cl").write_text(*blocks("c"))
    Path("scale.cl").write_text(
        "kernel void scale(global const float* src, global float* dst, float gain) {"
        "  dst[get_global_id(0)] = gain * src[get_global_id(0)]; }"
    )

    # Quotations run as part of their examples.
    examples = "".join(path.read_text() for path in (ROOT / "examples").glob("*.cpp"))
    samples = [code for code in blocks("cpp") if code not in examples]
    assert len(samples) >= 7
    types = [code for code in samples if code.startswith("struct")]
    statements = [f"{{\n{code}}}\n" for code in samples if code not in types]
    statements.append(
        "static_cast<void>((Square{} | Span{} | Sharpen{} | Rise{}).run(app, input));"
    )
    Path("samples.cpp").write_text(PROGRAM.format("".join(types), "".join(statements)))
    library = BIN.parent / "lib"
    links = [f"-L{library}", f"-Wl,-rpath,{library}", "-lndcl", "-lOpenCL"]
    subprocess.run(["c++", "-std=c++20", f"-I{ROOT}/include", "samples.cpp", *links], check=True)
    subprocess.run(["./a.out"], check=True)
    assert scipy.io.loadmat("study.mat")["bold"].shape == (48, 48, 12, 10)


def test_matlab(octave, ndcl):
    if not (TOOLBOX / "ndcl_mex.mex").exists():
        pytest.skip("the MEX file is not built")
    assert (ROOT / "examples/cg_sense.m").read_text() in blocks("matlab")
    ndcl("convert", "data/kspace.mat", "und2x2.cfl", "--axes", "x,y,coil")
    script = "".join(blocks("matlab"))
    script = f"A = ones(4, 4, 4, 4);\n{script} disp(round(sum(B(:))))"
    assert octave(script, TOOLBOX).split()[-1] == "256"
    assert Path("brain.png").exists()


def test_python():
    names = {}
    exec("".join(blocks("python")), names)
    assert np.array_equal(names["twice"], 2 * names["a"])
    assert Path("mask.nii.gz").exists() and Path("smooth.zarr").exists()


def test_the_tuning_table(ndcl):
    (table,) = blocks("json")
    Path("tuning.json").write_text(json.dumps(json.loads(table)))
    done = ndcl("run", "scan.mat", "out.mat", "abs", env={"NDCL_TUNING_FILE": "tuning.json"})
    assert "warning" not in done.stderr


def test_links_lead_somewhere():
    for page in PAGES:
        for name, anchor in re.findall(r"\]\(([\w./]*)#?([\w-]*)\)", page.read_text()):
            target = page.parent / name if name else page
            assert target.exists(), f"{page.name}: {name}"
            if anchor:
                titles = re.findall(r"^#+ (.*)", target.read_text(), re.M)
                assert anchor in [
                    re.sub(r"[^\w -]", "", one).lower().replace(" ", "-") for one in titles
                ]


def test_the_man_page_has_each_command(ndcl):
    page = ndcl("manual").stdout
    assert ".SS \\&ndcl run IN OUT STEP..." in page
    assert "\\-\\-memory VALUE" in page
    assert all(
        line.split()[0] in (".TH", ".SH", ".SS", ".TP", ".B")
        for line in page.splitlines()
        if line[0] == "."
    )


@pytest.mark.parametrize(
    ("line", "choices"),
    [
        ("re", "recon"),
        ("run --me", "--memory"),
        ("run a.mat b.mat gau", "gaussian"),
        ("run a.mat b.mat abs gaussian si", "sigma="),
        ("run a.mat gau", ""),
    ],
)
def test_completion(ndcl, line, choices):
    script = ndcl("manual", "--completion").stdout
    ask = (
        f'COMP_WORDS=(ndcl {line}); COMP_CWORD={len(line.split())}; _ndcl; echo "${{COMPREPLY[*]}}"'
    )
    done = subprocess.run(["bash", "-c", script + ask], capture_output=True, text=True, check=True)
    assert done.stdout.strip() == choices
