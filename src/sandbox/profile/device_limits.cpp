#include "sandbox/profile/device_limits.hpp"

#include "process/machine.hpp"
#include "process/timing.hpp"
#include "process/vector.hpp"

namespace ndcl::detail {
namespace {

class RateMeter {
 public:
  RateMeter(const CLapp& app, DType dtype, const char* step)
      : app_(app),
        lanes_(is_cpu(app) ? std::min<std::size_t>(16, register_bytes(app) / size_of(dtype)) : 1),
        items_(app.device().compute_units * (is_cpu(app) ? 64 : 4096)),
        results_({lanes_ * items_}, dtype),
        kernel_(app.compile("#include <ndcl/sandbox/limits.cl>",
                            {{"T", opencl_type(dtype) + (lanes_ > 1 ? std::to_string(lanes_) : "")},
                             {"CHAINS", std::to_string(chains)},
                             {"STEP(x)", step}})
                    .kernel("repeat_operation")) {}

  double seconds_for(std::size_t items, int rounds) {
    const Grid grid = in_groups(items, is_cpu(app_) ? 1 : 64, kernel_);
    const Work work = [&] { kernel_.launch(app_, grid, overwrite(results_), 3, rounds); };
    return median_seconds(app_, {work}, 0.02).front();
  }

  /// Steps of single lanes in a second.
  double rate() {
    int rounds = 64;
    double seconds = seconds_for(items_, rounds);
    while (seconds < 1e-3 && rounds < 1 << 20) seconds = seconds_for(items_, rounds *= 4);
    return static_cast<double>(items_ * lanes_ * chains) * rounds / seconds;
  }

 private:
  static constexpr std::size_t chains = 10;

  const CLapp& app_;
  std::size_t lanes_;
  std::size_t items_;
  NDArray results_;
  Kernel kernel_;
};

}  // namespace

void add_device_limits(const CLapp& app, KernelReport& report) {
  constexpr auto multiply_add = "x * share + share";
  RateMeter single(app, DType::float32, multiply_add);
  const KernelWork limits{
      .bytes = report.timing.value().copy_bytes_per_second,
      .single_operations = 2 * single.rate(),
      .double_operations =
          app.device().has_double ? 2 * RateMeter(app, DType::float64, multiply_add).rate() : 0,
      .integer_operations = 2 * RateMeter(app, DType::uint32, "(x + seed) ^ (T)(round)").rate(),
      .functions = RateMeter(app, DType::float32, "rsqrt(x)").rate()};
  const double launch_seconds = single.seconds_for(1, 0);
  for (KernelLaunch& launch : report.launches) {
    launch.profile.value().limits = limits;
    launch.profile.value().launch_seconds = launch_seconds;
  }
}

}  // namespace ndcl::detail
