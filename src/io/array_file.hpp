#pragma once

#include <filesystem>
#include <memory>

#include "io/formats.hpp"
#include "io/opencliper.hpp"

namespace ndcl {

/// An open file of any format. It may hold a library's lock, which other threads then wait for.
/// Whatever fails throws FileError.
class ArrayFile {
 public:
  ArrayFile(const std::filesystem::path& path, const LoadOptions& options);
  ~ArrayFile();

  [[nodiscard]] FileInfo list() const;

  /// An empty name means the default variable. The result may outlive the file, and holds no lock.
  [[nodiscard]] StoredArray open(const std::string& name) const;
  [[nodiscard]] XData load(const std::string& name) const {
    return open(name).load_with_geometry();
  }
  [[nodiscard]] KData load_kdata(const std::string& name, const std::vector<Axis>& axes) const;

  /// What OpenCLIPER's layout keeps beside the variable of that name.
  [[nodiscard]] std::vector<std::string> companions_of(const std::string& name) const;

  /// Whether that variable is in OpenCLIPER's layout.
  [[nodiscard]] bool is_laid_out(const std::string& name) const {
    return layout_ && (name.empty() || name == layout_->name);
  }

 private:
  std::filesystem::path path_;
  /// Null unless it is a MAT file.
  std::unique_ptr<MatReader> mat_;
  std::optional<opencliper::Layout> layout_;
  StoredArray only_array_;
};

}  // namespace ndcl
