#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "io/input_file.hpp"
#include "ndcl/core/dtype.hpp"

namespace ndcl {

/// Each element of a v5 file starts with a tag, and is padded to a multiple of this.
constexpr std::size_t mat_tag_bytes = 8;

/// The outer structure of a MAT file. Walking its lengths first shows a file that was cut.
struct MatContainer {
  enum class Version { v4, v5, v7_3 };
  struct Variable {
    std::size_t offset = 0;
    std::size_t bytes = 0;
    bool is_compressed = false;
  };
  /// A variable of a v4 file.
  struct Matrix {
    enum class Kind { dense, text, sparse };
    std::string name;
    Kind kind;
    std::size_t rows;
    std::size_t columns;
    bool is_complex;
    DType stored;
    std::endian order;
    /// Of its numbers.
    std::size_t offset;
  };
  static constexpr std::size_t header_bytes = 128;

  /// Throws FileError if the file is not a MAT file or is too short for what it promises.
  explicit MatContainer(const std::filesystem::path& path);

  /// "MAT v5", which covers MATLAB's -v6 and -v7.
  [[nodiscard]] std::string_view format() const;

  /// It stays the same file, even if another is saved under its name.
  std::shared_ptr<const InputFile> file;
  Version version = Version::v4;
  std::vector<Matrix> matrices;
  /// The rest describes a v5 file.
  std::endian order = std::endian::native;
  /// Objects and function handles keep their state at an offset that the header holds.
  bool has_subsystem = false;
  /// Without that state.
  std::vector<Variable> variables;
};

}  // namespace ndcl
