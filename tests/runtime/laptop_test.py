"""A laptop's GPU, which has no doubles and works on a copy of host memory until that is mapped."""

import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
import scipy.ndimage
from conftest import BIN
from support.peers import assert_close, random_values

# It lies between ndcl and PoCL, whose simplest device it passes off as that GPU.
DRIVER = r"""
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <string.h>
#define PASS_ON(name, ...) \
  ((__typeof__(name)*)dlsym(dlopen("libOpenCL.so.1", RTLD_LAZY), #name))(__VA_ARGS__)

cl_int clGetDeviceInfo(cl_device_id id, cl_device_info key, size_t room, void* to, size_t* size) {
  char name[512];
  PASS_ON(clGetDeviceInfo, id, CL_DEVICE_NAME, sizeof name, name, NULL);
  const int is_told = key == CL_DEVICE_TYPE || key == CL_DEVICE_DOUBLE_FP_CONFIG;
  if (!is_told || (!strstr(name, "basic") && !strstr(name, "minimal")))
    return PASS_ON(clGetDeviceInfo, id, key, room, to, size);
  if (to) *(cl_bitfield*)to = key == CL_DEVICE_TYPE ? CL_DEVICE_TYPE_GPU : 0;
  if (size) *size = sizeof(cl_bitfield);
  return CL_SUCCESS;
}

static struct { cl_mem buffer; char* host; size_t written; } made[9999];
static int count;
static int number_of(cl_mem buffer) {
  int i = count - 1;
  while (made[i].buffer != buffer) --i;
  return i;
}

cl_mem clCreateBuffer(cl_context in, cl_mem_flags flags, size_t size, void* host, cl_int* code) {
  cl_device_id device;
  cl_device_type type;
  PASS_ON(clGetContextInfo, in, CL_CONTEXT_DEVICES, sizeof device, &device, NULL);
  clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, NULL);
  const int wraps = type == CL_DEVICE_TYPE_GPU && (flags & CL_MEM_USE_HOST_PTR) != 0;
  if (wraps) flags ^= CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR;
  made[count].host = wraps ? host : NULL;
  return made[count++].buffer = PASS_ON(clCreateBuffer, in, flags, size, host, code);
}

void* clEnqueueMapBuffer(cl_command_queue q, cl_mem buffer, cl_bool blocks, cl_map_flags flags,
    size_t at, size_t size, cl_uint n, const cl_event* waits, cl_event* done, cl_int* code) {
  const int i = number_of(buffer);
  if (!made[i].host)
    return PASS_ON(clEnqueueMapBuffer, q, buffer, blocks, flags, at, size, n, waits, done, code);
  made[i].written = flags == CL_MAP_READ ? 0 : size;
  *code = PASS_ON(clEnqueueReadBuffer, q, buffer, 1, at, size, made[i].host + at, n, waits, done);
  return made[i].host + at;
}

cl_int clEnqueueUnmapMemObject(cl_command_queue q, cl_mem buffer, void* place, cl_uint n,
    const cl_event* waits, cl_event* done) {
  const int i = number_of(buffer);
  if (!made[i].host) return PASS_ON(clEnqueueUnmapMemObject, q, buffer, place, n, waits, done);
  const size_t at = (char*)place - made[i].host, size = made[i].written;
  return size ? PASS_ON(clEnqueueWriteBuffer, q, buffer, 1, at, size, place, n, waits, done) : 0;
}
"""


@pytest.fixture(scope="module")
def laptop(tmp_path_factory):
    if not shutil.which("cc"):
        pytest.skip("there is no compiler")
    library = tmp_path_factory.mktemp("laptop") / "driver.so"
    words = ["cc", "-shared", "-fPIC", "-x", "c", "-", "-o", library, "-ldl"]
    subprocess.run(words, input=DRIVER, text=True, check=True)
    env = {"LD_PRELOAD": str(library), "POCL_DEVICES": "basic pthread", "NDCL_DEVICE": ""}
    listed = subprocess.run(
        [BIN / "ndcl", "devices"], env=os.environ | env, capture_output=True, text=True, check=True
    )
    if listed.stdout.count("Portable") != 2 or len(listed.stdout.splitlines()) != 3:
        pytest.skip("PoCL is not the only platform")
    return env


def test_the_command_takes_a_device_with_doubles_unless_one_is_named(ndcl, laptop):
    values = random_values((9, 7), "float64")
    np.save("in.npy", values)
    words = ("run", "in.npy", "out.npy", "mean", "border=nearest")
    ndcl(*words, env=laptop)
    assert_close(np.load("out.npy"), scipy.ndimage.uniform_filter(values, mode="nearest"), 1e-14)
    assert "no double" in ndcl(*words, "--device", "gpu", env=laptop, status=1).stderr
    assert "no double" in ndcl(*words, env=laptop | {"NDCL_DEVICE": "0"}, status=1).stderr


def test_python_keeps_values_and_whole_sums(laptop):
    script = """if True:
        import ndcl, numpy as np
        from ndcl import ndimage
        a = np.random.default_rng(1).integers(-2**31, 2**31, (9, 7), "i4")
        first = ndcl.flip(ndcl.asarray(a), axes=0, device="gpu")
        assert np.array_equal(ndcl.flip(first, axes=0, device="cpu"), a)
        assert np.array_equal(first, a[::-1])
        assert np.array_equal(ndcl.scale(a, by=0.5), a / 2)
        on_gpu = ndcl.asarray(a, device="gpu")
        assert np.asarray(ndcl.reduce(on_gpu, "sum")).item() == a.sum()
        assert ndimage.sum_labels(a, ndcl.asarray(a % 3, device="gpu"), [2]) == a[a % 3 == 2].sum()
    """
    subprocess.run([sys.executable, "-c", script], env=os.environ | laptop, check=True)
