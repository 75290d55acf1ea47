"""The counts are exact for these kernels. Nothing here depends on a time."""

import json
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest
from conftest import ROOT
from support.kernels import copier, kernel

pytestmark = pytest.mark.skipif(not shutil.which("oclgrind"), reason="Oclgrind is missing")
SIDE = 1024
TILES = "--global src.0,src.1/4 --local 32,8"


@pytest.fixture
def profile(ndcl):
    def run(*words):
        report = json.loads(ndcl("kernel", *words, "--profile", "--json").stdout)
        return [launch["profile"] for launch in report["launches"]]

    return run


def kinds(profile):
    return [finding["kind"] for finding in profile["findings"]]


@pytest.mark.parametrize(
    ("mistake", "wrong", "mended"),
    [
        ("strided access", "strided", "strided_mended"),
        ("bank conflict", f"conflicting {TILES}", f"conflicting_mended {TILES}"),
        ("spill", "spilling", "spilling_mended"),
        ("too few work items", "scarce --global src.0", "strided_mended"),
        ("redundant loads", "repeating", "repeating_mended --global src.0,src.1/32"),
    ],
)
def test_each_classic_mistake_is_named(ndcl, profile, mistake, wrong, mended):
    words = (ROOT / "examples/mistakes.cl", f"src=random:{SIDE},{SIDE}", "--name")
    assert kinds(*profile(*words, *wrong.split(), "dst=out.npy")) == [mistake]
    assert mistake not in kinds(*profile(*words, *mended.split(), "--expect", "out.npy"))


def test_a_lines_counts_and_the_work(ndcl, profile):
    body = """local float t[64]; const int l = get_local_id(0);
        t[l] = src[2 * i] * src[2 * i + 1];
        barrier(CLK_LOCAL_MEM_FENCE);
        dst[i] = sqrt(t[l * 2 % 64]);
        if (l % 2) dst[i] = 0;"""
    words = (copier(body), "src=random:131072", "dst.shape=65536", "--global", 65536, "--local", 64)
    (own,) = profile(*words, "--roofline", "roof.svg")
    lines = {line["place"]: line for line in own["lines"]}
    load, store = lines["k.cl:3"], lines["k.cl:5"]
    assert (load["global_loads"], load["coalescing"], load["local_stores"]) == (2, 0.5, 1)
    assert (store["local_loads"], store["bank_conflicts"]) == (1, 2)
    assert (own["groups"], own["simulated_groups"]) == (1024, 64)
    work = own["work"]
    assert (work["bytes"], work["single_operations"], work["functions"]) == (
        12 << 16,
        1 << 16,
        1 << 16,
    )
    assert all(own["limits"][kind] > 0 for kind in ("bytes", "single_operations", "functions"))
    assert own["resources"]["local_bytes"] >= 256 and own["main_limit"].count(". ") == 0
    picture = ElementTree.parse("roof.svg").getroot()
    assert any(text.startswith("k: ") for text in picture.itertext())


def test_divergence_and_atomics(profile):
    body = """float v = src[i]; if (i % 32 == 0) for (int k = 0; k < 99; ++k) v = v * v + src[k];
        dst[i] = v;"""
    (own,) = profile(copier(body), "src=zeros:262144")
    assert "divergence" in kinds(own) and own["lines"][0]["divergence"] > 0
    kernel("global int* sum, global const int* src", "atomic_add(sum, src[i]);")
    (own,) = profile("k.cl", "src=random:262144", "sum.from=zeros:1", "--global", "src.count")
    assert kinds(own) == ["contended atomics"]


def test_a_later_kernel_is_traced_on_what_the_earlier_wrote(profile):
    Path("k.cl").write_text("""#define I get_global_id(0)
        kernel void spread(global int* at) { at[I] = I * 97 % get_global_size(0); }
        kernel void fetch(global const int* at, global int* to) { to[I] = at[at[I]]; }""")
    first, second = profile(
        "k.cl", "--name", "spread", "at.shape=262144", "--then", "fetch", "at=@at"
    )
    assert (kinds(first), kinds(second)) == ([], ["strided access"])


@pytest.mark.skipif(not shutil.which("clang-15"), reason="there is no Clang for AMD's GPUs")
def test_an_offline_compiler_tells_of_registers(ndcl):
    library = next(Path("/usr/lib").glob("*/amdgcn/bitcode"), None) or pytest.skip(
        "it lacks its library"
    )
    env = {"NDCL_AMD_CLANG": f"clang-15 --rocm-device-lib-path={library}"}
    words = ("kernel", ROOT / "examples/mistakes.cl", "--target", "gfx1030", "--json")
    listed = {one["kernel"]: one for one in json.loads(ndcl(*words, env=env).stdout)}
    assert listed["conflicting"]["local_bytes"] == 4096 and listed["strided"]["registers"] > 0
    assert (
        listed["spilling"]["private_bytes"] >= 192
        and listed["spilling_mended"]["private_bytes"] == 0
    )
    assert "absent, the compiler" in ndcl(*words, env={"NDCL_AMD_CLANG": "absent"}, status=1).stderr
