#include "runtime/source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <fstream>
#include <iterator>
#include <optional>
#include <set>
#include <vector>

#include "core/text.hpp"
#include "ndcl/core/error.hpp"
#include "ndcl/core/path.hpp"
#include "system/files.hpp"
#include "system/machine.hpp"

namespace ndcl {
namespace fs = std::filesystem;
namespace {

constexpr std::size_t max_source_bytes = std::size_t{16} << 20;
constexpr std::size_t max_include_depth = 64;
constexpr std::string_view own_prefix = "ndcl/";

struct SourceFile {
  /// As the compiler's log shows it.
  std::string name;
  /// The same for every way to reach the file.
  std::string identity;
  std::string text;
};

SourceFile read_source(const fs::path& path) {
  std::error_code error;
  const std::size_t size = fs::file_size(path, error);
  if (!error && size > max_source_bytes) error = std::make_error_code(std::errc::file_too_large);
  std::ifstream file(path, std::ios::binary);
  if (!error && !file) error = std::make_error_code(std::errc::permission_denied);
  if (error) {
    throw FileError(fmt::format("cannot read the kernel '{}': {}", text_of(path), error.message()));
  }
  return {text_of(path),
          text_of(weakly_canonical(absolute(path))),
          {std::istreambuf_iterator<char>(file), {}}};
}

bool is_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

std::optional<SourceFile> find_own(std::string_view name) {
  const std::string_view relative = name.substr(own_prefix.size());
  const std::string search_path = system::environment("NDCL_KERNEL_PATH");
  for (const std::string_view folder : split(search_path, system::list_separator())) {
    const fs::path path = path_of(folder) / path_of(relative);
    if (!folder.empty() && is_file(path)) return read_source(path);
  }
  for (const EmbeddedFile& file : embedded_kernels()) {
    if (file.name == relative) {
      return SourceFile{std::string(name), std::string(name), std::string(file.text)};
    }
  }
  return std::nullopt;
}

/// Whether a block comment is open after `line`.
bool ends_in_comment(std::string_view line, bool in_comment) {
  bool in_string = false;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const std::string_view pair = line.substr(i, 2);
    if (in_string) {
      in_string = line[i] != '"';
      if (line[i] == '\\') ++i;
    } else if (pair == (in_comment ? "*/" : "/*")) {
      in_comment = !in_comment;
      ++i;
    } else if (!in_comment) {
      if (pair == "//") break;
      in_string = line[i] == '"';
    }
  }
  return in_comment;
}

std::string c_string(std::string_view text) {
  std::string literal = "\"";
  for (const char c : text) {
    // '?' could start a trigraph.
    const bool is_special =
        c == '"' || c == '\\' || c == '?' || static_cast<unsigned char>(c) < ' ';
    literal += is_special ? fmt::format("\\{:03o}", static_cast<int>(c)) : std::string(1, c);
  }
  return literal + '"';
}

class Expander {
 public:
  explicit Expander(const Defines& defines, std::vector<std::string> include_folders = {})
      : include_folders_(std::move(include_folders)) {
    for (const auto& [name, value] : defines) {
      if ((name + value).find_first_of("\r\n") != std::string::npos) {
        throw UsageError(fmt::format("the macro '{}' must fit on one line", name));
      }
      text_ += fmt::format("#define {} {}\n", name, value);
    }
  }

  void add(const SourceFile& file) {
    // A file that includes itself again relies on a guard, which would leave nothing of it.
    if (std::ranges::find(open_, file.identity) != open_.end()) return;
    if (open_.size() == max_include_depth || text_.size() > max_source_bytes) {
      throw BuildError(fmt::format("{}: includes nest deeper than {} or add up to more than {}",
                                   file.name, max_include_depth, format_bytes(max_source_bytes)));
    }
    if (!open_.empty()) included_.insert(file.identity);
    open_.push_back(file.identity);
    add_lines(file);
    open_.pop_back();
  }

  [[nodiscard]] bool has_included(const SourceFile& file) const {
    return included_.contains(file.identity);
  }

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  void add_lines(const SourceFile& file) {
    std::string_view body = file.text;
    if (body.starts_with("\xEF\xBB\xBF")) body.remove_prefix(3);
    const std::vector<std::string_view> lines = split(body, '\n');
    const auto is_once = [](std::string_view line) {
      return directive(line, "pragma").value_or("").starts_with("once");
    };

    // The compiler sees one file, where `#pragma once` means nothing, so it becomes a guard.
    const bool has_guard = std::ranges::any_of(lines, is_once);
    if (has_guard) {
      const std::size_t number = guards_.try_emplace(file.identity, guards_.size()).first->second;
      text_ += fmt::format("#ifndef NDCL_ONCE_{0}\n#define NDCL_ONCE_{0}\n", number);
    }
    mark_line(file, 1);
    bool in_comment = false;
    bool has_included = false;
    for (std::size_t i = 0; i < lines.size(); ++i) {
      if (const auto included = in_comment ? std::nullopt : find_include(file, lines[i])) {
        add(*included);
        mark_line(file, i + 1);
        text_ +=
            lines[i].substr(lines[i].find_first_of("\">", lines[i].find_first_of("\"<") + 1) + 1);
        has_included = true;
      } else if (!is_once(lines[i])) {
        text_ += lines[i];
      }
      text_ += '\n';
      // A #line inside a branch that is skipped has no effect, so say it again after the branch.
      const bool ends_branch = directive(lines[i], "endif") || directive(lines[i], "else");
      in_comment = ends_in_comment(lines[i], in_comment);
      if (has_included && ends_branch && !in_comment) mark_line(file, i + 2);
    }
    if (has_guard) text_ += "#endif\n";
  }

  /// An include that is not found is left to the compiler: it may lie in a branch that is skipped.
  [[nodiscard]] std::optional<SourceFile> find_include(const SourceFile& from,
                                                       std::string_view line) const {
    const std::string_view target = directive(line, "include").value_or("");
    const std::size_t close = target.find_first_of("\">", 1);
    if (close == std::string_view::npos || (target[0] != '"' && target[0] != '<'))
      return std::nullopt;
    const std::string_view name = target.substr(1, close - 1);
    if (name.starts_with(own_prefix)) return find_own(name);
    const fs::path beside = path_of(from.name).parent_path() / path_of(name);
    if (is_file(beside)) return read_source(beside);
    for (const std::string& folder : include_folders_) {
      if (const fs::path path = path_of(folder) / path_of(name); is_file(path))
        return read_source(path);
    }
    return std::nullopt;
  }

  void mark_line(const SourceFile& file, std::size_t number) {
    text_ += fmt::format("#line {} {}\n", number, c_string(file.name));
  }

  std::vector<std::string> include_folders_;
  std::string text_;
  std::vector<std::string> open_;
  std::set<std::string> included_;
  std::map<std::string, std::size_t> guards_;
};

std::vector<SourceFile> read_folder(const fs::path& folder) {
  std::set<fs::path> paths;
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(folder, error)) {
    const fs::path& path = entry.path();
    const bool is_hidden = text_of(path.filename()).starts_with('.');
    if (!is_hidden && to_lower(text_of(path.extension())) == ".cl") paths.insert(path);
  }
  if (paths.empty()) {
    throw FileError(fmt::format("cannot load kernels from '{}': {}", text_of(folder),
                                error ? error.message() : "the folder holds no .cl file"));
  }
  std::vector<SourceFile> files;
  std::ranges::transform(paths, std::back_inserter(files), read_source);
  return files;
}

}  // namespace

std::optional<std::string_view> directive(std::string_view line, std::string_view keyword) {
  for (const std::string_view token : {std::string_view("#"), keyword, std::string_view()}) {
    line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
    if (!line.starts_with(token)) return std::nullopt;
    line.remove_prefix(token.size());
  }
  return line;
}

std::string expand_source(std::string_view source, const Defines& defines) {
  Expander expander(defines);
  expander.add({"<source>", "<source>", std::string(source)});
  return expander.text();
}

std::vector<std::string> line_places(std::string_view expanded) {
  std::vector<std::string> places;
  std::string_view file = "<macros>";
  std::size_t number = 1;
  for (const std::string_view line : split(expanded, '\n')) {
    places.push_back(fmt::format("{}:{}", file, number++));
    const std::string_view mark = directive(line, "line").value_or("");
    if (!mark.ends_with('"')) continue;
    std::from_chars(mark.data(), mark.data() + mark.size(), number);
    file = mark.substr(0, mark.size() - 1).substr(std::min(mark.find('"') + 1, mark.size() - 1));
  }
  return places;
}

std::string locate_errors(std::string_view log, std::string_view expanded) {
  const std::vector<std::string> places = line_places(expanded);
  constexpr std::string_view prefix = "<kernel>:";
  std::string located;
  for (std::string_view line : split(log, '\n')) {
    std::size_t index = 0;
    const char* const end = line.data() + line.size();
    const char* const rest = line.starts_with(prefix)
                                 ? std::from_chars(line.data() + prefix.size(), end, index).ptr
                                 : end;
    if (index >= 1 && index <= places.size()) {
      located += places[index - 1];
      line = {rest, end};
    }
    located.append(line).push_back('\n');
  }
  return located.substr(0, located.find_last_not_of('\n') + 1);
}

std::string expand_path(const fs::path& path, const Defines& defines) {
  return expand_together("", {path}, defines, {});
}

std::string expand_together(std::string_view source, const std::vector<fs::path>& paths,
                            const Defines& defines,
                            const std::vector<std::string>& include_folders) {
  std::vector<SourceFile> files;
  if (!source.empty()) files.push_back({"<source>", "<source>", std::string(source)});
  for (const fs::path& path : paths) {
    std::error_code ignored;
    std::ranges::move(
        fs::is_directory(path, ignored) ? read_folder(path) : std::vector{read_source(path)},
        std::back_inserter(files));
  }

  // A file that another includes is left to that one.
  Expander survey(defines, include_folders);
  for (const SourceFile& file : files) {
    if (!survey.has_included(file)) survey.add(file);
  }
  Expander expander(defines, include_folders);
  for (const SourceFile& file : files) {
    if (!survey.has_included(file)) expander.add(file);
  }
  return expander.text();
}

}  // namespace ndcl
