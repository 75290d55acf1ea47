#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "ndcl/process/step.hpp"

#pragma GCC visibility push(default)
namespace ndcl {

enum class Interpolation { linear, nearest };
std::span<const std::string_view> names_of(Interpolation);

struct ResizeOptions {
  static constexpr auto step = "resize";
  static constexpr auto summary = "Resamples the same field of view to another shape.";

  PerAxis<std::int64_t> shape = 0;
  PerAxis<double> by = 1.0;
  Interpolation method = Interpolation::linear;
  Axes axes{};

  void declare(Parameters& parameters);
};

/// `nearest` keeps the type, and `linear` gives that of a mean. Neither smooths before it shrinks.
class Resize final : public Step<ResizeOptions, Resize> {
 public:
  using Step::Step;

  [[nodiscard]] ArraySpec output(const ArraySpec& input) const override;
  [[nodiscard]] Reach reach(const ArraySpec& input, std::size_t axis) const override;
  [[nodiscard]] Geometry geometry(const ArraySpec& input, Geometry geometry) const override;

 private:
  void build(PlanBuilder& builder) const override;
};

}  // namespace ndcl
#pragma GCC visibility pop
