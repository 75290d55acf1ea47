#pragma once

#include <optional>

#include "ndcl/process/compound_step.hpp"

#pragma GCC visibility push(default)
namespace ndcl {

struct TvOptions {
  static constexpr auto step = "tv";
  static constexpr auto summary =
      "Total-variation denoising, which flattens regions and keeps their edges.";

  std::optional<double> strength{};
  std::optional<double> noise{};
  int iterations = 12;
  Axes axes{};

  void declare(Parameters& parameters);
};

/// It approaches the u that minimises |u - x|^2 / 2 + strength * noise * TV(u), along up to four
/// axes. The result has the type of a mean. The further result `noise` has what it went by in
/// each channel.
class Tv final : public detail::CompoundStep<TvOptions, Tv> {
 public:
  using CompoundStep::CompoundStep;

  [[nodiscard]] ArraySpec output(const ArraySpec& input) const override;
  [[nodiscard]] std::map<std::string, ArrayInfo> further_results(
      const ArrayInfo& input) const override;

 private:
  [[nodiscard]] Pipeline steps_for(const ArrayInfo& input) const override;
};

}  // namespace ndcl
#pragma GCC visibility pop
