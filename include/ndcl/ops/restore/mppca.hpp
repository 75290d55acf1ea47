#pragma once

#include <optional>

#include "ndcl/process/compound_step.hpp"

#pragma GCC visibility push(default)
namespace ndcl {

struct MppcaOptions {
  static constexpr auto step = "mppca";
  static constexpr auto summary =
      "Removes the principal components of each patch's frames that random noise explains.";

  std::optional<Lengths<int>> size{};
  Operand mask{};
  std::optional<AxisName> axis{};

  void declare(Parameters& parameters);
};

/// After Veraart et al. (2016), with the estimator of Cordero-Grande et al. (2019). The result has
/// the type of a mean. The further result `noise` is the standard deviation that was found at each
/// place.
class Mppca final : public detail::CompoundStep<MppcaOptions, Mppca> {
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
