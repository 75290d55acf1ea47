#pragma once

#include <optional>

#include "ndcl/process/compound_step.hpp"

#pragma GCC visibility push(default)
namespace ndcl {

struct NlmOptions {
  static constexpr auto step = "nlm";
  static constexpr auto summary =
      "Non-local means: averages the elements whose surroundings look alike.";

  std::optional<double> strength{};
  std::optional<double> noise{};
  std::optional<Lengths<int>> size{};
  std::optional<Lengths<int>> patch{};
  Axes axes{};

  void declare(Parameters& parameters);
};

/// The result has the type of a mean. The further result `noise` has what it went by in each
/// channel.
class Nlm final : public detail::CompoundStep<NlmOptions, Nlm> {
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
