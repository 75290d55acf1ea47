"""The paths by which a program written against release 0.1 includes its headers."""

from conftest import ROOT

HEADERS = """
core/dtype core/error core/parameters core/progress core/shape core/team data/geometry
data/host_view data/kdata data/ndarray data/xdata io/files mri/batches mri/coils mri/encoding
mri/methods mri/model ndcl ops/align ops/arithmetic ops/bilateral ops/cast ops/convolve
ops/derivative ops/elementary ops/expr ops/fft ops/gaussian ops/intensity ops/layout ops/mean
ops/normalize ops/operand ops/order ops/reduce ops/registry ops/resize ops/std ops/window
process/pipeline process/plan process/plan_builder process/pointwise process/pointwise_step
process/process process/step runtime/argument runtime/clapp runtime/device runtime/opencl
runtime/profile runtime/program runtime/sharing runtime/stream sandbox/kernel_call
sandbox/kernel_step sandbox/sandbox sandbox/tuner solve/operator solve/prior solve/solver
stream/mpi_team stream/slab_runner
"""


def test_each_is_there():
    assert [
        name for name in HEADERS.split() if not (ROOT / f"include/ndcl/{name}.hpp").exists()
    ] == []
