#include "support/reference.hpp"

#include <fmt/format.h>

#include <cmath>
#include <optional>

namespace ndcl::test {
namespace {

/// Folds a position back step by step, as one would on paper.
std::optional<long> fold(long i, long length, Border border) {
  while (i < 0 || i >= length) {
    if (border == Border::shrink || border == Border::constant) return std::nullopt;
    if (border == Border::nearest || length == 1) return i < 0 ? 0 : length - 1;
    if (border == Border::wrap) i += i < 0 ? length : -length;
    if (border == Border::reflect) i = i < 0 ? -1 - i : 2 * length - 1 - i;
    if (border == Border::mirror) i = i < 0 ? -i : 2 * length - 2 - i;
  }
  return i;
}

template <class T>
T on_axis(const PerAxis<T>& parameter, std::size_t axis, T otherwise) {
  const std::vector<T>& values = parameter.values();
  return values.size() == 1 ? values[0] : axis < values.size() ? values[axis] : otherwise;
}

class Windows {
 public:
  Windows(const NDArray& input, const PerAxis<int>& size, const PerAxis<Border>& border,
          double cval)
      : shape_(input.shape()), values_(widened(input)), cval_(cval) {
    for (std::size_t axis = 0; axis < std::max(shape_.rank(), size.values().size()); ++axis) {
      sizes_.push_back(size.values().size() == 1 && shape_[axis] == 1 ? 1 : on_axis(size, axis, 1));
      borders_.push_back(on_axis(border, axis, border.values().back()));
    }
  }

  /// The values that count in the window around an element.
  const std::vector<Wide>& around(std::size_t index) {
    centre_ = shape_.position_of(index);
    centre_.resize(sizes_.size());
    window_.clear();
    gather(0, 0, false);
    return window_;
  }

 private:
  void gather(std::size_t axis, std::size_t index, bool is_outside) {
    if (axis == sizes_.size()) return window_.push_back(is_outside ? cval_ : values_[index]);
    for (long k = 0; k < sizes_[axis]; ++k) {
      const auto i = fold(static_cast<long>(centre_[axis]) - sizes_[axis] / 2 + k,
                          static_cast<long>(shape_[axis]), borders_[axis]);
      if (!i && borders_[axis] == Border::shrink) continue;
      gather(axis + 1, index + i.value_or(0) * shape_.stride(axis), is_outside || !i);
    }
  }

  Shape shape_;
  std::vector<Wide> values_;
  Wide cval_;
  std::vector<long> sizes_;
  std::vector<Border> borders_;
  Position centre_;
  std::vector<Wide> window_;
};

bool is_nan(Wide value) {
  return std::isnan(value.real()) || std::isnan(value.imag());
}

long double finite_magnitude(Wide value) {
  const auto part = [](long double x) { return std::isfinite(x) ? std::abs(x) : 0; };
  return std::max(part(value.real()), part(value.imag()));
}

bool is_close(long double value, long double expected, long double allowed) {
  return value == expected || (std::isnan(value) && std::isnan(expected)) ||
         std::abs(value - expected) <= allowed;
}

}  // namespace

Expected reference_mean(const NDArray& input, const MeanOptions& options) {
  Windows windows(input, options.size, options.border, options.cval);
  Expected expected;
  for (std::size_t index = 0; index < input.count(); ++index) {
    Wide sum = 0;
    long double count = 0;
    long double scale = 0;
    for (const Wide value : windows.around(index)) {
      if (options.nan == NanPolicy::omit && is_nan(value)) continue;
      sum += value;
      count += 1;
      scale = std::max(scale, finite_magnitude(value));
    }
    expected.values.emplace_back(sum.real() / count,
                                 is_complex(input.dtype()) ? sum.imag() / count : 0);
    expected.scales.push_back(scale);
  }
  return expected;
}

std::string first_mismatch(const NDArray& result, const Expected& expected) {
  const std::vector<Wide> values = widened(result);
  if (values.size() != expected.values.size()) return "the element counts differ";
  const long double tolerance = real_of(result.dtype()) == DType::float32 ? 1e-6L : 1e-14L;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const Wide wanted = expected.values[i];
    const long double allowed = tolerance * expected.scales[i];
    if (is_close(values[i].real(), wanted.real(), allowed) &&
        is_close(values[i].imag(), wanted.imag(), allowed))
      continue;
    return fmt::format("at ({}): {:.17g}{:+.17g}i, not {:.17g}{:+.17g}i",
                       fmt::join(result.shape().position_of(i), ","), values[i].real(),
                       values[i].imag(), wanted.real(), wanted.imag());
  }
  return "";
}

}  // namespace ndcl::test
