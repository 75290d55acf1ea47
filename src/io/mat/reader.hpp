#pragma once

#include "io/formats.hpp"
#include "io/mat/tree.hpp"

namespace ndcl {

/// Reads the arrays of a MAT file. It holds HDF5's lock, so no other thread can use a MAT file
/// while it exists.
class MatReader {
 public:
  /// Throws FileError, as do the other members.
  explicit MatReader(const std::filesystem::path& path) : path_(path), tree_(path, scope_) {}

  [[nodiscard]] const MatTree& tree() const { return tree_; }

  /// The variable that a location without a name means.
  [[nodiscard]] std::string default_name() const;

  /// The result may outlive the reader, and holds the lock only while it reads.
  [[nodiscard]] StoredArray open(const std::string& name) const;
  [[nodiscard]] NDArray read(const std::string& name) const { return open(name).load(); }

 private:
  [[noreturn]] void refuse_partial() const;

  std::filesystem::path path_;
  Hdf5Scope scope_;
  MatTree tree_;
};

}  // namespace ndcl
