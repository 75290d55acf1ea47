#include "sandbox/binding/interface.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

#include <bit>
#include "ndcl/core/error.hpp"
#include "ndcl/data/ndarray.hpp"
#include "runtime/runtime.hpp"
#include "runtime/source.hpp"

namespace ndcl::detail {
namespace {

using Kind = KernelParameter::Kind;

constexpr std::size_t max_fields = 4096;

/// The version of OpenCL as C's macros have it, such as 120.
int version_of(const Device& device) {
  const std::size_t dot = device.version.find('.');
  if (dot == 0 || dot >= device.version.size() - 1) return 120;
  return 100 * (device.version[dot - 1] - '0') + 10 * (device.version[dot + 1] - '0');
}

/// Published kernels seldom say which language they are in, since their host does.
std::shared_ptr<const BuiltProgram> build_in_any_language(const Device& device, UserKernel& kernel,
                                                          const UserKernel::Build& build) {
  std::string& options = kernel.call.build_options;
  const std::string source = expand_source(kernel.source.text(), kernel.call.defines);
  try {
    return build(source, options);
  } catch (const BuildError&) {
    for (const int major : {3, 2}) {
      if (version_of(device) < 100 * major || options.find("-cl-std=") != std::string::npos)
        continue;
      try {
        const std::string newer = fmt::format("{} -cl-std=CL{}.0", options, major);
        auto built = build(source, newer);
        options = newer;
        kernel.notes.push_back(fmt::format("the source is compiled as OpenCL C {}.0", major));
        return built;
      } catch (const BuildError&) {
        continue;
      }
    }
    throw;
  }
}

Defines with_compilers_macros(const Device& device, const KernelCall& call) {
  Defines defines = call.defines;
  const std::size_t at = call.build_options.find("-cl-std=CL");
  const std::string language =
      at == std::string::npos ? "1.2" : call.build_options.substr(at + 10, 3);
  defines.insert(
      {{"__OPENCL_VERSION__", std::to_string(version_of(device))},
       {"__OPENCL_C_VERSION__", fmt::format("{}{}0", language.front(), language.back())}});
  for (const int version : {100, 110, 120, 200, 300})
    defines.emplace(fmt::format("CL_VERSION_{}_{}", version / 100, version / 10 % 10),
                    std::to_string(version));
  for (const std::string& extension : device.extensions) defines.emplace(extension, "1");
  return defines;
}

std::string only_kernel(std::vector<std::string> names) {
  std::erase(names, "ndcl_novelty");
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

/// False if one is not made of numbers.
bool add_fields(const Declarations& code, const std::string& type, const std::string& prefix,
                std::vector<StructField>& fields) {
  const std::vector<Declarations::Member> members = code.members(type);
  return !members.empty() && std::ranges::all_of(members, [&](const Declarations::Member& member) {
    const std::string own = code.resolved(member.type);
    const auto number = NumberType::named(own == "bool"              ? "uchar"
                                          : own.starts_with("enum ") ? "int"
                                                                     : own);
    if (number) fields.push_back({prefix + member.name, *number, member.is_array});
    return fields.size() <= max_fields && prefix.size() <= max_fields &&
           (number ||
            (!member.is_array && add_fields(code, own, prefix + member.name + ".", fields)));
  });
}

/// A driver tells only the name of a type, so a kernel finds out the rest.
class Probe {
 public:
  explicit Probe(const Device& device) {
    const DType last = device.has_double ? DType::float64 : DType::float32;
    for (auto i = static_cast<int>(DType::int8); i <= static_cast<int>(last); ++i) {
      for (const char* lanes : {"", "2", "3", "4", "8", "16"})
        built_in_.push_back(opencl_type(static_cast<DType>(i)) + lanes);
    }
  }

  void ask_about(UserParameter& parameter) {
    const std::string type = unit_type(parameter);
    ask(fmt::format("sizeof({})", type), [&](std::size_t bytes) { parameter.unit_bytes = bytes; });
    std::string place = "0";
    for (std::size_t i = 0; i < built_in_.size(); ++i)
      place +=
          fmt::format(" + {} * __builtin_types_compatible_p({}, {})", i + 1, type, built_in_[i]);
    ask(place, [&](std::size_t number) {
      if (number > 0) parameter.number = NumberType::named(built_in_.at(number - 1));
    });
    if (!parameter.is_given_by_field) return;
    for (StructField& field : parameter.fields) {
      ask(fmt::format("__builtin_offsetof({}, {})", type, field.path),
          [&](std::size_t offset) { field.offset = offset; });
      ask(fmt::format("sizeof((({}*)0)->{})", type, field.path),
          [&](std::size_t bytes) { field.count = bytes / field.type.bytes(); });
    }
  }

  void run(const CLapp& app, const UserKernel& kernel, const UserKernel::Build& build) {
    if (takers_.empty()) return;
    const std::string source =
        fmt::format("{}\nkernel void ndcl_probe(global ulong* ndcl_facts) {{\n{}}}",
                    kernel.program->source, statements_);
    NDArray facts({takers_.size()}, DType::uint64);
    Runtime::of(app)
        ->program(build(source, kernel.call.build_options))
        .launch("ndcl_probe", 1, overwrite(facts));
    const auto answers = facts.read<std::uint64_t>();
    for (std::size_t i = 0; i < takers_.size(); ++i) takers_[i](answers[i]);
  }

 private:
  void ask(const std::string& expression, std::function<void(std::size_t)> take) {
    statements_ += fmt::format("*ndcl_facts++ = {};\n", expression);
    takers_.push_back(std::move(take));
  }

  std::vector<std::string> built_in_;
  std::string statements_;
  std::vector<std::function<void(std::size_t)>> takers_;
};

}  // namespace

std::optional<NumberType> NumberType::named(const std::string& type) {
  const bool is_half = type.starts_with("half");
  const KernelParameter parsed({"", is_half ? "float" + type.substr(4) : type});
  if (!parsed.component || parsed.kind != Kind::value) return std::nullopt;
  return NumberType{*parsed.component, type.ends_with('3') ? 3 : parsed.lanes, is_half};
}

UserKernel::UserKernel(const CLapp& app, KernelCall own, const Build& build)
    : call(std::move(own)), source(call), notes(source.notes()) {
  const Device& device = app.device();
  program = build_in_any_language(device, *this, build);
  const Program whole = Runtime::of(app)->program(program);
  const std::string name = call.name.empty() ? only_kernel(whole.kernel_names()) : call.name;
  const auto group =
      query<std::array<std::size_t, 3>>(clGetKernelWorkGroupInfo, whole.kernel(name).handle()(),
                                        device.handle(), CL_KERNEL_COMPILE_WORK_GROUP_SIZE);
  if (group[0] > 0) required_group = Shape(group);
  signature = *std::ranges::find(program->signatures, name, &Signature::name);

  Preprocessed preprocessed(source.text(), with_compilers_macros(device, call));
  const Declarations code(std::move(preprocessed.tokens));
  axes = grid_axes(code, name);
  Probe probe(device);
  parameters.reserve(signature.parameters.size());
  for (const KernelParameter& declared : signature.parameters) {
    UserParameter& parameter = parameters.emplace_back(declared.declared);
    if (parameter.is_array()) parameter.usage = usage_of(code, name, parameter.name());
    const std::string type = unit_type(parameter);
    if (parameter.kind == Kind::shape || parameter.kind == Kind::sampler ||
        parameter.kind == Kind::image || type == "void")
      continue;
    const std::string meant = code.resolved(type);
    const bool is_known = preprocessed.is_certain || meant.starts_with("half");
    parameter.number = NumberType::named(is_known ? meant : type);
    if (parameter.number) {
      parameter.unit_bytes = parameter.number->bytes();
      continue;
    }
    if (!add_fields(code, type, "", parameter.fields)) parameter.fields.clear();
    parameter.is_given_by_field =
        std::ranges::any_of(parameter.fields, [&](const StructField& field) {
          return call.arguments.contains(parameter.name() + "." + field.path);
        });
    probe.ask_about(parameter);
  }
  probe.run(app, *this, build);
}

Kernel UserKernel::instance(const CLapp& app, const BuiltProgram& built) const {
  Signature lenient = signature;
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    lenient.parameters[i].component.reset();
    if (!parameters[i].is_array()) continue;
    lenient.parameters[i].declared.is_read_only = parameters[i].is_input();
    // What is left of the type is its alignment, and a cast may need the widest.
    const auto& number = parameters[i].number;
    lenient.parameters[i].lanes =
        number && !parameters[i].usage.is_recast ? std::bit_ceil(number->lanes) : 16;
  }
  return Runtime::of(app)
      ->program(std::make_shared<BuiltProgram>(BuiltProgram{built.handle, {lenient}, ""}))
      .kernel(signature.name);
}

}  // namespace ndcl::detail
