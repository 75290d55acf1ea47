#include "process/hooks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "runtime/signature.hpp"

namespace ndcl::detail {
namespace {

/// A kernel repeats its hooks for each lane of a vector, and in several places.
constexpr std::size_t max_inlined_bytes = 512;

/// Elements that no vector's lanes straddle, if it starts at a multiple of its length.
constexpr std::size_t grain = 16;

DType result_of(DType input, const std::vector<Pointwise>& functions) {
  return functions.empty() ? input : functions.back().output;
}

/// An element from memory, where a user's kernel or buffer may have any byte for true.
std::string as_read(const std::string& element, DType dtype) {
  return dtype == DType::boolean ? fmt::format("(uchar)({} != 0)", element) : element;
}

/// Neighbouring axes along which a broadcast array varies with the data.
struct Run {
  std::size_t stride;
  std::size_t length;
  std::size_t own_stride;
};

std::vector<Run> runs_of(const Shape& own, const Shape& data) {
  std::vector<Run> runs;
  for (std::size_t axis = 0; axis < own.rank(); ++axis) {
    if (own[axis] == 1) continue;
    if (runs.empty() || runs.back().stride * runs.back().length != data.stride(axis)) {
      runs.push_back({data.stride(axis), 1, own.stride(axis)});
    }
    runs.back().length *= own[axis];
  }
  return runs;
}

}  // namespace

Hooks::Hooks(const ArraySpec& input, const std::vector<Pointwise>& load, const ArraySpec& result,
             const std::vector<Pointwise>& store)
    : input_(input), output_{result.shape, result_of(result.dtype, store)} {
  const DType loaded = result_of(input.dtype, load);
  widest_element_ = std::max(
      {size_of(input.dtype), size_of(loaded), size_of(result.dtype), size_of(output_.dtype)});
  source_ = "#include <ndcl/core/complex_functions.cl>\n";
  const std::string load_call = add_chain("load", input, load, as_read("x", input.dtype));
  const std::string store_call = add_chain("store", result, store, "x");
  source_ += fmt::format(
      "typedef {} input_t;\ntypedef {} loaded_t;\ntypedef {} result_t;\ntypedef {} output_t;\n"
      "#define HOOK_PARAMETERS {}\n#define HOOK_ARGUMENTS {}\n"
      "INLINE loaded_t load_hook(input_t x, ulong index HOOK_PARAMETERS) {{\n  return {};\n}}\n"
      "INLINE output_t store_hook(result_t x, ulong index HOOK_PARAMETERS) {{\n  return {};\n}}\n",
      opencl_type(input.dtype), opencl_type(loaded), opencl_type(result.dtype),
      opencl_type(output_.dtype), parameter_list_, argument_list_, load_call, store_call);
}

/// Defines each function of a chain, and returns their nested call on the given one.
std::string Hooks::add_chain(std::string_view hook, ArraySpec spec,
                             const std::vector<Pointwise>& chain, std::string call) {
  for (std::size_t i = 0; i < chain.size(); ++i) {
    const std::string name = fmt::format("{}{}", hook, i);
    std::string parameters = opencl_type(chain[i].input.value_or(spec.dtype)) + " x";
    for (const auto& [scalar, dtype, value] : chain[i].scalars) {
      parameters += fmt::format(", {} {}", opencl_type(dtype), scalar);
      call +=
          fmt::format(", {}", add_parameter(opencl_type(dtype), fmt::format("{}_{}", name, scalar),
                                            typed_number(dtype, value)));
    }
    for (const auto& [array, values] : chain[i].arrays) {
      parameters += fmt::format(", {} {}", opencl_type(values->dtype()), array);
      call += fmt::format(", {}",
                          as_read(add_array(fmt::format("{}_{}", name, array), values, spec.shape),
                                  values->dtype()));
    }
    spec.dtype = chain[i].output;
    source_ += fmt::format("{} {} {}({}) {{\n  return {};\n}}\n",
                           chain[i].expression.size() > max_inlined_bytes ? "OUTLINED" : "INLINE",
                           opencl_type(spec.dtype), name, parameters, chain[i].expression);
    call = fmt::format("{}({})", name, call);
  }
  return call;
}

/// Returns the array's element for the data's `index`.
std::string Hooks::add_array(const std::string& name, const std::shared_ptr<const NDArray>& array,
                             const Shape& shape) {
  // Declared as vectors, an array is known to be aligned for them.
  const std::string type = opencl_type(array->dtype());
  const bool has_vectors =
      !is_complex(array->dtype()) && array->count() % grain == 0 && array->count() > 0;
  add_parameter(fmt::format("global const {}{}* restrict", type, has_vectors ? "4" : ""), name,
                *arrays_.emplace_back(array));
  const std::string elements = fmt::format("((global const {}*){})", type, name);
  // Dividing is several times faster in 32 bits.
  const DType whole = shape.count() <= UINT32_MAX ? DType::uint32 : DType::uint64;
  // Arrays of one shape share their numbers, so that the compiler finds their place once.
  std::vector<std::string>& known = numbers_[to_string(array->shape()) + " in " + to_string(shape)];
  std::size_t used = 0;
  const auto number = [&](std::size_t value) {
    if (used == known.size()) {
      known.push_back(add_parameter(opencl_type(whole),
                                    fmt::format("{}{}", name, arguments_.size()),
                                    typed_number(whole, static_cast<double>(value))));
    }
    return known[used++];
  };
  if (array->count() == shape.count()) return elements + "[index]";
  std::string place = "0";
  for (const Run& run : runs_of(array->shape(), shape)) {
    const std::size_t period = run.stride * run.length;
    if (period < shape.count()) period_ = std::max(period_, period);
    // In whole grains, the compiler sees that a vector's lanes share their divisions.
    const bool has_grains = (run.stride > 1 ? run.stride : run.length) % grain == 0;
    const std::size_t unit = has_grains ? grain : 1;
    std::string digit = fmt::format("({})index / {}", opencl_type(whole), unit);
    if (run.stride > 1) digit += " / " + number(run.stride / unit);
    if (period < shape.count()) digit += " % " + number(run.length / (run.stride > 1 ? 1 : unit));
    if (run.stride == 1 && has_grains)
      digit = fmt::format("(ulong)({0}) * {1} + index % {1}", digit, grain);
    place += " + " + digit;
    if (run.own_stride > 1) place += " * " + number(run.own_stride);
  }
  return fmt::format("{}[{}]", elements, place);
}

std::string Hooks::add_parameter(const std::string& type, const std::string& name,
                                 const Argument& argument) {
  parameter_list_ += fmt::format(", {} {}", type, name);
  argument_list_ += fmt::format(", {}", name);
  arguments_.push_back(argument);
  return name;
}

std::size_t argument_count(const Pointwise& function, const Shape& shape) {
  std::size_t count = function.scalars.size();
  for (const auto& array : function.arrays)
    count += 1 + 3 * runs_of(array.values->shape(), shape).size();
  return count;
}

Argument typed_number(DType dtype, double value) {
  return dispatch(real_of(dtype), [value]<class T>(T /*unused*/) -> Argument {
    if constexpr (std::is_integral_v<T>) {
      using Whole = std::conditional_t<std::is_same_v<T, bool>, std::uint8_t, T>;
      constexpr Whole lowest = std::numeric_limits<T>::lowest();
      constexpr Whole highest = std::numeric_limits<T>::max();
      const double rounded = std::isnan(value) ? 0 : std::nearbyint(value);
      if (rounded <= static_cast<double>(lowest)) return lowest;
      return rounded >= static_cast<double>(highest) ? highest : static_cast<Whole>(rounded);
    } else if constexpr (std::is_same_v<T, float>) {
      return static_cast<float>(value);
    } else {
      return value;
    }
  });
}

}  // namespace ndcl::detail
