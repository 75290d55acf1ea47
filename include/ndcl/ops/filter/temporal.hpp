#pragma once

#include <optional>

#include "ndcl/process/array_step.hpp"

#pragma GCC visibility push(default)
namespace ndcl {

struct DetrendOptions {
  static constexpr auto step = "detrend";
  static constexpr auto summary = "Subtracts the polynomial in time that fits best.";

  int order = 1;
  bool keep_mean = false;
  std::optional<AxisName> axis{};

  void declare(Parameters& parameters);
};

/// The result has the type of a mean.
class Detrend final : public ArrayStep<DetrendOptions, Detrend> {
 public:
  using ArrayStep::ArrayStep;

 private:
  [[nodiscard]] Array apply(const Array& input) const override;
};

/// As text it is a number of Hz, as 0.01 or 0.01Hz, or a period with its unit, as 100s.
struct Frequency {
  double hertz;
};

template <>
struct ParameterType<Frequency> {
  static constexpr auto kind = ParameterKind::length;

  static Frequency parse(std::string_view text, Limits limits);
  static std::string format(Frequency frequency);
  static std::string describe(Limits /*unused*/) {
    return "a frequency such as 0.01Hz, or a period such as 100s";
  }
};

struct BandpassOptions {
  static constexpr auto step = "bandpass";
  static constexpr auto summary = "Keeps the frequencies in time from low up to high.";

  std::optional<Frequency> low{};
  std::optional<Frequency> high{};
  bool keep_mean = false;
  std::optional<AxisName> axis{};

  void declare(Parameters& parameters);
};

/// The series is taken to be reflected at its ends, and each of its cosines is kept whole or
/// removed. The result has the type of a mean.
class Bandpass final : public ArrayStep<BandpassOptions, Bandpass> {
 public:
  using ArrayStep::ArrayStep;

 private:
  [[nodiscard]] Array apply(const Array& input) const override;
};

struct SliceTimeOptions {
  static constexpr auto step = "slice_time";
  static constexpr auto summary = "Shifts each slice in time, as if all had been taken at once.";

  Operand times{};
  std::optional<double> reference{};
  std::optional<AxisName> slices{};
  std::optional<AxisName> axis{};

  void declare(Parameters& parameters);
};

/// It interpolates by the cosines of the series, as Bandpass has them. The result has the type of
/// a mean.
class SliceTime final : public ArrayStep<SliceTimeOptions, SliceTime> {
 public:
  using ArrayStep::ArrayStep;

 private:
  [[nodiscard]] Array apply(const Array& input) const override;
};

}  // namespace ndcl
#pragma GCC visibility pop
