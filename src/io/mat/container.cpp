#include "io/mat/container.hpp"

#include <fmt/format.h>

#include <array>
#include <bit>

#include "io/mat/matio.hpp"

namespace ndcl {
namespace {

[[noreturn]] void refuse_damaged(const InputFile& file, std::size_t offset) {
  file.refuse(fmt::format("it is damaged at byte {}; copy or save it again", offset));
}

/// The length of the v4 variable at `offset`, or 0 if there is none.
std::size_t v4_variable_bytes(const InputFile& file, std::size_t offset) {
  constexpr std::array<std::size_t, 6> element_bytes{8, 4, 4, 2, 2, 1};
  constexpr std::size_t fixed_bytes = 20;
  for (const std::endian order : {std::endian::little, std::endian::big}) {
    const auto field = [&](std::size_t index) { return file.number(offset + 4 * index, 4, order); };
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

void walk_v4(const InputFile& file) {
  if (v4_variable_bytes(file, 0) == 0)
    file.refuse("it is not a MAT file; save it from MATLAB or Octave with save -v7");
  for (std::size_t offset = 0; offset < file.size();) {
    file.require(offset, 20);
    const std::size_t bytes = v4_variable_bytes(file, offset);
    if (bytes == 0) refuse_damaged(file, offset);
    file.require(offset, bytes);
    offset += bytes;
  }
}

std::vector<MatContainer::Variable> walk_v5(const InputFile& file, std::endian order,
                                            std::size_t subsystem) {
  std::vector<MatContainer::Variable> variables;
  for (std::size_t offset = MatContainer::header_bytes; offset < file.size();) {
    const std::size_t type = file.number(offset, 4, order);
    // Some writers pad the end of the file with zeros.
    if (type == 0 && !variables.empty() && file.size() - offset < mat_tag_bytes) break;
    file.require(offset, mat_tag_bytes);
    if (type != MAT_T_MATRIX && type != MAT_T_COMPRESSED) refuse_damaged(file, offset);
    const MatContainer::Variable variable{offset, mat_tag_bytes + file.number(offset + 4, 4, order),
                                          type == MAT_T_COMPRESSED};
    file.require(offset, variable.bytes);
    offset += variable.bytes;
    if (variable.offset == subsystem && offset + mat_tag_bytes > file.size()) break;
    variables.push_back(variable);
  }
  return variables;
}

}  // namespace

MatContainer::MatContainer(const std::filesystem::path& path)
    : file(std::make_shared<InputFile>(path)) {
  if (file->size() == 0) file->refuse("it is empty; copy or save it again");

  const std::string header = file->text(0, header_bytes);
  if (header.starts_with("# Created by Octave")) {
    file->refuse("it is in Octave's text format; save it with save -v7");
  }
  if (header.starts_with("MATLAB")) file->require(0, header_bytes);
  order = header.ends_with("IM") ? std::endian::little : std::endian::big;
  const bool has_header = header.ends_with("IM") || header.ends_with("MI");
  const std::size_t code = has_header ? file->number(124, 2, order) : 0;

  if (code == MAT_FT_MAT73) {
    version = Version::v7_3;
  } else if (code == MAT_FT_MAT5) {
    version = Version::v5;
    const std::size_t subsystem = file->number(116, 8, order);
    has_subsystem = subsystem >= header_bytes && subsystem < file->size();
    variables = walk_v5(*file, order, subsystem);
  } else {
    walk_v4(*file);
  }
}

std::string_view MatContainer::format() const {
  if (version == Version::v4) return "MAT v4";
  return version == Version::v5 ? "MAT v5" : "MAT v7.3";
}

}  // namespace ndcl
