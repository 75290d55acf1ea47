// Times the SENSE normal operator and a cine's solver, and prints a line of JSON for each setting.
// usage: ndcl_encoding WIDTH,HEIGHT,COILS,FRAMES,SLICES [NAME=VALUE,NAME=VALUE...]...

#include <fmt/format.h>

#include <chrono>
#include <ndcl/ndcl.hpp>
#include <nlohmann/json.hpp>
#include <random>

#include "process/timing.hpp"
#include "settings.hpp"

using namespace ndcl;

namespace {

NDArray random_mask(const Shape& shape) {
  std::mt19937 random;
  NDArray mask(shape, DType::boolean);
  for (bool& kept : mask.overwrite<bool>()) kept = random() % 4 == 0;
  return mask;
}

double normal_seconds(Encoding encoding) {
  const NDArray image = benchmark_array(encoding.input());
  NDArray result(encoding.input());
  return median_seconds(encoding.app(), {[&] { encoding.normal(image, result); }}).front();
}

/// By the clock, from the samples on the device to the end of the hundredth iteration.
double solve_seconds(Encoding encoding, const NDArray& samples) {
  const CLapp& app = encoding.app();
  const auto solve = [&](std::size_t iterations) {
    const auto start = std::chrono::steady_clock::now();
    const auto prior = std::make_shared<TotalVariation>(app, encoding.input(),
                                                        std::vector{SenseModel::time_axis}, 0.01);
    Fista solver(
        encoding, samples,
        {.priors = {prior}, .squared_norm = 2.0 * static_cast<double>(samples.shape()[3])});
    solver.run(iterations, [](const Iteration&) { return true; });
    const std::chrono::duration<double> spent = std::chrono::steady_clock::now() - start;
    static_cast<void>(app.take_profile());
    return spent.count();
  };
  solve(1);
  return solve(100);
}

}  // namespace

int main(int count, char** words) try {
  if (count < 2) throw UsageError("give WIDTH,HEIGHT,COILS,FRAMES,SLICES");
  const Shape given(ParameterType<std::vector<std::size_t>>::parse(words[1], {}));
  const Shape kspace{given[0], given[1], 1, given[2], 1, given[3], given[4]};
  const CLapp app(select_device(), {.profile = true, .tuning_file = ""});
  const auto maps =
      std::make_shared<NDArray>(benchmark_array({kspace.with(5, 1), DType::complex64}));
  const NDArray lines = random_mask({1, kspace[1], 1, 1, 1, kspace[5]});
  const NDArray points = random_mask({kspace[0], kspace[1], 1, 1, 1, kspace[5]});

  std::vector<std::string> settings(words + 2, words + count);
  settings.insert(settings.begin(), "");
  for (const std::string& setting : settings) {
    apply_setting(app, setting);
    nlohmann::ordered_json times{{"setting", setting},
                                 {"lines", normal_seconds({app, kspace, maps, lines})},
                                 {"points", normal_seconds({app, kspace, maps, points})}};
    if (given[4] > 1 && setting.empty())
      times["solve"] =
          solve_seconds({app, kspace, maps, lines}, benchmark_array({kspace, DType::complex64}));
    fmt::print("{}\n", times.dump());
    std::fflush(stdout);
  }
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
