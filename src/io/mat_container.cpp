#include "io/mat_container.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <bit>

#include "core/arithmetic.hpp"
#include "io/elements.hpp"
#include "io/input_file.hpp"
#include "io/mat_nesting.hpp"
#include "io/matio.hpp"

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

/// The first bytes of a v5 variable, unpacked, and the tagged elements in them.
class Head {
 public:
  struct Element {
    std::size_t type;
    std::size_t bytes;
    /// As much of it as lies in the head.
    std::string_view data;
  };

  Head(const InputFile& file, std::size_t offset, std::endian order) : order_(order) {
    constexpr std::size_t length = 1024;
    text_ = file.text(offset, length);
    if (number(text_, 0) == MAT_T_COMPRESSED) {
      const std::string packed = file.text(offset + mat_tag_bytes, 4 * length);
      uLongf unpacked = length;
      uncompress(reinterpret_cast<Bytef*>(text_.data()), &unpacked,
                 reinterpret_cast<const Bytef*>(packed.data()), packed.size());
      text_.resize(unpacked);
    }
  }

  [[nodiscard]] std::size_t whole_bytes() const { return number(text_, 1); }

  /// Its type is 0 beyond the head.
  Element next() {
    const std::string_view rest = from(text_, at_);
    const std::size_t first = number(rest, 0);
    // Up to four bytes of data share the tag.
    const bool is_small = first >> 16 != 0;
    const std::size_t bytes = is_small ? first >> 16 : number(rest, 1);
    at_ += mat_tag_bytes + (is_small ? 0 : round_up(bytes, mat_tag_bytes));
    return {first & 0xffff, bytes, from(rest, is_small ? 4 : mat_tag_bytes).substr(0, bytes)};
  }

  [[nodiscard]] std::size_t number(std::string_view data, std::size_t index) const {
    return number_in(from(data, 4 * index).substr(0, 4), order_);
  }

 private:
  static std::string_view from(std::string_view text, std::size_t at) {
    return text.substr(std::min(at, text.size()));
  }

  std::endian order_;
  std::string text_;
  std::size_t at_ = mat_tag_bytes;
};

/// matio trusts a shape, and would allocate for it or read on into the next variable.
void look_into(MatContainer::Variable& variable, const InputFile& file, std::endian order) {
  Head head(file, variable.offset, order);
  variable.unpacked_bytes = std::min(head.whole_bytes(), variable.bytes * best_deflation);
  const auto matlab_class = static_cast<matio_classes>(head.number(head.next().data, 0) % 32);
  const std::string_view lengths = matlab_class == MAT_C_OPAQUE ? "" : head.next().data;
  variable.name = head.next().data;

  double count = 1;
  for (std::size_t axis = 0; axis < lengths.size() / 4; ++axis)
    count *= static_cast<double>(head.number(lengths, axis));
  std::size_t room = SIZE_MAX;
  const Head::Element values = head.next();
  if (const auto stored = dtype_stored_as(values.type); stored && dtype_of_class(matlab_class))
    room = std::min(values.bytes, variable.unpacked_bytes) / size_of(*stored);
  // A struct without fields takes no room.
  if (matlab_class == MAT_C_CELL || (matlab_class == MAT_C_STRUCT && head.next().bytes > 0))
    room = variable.unpacked_bytes / mat_tag_bytes;
  if (count > static_cast<double>(room)) {
    file.refuse(fmt::format(
        "it is damaged: '{}' has a shape of {} elements, and room for {}; copy or save it again",
        variable.name, count, room));
  }
  if (!dtype_of_class(matlab_class)) limit_nesting(file, variable, order);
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
    MatContainer::Variable variable{offset, mat_tag_bytes + file.number(offset + 4, 4, order)};
    file.require(offset, variable.bytes);
    offset += variable.bytes;
    if (variable.offset == subsystem && offset + mat_tag_bytes > file.size()) break;
    look_into(variable, file, order);
    variables.push_back(std::move(variable));
  }
  return variables;
}

}  // namespace

MatContainer::MatContainer(const std::filesystem::path& path) {
  const InputFile file(path);
  if (file.size() == 0) file.refuse("it is empty; copy or save it again");

  const std::string header = file.text(0, header_bytes);
  if (header.starts_with("# Created by Octave")) {
    file.refuse("it is in Octave's text format; save it with save -v7");
  }
  if (header.starts_with("MATLAB")) file.require(0, header_bytes);
  const std::endian order = header.ends_with("IM") ? std::endian::little : std::endian::big;
  const bool has_header = header.ends_with("IM") || header.ends_with("MI");
  const std::size_t code = has_header ? file.number(124, 2, order) : 0;

  if (code == MAT_FT_MAT73) {
    version = Version::v7_3;
  } else if (code == MAT_FT_MAT5) {
    version = Version::v5;
    is_native_order = order == std::endian::native;
    const std::size_t subsystem = file.number(116, 8, order);
    has_subsystem = subsystem >= header_bytes && subsystem < file.size();
    variables = walk_v5(file, order, subsystem);
  } else {
    walk_v4(file);
  }
}

std::string_view MatContainer::format() const {
  if (version == Version::v4) return "MAT v4";
  return version == Version::v5 ? "MAT v5" : "MAT v7.3";
}

}  // namespace ndcl
