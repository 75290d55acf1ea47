#include "ndcl/ops/filter/footprint.hpp"

#include <fmt/format.h>

#include "core/text.hpp"
#include "data/axes.hpp"
#include "data/host_cast.hpp"
#include "engines/stencil.hpp"
#include "process/operand_file.hpp"
#include "process/resolver.hpp"

namespace ndcl {
namespace {

/// The lengths, the digits and perhaps the names of the axes.
Footprint parse_places(const std::vector<std::string_view>& parts) {
  const std::string_view lengths = parts[0];
  const std::string_view digits = parts[1];
  std::vector<std::size_t> sizes;
  for (const std::string_view length : split(lengths, 'x'))
    sizes.push_back(ParameterType<std::size_t>::parse(length, {1, max_taps}));
  const Shape shape(sizes);
  if (parts.size() > 3 || digits.size() != shape.count() ||
      digits.find_first_not_of("01") != std::string_view::npos) {
    throw UsageError(
        fmt::format("after {}: come {} digits, each 0 or 1, with axis 0 varying fastest", lengths,
                    shape.count()));
  }
  std::vector<bool> places;
  places.reserve(digits.size());
  for (const char digit : digits) places.push_back(digit == '1');
  return {NDArray(shape, std::move(places)),
          parts.size() > 2 ? ParameterType<std::vector<Axis>>::parse(parts[2], {})
                           : std::vector<Axis>()};
}

}  // namespace

Footprint::Footprint(const NDArray& places, std::vector<Axis> axes)
    : kind_(drawn), shape_(places.shape()), axes_(std::move(axes)) {
  check_axes(axes_);
  if (places.count() > max_taps)
    throw UsageError(fmt::format("a footprint has at most {} elements", max_taps));
  places_ = cast_on_host(places, DType::boolean).to_vector<bool>();
  if (std::ranges::count(places_, true) == 0)
    throw UsageError("a footprint needs an element that is not zero");
}

Footprint ParameterType<Footprint>::parse(std::string_view text, Limits /*limits*/) {
  if (detail::names_a_file(text)) return detail::load_operand(std::string(text));
  if (text.starts_with('@'))
    throw UsageError("it is needed for planning, so give the array itself and not a name");
  if (text.find(':') != std::string_view::npos) return parse_places(split(text, ':'));
  const std::vector<std::string> names = choices();
  return static_cast<Footprint::Kind>(
      detail::parse_choice(text, std::vector<std::string_view>(names.begin(), names.end())));
}

std::string ParameterType<Footprint>::format(const Footprint& footprint) {
  if (footprint.kind() != Footprint::drawn) return choices().at(footprint.kind());
  const Shape& shape = footprint.shape();
  std::string text = (shape.rank() == 0 ? "1" : to_string(shape)) + ":";
  for (const bool counts : footprint.places()) text += counts ? '1' : '0';
  return footprint.axes().empty()
             ? text
             : text + ":" + ParameterType<std::vector<Axis>>::format(footprint.axes());
}

Footprint ParameterType<Footprint>::from_value(const ParameterValue& value, Limits limits) {
  if (const auto* const array = value.get_if<ParameterValue::Array>()) return **array;
  return parse(detail::text_for_parsing(value), limits);
}

ParameterValue ParameterType<Footprint>::to_value(const Footprint& footprint) {
  if (footprint.kind() != Footprint::drawn) return format(footprint);
  return std::make_shared<const XData>(NDArray(footprint.shape(), footprint.places()),
                                       Geometry{footprint.axes()});
}

bool ParameterType<Footprint>::resolve(Footprint& footprint, detail::Resolver& resolver) {
  if (footprint.kind() == Footprint::drawn)
    resolver.window = {{footprint.shape(), DType::boolean}, {footprint.axes()}};
  return false;
}

}  // namespace ndcl
