#pragma once

#include "ndcl/process/pipeline.hpp"
#include "process/passes.hpp"

// The steps that histograms are made of. They read @in, and the axes are in rising order.

namespace ndcl {

/// Keep @least and @greatest in the type of a mean: those given, or else the least and greatest
/// finite value.
Pipeline histogram_range(const ArraySpec& input, const std::vector<std::size_t>& axes,
                         std::optional<double> min, std::optional<double> max);

/// A formula that also reads `low` and `high`. They are that range, or lie 1 apart around it if it
/// is a single value, as in NumPy.
detail::Passes with_outer_edges(Pointwise function, DType real, detail::Operands operands = {});

/// From there to the counts, along the axis after the array's last.
Pipeline histogram_counts(const ArraySpec& input, const std::vector<std::size_t>& axes,
                          std::size_t bins);

/// In the array's type. As in scikit-image, a floating array has 256 bins, and each whole number
/// its own, unless there are more than 65536.
Pipeline otsu_level(const ArraySpec& input, const std::vector<std::size_t>& axes);

}  // namespace ndcl
