// Numbers in a .csv, .tsv or other text file, perhaps under a title and a line of names.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <nlohmann/json.hpp>
#include <utility>

#include "core/text.hpp"
#include "io/formats.hpp"
#include "io/input_file.hpp"
#include "io/plain/cells.hpp"
#include "io/plain/rows.hpp"
#include "ndcl/io/location.hpp"

namespace ndcl {
namespace {

constexpr std::size_t max_table_bytes = std::size_t{1} << 30;
constexpr std::size_t max_title_lines = 1000;

bool is_utf8(std::string_view text) {
  if (std::ranges::all_of(text, [](unsigned char byte) { return byte > 0 && byte < 128; }))
    return true;
  try {
    return text.find('\0') == std::string_view::npos && !nlohmann::json(text).dump().empty();
  } catch (const nlohmann::json::type_error&) {
    return false;
  }
}

/// Such as [mm] or (s), under the names.
bool holds_units(const TextRow& row) {
  const auto is_unit = [](const std::string& field) {
    return (field.starts_with('(') || field.starts_with('[')) && is_column_name(field);
  };
  return std::ranges::any_of(row.fields, is_unit) &&
         std::ranges::all_of(row.fields, [&](const std::string& field) {
           return is_unit(field) || field.empty() || field == "-";
         });
}

/// Beside numbers, a word is more likely a mistake than a name.
bool holds_text(const TextRow& row) {
  return std::ranges::any_of(row.fields, is_column_name) &&
         std::ranges::none_of(row.fields, [](const std::string& field) {
           return !field.empty() && cell_number(field);
         });
}

bool is_comment(const TextRow& row) {
  return !row.fields.empty() && (row.fields.front() == "#" || row.fields.front().starts_with("# "));
}

/// Takes the rows of a file in turn. Throws UsageError with the cause.
class TableReader {
 public:
  TableReader(char separator, bool is_csv) : separator_(separator), is_csv_(is_csv) {}

  void take(const TextRow& row) {
    const auto is_number = [](const std::string& field) { return cell_number(field).has_value(); };
    if (std::ranges::all_of(row.fields, &std::string::empty) && row.fields.size() != 1) {
      // Between rows of values, that may be a row of missing ones.
      if (gap_ == 0 && rows_ > 0 && (!row.fields.empty() || width_ == 1)) gap_ = row.line;
    } else if (rows_ > 0) {
      if (!is_comment(row)) add_values(row);
    } else if (std::ranges::all_of(row.fields, is_number)) {
      begin(row);
    } else {
      above_.push_back(row);
      if (above_.size() > max_title_lines) refuse_values(above_.front());
    }
  }

  StoredArray finish(std::string format) {
    if (rows_ == 0 && above_.empty()) throw UsageError("it is empty");
    if (rows_ == 0) {
      // A quote that is never closed swallows the lines after it.
      const TextRow& last = above_.back();
      if (above_.size() > 1 || last.fields.back().find('\n') != std::string::npos)
        refuse_values(last);
      set_names(last.fields.size());
    }
    check_commas();
    drop_row_numbers();
    std::vector<std::size_t> kept;
    for (std::size_t column = 0; column < width_; ++column) {
      if (is_used_[column] || (!names_.empty() && !names_[column].empty())) kept.push_back(column);
    }
    Geometry geometry;
    const auto values = std::make_shared<std::vector<double>>();
    values->reserve(kept.size() * rows_);
    for (const std::size_t column : kept) {
      if (!names_.empty()) geometry.columns.push_back(names_[column]);
      for (std::size_t row = 0; row < rows_; ++row)
        values->push_back(values_[row * width_ + column]);
    }
    const auto read = [values](std::span<std::byte> bytes) {
      std::memcpy(bytes.data(), values->data(), bytes.size());
    };
    return {std::move(format), {{rows_, kept.size()}, DType::float64}, geometry, read};
  }

 private:
  [[noreturn]] static void refuse_values(const TextRow& row) {
    const auto found = std::ranges::find_if_not(
        row.fields, [](const std::string& field) { return cell_number(field).has_value(); });
    throw UsageError(fmt::format(
        "'{:.40}' in line {} is no real number; a table has only numbers under its names", *found,
        row.line));
  }

  void begin(const TextRow& row) {
    set_names(row.fields.size());
    first_line_ = row.line;
    add_values(row);
  }

  /// The lines above the values are titles, and the last may name the columns.
  void set_names(std::size_t width) {
    width_ = width;
    is_used_.resize(width);
    if (above_.size() > 1 && holds_units(above_.back())) above_.pop_back();
    if (above_.empty()) return;
    TextRow last = above_.back();
    const bool is_commented = is_comment(last);
    if (is_commented) {
      // NumPy writes its header so.
      last.fields.front().erase(0, 2);
      if (separator_ == ' ') last.fields.erase(last.fields.begin());
    }
    if (!is_commented && (!holds_text(last) || follows_names())) refuse_values(last);
    // A spreadsheet pads a title with empty fields.
    const bool is_title = width > 2 && !last.fields.empty() && !last.fields.front().empty() &&
                          std::cmp_equal(std::ranges::count(last.fields, ""), width - 1);
    if (holds_text(last) && last.fields.size() == width && !is_title) {
      names_ = last.fields;
      return;
    }
    // Without names to end them, titles must not be rows that went wrong.
    for (const TextRow& row : above_) {
      if (!is_comment(row) && !is_column_name(row.fields.front()) && !row.fields.front().empty())
        refuse_values(row);
    }
    has_title_ = !is_commented;
  }

  /// Whether the line before the last above the values could be the names as well.
  [[nodiscard]] bool follows_names() const {
    if (above_.size() < 2) return false;
    const TextRow& row = above_[above_.size() - 2];
    return row.line + 1 == above_.back().line && row.fields.size() == width_ && !is_comment(row) &&
           std::ranges::all_of(row.fields, is_column_name);
  }

  void add_values(const TextRow& row) {
    if (gap_ != 0) {
      throw UsageError(fmt::format(
          "line {} is empty, and may be a row of missing values; delete it, or write NaN in it",
          gap_));
    }
    if (row.fields.size() != width_) {
      throw UsageError(fmt::format("line {} has {} fields, and line {} has {}", row.line,
                                   row.fields.size(), first_line_, width_));
    }
    for (std::size_t column = 0; column < width_; ++column) {
      std::string_view field = row.fields[column];
      std::optional<double> number = plain_number(field);
      std::string without_marks;
      if (!number) {
        field = without_marks = ungrouped(row.fields[column]);
        number = cell_number(without_marks);
      }
      if (!number) refuse_values(row);
      values_.push_back(*number);
      if (!field.empty()) is_used_[column] = true;
      has_point_ = has_point_ || field.find('.') != std::string::npos;
      if (field.find(',') == std::string::npos) continue;
      if (comma_.empty()) comma_ = fmt::format("'{:.40}' in line {}", field, row.line);
      has_decimal_comma_ = has_decimal_comma_ || !may_be_thousands(field);
    }
    ++rows_;
  }

  /// Spreadsheets take semicolons where the comma is the decimal sign.
  void check_commas() const {
    if (!comma_.empty() && (has_point_ || (!has_decimal_comma_ && separator_ != ';'))) {
      throw UsageError(fmt::format(
          "{} may have a decimal comma or one between thousands; save the table with decimal "
          "points only",
          comma_));
    }
    if (separator_ == ',' && width_ == 2 && names_.empty() && !has_point_ &&
        (has_title_ || !is_csv_)) {
      throw UsageError(fmt::format(
          "line {} may be two numbers, or one with a decimal comma; save the table with decimal "
          "points, or name each column",
          first_line_));
    }
  }

  /// pandas and R put them first, under an empty name.
  void drop_row_numbers() {
    if (width_ < 2 || rows_ == 0) return;
    const bool has_numbered_columns =
        names_.empty() && rows_ > 1 && std::isnan(values_[0]) && counts_up(1, 1, width_ - 1, 0);
    if (has_numbered_columns && counts_up(width_, width_, rows_ - 1, 0)) {
      values_.erase(values_.begin(), values_.begin() + static_cast<std::ptrdiff_t>(width_));
      --rows_;
      is_used_[0] = false;
    } else if (!names_.empty() && names_[0].empty() &&
               (counts_up(0, width_, rows_, 0) || counts_up(0, width_, rows_, 1))) {
      is_used_[0] = false;
    }
  }

  [[nodiscard]] bool counts_up(std::size_t first, std::size_t stride, std::size_t count,
                               std::size_t start) const {
    for (std::size_t i = 0; i < count; ++i) {
      if (values_[first + i * stride] != static_cast<double>(start + i)) return false;
    }
    return true;
  }

  char separator_;
  bool is_csv_;
  std::vector<TextRow> above_;
  std::vector<std::string> names_;
  /// Row after row.
  std::vector<double> values_;
  std::vector<bool> is_used_;
  std::size_t width_ = 0;
  std::size_t rows_ = 0;
  /// Each is a line's number, or 0.
  std::size_t first_line_ = 0;
  std::size_t gap_ = 0;
  /// The first number with a comma, and its place.
  std::string comma_;
  bool has_decimal_comma_ = false;
  bool has_point_ = false;
  bool has_title_ = false;
};

/// FSL's designs and contrasts have fields above the line /Matrix. Their lines stay, but empty.
std::string without_fsl_header(std::string text) {
  const std::size_t mark = text.find("\n/Matrix");
  if (!text.starts_with('/') || mark == std::string::npos) return text;
  const std::size_t end = std::min(text.find('\n', mark + 1), text.size());
  return text.replace(0, end, std::ranges::count(text.substr(0, end), '\n'), '\n');
}

}  // namespace

StoredArray open_table(const std::filesystem::path& path) {
  const InputFile file(path);
  if (file.size() > max_table_bytes) file.refuse("a table may have up to 1 GiB");
  const std::string format(format_of(path)->is_mat() ? "text" : format_name(path));
  const std::string bytes = without_fsl_header(file.text(0, file.size()));
  std::string_view text = bytes;
  text.remove_prefix(text.starts_with("\xef\xbb\xbf") ? 3 : 0);
  if (!is_utf8(text)) file.refuse("it is not UTF-8; save it as that");

  const bool names_separator = text.starts_with("sep=") && text.size() > 4;
  const char separator =
      names_separator ? text[4] : separator_in(text, format == "CSV" ? ',' : '\t');
  TableReader table(separator, format == "CSV");
  for_each_row(text, separator, [&](const TextRow& row) {
    if (row.line > 1 || !names_separator) table.take(row);
  });
  return table.finish(format);
}

}  // namespace ndcl
