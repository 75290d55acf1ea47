#include <functional>

#include "reference/common.hpp"

namespace ndcl::test {
namespace {

/// Errors are measured against `slack` times the larger of the result and `floor`.
Expected each(const NDArray& input, Exact slack, const std::function<Wide(Wide)>& function,
              Exact floor = 0) {
  Expected expected{input.shape()};
  for (const Wide value : widened(input)) {
    const Wide result = function(value);
    expected.add(result, slack * std::max(floor, finite_magnitude(result)));
  }
  return expected;
}

const std::map<std::string, Wide (*)(Wide)> meanings{
    {"x * 0.5 - x / 4", [](Wide x) { return x / 4.0L; }},
    {"x * x * 3", [](Wide x) { return x * x * 3.0L; }},
    {"abs(x) > 40.25 ? conj(x) : -x", [](Wide x) { return std::abs(x) > 40.25L ? conj(x) : -x; }},
    {"sqrt(abs(x)) * x / (abs(x) + 1)",
     [](Wide x) { return std::sqrt(std::abs(x)) * x / (std::abs(x) + 1); }},
    {"real(x) * (1 + imag(x) * imag(x))",
     [](Wide x) { return Wide(x.real() * (1 + x.imag() * x.imag())); }},
    {"x / (x * x + 1e5)", [](Wide x) { return x / (x * x + 1e5L); }}};

}  // namespace

Expected definition(const NDArray& input, const CastOptions& options) {
  return each(input, 0, [&](Wide x) {
    return dispatch(*options.to, [x]<class T>(T /*unused*/) -> Wide {
      if constexpr (std::is_integral_v<T> && !std::is_same_v<T, bool>) {
        return is_nan(x)
                   ? 0
                   : std::clamp<Exact>(std::nearbyint(x.real()), std::numeric_limits<T>::lowest(),
                                       std::numeric_limits<T>::max());
      } else if constexpr (std::is_arithmetic_v<T>) {
        return static_cast<T>(x.real());
      } else {
        return T(x);
      }
    });
  });
}

Expected definition(const NDArray& input, const ScaleOptions& options) {
  return each(
      input, 1, [&](Wide x) { return x * Exact(options.by) + Exact(options.offset); },
      std::abs(options.offset));
}

Expected definition(const NDArray& input, const ClipOptions& options) {
  return each(input, 0, [&](Wide x) {
    return std::clamp<Exact>(x.real(), options.min.value_or(-infinity),
                             options.max.value_or(infinity));
  });
}

Expected definition(const NDArray& input, const ThresholdOptions& options) {
  return each(input, 0, [&](Wide x) { return x.real() > options.level; });
}

Expected definition(const NDArray& input, const PowOptions& options) {
  const Exact exponent = options.exponent.value();
  return each(input, 4, [&](Wide x) {
    return is_complex(input.dtype()) ? std::pow(x, exponent) : std::pow(x.real(), exponent);
  });
}

Expected definition(const NDArray& input, const LogOptions& options) {
  const Exact divisor = options.base ? std::log(*options.base) : 1;
  return each(
      input, 1,
      [&](Wide x) {
        return (is_complex(input.dtype()) ? std::log(x) : std::log(x.real())) / divisor;
      },
      1);
}

Expected definition(const NDArray& input, const ExprOptions& options) {
  return each(input, 2, meanings.at(options.code));
}

std::vector<std::string> reference_codes() {
  std::vector<std::string> codes;
  codes.reserve(meanings.size());
  for (const auto& [code, meaning] : meanings) codes.push_back(code);
  return codes;
}

template <UnaryKind Kind>
Expected definition(const NDArray& input, const UnaryOptions<Kind>& /*options*/) {
  const bool is_exact =
      Kind == UnaryKind::real || Kind == UnaryKind::imag || Kind == UnaryKind::conj;
  return each(input, is_exact ? 0 : 1, [](Wide x) {
    return std::array<Wide, 6>{
        -x, std::abs(x), x.real(), x.imag(), std::arg(x), std::conj(x)}[static_cast<int>(Kind)];
  });
}

template <ArithmeticKind Kind>
Expected definition(const NDArray& input, const ArithmeticOptions<Kind>& options) {
  const auto& array = options.value.array();
  const std::vector<Wide> seconds =
      array ? widened(*array) : std::vector<Wide>{options.value.numbers().front()};
  const std::vector<Wide> values = widened(input);
  Expected expected{input.shape()};
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Wide x = values[i];
    const Wide y =
        seconds[array ? broadcast_index(array->shape(), input.shape().position_of(i)) : 0];
    const Wide result = std::array{x + y, x - y, x * y,
                                   y.imag() == 0 ? x / y.real() : x / y}[static_cast<int>(Kind)];
    expected.add(result, Kind <= ArithmeticKind::subtract ? std::abs(x) + std::abs(y)
                                                          : finite_magnitude(result));
  }
  return expected;
}

const References<Cast, Scale, Clip, Threshold, Negate, Abs, Real, Imag, Phase, Conj, Pow, Log, Expr,
                 Add, Subtract, Multiply, Divide>
    pointwise_references([](const NDArray& input, const auto& options) {
      return definition(input, options);
    });

}  // namespace ndcl::test
