"""What release 0.1 promises. A later release adds its own file, and leaves this one as it is."""

import json
import re
from pathlib import Path

import pytest
from conftest import ROOT

STORED = ROOT / "data/v0.1"
OPTIONS = {
    "run": "--explain --source --device --memory --alone --profile --trace --shape --dtype "
    "--offset --compress --mat-version --mat-layout",
    "recon": "--axes --mask --coils --maps --device --memory --alone --shape --dtype "
    "--offset --compress --mat-version --mat-layout",
    "maps": "--axes --mask --coils --sets --calibration --crop --centered --device --shape "
    "--dtype --offset --compress --mat-version --mat-layout",
    "info": "--stats --json --shape --dtype --offset",
    "convert": "--shape --dtype --offset --compress --mat-version --mat-layout",
    "show": "--plane --at --montage --part --log --window --shape --dtype --offset",
    "compare": "--tol --shape --dtype --offset",
    "ops": "--markdown",
    "devices": "--test --device --json",
    "bench": "--shape --dtype --device --explain --source --json",
    "kernel": "--new --name -D -I --global --local --expect --tol --check --tune --where "
    "--budget --timeout --watch --device --json",
    "tune": "--shape --dtype --budget --device --json",
    "manual": "--completion",
}
STEPS = """
mean size=3 border=shrink cval=0 nan=propagate
gaussian sigma=1 truncate=4 order=0 border=reflect cval=0 nan=propagate
bilateral sigma=1 truncate=2 range=required border=reflect cval=0 nan=propagate
std size=3 border=reflect cval=0 nan=propagate
median size=3 border=reflect cval=0 nan=propagate
min size=3 border=reflect cval=0 nan=propagate
max size=3 border=reflect cval=0 nan=propagate
open size=3 border=reflect cval=0 nan=propagate
close size=3 border=reflect cval=0 nan=propagate
convolve weights=required axis= border=reflect cval=0
correlate weights=required axis= border=reflect cval=0
gradient axes= spacing=1 border=reflect cval=0
laplace axes= spacing=1 border=reflect cval=0
cast to=required
scale by=1 offset=0
clip min= max=
threshold level=0
negate
abs
real
imag
phase
conj
pow exponent=required
log base=
expr code=required
add value=required
subtract value=required
multiply value=required
divide value=required
reduce op=required axes= nan=propagate
normalize method=range axes= nan=propagate
crop start=0 shape=0
pad before=0 after=0 border=constant cval=0
permute order=required
flip axes=
resize shape=0 by=1 method=linear
fft axes= centered=false norm=backward
ifft axes= centered=false norm=backward
fftshift axes=
ifftshift axes=
align reference=0 frame_rank=
rss centered=true
combine convention=unitary sets=1 centered=true
sense tikhonov= iterations=30 sets=1 centered=true
cs wavelet= tv= time_tv= iterations= sets=1 centered=true
kernel file=required name= global= local= include= define.<name>= <name>=
"""


def test_the_program_and_its_files(program):
    assert program("ndcl_release_v0_1", STORED).stdout == "all holds\n"


@pytest.mark.parametrize("command", OPTIONS)
def test_each_option_is_there(ndcl, command):
    present = re.findall(r"^  (-[\w-]+)", ndcl(command, "--help").stdout, re.M)
    assert set(OPTIONS[command].split()) <= set(present)


def test_each_parameter_keeps_its_default(ndcl):
    present = {
        section.split()[0]: re.findall(r"^\| `(\S+)` \| (\S*) \|", section, re.M)
        for section in ndcl("ops", "--markdown").stdout.split("\n## ")[1:]
    }
    for step, *parameters in map(str.split, STEPS.strip().splitlines()):
        assert set(parameters) <= {"=".join(one) for one in present[step]}, step


def test_the_tuning_table_is_read_and_kept(ndcl):
    table = json.loads((STORED / "tuning.json").read_text())
    steps = ("bench", "--shape", "40,30,4", "flip", "--json")
    name = json.loads(ndcl(*steps).stdout)["device"]
    devices = json.loads(ndcl("devices", "--json").stdout)
    platform = next(device["platform"] for device in devices if device["name"] == name)
    table["devices"][0] |= {"platform": platform, "name": name}
    Path("tuning.json").write_text(json.dumps(table))

    env = {"NDCL_TUNING_FILE": "tuning.json"}
    assert "warning" not in ndcl(*steps, env=env).stderr
    ndcl("tune", "--shape", 64, "abs", env=env)
    kept = json.loads(Path("tuning.json").read_text())["devices"][0]["values"]
    assert kept.items() >= table["devices"][0]["values"].items()
