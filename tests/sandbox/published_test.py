"""Kernels as other projects write them."""

import json
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from support.kernels import copier, kernel

PLACE = "const int2 p = (int2)(i, get_global_id(1));"
IMAGES = "read_only image2d_t src, write_only image2d_t dst"


@pytest.fixture
def x():
    values = np.random.default_rng(1).normal(size=(8, 6, 4)).astype(np.float32)
    np.save("x.npy", values)
    return values


@pytest.fixture
def both(ndcl):
    """The result of k.cl on x.npy in the sandbox, which must be that of the step too."""

    def run(*words, options=(), step=()):
        ndcl("kernel", "k.cl", "src=x.npy", "dst=out.npy", *words, *options)
        ndcl("run", "x.npy", "step.npy", "kernel", "file=k.cl", *words, *step)
        assert np.array_equal(np.load("out.npy"), np.load("step.npy"))
        return np.load("out.npy")

    return run


@pytest.mark.parametrize(
    "body",
    [
        "global float* row = src + i, *to = &dst[i]; *to = 2 * *row;",
        "put(dst, i, 2 * get(src + i));",
        "if (src && dst) AT(dst) = vload2(0, i % 2 ? src + i - 1 : src + i)[i % 2] * 2;",
    ],
)
def test_pointers_without_const_are_told_apart_by_their_use(both, x, body):
    helpers = """#define AT(a) (a)[i]
        float get(global float* from) { return *from; }
        void put(global float to[], int i, float value) { to += i; *to++ = value; }
    """
    kernel("global float* dst, global float* src", body, helpers)
    assert np.array_equal(both(), 2 * x)
    assert np.array_equal(np.load("x.npy"), x)


@pytest.mark.parametrize(
    "change",
    [
        "SET(src[i]);",
        "++*(src + i);",
        "(src[i]) *= 2;",
        "set(&src[i]);",
        "global float* other; other = i ? src : src + 0; other[i] = 0;",
        "((global int*)src)[i] ^= 1;",
        "fract(1.5f, src + i);",
        "vstore_half(1.f, i, (global half*)src);",
        "global float* both[] = {src, dst}; both[0][i] = 0;",
        "((global pair*)src)->halves[0] = 0;",
    ],
)
def test_a_pointer_that_is_written_is_no_input(ndcl, x, change):
    helpers = """#define SET(v) v = 0
        typedef struct { short halves[2]; } pair;
        void set(global float* place) { *place = 0; }
    """
    kernel("global float* src, global float* dst", "dst[i] = src[i];" + change, helpers)
    assert "src.from=" in ndcl("kernel", "k.cl", "src=x.npy", status=2).stderr


def test_bytes_over_typed_data_and_names_of_built_in_functions(both, x):
    body = "*(global float*)(dst + i * step) = length * *(global const float*)(src + i * step);"
    kernel("global const uchar* src, global uchar* dst, int step, float length", body)
    assert np.array_equal(both("step=4", "length=3"), 3 * x)


def test_half_precision(both, ndcl, x):
    kernel(
        "global const half* src, global half* dst", "vstore_half(3 * vload_half(i, src), i, dst);"
    )
    assert np.array_equal(both(), (3 * x.astype("f2").astype("f4")).astype("f2").astype("f4"))
    ndcl("kernel", "k.cl", "src=x.npy", "--expect", "scale by=3")


def test_a_float2_holds_pairs_of_real_values(both, x):
    kernel("global const float2* src, global float2* dst", "dst[i] = src[i].yx;")
    assert np.array_equal(both(), x.reshape(4, 2, 6, 4)[:, ::-1].reshape(x.shape))
    assert np.array_equal(both("src.dtype=complex64"), 1j * x)


def test_row_major_arrays(both, x):
    body = "dst[get_global_id(1) * 6 + i] = src[get_global_id(1) * 6 + i].wzyx + i;"
    kernel("global const float4* src, global float4* dst", body)
    result = both(options=["--row-major"], step=["row_major=true"])
    assert np.array_equal(result, x[..., ::-1] + np.arange(6, dtype="f4")[:, None])


@pytest.mark.parametrize("channels", [2, 3, 4])
def test_an_images_channels(both, x, channels):
    np.save("x.npy", x[..., :channels])
    kernel(IMAGES, PLACE + "write_imagef(dst, p, read_imagef(src, p).yxwz);")
    whole = np.broadcast_to(np.float32([0, 0, 0, 1]), x.shape).copy()
    whole[..., :channels] = x[..., :channels]
    assert np.array_equal(both(), whole[..., [1, 0, 3, 2]][..., :channels])


@pytest.mark.parametrize(
    ("parameters", "body"),
    [
        (IMAGES, PLACE + "write_imagef(dst, p, 1 - read_imagef(src, p).zyxw);"),
        (IMAGES, PLACE + "write_imageui(dst, p, 255 - read_imageui(src, p).zyxw);"),
        ("global uchar4* src, global uchar4* dst", "dst[i] = ~src[i].zyxw;"),
    ],
)
def test_a_colour_picture(ndcl, parameters, body):
    colours = np.random.default_rng(2).integers(0, 256, (9, 7, 4), np.uint8)
    Image.fromarray(colours).save("in.png")
    ndcl("kernel", kernel(parameters, body), "src=in.png", "dst=out.png", "--show", "shown.png")
    assert np.array_equal(Image.open("out.png"), 255 - colours[..., [2, 1, 0, 3]])
    assert np.asarray(Image.open("shown.png")).std() > 0


def test_structs_by_field(both, ndcl, x):
    types = """typedef float real;
        struct point { char flag; real x, y; };
        typedef struct __attribute__((aligned(16))) {
          struct point at; unsigned int n; float3 v; short w[2][2];
        } set;
    """
    body = "dst[i] = src[i] * p.at.y + p.at.flag + p.n + p.v.z + p.w[1][0] + q->x;"
    kernel(
        "global const float* src, global float* dst, set p, constant struct point* q", body, types
    )
    fields = "p.at.flag=-1 p.at.x=0 p.at.y=1/2 p.n=src.1 p.v=1,2,p.n p.w=1,2,3,4 q=zeros q.x=100"
    words = fields.split()
    assert np.allclose(both(*words), x / 2 + 114)
    assert (
        "give p.at.flag=, or p=zeros"
        in ndcl("kernel", "k.cl", "src=x.npy", *words[1:], status=2).stderr
    )
    assert "p.at.x=NUMBER" in ndcl("kernel", "k.cl", "src=x.npy", status=2).stderr


def test_several_files_options_and_warnings(both, ndcl, x):
    Path("common.opencl").write_text('R"(\n#define SIDE 4096\nfloat f(float v);\n)"\n')
    Path("f.cl").write_text("float f(float v) { v == 1; return v * GAIN + SIDE; }")
    copier("dst[i] = f(src[i]) + (spare != 0);")
    Path("k.cl").write_text(Path("k.cl").read_text().replace("* dst", "* dst, global int* spare"))
    options = "-D GAIN=2 -cl-mad-enable -DSIDE=0"
    words = ("common.opencl", "k.cl", "f.cl", "src=x.npy", "spare=null", "--expect", "scale by=2")
    done = ndcl("kernel", *words, "--options", options)
    assert (
        "f.cl:1" in done.stderr and "warning" in done.stderr and "your value of SIDE" in done.stderr
    )
    step = ("kernel", "file=common.opencl", "more_files=k.cl,f.cl", "spare=null")
    ndcl("run", "x.npy", "out.npy", *step, "build_options=-DGAIN=2", "define.SIDE=0")
    assert np.array_equal(np.load("out.npy"), 2 * x)
    assert "-cl-nonsense" in ndcl("kernel", *words, "--options", "-cl-nonsense", status=1).stderr


def test_a_newer_language_is_taken_where_the_source_needs_it(both, ndcl, x):
    if "OpenCL 1." in json.dumps(json.loads(ndcl("devices", "--json").stdout)):
        pytest.skip("a device has only OpenCL C 1.2")
    copier("dst[get_global_linear_id()] = src[i];")
    assert np.array_equal(both(), x)
    ndcl("kernel", "k.cl", "src=x.npy", "--options", "-cl-std=CL1.2", status=1)


def test_macros_without_measure_are_refused(ndcl):
    doubling = "".join(f"#define M{n + 1} M{n} + M{n}\n" for n in range(40))
    copier("dst[i] = 1;", doubling + "#ifndef N\n#define N 1\n#endif\nint unused = M40;\n")
    assert "tokens" in ndcl("kernel", "k.cl", "src=random:4", "-DN=2", status=2).stderr
