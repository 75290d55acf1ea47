#include "ops/composing.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/promotion.hpp"
#include "data/host_cast.hpp"
#include "data/regrid.hpp"
#include "ndcl/core/error.hpp"
#include "process/conversion.hpp"
#include "process/lazy/layout.hpp"
#include "process/vector.hpp"

namespace ndcl {
namespace {

class Expansion final : public Process, public detail::Composite {
 public:
  explicit Expansion(std::function<Array(const Array&, NamedArrays&)> function)
      : function_(std::move(function)) {}

  [[nodiscard]] std::string text() const override { return "compiled"; }

 private:
  [[nodiscard]] std::optional<Array> expand(const Array& input,
                                            NamedArrays& results) const override {
    return function_(input, results);
  }
  void build(PlanBuilder& /*builder*/) const override {}

  std::function<Array(const Array&, NamedArrays&)> function_;
};

}  // namespace

Array bare(const Array& array) {
  return described(array, array.shape());
}

Array described(const Array& values, const Shape& shape, Geometry geometry) {
  detail::ArrayState state = state_of(values);
  state.shape = shape;
  state.geometry = detail::shared(std::move(geometry));
  return Array(std::move(state));
}

Array result_from(const Array& input, const Array& values, const Shape& shape, Geometry geometry) {
  ArrayInfo result{{shape, values.dtype()}, std::move(geometry)};
  drop_untrue(detail::info_of(input), result);
  return described(values, shape, std::move(result.geometry));
}

Array result_from(const Array& input, const Array& values) {
  return result_from(input, values, input.shape(), input.geometry());
}

Array averaging(const Array& array) {
  return astype(bare(array), averaging_type(array.dtype()));
}

Array table_along(std::size_t axis, std::span<const double> numbers, DType dtype) {
  const auto table = std::make_shared<NDArray>(table_of(numbers, dtype));
  table->reshape(Shape().with(axis, numbers.size()));
  return detail::array_of(detail::lazy_of(table));
}

Array table_in(DType dtype, const NDArray& values) {
  return detail::array_of(detail::lazy_of(std::make_shared<NDArray>(cast_on_host(values, dtype))));
}

std::vector<double> known_values(const Operand& operand, std::string_view name) {
  if (!operand.array()) return operand.numbers();
  if (operand.is_given_at_run())
    throw UsageError(
        fmt::format("{} must be known before the run, so give it in place of @NAME", name));
  require_real(name, operand.array()->dtype());
  return cast_on_host(*operand.array(), DType::float64).to_vector<double>();
}

Array filled(const Shape& shape, double value, DType dtype) {
  const auto values = std::make_shared<NDArray>(shape, dtype);
  std::visit([&]<class T>(T own) { std::ranges::fill(values->overwrite<T>(), own); },
             fusion::rounded_to(dtype, value));
  return detail::array_of(detail::lazy_of(values));
}

Pipeline expanding(std::function<Array(const Array&, NamedArrays&)> function) {
  return Expansion(std::move(function));
}

}  // namespace ndcl
