// A variable of MAT v5, as "MAT-File Format" by The MathWorks describes it.

#include <algorithm>
#include <array>
#include <climits>

#include "core/arithmetic.hpp"
#include "io/elements.hpp"
#include "io/mat_write.hpp"
#include "io/matio.hpp"

namespace ndcl {
namespace {

constexpr std::size_t tag_bytes = 8;

template <class Range>
std::string words(const Range& numbers) {
  const std::vector<std::uint32_t> narrow(numbers.begin(), numbers.end());
  return {reinterpret_cast<const char*>(narrow.data()), narrow.size() * sizeof(narrow[0])};
}

std::string tag(matio_types type, std::size_t bytes) {
  return words(std::array<std::size_t, 2>{type, bytes});
}

std::string padding(std::size_t bytes) {
  std::string zeros(round_up(bytes, tag_bytes) - bytes, '\0');
  return zeros;
}

std::string element(matio_types type, const std::string& data) {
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

void emit_matrix(const Sink& sink, const NamedValues& variable) {
  const DType dtype = variable.values.spec.dtype;
  const MatType type = mat_type_of(dtype);
  const std::size_t parts = is_complex(dtype) ? 2 : 1;
  const std::size_t part_bytes = variable.values.spec.bytes() / parts;
  std::array<std::size_t, 2> flags{type.matlab_class, 0};
  if (dtype == DType::boolean) flags[0] |= MAT_F_LOGICAL;
  if (is_complex(dtype)) flags[0] |= MAT_F_COMPLEX;

  const std::string head = element(MAT_T_UINT32, words(flags)) +
                           element(MAT_T_INT32, words(variable.lengths())) +
                           element(MAT_T_INT8, variable.name);
  const std::size_t bytes = head.size() + parts * (tag_bytes + round_up(part_bytes, tag_bytes));
  sink(bytes_of(tag(MAT_T_MATRIX, bytes) + head));
  for (std::size_t part = 0; part < parts; ++part) {
    sink(bytes_of(tag(type.stored_as, part_bytes)));
    is_complex(dtype) ? emit_parts(sink, variable.values, part) : sink(variable.values.bytes());
    sink(bytes_of(padding(part_bytes)));
  }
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
    return emit_matrix([&](std::span<const std::byte> bytes) { file.append(bytes); }, variable);
  }
  const std::size_t start = file.size();
  file.append(bytes_of(tag(MAT_T_COMPRESSED, 0)));
  file.append_deflated(OutputFile::Wrapper::zlib,
                       [&](const Sink& sink) { emit_matrix(sink, variable); });
  file.write_at(start, bytes_of(tag(MAT_T_COMPRESSED, file.size() - start - tag_bytes)));
}

}  // namespace ndcl
