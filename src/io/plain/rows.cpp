#include "io/plain/rows.hpp"

#include <csv.h>
#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <utility>

#include "ndcl/core/error.hpp"

namespace ndcl {
namespace {

/// With its end, which Python's csv module writes as CR CR LF on Windows.
std::string_view first_line(std::string_view text) {
  const std::size_t end =
      std::ranges::find_if(text, [](char c) { return c == '\r' || c == '\n'; }) - text.begin();
  for (const std::string_view ending : {"\r\r\n", "\r\n"}) {
    if (text.substr(end).starts_with(ending)) return text.substr(0, end + ending.size());
  }
  return text.substr(0, end + 1);
}

/// The last that is neither blank nor a comment.
std::string_view last_line(std::string_view text) {
  while (true) {
    const std::size_t end = std::min(text.find_last_not_of(" \t\r\n"), text.size());
    const std::size_t start = text.find_last_of("\r\n", end) + 1;
    const std::string_view line = text.substr(start, text.find_first_of("\r\n", end) - start);
    if (!line.starts_with("# ")) return line;
    text = text.substr(0, start);
  }
}

}  // namespace

char separator_in(std::string_view text, char usual) {
  const std::string_view last = last_line(text);
  const auto has = [&](auto part) { return last.find(part) != std::string_view::npos; };
  // A tab may also pad a field.
  if (has(",\t")) return ',';
  for (const char separator : {';', '\t', '|', ','}) {
    if (has(separator)) return separator;
  }
  const std::size_t gap = last.find(' ', last.find_first_not_of(' '));
  return last.find_first_not_of(' ', gap) != std::string_view::npos ? ' ' : usual;
}

void for_each_row(std::string_view text, char separator,
                  const std::function<void(const TextRow&)>& take) {
  struct State {
    TextRow row;
    bool is_complete = false;
  } state;
  const auto on_field = [](void* field, std::size_t length, void* data) {
    const std::string_view text(static_cast<const char*>(field), length);
    const std::size_t first = std::min(text.find_first_not_of(' '), text.size());
    static_cast<State*>(data)->row.fields.emplace_back(
        text.substr(first, text.find_last_not_of(' ') + 1 - first));
  };
  const auto on_end = [](int /*ending*/, void* data) {
    static_cast<State*>(data)->is_complete = true;
  };
  csv_parser parser{};
  csv_init(&parser, CSV_REPALL_NL);
  const std::unique_ptr<csv_parser, decltype(&csv_free)> owner(&parser, csv_free);
  csv_set_delim(&parser, static_cast<unsigned char>(separator));

  // A line at a time, so that `take` does not throw through the library.
  for (std::size_t line = 1; !text.empty(); ++line) {
    const std::string_view piece = first_line(text);
    text.remove_prefix(piece.size());
    if (csv_parse(&parser, piece.data(), piece.size(), on_field, on_end, &state) != piece.size())
      throw UsageError(fmt::format("line {}: {}", line, csv_strerror(csv_error(&parser))));
    if (text.empty()) csv_fini(&parser, on_field, on_end, &state);
    if (!std::exchange(state.is_complete, false)) continue;
    if (separator == ' ') std::erase(state.row.fields, "");
    take(state.row);
    state.row.fields.clear();
    state.row.line = line + 1;
  }
}

}  // namespace ndcl
