#pragma once

#include <map>
#include <span>
#include <string>

#include "engines/code/tokens.hpp"

namespace ndcl {

/// About how many operations some statements take. A loop goes round as often as the numbers in its
/// head suggest, written out or named. Without any, it is taken to go `usual_rounds` times.
double count_operations(std::span<const Token> tokens, const std::map<std::string, double>& numbers,
                        double usual_rounds);

}  // namespace ndcl
