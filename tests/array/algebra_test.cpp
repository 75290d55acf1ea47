// Products beside sums in long double, and small matrices beside the identities that define them.

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "core/promotion.hpp"
#include "ndcl/ndcl.hpp"
#include "support/catch.hpp"
#include "support/devices.hpp"
#include "support/drawing.hpp"

using namespace ndcl;
using namespace ndcl::test;

namespace {

/// A stack of matrices on the host. An axis of length 1 repeats.
struct HostMatrices {
  HostMatrices(const NDArray& array) : shape(array.shape()), values(widened(array)) {}

  Wide operator()(std::size_t i, std::size_t j, std::size_t k = 0, std::size_t l = 0) const {
    return values[i + shape[0] * (j + shape[1] * (k % shape[2] + shape[2] * (l % shape[3])))];
  }

  Shape shape;
  std::vector<Wide> values;
};

/// The order that undoes one.
std::vector<int> undoing(const std::vector<int>& order) {
  std::vector<int> back(order.size());
  for (int axis = 0; axis < std::ssize(order); ++axis) back[order[axis]] = axis;
  return back;
}

NDArray permuted_on_host(const NDArray& array, const std::vector<int>& order) {
  Shape shape;
  for (const int axis : order) shape = shape.with(shape.rank(), array.shape()[axis]);
  NDArray result(shape, array.dtype());
  const std::size_t size = size_of(array.dtype());
  const auto from = array.read<std::byte>();
  const auto to = result.overwrite<std::byte>();
  for (std::size_t i = 0; i < array.count(); ++i) {
    std::size_t index = 0;
    for (std::size_t rest = i; const int axis : order) {
      index += rest % array.shape()[axis] * array.shape().stride(axis);
      rest /= array.shape()[axis];
    }
    std::copy_n(from.data() + index * size, size, to.data() + i * size);
  }
  return result;
}

/// Has the values of `array`, with its first axes in that order in memory.
Array lying(const CLapp& app, const NDArray& array, std::vector<int> order) {
  while (order.size() < array.shape().rank()) order.push_back(static_cast<int>(order.size()));
  return permute_dims(Array(app, permuted_on_host(array, order)), undoing(order));
}

/// Its values, without a kernel to transpose them.
NDArray fetched(const Array& array) {
  std::vector<int> order(array.rank());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int axis) { return state_of(array).axes[axis]; });
  return permuted_on_host(permute_dims(array, order).values(), undoing(order));
}

long double rounding_of(DType dtype) {
  return real_of(dtype) == DType::float32 ? 0x1p-23L : 0x1p-52L;
}

/// The largest error of a product, over the sum of its terms' sizes. One that `is_normwise` adds
/// the size of the first entry.
long double product_error(const HostMatrices& a, const HostMatrices& b, const HostMatrices& found,
                          bool is_normwise = false) {
  long double worst = 0;
  for (std::size_t index = 0; index < found.values.size(); ++index) {
    Position at = found.shape.position_of(index);
    at.resize(4);
    const long double norms = is_normwise ? std::abs(found(0, 0, at[2])) : 0;
    Wide sum = 0;
    long double size = is_normwise ? norms : 1e-300L;
    for (std::size_t k = 0; k < a.shape[1]; ++k) {
      const Wide term = a(at[0], k, at[2], at[3]) * b(k, at[1], at[2], at[3]);
      sum += term;
      size += std::abs(term.real()) + std::abs(term.imag());
    }
    const long double error = std::abs(sum - found.values[index]) / size;
    if (!(error <= worst)) worst = std::isnan(error) ? 1 : error;
  }
  return worst;
}

struct ProductCase {
  Shape a;
  std::vector<int> order_of_a;
  Shape b;
  std::vector<int> order_of_b;
  DType dtype = DType::float32;
};

Array matrix_of(const Shape& shape, std::vector<float> values) {
  return {test_app(), NDArray(shape, std::move(values))};
}

std::size_t count_nan(const Array& array) {
  return std::ranges::count_if(widened(array.values()),
                               [](Wide x) { return std::isnan(x.real()); });
}

/// Hermitian and positive definite.
NDArray random_definite(Random& random, std::size_t n, std::size_t count, DType dtype) {
  const HostMatrices root(random_array(random, {n, n, count}, dtype));
  std::vector<std::complex<double>> values(n * n * count);
  for (std::size_t index = 0; index < values.size(); ++index) {
    const Position at = root.shape.position_of(index);
    Wide sum = at[0] == at[1] ? 5000 : 0;
    for (std::size_t k = 0; k < n; ++k) sum += root(at[0], k, at[2]) * conj(root(at[1], k, at[2]));
    values[index] = sum;
  }
  NDArray result(root.shape, dtype);
  dispatch(dtype, [&]<class T>(T /*unused*/) {
    std::ranges::transform(values, result.overwrite<T>().begin(), [](std::complex<double> z) {
      if constexpr (is_complex(dtype_of<T>)) return static_cast<T>(z);
      return static_cast<T>(static_cast<float>(z.real()));
    });
  });
  return result;
}

HostMatrices conjugate_transpose(const HostMatrices& x) {
  HostMatrices result = x;
  for (std::size_t index = 0; index < x.values.size(); ++index) {
    const Position at = x.shape.position_of(index);
    result.values[index] = conj(x(at[1], at[0], at[2]));
  }
  return result;
}

HostMatrices identity_like(HostMatrices x) {
  for (std::size_t index = 0; index < x.values.size(); ++index) {
    const Position at = x.shape.position_of(index);
    x.values[index] = at[0] == at[1] ? 1 : 0;
  }
  return x;
}

/// By Laplace's expansion along the last of the columns that are left.
Wide expanded_determinant(const HostMatrices& x, std::size_t matrix,
                          std::vector<std::size_t> rows) {
  Wide sum = rows.empty() ? 1 : 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    std::vector<std::size_t> others = rows;
    others.erase(others.begin() + static_cast<std::ptrdiff_t>(i));
    sum += ((i + rows.size()) % 2 == 1 ? 1.0L : -1.0L) * x(rows[i], rows.size() - 1, matrix) *
           expanded_determinant(x, matrix, std::move(others));
  }
  return sum;
}

}  // namespace

TEST_CASE("matmul is right in every order of memory, and copies neither operand") {
  const Treat treat = GENERATE(Treat::as_cpu, Treat::as_gpu);
  const ProductCase own = GENERATE(values<ProductCase>({
      {{6, 43}, {1, 0}, {43, 1100}, {1, 0}},
      {{6, 44}, {1, 0}, {44, 177}, {0, 1}},
      {{40, 3}, {1, 0}, {3, 50}, {1, 0}},
      {{8, 5003}, {0, 1}, {5003, 3}, {1, 0}},
      {{8, 9004}, {1, 0}, {9004, 3}, {1, 0}, DType::complex64},
      {{70, 37}, {0, 1}, {37, 67}, {0, 1}},
      {{35, 300, 2}, {1, 0}, {300, 41, 2}, {0, 1}, DType::complex128},
      {{3, 3, 5, 4}, {0, 1}, {3, 2, 5, 1}, {1, 0}, DType::float64},
      {{2, 9, 33}, {2, 0, 1}, {9, 2, 33}, {2, 0, 1}},
  }));
  INFO(treat << ": " << to_string(own.a) << " by " << to_string(own.b));
  Random random = random_for("matmul");
  const NDArray a = random_array(random, own.a, own.dtype);
  const NDArray b = random_array(random, own.b, own.dtype);
  const CLapp& app = test_app(treat);
  const Array product = matmul(lying(app, a, own.order_of_a), lying(app, b, own.order_of_b));
  for (const Plan::Pass& pass : explain(product)) {
    INFO(pass.description);
    CHECK((pass.description.find("permute") == std::string::npos || own.a[1] == 9));
  }
  REQUIRE(product.shape() == own.a.with(1, own.b[1]));
  CHECK(product_error(a, b, fetched(product)) < 16 * rounding_of(own.dtype));
}

TEST_CASE("matmul takes vectors, empty arrays and every kind of type") {
  const Array a = matrix_of({2, 3}, {1, 2, 3, 4, 5, 6});
  const Array v = matrix_of({3}, {1, 10, 100});
  CHECK(matmul(a, v).to_vector<float>() == std::vector<float>{531, 642});
  CHECK(matmul(v, matrix_transpose(a)).shape() == Shape{2});
  CHECK(matmul(v, v).rank() == 0);
  CHECK(matmul(v, v).item<float>() == 10101);
  CHECK(matmul(broadcast_to(v, {3, 2}), a).to_vector<float>() ==
        std::vector<float>{3, 30, 300, 7, 70, 700, 11, 110, 1100});
  CHECK(matmul(astype(a, DType::int8), astype(-v, DType::int8)).to_vector<std::int8_t>() ==
        std::vector<std::int8_t>{-19, 126});
  CHECK(widened(matmul(a > 5, v > 5).values()) == std::vector<Wide>{0, 1});
  CHECK(matmul(astype(a, DType::int32), v).dtype() == DType::float64);
  CHECK(matmul(zeros(a, {2, 0}), zeros(a, {0, 1})).to_vector<float>() == std::vector<float>{0, 0});
  CHECK(matmul(zeros(a, {0, 3}), v).shape() == Shape{0});
  CHECK_REFUSED(matmul(a, a), UsageError, "matmul", "axis 1 of the first");
  CHECK_REFUSED(matmul(zeros(a, {2, 1}), v), UsageError, "matmul");
  CHECK_REFUSED(matmul(a, 2), UsageError, "number");
}

TEST_CASE("the work around a thin product is fused into it") {
  const auto zeros_of = [](const Shape& shape) {
    return Array(test_app(Treat::as_cpu), NDArray(shape, DType::float32));
  };
  const Array series = zeros_of({640, 48});
  CHECK(explain(abs(matmul(series * 2, zeros_of({48, 4})))).size() == 1);
  CHECK(explain(sum(square(series - matmul(zeros_of({640, 4}), zeros_of({4, 48}))), {1})).size() ==
        1);
}

TEST_CASE("products and stacks of matrices run in slabs") {
  constexpr std::size_t memory = 60'000;
  const CLapp small(test_device(Treat::as_cpu), {.memory = memory});
  Random random = random_for("algebra in slabs");
  const auto drawn = [&](const Shape& shape) {
    return random_array(random, shape, DType::float32);
  };
  const std::vector<ProductCase> cases{{{6, 43}, {1, 0}, {43, 1100}, {1, 0}},
                                       {{8, 5003}, {0, 1}, {5003, 3}, {1, 0}},
                                       {{3, 3, 4000}, {0, 1}, {3, 3, 4000}, {0, 1}}};
  for (const ProductCase& own : cases) {
    const NDArray a = drawn(own.a);
    const NDArray b = drawn(own.b);
    const Array product = matmul(lying(small, a, own.order_of_a), lying(small, b, own.order_of_b));
    CHECK(product_error(a, b, fetched(product)) < 16 * rounding_of(DType::float32));
  }
  const NDArray stack = drawn({3, 3, 4000});
  CHECK(identical(eigvalsh(Array(small, stack)).values(),
                  eigvalsh(Array(test_app(Treat::as_cpu), stack)).values()));
  CHECK(small.counters().held_bytes <= memory);
}

TEST_CASE("tensordot sums over any axes, and geometry follows") {
  Random random = random_for("tensordot");
  const NDArray a = random_array(random, {9, 4, 5, 3}, DType::float32);
  const NDArray b = random_array(random, {4, 5, 2}, DType::float32);
  const Geometry names{{Axis::x, Axis::echo, Axis::time, Axis::y}, {2, 0, 1, 3}};
  const Array result = tensordot(Array(test_app(), a, names), lying(test_app(), b, {1, 2, 0}),
                                 {Axis::time, Axis::echo}, {1, 0});
  REQUIRE(result.shape() == Shape{9, 3, 2});
  CHECK(find_axis(result.geometry().axes, Axis::y) == 1);
  CHECK(spacing_at(result.geometry(), 1) == 3);
  const HostMatrices left(a);
  const HostMatrices right(b);
  const HostMatrices found(result.values());
  for (std::size_t index = 0; index < result.count(); ++index) {
    const Position at = found.shape.position_of(index);
    Wide sum = 0;
    for (std::size_t k = 0; k < 20; ++k)
      sum += left(at[0], k % 4, k / 4, at[1]) * right(k % 4, k / 4, at[2]);
    REQUIRE(std::abs(sum - found.values[index]) < 0.1);
  }
  CHECK_REFUSED(tensordot(result, result, {0}, {}), UsageError, "as many axes");
}

TEST_CASE("outer, cross, diagonal, trace and matrix_norm give the textbook's values") {
  using Numbers = std::vector<float>;
  const Array a = matrix_of({2, 3}, {1, -2, 3, 4, 5, 6});
  const Array v = matrix_of({3}, {1, 2, 3});
  CHECK(outer(v, v).to_vector<float>() == Numbers{1, 2, 3, 2, 4, 6, 3, 6, 9});
  CHECK(cross(v, matrix_of({3}, {4, 5, 7})).to_vector<float>() == Numbers{-1, 5, -3});
  CHECK(diagonal(a, 1).to_vector<float>() == Numbers{3, 6});
  CHECK(diagonal(matrix_transpose(a), -1).to_vector<float>() == Numbers{3, 6});
  CHECK(diagonal(a, -1).to_vector<float>() == Numbers{-2});
  CHECK(diagonal(a, 9).shape() == Shape{0});
  CHECK(trace(matrix_of({2, 2, 2}, {1, 2, 3, 4, 5, 6, 7, 8})).to_vector<float>() == Numbers{5, 13});
  CHECK(std::abs(matrix_norm(a).item<float>() - std::sqrt(91.0F)) < 1e-5);
  CHECK(matrix_norm(a, false, 1).item<float>() == 11);
  CHECK(matrix_norm(a, false, -INFINITY).item<float>() == 9);
  CHECK_REFUSED(matrix_norm(a, false, 2), UsageError, "orders");
  CHECK_REFUSED(cross(a, a), UsageError, "length 3");
}

TEST_CASE("small matrices satisfy the equations that define their results") {
  const auto [treat, n, dtype] = GENERATE(table<Treat, std::size_t, DType>({
      {Treat::as_cpu, 3, DType::float32},
      {Treat::as_gpu, 2, DType::complex128},
      {Treat::as_cpu, 7, DType::complex64},
      {Treat::as_gpu, 6, DType::float32},
      {Treat::as_gpu, max_matrix_order, DType::float32},
      {Treat::as_cpu, 37, DType::complex128},
  }));
  INFO(treat << ": " << n << " rows of " << dtype);
  Random random = random_for("small matrices");
  const std::size_t count = n < 8 ? 37 : 1;
  const std::vector<int> order = n % 2 == 0 ? std::vector{0, 1, 2} : std::vector{1, 2, 0};
  const long double bound = 8 * static_cast<long double>(n) * rounding_of(dtype);
  const NDArray general = random_array(random, {n, n, count}, dtype);
  const NDArray definite = random_definite(random, n, count, dtype);
  const Array a = lying(test_app(treat), general, order);
  const Array h = lying(test_app(treat), definite, order);

  CHECK(product_error(general, fetched(inv(a)), identity_like(general), true) < 16 * bound);
  const HostMatrices root(fetched(cholesky(h)));
  CHECK(product_error(root, conjugate_transpose(root), definite) < bound);
  CHECK(root(0, 1) == Wide());

  const auto [eigenvalues, eigenvectors] = eigh(h);
  const HostMatrices spectrum(eigenvalues.values());
  const HostMatrices vectors(eigenvectors.values());
  CHECK(product_error(conjugate_transpose(vectors), vectors, identity_like(vectors), true) < bound);
  HostMatrices scaled = vectors;
  for (std::size_t i = 0; i < scaled.values.size(); ++i) scaled.values[i] *= spectrum.values[i / n];
  CHECK(product_error(scaled, conjugate_transpose(vectors), definite, true) < bound);
  for (std::size_t i = 0; i < n * count; ++i)
    REQUIRE((i % n == 0 || spectrum.values[i - 1].real() <= spectrum.values[i].real()));
  if (n == 3) CHECK(identical(eigvalsh(h).values(), eigenvalues.values()));
  if (n > 7) {
    // Triangles with ones on their diagonals have the determinant 1, and the roll is n - 1 swaps.
    const Array near_one = cholesky(h) / diagonal(cholesky(h))(Range{}, NewAxis{});
    const Array turned = roll(matmul(near_one, matrix_transpose(near_one)), 1, 0);
    CHECK(std::abs(widened(det(turned).values())[0] - (n % 2 == 0 ? -1.0L : 1.0L)) < 64 * bound);
    return;
  }

  std::vector<std::size_t> rows(n);
  std::iota(rows.begin(), rows.end(), 0);
  const std::vector<Wide> determinants = widened(det(a).values());
  for (const std::size_t matrix : {0, 9, 36}) {
    CHECK(std::abs(determinants[matrix] - expanded_determinant(general, matrix, rows)) <
          bound * std::pow(150.0L, n));
  }
}

TEST_CASE("eigenvalues of large matrices may repeat, vanish or be huge") {
  constexpr std::size_t n = 40;
  // Zeros, a constant, a diagonal that falls, and one with NaN.
  std::vector<float> stack(4 * n * n);
  std::fill_n(&stack[n * n], n * n, 0x1p120F);
  for (std::size_t i = 0; i < n; ++i) stack[2 * n * n + i * (n + 1)] = -static_cast<float>(i);
  stack[3 * n * n + 7] = not_a_number;
  const Array matrices(test_app(GENERATE(Treat::as_cpu, Treat::as_gpu)), NDArray({n, n, 4}, stack));
  const std::vector<float> found = eigvalsh(matrices).to_vector<float>();
  for (std::size_t i = 0; i < n; ++i) {
    CHECK(found[i] == 0);
    CHECK(std::abs(found[n + i] * 0x1p-120F - (i == n - 1 ? n : 0)) < 1e-4);
    CHECK(found[2 * n + i] == -static_cast<float>(n - 1 - i));
    CHECK(std::isnan(found[3 * n + i]));
  }
}

TEST_CASE("solve broadcasts, and leaves a residual as small as rounding") {
  Random random = random_for("solve");
  const NDArray a = random_array(random, {6, 6, 5}, DType::float32);
  const NDArray b = random_array(random, {6, 2}, DType::float32);
  const Array x = solve(Array(test_app(), a), Array(test_app(), b));
  REQUIRE(x.shape() == Shape{6, 2, 5});
  const NDArray sides = broadcast_to(Array(test_app(), b), x.shape()).values();
  CHECK(product_error(a, fetched(x), sides) < 4 * rounding_of(DType::float32));
  CHECK(solve(Array(test_app(), a), Array(test_app(), b)(Range{}, 0)).shape() == Shape{6, 5});
  CHECK_REFUSED(solve(Array(test_app(), a), zeros(x, {5})), UsageError, "rows");
}

TEST_CASE("a singular or indefinite matrix gives NaN, and a badly scaled one its result") {
  Random random = random_for("singular");
  for (const std::size_t n : {3, 6}) {
    NDArray stack = random_array(random, {n, n, 500}, DType::float32);
    // The last column is a rounded combination of the others.
    for (std::size_t i = 0; float& value : stack.update<float>()) {
      if (i++ / n % n == n - 1) value = 0.3F * *(&value - n) - 0.7F * *(&value - 2 * n);
    }
    CHECK(count_nan(inv(Array(test_app(), stack))) == stack.count());
  }
  const auto symmetric = [](float a, float b, float c, float between = 0) {
    return matrix_of({3, 3}, {a, between, 0, between, b, 0, 0, 0, c});
  };
  CHECK(count_nan(inv(symmetric(1, 0, 1))) == 9);
  CHECK(det(symmetric(1, 0, 1)).item<float>() == 0);
  CHECK(inv(symmetric(0x1p-90F, 1, 0x1p90F)).to_vector<float>()[0] == 0x1p90F);
  CHECK(det(symmetric(0x1p-90F, 0x1p-90F, 0x1p100F)).item<float>() == 0x1p-80F);
  CHECK(count_nan(cholesky(symmetric(1, 1, 1, 2))) == 9);
  CHECK(cholesky(symmetric(4, 2, 1, 2), true).to_vector<float>() ==
        std::vector<float>{2, 0, 0, 1, 1, 0, 0, 0, 1});
  CHECK(count_nan(eigvalsh(symmetric(1, infinity, 1))) == 3);
  CHECK(eigvalsh(symmetric(0, 0, 0, 0x1p100F)).to_vector<float>() ==
        std::vector<float>{-0x1p100F, 0, 0x1p100F});

  const Array none = zeros(test_app(), {0, 0, 2});
  CHECK(det(none).to_vector<float>() == std::vector<float>{1, 1});
  CHECK(eigh(none).vectors.shape() == none.shape());
  CHECK(eigh(none).values.shape() == Shape{0, 2});
  CHECK_REFUSED(inv(zeros(none, {65, 65})), UsageError, "up to 64");
  CHECK_REFUSED(det(zeros(none, {2, 3})), UsageError, "square");
}
