#include "fft/sample_tables.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numeric>

#include "core/arithmetic.hpp"
#include "data/host_cast.hpp"
#include "process/machine.hpp"

namespace ndcl::detail {
namespace {

/// The host's side of `piece_t`.
struct TilePiece {
  cl_long first = 0, end = 0;
  cl_int tile = -1, slot = -1;
};

/// Samples are sorted by the boxes of this size in which their windows start.
constexpr GridShape::Lengths sorting_box{8, 8, 4};

/// A counting sort. `for_each` gives every item with each of its keys, and is called twice. Gives
/// where each key's items start, and then their end.
std::vector<std::size_t> group_by_key(std::size_t keys, std::vector<cl_int>& items,
                                      const auto& for_each) {
  std::vector<std::size_t> starts(keys + 1);
  for_each([&](std::size_t key, std::size_t /*item*/) { ++starts[key + 1]; });
  starts.front() = items.size();
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  items.resize(starts.back());
  std::vector<std::size_t> next = starts;
  for_each([&](std::size_t key, std::size_t item) { items[next[key]++] = as_int(item); });
  return starts;
}

/// The tables of all trajectories, as they grow.
class TableWriter {
 public:
  TableWriter(const GridShape& grid, std::size_t samples, std::size_t most_members)
      : grid_(grid), samples_(samples), most_members_(most_members) {
    for (std::size_t axis = 0; axis < 3; ++axis) {
      for (std::size_t corner = 0; corner < grid.cells.at(axis); ++corner)
        reached_.at(axis).push_back(tiles_reached(axis, corner));
    }
  }

  void add(const double* coordinates) {
    const std::size_t before = order.size();
    group_by_key(box_of(grid_.cells) + 1, order, [&](const auto& take) {
      for (std::size_t sample = 0; sample < samples_; ++sample) {
        GridShape::Lengths corner{};
        for (std::size_t axis = 0; axis < grid_.rank; ++axis)
          corner.at(axis) = place(axis, coordinates[sample * grid_.rank + axis]).first;
        take(box_of(corner), sample);
      }
    });
    for (const cl_int sample : std::span(order).subspan(before)) {
      for (std::size_t axis = 0; axis < grid_.rank; ++axis) {
        const auto [corner, offset] = place(axis, coordinates[sample * grid_.rank + axis]);
        corners.push_back(as_int(corner));
        offsets.push_back(offset);
      }
    }
    add_pieces(group_by_key(grid_.tiles(0) * grid_.tiles(1) * grid_.tiles(2), members,
                            [&](const auto& take) { give_members(before, take); }));
  }

  std::vector<cl_int> corners;
  std::vector<double> offsets;
  std::vector<cl_int> order;
  std::vector<cl_int> members;
  std::vector<std::vector<TilePiece>> pieces;
  std::vector<std::vector<TilePiece>> joins;
  std::size_t most_slots = 0;

 private:
  /// The first cell of a window, and its offset.
  [[nodiscard]] std::pair<std::size_t, double> place(std::size_t axis, double coordinate) const {
    const auto cells = static_cast<double>(grid_.cells[axis]);
    const double edge = coordinate * cells / static_cast<double>(grid_.image[axis]) -
                        static_cast<double>(grid_.width) / 2;
    const double first = std::ceil(edge);
    return {static_cast<std::size_t>(first - cells * std::floor(first / cells)),
            2 * (first - edge) - 1};
  }

  [[nodiscard]] std::size_t box_of(const GridShape::Lengths& cell) const {
    const auto boxes = [&](std::size_t axis) { return grid_.cells[axis] / sorting_box[axis] + 1; };
    return cell[0] / sorting_box[0] +
           boxes(0) * (cell[1] / sorting_box[1] + boxes(1) * (cell[2] / sorting_box[2]));
  }

  [[nodiscard]] std::vector<std::size_t> tiles_reached(std::size_t axis, std::size_t corner) const {
    std::vector<std::size_t> tiles;
    for (std::size_t i = 0; i < (axis < grid_.rank ? grid_.width : 1); ++i) {
      const std::size_t tile = (corner + i) % grid_.cells.at(axis) / grid_.tile.at(axis);
      if (tiles.empty() || tiles.back() != tile) tiles.push_back(tile);
    }
    return tiles;
  }

  void give_members(std::size_t before, const auto& take) const {
    const std::size_t across = grid_.tiles(0);
    const std::size_t down = grid_.tiles(1);
    for (std::size_t n = 0; n < samples_; ++n) {
      const auto along = [&](std::size_t axis) -> const std::vector<std::size_t>& {
        return reached_[axis][axis < grid_.rank ? corners[(before + n) * grid_.rank + axis] : 0];
      };
      for (const std::size_t z : along(2)) {
        for (const std::size_t y : along(1)) {
          for (const std::size_t x : along(0)) take(x + across * (y + down * z), n);
        }
      }
    }
  }

  void add_pieces(const std::vector<std::size_t>& starts) {
    std::vector<TilePiece>& own = pieces.emplace_back();
    std::vector<TilePiece>& own_joins = joins.emplace_back();
    std::size_t slots = 0;
    for (std::size_t tile = 0; tile + 1 < starts.size(); ++tile) {
      const std::size_t count = starts[tile + 1] - starts[tile];
      const std::size_t parts = std::max<std::size_t>(1, divide_up(count, most_members_));
      if (parts > 1) own_joins.push_back({as_long(slots), as_long(slots + parts), as_int(tile)});
      for (std::size_t part = 0; part < parts; ++part) {
        own.push_back({as_long(starts[tile] + count * part / parts),
                       as_long(starts[tile] + count * (part + 1) / parts), as_int(tile),
                       parts > 1 ? as_int(slots++) : -1});
      }
    }
    most_slots = std::max(most_slots, slots);
  }

  GridShape grid_;
  std::size_t samples_;
  std::size_t most_members_;
  /// For each axis and first cell, the tiles that a window reaches.
  std::array<std::vector<std::vector<std::size_t>>, 3> reached_;
};

template <class T>
NDArray column_of(std::vector<T> values) {
  const Shape shape{values.size()};
  return {shape, std::move(values)};
}

NDArray piece_table(std::vector<std::vector<TilePiece>> lists) {
  constexpr std::size_t words = sizeof(TilePiece) / sizeof(cl_long);
  std::size_t longest = 0;
  for (const auto& list : lists) longest = std::max(longest, list.size());
  NDArray table({words, longest, lists.size()}, DType::int64);
  for (std::size_t i = 0; i < lists.size() && longest > 0; ++i) {
    lists[i].resize(longest);
    std::memcpy(table.frame(i).overwrite<std::byte>().data(), lists[i].data(),
                longest * sizeof(TilePiece));
  }
  return table;
}

}  // namespace

std::size_t GridShape::tiles(std::size_t axis) const {
  return divide_up(cells.at(axis), tile.at(axis));
}

SampleTables::SampleTables(const NDArray& coordinates, const GridShape& grid, DType real,
                           std::size_t most_members) {
  const Shape& shape = coordinates.shape();
  TableWriter writer(grid, shape[1], most_members);
  const auto values = coordinates.read<double>();
  for (std::size_t trajectory = 0; trajectory < shape[2]; ++trajectory)
    writer.add(values.data() + trajectory * shape.stride(2));
  corners = column_of(std::move(writer.corners));
  offsets = cast_on_host(column_of(std::move(writer.offsets)), real);
  order = column_of(std::move(writer.order));
  members = column_of(std::move(writer.members));
  pieces = piece_table(std::move(writer.pieces));
  joins = piece_table(std::move(writer.joins));
  slots = writer.most_slots;
}

std::size_t SampleTables::bytes() const {
  return corners.bytes() + offsets.bytes() + order.bytes() + members.bytes() + pieces.bytes() +
         joins.bytes();
}

}  // namespace ndcl::detail
