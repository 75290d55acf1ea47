#pragma once

#include <functional>
#include <string_view>

#include "ndcl/data/xdata.hpp"

namespace ndcl {

/// Why an array cannot be written as lines of text; empty if it can.
std::string why_no_table(const Shape& shape);

/// A line for each place on axis 0. An array of more than two axes first loses those of length 1.
void write_table(const NDArray& array, const Geometry& geometry, char separator,
                 const std::function<void(std::string_view)>& write);

}  // namespace ndcl
