// Numbers in a .csv or .tsv file, perhaps under a line of names.

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstring>

#include "core/text.hpp"
#include "io/formats.hpp"
#include "io/input_file.hpp"
#include "ndcl/io/location.hpp"

namespace ndcl {
namespace {

constexpr std::size_t max_table_bytes = std::size_t{1} << 30;

std::string_view trimmed(std::string_view text) {
  const std::size_t first = std::min(text.find_first_not_of(" \r"), text.size());
  return text.substr(first, text.find_last_not_of(" \r") + 1 - first);
}

std::vector<std::string> fields_of(std::string_view line, char separator) {
  std::vector<std::string> fields(1);
  bool is_quoted = false;
  for (std::size_t i = 0; i < line.size(); ++i) {
    if (line[i] == separator && !is_quoted) {
      fields.emplace_back();
    } else if (line[i] != '"') {
      fields.back() += line[i];
    } else if (is_quoted && line.substr(i, 2) == "\"\"") {
      fields.back() += line[++i];
    } else {
      is_quoted = !is_quoted;
    }
  }
  for (std::string& field : fields) field = trimmed(field);
  return fields;
}

/// What spreadsheets, R and BIDS write for a missing value is NaN.
std::optional<double> number_of(std::string_view field) {
  if (field.empty() || field == "NA" || field == "n/a") return NAN;
  field.remove_prefix(field.starts_with('+') ? 1 : 0);
  double value = 0;
  const auto [stop, error] = std::from_chars(field.data(), field.data() + field.size(), value);
  if (error != std::errc{} || stop != field.data() + field.size()) return std::nullopt;
  return value;
}

std::vector<std::string_view> lines_of(const InputFile& file, std::string_view text) {
  if (text.find('\0') != std::string_view::npos) file.refuse("it is not UTF-8; save it as that");
  text.remove_prefix(text.starts_with("\xef\xbb\xbf") ? 3 : 0);
  std::vector<std::string_view> lines =
      split(text, text.find('\n') != std::string_view::npos ? '\n' : '\r');
  while (!lines.empty() && trimmed(lines.back()).empty()) lines.pop_back();
  if (lines.empty()) file.refuse("it is empty");
  return lines;
}

}  // namespace

StoredArray open_table(const std::filesystem::path& path) {
  const InputFile file(path);
  if (file.size() > max_table_bytes) file.refuse("a table may have up to 1 GiB");
  const std::string format(format_name(path));
  const char separator = format == "CSV" ? ',' : '\t';
  const std::string text = file.text(0, file.size());
  const std::vector<std::string_view> lines = lines_of(file, text);

  std::vector<std::string> names = fields_of(lines.front(), separator);
  const std::size_t columns = names.size();
  // Beside numbers, a word is more likely a mistake than a name.
  const auto is_name = [](const std::string& field) { return field.empty() || !number_of(field); };
  const bool has_header =
      std::ranges::all_of(names, is_name) &&
      !std::ranges::all_of(names, [](const auto& one) { return number_of(one).has_value(); }) &&
      lines.front().find_first_of("0123456789+-.") != 0;
  if (!has_header) names.clear();

  const std::size_t rows = lines.size() - (has_header ? 1 : 0);
  if (rows * columns > text.size() + 1)
    file.refuse("its lines do not have the same number of fields");
  const auto values = std::make_shared<std::vector<double>>(rows * columns);
  for (std::size_t line = lines.size() - rows; line < lines.size(); ++line) {
    const std::vector<std::string> fields = fields_of(lines[line], separator);
    if (fields.size() != columns)
      file.refuse(fmt::format("line {} has {} fields, and line 1 has {}", line + 1, fields.size(),
                              columns));
    for (std::size_t column = 0; column < columns; ++column) {
      const std::optional<double> number = number_of(fields[column]);
      if (!number) {
        file.refuse(
            fmt::format("'{:.40}' in line {} is no real number; a {} file has {} between numbers "
                        "with a decimal point",
                        fields[column], line + 1, format, separator == ',' ? "commas" : "tabs"));
      }
      (*values)[line - (lines.size() - rows) + column * rows] = *number;
    }
  }
  const auto read = [values](std::span<std::byte> bytes) {
    std::memcpy(bytes.data(), values->data(), bytes.size());
  };
  return {format, {{rows, columns}, DType::float64}, {.columns = names}, read};
}

}  // namespace ndcl
