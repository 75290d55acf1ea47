#include "io/mat/reader.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/location.hpp"
#include "io/variable_choice.hpp"

namespace ndcl {
namespace {

[[noreturn]] void refuse_values(const std::filesystem::path& path, const std::string& name,
                                const std::string& detail) {
  refuse_read(path,
              fmt::format("the values of '{}' are truncated or damaged{}; copy or save it again",
                          name, detail.empty() ? "" : " (" + detail + ")"));
}

}  // namespace

void MatReader::refuse_partial() const {
  const std::vector<VariableInfo> list = tree_.list();
  if (std::ranges::none_of(list, [](const VariableInfo& one) { return one.dtype.has_value(); }))
    refuse_read(path_, "it is damaged or of a kind that ndcl cannot read; copy or save it again");
  refuse_variable(path_, "part of it is damaged or of a kind that ndcl cannot read", list);
}

std::string MatReader::default_name() const {
  if (tree_.is_partial()) refuse_partial();
  return default_variable(path_, tree_.list());
}

StoredArray MatReader::open(const std::string& name) const {
  const MatNode* const variable = tree_.find(name);
  if (tree_.is_partial() && (variable == nullptr || variable->info.kind == unreadable_kind))
    refuse_partial();
  if (variable == nullptr)
    refuse_variable(path_, fmt::format("it has no variable '{}'", name), tree_.list());
  const VariableInfo& info = variable->info;
  if (!info.dtype) {
    refuse_variable(path_, fmt::format("'{}' is not a numeric array ({})", name, info.kind),
                    tree_.list());
  }

  if (variable->promises_too_much) {
    refuse_values(path_, name,
                  fmt::format("the file is too small for {} elements", to_string(info.shape)));
  }

  // The last copy of a node closes the file.
  const std::shared_ptr<const MatNode> node(new MatNode(*variable), [](const MatNode* own) {
    const Hdf5Scope scope;
    delete own;
  });
  const auto checked = [&](auto reader) {
    return [node, reader, name, path = path_](const auto&... arguments) {
      Hdf5Scope scope;
      const bool is_read = ((*node).*reader)(arguments...);
      if (const std::string error = scope.take_error(); !is_read || !error.empty())
        refuse_values(path, name, error);
    };
  };
  StoredArray stored{std::string(tree_.container().format()), {info.shape, *info.dtype}, {}};
  stored.name = name;
  if (node->read) stored.read = checked(&MatNode::read);
  if (node->read_part) stored.read_part = checked(&MatNode::read_part);
  return stored;
}

}  // namespace ndcl
