#include "reference/priors.hpp"

#include "reference/common.hpp"

namespace ndcl::test {
namespace {

struct Volume {
  Shape shape;
  std::vector<Wide> values;
};

/// The corner that they share, and zeros elsewhere.
Volume resized(const Volume& from, const Shape& shape) {
  Volume to{shape, std::vector<Wide>(shape.count())};
  for (std::size_t i = 0; i < shape.count(); ++i) {
    const Position at = shape.position_of(i);
    if (std::ranges::equal(at, from.shape, std::less()))
      to.values[i] = from.values[from.shape.index_of(at)];
  }
  return to;
}

/// The coarse coefficients come first on the axis, and the details second.
void apply_wavelet(Volume& volume, std::size_t axis, std::size_t shift, bool is_inverse) {
  const Exact root = std::sqrt(3.0L);
  const std::array<Exact, 4> low{1 + root, 3 + root, 3 - root, 1 - root};
  const std::array<Exact, 4> high{low[3], -low[2], low[1], -low[0]};
  const std::size_t length = volume.shape[axis];
  const std::size_t stride = volume.shape.stride(axis);
  std::vector<Wide> result(volume.values.size());
  for (std::size_t row = 0; row < result.size(); ++row) {
    const std::size_t k = row / stride % length;
    for (std::size_t tap = 0; tap < 4; ++tap) {
      const std::size_t column = row + ((2 * k + shift + tap) % length - k) * stride;
      const Exact weight = (k < length / 2 ? low : high).at(tap) / std::sqrt(32.0L);
      result[is_inverse ? column : row] += weight * volume.values[is_inverse ? row : column];
    }
  }
  volume.values = result;
}

Volume shrunk(const Volume& fine, const std::vector<std::size_t>& axes, int levels, unsigned shifts,
              Exact threshold) {
  if (levels == 0) return fine;
  Shape even = fine.shape;
  Shape half = fine.shape;
  for (const std::size_t axis : axes) {
    half = half.with(axis, (half[axis] + 1) / 2);
    even = even.with(axis, 2 * half[axis]);
  }
  Volume all = resized(fine, even);
  for (std::size_t i = 0; i < axes.size(); ++i) apply_wavelet(all, axes[i], shifts >> i & 1, false);
  const Volume coarse =
      shrunk(resized(all, half), axes, levels - 1, shifts >> axes.size(), threshold);
  for (Wide& value : all.values) value *= std::max<Exact>(0, 1 - threshold / std::abs(value));
  for (std::size_t i = 0; i < half.count(); ++i)
    all.values[even.index_of(half.position_of(i))] = coarse.values[i];
  for (std::size_t i = 0; i < axes.size(); ++i) apply_wavelet(all, axes[i], shifts >> i & 1, true);
  return resized(all, fine.shape);
}

}  // namespace

std::vector<Wide> least_variation(const NDArray& x, const std::vector<std::size_t>& axes,
                                  Exact weight) {
  const std::vector<Wide> data = widened(x);
  // For each element, its neighbour along each axis, which at the end is itself.
  std::vector<std::vector<std::size_t>> next(data.size());
  for (std::size_t i = 0; i < data.size(); ++i) {
    for (const std::size_t axis : axes) {
      const bool is_last = x.shape().position_of(i)[axis] + 1 == x.shape()[axis];
      next[i].push_back(is_last ? i : i + x.shape().stride(axis));
    }
  }

  std::vector<Wide> u = data;
  std::vector<Wide> ahead = data;
  std::vector<std::vector<Wide>> duals(data.size(), std::vector<Wide>(axes.size()));
  Exact step = 1;
  for (int iteration = 0; iteration < 4000; ++iteration) {
    std::vector<Wide> pulled = data;
    for (std::size_t i = 0; i < data.size(); ++i) {
      Exact squares = 0;
      for (std::size_t k = 0; k < axes.size(); ++k) {
        duals[i][k] += (ahead[next[i][k]] - ahead[i]) / (4 * step * axes.size());
        squares += std::norm(duals[i][k]);
      }
      for (std::size_t k = 0; k < axes.size(); ++k) {
        duals[i][k] /= std::max<Exact>(1, std::sqrt(squares) / weight);
        pulled[i] += duals[i][k];
        pulled[next[i][k]] -= duals[i][k];
      }
    }
    const Exact momentum = 1 / std::sqrt(1 + step);
    for (std::size_t i = 0; i < data.size(); ++i) {
      const Wide change = (pulled[i] - u[i]) * (step / (1 + step));
      u[i] += change;
      ahead[i] = u[i] + momentum * change;
    }
    step *= momentum;
  }
  return u;
}

std::vector<Wide> shrink_details(const NDArray& x, const std::vector<std::size_t>& axes, int levels,
                                 unsigned shifts, Exact threshold) {
  return shrunk({x.shape(), widened(x)}, axes, levels, shifts, threshold).values;
}

}  // namespace ndcl::test
