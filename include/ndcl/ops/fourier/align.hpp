#pragma once

#include <optional>

#include "ndcl/process/operand.hpp"
#include "ndcl/process/step.hpp"

#pragma GCC visibility push(default)
namespace ndcl {

struct AlignOptions {
  static constexpr auto step = "align";
  static constexpr auto summary = "Removes the translation of each frame against a reference.";

  Operand reference = 0.0;
  std::optional<int> frame_rank{};

  void declare(Parameters& parameters);
};

/// Finds each frame's shift by phase correlation and moves it back by Fourier interpolation, so
/// what leaves at one side comes in at the other. The further result `shifts` has a row for each
/// frame, in elements, positive where its content lay at higher indices than the reference's.
class Align final : public Step<AlignOptions, Align> {
 public:
  using Step::Step;

  [[nodiscard]] ArraySpec output(const ArraySpec& input) const override;
  [[nodiscard]] std::map<std::string, ArrayInfo> further_results(
      const ArrayInfo& input) const override;

 private:
  void build(PlanBuilder& builder) const override;
};

}  // namespace ndcl
#pragma GCC visibility pop
