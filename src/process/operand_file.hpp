#pragma once

#include <string>
#include <string_view>

#include "ndcl/data/xdata.hpp"

namespace ndcl::detail {

/// Whether an operand's text is a location, and neither numbers nor @NAME.
bool names_a_file(std::string_view text);

/// What `load` gives. The library without the module io has a version that refuses.
XData load_operand(const std::string& location);

}  // namespace ndcl::detail
