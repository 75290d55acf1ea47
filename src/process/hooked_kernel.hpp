#pragma once

#include <string>
#include <tuple>
#include <vector>

#include "process/hooks.hpp"
#include "process/step_builder.hpp"

namespace ndcl::detail {

/// One of ndcl's kernels, built with a pass's hooks. Each work item moves `elements` elements at a
/// time, or as many as the macros LOAD_PACK and STORE_PACK say.
class HookedKernel {
 public:
  /// `path` is under kernels/, and the kernel is named like the file. The appendix follows that.
  HookedKernel(const CLapp& app, const Hooks& hooks, std::string_view path, std::size_t elements,
               const Defines& defines, std::string_view appendix = {});

  /// For a kernel whose hooks are not the usual two.
  HookedKernel(const CLapp& app, const Hooks& hooks, const fusion::HookCode& code,
               std::string_view path, std::size_t elements, const Defines& defines,
               std::string_view appendix = {});

  [[nodiscard]] std::size_t max_work_group_size() const { return kernel_.max_work_group_size(); }

  /// At least `items` work items, in groups that suit the device. A CPU gets `cpu_group`.
  [[nodiscard]] Grid grid(std::size_t items, std::size_t cpu_group = 1) const;

  /// For a kernel that writes only a part of it.
  void keep_rest_of_output() { overwrites_ = false; }

  /// A pass that launches the kernel with its input, if it loads one, its output, these arguments
  /// and the hooks'. Arrays among them are the pass's own, and go to the device now. A shared
  /// pointer is a stand-in: an operand if it is to const, and otherwise scratch.
  template <class... Own>
  PreparedPass into_pass(const Grid& grid, Own... own) && {
    PreparedPass pass{{}, std::move(source_), (keep(table_) + ... + keep(own))};
    pass.run = share([kernel = std::move(*this), grid, kept = std::tuple(std::move(own)...)](
                         const Stream& stream, const NDArray& input, NDArray& output) mutable {
      kernel.arguments_.clear();
      kernel.add_arrays(input, output);
      std::apply([&](auto&... each) { kernel.launch(stream, grid, {shown(each)...}); }, kept);
    });
    return pass;
  }

  /// The same for a kernel that takes its own arguments first.
  PreparedPass into_pass_after(const Grid& grid, std::function<std::vector<Argument>()> own) &&;

 private:
  struct HookArgument {
    std::shared_ptr<const fusion::Number> number;
    std::shared_ptr<NDArray> array{};
    bool is_written = false;
  };

  HookedKernel(const CLapp& app, const Hooks& hooks, const fusion::HookCode& code,
               const Program& program);

  static Argument shown(auto& argument) { return argument; }
  static Argument shown(std::shared_ptr<const NDArray>& operand) { return *operand; }
  static Argument shown(std::shared_ptr<NDArray>& scratch) { return overwrite(*scratch); }
  std::size_t keep(const auto& /*argument*/) const { return 0; }
  std::size_t keep(const NDArray& array) const;
  /// Each adds to `arguments_`.
  void add_arrays(const NDArray& input, NDArray& output);
  void launch(const Stream& stream, const Grid& grid, std::initializer_list<Argument> own);

  CLapp app_;
  std::string name_;
  Kernel kernel_;
  std::string source_;
  bool has_load_;
  bool has_source_;
  bool overwrites_ = true;
  cl::Buffer no_buffer_;
  NDArray table_;
  std::vector<HookArgument> hook_arguments_;
  std::vector<Argument> arguments_;
};

/// As the value of a macro.
inline std::string flag(bool value) {
  return value ? "1" : "0";
}

}  // namespace ndcl::detail
