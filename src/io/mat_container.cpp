#include "io/mat_container.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <fstream>
#include <string>

#include "io/location.hpp"

namespace ndcl {
namespace {

constexpr std::string_view how_to_save = "save it from MATLAB or Octave with save -v7";

class Reader {
 public:
  explicit Reader(const std::filesystem::path& path)
      : path_(path), file_(path, std::ios::binary), size_(std::filesystem::file_size(path)) {}

  [[nodiscard]] std::size_t size() const { return size_; }

  /// Zeros past the end.
  std::string bytes(std::size_t offset, std::size_t count) {
    std::string read(count, '\0');
    file_.clear();
    file_.seekg(static_cast<std::streamoff>(offset))
        .read(read.data(), static_cast<std::streamsize>(count));
    return read;
  }

  std::size_t number(std::size_t offset, std::size_t count, std::endian order) {
    std::string digits = bytes(offset, count);
    if (order == std::endian::little) std::ranges::reverse(digits);
    std::size_t value = 0;
    for (const char digit : digits) value = value << 8 | static_cast<unsigned char>(digit);
    return value;
  }

  void require(std::size_t end) const {
    if (end <= size_) return;
    refuse(fmt::format("it is truncated: it has {} bytes of at least {}; copy or save it again",
                       size_, end));
  }

  [[noreturn]] void refuse(std::string_view cause) const { refuse_read(path_, cause); }

 private:
  const std::filesystem::path& path_;
  std::ifstream file_;
  std::size_t size_;
};

/// The length of the v4 variable at `offset`, or 0 if there is none.
std::size_t v4_variable_bytes(Reader& reader, std::size_t offset) {
  constexpr std::array<std::size_t, 6> element_bytes{8, 4, 4, 2, 2, 1};
  constexpr std::size_t fixed_bytes = 20;
  for (const std::endian order : {std::endian::little, std::endian::big}) {
    const auto field = [&](std::size_t index) {
      return reader.number(offset + 4 * index, 4, order);
    };
    // The decimal digits of the first field: byte order, 0, element type, kind of matrix.
    const std::size_t type = field(0) - (order == std::endian::big ? 1000 : 0);
    const std::size_t count = field(1) * field(2);
    if (type >= 60 || type % 10 > 2 || field(3) > 1 || field(4) == 0 || field(4) > 4096 ||
        count >> 56 != 0)
      continue;
    return fixed_bytes + field(4) + count * element_bytes.at(type / 10) * (1 + field(3));
  }
  return 0;
}

void walk_v4(Reader& reader) {
  if (v4_variable_bytes(reader, 0) == 0)
    reader.refuse(fmt::format("it is not a MAT file; {}", how_to_save));
  for (std::size_t offset = 0; offset < reader.size();) {
    reader.require(offset + 20);
    const std::size_t bytes = v4_variable_bytes(reader, offset);
    if (bytes == 0)
      reader.refuse(fmt::format("it is damaged at byte {}; copy or save it again", offset));
    reader.require(offset += bytes);
  }
}

std::vector<MatContainer::Extent> walk_v5(Reader& reader, std::endian order) {
  constexpr std::size_t matrix = 14;
  constexpr std::size_t compressed = 15;
  std::vector<MatContainer::Extent> variables;
  for (std::size_t offset = MatContainer::header_bytes; offset < reader.size();) {
    const std::size_t type = reader.number(offset, 4, order);
    // Some writers pad the end of the file with zeros.
    if (type == 0 && !variables.empty() && reader.size() - offset < 8) break;
    reader.require(offset + 8);
    if (type != matrix && type != compressed) {
      reader.refuse(fmt::format("it is damaged at byte {}; copy or save it again", offset));
    }
    variables.push_back({offset, 8 + reader.number(offset + 4, 4, order)});
    reader.require(offset += variables.back().bytes);
  }
  return variables;
}

}  // namespace

MatContainer::MatContainer(const std::filesystem::path& path) {
  Reader reader(path);
  file_bytes = reader.size();
  if (file_bytes == 0) reader.refuse("it is empty; copy or save it again");

  const std::string header = reader.bytes(0, header_bytes);
  if (header.starts_with("# Created by Octave")) {
    reader.refuse("it is in Octave's text format; save it with save -v7");
  }
  if (header.starts_with("MATLAB")) reader.require(header_bytes);
  const std::endian order = header.ends_with("IM") ? std::endian::little : std::endian::big;
  const bool has_header = header.ends_with("IM") || header.ends_with("MI");
  const std::size_t code = has_header ? reader.number(124, 2, order) : 0;

  if (code == 0x0200) {
    version = Version::v7_3;
  } else if (code == 0x0100) {
    version = Version::v5;
    is_native_order = order == std::endian::native;
    has_subsystem =
        header.substr(116, 8).find_first_not_of(std::string_view(" \0", 2)) != std::string::npos;
    variables = walk_v5(reader, order);
  } else {
    walk_v4(reader);
  }
}

std::string_view MatContainer::format() const {
  if (version == Version::v4) return "MAT v4";
  return version == Version::v5 ? "MAT v5" : "MAT v7.3";
}

}  // namespace ndcl
