#include "process/hooks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <limits>

#include "process/machine.hpp"
#include "runtime/signature.hpp"

namespace ndcl::detail {
namespace {

DType result_of(DType input, const std::vector<Pointwise>& functions) {
  return functions.empty() ? input : functions.back().output;
}

/// The parts of the generated source, gathered over both hooks.
struct HookText {
  std::string functions;
  std::string parameters;
  std::string arguments;

  /// Defines each function of a chain, and returns their nested call on `x`.
  std::string add(std::string_view hook, DType dtype, const std::vector<Pointwise>& chain) {
    std::string call = "x";
    for (std::size_t i = 0; i < chain.size(); ++i) {
      const std::string name = fmt::format("{}{}", hook, i);
      std::string own_parameters;
      std::string own_arguments;
      for (const Pointwise::Scalar& scalar : chain[i].scalars) {
        own_parameters += fmt::format(", {} {}", opencl_type(scalar.dtype), scalar.name);
        own_arguments += fmt::format(", {}_{}", name, scalar.name);
        parameters += fmt::format(", {} {}_{}", opencl_type(scalar.dtype), name, scalar.name);
      }
      arguments += own_arguments;
      functions +=
          fmt::format("INLINE {} {}({} x{}) {{\n  return {};\n}}\n", opencl_type(chain[i].output),
                      name, opencl_type(dtype), own_parameters, chain[i].expression);
      call = fmt::format("{}({}{})", name, call, own_arguments);
      dtype = chain[i].output;
    }
    return call;
  }
};

/// The widest vector, up to a cache line, that moves `elements` elements in whole pieces.
void define_chunk(Defines& defines, const std::string& side, DType dtype, std::size_t elements) {
  const std::size_t component = size_of(real_of(dtype));
  const std::size_t lanes =
      std::min({elements * size_of(dtype) / component, cpu_vector_bytes / component, max_lanes});
  defines.emplace(side + "_COMPONENT", opencl_type(real_of(dtype)));
  defines.emplace(side + "_LANES", std::to_string(lanes));
}

Kernel build_kernel(const CLapp& app, const Hooks& hooks, std::string_view path,
                    std::size_t elements, Defines defines) {
  defines["ELEMENTS"] = std::to_string(elements);
  define_chunk(defines, "INPUT", hooks.input().dtype, elements);
  define_chunk(defines, "OUTPUT", hooks.output().dtype, elements);
  const std::string source = fmt::format("{}#include <ndcl/{}>\n", hooks.source(), path);
  return app.compile(source, defines).kernel(std::filesystem::path(path).stem().string());
}

}  // namespace

Hooks::Hooks(const ArraySpec& input, std::vector<Pointwise> load, const ArraySpec& result,
             std::vector<Pointwise> store)
    : input_(input),
      output_{result.shape, result_of(result.dtype, store)},
      result_(result.dtype),
      load_(std::move(load)),
      store_(std::move(store)) {}

std::size_t Hooks::widest_element() const {
  return std::max(size_of(input_.dtype), size_of(output_.dtype));
}

std::string Hooks::source() const {
  HookText text;
  const std::string load = text.add("load", input_.dtype, load_);
  const std::string store = text.add("store", result_, store_);
  return fmt::format(
      "#include <ndcl/core/prelude.cl>\n"
      "typedef {} input_t;\ntypedef {} loaded_t;\ntypedef {} result_t;\ntypedef {} output_t;\n"
      "#define HOOK_PARAMETERS {}\n#define HOOK_ARGUMENTS {}\n{}"
      "INLINE loaded_t load_hook(input_t x, ulong index HOOK_PARAMETERS) {{\n  return {};\n}}\n"
      "INLINE output_t store_hook(result_t x, ulong index HOOK_PARAMETERS) {{\n  return {};\n}}\n",
      opencl_type(input_.dtype), opencl_type(result_of(input_.dtype, load_)), opencl_type(result_),
      opencl_type(output_.dtype), text.parameters, text.arguments, text.functions, load, store);
}

std::vector<Argument> Hooks::arguments() const {
  std::vector<Argument> arguments;
  for (const auto* chain : {&load_, &store_}) {
    for (const Pointwise& function : *chain) {
      for (const auto& scalar : function.scalars)
        arguments.push_back(typed_number(scalar.dtype, scalar.value));
    }
  }
  return arguments;
}

HookedKernel::HookedKernel(const CLapp& app, const Hooks& hooks, std::string_view path,
                           std::size_t elements, Defines defines)
    : kernel_(build_kernel(app, hooks, path, elements, std::move(defines))),
      hook_arguments_(hooks.arguments()) {}

void HookedKernel::launch(const Stream& stream, const Grid& grid,
                          std::initializer_list<Argument> arguments) {
  arguments_.assign(arguments);
  arguments_.insert(arguments_.end(), hook_arguments_.begin(), hook_arguments_.end());
  kernel_.launch(stream, grid, arguments_);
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
