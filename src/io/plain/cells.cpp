#include "io/plain/cells.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>

#include "core/read_real.hpp"

namespace ndcl {
namespace {

constexpr std::string_view minus_sign = "\u2212";

}  // namespace

std::string ungrouped(const std::string& field) {
  constexpr const char* digits = "0123456789";
  const std::size_t first = field.find_first_of(digits);
  const std::size_t at = field.find_first_not_of(digits, first);
  if (at == std::string::npos || at - first > 3 ||
      field.find_first_not_of(digits, at + 1) == std::string::npos)
    return field;
  for (const std::string_view mark : {",", ".", " ", "\u00a0", "\u202f"}) {
    std::string plain = field.substr(0, at);
    std::size_t next = at;
    while (field.compare(next, mark.size(), mark) == 0 &&
           std::min(field.find_first_not_of(digits, next + mark.size()), field.size()) ==
               next + mark.size() + 3) {
      plain += field.substr(next + mark.size(), 3);
      next += mark.size() + 3;
    }
    const bool is_space = mark != "," && mark != ".";
    if (next > at && (is_space || field[next] == (mark == "," ? '.' : ',')))
      return plain + field.substr(next);
  }
  return field;
}

std::optional<double> plain_number(std::string_view field) {
  double value = 0;
  const char* const end = field.data() + field.size();
  const auto [stop, error] = read_real(field, value);
  if (error != std::errc{} || stop != end) return std::nullopt;
  return value;
}

std::optional<double> cell_number(std::string field) {
  if (field.empty() || field == "NA" || field == "#N/A" || field == "n/a" || field == "N/A")
    return NAN;
  field = ungrouped(field);
  if (field.starts_with(minus_sign)) field.replace(0, minus_sign.size(), "-");
  std::ranges::replace(field, ',', '.');
  return plain_number(
      std::string_view(field).substr(field.starts_with('+') && field[1] != '-' ? 1 : 0));
}

bool is_column_name(const std::string& field) {
  const auto is_letter = [](unsigned char byte) { return byte > 127 || std::isalpha(byte) != 0; };
  const bool is_error = field.starts_with('#') && (field.ends_with('!') || field.ends_with('?'));
  return !cell_number(field) && !is_error && !field.starts_with(minus_sign) &&
         std::ranges::any_of(field, is_letter);
}

bool may_be_thousands(std::string_view field) {
  field.remove_prefix(field.find_first_of("0123456789,"));
  return field.size() - field.find(',') == 4 && field.size() <= 7 && field.find_first_of("0,") != 0;
}

}  // namespace ndcl
