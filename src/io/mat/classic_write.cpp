// A variable of MAT v5, as "MAT-File Format" by The MathWorks describes it.

#include <algorithm>
#include <array>
#include <climits>

#include "core/arithmetic.hpp"
#include "data/strided_copy.hpp"
#include "io/elements.hpp"
#include "io/mat/container.hpp"
#include "io/mat/types.hpp"
#include "io/mat/write.hpp"

namespace ndcl {
namespace {

template <class Range>
std::string words(const Range& numbers) {
  const std::vector<std::uint32_t> narrow(numbers.begin(), numbers.end());
  return {reinterpret_cast<const char*>(narrow.data()), narrow.size() * sizeof(narrow[0])};
}

std::string tag(MatStorage type, std::size_t bytes) {
  return words(std::array<std::size_t, 2>{type, bytes});
}

std::string padding(std::size_t bytes) {
  std::string zeros(round_up(bytes, mat_tag_bytes) - bytes, '\0');
  return zeros;
}

std::string element(MatStorage type, const std::string& data) {
  return tag(type, data.size()) + data + padding(data.size());
}

/// The real parts of complex values for 0, and the imaginary ones for 1.
void emit_parts(const Sink& sink, const Values& values, std::size_t part) {
  const std::size_t size = size_of(real_of(values.spec.dtype));
  const std::size_t count = values.spec.shape.count();
  constexpr std::size_t chunk = std::size_t{1} << 16;
  std::vector<std::byte> buffer(std::min(chunk, count) * size);
  for (std::size_t first = 0; first < count; first += chunk) {
    const std::size_t length = std::min(chunk, count - first);
    copy_strided(&values.bytes()[(2 * first + part) * size], buffer.data(),
                 {{length, 2 * size, size}}, size);
    sink(std::span(buffer).first(length * size));
  }
}

/// `emit_values` gets the number of the part, and its length in bytes.
void emit_matrix(const Sink& sink, const NamedSpec& variable,
                 const std::function<void(std::size_t, std::size_t)>& emit_values) {
  const DType dtype = variable.spec.dtype;
  const MatType type = mat_type_of(dtype);
  const std::size_t parts = is_complex(dtype) ? 2 : 1;
  const std::size_t part_bytes = variable.spec.bytes() / parts;
  std::array<std::size_t, 2> flags{type.matlab_class, 0};
  if (dtype == DType::boolean) flags[0] |= mat_logical_flag;
  if (is_complex(dtype)) flags[0] |= mat_complex_flag;

  const std::string head = element(miUINT32, words(flags)) +
                           element(miINT32, words(variable.lengths())) +
                           element(miINT8, variable.name);
  const std::size_t bytes =
      head.size() + parts * (mat_tag_bytes + round_up(part_bytes, mat_tag_bytes));
  sink(bytes_of(tag(miMATRIX, bytes) + head));
  for (std::size_t part = 0; part < parts; ++part) {
    sink(bytes_of(tag(type.stored_as, part_bytes)));
    emit_values(part, part_bytes);
    sink(bytes_of(padding(part_bytes)));
  }
}

void emit_matrix(const Sink& sink, const NamedValues& variable) {
  const Values& values = variable.values;
  emit_matrix(sink, variable.declared(), [&](std::size_t part, std::size_t /*bytes*/) {
    is_complex(values.spec.dtype) ? emit_parts(sink, values, part) : sink(values.bytes());
  });
}

Sink appending_to(OutputFile& file) {
  return [&file](std::span<const std::byte> bytes) { file.append(bytes); };
}

}  // namespace

bool fits_v5(const ArraySpec& spec) {
  // The limit of 2 GiB includes a variable's name, shape and tags.
  constexpr std::size_t room_for_tags = 256;
  return spec.bytes() + room_for_tags <= INT_MAX &&
         std::ranges::all_of(spec.shape, [](std::size_t length) { return length <= INT_MAX; });
}

void append_v5(OutputFile& file, const NamedValues& variable, bool compress) {
  if (!compress) {
    file.reserve(variable.values.spec.bytes());
    return emit_matrix(appending_to(file), variable);
  }
  const std::size_t start = file.size();
  file.append(bytes_of(tag(miCOMPRESSED, 0)));
  file.append_deflated(Wrapper::zlib, [&](const Sink& sink) { emit_matrix(sink, variable); });
  file.write_at(start, bytes_of(tag(miCOMPRESSED, file.size() - start - mat_tag_bytes)));
}

Room leave_room_v5(OutputFile& file, const NamedSpec& variable) {
  Room room;
  emit_matrix(appending_to(file), variable, [&](std::size_t part, std::size_t bytes) {
    (part == 0 ? room.offset : room.imaginary_offset) = file.leave_room(bytes);
  });
  return room;
}

}  // namespace ndcl
