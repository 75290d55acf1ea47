#pragma once

#include <array>

#include "ndcl/engines/window.hpp"
#include "ndcl/ops/filter/footprint.hpp"
#include "ndcl/process/step.hpp"

#pragma GCC visibility push(default)
namespace ndcl {

enum class OrderKind { median, min, max, open, close };

template <OrderKind Kind>
struct OrderOptions {
  static constexpr auto step =
      std::array{"median", "min", "max", "open", "close"}[static_cast<int>(Kind)];
  static constexpr auto summary =
      std::array{
          "The middle value of a window; of an even count, the upper one.",
          "The least value of a window.", "The greatest value of a window.",
          "min and then max, which removes bright details smaller than the window.",
          "max and then min, which removes dark details smaller than the window."}[static_cast<int>(
          Kind)];

  Lengths<int> size = 3;
  PerAxis<Border> border = Border::reflect;
  double cval = 0;
  NanPolicy nan = NanPolicy::propagate;
  Axes axes{};
  Footprint footprint{};

  void declare(Parameters& parameters);
};

/// Picks one of the values in a window around each element. Takes any real type, and keeps it.
template <OrderKind Kind>
class OrderFilter final : public Step<OrderOptions<Kind>, OrderFilter<Kind>> {
 public:
  using Step<OrderOptions<Kind>, OrderFilter<Kind>>::Step;

  [[nodiscard]] ArraySpec output(const ArraySpec& input) const override;
  [[nodiscard]] Reach reach(const ArraySpec& input, std::size_t axis) const override;

 private:
  void build(PlanBuilder& builder) const override;
};

using Median = OrderFilter<OrderKind::median>;
using Min = OrderFilter<OrderKind::min>;
using Max = OrderFilter<OrderKind::max>;
using Open = OrderFilter<OrderKind::open>;
using Close = OrderFilter<OrderKind::close>;

struct PercentileOptions {
  static constexpr auto step = "percentile";
  static constexpr auto summary =
      "The value of a window that has q percent of them before it, rounded down.";

  std::optional<double> q{};
  Lengths<int> size = 3;
  PerAxis<Border> border = Border::reflect;
  double cval = 0;
  NanPolicy nan = NanPolicy::propagate;
  Axes axes{};
  Footprint footprint{};

  void declare(Parameters& parameters);
};

class Percentile final : public Step<PercentileOptions, Percentile> {
 public:
  using Step::Step;

  [[nodiscard]] ArraySpec output(const ArraySpec& input) const override;
  [[nodiscard]] Reach reach(const ArraySpec& input, std::size_t axis) const override;

 private:
  void build(PlanBuilder& builder) const override;
};

}  // namespace ndcl
#pragma GCC visibility pop
