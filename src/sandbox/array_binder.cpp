#include "sandbox/array_binder.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/location.hpp"
#include "ndcl/core/error.hpp"
#include "ndcl/core/path.hpp"
#include "sandbox/kernel_code.hpp"

namespace ndcl::detail {
namespace {

using Kind = KernelParameter::Kind;

bool is_array(const KernelParameter& parameter) {
  return parameter.kind == Kind::buffer || parameter.kind == Kind::image;
}

DType complex_of(DType real) {
  return real == DType::float32 ? DType::complex64 : DType::complex128;
}

bool is_same_file(const std::filesystem::path& a, const std::filesystem::path& b) {
  std::error_code ignored;
  return weakly_canonical(absolute(a), ignored) == weakly_canonical(absolute(b), ignored);
}

}  // namespace

void ArrayBinder::bind_all(const std::optional<ArraySpec>& piped) {
  const std::vector<KernelParameter>& parameters = interface_.signature.parameters;
  const std::size_t piped_index = piped ? piped_parameter() : parameters.size();
  if (piped) add_input(piped_index, piped);

  // Inputs come first, then arrays that are changed in place, and then those without values.
  const auto turn_of = [&](const KernelParameter& parameter) {
    return parameter.declared.is_read_only ? 0 : initial_value(parameter) != nullptr ? 1 : 2;
  };
  for (const int turn : {0, 1, 2}) {
    for (std::size_t index = 0; index < parameters.size(); ++index) {
      if (is_array(parameters[index]) && index != piped_index && turn_of(parameters[index]) == turn)
        turn == 2 ? add_output(index) : add_input(index, {});
    }
  }
  for (BoundArray& array : bound_.arrays) {
    if (array.is_output) set_location(array);
  }
}

const KernelValue* ArrayBinder::initial_value(const KernelParameter& parameter) const {
  const auto end = call_.arguments.end();
  const auto from = call_.arguments.find(parameter.declared.name + ".from");
  if (from != end) return &from->second;
  const auto own = call_.arguments.find(parameter.declared.name);
  if (own == end) return nullptr;
  const bool is_values = own->second.data || is_generated(own->second.text);
  return parameter.declared.is_read_only || is_values ? &own->second : nullptr;
}

std::size_t ArrayBinder::piped_parameter() const {
  const std::vector<KernelParameter>& parameters = interface_.signature.parameters;
  for (const bool is_read_only : {true, false}) {
    const auto found = std::ranges::find_if(parameters, [&](const KernelParameter& parameter) {
      return is_array(parameter) && parameter.declared.is_read_only == is_read_only &&
             initial_value(parameter) == nullptr;
    });
    if (found != parameters.end()) return static_cast<std::size_t>(found - parameters.begin());
  }
  throw UsageError("a step needs an array without a value, to take the pipeline's");
}

/// `asked` is NAME.dtype, and `given` the type of the values or else of the first input.
DType ArrayBinder::element_type(const KernelParameter& parameter, std::optional<DType> asked,
                                std::optional<DType> given) const {
  const std::string& name = parameter.declared.name;
  const bool is_given_complex = given && is_complex(*given);
  if (parameter.kind == Kind::image) {
    const DType read_as = image_type(source_.text(), interface_.signature.name, name);
    return asked.value_or(read_as == DType::float32 && is_given_complex ? DType::complex64
                                                                        : read_as);
  }
  if (!parameter.component) return asked.value_or(given.value_or(DType::uint8));

  const DType component = *parameter.component;
  if (asked) {
    if (real_of(*asked) == component || (asked == DType::boolean && component == DType::uint8))
      return *asked;
    throw UsageError(fmt::format("{} points to {} values, so {}.dtype cannot be {}", name,
                                 name_of(component), name, name_of(*asked)));
  }
  const bool is_pair = parameter.lanes == 2 || (parameter.lanes > 2 && is_given_complex);
  return is_pair && !is_integer(component) ? complex_of(component) : component;
}

void ArrayBinder::add_input(std::size_t index, const std::optional<ArraySpec>& piped) {
  const KernelParameter& parameter = interface_.signature.parameters[index];
  const std::string& name = parameter.declared.name;
  ArrayRequest request(call_, name, scope_);
  request.seed = request.seed.value_or(index);

  SharedData data;
  if (!piped) {
    const KernelValue& value = *initial_value(parameter);
    const bool is_raw = is_raw_file(value);
    const auto like =
        bound_.arrays.empty() ? std::nullopt : std::optional(bound_.arrays[0].spec.shape);
    data =
        inputs_.fetch(value, request, like,
                      element_type(parameter, is_raw ? std::nullopt : request.dtype, {}), scope_);
    if (is_raw) request.dtype.reset();
  }
  const ArraySpec given = piped ? *piped : data->array().spec();
  const ArraySpec spec{request.shape.value_or(given.shape),
                       element_type(parameter, request.dtype, given.dtype)};
  if (is_complex(given.dtype) && !is_complex(spec.dtype)) {
    throw UsageError(fmt::format(
        "{} is given {} values; declare it float2* or double2*, or take their abs or real first",
        name, name_of(given.dtype)));
  }
  if (spec.shape.count() != given.shape.count() || (piped && spec.shape != given.shape)) {
    throw UsageError(fmt::format("{} is {}, and cannot be given the shape {}", name,
                                 to_string(given.shape), to_string(spec.shape)));
  }
  if (spec.dtype != given.dtype) {
    bound_.notes.push_back(fmt::format("{} is converted from {} to {}", name, name_of(given.dtype),
                                       name_of(spec.dtype)));
  }
  BoundArray& array = add(index, spec);
  array.is_piped = piped.has_value();
  if (data) array.initial = inputs_.convert(data, spec);
}

void ArrayBinder::add_output(std::size_t index) {
  const KernelParameter& parameter = interface_.signature.parameters[index];
  const ArrayRequest request(call_, parameter.declared.name, scope_);
  const auto first = bound_.arrays.empty() ? std::nullopt : std::optional(bound_.arrays[0].spec);
  if (!request.shape && !first) {
    throw UsageError(fmt::format(
        "{0} is not const, so it is an output, and there is no input to take its shape from. Give "
        "{0}.shape=, or {0}.from= to change an array in place, or declare it const",
        request.name));
  }
  add(index,
      {request.shape ? *request.shape : first->shape,
       element_type(parameter, request.dtype, first ? std::optional(first->dtype) : std::nullopt)});
}

BoundArray& ArrayBinder::add(std::size_t index, const ArraySpec& spec) {
  const KernelParameter& parameter = interface_.signature.parameters[index];
  const bool is_image = parameter.kind == Kind::image;
  if (!is_image && !parameter.component) {
    bound_.notes.push_back(fmt::format("{} is {}, and points to the bytes of a {} array",
                                       parameter.declared.name, parameter.declared.type_name,
                                       to_string(spec)));
  }
  bound_.values[index] = ArrayIndex{bound_.arrays.size()};
  return bound_.arrays.emplace_back(
      BoundArray{.name = parameter.declared.name,
                 .spec = spec,
                 .unit_bytes = is_image ? size_of(spec.dtype) : interface_.unit_bytes[index],
                 .is_image = is_image,
                 .is_output = !parameter.declared.is_read_only});
}

void ArrayBinder::set_location(BoundArray& output) const {
  const auto given = call_.arguments.find(output.name);
  if (given == call_.arguments.end() || given->second.data || is_generated(given->second.text))
    return;
  Location location = parse_location(given->second.text);
  for (const BoundArray& other : bound_.arrays) {
    // Writing back to an input's file replaces that variable and keeps the others.
    const std::string key =
        other.name + (call_.arguments.contains(other.name + ".from") ? ".from" : "");
    if (other.initial && location.name.empty() &&
        is_same_file(parse_location(call_.arguments.at(key).text).path, location.path)) {
      location.name = other.initial->name();
    }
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
  check_writable(location, {});
  output.location = text_of(location.path) + (location.name.empty() ? "" : ":" + location.name);
}

}  // namespace ndcl::detail
