#include "core/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>

#include "core/read_real.hpp"

namespace ndcl {
namespace {

/// Insertions, deletions, replacements and swaps of neighbours that turn `a` into `b`.
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector table(a.size() + 1, std::vector<std::size_t>(b.size() + 1));
  for (std::size_t i = 0; i <= a.size(); ++i) {
    for (std::size_t j = 0; j <= b.size(); ++j) {
      std::size_t& cost = table[i][j] = std::max(i, j);
      if (i == 0 || j == 0) continue;
      cost = std::min({table[i - 1][j] + 1, table[i][j - 1] + 1,
                       table[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        cost = std::min(cost, table[i - 2][j - 2] + 1);
      }
    }
  }
  return table[a.size()][b.size()];
}

}  // namespace

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> pieces;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(separator, start), text.size());
    pieces.push_back(text.substr(start, end - start));
    start = end + 1;
  }
  return pieces;
}

std::string to_lower(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return lower;
}

std::string format_table(const std::vector<std::vector<std::string>>& rows) {
  std::vector<std::size_t> widths;
  for (const auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const auto& row : rows) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i)
      line += fmt::format("{:{}}", row[i], widths[i] + 2);
    text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

bool contains_ignoring_case(std::string_view text, std::string_view part) {
  return to_lower(text).find(to_lower(part)) != std::string::npos;
}

bool is_word_part(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
}

bool is_identifier(std::string_view text) {
  return !text.empty() && std::isdigit(static_cast<unsigned char>(text.front())) == 0 &&
         std::ranges::all_of(text, is_word_part);
}

std::string format_bytes(std::size_t bytes) {
  if (bytes < 1024) return fmt::format("{} B", bytes);
  constexpr std::array units{"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  double amount = static_cast<double>(bytes) / 1024;
  std::size_t unit = 0;
  for (; amount >= 1024; ++unit) amount /= 1024;
  return fmt::format("{:.1f} {}", amount, units.at(unit));
}

std::size_t parse_bytes(std::string_view text) {
  double number = 0;
  const char* const end = text.data() + text.size();
  const std::string unit = to_lower({read_real(text, number).ptr, end});
  const std::size_t power = unit.empty() ? 0 : std::string_view("bkmgt").find(unit.front());
  const bool is_unit =
      power != std::string_view::npos &&
      (unit.size() < 2 || (power > 0 && (unit.substr(1) == "b" || unit.substr(1) == "ib")));
  const double bytes = is_unit ? std::ldexp(number, 10 * static_cast<int>(power)) : 0;
  if (!(bytes >= 1 && bytes < 0x1p63))
    throw UsageError(fmt::format("'{}' is not a size such as 512M or 1.5G", text));
  return static_cast<std::size_t>(bytes);
}

std::string suggest(std::string_view word, const std::vector<std::string>& known) {
  constexpr std::size_t longest_word = 64;
  constexpr std::size_t most_listed = 60;
  if (known.empty()) return "there are none";

  const std::string typed = to_lower(word.substr(0, longest_word));
  const auto distance = [&](const std::string& candidate) {
    return edit_distance(typed, to_lower(candidate.substr(0, longest_word)));
  };
  const std::string& nearest = *std::ranges::min_element(known, {}, distance);
  const bool is_close = distance(nearest) <= std::max<std::size_t>(1, typed.size() / 3) ||
                        (typed.size() > 2 && nearest.starts_with(typed));

  const auto listed = static_cast<std::ptrdiff_t>(std::min(known.size(), most_listed));
  return fmt::format(
      "{}: {}{}", is_close ? fmt::format("did you mean '{}'? Choose from", nearest) : "choose from",
      fmt::join(known.begin(), known.begin() + listed, ", "),
      known.size() > most_listed ? ", ..." : "");
}

}  // namespace ndcl
