#pragma once

#include <string>
#include <string_view>

#include "ndcl/core/text.hpp"

namespace ndcl {

/// `word` written so that `split_words` gives it back.
std::string quote_word(std::string_view word);

}  // namespace ndcl
