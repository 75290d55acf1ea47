// .csv and .tsv files, and the same text for a terminal.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <complex>

#include "data/axes.hpp"
#include "io/formats.hpp"
#include "io/plain/table.hpp"
#include "ndcl/io/location.hpp"

namespace ndcl {
namespace {

/// Only if it has to be, and as RFC 4180 has it.
std::string as_field(const std::string& name, char separator) {
  if (name.find_first_of({separator, '"', '\n', '\r'}) == std::string::npos) return name;
  std::string quoted = "\"";
  for (const char letter : name) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

/// With the fewest digits that read back as the same value.
template <class T>
void append_number(std::string& line, T value) {
  if constexpr (std::is_arithmetic_v<T>) {
    fmt::format_to(std::back_inserter(line), "{}", +value);
  } else {
    fmt::format_to(std::back_inserter(line), "{}{:+}j", value.real(), value.imag());
  }
}

}  // namespace

std::string why_no_table(const Shape& shape) {
  if (long_axes(shape).size() <= 2) return "";
  return fmt::format(
      "text holds one or two axes longer than 1, and this is {}; reduce or crop it, or choose "
      "another format",
      to_string(shape));
}

void write_table(const NDArray& array, const Geometry& geometry, char separator,
                 const std::function<void(std::string_view)>& write) {
  constexpr std::size_t chunk_bytes = 1 << 16;
  const Shape& shape = array.shape();
  const std::size_t rows = shape[shape.significant_rank() > 2 ? long_axes(shape).front() : 0];
  const std::size_t columns = rows > 0 ? shape.count() / rows : shape[1];
  std::string text;
  if (shape.significant_rank() <= 2 && geometry.columns.size() == columns) {
    for (std::size_t column = 0; column < columns; ++column)
      text +=
          as_field(geometry.columns[column], separator) + (column + 1 < columns ? separator : '\n');
  }
  dispatch(array.dtype(), [&]<class T>(T /*unused*/) {
    const auto values = array.read<T>();
    for (std::size_t i = 0; i < values.size(); ++i) {
      append_number(text, values[i / columns + i % columns * rows]);
      text += (i + 1) % columns != 0 ? separator : '\n';
      if (text.size() > chunk_bytes) write(std::exchange(text, ""));
    }
  });
  write(text);
}

void save_table(const SaveRequest& request) {
  if (const std::string cause = why_no_table(request.array.shape()); !cause.empty())
    refuse_write(request.path, cause);
  OutputFile file(request.path);
  write_table(request.array, request.geometry, format_name(request.path) == "CSV" ? ',' : '\t',
              [&](std::string_view text) { file.append(bytes_of(text)); });
  file.commit();
}

}  // namespace ndcl
