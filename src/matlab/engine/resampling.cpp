// Values between the elements of an array.

#include <algorithm>
#include <cmath>

#include "arithmetic.hpp"
#include "functions.hpp"

namespace ndcl::matlab {
namespace {

/// Linear along the axes from `axis` on, from the elements that `start` has chosen on the others.
Array blended(const Array& values, const std::vector<Array>& places, std::size_t axis,
              const Array& start) {
  if (axis == places.size()) return take(flatten(values), start, 0);
  const auto stride = static_cast<std::int64_t>(values.shape().stride(axis));
  const Array below = minimum(floor(places[axis]), static_cast<double>(values.shape()[axis] - 2));
  const Array share = astype(places[axis] - below, class_of(values));
  const Array first = start + astype(below, DType::int64) * stride;
  return blended(values, places, axis + 1, first) * (1 - share) +
         blended(values, places, axis + 1, first + stride) * share;
}

/// interp2(V, X, Y, 'linear', OUTSIDE), where X counts along the second dimension.
Outputs interpolated(const Call& call, std::size_t rank) {
  if (call.size() <= rank || (call.size() > rank + 1 && !call[rank + 1].is_text()))
    throw Unsupported("unless the values come first, and then the places");
  if (call.size() > rank + 1 && !call[rank + 1].is("linear")) call.end_at(rank + 1);
  call.end_at(rank + 3);
  const Shape shape = call[0].shape();
  if (shape.rank() != rank || std::ranges::min(shape) < 2)
    throw InputError(fmt::format("the values must be {}-D, with two in each dimension", rank));
  DType dtype = DType::float64;
  for (std::size_t i = 0; i <= rank; ++i)
    dtype = std::min(dtype, class_of(floating(call[i].value())));
  std::vector<Array> places;
  Array is_inside = true;
  for (std::size_t axis = 0; axis < rank; ++axis) {
    const Argument& given = call[axis < 2 ? 2 - axis : axis + 1];
    const bool is_grid = rank == 2 && is_vector(given.shape()) &&
                         is_row(given.shape()) == (axis == 1) && is_vector(call[1 + axis].shape());
    if (given.shape() != call[1].shape() && !is_grid)
      throw Unsupported("for places of unequal sizes");
    const Array place = ranked(without_geometry(real_valued(floating(given.value()))), 2) - 1;
    const Array is_within = (place >= 0) & (place <= static_cast<double>(shape[axis] - 1));
    places.push_back(where(is_within, place, 0));
    is_inside = is_inside & is_within;
  }
  const Array values = without_geometry(converted(call[0].value(), dtype));
  const double outside = call.size() > rank + 2 ? call.back().number() : NAN;
  return {where(is_inside, blended(values, places, 0, 0), outside)};
}

struct Kernel {
  std::string_view name;
  double width;
  double (*weight)(double);
};

double keys_cubic(double offset) {
  const double t = std::abs(offset);
  return t <= 1 ? (1.5 * t - 2.5) * t * t + 1 : t < 2 ? ((-0.5 * t + 2.5) * t - 4) * t + 2 : 0;
}

constexpr std::array resizing_kernels{
    Kernel{"bicubic", 4, keys_cubic},
    Kernel{"bilinear", 2, [](double offset) { return std::max(0.0, 1 - std::abs(offset)); }},
    Kernel{"nearest", 1, [](double offset) { return offset >= -0.5 && offset < 0.5 ? 1.0 : 0.0; }}};

/// A kernel widens as the image shrinks, against aliasing, and the border is mirrored.
Value resized_along(const Value& image, int axis, std::size_t length, double scale,
                    const Kernel& kernel) {
  const bool is_nearest = kernel.width == 1;
  const double narrowing = is_nearest ? 1 : std::min(scale, 1.0);
  const double width = kernel.width / narrowing;
  const auto taps = static_cast<std::size_t>(std::ceil(width));
  const auto period = static_cast<std::int64_t>(2 * image.shape()[axis]);
  std::vector<std::int64_t> indices;
  std::vector<double> weights;
  for (std::size_t place = 0; place < length; ++place) {
    const double centre = static_cast<double>(place + 1) / scale + 0.5 * (1 - 1 / scale);
    const auto first = static_cast<std::int64_t>(std::floor(centre - width / 2)) + 1;
    double total = 0;
    for (std::int64_t index = first; std::cmp_less(index - first, taps); ++index) {
      const std::int64_t wrapped = ((index - 1) % period + period) % period;
      indices.push_back(std::min(wrapped, period - 1 - wrapped));
      total +=
          weights.emplace_back(kernel.weight((centre - static_cast<double>(index)) * narrowing));
    }
    for (double& weight : std::span(weights).last(taps)) weight /= total;
  }
  const CLapp app = image.app();
  const Shape table = is_nearest ? Shape(length) : Shape(taps, length);
  const Array near = take(image, Array(app, NDArray(table, std::move(indices))), axis);
  if (is_nearest) return near;
  const DType dtype = class_of(image) == DType::float32 ? DType::float32 : DType::float64;
  const Array factors(app,
                      NDArray(Shape().with(axis, taps).with(axis + 1, length), std::move(weights)));
  return converted(sum(converted(near, dtype) * astype(factors, dtype), {axis}), class_of(image));
}

Outputs resized(const Call& call) {
  const auto kernel = std::ranges::find_if(
      resizing_kernels, [&](const Kernel& one) { return call.size() < 3 || call[2].is(one.name); });
  if (kernel == resizing_kernels.end()) call.end_at(2);
  Value image = ranked(without_geometry(call[0].value()), 2);
  if (image.count() == 0 || (image.dtype() == DType::boolean && kernel->width > 1))
    throw Unsupported("for an empty image, or a logical one without 'nearest'");
  const std::vector<double> given = call[1].numbers();
  const auto is_wrong = [](double one) { return !(one > 0 && one < 0x1p31); };
  if (given.empty() || given.size() > 2 || std::ranges::any_of(given, is_wrong))
    throw Unsupported("without a positive scale, or both lengths");
  std::array<double, 2> lengths{};
  std::array<double, 2> scales{};
  for (const int axis : {0, 1}) {
    const auto old = static_cast<double>(image.shape()[axis]);
    lengths.at(axis) = std::ceil(given.size() == 1 ? given[0] * old : given[axis]);
    scales.at(axis) = given.size() == 1 ? given[0] : lengths.at(axis) / old;
  }
  // Integers are rounded in between, so the order matters.
  const int first = scales[1] < scales[0] ? 1 : 0;
  for (const int axis : {first, 1 - first})
    image = resized_along(image, axis, static_cast<std::size_t>(lengths.at(axis)), scales.at(axis),
                          *kernel);
  return {image};
}

}  // namespace

Functions resampling_functions() {
  return {{"interp2", 1, 7, [](const Call& call) { return interpolated(call, 2); }},
          {"interp3", 1, 9, [](const Call& call) { return interpolated(call, 3); }},
          {"imresize", 2, 3, resized}};
}

}  // namespace ndcl::matlab
