#pragma once

#include "io/mat_tree.hpp"

namespace ndcl {

/// Reads the arrays of a MAT file. It holds matio's lock, so save nothing while it exists.
class MatReader {
 public:
  /// Throws FileError, as do the other members.
  explicit MatReader(const std::filesystem::path& path) : path_(path), tree_(path, scope_) {}

  [[nodiscard]] const MatTree& tree() const { return tree_; }

  /// The variable that a location without a name means.
  [[nodiscard]] std::string default_name() const;

  [[nodiscard]] NDArray read(const std::string& name) const;

 private:
  std::filesystem::path path_;
  mutable MatioScope scope_;
  MatTree tree_;
};

}  // namespace ndcl
