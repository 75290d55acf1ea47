#pragma once

#include <optional>

#include "engines/axis_lines.hpp"
#include "engines/reduce.hpp"

namespace ndcl {

/// A reduction of a few values, such as a pixel's colours, as a formula of slices. That fuses with
/// what reads it, and has a result in each vector lane. Gives nothing if the engine is the better.
std::optional<fusion::Value> summarise_unrolled(detail::Planner& planner,
                                                const fusion::Value& input, Summary op,
                                                const AxisLines& lines, const Shape& result);

}  // namespace ndcl
