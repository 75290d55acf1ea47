#pragma once

#include <optional>

#include "core/axis_list.hpp"
#include "ndcl/engines/window.hpp"
#include "ndcl/process/lengths.hpp"
#include "process/builtin.hpp"

namespace ndcl {

// What the source of every step needs, and parameters that mean the same in several.

void declare_size(Parameters& parameters, Lengths<int>& size);
void declare_border(Parameters& parameters, PerAxis<Border>& border, double& cval);
void declare_nan(Parameters& parameters, NanPolicy& nan);
void declare_axes(Parameters& parameters, Axes& axes);
/// For a step whose other parameters have a value for each of those.
Parameter& declare_window_axes(Parameters& parameters, Axes& axes);

void declare_gaussian(Parameters& parameters, Lengths<double>& sigma,
                      std::optional<Lengths<double>>& fwhm, double& truncate);
/// From whichever of the two is given.
PerAxis<double> sigma_from(const PerAxis<double>& sigma,
                           const std::optional<Lengths<double>>& fwhm);

}  // namespace ndcl
