#pragma once

#include <functional>
#include <string>
#include <vector>

#include "ndcl/core/shape.hpp"
#include "ndcl/runtime/clapp.hpp"

namespace ndcl::cli {

/// Runs something on made-up values, for the sake of its kernels.
using Work = std::function<void(const CLapp&)>;

std::vector<Work> work_of_steps(const std::vector<std::string>& pipelines,
                                const std::vector<Shape>& shapes, const std::vector<DType>& dtypes);

/// The reconstructions, and the steps and operations on Arrays that most programs have.
std::vector<Work> common_work(const std::vector<Shape>& shapes, const std::vector<DType>& dtypes);

}  // namespace ndcl::cli
