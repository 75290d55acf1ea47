#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "ndcl/ops/window.hpp"
#include "ndcl/process/step.hpp"

namespace ndcl {

enum class Reduction { sum, mean, std, min, max, rss };
std::span<const std::string_view> names_of(Reduction);

struct ReduceOptions {
  static constexpr auto step = "reduce";
  static constexpr auto summary =
      "One value for all the elements along some axes, which get the length 1.";

  std::optional<Reduction> op{};
  std::vector<int> axes{};
  NanPolicy nan = NanPolicy::propagate;

  void declare(Parameters& parameters);
};

/// min and max keep the type. The others have that of a mean, made real for std and rss. Accuracy
/// does not fall with the count, and every run on a device gives the same bits.
class Reduce final : public Step<ReduceOptions> {
 public:
  using Step::Step;

  [[nodiscard]] ArraySpec output(const ArraySpec& input) const override;
  [[nodiscard]] Reach reach(const ArraySpec& input, std::size_t axis) const override;

 private:
  [[nodiscard]] std::shared_ptr<const detail::Combination> combination(
      const ArraySpec& input) const override;
  void build(PlanBuilder& builder) const override;
};

}  // namespace ndcl
