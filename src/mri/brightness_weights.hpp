#pragma once

#include "ndcl/mri/methods.hpp"

namespace ndcl::detail {

/// Least squares with a Tikhonov weight for each pixel. One weight for all leaves either noise or
/// the ghosts of bright parts, so that gives only a first image, and its bright pixels get less.
NDArray solve_by_brightness(const ImagingProblem& problem, double first_weight,
                            std::size_t iterations, double tolerance, const Monitor& monitor);

/// The monitor, which also ends a solver whose residual is below the tolerance.
Monitor until_residual(double tolerance, const Monitor& monitor);

}  // namespace ndcl::detail
