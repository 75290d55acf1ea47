#include "fft/transform.hpp"

#include <algorithm>

#include "fft/factors.hpp"
#include "fft/line_transform.hpp"
#include "fft/tables.hpp"

namespace ndcl::detail {
namespace {

using Launches = std::vector<std::shared_ptr<LineTransform>>;

/// The launches of a transform of lines in these factors of their length. The modulations are for
/// the first's loads and the last's stores.
Launches launches_for(const CLapp& app, const Lines& axis, std::span<const std::size_t> lengths,
                      const std::optional<Modulation>& first,
                      const std::optional<Modulation>& last) {
  Launches launches;
  Lines lines{axis.dtype, axis.inner, axis.length, 1, axis.outer};
  for (const std::size_t length : lengths) {
    lines.inner *= std::exchange(lines.length, length);
    lines.rest /= length;
    const auto modulation = launches.empty() ? first : lines.rest == 1 ? last : std::nullopt;
    launches.push_back(std::make_shared<LineTransform>(app, lines, modulation));
  }
  return launches;
}

}  // namespace

FourierTransform::FourierTransform(const CLapp& app, const ArraySpec& spec,
                                   const std::vector<std::size_t>& axes, bool is_centered,
                                   Lender lend) {
  if (!lend) {
    lend = [&](const ArraySpec& wanted) {
      auto array = std::make_shared<NDArray>(wanted);
      static_cast<void>(array->buffer(app, Access::overwrite));
      scratch_bytes_ += array->bytes();
      return array;
    };
  }
  const Shape& shape = spec.shape;
  for (const std::size_t axis : axes) {
    add_axis(app,
             {spec.dtype, shape.stride(axis), 1, shape[axis],
              shape.count() / shape.stride(axis + 1), is_centered ? shape[axis] / 2 : 0},
             lend);
  }
  if (!std::all_of(passes_.begin() + 1, passes_.end(), std::mem_fn(&Pass::works_in_place)))
    spare_ = lend(spec);
}

bool FourierTransform::works_in_place() const {
  return std::ranges::all_of(passes_, &Pass::works_in_place);
}

void FourierTransform::add_axis(const CLapp& app, const Lines& axis, const Lender& lend) {
  const std::vector<std::size_t> lengths = LineTransform::split(app, axis);
  if (lengths.empty()) return add_convolution(app, axis, lend);
  const auto shift = [&](bool is_load) -> std::optional<Modulation> {
    if (axis.origin == 0) return std::nullopt;
    return Modulation{is_load, axis.inner, axis.length, axis.length, axis.origin};
  };
  const Launches launches = lengths.size() == 1
                                ? Launches{std::make_shared<LineTransform>(app, axis)}
                                : launches_for(app, axis, lengths, shift(true), shift(false));
  for (const auto& launch : launches) {
    scratch_bytes_ += launch->table_bytes();
    passes_.push_back({std::bind_front(&LineTransform::run, launch),
                       launch == launches.back() && (lengths.size() == 1 || axis.origin == 0)});
  }
}

/// For a length with a prime factor too large for any tile; see `chirp`.
void FourierTransform::add_convolution(const CLapp& app, const Lines& axis, const Lender& lend) {
  const std::size_t size = smooth_length(2 * axis.length - 1);
  const auto factors = std::make_shared<NDArray>(roots_as(chirp(axis.length), axis.dtype));
  factors->upload(app);
  const auto spectrum = std::make_shared<NDArray>(Shape{size}, axis.dtype);
  FourierTransform(app, spectrum->spec(), {0})
      .forward(app, roots_as(chirp_filter(axis.length, size), axis.dtype), *spectrum,
               1 / static_cast<double>(size));

  const Lines padded{axis.dtype, axis.inner, 1, size, axis.outer};
  const std::vector<std::size_t> lengths = LineTransform::split(app, padded);
  const Modulation pad{true, axis.inner, size, axis.length, axis.origin, factors};
  const Modulation filter{false, axis.inner, size, size, 0, spectrum};
  const Modulation crop{false, axis.inner, size, axis.length, axis.origin, factors, -1};
  Launches launches = launches_for(app, padded, lengths, pad, filter);
  std::ranges::move(launches_for(app, padded, lengths, {}, crop), std::back_inserter(launches));
  scratch_bytes_ += factors->bytes() + spectrum->bytes();
  for (const auto& launch : launches) scratch_bytes_ += launch->table_bytes();

  const ArraySpec spec{{axis.inner, size, axis.outer}, axis.dtype};
  const auto run = [launches, work = std::array{lend(spec), lend(spec)}](
                       const Stream& stream, const NDArray& input, NDArray& output, double sign,
                       double scale) {
    // An inverse is the conjugate of it all.
    const NDArray* source = &input;
    for (std::size_t i = 0; i < launches.size(); ++i) {
      NDArray& target = i + 1 == launches.size() ? output : *work.at(i % 2);
      launches[i]->run(stream, *source, target, 2 * i < launches.size() ? sign : -sign,
                       std::exchange(scale, 1));
      source = &target;
    }
  };
  passes_.push_back({run, true});
}

void FourierTransform::forward(const Stream& stream, const NDArray& input, NDArray& output,
                               double scale) {
  run(stream, input, output, 1, scale);
}

void FourierTransform::inverse(const Stream& stream, const NDArray& input, NDArray& output,
                               double scale) {
  run(stream, input, output, -1, scale);
}

void FourierTransform::run(const Stream& stream, const NDArray& input, NDArray& output, double sign,
                           double scale) {
  const NDArray* source = &input;
  for (auto pass = passes_.begin(); pass != passes_.end(); ++pass) {
    const auto moves = std::count_if(pass + 1, passes_.end(), std::not_fn(&Pass::works_in_place));
    NDArray& target = moves % 2 == 0 ? output : *spare_;
    pass->run(stream, *source, target, sign, std::exchange(scale, 1));
    source = &target;
  }
}

}  // namespace ndcl::detail
