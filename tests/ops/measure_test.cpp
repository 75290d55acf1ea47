// The measuring steps beside brute force, on both shapes of kernel, whole and in slabs.

#include <map>
#include <numeric>

#include "reference/measures.hpp"
#include "support/drawing.hpp"
#include "support/steps.hpp"

using namespace ndcl;
using namespace ndcl::test;

namespace {

std::vector<bool> drawn_flags(Random& random, std::size_t count, std::size_t per_mille) {
  std::vector<bool> flags(count);
  for (std::size_t i = 0; i < count; ++i) flags[i] = pick(random, 0, 999) < per_mille;
  return flags;
}

/// Rows of any number of words, and sometimes an axis that joins nothing.
Neighbours drawn_neighbours(Random& random) {
  const std::size_t rank = pick(random, 1, 4);
  Shape shape{pick_from<std::size_t>(random, {1, 3, 31, 32, 64, 70})};
  for (std::size_t axis = 1; axis < rank; ++axis)
    shape = shape.with(axis, pick(random, 1, 48 / rank / rank + 2));
  Neighbours neighbours{
      shape.with(rank - 1, shape[rank - 1] + 8), {}, static_cast<int>(pick(random, 1, rank))};
  for (int axis = 0; std::cmp_less(axis, rank); ++axis) {
    if (pick(random, 0, 4) > 0 || std::cmp_equal(axis + 1, rank)) neighbours.axes.push_back(axis);
  }
  return neighbours;
}

/// Whole, and in slabs.
NDArray run_both_ways(Treat treat, const Pipeline& steps, const NDArray& input, Random& random) {
  NDArray whole = steps.run(test_app(treat), input);
  NDArray joined = NDArray::like(whole);
  run_in_slabs(test_app(treat), steps, input, joined, random);
  CHECK(identical(joined, whole));
  return whole;
}

}  // namespace

TEST_CASE("components and holes are those that a search finds", "[drawn]") {
  const Treat treat = GENERATE(Treat::as_cpu, Treat::as_gpu);
  Random random = random_for("label");
  for (int round = 0; round < 30; ++round) {
    const Neighbours own = drawn_neighbours(random);
    const std::vector<bool> flags = drawn_flags(
        random, own.shape.count(), pick_from<std::size_t>(random, {150, 400, 600, 900}));
    const NDArray input(own.shape, flags);
    const Label label({own.connectivity, own.axes});
    INFO(label.text() << " on " << own.shape << ", " << treat);
    CHECK(run_both_ways(treat, label, input, random).to_vector<int>() == labels_of(own, flags));
    CHECK(run_both_ways(treat, FillHoles({own.connectivity, own.axes}), input, random)
              .to_vector<bool>() == without_holes(own, flags));
  }
}

TEST_CASE("a spiral is one component, and a checkerboard one or very many") {
  const Treat treat = GENERATE(Treat::as_cpu, Treat::as_gpu);
  constexpr int side = 201;
  std::vector<bool> spiral(std::size_t{side} * side);
  std::vector<bool> board(spiral.size());
  for (std::size_t i = 0; i < board.size(); i += 2) board[i] = true;
  for (int turn = 0, place = -1; turn < side; ++turn) {
    const int length = turn == 0 ? side : side - 1 - (turn - 1) / 2 * 2;
    for (int step = 0; step < length; ++step)
      spiral[place += std::array{1, side, -1, -side}.at(turn % 4)] = true;
  }
  Random random(1);
  const auto count = [&](const std::vector<bool>& flags, const Label& label) {
    return std::ranges::max(
        run_both_ways(treat, label, NDArray({side, side}, flags), random).to_vector<int>());
  };
  CHECK(count(spiral, Label()) == 1);
  CHECK(count(board, Label()) == (side * side + 1) / 2);
  CHECK(count(board, Label({.connectivity = 2})) == 1);
  CHECK_REFUSED(Label({.to = DType::uint8}).run(test_app(treat), NDArray({side, side}, board)),
                Error, "20201 components, and uint8 holds 255");
}

TEST_CASE("distances are those to the nearest of all zeros", "[drawn]") {
  const Treat treat = GENERATE(Treat::as_cpu, Treat::as_gpu);
  Random random = random_for("distance");
  for (int round = 0; round < 24; ++round) {
    // Long lines with few zeros take the envelope.
    const Neighbours own =
        round % 3 == 0 ? Neighbours{{pick(random, 2, 20), 700}, {0, 1}} : drawn_neighbours(random);
    const std::vector<bool> flags =
        drawn_flags(random, own.shape.count(),
                    round % 3 == 0 ? 999 : pick_from<std::size_t>(random, {900, 990, 1000}));
    std::vector<double> spacing(own.shape.rank());
    std::vector<double> listed;
    listed.reserve(own.axes.size());
    for (const int axis : own.axes)
      listed.push_back(spacing[axis] = round % 2 == 0 ? 1 : pick_from(random, {0.3, 1.0, 2.5}));
    const Distance distance({.spacing = listed, .axes = own.axes});
    INFO(distance.text() << " on " << own.shape << ", " << treat);
    Expected expected{own.shape};
    for (const double value : distances_of(own.shape, flags, spacing))
      expected.add(value, std::isinf(value) ? 0 : value / 2);
    CHECK_CLOSE(run_both_ways(treat, distance, NDArray(own.shape, flags), random), expected);
  }
}

TEST_CASE("a plane's distances do not depend on the plane beside it") {
  const Treat treat = GENERATE(Treat::as_cpu, Treat::as_gpu);
  // A plane's zeros are near enough to look for, unless its tile also holds a plane with none.
  constexpr std::size_t length = 700;
  Random random(3);
  const std::vector<bool> line = drawn_flags(random, length, 950);
  const Pipeline steps = Pipeline::parse("distance spacing=2.5,0.3 axes=0,2 crop shape=0,1,0");
  const auto first_plane = [&](bool second_is_alike) {
    std::vector<bool> flags(std::size_t{4} * length, true);
    for (std::size_t i = 0; i < length; ++i) {
      flags[4 * i] = line[i];
      if (second_is_alike) flags[4 * i + 2] = line[i];
    }
    return steps.run(test_app(treat), NDArray({2, 2, length}, flags));
  };
  CHECK(identical(first_plane(true), first_plane(false)));
}

TEST_CASE("a watershed is what a queue gives, ties and all", "[drawn]") {
  const Treat treat = GENERATE(Treat::as_cpu, Treat::as_gpu);
  Random random = random_for("watershed");
  for (int round = 0; round < 16; ++round) {
    const Neighbours own = drawn_neighbours(random);
    const auto levels = pick_from<std::size_t>(random, {0, 3, 1000});
    std::vector<float> heights(own.shape.count());
    std::vector<int> markers(heights.size());
    for (std::size_t i = 0; i < heights.size(); ++i) {
      heights[i] =
          pick(random, 0, 99) == 0 ? not_a_number : static_cast<float>(pick(random, 0, levels)) - 1;
      if (pick(random, 0, 60) == 0) markers[i] = static_cast<int>(pick(random, 1, 9));
    }
    const std::vector<bool> mask = drawn_flags(random, heights.size(), 850);
    const Watershed watershed(
        {NDArray(own.shape, markers), NDArray(own.shape, mask), own.connectivity, own.axes});
    INFO(watershed.text() << ", " << treat);
    CHECK(run_both_ways(treat, watershed, NDArray(own.shape, heights), random).to_vector<int>() ==
          flooded(own, heights, markers, mask));
  }
}

TEST_CASE("a few markers flood wide lakes, and long valleys") {
  const Treat treat = GENERATE(Treat::as_cpu, Treat::as_gpu);
  Random random(4);
  const Neighbours own{{45, 41, 40}};
  // Shores are too long for one work group, basins nest deeply, and a slope has one long path.
  for (const std::size_t levels : {1, 100000, 0}) {
    std::vector<float> heights(own.shape.count());
    std::vector<int> markers(heights.size());
    for (std::size_t i = 0; i < heights.size(); ++i) {
      heights[i] =
          levels > 0 ? static_cast<float>(pick(random, 0, levels)) : -static_cast<float>(i);
      if (levels == 1 ? heights[i] == 0 && i % 3 == 0 : i % 20000 == 7)
        markers[i] = static_cast<int>(i);
    }
    const std::vector<bool> mask = drawn_flags(random, heights.size(), 950);
    const Watershed watershed({NDArray(own.shape, markers), NDArray(own.shape, mask)});
    INFO(levels << " levels, " << treat);
    CHECK(watershed.run(test_app(treat), NDArray(own.shape, heights)).to_vector<int>() ==
          flooded(own, heights, markers, mask));
  }
}

TEST_CASE("propagating is dilating within the mask, round by round", "[drawn]") {
  const Treat treat = GENERATE(Treat::as_cpu, Treat::as_gpu);
  Random random = random_for("propagate");
  for (int round = 0; round < 25; ++round) {
    // The last has a queue that is too long for one work group.
    const Shape shape = round < 24 ? drawn_neighbours(random).shape : Shape{100, 40, 30};
    Shape window{pick_from<std::size_t>(random, {1, 3, 4, round < 24 ? 71U : 3U})};
    for (std::size_t axis = 1; axis < shape.rank(); ++axis)
      window = window.with(axis, pick(random, 1, 3));
    // A box of threes is labelled instead.
    if (round % 4 == 1) window = Shape(std::vector<std::size_t>(shape.rank(), 3));
    std::vector<bool> places = drawn_flags(random, window.count(), round % 4 == 1 ? 1000 : 400);
    places.front() = true;
    const std::vector<bool> seeds = drawn_flags(random, shape.count(), round < 24 ? 5 : 50);
    const std::vector<bool> mask =
        drawn_flags(random, shape.count(), pick_from<std::size_t>(random, {150, 500, 900}));
    const int iterations = pick_from(random, {0, 0, 1, 5});
    const Propagate propagate({.mask = NDArray(shape, mask),
                               .iterations = iterations,
                               .footprint = NDArray(window, places)});
    INFO(propagate.text() << " on " << shape << ", " << treat);
    CHECK(run_both_ways(treat, propagate, NDArray(shape, seeds), random).to_vector<bool>() ==
          propagated(shape, seeds, mask, window, places, iterations));
  }
}

TEST_CASE("regions have exact sums, however many they are and wherever they lie") {
  const Treat treat = GENERATE(Treat::as_cpu, Treat::as_gpu, Treat::as_small);
  Random random(5);
  const Shape shape = treat == Treat::as_small ? Shape{150, 1, 8, 6} : Shape{150, 1, 24, 20};
  for (const std::size_t kinds : {3, 700, 1 << 20}) {
    std::vector<std::int64_t> labels(shape.count());
    std::vector<float> values(shape.count());
    // The columns of the table, with sums for the means.
    std::map<std::int64_t, std::array<double, 19>> rows;
    for (std::size_t i = 0; i < labels.size(); i += 3) {
      const std::int64_t label = (static_cast<std::int64_t>(pick(random, 0, kinds)) - 1) << 30;
      // Only an exact sum keeps the small one. The huge ones grow, so slabs differ in their digits.
      const auto small = std::ldexp(static_cast<float>(pick(random, 0, 99)) - 50, -110);
      const float huge =
          std::ldexp(1.1F, static_cast<int>(pick(random, 0, 126 * i / labels.size())));
      for (std::size_t k = i; const float value : {huge, small, -huge}) {
        labels[k] = label;
        values[k] = value;
        auto& row = rows[label];
        const bool is_first = ++row[1] == 1;
        for (std::size_t axis = 0; const std::size_t own : shape.position_of(k++)) {
          const auto place = static_cast<double>(own);
          row.at(3 + axis) += place;
          row.at(7 + axis) = is_first ? place : std::min(row.at(7 + axis), place);
          row.at(11 + axis) = std::max(row.at(11 + axis), place + 1);
          ++axis;
        }
        row[16] = std::min<double>(row[16], value);
        row[17] = std::max<double>(row[17], value);
      }
      rows[label][18] += small;
    }
    rows.erase(0);
    NDArray expected({rows.size(), 19}, DType::float64);
    for (std::size_t number = 0; auto& [label, row] : rows) {
      row[0] = static_cast<double>(label);
      row[2] = row[1];
      row[15] = row[18];
      for (const std::size_t mean : {3, 4, 5, 6, 15}) row.at(mean) /= row[1];
      const auto table = expected.update<double>();
      for (std::size_t column = 0; column < row.size(); ++column)
        table(number, column) = row.at(column);
      ++number;
    }
    INFO(kinds << " labels, " << treat);
    const auto results = Pipeline(Regions({NDArray(shape, values)}))
                             .run(test_app(treat), XData(NDArray(shape, labels)), {}, {"regions"});
    CHECK(identical(results.named.at("regions").array(), expected));
  }
}

TEST_CASE("percentiles of many values are exact") {
  const Treat treat = GENERATE(Treat::as_cpu, Treat::as_gpu);
  Random random(2);
  for (const auto& [spec, axes] : {std::pair(ArraySpec{{521, 504}, DType::float32}, Axes{}),
                                   {{{3, 2100}, DType::int16}, {1}},
                                   {{{50, 2, 41}, DType::float64}, {0, 2}}}) {
    NDArray input = random_array(random, spec.shape, spec.dtype);
    sprinkle(random, input, {not_a_number, infinity, -infinity, 0});
    for (const double q : {37.3, 50.0}) {
      const Reduce::Options options{Reduction::percentile, axes, NanPolicy::omit, q};
      INFO(spec << " " << q << ", " << treat);
      CHECK_CLOSE(run_both_ways(treat, Reduce(options), input, random), reference(input, options));
    }
  }
  std::vector<float> values(3001);
  std::iota(values.begin(), values.end(), -300.0F);
  CHECK(result_of(treat, "reduce op=percentile q=10", values) == std::vector{0.0F});
  CHECK(result_of(treat, "reduce op=percentile q=100", values) == std::vector{2700.0F});
  values[7] = not_a_number;
  CHECK(std::isnan(result_of(treat, "reduce op=median", values).front()));
  CHECK(result_of<std::int64_t>(treat, "reduce op=argmax", values).front() == 7);
  CHECK(result_of<std::int64_t>(treat, "reduce op=count nan=omit", values).front() == 2999);
}

TEST_CASE("the extreme of a large footprint") {
  const Treat treat = GENERATE(Treat::as_cpu, Treat::as_gpu);
  Random random(3);
  NDArray volume = random_array(random, {21, 13, 9}, DType::float32);
  sprinkle(random, volume, {not_a_number});
  check_step<Min>(treat, volume, {.size = {5, 7, 5}, .footprint = Footprint::ball});
}

TEST_CASE("a table gets its length from the run") {
  const NDArray labels = vector_of<int>({0, 7, 7, -2, 0, 7});
  Plan plan = Regions().plan(test_app(), labels.spec(), {.outputs = {"regions"}});
  NDArray same = NDArray::like(labels);
  NDArray table;
  for (int round = 0; round < 2; ++round)
    plan.run(test_app(), labels, same, {}, {{"regions", table}});
  CHECK(identical(same, labels));
  CHECK(table.to_vector<double>() ==
        std::vector<double>{-2, 7, 1, 3, 1, 3, 3, 8.0 / 3, 3, 1, 4, 6});
  CHECK_REFUSED(Pipeline::parse("regions use from=@regions abs").run(test_app(), labels),
                UsageError, "cannot read a table");
}
