// Times nufft, its adjoint and the SENSE normal operator, and prints a line of JSON for each
// setting. usage: ndcl_non_uniform TRAJECTORY LENGTH COILS [NAME=VALUE,NAME=VALUE...]...

#include <fmt/format.h>

#include <ndcl/ndcl.hpp>
#include <nlohmann/json.hpp>

#include "process/timing.hpp"
#include "settings.hpp"

using namespace ndcl;

namespace {

/// The seconds of the whole, and then those of each kernel in one more run.
nlohmann::ordered_json times_of(const CLapp& app, const std::function<void()>& work) {
  nlohmann::ordered_json times{{"seconds", median_seconds(app, {work}).front()}};
  work();
  for (const ProfileEntry& entry : app.take_profile())
    times[entry.name] = times.value(entry.name, 0.0) + entry.seconds;
  return times;
}

}  // namespace

int main(int count, char** words) try {
  if (count < 4) throw UsageError("give TRAJECTORY LENGTH COILS");
  const NDArray trajectory = load(words[1]).array().clone();
  const Shape& points = trajectory.shape();
  const std::size_t length = std::stoul(words[2]);
  const std::size_t coils = std::stoul(words[3]);
  const Shape space = points[0] == 2 ? Shape{length, length} : Shape{length, length, length};
  const CLapp app(select_device(), {.profile = true, .tuning_file = ""});

  KData scan(benchmark_array({{points[1], points[2], 1, coils}, DType::complex64}),
             {Axis::x, Axis::y, Axis::z, Axis::coil});
  scan.set_trajectory(trajectory.clone());
  scan.set_maps(benchmark_array({space.with(3, coils), DType::complex64}));
  const SenseModel model(app, scan);

  std::vector<std::string> settings(words + 4, words + count);
  settings.insert(settings.begin(), "");
  for (const std::string& setting : settings) {
    apply_setting(app, setting);
    nlohmann::ordered_json times{{"setting", setting}};
    if (!setting.starts_with("mri.")) {
      NufftOperator nufft(app, {space.with(space.rank(), coils), DType::complex64},
                          {trajectory.clone()});
      NDArray images = benchmark_array(nufft.input());
      NDArray samples(nufft.output());
      times["forward"] = times_of(app, [&] { nufft.forward(images, samples); });
      times["adjoint"] = times_of(app, [&] { nufft.adjoint(samples, images); });
    }
    if (setting.empty() || setting.starts_with("mri.")) {
      const std::unique_ptr<Operator> encoding = model.any_encoding();
      const NDArray image = benchmark_array(encoding->input());
      NDArray result(encoding->input());
      times["normal"] = times_of(app, [&] { encoding->normal(image, result); });
    }
    fmt::print("{}\n", times.dump());
    std::fflush(stdout);
  }
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
