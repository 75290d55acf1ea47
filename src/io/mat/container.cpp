#include "io/mat/container.hpp"

#include <fmt/format.h>

#include <array>
#include <bit>
#include <optional>

#include "io/mat/node.hpp"
#include "io/mat/types.hpp"

namespace ndcl {
namespace {

[[noreturn]] void refuse_damaged(const InputFile& file, std::size_t offset) {
  file.refuse(fmt::format("it is damaged at byte {}; copy or save it again", offset));
}

constexpr std::size_t v4_header_bytes = 20;

std::optional<MatContainer::Matrix> v4_matrix_at(const InputFile& file, std::size_t offset) {
  constexpr std::array stored{DType::float64, DType::float32, DType::int32,
                              DType::int16,   DType::uint16,  DType::uint8};
  for (const std::endian order : {std::endian::little, std::endian::big}) {
    const auto field = [&](std::size_t index) { return file.number(offset + 4 * index, 4, order); };
    // The decimal digits of the first field: byte order, 0, element type, kind of matrix.
    const std::size_t type = field(0) - (order == std::endian::big ? 1000 : 0);
    const std::size_t name_bytes = field(4);
    if (type >= 60 || type % 10 > 2 || field(3) > 1 || name_bytes == 0 || name_bytes > 4096 ||
        field(1) * field(2) >> 56 != 0)
      continue;
    const std::string name = file.text(offset + v4_header_bytes, name_bytes);
    return MatContainer::Matrix{.name = name.substr(0, name.find('\0')),
                                .kind = static_cast<MatContainer::Matrix::Kind>(type % 10),
                                .rows = field(1),
                                .columns = field(2),
                                .is_complex = field(3) == 1,
                                .stored = stored.at(type / 10),
                                .order = order,
                                .offset = offset + v4_header_bytes + name_bytes};
  }
  return std::nullopt;
}

std::vector<MatContainer::Matrix> walk_v4(const InputFile& file) {
  if (!v4_matrix_at(file, 0))
    file.refuse("it is not a MAT file; save it from MATLAB or Octave with save -v7");
  std::vector<MatContainer::Matrix> matrices;
  MatLimits limits(file.path());
  for (std::size_t offset = 0; offset < file.size();) {
    file.require(offset, v4_header_bytes);
    const std::optional<MatContainer::Matrix> matrix = v4_matrix_at(file, offset);
    if (!matrix) refuse_damaged(file, offset);
    offset = matrix->offset + matrix->rows * matrix->columns * size_of(matrix->stored) *
                                  (matrix->is_complex ? 2 : 1);
    file.require(0, offset);
    limits.admit(1, 0);
    matrices.push_back(*matrix);
  }
  return matrices;
}

std::vector<MatContainer::Variable> walk_v5(const InputFile& file, std::endian order,
                                            std::size_t subsystem) {
  std::vector<MatContainer::Variable> variables;
  for (std::size_t offset = MatContainer::header_bytes; offset < file.size();) {
    const std::size_t type = file.number(offset, 4, order);
    // Some writers pad the end of the file with zeros.
    if (type == 0 && !variables.empty() && file.size() - offset < mat_tag_bytes) break;
    file.require(offset, mat_tag_bytes);
    if (type != miMATRIX && type != miCOMPRESSED) refuse_damaged(file, offset);
    const MatContainer::Variable variable{offset, mat_tag_bytes + file.number(offset + 4, 4, order),
                                          type == miCOMPRESSED};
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

  if (code == 0x200) {
    version = Version::v7_3;
  } else if (code == 0x100) {
    version = Version::v5;
    const std::size_t subsystem = file->number(116, 8, order);
    has_subsystem = subsystem >= header_bytes && subsystem < file->size();
    variables = walk_v5(*file, order, subsystem);
  } else {
    matrices = walk_v4(*file);
  }
}

std::string_view MatContainer::format() const {
  if (version == Version::v4) return "MAT v4";
  return version == Version::v5 ? "MAT v5" : "MAT v7.3";
}

}  // namespace ndcl
