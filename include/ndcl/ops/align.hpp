#pragma once

#include <optional>

#include "ndcl/ops/operand.hpp"
#include "ndcl/process/step.hpp"

namespace ndcl {

struct AlignOptions {
  static constexpr auto step = "align";
  static constexpr auto summary = "Removes the translation of each frame against a reference.";

  Operand reference = 0.0;
  std::optional<int> frame_rank{};

  void declare(Parameters& parameters);
};

/// Finds each frame's shift by phase correlation and moves it back by Fourier interpolation, so
/// what leaves at one side comes in at the other. The plan reports "shifts": frame_rank x frames,
/// in elements, positive where a frame's content lay at higher indices than the reference's.
class Align final : public Step<AlignOptions> {
 public:
  using Step::Step;

  [[nodiscard]] ArraySpec output(const ArraySpec& input) const override;

 private:
  void build(PlanBuilder& builder) const override;
};

}  // namespace ndcl
