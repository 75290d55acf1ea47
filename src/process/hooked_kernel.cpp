#include "process/hooked_kernel.hpp"

#include <fmt/format.h>

#include <filesystem>

#include "ndcl/core/error.hpp"
#include "ndcl/core/path.hpp"
#include "process/machine.hpp"
#include "runtime/pocl_cache.hpp"

namespace ndcl::detail {
namespace {

/// PoCL 5 and 6 leave LLVM's turned off.
bool lacks_vectorizers(const Device& device) {
  return pocl::drives(device.platform) &&
         (device.driver.starts_with("5.") || device.driver.starts_with("6."));
}

fusion::Packing packing_for(const CLapp& app, const Hooks& hooks, std::size_t elements,
                            const Defines& defines) {
  const auto length = [&](const char* macro) {
    return defines.contains(macro) ? std::stoul(defines.at(macro)) : elements;
  };
  return {length("LOAD_PACK"),   length("STORE_PACK"),
          is_cpu(app),           !is_cpu(app) || !hooks.has_load(),
          length("MIDDLE_PACK"), is_cpu(app) && lacks_vectorizers(app.device())};
}

Program build(const CLapp& app, const std::string& hooks, std::string_view path,
              std::size_t elements, Defines defines, std::string_view appendix) {
  defines.insert({{"ELEMENTS", std::to_string(elements)},
                  {"IS_CPU", flag(is_cpu(app))},
                  {"KERNEL_NAME", text_of(path_of(path).stem())}});
  return app.compile(fmt::format("{}#include <ndcl/{}>\n{}", hooks, path, appendix), defines);
}

std::string only_kernel_of(const Program& program) {
  const std::vector<std::string> names = program.kernel_names();
  if (names.size() == 1) return names.front();
  throw UsageError(
      fmt::format("the source of a fused kernel has one kernel, not {}", names.size()));
}

NDArray index_table(const fusion::HookCode& code) {
  const Shape shape{code.table.size()};
  if (code.table_type == DType::uint64) return {shape, code.table};
  return {shape, std::vector<std::uint32_t>(code.table.begin(), code.table.end())};
}

}  // namespace

HookedKernel::HookedKernel(const CLapp& app, const Hooks& hooks, std::string_view path,
                           std::size_t elements, const Defines& defines, std::string_view appendix)
    : HookedKernel(app, hooks, hooks.code(packing_for(app, hooks, elements, defines)), path,
                   elements, defines, appendix) {}

HookedKernel::HookedKernel(const CLapp& app, const Hooks& hooks, const fusion::HookCode& code,
                           std::string_view path, std::size_t elements, const Defines& defines,
                           std::string_view appendix)
    : HookedKernel(app, hooks, code, build(app, code.source, path, elements, defines, appendix)) {}

HookedKernel::HookedKernel(const CLapp& app, const Hooks& hooks, const fusion::HookCode& code,
                           const Program& program)
    : app_(app),
      name_(only_kernel_of(program)),
      kernel_(program.kernel(name_)),
      source_(program.source()),
      has_load_(hooks.has_load()),
      has_source_(hooks.has_source()),
      table_(index_table(code)) {
  using Kind = fusion::HookCode::Parameter::Kind;
  for (const auto& [term, kind] : code.parameters) {
    hook_arguments_.push_back(
        kind == Kind::number
            ? HookArgument{hooks.slots().numbers.at(term)}
            : HookArgument{{}, hooks.slots().arrays.at(term), kind == Kind::written});
  }
}

Grid HookedKernel::grid(std::size_t items, std::size_t cpu_group) const {
  return in_groups(items, is_cpu(app_) ? cpu_group : tuned(app_, "gpu.group/" + name_, 128),
                   kernel_);
}

std::size_t HookedKernel::keep(const NDArray& array) const {
  array.upload(app_);
  return array.bytes();
}

PreparedPass HookedKernel::into_pass_after(const Grid& grid,
                                           std::function<std::vector<Argument>()> own) && {
  PreparedPass pass{{}, std::move(source_), keep(table_)};
  pass.run = share([kernel = std::move(*this), grid, own = std::move(own)](
                       const Stream& stream, const NDArray& input, NDArray& output) mutable {
    kernel.arguments_ = own();
    kernel.add_arrays(input, output);
    kernel.launch(stream, grid, {});
  });
  return pass;
}

void HookedKernel::add_arrays(const NDArray& input, NDArray& output) {
  if (has_load_) arguments_.push_back(has_source_ ? Argument(input) : Argument(no_buffer_));
  arguments_.push_back(overwrites_ ? overwrite(output) : Argument(output));
}

void HookedKernel::launch(const Stream& stream, const Grid& grid,
                          std::initializer_list<Argument> own) {
  arguments_.insert(arguments_.end(), own);
  for (const auto& [number, array, is_written] : hook_arguments_) {
    arguments_.push_back(number       ? as_argument(*number)
                         : is_written ? overwrite(*array)
                                      : std::as_const(*array));
  }
  if (table_.count() > 0) arguments_.push_back(std::as_const(table_));
  kernel_.launch(stream, grid, arguments_);
}

}  // namespace ndcl::detail
