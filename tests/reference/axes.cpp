#include <functional>
#include <numbers>

#include "reference/common.hpp"

namespace ndcl::test {
namespace {

/// The values that reduce to each element of `reduced`.
std::vector<Sample> samples_of(const NDArray& input, const std::vector<int>& axes, NanPolicy nan,
                               Shape& reduced) {
  reduced = input.shape();
  for (std::size_t axis = 0; axis < reduced.rank(); ++axis) {
    if (is_listed(axes, axis)) reduced = reduced.with(axis, 1);
  }
  std::vector<Sample> samples(reduced.count());
  const std::vector<Wide> values = widened(input);
  for (std::size_t i = 0; i < values.size(); ++i)
    samples[broadcast_index(reduced, input.shape().position_of(i))].add(values[i], nan);
  return samples;
}

/// What an output position on an axis is made of: input positions, or none for `outside`, and
/// weights.
using Terms = std::vector<std::pair<std::optional<long>, Wide>>;

/// Maps each axis in turn to the length `length(axis, old)`.
Expected along_axes(const NDArray& input, const std::function<long(std::size_t, long)>& length,
                    const std::function<Terms(std::size_t axis, long i, long old)>& terms,
                    Wide outside = 0) {
  Expected now{input.shape(), widened(input)};
  now.scales.resize(now.values.size());
  for (std::size_t axis = 0; axis < input.shape().rank(); ++axis) {
    const auto old = static_cast<long>(now.shape[axis]);
    Expected next{now.shape.with(axis, length(axis, old))};
    for (std::size_t index = 0; index < next.shape.count(); ++index) {
      Position position = next.shape.position_of(index);
      Wide sum = 0;
      for (const auto& [source, weight] : terms(axis, static_cast<long>(position[axis]), old)) {
        position[axis] = source.value_or(0);
        const Wide value = source ? now.values[now.shape.index_of(position)] : outside;
        sum += weight.imag() == 0 ? value * weight.real() : value * weight;
      }
      next.add(sum, 0);
    }
    now = std::move(next);
  }
  return now;
}

long same_length(std::size_t /*axis*/, long old) {
  return old;
}

Expected against_largest(Expected expected, Exact slack) {
  std::ranges::fill(expected.scales, slack * Sample{expected.values}.largest());
  return expected;
}

Exact percentile_of(const Sample& sample, Exact percent) {
  const Exact place = (sample.count() - 1) * percent / 100;
  const auto at = [&](Exact rank) { return sample.ranked((rank + 0.5L) / sample.count()); };
  return std::lerp(at(std::floor(place)), at(std::ceil(place)), place - std::floor(place));
}

/// With the scale of its error. Whole numbers have none, and wrap round at 64 bits.
std::pair<Wide, Exact> sum_of(const Sample& sample, DType dtype) {
  return dispatch(dtype, [&]<class T>(T /*unused*/) -> std::pair<Wide, Exact> {
    if constexpr (std::is_integral_v<T>) {
      std::uint64_t sum = 0;
      for (const Wide value : sample.values)
        sum += static_cast<std::uint64_t>(static_cast<T>(value.real()));
      return {std::is_signed_v<T> ? static_cast<Exact>(static_cast<std::int64_t>(sum))
                                  : static_cast<Exact>(sum),
              0};
    } else {
      return {sample.sum(), sample.largest() * sample.count()};
    }
  });
}

Exact place_of(const Sample& sample, Exact value) {
  const auto is_it = [&](Wide x) { return x.real() == value || (is_nan(x) && std::isnan(value)); };
  return static_cast<Exact>(std::ranges::find_if(sample.values, is_it) - sample.values.begin());
}

}  // namespace

Expected definition(const NDArray& input, const ReduceOptions& options) {
  Expected expected;
  const std::vector<Sample> all =
      samples_of(input, options.axes, NanPolicy::propagate, expected.shape);
  for (std::size_t index = 0;
       const Sample& sample : samples_of(input, options.axes, options.nan, expected.shape)) {
    const Exact rss = std::sqrt(sample.squares_about(0));
    const Exact count = static_cast<Exact>(
        std::ranges::count_if(sample.values, [](Wide x) { return x != Wide(); }));
    const std::array<std::pair<Wide, Exact>, 11> results{
        {sum_of(sample, input.dtype()),
         {sample.mean(), sample.largest()},
         {sample.deviation(), sample.largest()},
         {sample.ranked(0), 0},
         {sample.ranked(1), 0},
         {rss, rss},
         {count, 0},
         {percentile_of(sample, 50), sample.largest()},
         {percentile_of(sample, options.q.value_or(0)), sample.largest()},
         {place_of(all[index], sample.ranked(0)), 0},
         {place_of(all[index++], sample.ranked(1)), 0}}};
    const auto [value, scale] = results.at(static_cast<int>(options.op.value()));
    expected.add(value, scale);
  }
  return expected;
}

Expected definition(const NDArray& input, const NormalizeOptions& options) {
  Shape reduced;
  const std::vector<Sample> samples = samples_of(input, options.axes, options.nan, reduced);
  std::vector<std::pair<Wide, Exact>> origins_and_units;
  for (const Sample& sample : samples) {
    Sample magnitudes;
    for (const Wide value : sample.values) magnitudes.values.emplace_back(std::abs(value));
    const std::array<std::pair<Wide, Exact>, 3> methods{
        {{sample.ranked(0), sample.ranked(1) - sample.ranked(0)},
         {sample.mean(), sample.deviation()},
         {0, magnitudes.ranked(1)}}};
    origins_and_units.push_back(methods.at(static_cast<int>(options.method)));
  }
  Expected expected{input.shape()};
  for (const Wide value : widened(input)) {
    const std::size_t index =
        broadcast_index(reduced, input.shape().position_of(expected.values.size()));
    const auto [origin, unit] = origins_and_units[index];
    expected.add((value - origin) / (unit == 0 ? 1 : unit),
                 unit == 0 ? 0 : 2 * samples[index].largest() / unit);
  }
  return expected;
}

Expected definition(const NDArray& input, const CropOptions& options) {
  const auto start = [&](std::size_t axis) {
    return on_axis(options.start, input.shape(), axis, std::int64_t{0});
  };
  return along_axes(
      input,
      [&](std::size_t axis, long old) {
        const std::int64_t length = on_axis(options.shape, input.shape(), axis, std::int64_t{0});
        return length > 0 ? length : old - start(axis);
      },
      [&](std::size_t axis, long i, long) {
        return Terms{{i + start(axis), 1}};
      });
}

Expected definition(const NDArray& input, const PadOptions& options) {
  const Shape& shape = input.shape();
  return along_axes(
      input,
      [&](std::size_t axis, long old) {
        return old + on_axis(options.before, shape, axis, 0) +
               on_axis(options.after, shape, axis, 0);
      },
      [&](std::size_t axis, long i, long old) {
        return Terms{{fold(i - on_axis(options.before, shape, axis, 0), old,
                           on_axis(options.border, shape, axis, options.border.values().back())),
                      1}};
      },
      input.dtype() == DType::boolean ? std::min(options.cval, 1.0) : options.cval);
}

Expected definition(const NDArray& input, const PermuteOptions& options) {
  Expected expected;
  for (const int axis : options.order)
    expected.shape = expected.shape.with(expected.shape.rank(), input.shape()[axis]);
  const std::vector<Wide> values = widened(input);
  for (std::size_t index = 0; index < values.size(); ++index) {
    const Position position = expected.shape.position_of(index);
    Position source(position.size());
    for (std::size_t axis = 0; axis < position.size(); ++axis)
      source[options.order[axis]] = position[axis];
    expected.add(values[input.shape().index_of(source)], 0);
  }
  return expected;
}

Expected definition(const NDArray& input, const FlipOptions& options) {
  return along_axes(input, same_length, [&](std::size_t axis, long i, long old) {
    return Terms{{is_listed(options.axes, axis) ? old - 1 - i : i, 1}};
  });
}

Exact bump(Interpolation method, Exact x) {
  const auto sinc = [](Exact t) {
    return t == 0 ? 1 : std::sin(std::numbers::pi_v<Exact> * t) / (std::numbers::pi_v<Exact> * t);
  };
  const auto ramp = [&](int reach) { return std::max<Exact>(0, reach - std::abs(x)); };
  if (method == Interpolation::linear) return ramp(1);
  if (method == Interpolation::lanczos) return std::abs(x) < 3 ? sinc(x) * sinc(x / 3) : 0;
  return std::pow(ramp(2), 3) - 4 * std::pow(ramp(1), 3);
}

/// Of a line that is reflected at its ends. The spline through the values is a series of bumps.
Terms interpolated(Interpolation method, Exact place, Exact width, long length) {
  const long last_knot = method == Interpolation::cubic ? 32 : 0;
  std::map<long, Exact> weights;
  for (long knot = -last_knot; knot <= last_knot; ++knot) {
    const Exact centre = place + knot * width;
    const Exact share =
        last_knot > 0 ? std::sqrt(3.0L) * std::pow(std::sqrt(3.0L) - 2, std::abs(knot)) : 1;
    const long first = std::lround(centre - 3 * width);
    const long last = std::lround(centre + 3 * width);
    Exact sum = 0;
    for (long i = first; i <= last; ++i) sum += bump(method, (i - centre) / width);
    for (long i = first; i <= last; ++i) {
      const long folded = (i % (2 * length) + 2 * length) % (2 * length);
      weights[std::min(folded, 2 * length - 1 - folded)] +=
          share * bump(method, (i - centre) / width) / sum;
    }
  }
  std::erase_if(weights, [](const auto& one) { return one.second == 0; });
  return {weights.begin(), weights.end()};
}

Expected definition(const NDArray& input, const ResizeOptions& options) {
  const auto length = [&](std::size_t axis, long old) {
    const std::int64_t given = on_axis(options.shape, input.shape(), axis, std::int64_t{0});
    return given > 0 ? given
                     : std::max(1L, std::lround(static_cast<double>(old) *
                                                on_axis(options.by, input.shape(), axis, 1.0)));
  };
  std::map<std::pair<std::size_t, long>, Terms> known;
  Expected expected = along_axes(input, length, [&](std::size_t axis, long i, long old) {
    const Exact centre = (i + 0.5L) * old / length(axis, old);
    if (options.method == Interpolation::nearest) return Terms{{static_cast<long>(centre), 1}};
    if (length(axis, old) == old) return Terms{{i, 1}};
    const Exact width =
        options.antialias.value_or(true) ? std::max<Exact>(1, Exact(old) / length(axis, old)) : 1;
    Terms& terms = known[{axis, i}];
    if (terms.empty()) terms = interpolated(options.method, centre - 0.5L, width, old);
    return terms;
  });
  if (options.method != Interpolation::nearest) {
    std::ranges::fill(expected.scales, (options.method == Interpolation::linear ? 1 : 4) *
                                           Sample{widened(input)}.largest());
  }
  return expected;
}

template <FftDirection Kind>
Expected definition(const NDArray& input, const FourierOptions<Kind>& options) {
  constexpr bool is_inverse = Kind == FftDirection::inverse;
  const Exact power = options.norm == FftNorm::ortho                      ? 0.5L
                      : (options.norm == FftNorm::backward) == is_inverse ? 1
                                                                          : 0;
  const auto terms = [&](std::size_t axis, long k, long length) {
    if (!is_listed(options.axes, axis)) return Terms{{k, 1}};
    const long origin = options.centered ? length / 2 : 0;
    Terms all;
    for (long i = 0; i < length; ++i) {
      const Exact angle = (is_inverse ? 2 : -2) * std::numbers::pi_v<Exact> *
                          ((i - origin) * (k - origin) % length) / length;
      all.emplace_back(i, std::polar(std::pow(Exact(length), -power), angle));
    }
    return all;
  };
  return against_largest(along_axes(input, same_length, terms), 4);
}

std::size_t first_transformed(const Axes& axes, const Shape& shape) {
  if (!axes.empty()) return axes[0];
  const auto first = std::ranges::find_if(shape, [](std::size_t length) { return length != 1; });
  return first == shape.end() ? 0 : first - shape.begin();
}

Expected definition(const NDArray& input, const RfftOptions& options) {
  const Expected whole = definition(input, Fft::Options{options.axes, false, options.norm});
  const std::size_t halved = first_transformed(options.axes, input.shape());
  Expected half{whole.shape.with(halved, whole.shape[halved] / 2 + 1)};
  for (std::size_t i = 0; i < half.shape.count(); ++i)
    half.add(whole.values[whole.shape.index_of(half.shape.position_of(i))], whole.scales[0]);
  return half;
}

Expected definition(const NDArray& input, const IrfftOptions& options) {
  const std::size_t halved = first_transformed(options.axes, input.shape());
  const auto length = [&](std::size_t axis, long old) {
    return axis != halved ? old : options.length ? *options.length : std::max(1L, 2 * old - 2);
  };
  const Exact power = options.norm == FftNorm::ortho      ? 0.5L
                      : options.norm == FftNorm::backward ? 1
                                                          : 0;
  Expected expected = against_largest(
      along_axes(input, length,
                 [&](std::size_t axis, long i, long old) {
                   if (!is_listed(options.axes, axis)) return Terms{{i, 1}};
                   const long n = length(axis, old);
                   Terms all;
                   for (long k = 0; k < (axis == halved ? std::min(old, n / 2 + 1) : n); ++k) {
                     const Exact copies = axis == halved && k > 0 && 2 * k < n ? 2 : 1;
                     all.emplace_back(k,
                                      std::polar(copies * std::pow(Exact(n), -power),
                                                 2 * std::numbers::pi_v<Exact> * (i * k % n) / n));
                   }
                   return all;
                 }),
      4);
  for (Wide& value : expected.values) value = value.real();
  return expected;
}

template <FftDirection Kind>
Expected definition(const NDArray& input, const FourierShiftOptions<Kind>& options) {
  return along_axes(input, same_length, [&](std::size_t axis, long i, long old) {
    const long shift = Kind == FftDirection::forward ? (old + 1) / 2 : old / 2;
    return Terms{{is_listed(options.axes, axis) ? (i + shift) % old : i, 1}};
  });
}

const References<Reduce, Normalize, Crop, Pad, Permute, Flip, Resize, Fft, Ifft, Rfft, Irfft,
                 FftShift, IfftShift>
    axes_references([](const NDArray& input, const auto& options) {
      return definition(input, options);
    });

}  // namespace ndcl::test
