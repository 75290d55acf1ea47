import json
from pathlib import Path

import nibabel
import numpy as np
import pytest
import scipy.io
from conftest import needs_posix
from support.kernels import SCALE, copier, kernel
from support.peers import assert_close, read


@pytest.fixture
def x():
    values = np.random.default_rng(1).normal(size=(6, 4, 5)).astype(np.float32)
    np.save("x.npy", values)
    return values


def test_an_input_is_converted_and_the_output_keeps_its_name(ndcl):
    Path("scale.cl").write_text(SCALE)
    bold = np.random.default_rng(2).integers(-99, 99, (5, 4, 3), np.int16)
    scipy.io.savemat("scan.mat", {"bold": bold, "other": np.eye(3)})
    done = ndcl("kernel", "scale.cl", "src=scan.mat:bold", "dst=out.mat", "gain=2.5")
    assert_close(read("out.mat", "bold"), 2.5 * bold.astype(np.float32))
    assert "src is converted from int16 to float32" in done.stderr
    assert "GB/s" in done.stdout and "of a copy" in done.stdout

    ndcl("kernel", "scale.cl", "src=scan.mat:bold", "dst=scan.mat", "gain=-1")
    assert np.array_equal(read("scan.mat", "bold"), -bold)
    assert np.array_equal(read("scan.mat", "other"), np.eye(3))


def test_a_real_scan_keeps_its_geometry(ndcl, real_data):
    Path("scale.cl").write_text(SCALE)
    path = min(real_data.glob("volumes/**/*.nii*"), key=lambda one: one.stat().st_size)
    ndcl("kernel", "scale.cl", f"src={path}", "dst=out.nii", "gain=2")
    scan, result = nibabel.load(path), nibabel.load("out.nii")
    assert np.allclose(result.get_fdata(), 2 * scan.get_fdata(), rtol=1e-6)
    assert np.allclose(result.affine, scan.affine, atol=1e-4)


def test_wrong_arguments_get_the_signature_and_the_cause(ndcl, x):
    kernel("global const float* src, global float* dst, uchar n", "dst[i] = n * src[i];")
    np.save("z.npy", x + 1j)
    for words, cause in {
        "src=x.npy": "give n=NUMBER",
        "scr=x.npy n=1": "did you mean 'src'",
        "src=x.npy n=1.5": "cannot hold 1.5",
        "src=x.npy n=256": "cannot hold 256",
        "src=x.npy n=1,2": "one number",
        "src=x.npy n=src": "src is an array",
        "src=x.npy n=1/0": "divides by zero",
        "src=z.npy n=1": "declare it float2*",
        "src=random n=1": "needs lengths",
        "src=x.npy n=1 dst.dtype=int16": "cannot be int16",
        "src=x.npy n=1 src.shape=7": "cannot be given the shape 7",
        "src=x.npy n=1 --global 2,2,2,2": "at most 3",
    }.items():
        message = ndcl("kernel", "k.cl", *words.split(), status=2).stderr
        assert "k(global const float* src, global float* dst, uchar n)" in message
        assert cause in message
    assert "absent.npy" in ndcl("kernel", "k.cl", "src=absent.npy", "n=1", status=1).stderr
    assert (
        "too large"
        in ndcl(*["kernel", "k.cl", "src=x.npy", "n=1", "--local", "99999"], status=2).stderr
    )


def test_a_compile_error_names_the_file_and_line(ndcl):
    Path("lib").mkdir()
    Path("lib/part.h").write_text("\n\nfloat f() { return missing; }\n")
    copier("dst[i] = f();", '#include "part.h"\n')
    assert (
        f"{Path('lib/part.h')}:3"
        in ndcl("kernel", "k.cl", "-I", "lib", "src=random:4", status=1).stderr
    )


@needs_posix("standard output, which Wine does not pass to the driver")
def test_every_kind_of_value_arrives(ndcl, x):
    kernel(
        "global const real* src, constant int* table, global double* dst, float3 v, index big,"
        " ndcl_shape shape, pair p, local quad* room",
        """room[get_local_id(0)] = src[i];
        barrier(CLK_LOCAL_MEM_FENCE);
        dst[i] = room[get_local_id(0) ^ 1].w;
        if (i == 0) printf("%g %g %lu %ld %d %d %d\\n", v.x, v.z, big, shape.stride[2], p.b,
                           table[2], WIDE);""",
        "#include <ndcl/core/shape.cl>\ntypedef float real; typedef ulong index;\n"
        "typedef float4 quad; typedef struct { int a, b; } pair;\n",
    )
    words = "src=x.npy table=4,5,6 dst=out.npy v=1,2,src.2/2.0 big=18446744073709551615 p=7,8"
    words += " p.dtype=int32 room=local.count --local 2*WIDE -D WIDE=3"
    printed = ndcl("kernel", "k.cl", *words.split()).stdout
    assert printed.count("1 2.5 18446744073709551615 24 8 6 3\n") == 1
    swapped = x.ravel("F").reshape(-1, 2)[:, ::-1].ravel()
    assert np.load("out.npy").dtype == np.float64
    assert np.array_equal(np.load("out.npy").ravel("F"), swapped)


def test_arrays_in_place_with_their_own_shapes_and_complex(ndcl, x):
    np.save("z.npy", x + 2j)
    kernel(
        "global float2* z, global int* count, global float4* wide",
        "z[i] = z[i].yx; atomic_inc(count); if (i < 3) wide[i] = i;",
    )
    words = "z.from=z.npy z=o.mat:z count.from=zeros:1 count=o.mat:n wide=o.mat:w wide.shape=4,3"
    ndcl("kernel", "k.cl", *words.split(), "wide.dtype=float32")
    assert np.array_equal(read("o.mat", "z"), 2 + 1j * x)
    assert read("o.mat", "n") == x.size
    assert np.array_equal(read("o.mat", "w"), np.tile([0, 1, 2], (4, 1)))
    clash = ndcl("kernel", "k.cl", "z.from=z.npy", "z=o.mat", "count=o.mat", status=2)
    assert "saved over" in clash.stderr


def test_images_and_samplers(ndcl, x):
    np.save("plane.npy", x[:, :, 0])
    kernel(
        "read_only image2d_t src, write_only image2d_t dst, sampler_t s",
        "int2 p = (int2)(i, get_global_id(1));"
        "write_imagei(dst, p, (int4)(100 * read_imagef(src, s, p + (int2)(1, 0)).x));",
    )
    ndcl("kernel", "k.cl", "src=plane.npy", "dst=out.npy", "s=nearest,clamp")
    shifted = np.vstack([x[1:, :, 0], np.zeros((1, 4), np.float32)])
    assert np.array_equal(np.load("out.npy"), (100 * shifted).astype(np.int32))


def test_the_grid_follows_shapes_and_macros(ndcl):
    Path("two.cl").write_text(
        "#define N 3\nkernel void a(global const float* src) {}\n"
        "kernel __attribute__((reqd_work_group_size(4, 2, 1))) void b(global const float* src) {}"
    )

    def grid(*words):
        done = ndcl("kernel", "two.cl", "src=random:10x6x5", "--json", *words)
        return [json.loads(done.stdout)[size] for size in ("global", "local")]

    assert grid("--name", "a") == [[300], None]
    assert grid("--name", "b") == [[12, 30], [4, 2, 1]]
    assert grid("--name", "a", "--global", "div_up(src.0,N),src.1", "--local", "2x3") == [
        [4, 6],
        [2, 3],
    ]
    assert "a, b" in ndcl("kernel", "two.cl", status=2).stderr


def test_random_and_raw_inputs(ndcl, x):
    copier("dst[i] = src[i];")

    def result(*words):
        ndcl("kernel", "k.cl", "dst=out.npy", *words)
        return np.load("out.npy")

    first = result("src=random:50,3")
    assert first.shape == (50, 3) and 0.2 < first.std() < 0.4
    assert np.array_equal(first, result("src=random:50,3"))
    assert not np.array_equal(first, result("src=random:50,3", "src.seed=7"))
    np.arange(6, dtype="<i2").tofile("a.raw")
    assert result("src=a.raw", "src.shape=2,3", "src.dtype=int16")[1, 2] == 5


def test_the_starter_passes_its_own_checks(ndcl):
    ndcl("kernel", "--new", "3 point")
    expect = ("--expect", "mean size=3,1,1 border=nearest")
    assert "match" in ndcl("kernel", "3 point.cl", "src=random:9,4,2", "gain=1", *expect).stdout
    assert "exists" in ndcl("kernel", "--new", "3 point.cl", status=1).stderr


def test_a_kernel_is_a_step(ndcl, x):
    Path("scale.cl").write_text(SCALE)
    ndcl("run", "x.npy", "out.npy", "abs", "kernel", "file=scale.cl", "gain=src.1", "negate")
    assert_close(np.load("out.npy"), -4 * np.abs(x))
    kernel("global int* data, global const float* by", "data[i] += N * by[i];")
    ndcl("run", "x.npy", "out.npy", "kernel file=k.cl by=x.npy define.N=100")
    assert np.array_equal(np.load("out.npy"), (np.rint(x) + 100 * x).astype(np.int32))
    assert "gain" in ndcl("run", "x.npy", "o.npy", "kernel file=scale.cl", status=2).stderr


def test_a_fraction_stays_one(ndcl, x):
    Path("scale.cl").write_text(SCALE)
    ndcl("kernel", "scale.cl", "src=x.npy", "dst=out.npy", "gain=1/4")
    assert np.array_equal(np.load("out.npy"), x / 4)


def test_a_step_must_tell_its_input_from_its_output(ndcl, x):
    kernel("global float* a, global float* b", "b[i] = a[i]; a[i] += 1;")
    words = ("run", "x.npy", "out.npy", "kernel", "file=k.cl")
    assert "neither a nor b is const" in ndcl(*words, status=2).stderr
    ndcl(*words, "b.from=zeros")
    assert np.array_equal(np.load("out.npy"), x + 1)


def test_an_image_has_the_type_that_its_own_kernel_reads(ndcl):
    Path("k.cl").write_text("""
        #define PLACE (int2)(get_global_id(0), get_global_id(1))
        #define IMAGES read_only image2d_t in, write_only image2d_t out
        int4 fetch(int2 place, read_only image2d_t from) { return read_imagei(from, place); }
        kernel void whole(IMAGES) { write_imagei(out, PLACE, 2 * fetch(PLACE, in)); }
        // Not read_imageui(in, PLACE).
        kernel void real(IMAGES) { write_imagef(out, PLACE, 2 * read_imagef(in, PLACE)); }""")
    for name, dtype in (("whole", "int32"), ("real", "float32")):
        values = np.random.default_rng(3).uniform(-9, 9, (8, 6)).astype(dtype)
        np.save("in.npy", values)
        ndcl("kernel", "k.cl", "--name", name, "in=in.npy", "out=out.npy")
        assert np.load("out.npy").dtype == dtype
        assert np.array_equal(np.load("out.npy"), 2 * values)
