#pragma once

#include <optional>
#include <string>
#include <string_view>

// What one field of a table holds.

namespace ndcl {

/// Without the marks between thousands, where they can be nothing else: spaces, or points and
/// commas before the other one.
std::string ungrouped(const std::string& field);

/// Only as C writes it.
std::optional<double> plain_number(std::string_view field);

/// With a decimal point or comma. What spreadsheets, R and BIDS write for a missing value is NaN.
std::optional<double> cell_number(std::string field);

/// Neither a number nor what is left of one, such as #DIV/0! or 1.2.3.
bool is_column_name(const std::string& field);

/// Whether a number's comma may also lie between thousands, as in 1,234.
bool may_be_thousands(std::string_view field);

}  // namespace ndcl
