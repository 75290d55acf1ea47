#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace ndcl {

/// Each element of a v5 file starts with a tag, and is padded to a multiple of this.
constexpr std::size_t mat_tag_bytes = 8;

/// The outer structure of a MAT file. matio takes nearly any bytes for v4 and reads a cut file as a
/// shorter one, so we walk the lengths first.
struct MatContainer {
  enum class Version { v4, v5, v7_3 };
  struct Variable {
    std::size_t offset;
    std::size_t bytes;
    std::size_t unpacked_bytes = 0;
    /// matio leaves out the name of a class's object.
    std::string name{};
  };
  static constexpr std::size_t header_bytes = 128;

  /// Throws FileError if the file is not a MAT file or is too short for what it promises.
  explicit MatContainer(const std::filesystem::path& path);

  /// "MAT v5", which covers MATLAB's -v6 and -v7.
  [[nodiscard]] std::string_view format() const;

  Version version = Version::v4;
  /// The rest describes a v5 file.
  bool is_native_order = true;
  /// Objects and function handles keep their state at an offset that the header holds.
  bool has_subsystem = false;
  /// Without that state.
  std::vector<Variable> variables;
};

}  // namespace ndcl
