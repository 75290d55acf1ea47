"""Arrays in NumPy's functions, in other libraries, with names, and in compiled functions."""

import copy
import ctypes
import multiprocessing
import pickle
import subprocess
import sys

import ndcl
import ndcl.numpy as xp
import nibabel
import numpy as np
import pandas as pd
import pytest
import xarray as xr
from conftest import needs_posix
from scipy import ndimage
from skimage import exposure, feature, filters, measure, morphology, segmentation, transform, util
from support.peers import assert_close, assert_same, random_values

VALUES = random_values((12, 10), "float32")


def test_numpys_functions_stay_on_the_device_where_ndcl_has_them():
    a = ndcl.asarray(VALUES)
    for work in (
        lambda x: np.sqrt(x),
        lambda x: VALUES - np.mean(x, axis=0, out=None),
        lambda x: np.maximum.reduce(x),
        lambda x: np.concatenate([x, VALUES]),
        lambda x: np.fft.fft2(x),
        lambda x: np.linalg.norm(x, axis=1),
    ):
        assert isinstance(work(a), ndcl.Array)
        assert_close(np.asarray(work(a)), work(VALUES), 1e-5)


def test_the_others_work_on_the_host():
    a = ndcl.asarray(VALUES)
    for work in (
        lambda x: np.unwrap(x, axis=0),
        lambda x: np.sum(x, where=x > 0.5),
        lambda x: x.max(0, initial=0.9),
        lambda x: np.pad(x, 1, "linear_ramp"),
        lambda x: np.add.outer(x[0], x[1]),
        lambda x: np.max(x * 1j),
        lambda x: np.add(x, np.float16(1)),
        lambda x: (x + np.ma.masked_less(VALUES, 0.5)).mask,
    ):
        assert not isinstance(work(a), ndcl.Array)
        assert_same(np.asarray(work(a)), np.asarray(work(VALUES)))


def test_numpys_functions_write_to_an_array():
    def work(x):
        assert np.multiply(x, 2, out=x) is x
        np.fill_diagonal(x, 7)
        np.add.at(x, (0, [1, 1]), 1)
        np.negative(x, out=x, where=VALUES > 0.5)
        total = np.ones_like(VALUES)
        total += x
        return total

    assert_same(work(ndcl.asarray(VALUES)), work(VALUES.copy()))


@pytest.mark.parametrize(
    "work",
    [
        filters.threshold_otsu,
        filters.sobel,
        filters.gaussian,
        util.img_as_ubyte,
        exposure.rescale_intensity,
        exposure.equalize_hist,
        feature.canny,
        feature.peak_local_max,
        segmentation.watershed,
        lambda x: measure.find_contours(x, 0.5)[0],
        lambda x: measure.regionprops_table(measure.label(x > 0.5), x, ["intensity_mean"])[
            "intensity_mean"
        ],
        lambda x: xr.DataArray(x).rolling(dim_0=3, min_periods=1).mean(),
        lambda x: transform.resize(x, (6, 5)),
        lambda x: transform.rescale(x, 2),
        lambda x: measure.label(x > 0.5),
        lambda x: morphology.remove_small_objects(x > 0.5, max_size=2),
        lambda x: ndimage.gaussian_filter(x, 1),
        lambda x: pd.DataFrame(x).mean(),
        lambda x: pd.Series(x[0]).cumsum(),
        lambda x: (xr.DataArray(x, dims=("a", "b")) * 2).mean("a"),
        lambda x: x + xr.DataArray(VALUES),
        lambda x: [sum(x[0]), max(x[0]), round(x.sum()), int(x.argmax()), 0.5 in x, x.item(13)],
    ],
)
def test_other_libraries_take_an_array(work):
    assert np.allclose(np.asarray(work(ndcl.asarray(VALUES))), work(VALUES), atol=1e-6)


def test_scipys_array_api_functions_stay_on_the_device():
    code = """
import ndcl, numpy as np
from scipy import special, stats
x = np.random.default_rng(1).random((6, 20))
for work in stats.zscore, stats.skew, stats.gmean, special.logsumexp, special.softmax:
    result = work(ndcl.asarray(x), axis=1)
    assert isinstance(result, ndcl.Array) and np.allclose(result, work(x, axis=1)), work
"""
    subprocess.run(
        [sys.executable, "-c", f"import os; os.environ['SCIPY_ARRAY_API'] = '1'{code}"], check=True
    )


def test_names_and_spacing_follow_and_place_an_operand():
    values = random_values((3, 3, 3), "float32")
    movie = ndcl.asarray(values, axes="time,y,x", spacing=(2, "0.5um", "0.5um"))
    level = movie.max(axis=("y", "x"))
    part = (movie / level)[:, ::2]
    assert (level.axes, part.axes, part.spacing) == (("time",), movie.axes, (2, 1, 0.5))
    assert_close(np.asarray(part), (values / values.max((1, 2), keepdims=True))[:, ::2])
    assert_same(np.asarray(movie - values[0, 0]), values - values[0, 0])
    assert movie.mean("space").shape == (3,)
    movie[movie > 0.5] = 0
    assert movie.spacing == (2, 0.5, 0.5)
    with pytest.raises(ndcl.UsageError, match="never reorders"):
        movie + movie.T
    with pytest.raises(ndcl.UsageError, match="z"):
        movie.max(axis="z")


def test_steps_fuse_with_the_code_around_them():
    image, flat = ndcl.asarray(VALUES), ndcl.asarray(VALUES[::-1] + 1)
    mask = ndcl.gaussian(image / flat, 1) > 0.3
    assert len(ndcl.explain(mask).splitlines()) == 1
    assert_same(np.asarray(mask), ndimage.gaussian_filter(VALUES / (VALUES[::-1] + 1), 1) > 0.3)
    assert ndcl.explain(mask) == ""


def test_a_file_is_opened_lazily_and_saved_in_slabs(real_data):
    path = real_data / "brain/studyforrest/bold.nii.gz"
    code = f"""
import ndcl, numpy as np
bold = ndcl.open({str(path)!r}).astype(np.float32)
ndcl.save("spread.nii", bold.std(axis="time"))
np.save("doubled.npy", ndcl.scale(np.asarray(bold), 2)[..., 3])
"""
    subprocess.run(
        [sys.executable, "-c", f"import os; os.environ['NDCL_MEMORY'] = '2M'{code}"], check=True
    )
    theirs, ours = nibabel.load(path), nibabel.load("spread.nii")
    assert_close(ours.get_fdata(), theirs.get_fdata().std(3), 1e-5)
    assert np.allclose(ours.affine, theirs.affine, atol=1e-4)
    assert_close(np.load("doubled.npy"), 2 * theirs.get_fdata()[..., 3])


def test_a_compiled_function_is_recorded_once_for_each_kind_of_arguments():
    calls = []

    @ndcl.compile
    def step(state, rounds, rate=0.5):
        calls.append(rounds)
        u = state["u"]
        for _ in range(rounds):
            u = u + rate * (np.roll(u, 1, axis=0) - u)
        state["count"] += 1
        return {"u": u, "count": state["count"]}, u.sum(), "done"

    def run(make, function):
        count = make(np.zeros(1))
        state = {"u": make(VALUES), "count": count}
        for rounds in (1, 1, 2, 1):
            state, total, word = function(state, rounds)
        return np.asarray(state["u"]), float(total), word

    ours = run(ndcl.asarray, step)
    assert calls == [1, 2]
    theirs = run(np.array, step.__wrapped__)
    assert_close(ours[0], theirs[0])
    assert ours[1:] == (pytest.approx(theirs[1]), "done")


def test_a_compiled_function_writes_to_its_argument_and_sees_no_values():
    @ndcl.compile
    def clear_edge(x):
        x[0] = 0

    for given in (xp.ones(3), np.ones(3)):
        clear_edge(given)
        assert given.tolist() == [0, 1, 1]
    with pytest.raises(ndcl.UsageError, match="has no values yet"):
        ndcl.compile(lambda x: x if x.sum() > 0 else -x)(xp.ones(3))


def test_what_compiled_code_writes_to_a_buffer_comes_back():
    array, before = ndcl.asarray(VALUES).T.copy(), VALUES.T.copy()
    snapshot = array.copy()
    view, release = (ctypes.c_void_p * 16)(), ctypes.pythonapi.PyBuffer_Release
    writable_rows_with_format = 0x3D
    ctypes.pythonapi.PyObject_GetBuffer(ctypes.py_object(array), view, writable_rows_with_format)
    ctypes.cast(view[0], ctypes.POINTER(ctypes.c_float))[1] = 7
    release(view)
    assert_same(np.asarray(snapshot), before)
    before[0, 1] = 7
    assert_same(np.asarray(array), before)
    with pytest.raises((BufferError, TypeError)):
        np.frombuffer(array)
    # It writes to a view of its result.
    with pytest.raises(ndcl.UsageError, match="two arrays"):
        np.asarray(morphology.area_opening(array, 4))


def test_dlpack_goes_in_and_out():
    class Tensor:
        def __dlpack__(self, **options):
            return VALUES.__dlpack__(**options)

        def __dlpack_device__(self):
            return VALUES.__dlpack_device__()

    assert_same(ndcl.negate(Tensor()), -VALUES)
    assert_same(np.from_dlpack(-xp.from_dlpack(Tensor()).T), -VALUES.T)


def test_a_copy_is_of_its_own_and_unpickling_needs_no_device(tmp_path):
    a = ndcl.asarray(VALUES, axes="y,x") * 2
    for other in (copy.copy(a), copy.deepcopy(a), pickle.loads(pickle.dumps(a))):
        other[0] = 0
        assert other.axes == ("y", "x") and a[0].all()
    code = "import ndcl, pickle, sys; a = pickle.load(sys.stdin.buffer); ndcl.save('a.npy', a)"
    start = f"import os; os.environ['OCL_ICD_VENDORS'] = {str(tmp_path)!r}; "
    subprocess.run([sys.executable, "-c", start + code], input=pickle.dumps(a), check=True)
    assert_same(np.load("a.npy"), 2 * VALUES)


@needs_posix("fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_pool_reads_an_array_on_the_host():
    a = xp.ones((8, 8)) * 2
    ndcl.wait(a)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.map_async(np.sum, [a]).get(60) == [128]
