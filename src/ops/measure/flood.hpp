#pragma once

#include "ops/measure/adjacency.hpp"
#include "ops/measure/frontier.hpp"
#include "process/kernel_set.hpp"

namespace ndcl::detail {

/// The kernels of kernels/ops/measure/flood.cl.
class Flood {
 public:
  /// What a flood leaves at one place of the last axis, for its neighbour there.
  using Face = std::vector<std::uint64_t>;
  /// The first and the last.
  using Faces = std::array<Face, 2>;

  struct Types {
    /// uint32 or uint64.
    DType levels;
    DType markers;
    DType labels;

    /// Of the device's memory, for each element of an array that is flooded along these axes.
    [[nodiscard]] std::size_t element_bytes(const Shape& shape,
                                            const std::vector<std::size_t>& axes) const;
  };

  /// Gives an array to work in.
  using Scratch = std::function<std::shared_ptr<NDArray>(const ArraySpec&)>;

  /// With a `face_axis`, the array goes on beyond the ends of that, which is its last. Throws
  /// MemoryError for more elements than int32 counts.
  Flood(const CLapp& app, const Shape& shape, Types types, const std::vector<std::size_t>& axes,
        int connectivity, const Scratch& scratch, std::optional<std::size_t> face_axis = {});

  /// The heights are in the order of the values, and their type's greatest where no flood may come.
  /// A face beyond the array may be empty. Gives the array's own faces, if it has any.
  Faces run(const Stream& stream, const NDArray& heights, const NDArray& markers, NDArray& result,
            const Faces& beyond = {});

 private:
  /// The host's side of `flood_t` in kernels/ops/measure/flood_arrays.cl.
  struct Layout {
    std::size_t count, first, end, chunks, neighbours, face, padded_axes;
    std::array<std::size_t, Adjacency::most_axes> blocks, pads;
  };

  void enter_faces(const Stream& stream, const Faces& beyond);
  [[nodiscard]] Faces leave_faces(const Stream& stream, const NDArray& markers);
  /// Whether any element is left in a basin.
  bool follow_links(const Stream& stream, bool keeps_markers);
  void raise_levels(const Stream& stream);
  void count_steps(const Stream& stream);

  std::size_t chunk_;
  Adjacency adjacency_;
  Layout layout_{};
  KernelSet kernels_;
  Frontier frontier_;
  std::shared_ptr<NDArray> levels_;
  std::shared_ptr<NDArray> links_;
  std::shared_ptr<NDArray> steps_;
  /// The passes of the basins and what lies beyond them, and later the two queues.
  std::array<std::shared_ptr<NDArray>, 2> lists_;
  std::shared_ptr<NDArray> is_open_;
  NDArray faces_;
  NDArray progress_;
  int round_ = 0;
};

}  // namespace ndcl::detail
