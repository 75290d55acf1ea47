// Runs every kernel on a small input. tests/runtime/oclgrind_test.py does so under Oclgrind.

#include <fmt/format.h>

#include <cmath>
#include <set>

#include "process/machine.hpp"
#include "support/faults.hpp"
#include "support/steps.hpp"

using namespace ndcl;
using namespace ndcl::test;

namespace {

KData small_scan(Random& random) {
  NDArray samples = random_array(random, {10, 12, 3, 2}, DType::complex64);
  NDArray mask({1, 12}, DType::boolean);
  mask.fill(true);
  mask.update<bool>()[1] = false;
  KData scan(std::move(samples), {Axis::x, Axis::y, Axis::coil, Axis::time});
  scan.set_mask(std::move(mask));
  return scan;
}

void run_filters(const CLapp& app, Random& random) {
  const auto check = [&]<class StepType>(const StepType& step, const Shape& shape) {
    INFO(step.text());
    const NDArray input = random_array(random, shape, DType::float32);
    CHECK_CLOSE(step.run(app, input), reference(input, step.options()));
  };
  check(Mean(), {21, 5, 3, 3});
  check(Gaussian({.sigma = {0.5, 0.5}, .nan = NanPolicy::omit}), {32, 5});
  check(Max({.size = {1, 27}}), {5, 9});
  check(Mean({.size = 27}), {8, 5});
  check(Gaussian({.sigma = 4}), {7, 5});
  check(Max({.size = 1024, .border = Border::wrap}), {3});
  check(Median(), {19, 5});
  check(Percentile({.q = 30, .footprint = Footprint::cross}), {19, 3});
  check(Min({.footprint = Footprint::ball}), {19, 3});
  check(Median({.size = 12}), {3, 2});
  check(Median({.size = 3000, .border = Border::wrap}), {2});
  check(Median({.border = Border::shrink, .footprint = Footprint::cross}), {3, 2});
  const NDArray bytes = random_array(random, {5, 4}, DType::uint8);
  CHECK_CLOSE(Median({.size = 12}).run(app, bytes), reference(bytes, Median::Options{.size = 12}));
  check(Std(), {19, 3});
  check(Bilateral({.sigma = 0.4, .range = 30}), {19, 3});
  check(Gradient(), {19, 3});
  const NDArray flat({19, 3}, std::vector(57, 7.0F));
  CHECK(identical(RollingBall({.radius = 2}).run(app, flat), flat));
  check(Laplace(), {19, 3});
  check(Stencil({.code = reference_window_codes().front()}), {19, 3});
  check(Correlate({.weights = random_array(random, {2, 2}, DType::float32)}), {19, 3});
  check(Reduce({Reduction::std, {0}}), {70, 3});
  check(Normalize({.axes = {1}}), {19, 5});
  check(Flip(), {19, 3});
  check(Permute({{1, 0}}), {17, 16});
  check(Permute({{1, 0}}), {19, 3});
  check(Permute({{1, 0}}), {2, 19});
  check(Irfft(), {11, 3});
  check(Resize({.by = 1.5}), {7, 3});
  check(Resize({.by = 0.5, .antialias = true}), {7, 3});
  check(Fft(), {6, 5});
  check(Ifft({.centered = true}), {67, 3});
  // No tile holds its convolution.
  check(Fft(), {1009});
}

void run_motion(const CLapp& app) {
  NDArray frames({4, 3}, DType::float32);
  for (std::size_t i = 0; float& value : frames.overwrite<float>())
    value = static_cast<float>(i++ % 5);
  const Register same({.model = MotionModel::translation,
                       .reference = {frames.clone()},
                       .metric = Metric::mutual_information,
                       .mask = frames.clone(),
                       .method = Interpolation::linear,
                       .on_failure = FailurePolicy::nan});
  CHECK(same.run(app, frames).shape() == frames.shape());
  const Warp chain(
      {.transforms = {1, 0, 0.5, 0, 1, 0, 0, 0, 1}, .field = NDArray({4, 3, 2}, DType::float32)});
  CHECK(chain.run(app, frames).shape() == frames.shape());
  const Warp back({.field = NDArray({4, 3, 2}, DType::float32), .invert = true});
  CHECK(back.run(app, frames).shape() == frames.shape());
  WarpOperator warp(app, frames.spec(), {.transforms = {1, 0.2, 0, 0, 1, 0.5, 0, 0, 1}});
  CHECK(adjoint_error(warp) < 1e-5);

  frames.resize({32, 2, 2});
  for (std::size_t i = 0; float& value : frames.overwrite<float>())
    value = std::sin(static_cast<float>(i++ % 32) / 3);
  for (const char* model : {"translation", "bspline iterations=1"}) {
    const Pipeline group = Pipeline::parse(
        fmt::format("register reference=group method=linear on_failure=nan model={}", model));
    CHECK(group.run(app, frames).shape() == frames.shape());
    // Only the spline gets a gap, which would send the other on a long search.
    frames.update<float>()[5] = std::nanf("");
  }
}

/// Other tests check their values.
void run_measures(const CLapp& app, Random& random) {
  const auto run = [&](const std::string& steps, const Shape& shape,
                       const std::vector<std::string>& results = {}) {
    INFO(steps);
    const XData input(random_array(random, shape, DType::float32));
    const NDArray psf = random_array(random, {2, 3}, DType::uint8);
    std::vector<NamedInput> inputs;
    if (steps.find("@psf") != std::string::npos) inputs.emplace_back("psf", psf);
    CHECK(Pipeline::parse(steps).run(app, input, inputs, results).output.array().count() > 0);
  };
  run("threshold level=otsu fill_holes keep as=mask label connectivity=2 keep as=seeds use "
      "from=@mask distance watershed markers=@seeds regions intensity=@in",
      {35, 3}, {"regions"});
  run("reduce op=median axes=1 scale by=0 offset=1 distance axes=0", {3, 5});
  run("cast to=uint8 reduce op=median", {2048});
  run("min footprint=7x5:11111111111111111111111111111111110", {5, 3});
  run("nlm size=3 patch=1 noise=9", {5, 3});
  run("mppca size=2", {2, 3, 4});
  run("cast to=uint64 watershed markers=@in", {5, 3});
  run("threshold level=90 keep as=seeds propagate iterations=3", {35, 3});
  run("threshold level=90 propagate mask=@in", {5, 3});
  run("deconvolve psf=@psf iterations=3 accelerated=true", {4, 3});
  NDArray labels({4, 20}, DType::int32);
  SlabRunner({app}, Label(), {.memory = 600})
      .run(NDArray(labels.shape(), std::vector(80, true)), labels);
  CHECK(labels.to_vector<int>() == std::vector(80, 1));
  NDArray marker({4, 6}, DType::uint8);
  marker.update<std::uint8_t>()[9] = 2;
  const Watershed flood({marker.clone()});
  const NDArray heights = random_array(random, marker.shape(), DType::uint8);
  NDArray flooded(marker.shape(), DType::int32);
  CHECK(SlabRunner({app}, flood, {.memory = 1200}).run(heights, flooded).slabs.front() > 1);
  CHECK(flooded.to_vector<int>() == std::vector(24, 2));
}

void run_ordering(const CLapp& app, Random& random) {
  const Array list(app, random_array(random, {is_cpu(app) ? 1025 : 2049}, DType::uint8));
  const Array order = argsort(list, 0);
  CHECK(order(0).item<int>() == argmin(list).item<int>());
  const Array few = list(Range{.stop = 37});
  const Unique distinct = unique_all(few);
  CHECK(identical(take(distinct.values, distinct.inverse, 0).values(), few.values()));
  CHECK(cumulative_sum(ones(app, {8200}), 0)(-1).item<float>() == 8200);
  Array filled = zeros(app, {40, 9, 2}, DType::uint8);
  for (std::int64_t row = 0; row < 4; ++row) filled(Range{2, 39}, row) = few;
  CHECK(sum(filled).item<int>() == 8 * sum(few).item<int>());
}

void run_non_uniform(const CLapp& app, Random& random) {
  // So many samples in one place cut their tile into pieces.
  NDArray trajectory({2, is_cpu(app) ? 20U : 520U}, DType::float32);
  trajectory.fill(0.7F);
  NufftOperator nufft(app, {{4, 3, 3}, DType::complex64},
                      {.trajectory = std::move(trajectory), .tolerance = 0.1});
  CHECK(adjoint_error(nufft) < 1e-4);
  NDArray series = random_array(random, {5, 3, 1, 2}, DType::complex64);
  LocalLowRank(app, series.spec(), 3, 1e9).apply(series, 1);
  CHECK(Vectors(app, series.spec()).norm(series) < 1e-3);
}

void run_algebra(const CLapp& app) {
  const auto filled = [&](const Shape& shape) {
    NDArray values(shape, DType::float32);
    values.fill(1.0F);
    return Array(app, std::move(values));
  };
  const auto first_of = [](const Array& x) { return x.to_vector<float>().front(); };
  CHECK(first_of(matmul(filled({19, 9}), filled({9, 2}))) == 9);
  CHECK(first_of(tensordot(filled({19, 5}), filled({19, 2}), {0}, {0})) == 19);
  if (!is_cpu(app)) CHECK(first_of(matmul(filled({33, 9}), filled({9, 33}))) == 9);
  CHECK(std::abs(first_of(eigh(filled({5, 5, 2})).values)) < 1e-5);
  CHECK(std::isnan(first_of(inv(filled({2, 2})))));
}

void run_sweeps(const CLapp& app, Random& random) {
  detail::Tuning& tuning = detail::Runtime::of(app)->tuning;
  tuning.assign({{"sweep.least_count", 0}, {"sweep.percent", 100'000'000}, {"sweep.groups", 1}});
  for (const Shape& shape : {Shape{21, 9}, Shape{12, 5, 6}}) {
    const Array start(app, random_array(random, shape, DType::int32));
    Array x = start;
    for (int round = 0; round < 2; ++round) x = x + roll(x, 1, 0) - roll(roll(x, -1, 1), 1, -1);
    CHECK(astype(sum(x), DType::int32).item<std::int32_t>() ==
          astype(sum(start), DType::int32).item<std::int32_t>());
  }
  tuning.assign({});
}

}  // namespace

TEST_CASE("long lines are sorted and searched in parts", "[.simulated]") {
  const Treat treat = GENERATE(Treat::as_cpu, Treat::as_gpu);
  Device device = test_device(treat);
  device.max_work_group_size = 16;
  device.compute_units = 2;
  const CLapp app(device, {.profile = true, .cache_folder = ""});
  Random random(1);
  const Array list(app,
                   random_array(random, {33'100}, is_cpu(app) ? DType::float32 : DType::uint8));
  CHECK(sort(list, 0)(0).item<float>() == list(argmin(list).item<int>()).item<float>());
  std::set<std::string> launched;
  for (const ProfileEntry& entry : app.take_profile()) launched.insert(entry.name);
  for (const std::string& name : launched) fmt::print("launched {}\n", name);
}

TEST_CASE("every kernel runs on a small input", "[.simulated]") {
  std::set<std::string> launched;
  // A kernel may have a far lower limit to its work groups than its device has.
  for (const auto& [treat, most_in_group] :
       {std::pair(Treat::as_cpu, 4), {Treat::as_gpu, 256}, {Treat::as_gpu, 16}}) {
    INFO(treat << ", with at most " << most_in_group << " items in a group");
    const GroupLimit limit(most_in_group);
    const CLapp app(test_device(treat), {.profile = true, .cache_folder = ""});
    Random random(1);
    run_filters(app, random);
    run_non_uniform(app, random);
    run_motion(app);
    run_algebra(app);
    run_sweeps(app, random);
    run_measures(app, random);
    run_ordering(app, random);
    const NDArray stack = random_array(random, {8, 6, 2}, DType::float32);
    CHECK(Align().run(app, stack).shape() == stack.shape());
    const KData scan = compress_coils(app, small_scan(random), 2);
    for (const char* method :
         {"grappa", "sense iterations=2", "cs iterations=2 wavelet=1 tv=1 time_tv=1"})
      CHECK(Pipeline::parse(method).run(app, scan).array().shape() == Shape{10, 12, 2});
    ScaledOperator twice = 2 * ProcessOperator(app, stack.spec(), Flip(), Flip());
    CHECK(adjoint_error(twice) < 1e-5);
    NDArray difference = stack.clone();
    Vectors vectors(app, stack.spec());
    vectors.add(difference, -1, stack);
    CHECK(vectors.norm(difference) == 0);
    const Program copies = app.compile("#include <ndcl/process/copy.cl>");
    NDArray copy = NDArray::like(stack);
    copies.launch("copy_interleaved", {Shape{8}, Shape{4}}, stack.buffer(app),
                  copy.buffer(app, Access::overwrite), 24, 4);
    CHECK(identical(copy, stack));
    copies.launch("copy_streaming", {Shape{2}, Shape{1}}, stack.buffer(app),
                  copy.buffer(app, Access::overwrite), 6, 4);
    CHECK(identical(copy, stack));
    NDArray bits(stack.shape(), DType::uint16);
    const Program halves = app.compile("#include <ndcl/sandbox/half.cl>");
    halves.launch("to_half", stack.count(), stack, overwrite(bits));
    halves.launch("from_half", stack.count(), bits, overwrite(copy));
    CHECK(std::abs(copy.read<float>()[5] - stack.read<float>()[5]) <=
          1e-3 * std::abs(stack.read<float>()[5]));
    app.compile("#include <ndcl/sandbox/limits.cl>",
                {{"T", "float"}, {"CHAINS", "2"}, {"STEP(x)", "x + seed"}})
        .launch("repeat_operation", 1, copy, 3, 4);
    CHECK(copy.read<float>()[0] == 31);
    NDArray colours = random_array(random, {8, 6, 3}, DType::float32);
    static_cast<void>(colours.image<cl::Image2D>(app, Access::update));
    CHECK(colours.read<float>().size() == 144);
    for (const ProfileEntry& entry : app.take_profile()) launched.insert(entry.name);
  }
  for (const std::string& name : launched) fmt::print("launched {}\n", name);
}
