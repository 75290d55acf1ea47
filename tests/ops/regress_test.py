"""The linear model and the timing of slices, beside least squares in float64."""

from pathlib import Path

import nibabel as nib
import numpy as np
import pytest
import scipy.stats

RANDOM = np.random.default_rng(3)
DESIGN = np.column_stack([np.arange(40) // 5 % 2, RANDOM.normal(size=40), np.linspace(-1, 1, 40)])
WITH_ONES = np.column_stack([DESIGN, np.ones(40)])
SERIES = (1000 + RANDOM.normal(size=(9, 20, 40)) + 3 * DESIGN[:, 0]).astype("f4")
TIMED = ["--axes", "x,z,time", "--spacing", "1,1,2"]


def least_squares(series, design, contrasts):
    inverse = np.linalg.pinv(design)
    betas = series.astype(float) @ inverse.T
    rest = series - betas @ design.T
    variance = (rest**2).sum(-1, keepdims=True) / (len(design) - np.linalg.matrix_rank(design))
    return (
        rest,
        betas,
        betas @ contrasts.T / np.sqrt(variance * ((contrasts @ inverse) ** 2).sum(1)),
    )


@pytest.fixture
def regress(steps):
    def run(series, words, *options):
        saves = ["--save", "betas=betas.npy", "--save", "t=t.npy", "--force"]
        rest = steps(series, f"regress {words}", *saves, *options)
        return rest, np.load("betas.npy"), np.load("t.npy")

    return run


def assert_same_fit(results, expected):
    for result, right in zip(results, expected, strict=True):
        np.testing.assert_allclose(result.reshape(right.shape), right, rtol=1e-3, atol=3e-3)


@pytest.mark.parametrize("options", [[], ["--memory", "30k"]])
def test_residuals_betas_and_t(regress, options):
    np.savetxt("design.csv", DESIGN, delimiter=",", header="task,pulse,drift", comments="")
    expected = least_squares(SERIES, WITH_ONES, np.eye(4))
    assert_same_fit(regress(SERIES, "design=design.csv", *options), expected)
    turned = regress(np.moveaxis(SERIES, 2, 1), "design=design.csv axis=1", *options)
    assert_same_fit([np.moveaxis(one, 1, 2) for one in turned], expected)


def test_two_groups_give_students_t(regress):
    groups = np.column_stack([DESIGN[:, 0], 1 - DESIGN[:, 0]])
    np.savetxt("groups.txt", groups)
    _, betas, t = regress(SERIES, "design=groups.txt contrast=1,-1")
    is_on = DESIGN[:, 0] == 1
    right = scipy.stats.ttest_ind(SERIES[..., is_on].astype(float), SERIES[..., ~is_on], axis=2)
    assert betas.shape[2] == 2
    np.testing.assert_allclose(t.squeeze(), right.statistic, rtol=1e-3)


def test_fsls_designs_and_contrasts(regress):
    rows = "".join("".join(f"{value:e}\t" for value in row) + "\n" for row in DESIGN)
    Path("design.mat").write_text(
        f"/NumWaves\t3\n/NumPoints\t40\n/PPheights\t\t1\t1\n\n/Matrix\n{rows}"
    )
    Path("design.con").write_text(
        '/ContrastName1\t"on \n/NumWaves\t3\n\n/Matrix\n1 0 0 \n0 1 -1 \n'
    )
    contrasts = np.array([[1, 0, 0, 0], [0, 1, -1, 0]])
    results = regress(SERIES, "design=design.mat contrast=design.con")
    assert_same_fit(results, least_squares(SERIES, WITH_ONES, contrasts))


def test_a_row_for_each_regressor_and_no_intercept(regress):
    np.savetxt("directions.bvec", DESIGN.T, fmt="%.9f")
    results = regress(SERIES - 1000, "design=directions.bvec intercept=false")
    assert_same_fit(results, least_squares(SERIES - 1000, DESIGN, np.eye(3)))


def test_regressors_that_others_add_up_to(regress, steps):
    design = np.column_stack([WITH_ONES, DESIGN[:, 1]])
    np.save("design.npy", design)
    rest, betas, t = regress(SERIES, "design=design.npy")
    expected = least_squares(SERIES, design, np.eye(5))
    assert_same_fit([rest, betas, t[..., 0]], [*expected[:2], expected[2][..., 0]])
    assert np.isnan(t[..., [1, 4]]).all()
    assert "no estimate" in steps(SERIES, "regress design=design.npy contrast=0,1", status=2)


def test_flat_and_missing_voxels_have_no_t(regress):
    series = SERIES.copy()
    series[0], series[1], series[2, 0, 7] = 0, 1234.5, np.nan
    np.save("design.npy", DESIGN)
    t = regress(series, "design=design.npy contrast=1")[2].squeeze()
    assert np.isnan(t[:2]).all() and np.isnan(t[2, 0]) and np.isfinite(t[2:]).sum() == 7 * 20 - 1


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("design=1,2,3", "a row for each of 40 frames"),
        ("design=gap.csv", "row 1 of design= has a missing"),
        ("design=design.npy contrast=1,0,0,0,1", "5 weights, for 4 regressors"),
        ("design=@in", "known before the run"),
    ],
)
def test_unfit_designs(steps, words, cause):
    np.save("design.npy", DESIGN)
    Path("gap.csv").write_text("a,b\n,1\n" + "1,2\n" * 39)
    assert cause in steps(SERIES, f"regress {words}", status=2)


def test_a_real_run(ndcl, real_data):
    path = real_data / "brain/studyforrest/bold.nii.gz"
    np.savetxt("design.txt", DESIGN[:39])
    ndcl("run", path, "rest.nii", "--save", "t=t.nii", "regress", "design=design.txt", "contrast=1")
    bold, t = nib.load(path), nib.load("t.nii")
    with np.errstate(invalid="ignore"):
        right = least_squares(bold.get_fdata(), WITH_ONES[:39], np.eye(4)[:1])[2]
    varies = np.ptp(bold.get_fdata(), axis=3) > 0
    np.testing.assert_allclose(t.affine, bold.affine, atol=1e-4)
    np.testing.assert_allclose(t.get_fdata()[varies].ravel(), right[varies].ravel(), atol=2e-3)


@pytest.mark.parametrize("options", [[], ["--memory", "100k"]])
def test_slices_come_to_one_moment(steps, options):
    times = np.arange(20) * 7 % 20 / 10
    phases = RANDOM.uniform(0, 6, (9, 1, 1))

    def signal(seconds):
        return 500 + np.sin(0.3 * seconds + phases) * np.exp(-(((seconds - 40) / 12) ** 2))

    frames = 2.0 * np.arange(40)
    taken = signal(frames + times[:, None]).astype("f4")
    words = f"slice_time times={','.join(map(str, times))}"
    assert abs(steps(taken, words, *TIMED, *options) - signal(frames + 0.95)).max() < 1e-3
    assert abs(steps(taken, f"{words} reference=0", *TIMED) - signal(frames)).max() < 1e-3


def test_unfit_times(steps):
    assert "2 times for 20 slices" in steps(SERIES, "slice_time times=0,1", *TIMED, status=2)
    in_ms = ",".join(str(100 * z) for z in range(20))
    assert "must be seconds" in steps(SERIES, f"slice_time times={in_ms}", *TIMED, status=2)
    assert "slices=" in steps(SERIES, "slice_time times=0,1", status=2)
