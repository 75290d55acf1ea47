#include "ndcl/ops/filter/footprint.hpp"

#include <fmt/format.h>

#include "core/text.hpp"
#include "data/host_cast.hpp"
#include "engines/stencil.hpp"
#include "process/operand_file.hpp"

namespace ndcl {
namespace {

Footprint parse_places(std::string_view lengths, std::string_view digits) {
  std::vector<std::size_t> sizes;
  for (const std::string_view length : split(lengths, 'x'))
    sizes.push_back(ParameterType<std::size_t>::parse(length, {1, max_taps}));
  const Shape shape(sizes);
  if (digits.size() != shape.count() || digits.find_first_not_of("01") != std::string_view::npos) {
    throw UsageError(
        fmt::format("after {}: come {} digits, each 0 or 1, with axis 0 varying fastest", lengths,
                    shape.count()));
  }
  std::vector<bool> places;
  places.reserve(digits.size());
  for (const char digit : digits) places.push_back(digit == '1');
  return NDArray(shape, std::move(places));
}

}  // namespace

Footprint::Footprint(const NDArray& places) : kind_(drawn), shape_(places.shape()) {
  if (places.count() > max_taps)
    throw UsageError(fmt::format("a footprint has at most {} elements", max_taps));
  places_ = cast_on_host(places, DType::boolean).to_vector<bool>();
  if (std::ranges::count(places_, true) == 0)
    throw UsageError("a footprint needs an element that is not zero");
}

Footprint ParameterType<Footprint>::parse(std::string_view text, Limits /*limits*/) {
  if (detail::names_a_file(text)) return detail::load_operand(std::string(text)).array();
  if (text.starts_with('@'))
    throw UsageError("it is needed for planning, so give the array itself and not a name");
  if (const std::size_t colon = text.find(':'); colon != std::string_view::npos)
    return parse_places(text.substr(0, colon), text.substr(colon + 1));
  const std::vector<std::string> names = choices();
  return static_cast<Footprint::Kind>(
      detail::parse_choice(text, std::vector<std::string_view>(names.begin(), names.end())));
}

std::string ParameterType<Footprint>::format(const Footprint& footprint) {
  if (footprint.kind() != Footprint::drawn) return choices().at(footprint.kind());
  const Shape& shape = footprint.shape();
  std::string text = (shape.rank() == 0 ? "1" : to_string(shape)) + ":";
  for (const bool counts : footprint.places()) text += counts ? '1' : '0';
  return text;
}

Footprint ParameterType<Footprint>::from_value(const ParameterValue& value, Limits limits) {
  if (const auto* const array = value.get_if<ParameterValue::Array>()) return (*array)->array();
  return parse(detail::text_for_parsing(value), limits);
}

ParameterValue ParameterType<Footprint>::to_value(const Footprint& footprint) {
  if (footprint.kind() != Footprint::drawn) return format(footprint);
  return std::make_shared<const XData>(NDArray(footprint.shape(), footprint.places()));
}

}  // namespace ndcl
