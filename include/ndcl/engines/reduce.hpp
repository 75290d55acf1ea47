#pragma once

#include <span>
#include <string_view>

#include "ndcl/engines/window.hpp"
#include "ndcl/process/plan_builder.hpp"

#pragma GCC visibility push(default)
namespace ndcl {

enum class Reduction { sum, mean, std, min, max, rss, count, median, percentile, argmin, argmax };
std::span<const std::string_view> names_of(Reduction);

/// The axes, or all if none is listed, get the length 1. min and max keep the type, and count,
/// argmin and argmax give int64. A sum of whole numbers is exact, as uint64 if they are unsigned
/// and else as int64, and wraps beyond that. The others have that of a mean, made real for std and
/// rss. Throws UsageError for an order among complex values or among none.
ArraySpec reduced_spec(const ArraySpec& input, Reduction op, const Axes& axes);

/// Accuracy does not fall with the count, and every run on a device gives the same bits. It takes
/// the reductions up to `count`; for the others, add the step `Reduce`.
void add_reduction(PlanBuilder& builder, Reduction op, const Axes& axes,
                   NanPolicy nan = NanPolicy::propagate);

}  // namespace ndcl
#pragma GCC visibility pop
