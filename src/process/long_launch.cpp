#include "process/long_launch.hpp"

#include "process/machine.hpp"

namespace ndcl {

std::size_t pieces_in_a_launch(const CLapp& app, std::size_t count, double operations) {
  const Device& device = app.device();
  constexpr std::size_t microseconds = 50'000;
  // Some drivers give no clock.
  const std::size_t cycles = (device.clock_mhz > 0 ? device.clock_mhz : 500) * microseconds;
  const auto most =
      static_cast<double>(cycles * device.compute_units * tuned(app, "gpu.lanes_per_unit", 64));
  if (operations <= most || is_cpu(app) || tuned(app, "gpu.watchdog", 1) == 0) return count;
  return std::max<std::size_t>(
      1, static_cast<std::size_t>(static_cast<double>(count) * most / operations));
}

Grid in_short_launches(const CLapp& app, Grid grid, double operations) {
  const std::size_t group = grid.local.value_or(Shape())[0];
  const std::size_t groups = grid.global[0] / group;
  const std::size_t at_once = pieces_in_a_launch(app, groups, operations);
  // A launch would end no sooner for leaving some compute units idle.
  if (at_once < groups) grid.at_once = round_up(at_once, app.device().compute_units) * group;
  return grid;
}

Grid repeated(Grid grid, std::size_t launches) {
  grid.at_once = grid.global[0];
  grid.global = Shape{grid.at_once * launches};
  return grid;
}

}  // namespace ndcl
