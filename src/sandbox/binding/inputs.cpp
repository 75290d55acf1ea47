#include "sandbox/binding/inputs.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "data/host_cast.hpp"
#include "io/formats.hpp"
#include "io/location.hpp"
#include "ndcl/core/error.hpp"
#include "ndcl/core/path.hpp"
#include "process/timing.hpp"
#include "system/files.hpp"

namespace ndcl::detail {
namespace {

template <class T>
std::optional<T> attribute(const KernelCall& call, const std::string& key) {
  if (!call.arguments.contains(key)) return std::nullopt;
  try {
    return ParameterType<T>::parse(call.arguments.at(key).text, {});
  } catch (const UsageError& error) {
    throw UsageError(key + ": " + error.what());
  }
}

NDArray listed(const std::vector<Number>& numbers, DType dtype) {
  std::vector<double> values;
  values.reserve(numbers.size());
  for (const Number number : numbers) values.push_back(number.value.rounded());
  return cast_on_host({Shape{numbers.size()}, std::move(values)}, dtype);
}

}  // namespace

ArrayRequest::ArrayRequest(const KernelCall& call, const std::string& parameter, Scope& scope)
    : name(parameter),
      is_half(attribute<std::string>(call, parameter + ".dtype") == "float16"),
      seed(attribute<std::uint32_t>(call, parameter + ".seed")) {
  dtype = is_half ? DType::float32 : attribute<DType>(call, parameter + ".dtype");
  if (const std::string key = parameter + ".shape"; call.arguments.contains(key))
    shape = scope.shape(key, call.arguments.at(key).text);
}

bool is_list(const std::string& text) {
  return !text.empty() && text.find_first_not_of("0123456789+-.,e") == std::string::npos;
}

bool is_generated(const std::string& text) {
  const std::string word = text.substr(0, text.find(':'));
  return word == "random" || word == "zeros";
}

bool is_raw_file(const KernelValue& value) {
  return !value.data && !is_generated(value.text) && !is_list(value.text) &&
         is_headerless(parse_location(value.text).path);
}

void Inputs::start_call() {
  kept_ = std::exchange(used_, {});
}

SharedData Inputs::fetch(const KernelValue& value, const ArrayRequest& request,
                         const std::optional<Shape>& like_shape, DType like_dtype, Scope& scope) {
  if (value.data) return value.data;
  const std::string& text = value.text;
  if (is_generated(text)) {
    const std::size_t colon = text.find(':');
    std::optional<Shape> shape = request.shape ? request.shape : like_shape;
    if (colon != std::string::npos) shape = scope.shape(request.name, text.substr(colon + 1));
    if (!shape)
      throw UsageError(fmt::format("{0}={1} needs lengths: {1}:64,64", request.name, text));
    const ArraySpec spec{*shape, like_dtype};
    const std::uint32_t seed = request.seed.value_or(0);
    return derive({}, fmt::format("{} {} {}", text, to_string(spec), seed), [&] {
      return XData(text.starts_with("zeros") ? NDArray(spec) : benchmark_array(spec, seed));
    });
  }
  if (is_list(text))
    return std::make_shared<XData>(
        listed(scope.numbers(request.name, text, like_dtype), like_dtype));
  if (!is_raw_file(value)) return file(text);
  check_readable(path_of(text));
  if (!request.shape || !request.dtype || request.is_half)
    throw UsageError(fmt::format("a raw file needs {0}.shape= and {0}.dtype=, other than float16",
                                 request.name));
  return file(text, {RawLayout{*request.shape, *request.dtype}});
}

std::optional<Shape> Inputs::shape_of(const KernelValue& value, const ArrayRequest& request,
                                      Scope& scope) {
  if (request.shape) return request.shape;
  std::error_code absent;
  if (!value.data && !is_generated(value.text) && !exists(parse_location(value.text).path, absent))
    return std::nullopt;
  return fetch(value, request, {}, DType::uint8, scope)->array().shape();
}

SharedData Inputs::file(const std::string& location, const LoadOptions& options) {
  const system::FileVersion version = system::version_of(parse_location(location).path);
  const std::string layout =
      options.raw ? to_string(ArraySpec{options.raw->shape, options.raw->dtype}) : "";
  return derive({}, fmt::format("{} {} {}", location, fmt::join(version, " "), layout),
                [&] { return load(location, options); });
}

SharedData Inputs::convert(const SharedData& data, const ArraySpec& spec) {
  if (data->array().spec() == spec) return data;
  return derive(data, to_string(spec), [&] {
    NDArray array = cast_on_host(data->array(), spec.dtype);
    const bool keeps_shape = array.shape() == spec.shape;
    array.reshape(spec.shape);
    return XData(std::move(array), keeps_shape ? data->geometry() : Geometry{}, data->name());
  });
}

SharedData Inputs::derive(const SharedData& origin, const std::string& key,
                          const std::function<XData()>& make) {
  const Key full{origin, key};
  if (!used_.contains(full))
    used_.emplace(full, kept_.contains(full) ? kept_.at(full) : std::make_shared<XData>(make()));
  return used_.at(full);
}

}  // namespace ndcl::detail
