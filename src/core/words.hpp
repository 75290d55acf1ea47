#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ndcl {

/// Splits at white space. Single or double quotes keep a stretch together and are dropped.
std::vector<std::string> split_words(std::string_view text);

/// `word` written so that `split_words` gives it back.
std::string quote_word(std::string_view word);

}  // namespace ndcl
