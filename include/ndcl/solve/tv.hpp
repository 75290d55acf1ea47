#pragma once

#include <optional>

#include "ndcl/process/array_step.hpp"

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
class Tv final : public detail::CompositeStep<TvOptions, Tv> {
 public:
  using CompositeStep::CompositeStep;

 private:
  [[nodiscard]] std::optional<Array> expand(const Array& input,
                                            NamedArrays& results) const override;
};

}  // namespace ndcl
#pragma GCC visibility pop
