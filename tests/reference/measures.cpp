#include "reference/measures.hpp"

#include <set>

#include "reference/common.hpp"

namespace ndcl::test {

std::vector<std::size_t> Neighbours::of(std::size_t index) const {
  const Position own = shape.position_of(index);
  std::vector<std::pair<std::size_t, int>> near{{index, 0}};
  for (std::size_t axis = 0; axis < shape.rank(); ++axis) {
    for (const auto& [other, steps] : std::vector(near)) {
      if (!is_listed(axes, axis) || steps == connectivity) continue;
      if (own[axis] > 0) near.emplace_back(other - shape.stride(axis), steps + 1);
      if (own[axis] + 1 < shape[axis]) near.emplace_back(other + shape.stride(axis), steps + 1);
    }
  }
  std::vector<std::size_t> all(near.size() - 1);
  std::transform(near.begin() + 1, near.end(), all.begin(),
                 [](const auto& one) { return one.first; });
  std::ranges::sort(all);
  return all;
}

std::vector<int> labels_of(const Neighbours& neighbours, const std::vector<bool>& is_set) {
  std::vector<int> labels(is_set.size());
  int count = 0;
  for (std::size_t first = 0; first < labels.size(); ++first) {
    if (!is_set[first] || labels[first] > 0) continue;
    labels[first] = ++count;
    for (std::vector<std::size_t> open{first}; !open.empty();) {
      const std::size_t own = open.back();
      open.pop_back();
      for (const std::size_t other : neighbours.of(own)) {
        if (is_set[other] && std::exchange(labels[other], count) == 0) open.push_back(other);
      }
    }
  }
  return labels;
}

std::vector<bool> without_holes(const Neighbours& neighbours, std::vector<bool> is_set) {
  is_set.flip();
  const std::vector<int> gaps = labels_of(neighbours, is_set);
  const Shape& shape = neighbours.shape;
  std::set<int> open;
  for (std::size_t i = 0; i < gaps.size(); ++i) {
    for (std::size_t axis = 0; const std::size_t place : shape.position_of(i)) {
      if (is_listed(neighbours.axes, axis) && shape[axis] > 1 && place % (shape[axis] - 1) == 0)
        open.insert(gaps[i]);
      ++axis;
    }
  }
  for (std::size_t i = 0; i < gaps.size(); ++i) is_set[i] = gaps[i] == 0 || !open.contains(gaps[i]);
  return is_set;
}

std::vector<bool> propagated(const Shape& shape, std::vector<bool> is_set,
                             const std::vector<bool>& mask, const Shape& window,
                             const std::vector<bool>& places, int rounds) {
  const auto sees = [&](const std::vector<bool>& old, std::size_t index, std::size_t place) {
    std::size_t other = 0;
    for (std::size_t axis = 0; axis < shape.rank(); ++axis) {
      const std::size_t at = index % shape[axis] + place % window[axis] - window[axis] / 2;
      if (at >= shape[axis]) return false;
      other += at * shape.stride(axis);
      index /= shape[axis];
      place /= window[axis];
    }
    return static_cast<bool>(old[other]);
  };
  for (std::vector<bool> old; old != is_set; --rounds) {
    old = is_set;
    for (std::size_t i = 0; i < old.size(); ++i) {
      for (std::size_t place = 0; place < places.size() && mask[i] && !is_set[i]; ++place)
        is_set[i] = places[place] && sees(old, i, place);
    }
    if (rounds == 1) break;
  }
  return is_set;
}

std::vector<double> distances_of(const Shape& shape, const std::vector<bool>& is_set,
                                 const std::vector<double>& spacing) {
  std::vector<Position> zeros;
  for (std::size_t i = 0; i < is_set.size(); ++i) {
    if (!is_set[i]) zeros.push_back(shape.position_of(i));
  }
  std::vector<double> distances(is_set.size(), HUGE_VAL);
  for (std::size_t i = 0; i < is_set.size(); ++i) {
    const Position own = shape.position_of(i);
    for (const Position& zero : zeros) {
      double square = 0;
      for (std::size_t axis = 0; axis < own.size(); ++axis) {
        const double gap = static_cast<double>(own[axis]) - static_cast<double>(zero[axis]);
        square +=
            gap != 0 && spacing[axis] == 0 ? HUGE_VAL : gap * gap * spacing[axis] * spacing[axis];
      }
      distances[i] = std::min(distances[i], std::sqrt(square));
    }
  }
  return distances;
}

std::vector<int> flooded(const Neighbours& neighbours, const std::vector<float>& heights,
                         std::vector<int> labels, const std::vector<bool>& mask) {
  // The level, the steps at that level, and the element.
  std::set<std::tuple<float, int, std::size_t>> queue;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    if (!mask[i] || std::isnan(heights[i])) labels[i] = 0;
    if (labels[i] != 0) queue.emplace(heights[i], 0, i);
  }
  while (!queue.empty()) {
    const auto [level, steps, own] = queue.extract(queue.begin()).value();
    for (const std::size_t other : neighbours.of(own)) {
      if (labels[other] != 0 || !mask[other] || std::isnan(heights[other])) continue;
      labels[other] = labels[own];
      queue.emplace(std::max(level, heights[other]), heights[other] > level ? 0 : steps + 1, other);
    }
  }
  return labels;
}

}  // namespace ndcl::test
