// Arrays and processes that do not fit their bound.

#include <fmt/format.h>

#include <fstream>
#include <map>

#include "support/drawing.hpp"
#include "support/drawn_graph.hpp"
#include "support/steps.hpp"

using namespace ndcl;
using namespace ndcl::test;

namespace {

CLapp app_within(std::size_t memory, Treat treat = Treat::as_cpu) {
  return CLapp(test_device(treat), {.memory = memory});
}

/// Whole numbers from 0 to 6, whose sums are exact.
Plain pattern_in(const Shape& shape) {
  return Plain::from(shape, [&](const Position& place) {
    const std::size_t index = shape.index_of(place);
    return static_cast<double>((index * index / 3 + index) % 7);
  });
}

/// Beside the same function on whole arrays, which other tests hold to the interpreter.
void check_within(std::size_t memory, const NDArray& values,
                  const std::function<Array(const Array&)>& function) {
  const CLapp app = app_within(memory);
  CHECK(identical(function(Array(app, values)).values(),
                  function(Array(test_app(Treat::as_cpu), values)).values()));
  CHECK(app.counters().held_bytes <= memory);
}

std::size_t files_in(const ScratchFolder& folder) {
  return static_cast<std::size_t>(
      std::distance(std::filesystem::directory_iterator(folder.path()), {}));
}

}  // namespace

TEST_CASE("a drawn graph follows the interpreter in slabs, from files and to one", "[drawn]") {
  const int round = GENERATE(range(0, 6));
  Random random = random_for(fmt::format("slabs {}", round));
  std::optional<DrawnGraph> large;
  while (!large || large->arrays[0].shape.count() < 1500 || large->arrays.back().shape.count() < 20)
    large.emplace(random, pick(random, 4, 10));
  const DrawnGraph& drawn = *large;
  const DType dtype = pick_from(random, {DType::float32, DType::int16});
  const std::size_t memory = pick(random, 3000, 8000);
  const CLapp app = app_within(memory, round % 2 == 0 ? Treat::as_cpu : Treat::as_gpu);
  INFO(drawn.text << " in " << dtype << " within " << memory);
  const ScratchFolder folder;
  const bool has_files = round % 3 == 0;
  const auto input = [&](std::size_t index) {
    const std::string path = folder / fmt::format("{}.npy", index);
    save(path, drawn.arrays[index].as(dtype));
    return has_files ? open(app, path) : Array(app, load(path));
  };
  const auto program = [&](const Array& first, const Array& second) {
    return drawn.run({first, second}).back();
  };
  const Array result =
      round % 3 == 1 ? compile(program)(input(0), input(1)) : program(input(0), input(1));
  if (has_files) save(folder / "out.npy", result);
  CHECK(identical(has_files ? load(folder / "out.npy").array() : result.values(),
                  drawn.arrays.back().as(dtype)));
}

TEST_CASE("views work along an axis that must be cut") {
  const NDArray line = pattern_in({40'000}).as(DType::int16);
  const std::map<std::string, std::function<Array(Array)>> views{
      {"flip", [](const Array& x) { return flip(x); }},
      {"slice",
       [](const Array& x) {
         return x(Range{39'000, 7, -3});
       }},
      {"reflect", [](const Array& x) { return pad(x, {50'000}, {3}, Border::reflect); }},
      {"mirror", [](const Array& x) { return pad(x, {5}, {50'000}, Border::mirror); }},
      {"constant", [](const Array& x) { return pad(x, {5}, {9}, Border::constant, 8); }},
      {"join",
       [](const Array& x) {
         return concat({x(Range{.start = 5}), flip(x)}, 0);
       }},
      {"roll", [](const Array& x) { return roll(x, 17'000, 0); }},
      {"transpose",
       [](const Array& x) {
         return flatten(permute_dims(reshape(x, {8, 50, 100})));
       }},
      {"assign", [](Array x) {
         x(Range{3, 39'000, 2}) = x(Range{0, 19'499});
         x(77) = 9;
         return x;
       }}};
  for (const auto& [name, view] : views) {
    INFO(name);
    check_within(20'000, line, view);
  }
}

TEST_CASE("arrays of different shapes, and of no input, go in slabs") {
  const NDArray line = pattern_in({300}).as(DType::float32);
  check_within(40'000, line,
               [](const Array& x) { return (x + 1) * permute_dims(expand_dims(x, {1})); });
  check_within(40'000, line, [](const Array& x) {
    const Array ones = full(x, {300, 200}, 1, DType::int64);
    return sum(ones * indices_along(ones, 1), {0});
  });
}

TEST_CASE("every summary merges across slabs") {
  const Plain plain = pattern_in({30'011});
  NDArray values = plain.as(DType::float64);
  values.update<double>()[20'000] = not_a_number;
  double total = -plain.values[20'000];
  double squares = -total * total;
  for (const double value : plain.values) {
    total += value;
    squares += value * value;
  }
  const auto is_near = [](const Array& found, double expected) {
    return std::abs(found.item<double>() - expected) <= 1e-12 * std::abs(expected);
  };
  const Array x(app_within(60'000), std::move(values));
  const Array mean = nanmean(x);
  const Array variance = nanvariance(x + 1e9);
  const Array least = nanmin(x + 2);
  const Array greatest = max(x);
  wait(mean, variance, least, greatest);
  CHECK(is_near(mean, total / 30'010));
  CHECK(is_near(variance, (squares - total * total / 30'010) / 30'010));
  CHECK(least.item<double>() == 2);
  CHECK(std::isnan(greatest.item<double>()));
  const Array is_gap = isnan(x);
  const Array product = prod(where(is_gap, 3.0, 1.0));
  const Array has_gap = any(is_gap);
  const Array norm = vector_norm(where(is_gap, 0, x));
  wait(product, has_gap, norm);
  CHECK(product.item<double>() == 3);
  CHECK(has_gap.item<bool>());
  CHECK(is_near(norm, std::sqrt(squares)));
}

TEST_CASE("several sums of one file take one trip, and a part of it is read alone") {
  const ScratchFolder folder;
  const Plain plain = pattern_in({50, 40, 30});
  save(folder / "in.npy", plain.as(DType::float32));
  const CLapp app = app_within(50'000);
  const Array x = open(app, folder / "in.npy");
  const std::vector<Plan::Pass> passes = explain(std::array{sum(x), max(x)});
  CHECK(std::ranges::count_if(
            passes, [](const Plan::Pass& pass) { return pass.input.shape.count() > 1000; }) == 1);
  CHECK(x(3, 5, 7).item<double>() == plain.at({3, 5, 7}));
  // Nothing is evaluated for a loop's sake that would not fit.
  const std::size_t launches = app.counters().launches;
  Array y = x;
  for (int round = 0; round < 1100; ++round) y = y + 1;
  CHECK(app.counters().launches == launches);
}

TEST_CASE("an array that is merely held does not keep a job from fitting") {
  const NDArray values = pattern_in({100, 100}).as(DType::float32);
  const CLapp app = app_within(100'000);
  const Array held = Array(app, values) + 1;
  const Array result = held * 2;
  CHECK(explain(result).front().output.shape == values.shape());
  CHECK(identical(result.values(), ((Array(test_app(), values) + 1) * 2).values()));
  CHECK(explain(held).size() == 1);
}

TEST_CASE("a process runs in slabs by itself, in any order of memory") {
  const NDArray values = pattern_in({40, 30, 50}).as(DType::float32);
  const NDArray offsets = pattern_in({40, 30, 1}).as(DType::float32);
  const Pipeline steps = Pipeline::parse("max size=3 keep as=peaks add value=@offsets");
  const RunOptions options{.inputs = {{"offsets", offsets}},
                           .outputs = {"peaks"},
                           .row_major_inputs = {"in"},
                           .has_row_major_results = GENERATE(false, true)};
  const XData data(values.clone());
  const CLapp app = app_within(100'000);
  const Results cut = steps.run_with(app, data, options);
  const Results whole = steps.run_with(test_app(Treat::as_cpu), data, options);
  CHECK(app.counters().held_bytes <= 100'000);
  CHECK(identical(cut.output.array(), whole.output.array()));
  CHECK(identical(cut.named.at("peaks").array(), whole.named.at("peaks").array()));
  CHECK_REFUSED(Pipeline::parse("align").run(app_within(1000), data), MemoryError, "at least");
}

TEST_CASE("an open array may replace its file, and never gives another file's values") {
  const ScratchFolder folder;
  const std::string path = folder / GENERATE("a.npy", "a.nii.gz", "a.mat");
  const NDArray values = pattern_in({64, 64, 8}).as(DType::float32);
  const NDArray expected = (Array(test_app(), values) + 1).values();
  save(path, values);
  Array x = open(app_within(20'000), path);
  save(path, x + 1, {.force = true});
  CHECK(identical(load(path).array(), expected));
  CHECK_REFUSED(x.values(), FileError, "changed");

  x = open(test_app(), path);
  save(path, x - 1, {.force = true});
  CHECK(identical(x.values(), expected));

  x = open(app_within(20'000), path);
  std::ofstream(path, std::ios::app) << "more";
  CHECK_REFUSED(save(folder / "b.npy", x + 1), FileError, "changed");
  CHECK(files_in(folder) == 1);
}
