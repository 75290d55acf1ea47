#include <fmt/format.h>

#include <algorithm>

#include "io/mat.hpp"
#include "io/mat_tree.hpp"
#include "io/variable_choice.hpp"

namespace ndcl {
namespace {

using Version = MatContainer::Version;

/// zlib packs at most this many bytes into one, and an element is stored in at least one byte.
constexpr std::size_t best_compression = 1032;

bool read_array(const MatNode& node, NDArray& array) {
  if (array.count() == 0) return true;
  const auto bytes = array.overwrite<std::byte>();
  if (!node.read({bytes.data(), bytes.size()})) return false;
  if (array.dtype() == DType::boolean) {
    for (std::byte& flag : bytes) flag = std::min(flag, std::byte{1});
  }
  return true;
}

}  // namespace

FileInfo inspect_mat(const std::filesystem::path& path) {
  MatioScope scope;
  const MatTree tree(path, scope);
  return {std::string(tree.container().format()), tree.list()};
}

XData load_mat(const Location& location) {
  const auto& path = location.path;
  MatioScope scope;
  const MatTree tree(path, scope);
  if (location.name.empty() && tree.is_partial()) {
    refuse_variable(path, "part of it is damaged or of a kind that ndcl cannot read", tree.list());
  }
  const std::string name =
      location.name.empty() ? default_variable(path, tree.list()) : location.name;
  const MatNode* const variable = tree.find(name);
  if (variable == nullptr)
    refuse_variable(path, fmt::format("it has no variable '{}'", name), tree.list());
  const VariableInfo& info = variable->info;
  if (!info.dtype) {
    refuse_variable(path, fmt::format("'{}' is not a numeric array ({})", name, info.kind),
                    tree.list());
  }

  const auto refuse = [&](const std::string& detail) {
    refuse_read(path,
                fmt::format("the values of '{}' are truncated or damaged{}; copy or save it again",
                            name, detail.empty() ? "" : " (" + detail + ")"));
  };
  const MatContainer& container = tree.container();
  if (container.version == Version::v5 &&
      info.shape.count() / best_compression > container.file_bytes) {
    refuse(fmt::format("the file is too small for {} elements", to_string(info.shape)));
  }
  NDArray array(info.shape, *info.dtype);
  const bool is_read = read_array(*variable, array);
  if (const std::string error = scope.take_error(); !is_read || !error.empty()) refuse(error);
  return {std::move(array), {}, name};
}

}  // namespace ndcl
