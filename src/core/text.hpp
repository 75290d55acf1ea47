#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace ndcl {

/// The pieces between separators, empty ones included.
std::vector<std::string_view> split(std::string_view text, char separator);

std::string to_lower(std::string_view text);
bool contains_ignoring_case(std::string_view text, std::string_view part);

/// The value of an environment variable; empty when it is unset.
std::string environment(const char* name);

/// ndcl's folder in the one that an XDG variable names, or else in `in_home`. Empty without a home.
std::string user_folder(const char* variable, const std::string& in_home);

/// Letters, digits and the underscore.
bool is_word_part(char c);
/// As in C.
bool is_identifier(std::string_view text);

/// "1.5 GiB".
std::string format_bytes(std::size_t bytes);

/// The way out after an unknown word: "did you mean 'size'? Known: size, border".
std::string suggest(std::string_view word, const std::vector<std::string>& known);

}  // namespace ndcl
