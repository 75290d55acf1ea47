"""The tuning table that release 0.1 wrote."""

import json
from pathlib import Path

from conftest import ROOT


def test_the_tuning_table_is_read_and_kept(ndcl):
    table = json.loads((ROOT / "data/v0.1/tuning.json").read_text())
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
