import shutil
import subprocess
from pathlib import Path

import h5py
import numpy as np
import pytest
from support.mri import centred, error, fitted_error, rss

GENERATOR = "ismrmrd_generate_cartesian_shepp_logan"
pytestmark = pytest.mark.skipif(not shutil.which(GENERATOR), reason="ismrmrd-tools is missing")
NOISE_SCAN = 1 << 18


def generate(*options):
    words = [GENERATOR, "-o", "raw.h5", "-m", "48", "-c", "4", *map(str, options)]
    subprocess.run(words, check=True, capture_output=True)


def stored(name):
    """One of the generator's own arrays, with x first."""
    with h5py.File("raw.h5") as file:
        values = file["dataset"][name][:].squeeze()
    return (values["real"] + 1j * values["imag"]).T


def rewrite(change):
    with h5py.File("raw.h5", "r+") as file:
        acquisitions = file["dataset/data"][:]
        change(acquisitions)
        file["dataset/data"][:] = acquisitions


def test_oversampling_is_removed_and_the_file_left_alone(ndcl, loaded):
    generate("-n", 0, "-C")
    before = Path("raw.h5").read_bytes()
    coils = stored("coil_images")[24:72]
    assert error(loaded("raw.h5")[:, :, 0], centred(np.fft.fftn, coils)) < 1e-5
    ndcl("recon", "raw.h5", "out.npy", "rss")
    assert error(np.load("out.npy").squeeze(), np.linalg.norm(coils, axis=2)) < 1e-5
    assert Path("raw.h5").read_bytes() == before


def test_a_damaged_compressed_file_is_refused(ndcl):
    generate()
    with h5py.File("raw.h5") as plain, h5py.File("packed.h5", "w") as packed:
        plain.copy("dataset/xml", packed.create_group("dataset"))
        data = packed.create_dataset("dataset/data", data=plain["dataset/data"], compression="gzip")
        chunk = data.id.get_chunk_info(0)
    ndcl("compare", "packed.h5", "raw.h5")
    whole = bytearray(Path("packed.h5").read_bytes())
    whole[chunk.byte_offset + chunk.size - 1] ^= 1
    Path("packed.h5").write_bytes(whole)
    assert "damaged" in ndcl("convert", "packed.h5", "out.npy", status=1).stderr


def test_an_accelerated_scan_unfolds(ndcl):
    generate("-n", 0.002, "-a", 2, "-w", 16)
    ndcl("recon", "raw.h5", "out.npy", "cs")
    image = np.load("out.npy")
    assert image.shape == (48, 48, 1, 2)
    truth = np.linalg.norm(stored("coil_images")[24:72], axis=2)
    assert fitted_error(image[..., 0], truth)[0] < 0.05


def test_noise_scans_whiten_the_coils(loaded):
    generate("-C")
    random = np.random.default_rng(3)
    mixing = np.eye(4) + np.tril(random.normal(size=(4, 4)) + 1j * random.normal(size=(4, 4)), -1)
    heard = []

    def correlate(acquisitions):
        for one in acquisitions:
            mixed = (mixing @ one["data"].view(np.complex64).reshape(4, -1)).astype(np.complex64)
            one["data"][:] = mixed.ravel().view(np.float32)
            if one["head"]["flags"] & NOISE_SCAN:
                heard.append(mixed @ mixed.conj().T)

    def drop_noise(acquisitions):
        acquisitions["head"]["flags"][0] = 1 << 22

    rewrite(correlate)
    whitened = loaded("raw.h5")
    rewrite(drop_noise)
    factor = np.linalg.cholesky(heard[0] / np.trace(heard[0]).real * 4)
    assert error(whitened, loaded("raw.h5") @ np.linalg.inv(factor).T) < 2e-3


def test_repeated_lines_are_averaged(loaded):
    generate("-r", 2)
    apart = loaded("raw.h5")

    def merge(acquisitions):
        acquisitions["head"]["idx"]["repetition"] = 0

    rewrite(merge)
    assert error(rss(loaded("raw.h5"), coil=3), rss(apart.mean(4), coil=3)) < 1e-5


def test_what_is_damaged_is_refused(ndcl):
    def refusal():
        return ndcl("recon", "raw.h5", "out.npy", "rss", status=1).stderr

    def misplace(acquisitions):
        acquisitions["head"]["idx"]["kspace_encode_step_1"][5] = 999

    generate()
    rewrite(misplace)
    assert "outside the encoded matrix" in refusal()
    Path("raw.h5").write_bytes(Path("raw.h5").read_bytes()[:5000])
    assert "not a whole HDF5 file" in refusal()
    with h5py.File("raw.h5", "w") as file:
        file["dataset/xml"] = [1]
    assert refusal().count("\n") == 1 and "no ISMRMRD header" in refusal()
