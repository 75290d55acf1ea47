// Loops of small stencils, which are blocked in time, against the same loops on the host.

#include <fmt/format.h>

#include <cmath>

#include "ndcl/ndcl.hpp"
#include "runtime/runtime.hpp"
#include "support/catch.hpp"
#include "support/devices.hpp"
#include "support/drawing.hpp"

using namespace ndcl;
using namespace ndcl::test;

namespace {

/// It sweeps whatever it can, in small tiles.
CLapp sweeping_app(Treat treat) {
  CLapp app(test_device(treat), {.cache_folder = ""});
  detail::Runtime::of(app)->tuning.assign({{"sweep.least_count", 0},
                                           {"sweep.percent", 100'000'000},
                                           {"sweep.width", 32},
                                           {"sweep.cache_kib", 48},
                                           {"sweep.row_group", 16},
                                           {"sweep.registers", 200},
                                           {"sweep.group", 64},
                                           {"sweep.groups", 4}});
  return app;
}

bool is_swept(const Array& array) {
  return std::ranges::any_of(explain(array), [](const Plan::Pass& pass) {
    return pass.source.find("kernel void sweep_cpu") != std::string::npos ||
           pass.source.find("void sweep_gpu") != std::string::npos;
  });
}

/// The ways in which users write a neighbour.
enum class Idiom { roll, pad, concat, differences };

/// The element so far along an axis.
struct Neighbour {
  Idiom idiom;
  int axis;
  std::int64_t distance;
  Border border;

  [[nodiscard]] Array of(const Array& x) const {
    const auto length = static_cast<std::int64_t>(x.shape()[axis]);
    const std::int64_t far = std::abs(distance);
    if (idiom == Idiom::roll) return roll(x, -distance, axis);
    if (idiom == Idiom::concat) {
      const Array ones = ones_like(slice(x, axis, Range{0, far}));
      return distance > 0 ? concat({slice(x, axis, Range{far, length}), ones}, axis)
                          : concat({ones, slice(x, axis, Range{0, length - far})}, axis);
    }
    std::vector<std::size_t> widths(x.rank());
    widths[axis] = static_cast<std::size_t>(far);
    const Array padded = pad(x, widths, widths, border, 1);
    const std::int64_t first = far + distance;
    if (idiom == Idiom::pad) return slice(padded, axis, Range{first, first + length});
    // Steps along an axis that is longer than the array's.
    const Array steps = diff(padded, axis);
    Array sum = x;
    for (std::int64_t i = std::min(far, first); i < std::max(far, first); ++i) {
      const Array step = slice(steps, axis, Range{i, i + length});
      sum = distance > 0 ? sum + step : sum - step;
    }
    return sum;
  }

  [[nodiscard]] std::int32_t at(const std::vector<std::int32_t>& x, const Shape& shape,
                                std::size_t index) const {
    const auto length = static_cast<std::int64_t>(shape[axis]);
    const auto stride = static_cast<std::int64_t>(shape.stride(axis));
    const std::int64_t own = static_cast<std::int64_t>(index) / stride % length;
    std::int64_t other = own + distance;
    if (other < 0 || other >= length) {
      if (border == Border::constant) return 1;
      const std::int64_t end = other < 0 ? 0 : length - 1;
      const std::int64_t outward = other < 0 ? -1 : 1;
      other = border == Border::wrap      ? other - outward * length
              : border == Border::nearest ? end
              : border == Border::mirror  ? 2 * end - other
                                          : 2 * end - other + outward;
    }
    return x[static_cast<std::size_t>(static_cast<std::int64_t>(index) + (other - own) * stride)];
  }
};

Neighbour draw_neighbour(Random& random, int axis, Border border) {
  const Idiom idiom = border == Border::wrap ? pick_from(random, {Idiom::roll, Idiom::pad})
                      : border == Border::constant
                          ? pick_from(random, {Idiom::concat, Idiom::pad, Idiom::differences})
                          : pick_from(random, {Idiom::pad, Idiom::pad, Idiom::differences});
  return {idiom, axis, pick_from<std::int64_t>(random, {-2, -1, -1, 1, 1, 2}), border};
}

std::vector<std::int32_t> small_numbers(Random& random, std::size_t count) {
  std::vector<std::int32_t> numbers(count);
  for (std::int32_t& number : numbers) number = static_cast<std::int32_t>(pick(random, 0, 9));
  return numbers;
}

}  // namespace

TEST_CASE("loops of stencils give the same values in a sweep") {
  struct Layout {
    Shape shape;
    std::vector<int> axes;
  };
  const Treat treat = GENERATE(Treat::as_cpu, Treat::as_gpu);
  const CLapp app = sweeping_app(treat);
  Random random = random_for(treat == Treat::as_cpu ? "sweeps" : "sweeps on a GPU");
  for (const auto& [shape, axes] : {Layout{{77, 45}, {0, 1}},
                                    {{64, 40, 3}, {0, 1}},
                                    {{3, 41, 30}, {1, 2}},
                                    {{36, 23, 19, 2}, {0, 1, 2}},
                                    {{21, 6, 25}, {0, 2}},
                                    {{8, 5, 30}, {2}},
                                    {{301}, {0}}}) {
    std::vector<Neighbour> neighbours;
    std::string text;
    for (const int axis : axes) {
      const Border border = pick_from(random, {Border::wrap, Border::wrap, Border::constant,
                                               Border::nearest, Border::mirror, Border::reflect});
      for (std::size_t i = 0; i < (axes.size() < 3 ? 2 : 1); ++i) {
        const Neighbour& own = neighbours.emplace_back(draw_neighbour(random, axis, border));
        text += fmt::format(" {} {} {} {};", static_cast<int>(own.idiom), axis, own.distance,
                            name_of(border));
      }
    }
    INFO(treat << ", " << to_string(shape) << ":" << text);

    // Two arrays take turns, as in a wave, and a third is broadcast.
    std::vector<std::int32_t> now = small_numbers(random, shape.count());
    std::vector<std::int32_t> before = small_numbers(random, shape.count());
    const std::vector<std::int32_t> weights = small_numbers(random, shape[0]);
    Array x(app, NDArray(shape, now));
    Array old(app, NDArray(shape, before));
    const Array weight(app, vector_of(weights));
    for (int round = 0; round < 3; ++round) {
      Array sum = neighbours.front().of(neighbours.back().of(x)) * weight - old;
      for (const Neighbour& neighbour : neighbours) sum = sum + neighbour.of(x);
      old = std::exchange(x, sum & 255);

      std::vector<std::int32_t> moved(now.size());
      for (std::size_t i = 0; i < now.size(); ++i) moved[i] = neighbours.back().at(now, shape, i);
      for (std::size_t i = 0; i < now.size(); ++i) {
        std::int32_t own =
            neighbours.front().at(moved, shape, i) * weights[i % shape[0]] - before[i];
        for (const Neighbour& neighbour : neighbours) own += neighbour.at(now, shape, i);
        before[i] = own & 255;
      }
      std::swap(now, before);
    }
    CHECK(is_swept(x));
    CHECK((x.to_vector<std::int32_t>() == now));
    CHECK((old.to_vector<std::int32_t>() == before));
  }
}

TEST_CASE("a sweep assigns to the inside of an array, and copies its far edge") {
  const Treat treat = GENERATE(Treat::as_cpu, Treat::as_gpu);
  INFO(treat);
  constexpr std::size_t columns = 70;
  constexpr std::size_t rows = 33;
  Random random(1);
  const std::vector<std::int32_t> numbers = small_numbers(random, columns * rows);
  std::vector<double> now(numbers.begin(), numbers.end());
  Array u(sweeping_app(treat), NDArray({columns, rows}, now));
  const Range inside{1, -1};
  for (int round = 0; round < 4; ++round) {
    u(inside, inside) = (u(Range{2, {}}, inside) + u(Range{0, -2}, inside) +
                         u(inside, Range{2, {}}) + u(inside, Range{0, -2})) /
                        4;
    u(Range{}, 0) = u(Range{}, -2);

    const std::vector<double> old = now;
    for (std::size_t i = columns; i + columns < old.size(); ++i) {
      if ((i + 1) % columns > 1)
        now[i] = (old[i + 1] + old[i - 1] + old[i + columns] + old[i - columns]) / 4;
    }
    std::copy_n(now.end() - 2 * columns, columns, now.begin());
  }
  CHECK(is_swept(u));
  CHECK((u.to_vector<double>() == now));
}

TEST_CASE("a repeated stencil is swept, and gives what its rounds give one by one") {
  const CLapp app = sweeping_app(GENERATE(Treat::as_cpu, Treat::as_gpu));
  Random random(2);
  const Array image(app, NDArray({50, 41}, small_numbers(random, std::size_t{50} * 41)));
  const std::string step = "stencil size=3 border=mirror code=";
  const std::string code = "at(-1,0)+at(1,1)-x";
  const Array repeated = image | Pipeline::parse(step + code + " repeat times=5");
  CHECK(is_swept(repeated));
  // Code with statements takes the stencil engine.
  Array apart = image;
  for (int round = 0; round < 5; ++round)
    apart = apart | Pipeline::parse(fmt::format("{}'return {};'", step, code));
  CHECK((repeated.to_vector<double>() == apart.to_vector<double>()));
}

TEST_CASE("quotients and roots in a sweep are rounded as elsewhere, whatever their size") {
  const CLapp app = sweeping_app(Treat::as_gpu);
  const Shape shape{1024, 2048};
  Random random = random_for("rounding in sweeps");
  const auto drawn = [&] {
    std::vector<float> values(shape.count());
    for (std::size_t i = 0; i < values.size(); ++i) {
      // An extreme value sends its neighbours the slow way too, so the first rows have none.
      const std::size_t spread = std::min<std::size_t>(150, 4 + i / shape[0] / 8);
      const float fraction = static_cast<float>(pick(random, 1 << 23, 1 << 24)) * 0x1p-24F;
      values[i] = std::ldexp(pick(random, 0, 1) == 0 ? fraction : -fraction,
                             static_cast<int>(pick(random, 0, 2 * spread) - spread));
    }
    NDArray array(shape, std::move(values));
    sprinkle(random, array, {0.0F, -0.0F, 1, infinity, not_a_number});
    return Array(app, std::move(array));
  };
  const Array a = drawn();
  const Array b = drawn();
  const Array moved(app, roll(a, 1, 1).eval().array());
  for (const auto& [swept, plain] :
       {std::pair(roll(a, 1, 1) / b, moved / b), {sqrt(abs(roll(a, 1, 1))), sqrt(abs(moved))}}) {
    CHECK(is_swept(swept));
    const std::vector<float> one = swept.to_vector<float>();
    CHECK(std::ranges::equal(one, plain.to_vector<float>(), [](float x, float y) {
      return std::isnan(x) ? std::isnan(y) : x == y && std::signbit(x) == std::signbit(y);
    }));
  }
}

TEST_CASE("on a large image, twenty rounds of a stencil take a few passes") {
  const Treat treat = GENERATE(Treat::as_cpu, Treat::as_gpu);
  INFO(treat);
  Array u(test_app(treat), NDArray({2000, 1500}, DType::float32));
  for (int round = 0; round < 20; ++round)
    u = 0.25F * (roll(u, 1, 0) + roll(u, -1, 0) + roll(u, 1, 1) + roll(u, -1, 1));
  CHECK(explain(u).size() <= 5);

  Array v(test_app(treat), NDArray({2000, 1500}, DType::float32));
  for (int round = 0; round < 20; ++round) {
    Array sum = 0;
    for (const int axis : {0, 1}) {
      const Array wider =
          concat({slice(v, axis, Range{0, 1}), v, slice(v, axis, Range{-1, {}})}, axis);
      sum = sum + slice(wider, axis, Range{0, -2}) + slice(wider, axis, Range{2, {}});
    }
    v = sum;
  }
  CHECK(explain(v).size() <= 7);
}
