"""Expressions beside NumPy, which reads the same text."""

import numpy as np
import pytest
from support.peers import assert_close, random_values

NUMPYS = "exp exp2 log log2 log10 sqrt sin cos tan sinh cosh tanh abs real imag conj"
MEANINGS = {name: getattr(np, name) for name in NUMPYS.split()} | {
    "phase": np.angle,
    "pow": np.power,
    "exp10": lambda x: 10**x,
    "rsqrt": lambda x: 1 / np.sqrt(x),
}


def check(ndcl, code, x):
    np.save("x.npy", x)
    ndcl("run", "x.npy", "out.npy", "expr", f"code={code}")
    result = np.load("out.npy")
    assert result.dtype == x.dtype
    expected = eval(code, MEANINGS | {"x": x.astype(np.result_type(x, float))})
    assert_close(result, expected, 200 * np.finfo(x.dtype).eps)


def drawn(random, depth):
    """No divisor or root comes near 0, where rounding would decide."""
    if depth == 0:
        return random.choice(["x", "x", "2", "0.75", "conj(x)", "imag(x)"])
    a, b = drawn(random, depth - 1), drawn(random, depth - 1)
    forms = [f"{a} + {b}", f"{a} - {b}", f"({a}) * {b}", f"-({a}) / (1 + abs({b}))"]
    return random.choice([*forms, f"({a}) / (x + 3) * ({b})"])


@pytest.mark.parametrize("dtype", ["float32", "complex64", "complex128"])
def test_every_function(ndcl, dtype):
    x = random_values(50, dtype) + 0.1
    if x.dtype.kind == "c":
        x *= np.resize([1, 1j, -1, -1j], 50).astype(dtype)
    calls = [f"{name}(x)" for name in MEANINGS if name != "pow"] + ["pow(x, 1.5)", "pow(2.0, x)"]
    check(ndcl, " + ".join(f"{n + 1} * {call}" for n, call in enumerate(calls)), x)


@pytest.mark.parametrize("dtype", ["float64", "complex64"])
def test_drawn_arithmetic(ndcl, dtype):
    random = np.random.default_rng(1)
    check(ndcl, " + ".join(drawn(random, 3) for _ in range(6)), random_values(50, dtype))


@pytest.mark.parametrize("dtype", ["float32", "complex128"])
def test_whole_numbers_divide_as_in_numpy(ndcl, dtype):
    code = "1/2 * x + pow(x, 1/3) - (1 + 2)/4 + 2 * -3/8 + (real(x) > 0.5)/2 + 7/2/2"
    check(ndcl, code, random_values(50, dtype) + 0.1)


def test_a_stencil_divides_as_c_does_only_where_it_counts(ndcl):
    x = random_values((9, 8), "float32")
    np.save("x.npy", x)
    code = """real sum = 0, own[9/2]; int above = 0, middle = taps/2;
        for (int i = 0; i < taps; ++i) sum += (i/3 - 1) * tap(i), above += tap(i) > 1/2;
        own[1/2] = tap(middle) * (1/4);
        return sum + above/taps + own[0];"""
    ndcl("run", "x.npy", "out.npy", "stencil", "size=3", "border=wrap", f"code={code}")
    taps = [np.roll(x, (1 - i % 3, 1 - i // 3), (0, 1)) for i in range(9)]
    expected = sum((i // 3 - 1) * tap + (tap > 0.5) / 9 for i, tap in enumerate(taps)) + x / 4
    assert_close(np.load("out.npy"), expected.astype("f4"), 1e-6)
