#pragma once

#include <optional>

#include "ndcl/ops/filter/footprint.hpp"
#include "ndcl/process/array_step.hpp"

#pragma GCC visibility push(default)
namespace ndcl {

struct PeaksOptions {
  static constexpr auto step = "peaks";
  static constexpr auto summary = "Whether each element is the greatest of its window, as bool.";

  Lengths<int> size = 3;
  std::optional<double> level{};
  Axes axes{};
  Footprint footprint{};

  void declare(Parameters& parameters);
};

/// All of a plateau is true, so `Label` makes one marker of it, unless it has a higher neighbour
/// anywhere. NaN is left out.
class Peaks final : public ArrayStep<PeaksOptions, Peaks> {
 public:
  using ArrayStep::ArrayStep;

 private:
  [[nodiscard]] Array apply(const Array& input) const override;
};

struct WatershedOptions {
  static constexpr auto step = "watershed";
  static constexpr auto summary =
      "Floods the values from markers, and gives each element its flood's label.";

  Operand markers{};
  Operand mask{};
  int connectivity = 1;
  Axes axes{};

  void declare(Parameters& parameters);
};

/// The result is int32, or has the markers' type if that holds other values. It is 0 outside the
/// mask, at NaN, and where no flood comes. An element joins the neighbour that was flooded at the
/// lowest level, then in the fewest steps at that level, and then the first in memory. A run waits
/// for the device.
class Watershed final : public Step<WatershedOptions, Watershed>, public detail::Piecewise {
 public:
  using Step::Step;

  [[nodiscard]] ArraySpec output(const ArraySpec& input) const override;
  [[nodiscard]] Reach reach(const ArraySpec& input, std::size_t axis) const override;

 private:
  bool run_in_batches(detail::Batches& batches) const override;
  void build(PlanBuilder& builder) const override;
};

}  // namespace ndcl
#pragma GCC visibility pop
