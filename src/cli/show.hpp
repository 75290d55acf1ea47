#pragma once

#include <string>

#include "ndcl/data/xdata.hpp"

namespace ndcl::cli {

/// Writes the picture that `ndcl show` would without options.
void show_array(const XData& data, const std::string& output);

}  // namespace ndcl::cli
