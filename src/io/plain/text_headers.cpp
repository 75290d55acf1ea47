#include "io/plain/text_headers.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <vector>

#include "ndcl/core/error.hpp"

namespace ndcl {
namespace {

constexpr std::string_view white_space = " \t\r\n";
constexpr std::string_view cfl_title = "# Dimensions";

/// In the order of DType.
constexpr std::array<std::string_view, 13> npy_codes{"b1", "i1", "i2", "i4", "i8", "u1", "u2",
                                                     "u4", "u8", "f4", "f8", "c8", "c16"};

std::string_view skip(std::string_view text, std::string_view characters) {
  return text.substr(std::min(text.size(), text.find_first_not_of(characters)));
}

[[noreturn]] void refuse_header(std::string_view part) {
  throw UsageError(fmt::format("its header has no valid {}; copy or save it again", part));
}

Shape parse_lengths(std::string_view text, std::string_view separators) {
  std::vector<std::size_t> lengths;
  while (!(text = skip(text, separators)).empty()) {
    const auto [end, error] =
        std::from_chars(text.data(), text.data() + text.size(), lengths.emplace_back());
    if (error != std::errc{}) refuse_header("shape");
    text.remove_prefix(end - text.data());
  }
  while (lengths.size() > Shape::max_rank && lengths.back() == 1) lengths.pop_back();
  return Shape(lengths);
}

/// All that follows a key of a dictionary and its colon.
std::string_view value_of(std::string_view text, std::string_view key) {
  const std::size_t at = text.find(key);
  if (at == std::string_view::npos) refuse_header(key);
  text = skip(text.substr(at + key.size()), "'\" ");
  if (!text.starts_with(':')) refuse_header(key);
  return skip(text.substr(1), white_space);
}

void parse_type(NpyHeader& header, std::string_view value) {
  if (value.starts_with('['))
    throw UsageError("it holds records; save one field of them as an array of numbers");
  const std::size_t end = value.empty() ? std::string_view::npos : value.find(value.front(), 1);
  if (end == std::string_view::npos) refuse_header("descr");
  const std::string_view descr = value.substr(1, end - 1);
  const std::string_view code = skip(descr, "<>|=");
  header.order = descr.starts_with('>') ? std::endian::big : std::endian::little;
  header.is_half = code == "f2";
  const auto found = std::ranges::find(npy_codes, header.is_half ? "f4" : code);
  if (found == npy_codes.end()) {
    throw UsageError(fmt::format(
        "its type is '{:.20}'; save it as bool, an integer, float16 to float64, or complex",
        descr));
  }
  header.spec.dtype = static_cast<DType>(found - npy_codes.begin());
}

}  // namespace

NpyHeader parse_npy_header(std::string_view text) {
  NpyHeader header;
  parse_type(header, value_of(text, "descr"));

  const std::string_view order = value_of(text, "fortran_order");
  header.is_fortran_order = order.starts_with("True");
  if (!header.is_fortran_order && !order.starts_with("False")) refuse_header("fortran_order");

  const std::string_view shape = value_of(text, "shape");
  const std::size_t end = shape.find(')');
  if (!shape.starts_with('(') || end == std::string_view::npos) refuse_header("shape");
  // Python 2 ends a long integer with L.
  header.spec.shape = parse_lengths(shape.substr(1, end - 1), ", L\n");
  return header;
}

std::string format_npy_header(const ArraySpec& spec, bool is_fortran_order) {
  return fmt::format("{{'descr': '{}{}', 'fortran_order': {}, 'shape': ({}{}), }}",
                     size_of(spec.dtype) == 1 ? '|' : '<',
                     npy_codes.at(static_cast<std::size_t>(spec.dtype)),
                     is_fortran_order ? "True" : "False", fmt::join(spec.shape, ", "),
                     spec.shape.rank() == 1 ? "," : "");
}

bool is_cfl_header(std::string_view text) {
  return text.find(cfl_title) != std::string_view::npos;
}

Shape parse_cfl_header(std::string_view text) {
  if (!is_cfl_header(text)) {
    throw UsageError(
        "it has no '# Dimensions', so it is not BART's header; save an Analyze or NIfTI pair as "
        "one .nii file");
  }
  text = skip(text.substr(text.find(cfl_title) + cfl_title.size()), white_space);
  if (text.empty()) refuse_header("shape");
  return parse_lengths(text.substr(0, text.find('\n')), white_space);
}

std::string format_cfl_header(const Shape& shape) {
  return fmt::format("# Dimensions\n{}\n", fmt::join(shape, " "));
}

}  // namespace ndcl
