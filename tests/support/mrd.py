"""Writes ISMRMRD files as converters do."""

import h5py
import numpy as np

COUNTERS = "kspace_encode_step_1 kspace_encode_step_2 average slice contrast phase repetition set"
COUNTS = (
    "number_of_samples active_channels discard_pre discard_post center_sample encoding_space_ref"
    " trajectory_dimensions"
)
HEAD = np.dtype(
    [("flags", "u8"), ("scan_counter", "u4")]
    + [(name, "u2") for name in COUNTS.split()]
    + [(name, "f4", 3) for name in ("position", "read_dir", "phase_dir", "slice_dir")]
    + [("idx", [*((name, "u2") for name in [*COUNTERS.split(), "segment"]), ("user", "u2", 8)])]
)
NOISE, CALIBRATION, REVERSED = 1 << 18, 1 << 19, 1 << 21


def tagged(**parts):
    return "".join(f"<{name}>{text}</{name}>" for name, text in parts.items())


def space(matrix, field):
    matrix, field = (tagged(**dict(zip("xyz", one, strict=True))) for one in (matrix, field))
    return tagged(matrixSize=matrix, fieldOfView_mm=field)


def readout(samples, line, **fields):
    """The samples are x by coil. `points` is their trajectory, with the coordinates last."""
    return {"samples": samples, "kspace_encode_step_1": line, **fields}


def lines_of(kspace, chosen=None, **fields):
    return [readout(kspace[:, y], y, **fields) for y in chosen or range(kspace.shape[1])]


def write(
    path, readouts, encoded, wanted=None, *, group="dataset", more="", second=None, **encoding
):
    floats = h5py.vlen_dtype("f4")
    rows = np.zeros(len(readouts), [("head", HEAD), ("traj", floats), ("data", floats)])
    for number, one in enumerate(readouts):
        count, coils = one["samples"].shape
        points = one.get("points", np.zeros((count, 0)))
        usual = {"number_of_samples": count, "active_channels": coils, "center_sample": count // 2}
        usual |= {"scan_counter": number, "trajectory_dimensions": points.shape[1]}
        for name, value in (usual | one).items():
            if name not in ("samples", "points"):
                (rows["head"] if name in HEAD.names else rows["head"]["idx"])[name][number] = value
        rows["data"][number] = one["samples"].T.astype("c8").ravel().view("f4")
        rows["traj"][number] = points.astype("f4").ravel()
    spaces = {"encodedSpace": space(*encoded), "reconSpace": space(*wanted or encoded)}
    body = tagged(encoding=tagged(**spaces | {"trajectory": "cartesian"} | encoding))
    if second:
        body += tagged(encoding=tagged(encodedSpace=space(*second), trajectory="cartesian"))
    body += more
    with h5py.File(path, "w") as file:
        file[f"{group}/xml"] = [tagged(ismrmrdHeader=body + "<!-- Größe -->")]
        file[f"{group}/data"] = rows
