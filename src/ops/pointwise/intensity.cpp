#include "ndcl/ops/pointwise/intensity.hpp"

#include <fmt/format.h>

#include <cmath>
#include <limits>

#include "ndcl/core/error.hpp"
#include "ops/declarations.hpp"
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
  if (options().offset != 0) {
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
  parameters.add("level", level, "Greater values are true.");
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
