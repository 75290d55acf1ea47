// Each plane is sorted once. Two neighbouring rows share all their planes but one each, so those
// are merged once for both. Only the comparisons that a median depends on are written out.

#include "ops/filter/median_network.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <span>
#include <utility>
#include <vector>

namespace ndcl {
namespace {

/// Values by their number in a Network, in rising order.
using Sorted = std::vector<std::size_t>;

Sorted every_other(const Sorted& values, std::size_t first) {
  Sorted taken;
  for (std::size_t i = first; i < values.size(); i += 2) taken.push_back(values[i]);
  return taken;
}

class Network {
 public:
  explicit Network(std::size_t taps) : taps_(taps) {}

  /// The values of planes `first` up to but not including `end`.
  Sorted planes(std::size_t first, std::size_t end) {
    if (first == end) return {};
    Sorted& sorted = planes_[{first, end}];
    if (sorted.empty()) {
      const std::size_t middle = (first + end) / 2;
      sorted = middle == first ? taps(first, 0, taps_)
                               : merge(planes(first, middle), planes(middle, end));
    }
    return sorted;
  }

  /// The value of a rank, from 0, among both lists: the least, over all ways to take rank + 1
  /// values from their fronts, of the greatest one taken.
  std::size_t select(const Sorted& a, const Sorted& b, std::size_t rank) {
    Sorted candidates;
    for (std::size_t from_a = rank + 1 - std::min(rank + 1, b.size());
         from_a <= std::min(rank + 1, a.size()); ++from_a) {
      const std::size_t from_b = rank + 1 - from_a;
      candidates.push_back(from_a == 0   ? b[rank]
                           : from_b == 0 ? a[rank]
                                         : compare("GREATER", a[from_a - 1], b[from_b - 1]));
    }
    for (std::size_t i = 0; i + 1 < candidates.size(); i += 2)
      candidates.push_back(compare("LESSER", candidates[i], candidates[i + 1]));
    return candidates.back();
  }

  /// Statements for whatever `result` needs and no earlier call has written, in the order made.
  std::string define(std::size_t result) {
    std::vector<bool> is_needed(result + 1);
    is_needed[result] = true;
    std::string code;
    for (std::size_t i = result + 1; i-- > 0;) {
      if (!is_needed[i] || std::exchange(nodes_[i].is_written, true)) continue;
      for (const std::size_t input : nodes_[i].inputs) is_needed[input] = true;
      // Clang would try to fold a const along every path to it, which takes exponential time.
      code.insert(0, fmt::format("vector_t v{} = {}; ", i, nodes_[i].code));
    }
    return code;
  }

 private:
  struct Node {
    std::string code;
    std::vector<std::size_t> inputs{};
    bool is_written = false;
  };

  std::size_t compare(std::string_view pick, std::size_t a, std::size_t b) {
    nodes_.push_back({fmt::format("{}(v{}, v{})", pick, a, b), {a, b}});
    return nodes_.size() - 1;
  }

  Sorted taps(std::size_t plane, std::size_t first, std::size_t end) {
    const std::size_t middle = (first + end) / 2;
    if (middle > first) return merge(taps(plane, first, middle), taps(plane, middle, end));
    nodes_.push_back({fmt::format("TAP({}, {})", plane, first)});
    return {nodes_.size() - 1};
  }

  /// Batcher's odd-even merge, which works for any two lengths.
  Sorted merge(const Sorted& a, const Sorted& b) {
    if (a.empty() || b.empty()) return a.empty() ? b : a;
    if (a.size() + b.size() == 2)
      return {compare("LESSER", a[0], b[0]), compare("GREATER", a[0], b[0])};
    const Sorted even = merge(every_other(a, 0), every_other(b, 0));
    const Sorted odd = merge(every_other(a, 1), every_other(b, 1));
    Sorted merged{even[0]};
    for (std::size_t i = 0; i < std::max(odd.size(), even.size() - 1); ++i) {
      if (i < odd.size() && i + 1 < even.size()) {
        merged.push_back(compare("LESSER", odd[i], even[i + 1]));
        merged.push_back(compare("GREATER", odd[i], even[i + 1]));
      } else {
        merged.push_back(i < odd.size() ? odd[i] : even[i + 1]);
      }
    }
    return merged;
  }

  std::size_t taps_;
  std::vector<Node> nodes_;
  std::map<std::pair<std::size_t, std::size_t>, Sorted> planes_;
};

}  // namespace

std::string median_network(std::size_t taps, std::size_t depth, std::size_t rows,
                           std::size_t rank) {
  Network network(taps);
  std::string code;
  for (std::size_t row = 0; row < rows; ++row) {
    const std::size_t pair = row - row % 2;
    const std::size_t own = row == pair ? pair : pair + depth;
    const Sorted shared = network.planes(pair + 1, pair + depth);
    const std::size_t median = network.select(shared, network.planes(own, own + 1), rank);
    code += fmt::format("{}results[{}] = v{}; ", network.define(median), row, median);
  }
  return code;
}

}  // namespace ndcl
