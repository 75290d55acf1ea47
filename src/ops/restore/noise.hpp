#pragma once

#include "ndcl/core/parameters.hpp"
#include "ndcl/process/axes.hpp"
#include "ndcl/process/pipeline.hpp"

// What the steps share whose strength follows the noise.

namespace ndcl {

void declare_noise(Parameters& parameters, std::optional<double>& noise);

/// One number for each channel.
std::map<std::string, ArrayInfo> noise_result(const ArrayInfo& input, const Axes& listed);

/// Keeps an array that is in units of its noise as @scaled. Gives for each channel by how much
/// elements two apart differ more than noise alone would, as a share of that.
Pipeline measuring_detail(const ArrayInfo& input, const std::vector<std::size_t>& axes);

/// Keeps @noise, which is given or else estimated along the axes. `filter` then gets the array in
/// units of that, in the type of a mean. Without noise, the array stays as it is.
Pipeline in_units_of_noise(const ArrayInfo& input, const std::vector<std::size_t>& axes,
                           std::optional<double> noise, Pipeline filter);

}  // namespace ndcl
