#pragma once

#include <optional>
#include <span>

#include "process/planner.hpp"
#include "process/sweep_tiling.hpp"

namespace ndcl::detail {

/// Consecutive maps that are small stencils, as the rounds of a loop are, in one pass. What they
/// hand to each other stays in registers or in the cache.
class Sweep {
 public:
  /// All launches of a routine, and what decides between their sweeps.
  struct Setting {
    const CLapp& app;
    const fusion::Terms& terms;
    fusion::Prices prices;
    std::span<const fusion::Launch> launches;
    /// For each term, the last launch that needs it in memory.
    std::vector<std::size_t> last_uses;
    std::size_t group_limit;
  };

  /// `make` throws it if the kernel, once built, allows only smaller work groups.
  struct LowerLimit : std::exception {
    explicit LowerLimit(std::size_t own) : items(own) {}
    std::size_t items;
  };

  /// A few launches from that one on, if it pays to take them together.
  static std::optional<Sweep> best_at(const Setting& setting, std::size_t first);

  /// How many it stands for.
  [[nodiscard]] std::size_t maps() const { return maps_; }
  /// All of them as one, which reads and writes only what others share.
  [[nodiscard]] const fusion::Launch& launch() const { return launch_; }
  /// In bytes, for `make`.
  [[nodiscard]] ArraySpec scratch() const;

  [[nodiscard]] PreparedPass make(const CLapp& app, const Hooks& hooks,
                                  std::shared_ptr<NDArray> scratch) const;

 private:
  Sweep(const fusion::Terms& terms, std::size_t maps, fusion::Launch launch,
        fusion::ShiftGraph graph, int prefetch);

  [[nodiscard]] double cost(const CLapp& app, const fusion::Prices& prices) const;
  [[nodiscard]] Defines defines(const CLapp& app, const SweepTiling& tiling) const;

  const fusion::Terms* terms_;
  std::size_t maps_;
  fusion::Launch launch_;
  fusion::ShiftGraph graph_;
  fusion::LineBuffers buffers_;
  /// Of each node's type.
  std::vector<std::size_t> sizes_;
  SweepTiling tiling_;
};

}  // namespace ndcl::detail
