#include "process/hooked_kernel.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "core/arithmetic.hpp"
#include "process/machine.hpp"
#include "runtime/signature.hpp"

namespace ndcl::detail {
namespace {

/// The widest vector, up to a cache line, that moves `elements` elements in whole pieces.
void define_chunk(Defines& defines, const std::string& side, DType dtype, std::size_t elements,
                  bool on_cpu) {
  // A GPU's compiler splits vectors of many narrow integers.
  const bool has_words = !on_cpu && size_of(dtype) < 4 && elements * size_of(dtype) > 8;
  const DType component = has_words ? DType::uint32 : real_of(dtype);
  const std::size_t lanes = std::min({elements * size_of(dtype), cpu_vector_bytes,
                                      std::max(elements, max_lanes) * size_of(component)}) /
                            size_of(component);
  defines.emplace(side + "_COMPONENT", opencl_type(component));
  defines.emplace(side + "_LANES", std::to_string(lanes));
}

Program build(const CLapp& app, const Hooks& hooks, std::string_view path, std::size_t elements,
              Defines defines, std::string_view appendix) {
  defines.insert({{"ELEMENTS", std::to_string(elements)},
                  {"IS_CPU", flag(is_cpu(app))},
                  {"KERNEL_NAME", std::filesystem::path(path).stem().string()}});
  define_chunk(defines, "INPUT", hooks.input().dtype, elements, is_cpu(app));
  define_chunk(defines, "OUTPUT", hooks.output().dtype, elements, is_cpu(app));
  return app.compile(fmt::format("{}#include <ndcl/{}>\n{}", hooks.source(), path, appendix),
                     defines);
}

}  // namespace

HookedKernel::HookedKernel(const CLapp& app, const Hooks& hooks, std::string_view path,
                           std::size_t elements, Defines defines, std::string_view appendix)
    : HookedKernel(app, hooks, build(app, hooks, path, elements, std::move(defines), appendix)) {}

HookedKernel::HookedKernel(const CLapp& app, const Hooks& hooks, const Program& program)
    : app_(app),
      name_(program.kernel_names().at(0)),
      kernel_(program.kernel(name_)),
      source_(program.source()),
      hook_arrays_(hooks.arrays()),
      hook_arguments_(hooks.arguments()) {}

Grid HookedKernel::grid(std::size_t items, std::size_t cpu_group) const {
  return in_groups(items, is_cpu(app_) ? cpu_group : tuned(app_, "gpu.group/" + name_, 128),
                   kernel_);
}

std::size_t HookedKernel::keep(const NDArray& array) const {
  array.upload(app_);
  return array.bytes();
}

void HookedKernel::launch(const Stream& stream, const Grid& grid,
                          std::initializer_list<Argument> own) {
  arguments_.assign(own);
  arguments_.insert(arguments_.end(), hook_arguments_.begin(), hook_arguments_.end());
  kernel_.launch(stream, grid, arguments_);
}

}  // namespace ndcl::detail
