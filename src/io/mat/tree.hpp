#pragma once

#include <string>
#include <vector>

#include "io/hdf5_scope.hpp"
#include "io/mat/container.hpp"
#include "io/mat/node.hpp"

namespace ndcl {

/// An open MAT file with the descriptions of all its variables, and none of their values.
class MatTree {
 public:
  /// Throws FileError.
  MatTree(const std::filesystem::path& path, Hdf5Scope& scope);

  [[nodiscard]] const MatContainer& container() const { return container_; }
  [[nodiscard]] const std::vector<MatNode>& roots() const { return roots_; }

  /// Whether it met something that it cannot describe, which may hide other variables.
  [[nodiscard]] bool is_partial() const { return is_partial_; }

  [[nodiscard]] std::vector<VariableInfo> list() const;

  /// The variable at a path such as s.scan(2).img, or null.
  [[nodiscard]] const MatNode* find(const std::string& name) const;

 private:
  MatContainer container_;
  std::vector<MatNode> roots_;
  bool is_partial_ = false;
};

}  // namespace ndcl
