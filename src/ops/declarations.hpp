#pragma once

#include <vector>

#include "ndcl/core/parameters.hpp"
#include "ndcl/ops/window.hpp"

// Parameters that mean the same in several steps.

namespace ndcl {

void declare_size(Parameters& parameters, PerAxis<int>& size);
void declare_border(Parameters& parameters, PerAxis<Border>& border, double& cval);
void declare_nan(Parameters& parameters, NanPolicy& nan);
void declare_gaussian(Parameters& parameters, PerAxis<double>& sigma, double& truncate);
void declare_axes(Parameters& parameters, std::vector<int>& axes);

/// The listed axes in rising order, or all if none is listed, without those of length 1. Throws
/// UsageError for one that is listed twice.
std::vector<std::size_t> chosen_axes(const std::vector<int>& listed, const Shape& shape);

bool is_chosen(const std::vector<int>& listed, const Shape& shape, std::size_t axis);

}  // namespace ndcl
