#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#pragma GCC visibility push(default)
namespace ndcl {

// For front ends that should read and answer as ndcl does.

/// Splits at white space. Single or double quotes keep a stretch together and are dropped. Throws
/// UsageError for a quote that is never closed.
std::vector<std::string> split_words(std::string_view text);

/// Of ASCII's letters.
std::string to_lower(std::string_view text);

/// A line for each row, with the columns aligned.
std::string format_table(const std::vector<std::vector<std::string>>& rows);

/// "1.5 GiB".
std::string format_bytes(std::size_t bytes);

/// Reads a size such as 512M or 1.5GiB, in powers of 1024. Throws UsageError.
std::size_t parse_bytes(std::string_view text);

/// The way out after an unknown word: "did you mean 'size'? Choose from: size, border".
std::string suggest(std::string_view word, const std::vector<std::string>& known);

}  // namespace ndcl
#pragma GCC visibility pop
