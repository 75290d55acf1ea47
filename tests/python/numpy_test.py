"""ndcl.numpy and the Array's operators beside NumPy's, in values, types and errors."""

import ast
import inspect
import itertools
import operator
import warnings

import ndcl
import ndcl.numpy as xp
import numpy as np
import pytest
from conftest import needs_posix
from support.peers import random_values

TYPES = ["?", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f4", "f8", "c8", "c16"]
KINDS_OF_ERROR = (np.linalg.LinAlgError, IndexError, OverflowError, TypeError, ValueError)


def outcome(work):
    """The result, or the kind of error."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return work()
    except KINDS_OF_ERROR as error:
        return next(kind for kind in KINDS_OF_ERROR if isinstance(error, kind))


def assert_alike(ours, theirs, what, values=True):
    if isinstance(theirs, tuple | list):
        assert len(ours) == len(theirs), what
        for one, other in zip(ours, theirs, strict=True):
            assert_alike(one, other, what, values)
    elif not isinstance(theirs, np.ndarray | np.generic):
        assert ours == theirs, what
    else:
        assert isinstance(ours, ndcl.Array), f"{what}: {ours}"
        dtype = np.float32 if theirs.dtype == np.float16 else theirs.dtype
        assert (ours.shape, ours.dtype) == (theirs.shape, dtype), what
        if values and theirs.dtype.kind in "biu":
            np.testing.assert_array_equal(np.asarray(ours), theirs, what)
        elif values:
            close = 300 * np.finfo(theirs.dtype).eps
            np.testing.assert_allclose(np.asarray(ours), theirs, close, close, err_msg=what)


UFUNCS = [getattr(np, name) for name in dir(xp) if isinstance(getattr(np, name, 0), np.ufunc)]


@pytest.mark.parametrize(
    "ufunc", {one.__name__: one for one in UFUNCS if not one.signature}.values()
)
def test_each_ufunc_gives_numpys_type_or_its_error(ufunc):
    arrays = [np.ones(2, dtype) for dtype in TYPES]
    others = [*arrays, True, 3, 2.5, 1j, np.int8(1), np.float64(2)]
    for given in itertools.product(arrays, *[others][: ufunc.nin - 1]):
        ours = outcome(lambda: getattr(xp, ufunc.__name__)(ndcl.asarray(given[0]), *given[1:]))  # noqa: B023
        # NumPy orders complex numbers, has a conjugate of bool in int8, and since 2.6 a positive.
        is_known = ours is TypeError and np.result_type(*given).kind == "c"
        if not is_known and (ufunc, given[0].dtype) not in [(np.conj, bool), (np.positive, bool)]:
            assert_alike(ours, outcome(lambda: ufunc(*given)), repr(given), values=False)  # noqa: B023


GIVEN = {
    "a": random_values((4, 5, 6), "float32"),
    "f": np.asfortranarray(random_values((4, 5, 6), "float32")[::-1]),
    "v": np.array([3, np.nan, -1, 3, np.nan, 0], "float32"),
    "k": np.random.default_rng(1).integers(0, 4, (4, 5)),
    "m": np.random.default_rng(2).random((4, 5)) < 0.4,
    "s": np.random.default_rng(3).random((2, 3, 3)) + 3 * np.eye(3),
}
EXPRESSIONS = """
    a - f[0, 0], a * a[0, :, :1], a + a[:, 0, 0], k ** 2 // 3 % -2, 2.0 ** k, k.astype('u1') + 300
    a[1, ::-2, None, 1:], a[..., -1], a[4], a[0, 0, 0, 0], a[..., ...], a[::0], a[1.5], a[1, 2, 3]
    a[m], f[m], a[:, m[0]], a[m, 2], a[1, :, k[0]], a[k[:, :1], :, k[0]], a[:, k, k], a[m.T]
    a[[0, -1]], a[[]], a[[4]], a[True], a[k[0], ..., k[1], k[2]], a[:, k[0], ..., k[1]], a[k, m[0]]
    a.reshape(-1, 4), f.reshape(2, -1, 3), a.reshape(5, 24, order='F'), a.reshape(7, -1), f.ravel()
    a.T, a.mT, a.transpose(1, 0, 2), xp.moveaxis(a, 0, -1), xp.rot90(a, 3), a[:1].squeeze()
    a.squeeze(0), xp.expand_dims(a, (0, -1)), xp.expand_dims(a, 5), xp.broadcast_to(k, (2, 4, 5))
    xp.flip(a, (0, 2)), xp.roll(a, (1, -2), (0, 2)), xp.roll(f, 7), xp.tile(k, 2), xp.tile(k, (2, 1, 2))
    k.repeat(2), k.repeat(k[0], 1), xp.pad(k, ((1, 0), (2, 3)), 'reflect'), xp.pad(k, 1, constant_values=7)
    xp.stack([a, f], -1), xp.concat([k, m], axis=None), xp.concat([a, k]), xp.hstack([k, k]), xp.stack([])
    xp.split(a, [1, 3], 1), xp.unstack(k), xp.diff(k, 2, 0, prepend=1), xp.tril(k, 1), xp.diag(k[0], -1)
    a.sum(), f.sum((0, -1), keepdims=True), a.sum(()), k.sum(0, 'i1'), m.sum(1), k.mean(0), a.sum(3)
    a.std(1, ddof=1), a.max(0), a[:0].max(0), a[:0].sum(0), m.any(0), m.all(), a.sum((0, 0)), xp.ptp(k)
    a.argmax(), f.argmin(), k.argmax(1, keepdims=True), xp.nanargmax(v), xp.nanmean(v), xp.nanstd(v)
    xp.median(a, (0, 2)), xp.percentile(s, [10, 75], 1), xp.nanquantile(v, 0.3), xp.percentile(a, 101)
    f.cumsum(), k.cumprod(1), xp.cumulative_sum(k, axis=0, include_initial=True), xp.cumulative_sum(k)
    xp.sort(v), xp.sort(f, None), k.argsort(0, stable=True), xp.searchsorted(xp.arange(4), k, 'right')
    m.nonzero(), xp.argwhere(m), xp.where(m, k, 0.5), a.take([5, 70]), xp.take_along_axis(k, k, 0)
    xp.unique(v, True, True, True), xp.unique_all(k), xp.bincount(k[0], a[0, :, 0], 6), xp.bincount(k)
    a @ a.mT, a[0].T @ a[1], a @ a[0, 0], a[0, :, 0] @ a, a @ a, a.dot(a[0].T), xp.vdot(a, f), k @ k.T
    xp.tensordot(a, f, ([0, 2], [0, 2])), xp.vecdot(a, f, axis=1), xp.outer(k, m), a.trace(1, 2, 0)
    xp.linalg.solve(s, s[0, 0]), xp.linalg.inv(s), xp.linalg.inv(0 * s), xp.linalg.det(s), xp.linalg.inv(k)
    xp.linalg.cholesky(s @ s.mT), xp.linalg.eigvalsh(s, 'U'), xp.linalg.norm(k, -1), xp.linalg.cross(s, s[0].T)
    xp.fft.rfftn(a), xp.fft.irfft2(a, (5, 6)), xp.fft.fft(f, 6, 1, 'ortho'), xp.fft.fftshift(k), xp.fft.fftfreq(5, 2)
    xp.arange(2, -1, -0.5), xp.linspace(0, 7, 4, dtype=int), xp.eye(2, 3, 1), xp.full((2, 3), [1, 2, 3])
    xp.meshgrid(v, k[0], k[:, 0]), xp.indices((2, 3)), xp.zeros(-1), xp.ones_like(m), xp.asarray([a.sum(), 1])
    a.round(1), (k * 15).round(-1), a.clip(0.2, None), k.clip(None, 2), xp.nan_to_num(v), xp.isclose(v, 3)
    xp.einsum('ijk,ilk->lj', a, f), xp.einsum('...ii', s), xp.einsum('ij...,ij,j->...j', a, k, k[0]), xp.einsum('ba', k)
    xp.einsum('ij,ij', k, k[:1]), xp.einsum('ij,jk', k, k), xp.einsum('ii', k), xp.einsum('i->j', v), xp.einsum('...->', k)
    xp.gradient(k), xp.gradient(s, [0, 1, 3], axis=1, edge_order=2), xp.gradient(v, 0.5), xp.gradient(k[:1])
    xp.isin(v, v[:2]), xp.isin(k, [], invert=True), xp.lib.stride_tricks.sliding_window_view(k, (2, 3)), np.isscalar(a.sum())
    xp.fmax(v, 1), xp.reciprocal(k + 1), xp.allclose(a, a + 1e-9), xp.array_equal(v, v), m - m, a & a
"""  # noqa: E501


@pytest.mark.parametrize(
    "line", EXPRESSIONS.strip().splitlines(), ids=lambda line: line.strip()[:30]
)
def test_expressions(line):
    names = {"xp": xp, "np": np} | {name: ndcl.asarray(values) for name, values in GIVEN.items()}
    texts = [ast.unparse(one) for one in ast.parse(line.strip(), mode="eval").body.elts]
    results = [outcome(lambda: eval(text, names)) for text in texts]  # noqa: B023
    ndcl.wait(results)
    for text, result in zip(texts, results, strict=True):
        assert_alike(result, outcome(lambda: eval(text, {"xp": np, "np": np} | GIVEN)), text)  # noqa: B023


@pytest.mark.parametrize(
    "statement",
    """
    a[1:3, ::-2] = 7; a[..., 0] += a[..., 1]; a[0] = a[1, 0]; a[1:] = a[:-1]; a[2] = f[:1]
    a[m] = 0; f[m] = a[0, 0]; f[:, m[0]] *= 2; k[m] = xp.arange(m.sum()); a[a > 0.5] = 2
    k[k[:, :2], k[:, 2:4]] = xp.arange(8).reshape(4, 2); a[[0, 3], :, [1, 1]] = f[:2, :, 0]; k[0] = 2.9
    k += 0.5
    k[:] = a
    k[m] = k[0, :2]
    a[0, 0] += a[0]
    k @= xp.eye(5, dtype=int); k <<= m; f.sort(1); m.fill(1); total = k.sum(); same = total; total += 0.5; k[0, 0] = same
    """.strip().splitlines(),  # noqa: E501
    ids=lambda line: line.strip()[:30],
)
def test_assignments(statement):
    ours = {name: ndcl.asarray(values) for name, values in GIVEN.items()}
    theirs = {name: values.copy() for name, values in GIVEN.items()}
    assert outcome(lambda: exec(statement.strip(), {"xp": xp}, ours)) == outcome(
        lambda: exec(statement.strip(), {"xp": np}, theirs)
    )
    for name in GIVEN:
        assert_alike(ours[name], theirs[name], name)


@needs_posix("complex functions, which follow C's annex G")
def test_complex_functions_keep_numpys_zeros_and_infinities():
    parts = np.array([0, -0.0, 0.5, -2, np.inf, -np.inf, np.nan], np.float32)
    z = np.stack(np.meshgrid(parts, parts), -1).view(np.complex64).ravel()
    names = ["sqrt", "exp", "log"]
    names += [a + name + h for name in ("sin", "cos", "tan") for a in ("", "a") for h in ("", "h")]
    results = [getattr(xp, name)(z) for name in names]
    for name, result in zip(names, results, strict=True):
        ours = np.asarray(result).view(np.float32).reshape(-1, 2)
        theirs = outcome(lambda: getattr(np, name)(z)).view(np.float32).reshape(-1, 2)  # noqa: B023
        # Beside a NaN, C leaves the sign of an infinity open.
        is_open = np.isnan(theirs).any(1, keepdims=True)
        ours, theirs = (np.where(is_open, abs(one), one) for one in (ours, theirs))
        np.testing.assert_allclose(ours, theirs, 1e-5, 1e-6, err_msg=name)


class Program:
    """Draws operations, of which some are wrong, and does each to both kinds of array."""

    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)
        self.pairs, self.lines = [], []
        for _ in range(3):
            values = self.rng.integers(0, 5, (3, 4, 2)[self.rng.integers(3) :])
            values = values.astype(self.one_of(TYPES[:11]), order=self.one_of("CF"))
            self.pairs.append((ndcl.asarray(values), values))

    def one_of(self, choices):
        return choices[self.rng.integers(len(choices))]

    def key(self):
        items = [0, -1, 2, None, ..., slice(None), slice(1, None), slice(None, None, -2), [1, 0]]
        return tuple(self.one_of([*items, [[0], [1]]]) for _ in range(self.rng.integers(1, 4)))

    def operation(self):
        axis, key = self.one_of([None, 0, -1, 1, (0, -1)]), self.key()
        number, dtype = self.one_of([2, 0.5, -1, True, 200]), self.one_of(TYPES[4:11:2])
        binary = getattr(operator, self.one_of(["add", "sub", "mul", "and_", "lt", "eq", "matmul"]))
        reduction = self.one_of(["sum", "max", "any", "argmin", "cumsum"])

        def assigned(xp, a, b):
            a = xp.array(a)
            a[key] = xp.asarray(b).astype(a.dtype)
            return a

        return self.one_of(
            [
                lambda xp, a, b: binary(a, b),
                lambda xp, a, b: a if binary is operator.matmul else binary(a, number),
                lambda xp, a, b: getattr(xp, reduction)(a, axis),
                lambda xp, a, b: xp.asarray(a)[key],
                lambda xp, a, b: xp.reshape(a, (2, -1)).T,
                lambda xp, a, b: xp.roll(a, 1, axis) if a.ndim else a,
                lambda xp, a, b: xp.where(a > 1, b, a),
                lambda xp, a, b: xp.concat([a, a], axis=-1),
                lambda xp, a, b: xp.astype(xp.abs(a), dtype),
                assigned,
            ]
        )

    def run(self, length):
        for step in range(length):
            (a, x), (b, y) = self.one_of(self.pairs[-4:]), self.one_of(self.pairs)
            work = self.operation()
            # NumPy takes axis 0 of a scalar, and a single number for any index, and ndcl does not.
            if x.ndim == 0 or x.size == 0:
                continue
            ours, theirs = outcome(lambda: work(xp, a, b)), outcome(lambda: work(np, x, y))  # noqa: B023
            # An assignment may be wrong in two ways at once.
            if ours is IndexError and theirs is ValueError and work.__name__ == "assigned":
                continue
            assert_alike(
                ours,
                theirs,
                f"step {step}: {x!r} {y!r} {inspect.getclosurevars(work).nonlocals}",
                False,
            )
            if not isinstance(theirs, type):
                self.pairs.append((ours, theirs))
        return self.pairs


def test_random_programs_have_numpys_shapes_types_and_errors():
    for seed in range(100, 400):
        Program(seed).run(12)


@pytest.mark.parametrize("seed", range(12))
def test_random_programs_have_numpys_values(seed):
    for ours, theirs in Program(seed).run(14)[-2:]:
        assert_alike(ours, theirs, "")


def test_random_numbers_are_seeded_and_have_their_moments():
    def draw():
        rng = xp.random.default_rng(5)
        return rng.normal([0, 10], 2, (5000, 2)), rng.integers(3, 6, 5000), rng.poisson(4, 5000)

    (normal, whole, counts), again = map(np.asarray, draw()), draw()
    assert np.array_equal(normal, again[0])
    assert np.allclose([normal.mean(0), normal.std(0)], [[0, 10], [2, 2]], atol=0.1)
    assert set(whole) == {3, 4, 5}
    assert np.allclose([counts.mean(), counts.var()], 4, atol=0.3)
    with pytest.raises(ndcl.UsageError, match="same numbers in each call"):
        rng = xp.random.default_rng(1)
        ndcl.compile(lambda x: x + rng.random(3))(xp.ones(3))
