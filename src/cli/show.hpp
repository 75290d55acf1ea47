#pragma once

#include <string>

#include "ndcl/data/xdata.hpp"

namespace ndcl::cli {

/// Writes the picture that `ndcl show` would without options, or one in colour of 3 or 4 planes of
/// bytes.
void show_array(const XData& data, const std::string& output);

}  // namespace ndcl::cli
