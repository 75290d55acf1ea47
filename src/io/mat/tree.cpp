#include "io/mat/tree.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/location.hpp"
#include "io/mat/variable_path.hpp"
#include "ndcl/core/error.hpp"

namespace ndcl {
namespace {

void list_into(std::vector<VariableInfo>& list, const MatNode& node, const std::string& name) {
  list.emplace_back(node.info).name = name;
  const auto& fields = node.fields;
  const auto& children = node.children;
  for (std::size_t i = 0; i < children.size(); ++i) {
    list_into(
        list, children[i],
        fields.empty() ? fmt::format("{}{{{}}}", name, i + 1)
        : children.size() == fields.size()
            ? fmt::format("{}.{}", name, fields[i])
            : fmt::format("{}({}).{}", name, i / fields.size() + 1, fields[i % fields.size()]));
  }
}

std::optional<std::size_t> linear_index(const Shape& shape, const Position& indices) {
  try {
    return indices.size() == 1 ? Shape{shape.count()}.index_of(indices) : shape.index_of(indices);
  } catch (const UsageError&) {
    return std::nullopt;
  }
}

/// Follows the next step of a path, and the one after it for a field of a struct array's element.
std::optional<std::size_t> take_child(const MatNode& node, std::span<const PathStep>& steps) {
  const auto take = [&steps]() -> const PathStep& {
    return std::exchange(steps, steps.subspan(1)).front();
  };
  const Shape& shape = node.info.shape;
  if (steps.front().kind == PathStep::Kind::cell) {
    return node.info.kind == "cell" ? linear_index(shape, take().indices) : std::nullopt;
  }
  auto element = shape.count() == 1 ? std::optional<std::size_t>(0) : std::nullopt;
  if (steps.front().kind == PathStep::Kind::element) element = linear_index(shape, take().indices);
  if (!element || steps.empty() || steps.front().kind != PathStep::Kind::field) return std::nullopt;
  const auto field = std::ranges::find(node.fields, take().field);
  if (field == node.fields.end()) return std::nullopt;
  return *element * node.fields.size() + (field - node.fields.begin());
}

}  // namespace

MatTree::MatTree(const std::filesystem::path& path, Hdf5Scope& scope) : container_(path) {
  using enum MatContainer::Version;
  if (container_.version != v7_3) {
    roots_ = container_.version == v5 ? read_v5_nodes(container_) : read_v4_nodes(container_);
    is_partial_ = std::ranges::any_of(
        roots_, [](const MatNode& root) { return root.info.kind == unreadable_kind; });
    return;
  }
  roots_ = read_hdf5_nodes(path);
  const std::string error = scope.take_error();
  if (roots_.empty() && !error.empty()) {
    refuse_read(path, fmt::format("it is truncated or damaged, or another program is writing it "
                                  "({}); copy or save it again",
                                  error));
  }
  is_partial_ = !error.empty();
}

std::vector<VariableInfo> MatTree::list() const {
  std::vector<VariableInfo> list;
  for (const MatNode& root : roots_) list_into(list, root, root.info.name);
  if (is_partial_ && container_.version == MatContainer::Version::v7_3)
    list.push_back({"(rest of file)", {}, std::nullopt, std::string(unreadable_kind)});
  return list;
}

const MatNode* MatTree::find(const std::string& name) const {
  const auto root_named = [this](const std::string& wanted) {
    const auto found =
        std::ranges::find_if(roots_, [&](const MatNode& root) { return root.info.name == wanted; });
    return found == roots_.end() ? nullptr : &*found;
  };
  // Programs other than MATLAB write names with dots and brackets in them.
  if (const MatNode* const root = root_named(name)) return root;

  const std::vector<PathStep> path = parse_variable_path(name);
  const MatNode* node = root_named(path.front().field);
  for (auto steps = std::span(path).subspan(1); node != nullptr && !steps.empty();) {
    const std::optional<std::size_t> child = take_child(*node, steps);
    node = child && *child < node->children.size() ? &node->children[*child] : nullptr;
  }
  return node;
}

}  // namespace ndcl
