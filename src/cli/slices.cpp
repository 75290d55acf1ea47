#include "slices.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <numeric>

#include "ndcl/core/path.hpp"
#include "ndcl/io/location.hpp"

namespace ndcl::cli {
namespace {

constexpr std::size_t max_slices = 256;

std::size_t axis_called(std::string_view word, const XData& data) {
  for (std::size_t axis = 0; axis < Shape::max_rank; ++axis) {
    const Axis name = name_at(data.geometry(), axis);
    if (word == std::to_string(axis) || (name != Axis::unknown && word == name_of(name)))
      return axis;
  }
  throw UsageError(fmt::format(
      "the array has no axis '{}'; give a number from 0, or a name that ndcl info shows", word));
}

std::string label(const XData& data, std::size_t axis, std::size_t index) {
  const Axis name = name_at(data.geometry(), axis);
  return name == Axis::unknown ? fmt::format("axis{}={}", axis, index)
                               : fmt::format("{}={}", name_of(name), index);
}

/// Where an axis mostly points: 1 to 3 for right, front and top, negative for their opposites, and
/// 0 if that is not known.
int bearing(const Geometry& geometry, std::size_t axis) {
  const auto heading = static_cast<int>(heading_at(geometry, axis));
  return heading % 2 == 1 ? (heading + 1) / 2 : -heading / 2;
}

/// The axes that run down and across.
std::array<std::size_t, 2> plane_of(const XData& data, const Arguments& arguments,
                                    std::size_t montage, std::size_t movie) {
  std::vector<std::size_t> axes;
  if (arguments.has("--plane")) {
    for (const std::string& word : arguments.get<std::vector<std::string>>("--plane", {}))
      axes.push_back(axis_called(word, data));
    if (axes.size() != 2 || axes[0] == axes[1] ||
        std::ranges::count(axes, montage) + std::ranges::count(axes, movie) > 0)
      throw UsageError(
          "--plane takes two different axes, as in 1,2, and not that of --montage or --movie");
    return {axes[0], axes[1]};
  }
  for (const bool is_long : {true, false}) {
    for (std::size_t axis = 0; axis < Shape::max_rank; ++axis) {
      if (axis != montage && axis != movie && (data.array().shape()[axis] > 1) == is_long)
        axes.push_back(axis);
    }
  }
  const auto [first, second] = std::minmax(axes[0], axes[1]);
  if (std::abs(bearing(data.geometry(), second)) > std::abs(bearing(data.geometry(), first)))
    return {second, first};
  return {first, second};
}

/// The middle, except where --at says otherwise.
Position position_of(const XData& data, const Arguments& arguments,
                     std::span<const std::size_t> shown) {
  const Shape& shape = data.array().shape();
  Position position(Shape::max_rank);
  for (std::size_t axis = 0; axis < position.size(); ++axis) position[axis] = shape[axis] / 2;
  for (const std::string& word : arguments.get<std::vector<std::string>>("--at", {})) {
    const std::size_t equals = word.find('=');
    if (std::ranges::count(word, '=') != 1)
      throw UsageError("--at takes AXIS=INDEX, as in 2=7 or z=7,time=0");
    const std::size_t axis = axis_called(word.substr(0, equals), data);
    position[axis] = ParameterType<std::size_t>::parse(word.substr(equals + 1), {});
    if (std::ranges::count(shown, axis) > 0)
      throw UsageError(fmt::format(
          "--at {}: the picture shows all of that axis; choose others with --plane", word));
    if (position[axis] >= shape[axis])
      throw UsageError(fmt::format("--at {}: that axis runs from 0 to {}", word, shape[axis] - 1));
  }
  for (const std::size_t axis : shown) position.at(axis) = 0;
  return position;
}

std::vector<std::string> places_beside(const XData& data, std::span<const std::size_t> shown,
                                       const Position& corner) {
  std::vector<std::string> places;
  for (std::size_t axis = 0; axis < data.array().shape().rank(); ++axis) {
    if (data.array().shape()[axis] > 1 && std::ranges::count(shown, axis) == 0)
      places.push_back(label(data, axis, corner[axis]));
  }
  return places;
}

/// Without a montage, it lies beyond all of the array's.
std::size_t montage_axis(const XData& data, const Arguments& arguments) {
  if (!arguments.has("--montage")) return Shape::max_rank;
  const Shape& shape = data.array().shape();
  const std::size_t axis = axis_called(arguments.text("--montage"), data);
  if (axis >= shape.rank())
    throw UsageError(fmt::format("--montage: the {} array has no axis {}; axes count from 0",
                                 to_string(shape), axis));
  return axis;
}

/// By default time, or else the last long axis that the picture leaves over.
std::size_t movie_axis(const XData& data, const Arguments& arguments, std::size_t montage) {
  if (!is_movie(arguments)) return Shape::max_rank;
  if (arguments.has("--movie")) {
    const std::size_t axis = axis_called(arguments.text("--movie"), data);
    if (axis == montage) throw UsageError("--movie and --montage need different axes");
    return axis;
  }
  const Shape& shape = data.array().shape();
  std::size_t found = Shape::max_rank;
  const std::array plane = plane_of(data, arguments, montage, found);
  for (std::size_t axis = 0; axis < shape.rank(); ++axis) {
    const bool is_in_plane = std::ranges::count(plane, axis) > 0;
    if (shape[axis] == 1 || axis == montage || (is_in_plane && arguments.has("--plane"))) continue;
    if (name_at(data.geometry(), axis) == Axis::time) return axis;
    if (!is_in_plane) found = axis;
  }
  return found;
}

double part_of(std::complex<double> value, Part part) {
  if (part == Part::magnitude) return std::abs(value);
  if (part == Part::phase) return std::arg(value);
  return part == Part::real ? value.real() : value.imag();
}

}  // namespace

std::span<const std::string_view> names_of(Part /*unused*/) {
  static constexpr std::array<std::string_view, 4> names{"magnitude", "phase", "real", "imag"};
  return names;
}

bool is_movie(const Arguments& arguments) {
  return format_name(path_of(arguments.list("FILE").back())) == "GIF";
}

Slices::Slices(const XData& data, const Arguments& arguments)
    : Slices(data, arguments, data.array(), data.array().shape().strides()) {}

Slices::Slices(const XData& data, const Arguments& arguments, const NDArray& array,
               const std::vector<std::size_t>& strides)
    : part(
          &array != &data.array()
              ? Part::real
              : arguments.get("--part", is_complex(array.dtype()) ? Part::magnitude : Part::real)) {
  const Shape& whole = data.array().shape();
  const auto stride = [&](std::size_t axis) { return axis < strides.size() ? strides[axis] : 0; };
  if (array.count() == 0)
    throw Error(fmt::format("a {} array has nothing to show", to_string(whole)));
  const bool is_montage = arguments.has("--montage");
  const std::size_t montage = montage_axis(data, arguments);
  const std::size_t movie = movie_axis(data, arguments, montage);
  const std::array plane = plane_of(data, arguments, montage, movie);
  const std::size_t down = plane[0];
  const std::size_t across = plane[1];
  std::vector shown{down, across};
  if (is_montage) shown.push_back(montage);
  if (movie < whole.rank()) shown.push_back(movie);
  const Position corner = position_of(data, arguments, shown);
  captions = places_beside(data, shown, corner);

  shape = {whole[down], whole[across], std::min(whole[montage], max_slices), whole[movie]};
  if (known_spacing(data.geometry(), down) && known_spacing(data.geometry(), across))
    aspect = spacing_at(data.geometry(), down) / spacing_at(data.geometry(), across);
  const bool runs_up = bearing(data.geometry(), down) > 0;
  const bool is_log = arguments.has("--log") && &array == &data.array();
  if (is_log) captions.emplace_back("log10");
  values.reserve(shape.count());
  dispatch(array.dtype(), [&]<class T>(T /*unused*/) {
    const auto view = array.read<T>();
    const std::size_t row_stride = stride(down);
    const std::size_t first =
        std::inner_product(strides.begin(), strides.end(), corner.begin(), std::size_t{0});
    for (std::size_t i = 0; i < shape[1] * shape[2] * shape[3]; ++i) {
      const std::size_t slice = i / shape[1] % shape[2] * whole[montage] / shape[2];
      const std::size_t frame = i / shape[1] / shape[2];
      if (is_montage && frame == 0 && i % shape[1] == 0)
        labels.push_back(label(data, montage, slice));
      const T* const column = &view[first + frame * stride(movie) + slice * stride(montage) +
                                    i % shape[1] * stride(across)];
      for (std::size_t row = 0; row < shape[0]; ++row) {
        const T element = column[(runs_up ? shape[0] - 1 - row : row) * row_stride];
        const double value = part_of(
            {static_cast<double>(std::real(element)), static_cast<double>(std::imag(element))},
            part);
        values.push_back(is_log ? std::log10(std::abs(value)) : value);
      }
    }
  });
}

}  // namespace ndcl::cli
