#include "ndcl/array/random.hpp"

#include <fmt/format.h>

#include "array/bounds.hpp"
#include "array/lookup.hpp"
#include "array/types.hpp"
#include "core/promotion.hpp"
#include "ndcl/array/elementwise.hpp"
#include "ndcl/array/ordering.hpp"
#include "ndcl/array/shaping.hpp"
#include "ndcl/core/error.hpp"
#include "process/lazy/formula_op.hpp"
#include "runtime/signature.hpp"

namespace ndcl {
namespace {

std::string real_distribution(const char* name, DType dtype) {
  if (!is_floating(dtype) || is_complex(dtype))
    throw UsageError(fmt::format("{} gives float32 or float64, not {}", name, name_of(dtype)));
  return fmt::format("{}_{}(seed, draw, index)", name, opencl_type(dtype));
}

}  // namespace

RandomGenerator::RandomGenerator(Where where, Array seed) : where_(std::move(where)) {
  detail::require_integers("RandomGenerator", "seeds", seed);
  seed_ = reshape(astype(std::move(seed), DType::uint64), {}).with_geometry({});
}

Array RandomGenerator::draw(const char* name, const Shape& shape, DType dtype,
                            const std::string& expression, Array parameter) {
  const auto& op = detail::FormulaOp::of({name,
                                          dtype,
                                          expression,
                                          {{"parameter", parameter.dtype()},
                                           {"index", DType::int64},
                                           {"seed", DType::uint64},
                                           {"draw", DType::uint64}},
                                          0,
                                          "array/random.cl",
                                          100});
  std::array operands{std::move(parameter),
                      reshape(arange(where_, shape.count()), {shape.begin(), shape.end()}), seed_,
                      astype(draws_++, DType::uint64)};
  return apply_formula(op, operands);
}

Array RandomGenerator::uniform(const Shape& shape, DType dtype) {
  return draw("uniform", shape, dtype, real_distribution("uniform", dtype));
}

Array RandomGenerator::normal(const Shape& shape, DType dtype) {
  return draw("normal", shape, dtype, real_distribution("normal", dtype));
}

Array RandomGenerator::integers(std::int64_t low, std::int64_t high, const Shape& shape,
                                DType dtype) {
  const bool fits =
      low < high && (dtype == DType::boolean ? low >= 0 && high <= 2
                                             : is_integer(dtype) && detail::fits_in(low, dtype) &&
                                                   detail::fits_in(high - 1, dtype));
  if (!fits) {
    throw UsageError(fmt::format("integers: from {} up to before {} is no range of {}", low, high,
                                 name_of(dtype)));
  }
  const std::uint64_t count = static_cast<std::uint64_t>(high) - static_cast<std::uint64_t>(low);
  return astype(draw("integers", shape, DType::uint64,
                     "uniform_below(random_words(seed, draw, index), parameter)",
                     astype(count, DType::uint64)) +
                    static_cast<std::uint64_t>(low),
                dtype);
}

Array RandomGenerator::poisson(Array means) {
  const Shape shape = means.shape();
  // A bare number is on no device.
  const Array rates = astype(std::move(means), DType::float32) + zeros(where_, {});
  const Array is_unfit = detail::within(astype(!((rates >= 0) & (rates <= 1e12)), DType::int8),
                                        {0, 0, "poisson: a mean is not a number from 0 to 1e12"});
  return draw("poisson", shape, DType::int64, "poisson(seed, draw, index, parameter)",
              where(is_unfit, 0, rates));
}

Array RandomGenerator::permutation(std::size_t count) {
  return argsort(integers(INT64_MIN, INT64_MAX, {count}), 0);
}

}  // namespace ndcl
