#include "ndcl/ops/pointwise/intensity.hpp"

#include <fmt/format.h>

#include <cmath>
#include <limits>

#include "data/axes.hpp"
#include "ndcl/core/error.hpp"
#include "ops/composing.hpp"
#include "ops/declarations.hpp"
#include "ops/measure/binning.hpp"
#include "process/conversion.hpp"

namespace ndcl {
namespace {

const Builtin<Scale, Clip, Threshold> intensity_steps(Subject::pointwise);

constexpr double infinity = std::numeric_limits<double>::infinity();

double lowest_of(DType dtype) {
  return dispatch(dtype, []<class T>(T /*unused*/) {
    return static_cast<double>(std::real(std::numeric_limits<T>::lowest()));
  });
}

}  // namespace

void ScaleOptions::declare(Parameters& parameters) {
  parameters.add("by", by, "The factor.");
  parameters.add("offset", offset, "What is added afterwards.");
}

Pointwise Scale::function(const ArraySpec& input) const {
  const DType dtype = averaging_type(input.dtype);
  const DType real = real_of(dtype);
  Pointwise scale{Options::step,
                  dtype,
                  converted("x", input.dtype, dtype) + " * by",
                  {{"by", real, options().by}}};
  if (options().offset == 0) {
    scale.meaning = detail::Meaning::product;
  } else {
    scale.expression += fmt::format(" + {}", converted("offset", real, dtype));
    scale.scalars.push_back({"offset", real, options().offset});
  }
  return scale;
}

void ClipOptions::declare(Parameters& parameters) {
  parameters.add("min", min, "The least value; by default there is none.");
  parameters.add("max", max, "The greatest value; by default there is none.");
}

Pointwise Clip::function(const ArraySpec& input) const {
  require_real(Options::step, input.dtype);
  const double min = options().min.value_or(-infinity);
  const double max = options().max.value_or(infinity);
  const bool is_whole = !is_floating(input.dtype);
  const double low = is_whole ? std::ceil(min) : min;
  const double high = is_whole ? std::floor(max) : max;
  if (!(low <= high))
    throw UsageError(
        fmt::format("clip: no {} lies from min={} up to max={}", name_of(input.dtype), min, max));
  return {Options::step,
          input.dtype,
          "(x = x < low ? low : x) > high ? high : x",
          {{"low", input.dtype, low}, {"high", input.dtype, high}}};
}

void ThresholdOptions::declare(Parameters& parameters) {
  Parameter& own =
      parameters.add("level", level,
                     "Greater values are true. otsu chooses the level that parts the values best.");
  own.accepts += ", or otsu";
  own.choices = {"otsu"};
  own.get = [this, get = own.get] { return otsu ? "otsu" : get(); };
  own.value = [this, value = own.value] { return otsu ? ParameterValue("otsu") : value(); };
  own.set = [this, set = own.set](std::string_view text) {
    otsu = text == "otsu";
    if (!otsu) set(text);
  };
  own.assign = [set = own.set](const ParameterValue& value) {
    set(detail::text_for_parsing(value));
  };
  Parameter& pooled =
      declare_axes(parameters, axes, otsu ? DefaultAxes::one_channel : DefaultAxes::all);
  pooled.help =
      "For otsu: the axes along which one level holds; by default all but channels, coils, echoes "
      "and maps.";
  pooled.is_all_about_axes = false;
  pooled.unread_without = !otsu && !axes.empty() ? "level=otsu" : "";
}

Reach Threshold::reach(const ArraySpec& input, std::size_t axis) const {
  return {.whole = options().otsu && is_chosen(options().axes, input.shape, axis)};
}

std::map<std::string, ArrayInfo> Threshold::further_results(const ArrayInfo& input) const {
  if (!options().otsu) return {};
  const Shape shape =
      without_lengths(input.spec.shape, chosen_axes(options().axes, input.spec.shape));
  return {{"level", {{shape, input.spec.dtype}}}};
}

std::optional<Array> Threshold::expand(const Array& input, NamedArrays& results) const {
  if (!options().otsu) return std::nullopt;
  require_real(Options::step, input.dtype());
  const std::vector<std::size_t> axes = chosen_axes(options().axes, input.shape());
  const Array x = bare(input);
  const Array level = described(otsu_level(x, axes), without_lengths(x.shape(), axes));
  results["level"] = level;
  return result_from(input, x > level);
}

Pointwise Threshold::function(const ArraySpec& input) const {
  require_real(Options::step, input.dtype);
  const double level = std::isnan(options().level) ? infinity : options().level;
  if (is_floating(input.dtype))
    return {Options::step, DType::boolean, "x > level", {{"level", input.dtype, level}}};
  return {Options::step,
          DType::boolean,
          level < lowest_of(input.dtype) ? "1" : "x > level",
          {{"level", input.dtype, std::floor(level)}}};
}

}  // namespace ndcl
