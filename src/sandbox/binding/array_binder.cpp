#include "sandbox/binding/array_binder.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "core/text.hpp"
#include "data/image_format.hpp"
#include "io/location.hpp"
#include "ndcl/core/error.hpp"
#include "ndcl/core/path.hpp"

namespace ndcl::detail {
namespace {

using Kind = KernelParameter::Kind;

DType complex_of(DType real) {
  return real == DType::float32 ? DType::complex64 : DType::complex128;
}

bool is_same_file(const std::filesystem::path& a, const std::filesystem::path& b) {
  std::error_code ignored;
  return weakly_canonical(absolute(a), ignored) == weakly_canonical(absolute(b), ignored);
}

bool is_byte(DType dtype) {
  return size_of(dtype) == 1;
}

bool is_pair(const UserParameter& parameter) {
  const auto& number = parameter.number;
  return number && number->lanes == 2 && !is_integer(number->component) && !number->is_half;
}

bool says(const KernelCall& call, const std::string& name, std::string_view word) {
  return call.arguments.contains(name) && call.arguments.at(name).text == word;
}

}  // namespace

std::vector<std::byte> struct_bytes(const KernelCall& call, const UserParameter& parameter,
                                    Inputs& inputs, Scope& scope) {
  const std::string& name = parameter.name();
  const bool starts_as_zeros = says(call, name, "zeros");
  if (call.arguments.contains(name) && !starts_as_zeros) {
    if (parameter.is_given_by_field)
      throw UsageError(fmt::format("give {} whole or by its fields", name));
    const ArrayRequest request(call, name, scope);
    const SharedData data = inputs.fetch(call.arguments.at(name), request, {},
                                         request.dtype.value_or(DType::uint8), scope);
    const auto bytes = data->array().read<std::byte>();
    if (bytes.size() == parameter.unit_bytes) return {bytes.begin(), bytes.end()};
    throw UsageError(
        fmt::format("{0} is a struct of {1} bytes, and is given {2}; give each {0}.FIELD=, or an "
                    "array of that size",
                    name, parameter.unit_bytes, bytes.size()));
  }
  std::vector<std::byte> bytes(parameter.unit_bytes);
  std::vector<std::string> missing;
  for (const StructField& field : parameter.fields) {
    const std::string key = name + "." + field.path;
    const auto given = call.arguments.find(key);
    if (given == call.arguments.end()) {
      missing.push_back(key + "=");
      continue;
    }
    const auto numbers = scope.numbers(key, given->second.text, field.type.component);
    std::ranges::copy(bytes_of(key, field.type, numbers, field.count), &bytes.at(field.offset));
  }
  if (missing.empty() || starts_as_zeros) return bytes;
  throw UsageError(fmt::format("give {}, or {}=zeros for the fields that are left out",
                               fmt::join(missing, " "), name));
}

std::optional<std::size_t> ArrayBinder::bind_all() {
  const UserParameter* const piped = options_.piped ? piped_parameter() : nullptr;
  if (piped != nullptr) add_input(*piped, options_.piped);

  // Inputs come first, then arrays that are changed in place, and then those without values.
  const auto turn_of = [&](const UserParameter& parameter) {
    if (parameter.is_given_by_field) return 3;
    return parameter.is_input() ? 0 : initial_value(parameter) != nullptr ? 1 : 2;
  };
  for (const int turn : {0, 1, 2, 3}) {
    for (const UserParameter& parameter : kernel_.parameters) {
      if (!parameter.is_array() || &parameter == piped || turn_of(parameter) != turn ||
          says(call_, parameter.name(), "null"))
        continue;
      turn == 3   ? add_struct(parameter)
      : turn == 2 ? add_output(parameter)
                  : add_input(parameter, {});
    }
  }
  for (const UserParameter& parameter : kernel_.parameters) {
    if (bound_.names.back().contains(parameter.name())) set_location(parameter);
  }
  return first_;
}

const KernelValue* ArrayBinder::initial_value(const UserParameter& parameter) const {
  const auto end = call_.arguments.end();
  const auto from = call_.arguments.find(parameter.name() + ".from");
  if (from != end) return &from->second;
  const auto own = call_.arguments.find(parameter.name());
  if (own == end) return nullptr;
  const std::string& text = own->second.text;
  const bool is_values =
      own->second.data || is_generated(text) || text.starts_with('@') || text == "null";
  return parameter.is_input() || is_values ? &own->second : nullptr;
}

const UserParameter* ArrayBinder::piped_parameter() const {
  for (const bool is_input : {true, false}) {
    for (const UserParameter& parameter : kernel_.parameters) {
      if (parameter.is_array() && parameter.is_input() == is_input &&
          initial_value(parameter) == nullptr && !parameter.is_given_by_field)
        return &parameter;
    }
  }
  throw UsageError("a step needs an array without a value, to take the pipeline's");
}

ArrayBinder::Element ArrayBinder::pixel_for(const UserParameter& parameter,
                                            const ArrayRequest& request,
                                            const std::optional<ArraySpec>& given) const {
  const DType channel = parameter.usage.channel;
  if (request.is_half) return {DType::float32, ImageValues::half};
  const std::size_t axes = parameter.image_type == ImageType::image1d   ? 1
                           : parameter.image_type == ImageType::image2d ? 2
                                                                        : 3;
  // A colour picture keeps its type, as the kernel's own host would.
  const bool keeps_type = given && given->shape.significant_rank() > axes &&
                          is_integer(given->dtype) && size_of(given->dtype) <= 2;
  const bool is_complex_image = given && is_complex(given->dtype) && channel == DType::float32;
  const DType dtype = request.dtype.value_or(keeps_type         ? given->dtype
                                             : is_complex_image ? DType::complex64
                                                                : channel);
  if (!is_integer(dtype) && is_integer(channel)) {
    throw UsageError(fmt::format("the kernel takes {0} for integers, so {0}.dtype cannot be {1}",
                                 parameter.name(), name_of(dtype)));
  }
  return {dtype,
          is_integer(dtype) && !is_integer(channel) ? ImageValues::normalized : ImageValues::plain};
}

ArrayBinder::Element ArrayBinder::element_for(const UserParameter& parameter,
                                              const ArrayRequest& request,
                                              const std::optional<ArraySpec>& given) const {
  if (parameter.kind == Kind::image) return pixel_for(parameter, request, given);
  const auto& number = parameter.number;
  const bool is_bytes =
      !number || (is_byte(number->component) && (request.dtype || parameter.usage.is_recast));
  if (request.is_half ? is_bytes || number->is_half || number->component == DType::uint16
                      : number && number->is_half && !request.dtype)
    return {DType::float32, ImageValues::half};
  if (is_bytes) return {request.dtype.value_or(given ? given->dtype : DType::uint8)};

  const DType component = number->is_half ? DType::uint16 : number->component;
  if (request.dtype) {
    // Bytes may be packed into wider integers, as a pixel's channels often are.
    const bool fits =
        real_of(*request.dtype) == component || (is_byte(*request.dtype) && is_integer(component));
    if (fits && !request.is_half) return {*request.dtype};
    throw UsageError(fmt::format("{0} points to {1} values, so {0}.dtype cannot be {2}",
                                 parameter.name(), name_of(component),
                                 request.is_half ? "float16" : name_of(*request.dtype)));
  }
  const bool is_complex_array =
      number->lanes > 1 && given && is_complex(given->dtype) && !is_integer(component);
  return {is_complex_array ? complex_of(component) : component};
}

/// For an array whose values do not tell. Beside real vectors, a float2 is one of those.
bool ArrayBinder::is_complex_by_default(const UserParameter& parameter) const {
  const bool is_beside_vectors =
      first_ && bound_.arrays[*first_].unit_bytes > size_of(bound_.arrays[*first_].spec.dtype);
  return is_pair(parameter) && !options_.prefers_pairs && !is_beside_vectors;
}

AxisOrder ArrayBinder::order_for(const UserParameter& parameter, const Shape& shape,
                                 const SharedData& data) {
  if (call_.row_major && shape.significant_rank() > 1)
    return reversed_order(shape.significant_rank());
  const auto channels = data ? find_axis(data->geometry().axes, Axis::channel) : std::nullopt;
  const std::size_t lanes = parameter.number ? parameter.number->lanes : 1;
  if (!channels || *channels == 0 || lanes == 1 || shape[*channels] != lanes) return {};
  bound_.notes.push_back(
      fmt::format("the channels of {} lie in the lanes of its vectors", parameter.name()));
  AxisOrder order(shape.rank());
  std::iota(order.begin(), order.end(), 0);
  std::rotate(order.begin(), order.begin() + *channels, order.begin() + *channels + 1);
  return order;
}

void ArrayBinder::add_struct(const UserParameter& parameter) {
  const std::vector<std::byte> bytes = struct_bytes(call_, parameter, inputs_, scope_);
  NDArray array({bytes.size()}, DType::uint8);
  std::ranges::copy(bytes, array.overwrite<std::byte>().begin());
  BoundArray& bound = add(parameter, array.spec(), {});
  bound.initial = std::make_shared<XData>(std::move(array));
}

void ArrayBinder::share(const UserParameter& parameter, const std::string& name) {
  const std::size_t kernels = bound_.names.size();
  auto index = bound_.find(name, kernels - 1);
  if (!index) index = bound_.find(name, kernels);
  if (!index)
    throw UsageError(
        fmt::format("{}=@{}: no earlier kernel has such an array", parameter.name(), name));
  const BoundArray& array = bound_.arrays[*index];
  const ArrayRequest request(call_, parameter.name(), scope_);
  const auto [dtype, values] = element_for(parameter, request, array.spec);
  const bool is_image = parameter.kind == Kind::image;
  const bool fits =
      is_image
          ? array.image &&
                is_integer(parameter.usage.channel) ==
                    (is_integer(array.spec.dtype) && array.layout.values == ImageValues::plain)
          : !array.image && size_of(real_of(dtype)) == size_of(real_of(array.spec.dtype)) &&
                is_integer(dtype) == is_integer(array.spec.dtype) && values == array.layout.values;
  if (!fits || request.shape) {
    throw UsageError(
        fmt::format("{} is {}, and cannot share {}, which is {} of {}", parameter.name(),
                    request.shape ? "given a shape" : parameter.declared.type_name, name,
                    array.image ? "an image" : "a buffer", to_string(array.spec)));
  }
  take(parameter, *index);
}

void ArrayBinder::add_input(const UserParameter& parameter, const std::optional<ArraySpec>& piped) {
  const std::string& name = parameter.name();
  const KernelValue* const value = piped ? nullptr : initial_value(parameter);
  if (value != nullptr && value->text.starts_with('@'))
    return share(parameter, value->text.substr(1));
  ArrayRequest request(call_, name, scope_);
  request.seed = request.seed.value_or(&parameter - kernel_.parameters.data());

  SharedData data;
  if (value != nullptr) {
    ArrayRequest own = request;
    if (is_raw_file(*value)) request.dtype.reset();
    const auto like = first_ ? std::optional(bound_.arrays[*first_].spec.shape) : std::nullopt;
    const ArraySpec usual{{}, is_complex_by_default(parameter) ? DType::complex64 : DType::uint8};
    data = inputs_.fetch(*value, own, like, element_for(parameter, request, usual).dtype, scope_);
  }
  const ArraySpec given = piped ? *piped : data->array().spec();
  const Shape shape = request.shape.value_or(given.shape);
  const auto [dtype, values] = element_for(parameter, request, ArraySpec{shape, given.dtype});
  if (is_complex(given.dtype) && !is_complex(dtype)) {
    throw UsageError(fmt::format(
        "{} is given {} values; declare it float2* or double2*, or take their abs or real first",
        name, name_of(given.dtype)));
  }
  if (shape.count() != given.shape.count() || (piped && shape != given.shape)) {
    throw UsageError(fmt::format("{} is {}, and cannot be given the shape {}", name,
                                 to_string(given.shape), to_string(shape)));
  }
  if (dtype != given.dtype)
    bound_.notes.push_back(
        fmt::format("{} is converted from {} to {}", name, name_of(given.dtype), name_of(dtype)));
  if (is_pair(parameter) && !is_complex(dtype) && !request.dtype && !options_.prefers_pairs) {
    bound_.notes.push_back(
        fmt::format("{0} holds pairs of its real values; {0}.dtype={1} makes each complex", name,
                    name_of(complex_of(dtype))));
  }
  BoundArray& array = add(parameter, {shape, dtype}, {order_for(parameter, shape, data), values});
  array.is_piped = piped.has_value();
  if (data) array.initial = inputs_.convert(data, array.spec);
  if (value != nullptr && !value->data) array.origin = value->text;
}

void ArrayBinder::add_output(const UserParameter& parameter) {
  const ArrayRequest request(call_, parameter.name(), scope_);
  if (!request.shape && !first_) {
    throw UsageError(
        fmt::format("the kernel may write {0}, so it is an output, and there is no input to take "
                    "its shape from. "
                    "Give {0}.shape=, or {0}.from= for the values that it starts with",
                    request.name));
  }
  const BoundArray* const first = first_ ? &bound_.arrays[*first_] : nullptr;
  const Shape shape = request.shape ? *request.shape : first->spec.shape;
  std::optional<ArraySpec> given;
  if (first != nullptr) given = {shape, first->spec.dtype};
  if (is_complex_by_default(parameter)) given = {shape, DType::complex64};
  const auto [dtype, values] = element_for(parameter, request, given);
  const bool is_alike = first != nullptr && first->spec.shape == shape && !first->image &&
                        parameter.number && parameter.number->lanes == first->stored().shape[0];
  add(parameter, {shape, dtype},
      {is_alike ? first->layout.order : order_for(parameter, shape, {}), values});
}

BoundArray& ArrayBinder::add(const UserParameter& parameter, const ArraySpec& spec,
                             ArrayLayout layout) {
  BoundArray array{.name = parameter.name(),
                   .spec = spec,
                   .layout = std::move(layout),
                   .unit_bytes = parameter.unit_bytes};
  if (parameter.kind == Kind::image) {
    array.image = parameter.image_type;
    array.unit_bytes = size_of(spec.dtype);
    const std::size_t channels = blaming(array.name, [&] {
                                   return pixels_of(array.stored(), parameter.image_type);
                                 }).channels;
    const bool is_normalized = array.layout.values == ImageValues::normalized;
    if ((channels > 1 && !is_complex(spec.dtype)) || is_normalized) {
      bound_.notes.push_back(fmt::format(
          "{} is an image with {} {} in a pixel{}", array.name, channels, name_of(spec.dtype),
          is_normalized ? ", which the kernel has as fractions of 1" : ""));
    }
  } else if (!parameter.is_given_by_field &&
             (!parameter.number ||
              parameter.number->lane_bytes() != size_of(real_of(array.stored().dtype)))) {
    bound_.notes.push_back(fmt::format("{} is {}, and points to the bytes of a {} array",
                                       array.name, parameter.declared.type_name, to_string(spec)));
  }
  array.is_scratch = says(call_, array.name, "scratch");
  bound_.arrays.push_back(std::move(array));
  take(parameter, bound_.arrays.size() - 1);
  return bound_.arrays.back();
}

void ArrayBinder::take(const UserParameter& parameter, std::size_t index) {
  BoundArray& array = bound_.arrays[index];
  array.lacks_const = array.lacks_const || !parameter.declared.is_read_only;
  array.is_output = array.is_output || !parameter.is_input();
  array.is_result = !array.is_scratch && (!parameter.is_input() || !array.location.empty());
  if (!parameter.is_input()) array.name = parameter.name();
  bound_.names.back()[parameter.name()] = index;
  if (!first_) first_ = index;
}

void ArrayBinder::set_location(const UserParameter& parameter) {
  const auto given = call_.arguments.find(parameter.name());
  BoundArray& output = bound_.arrays[bound_.names.back().at(parameter.name())];
  if (given == call_.arguments.end() || &given->second == initial_value(parameter) ||
      given->second.data || output.is_scratch || parameter.is_given_by_field)
    return;
  Location location = parse_location(given->second.text);
  for (const BoundArray& other : bound_.arrays) {
    // Writing back to an input's file replaces that variable and keeps the others.
    if (!other.origin.empty() && location.name.empty() &&
        is_same_file(parse_location(other.origin).path, location.path))
      location.name = other.initial->name();
  }
  for (const BoundArray& other : bound_.arrays) {
    if (other.location.empty()) continue;
    const Location taken = parse_location(other.location);
    if (is_same_file(taken.path, location.path) &&
        (taken.name.empty() || location.name.empty() || taken.name == location.name)) {
      throw UsageError(fmt::format("{} would be saved over {}; give each its own PATH or PATH:NAME",
                                   output.name, other.name));
    }
  }
  if (!output.location.empty())
    throw UsageError(fmt::format("{} is saved to '{}' already", output.name, output.location));
  check_writable(location, {});
  output.location = text_of(location.path) + (location.name.empty() ? "" : ":" + location.name);
  output.is_output = output.is_result = true;
}

}  // namespace ndcl::detail
