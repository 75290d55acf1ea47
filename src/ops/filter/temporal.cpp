#include "ndcl/ops/filter/temporal.hpp"

#include <fmt/format.h>

#include <cmath>
#include <complex>
#include <numbers>
#include <numeric>

#include "array/reduce_op.hpp"
#include "data/units.hpp"
#include "ndcl/array/shaping.hpp"
#include "ndcl/core/error.hpp"
#include "ndcl/ops/fourier/rfft.hpp"
#include "ndcl/ops/layout/moves.hpp"
#include "ops/composing.hpp"
#include "ops/declarations.hpp"
#include "process/conversion.hpp"
#include "process/graph_builder.hpp"
#include "process/lazy/layout.hpp"
#include "process/machine.hpp"

namespace ndcl {
namespace {

const Builtin<Detrend, Bandpass, SliceTime> temporal_steps(Subject::filter);

void declare_series(Parameters& parameters, bool& keep_mean, std::optional<AxisName>& axis) {
  parameters.add("keep_mean", keep_mean, "Whether the mean stays.");
  parameters.add("axis", axis,
                 "The axis to work along; by default time, or the last if none is named.");
}

Array over_frames(Summary op, const Array& x, std::size_t axis) {
  return detail::reduced(x, op, {axis}, NanPolicy::propagate);
}

/// The polynomials of each degree that are orthonormal on so many evenly spaced places.
std::vector<std::vector<double>> polynomials_on(std::size_t length, std::size_t order) {
  std::vector<std::vector<double>> all{std::vector(length, 1 / std::sqrt(length))};
  while (all.size() <= order) {
    std::vector<double> next = all.back();
    for (std::size_t i = 0; i < length; ++i)
      next[i] *= static_cast<double>(2 * i + 1) - static_cast<double>(length);
    for (const std::vector<double>& earlier : all) {
      const double share = std::inner_product(next.begin(), next.end(), earlier.begin(), 0.0);
      for (std::size_t i = 0; i < length; ++i) next[i] -= share * earlier[i];
    }
    const double norm = std::sqrt(std::inner_product(next.begin(), next.end(), next.begin(), 0.0));
    for (double& value : next) value /= norm;
    all.push_back(std::move(next));
  }
  return all;
}

double seconds_between_frames(std::string_view step, const Geometry& geometry, std::size_t axis) {
  const std::optional<Unit> unit = spacing_unit(geometry, true);
  const Axis name = name_at(geometry, axis);
  if (name != Axis::time && name != Axis::unknown)
    throw UsageError(fmt::format("{}: seconds do not measure the axis {}", step, name_of(name)));
  if (!unit || !known_spacing(geometry, axis))
    throw UsageError(
        fmt::format("{}: the time between frames is not known; give the array's spacing", step));
  return geometry.spacing[axis] * unit->size;
}

/// For each cosine of the series, and 0 for the next, which its reflection lacks.
std::vector<double> gains_for(const BandpassOptions& options, std::size_t length, double seconds) {
  // A spacing from a file is rounded, which must not decide about a limit.
  const double low = options.low ? options.low->hertz * (1 - 1e-6) : 0;
  const double high = options.high ? options.high->hertz * (1 + 1e-6) : HUGE_VAL;
  const double step = 1 / (2 * seconds * static_cast<double>(length));
  std::vector<double> gains(length + 1);
  for (std::size_t k = 1; k < length; ++k)
    gains[k] =
        static_cast<double>(k) * step >= low && static_cast<double>(k) * step <= high ? 1 : 0;
  if (std::ranges::count(gains, 1) > 0) return gains;
  throw UsageError(
      fmt::format("bandpass: {} frames, {:g} s apart, have frequencies in steps of {:.3g} Hz up to "
                  "{:.3g} Hz, and none lies from {:.3g} up to "
                  "{:.3g} Hz; as periods, low is the longer one",
                  length, seconds, step, step * static_cast<double>(length - 1), low, high));
}

/// Multiplies the spectrum of the series and its reflection, of which real values have one half.
Array with_gains(const Array& x, std::size_t axis, const Array& gains) {
  const std::size_t length = x.shape()[axis];
  const Axes own = as_axes({axis});
  const Pipeline there = is_complex(x.dtype()) ? Pipeline(Fft({own})) : Rfft({own});
  const Pipeline back = is_complex(x.dtype()) ? Pipeline(Ifft({own})) : Irfft({own});
  const Array reflected =
      detail::literally(x, Pad({.after = as_int(length), .border = Border::reflect, .axes = own}));
  const Array spectrum = detail::literally(reflected, there) * gains;
  return slice(detail::literally(spectrum, back), as_int(axis), Range{.stop = as_long(length)});
}

std::size_t slice_axis(const SliceTimeOptions& options, const Geometry& geometry) {
  if (options.slices) return listed_axes(Axes(*options.slices)).front();
  for (const Axis name : {Axis::slice, Axis::z}) {
    if (const auto found = find_axis(geometry.axes, name)) return *found;
  }
  throw UsageError("slice_time: no axis is named z or slice; give slices=");
}

/// For each slice, by how many frames the reference lies after it.
std::vector<double> shifts_of(const SliceTimeOptions& options, std::size_t slices, double seconds) {
  std::vector<double> times = known_values(options.times, "slice_time: times=");
  if (times.size() != slices)
    throw UsageError(
        fmt::format("slice_time: there are {} times for {} slices", times.size(), slices));
  const auto [first, last] = std::ranges::minmax(times);
  const double reference = options.reference.value_or((first + last) / 2);
  for (double& time : times) {
    if (!(std::abs(reference - time) <= seconds) || last - first > seconds) {
      throw UsageError(fmt::format(
          "slice_time: {:g} and the other times, with the reference, must be seconds within "
          "one frame's {:g} s",
          time, seconds));
    }
    time = (reference - time) / seconds;
  }
  return times;
}

}  // namespace

void DetrendOptions::declare(Parameters& parameters) {
  parameters.add("order", order, "Its degree: 0 for the mean, 1 for a line.", {0, 16});
  declare_series(parameters, keep_mean, axis);
}

Array Detrend::apply(const Array& input) const {
  const std::size_t axis = frame_axis(Options::step, options().axis, detail::info_of(input));
  const std::size_t length = input.shape()[axis];
  const Array x = averaging(input);
  if (x.count() == 0) return result_from(input, x);
  if (std::cmp_greater_equal(options().order, length))
    throw UsageError(fmt::format("detrend: order={} needs more than the {} frames along axis {}",
                                 options().order, length, axis));
  // Without the mean, the sums round far less.
  const Array centred = x - over_frames(Summary::mean, x, axis);
  Array rest = options().keep_mean ? x : centred;
  const std::vector<std::vector<double>> polynomials = polynomials_on(length, options().order);
  for (const std::vector<double>& polynomial : std::span(polynomials).subspan(1)) {
    const Array curve = table_along(axis, polynomial, x.dtype());
    rest = rest - over_frames(Summary::sum, centred * curve, axis) * curve;
  }
  return result_from(input, rest);
}

Frequency ParameterType<Frequency>::parse(std::string_view text, Limits /*limits*/) {
  const std::size_t end = text.find_last_of("0123456789.") + 1;
  const std::string_view name = text.substr(end);
  const double number = detail::parse_number(text.substr(0, end), {.min = 0}, false);
  if (name.empty() || name == "Hz" || name == "hz") return {number};
  const std::optional<Unit> unit = find_unit(name);
  if (!unit || !unit->is_time || number == 0)
    throw UsageError(
        fmt::format("'{}' is neither a frequency in Hz nor a period in min, s, ms or us", text));
  return {1 / (number * unit->size)};
}

std::string ParameterType<Frequency>::format(Frequency frequency) {
  return detail::format_number(frequency.hertz) + "Hz";
}

void BandpassOptions::declare(Parameters& parameters) {
  parameters.add("low", low, "What is slower is removed, and so is the mean.");
  parameters.add("high", high, "What is faster is removed.");
  declare_series(parameters, keep_mean, axis);
}

Array Bandpass::apply(const Array& input) const {
  if (!options().low && !options().high) throw UsageError("bandpass needs low=, high= or both");
  const std::size_t axis = frame_axis(Options::step, options().axis, detail::info_of(input));
  const std::size_t length = input.shape()[axis];
  const Array x = averaging(input);
  if (x.count() == 0) return result_from(input, x);
  std::vector<double> gains =
      gains_for(options(), length, seconds_between_frames(Options::step, input.geometry(), axis));
  const bool has_parts = is_complex(x.dtype());
  for (std::size_t k = length - 1; has_parts && k > 0; --k) gains.push_back(gains[k]);
  const Array mean = over_frames(Summary::mean, x, axis);
  const Array band = with_gains(x - mean, axis, table_along(axis, gains, x.dtype()));
  const bool has_mean = options().keep_mean || !options().low || options().low->hertz == 0;
  return result_from(input, has_mean ? band + mean : band);
}

void SliceTimeOptions::declare(Parameters& parameters) {
  Parameter& list = parameters.add("times", times,
                                   "When each slice was taken, in seconds, as BIDS's SliceTiming.");
  list.required = list.is_read_to_plan = true;
  parameters.add("reference", reference,
                 "The moment to shift to; by default midway between the first time and the last.");
  parameters.add("slices", slices, "The axis of the slices; by default that named slice or z.");
  parameters.add("axis", axis, "The axis of the frames; by default time.");
}

Array SliceTime::apply(const Array& input) const {
  require_real(Options::step, input.dtype());
  const Array x = averaging(input);
  if (x.count() == 0) return result_from(input, x);
  const std::size_t axis = frame_axis(Options::step, options().axis, detail::info_of(input));
  const std::size_t slices = slice_axis(options(), input.geometry());
  if (slices == axis) throw UsageError("slice_time: the slices and the frames need an axis each");
  const std::vector<double> shifts = shifts_of(
      options(), x.shape()[slices], seconds_between_frames(Options::step, input.geometry(), axis));

  const std::size_t length = x.shape()[axis];
  NDArray phases(Shape().with(axis, length + 1).with(slices, shifts.size()), DType::complex128);
  for (std::size_t i = 0; auto& phase : phases.overwrite<std::complex<double>>()) {
    const Position place = phases.shape().position_of(i++);
    const double share = static_cast<double>(place[axis]) / static_cast<double>(length);
    phase = std::polar(1.0, std::numbers::pi * share * shifts[place[slices]]);
  }
  const Array mean = over_frames(Summary::mean, x, axis);
  return result_from(input,
                     with_gains(x - mean, axis, table_in(complex_type(x.dtype()), phases)) + mean);
}

}  // namespace ndcl
