#pragma once

#include <functional>
#include <span>

#include "ndcl/array/elementwise.hpp"
#include "ndcl/process/operand.hpp"
#include "ndcl/process/pipeline.hpp"

// What the steps share that are functions of Arrays. Their parameters are numbers of axes by then,
// so they compute on bare arrays, and say last what the result's axes mean.

namespace ndcl {

/// Without its geometry.
Array bare(const Array& array);

/// With that geometry, and a shape that differs at most in its last axes of length 1.
Array described(const Array& values, const Shape& shape, Geometry geometry = {});

/// The same for a step's result, without what has become untrue of the input's geometry.
Array result_from(const Array& input, const Array& values, const Shape& shape, Geometry geometry);
/// With the input's shape and geometry.
Array result_from(const Array& input, const Array& values);

/// In the type of a mean, and bare.
Array averaging(const Array& array);

/// Numbers along one axis, in the type of one component of `dtype`.
Array table_along(std::size_t axis, std::span<const double> numbers, DType dtype);

/// Values that were worked out while planning, in that type.
Array table_in(DType dtype, const NDArray& values);

/// Those of a real operand that planning needs. Throws UsageError, which starts with `name`, if
/// only a run has them.
std::vector<double> known_values(const Operand& operand, std::string_view name);

/// Unlike `full`, it is in memory, and slabs can cut it.
Array filled(const Shape& shape, double value, DType dtype);

/// A function that may give further results, as a process.
Pipeline expanding(std::function<Array(const Array& input, NamedArrays& results)> function);

}  // namespace ndcl
