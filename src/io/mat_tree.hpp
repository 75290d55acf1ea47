#pragma once

#include <string>
#include <vector>

#include "io/mat_container.hpp"
#include "io/matio.hpp"
#include "ndcl/io/files.hpp"

namespace ndcl {

/// An open MAT file with the descriptions of all its variables, and none of their values.
class MatTree {
 public:
  /// Throws FileError.
  MatTree(const std::filesystem::path& path, MatioScope& scope);

  [[nodiscard]] const MatContainer& container() const { return container_; }
  [[nodiscard]] mat_t* file() const { return file_.get(); }
  [[nodiscard]] const std::vector<MatVariable>& roots() const { return roots_; }

  /// Whether matio stopped at something it cannot describe, which may hide later variables.
  [[nodiscard]] bool is_partial() const { return is_partial_; }

  [[nodiscard]] std::vector<VariableInfo> list() const;

  /// The variable at a path such as s.scan(2).img, or null.
  [[nodiscard]] matvar_t* find(const std::string& name) const;

 private:
  std::filesystem::path path_;
  MatContainer container_;
  MatFile file_;
  std::vector<MatVariable> roots_;
  bool is_partial_ = false;
};

VariableInfo describe_variable(const matvar_t& variable, std::string name);

}  // namespace ndcl
