#pragma once

#include "engines/code/tokens.hpp"

namespace ndcl {

/// Makes 1/2 a half, which C takes for 0. C's rule stays for an index in square brackets, and for a
/// numerator with `taps`, a cast, or a variable that the code declares whole, unless it is divided
/// by `taps`. `one` is 1 in the code's floating type.
void keep_fractions(std::vector<Token>& tokens, const std::string& one);

}  // namespace ndcl
