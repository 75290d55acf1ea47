#pragma once

#include <memory>
#include <string>

#include "ndcl/core/handle.hpp"
#include "ndcl/io/files.hpp"
#include "ndcl/io/location.hpp"

namespace ndcl::detail {
struct ReaderState;
}  // namespace ndcl::detail

#pragma GCC visibility push(default)
namespace ndcl {

/// An array whose header has been read. Its values follow when they are needed, in slabs if the
/// format allows. Copies share the open file.
class ArrayReader {
 public:
  /// Throws as `load` does.
  explicit ArrayReader(const std::string& location, const LoadOptions& options = {});

  /// For an array that is in memory already.
  explicit ArrayReader(XData data);

  /// It names the variable even if the given one did not. For an array in memory the path is empty.
  [[nodiscard]] const Location& location() const&;
  [[nodiscard]] Location location() const&& { return location(); }
  [[nodiscard]] const ArrayInfo& info() const&;
  [[nodiscard]] ArrayInfo info() const&& { return info(); }

  /// One that is in memory comes as a view that can only be read.
  [[nodiscard]] XData load() const;

 private:
  friend struct detail::ReaderState;
  detail::Shared<detail::ReaderState> state_;
};

}  // namespace ndcl
#pragma GCC visibility pop
