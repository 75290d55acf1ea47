#pragma once

#include <initializer_list>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ndcl/core/handle.hpp"
#include "ndcl/core/shape.hpp"
#include "ndcl/runtime/argument.hpp"
#include "ndcl/runtime/stream.hpp"

namespace ndcl::detail {
struct BuiltProgram;
class Runtime;
struct Signature;
}  // namespace ndcl::detail

#pragma GCC visibility push(default)
namespace ndcl {

/// The work items of a launch, on up to three axes: a number, a Shape, or two Shapes for the global
/// and the local size.
struct Grid {
  template <std::integral Count>
  Grid(Count items) : global(items) {}
  Grid(const Shape& global) : global(global) {}
  Grid(const Shape& global, const Shape& local) : global(global), local(local) {}
  /// `{64, 8}` could mean `Shape{64, 8}` or `{Shape{64}, Shape{8}}`; write the one you mean.
  template <std::integral First, std::integral Second>
  Grid(First, Second) = delete;

  Shape global;
  /// The size of a work group; the driver's choice if unset.
  std::optional<Shape> local;
  /// If not 0, axis 0 goes to the device in parts of so many items, between which a display can
  /// draw. Each has a global offset, which counts in `get_global_id` but not in `get_group_id`.
  std::size_t at_once = 0;
};

/// One kernel of a Program, for one thread at a time.
class Kernel {
 public:
  Kernel(Kernel&&) noexcept = default;
  Kernel& operator=(Kernel&&) noexcept = default;

  /// Checks the arguments against the kernel's signature, brings arrays to the device and issues
  /// the kernel without waiting for it. Arrays are read through const pointers and read-only
  /// images, and otherwise updated; see `overwrite`. Throws UsageError for an unfit argument.
  void launch(const Stream& stream, const Grid& grid, std::span<const Argument> arguments);

  template <std::convertible_to<Argument>... Arguments>
  void launch(const Stream& stream, const Grid& grid, Arguments&&... arguments) {
    const std::initializer_list<Argument> list{std::forward<Arguments>(arguments)...};
    launch(stream, grid, std::span(list.begin(), list.size()));
  }

  /// The largest work group that this kernel can have on its device.
  [[nodiscard]] std::size_t max_work_group_size() const { return max_work_group_size_; }

  [[nodiscard]] const cl::Kernel& handle() const { return handle_; }

 private:
  friend class Program;
  Kernel(const Stream& stream, const cl::Program& program,
         std::shared_ptr<const detail::Signature> signature);

  cl::Kernel handle_;
  detail::Shared<const detail::Signature> signature_;
  cl_context context_;
  std::size_t max_work_group_size_;
};

/// A shared handle to built OpenCL C, from `CLapp::load` or `compile`. Threads may share it.
class Program {
 public:
  [[nodiscard]] std::vector<std::string> kernel_names() const;

  /// A new instance of a kernel. Throws UsageError for an unknown name.
  [[nodiscard]] Kernel kernel(std::string_view name) const;

  /// Launches a kernel once on the CLapp's own stream, as `Kernel::launch` does.
  template <std::convertible_to<Argument>... Arguments>
  void launch(std::string_view name, const Grid& grid, Arguments&&... arguments) const {
    kernel(name).launch(stream_, grid, std::forward<Arguments>(arguments)...);
  }

  /// The source as it was compiled, with macros and includes written in.
  [[nodiscard]] const std::string& source() const&;
  [[nodiscard]] std::string source() const&& { return source(); }

 private:
  friend class CLapp;
  friend class detail::Runtime;
  Program(Stream stream, std::shared_ptr<const detail::BuiltProgram> built)
      : stream_(std::move(stream)), built_(std::move(built)) {}

  Stream stream_;
  detail::Shared<const detail::BuiltProgram> built_;
};

}  // namespace ndcl
#pragma GCC visibility pop
