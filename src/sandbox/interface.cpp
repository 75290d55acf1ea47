#include "sandbox/interface.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include "ndcl/core/error.hpp"
#include "ndcl/data/ndarray.hpp"
#include "runtime/runtime.hpp"

namespace ndcl::detail {
namespace {

using Kind = KernelParameter::Kind;

std::string only_kernel(const Program& program) {
  const std::vector<std::string> names = program.kernel_names();
  if (names.empty()) throw UsageError("the file has no function that is declared 'kernel'");
  if (names.size() > 1) {
    throw UsageError(
        fmt::format("the file has the kernels {}; choose one by its name", fmt::join(names, ", ")));
  }
  return names.front();
}

std::string unit_type(const KernelParameter& parameter) {
  const std::string& type = parameter.declared.type_name;
  return type.substr(0, type.find_last_not_of("* ") + 1);
}

std::vector<std::string> built_in_types(const Device& device) {
  std::vector<std::string> types;
  const DType last = device.has_double ? DType::float64 : DType::float32;
  for (auto i = static_cast<int>(DType::int8); i <= static_cast<int>(last); ++i) {
    for (const char* lanes : {"", "2", "3", "4", "8", "16"})
      types.push_back(opencl_type(static_cast<DType>(i)) + lanes);
  }
  return types;
}

/// A driver tells only the name of a typedef, so a kernel finds out the rest: for each type its
/// size, and its place among the built-in ones, from 1.
NDArray probe(const CLapp& app, const Program& program, const std::vector<std::string>& types) {
  const std::vector<std::string> known = built_in_types(app.device());
  std::string source = program.source() + "\nkernel void ndcl_probe(global ulong* ndcl_facts) {\n";
  for (const std::string& type : types) {
    source += fmt::format("*ndcl_facts++ = sizeof({});\n*ndcl_facts++ = 0", type);
    for (std::size_t i = 0; i < known.size(); ++i)
      source += fmt::format(" + {} * __builtin_types_compatible_p({}, {})", i + 1, type, known[i]);
    source += ";\n";
  }
  NDArray facts({2, types.size()}, DType::uint64);
  app.compile(source + "}").launch("ndcl_probe", 1, overwrite(facts));
  return facts;
}

}  // namespace

KernelInterface::KernelInterface(const CLapp& app, const Program& program,
                                 const std::string& name) {
  const std::string chosen = name.empty() ? only_kernel(program) : name;
  const Kernel kernel = program.kernel(chosen);
  signature = *std::ranges::find(Runtime::of(app)->programs.get(program.source())->signatures,
                                 chosen, &Signature::name);
  const auto group =
      query<std::array<std::size_t, 3>>(clGetKernelWorkGroupInfo, kernel.handle()(),
                                        app.device().handle(), CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
  if (group[0] > 0) required_group = Shape(group);

  std::vector<std::size_t> hidden;
  std::vector<std::string> hidden_types;
  for (const KernelParameter& parameter : signature.parameters) {
    const std::string type = unit_type(parameter);
    const bool has_type = parameter.kind == Kind::value || parameter.kind == Kind::buffer ||
                          parameter.kind == Kind::local;
    if (has_type && !parameter.component && type != "void" && type != "half") {
      hidden.push_back(unit_bytes.size());
      hidden_types.push_back(type);
    }
    unit_bytes.push_back(parameter.component ? size_of(*parameter.component) * parameter.lanes
                         : type == "half"    ? 2
                                             : 1);
  }
  if (hidden.empty()) return;

  const NDArray probed = probe(app, program, hidden_types);
  const auto facts = probed.read<std::uint64_t>();
  for (std::size_t i = 0; i < hidden.size(); ++i) {
    unit_bytes[hidden[i]] = facts(0, i);
    if (facts(1, i) == 0) continue;
    const KernelParameter built_in({"", built_in_types(app.device()).at(facts(1, i) - 1)});
    signature.parameters[hidden[i]].component = built_in.component;
    signature.parameters[hidden[i]].lanes = built_in.lanes;
  }
}

}  // namespace ndcl::detail
