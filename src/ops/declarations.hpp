#pragma once

#include <optional>

#include "core/axis_list.hpp"
#include "ndcl/engines/window.hpp"
#include "ndcl/process/lengths.hpp"
#include "ndcl/process/pipeline.hpp"
#include "process/builtin.hpp"

namespace ndcl {

// What the source of every step needs, and parameters that mean the same in several.

void declare_size(Parameters& parameters, Lengths<int>& size);
void declare_border(Parameters& parameters, PerAxis<Border>& border, double& cval);
void declare_nan(Parameters& parameters, NanPolicy& nan);
void declare_cval(Parameters& parameters, double& cval, bool has_constant_border);
/// Its lists of values refer to these axes.
Parameter& declare_axes(Parameters& parameters, Axes& axes, DefaultAxes usual = DefaultAxes::space);
/// For distances and differences. A spacing without values gets the array's as the step is planned.
void declare_spacing(Parameters& parameters, PerAxis<double>& spacing, bool& physical);
/// For each axis. It is 1 unless the array's is known.
std::vector<double> spacing_for(const PerAxis<double>& spacing, const Shape& shape,
                                const Axes& axes);

/// Those that are listed, or else those in space. None has the length 1.
std::vector<std::size_t> space_axes(const Axes& listed, const ArrayInfo& array);
/// That which is given, or else that of time.
std::size_t frame_axis(std::string_view step, const std::optional<AxisName>& given,
                       const ArrayInfo& array);
Axes as_axes(const std::vector<std::size_t>& numbers);

void declare_gaussian(Parameters& parameters, Lengths<double>& sigma,
                      std::optional<Lengths<double>>& fwhm, double& truncate);
/// From whichever of the two is given.
PerAxis<double> sigma_from(const PerAxis<double>& sigma,
                           const std::optional<Lengths<double>>& fwhm);

}  // namespace ndcl
