#pragma once

#include "ops/measure/adjacency.hpp"
#include "process/kernel_set.hpp"

namespace ndcl::detail {

/// The kernels of kernels/ops/measure/flood.cl.
class Flood {
 public:
  /// What a flood leaves at one place of the last axis, for its neighbour there.
  struct Face {
    std::vector<std::uint64_t> keys;
    std::vector<std::byte> labels;

    bool operator==(const Face&) const = default;
  };
  /// The first and the last.
  using Faces = std::array<Face, 2>;

  struct Types {
    /// uint32 or uint64.
    DType levels;
    DType markers;
    DType labels;

    /// Of the device's memory, for each element.
    [[nodiscard]] std::size_t element_bytes() const {
      return 5 * size_of(levels) + size_of(labels) + 5;
    }
  };

  /// With a `face_axis`, the array goes on beyond the ends of that, which is its last. Throws
  /// MemoryError for more elements than int32 counts.
  Flood(const CLapp& app, const Shape& shape, Types types, const std::vector<std::size_t>& axes,
        int connectivity, std::optional<std::size_t> face_axis = {});

  [[nodiscard]] std::size_t scratch_bytes() const { return types_.element_bytes() * layout_.all; }

  /// The levels are in the order of the values, and their type's greatest where no flood may come.
  /// A face beyond the array may be empty.
  void run(const Stream& stream, const NDArray& levels, const NDArray& markers, NDArray& result,
           const Faces& beyond = {});

  /// After a run that gave this result.
  [[nodiscard]] Faces faces(const NDArray& result) const;

 private:
  void lower_keys(const Stream& stream);

  Types types_;
  struct {
    std::size_t first, count, all;
  } layout_;
  std::size_t items_;
  Adjacency adjacency_;
  KernelSet kernels_;
  NDArray heights_;
  NDArray labels_;
  NDArray links_;
  std::array<NDArray, 2> keys_;
  std::array<NDArray, 2> stamps_;
};

}  // namespace ndcl::detail
