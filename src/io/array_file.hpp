#pragma once

#include <filesystem>
#include <memory>

#include "io/formats.hpp"
#include "io/mat/opencliper.hpp"

namespace ndcl {

/// An open file of any format. It may hold a library's lock, which other threads then wait for.
/// Whatever fails throws FileError.
class ArrayFile {
 public:
  ArrayFile(const std::filesystem::path& path, const LoadOptions& options);
  ~ArrayFile();

  /// With a name, only that variable and what it holds.
  [[nodiscard]] FileInfo list(const std::string& name = "") const;

  /// An empty name means the default variable. The result may outlive the file, and holds no lock.
  [[nodiscard]] StoredArray open(const std::string& name) const;
  [[nodiscard]] XData load(const std::string& name) const {
    return open(name).load_with_geometry();
  }
  [[nodiscard]] KData load_kdata(const std::string& name, const std::vector<Axis>& given) const;

  /// What OpenCLIPER's layout keeps beside the variable of that name.
  [[nodiscard]] std::vector<std::string> companions_of(const std::string& name) const;

  /// Whether that variable is in OpenCLIPER's layout.
  [[nodiscard]] bool is_laid_out(const std::string& name) const {
    return layout_ && (name.empty() || name == layout_->name);
  }

 private:
  [[nodiscard]] FileInfo list_all() const;
  [[nodiscard]] StoredArray open_as_stored(const std::string& name) const;

  std::filesystem::path path_;
  LoadOptions options_;
  /// Null unless it is a MAT file.
  std::unique_ptr<MatReader> mat_;
  std::optional<opencliper::Layout> layout_;
  Contents contents_;
};

}  // namespace ndcl
