#pragma once

#include <algorithm>
#include <memory>
#include <optional>

#include "ndcl/data/ndarray.hpp"
#include "ndcl/runtime/clapp.hpp"

namespace ndcl::detail {

/// What all passes of an Encoding share, on its axes.
struct Acquisition {
  CLapp app;
  ArraySpec kspace;
  std::shared_ptr<const NDArray> maps;
  /// Of length 1 wherever it does not vary. It may also be real weights.
  NDArray mask;
  /// For each frame, the number of its maps and of its mask.
  NDArray frames;
  /// A work item may need all the registers that it can have, and 256 of them always get those.
  std::size_t group_limit = std::min<std::size_t>(256, app.device().max_work_group_size);
  /// Whether half of each line is zeros, which makes large butterflies cheap.
  bool is_padded = false;
};

/// `Acquisition::frames`.
NDArray frame_table(const Shape& kspace, const Shape& maps, const Shape& mask);

/// What a pass does; see kernels/mri/lines.cl.
struct LineWork {
  /// Without one, nothing is transformed.
  std::optional<std::size_t> axis{};
  bool expands = false;
  bool is_forward = false;
  /// The scale that goes with the mask, if that is applied.
  std::optional<double> weight{};
  bool is_inverse = false;
  bool combines = false;
  /// Set if the lines are shorter on the side of space, and padded with zeros.
  std::optional<std::size_t> space_length{};
};

/// One launch of the line kernel.
class LinePass {
 public:
  /// Whether ndcl's own transform takes this axis on this device.
  static bool takes(const Acquisition& acquisition, std::size_t axis);

  LinePass(const Acquisition& acquisition, const LineWork& work);

  /// The kernel's own limit, if that is below the size of its work group.
  [[nodiscard]] std::optional<std::size_t> lower_group_limit() const;

  /// They may be the same array, unless the pass expands or combines.
  void operator()(const NDArray& from, NDArray& to);

  struct Tiling;
  /// As in kernels/mri/lines.cl.
  struct Work {
    cl_int length, space_length, sets, is_contiguous, weights_vary;
    cl_int expands, forward, weighs, inverse, combines;
  };

 private:
  LinePass(const Acquisition& acquisition, const LineWork& work, const Tiling& tiling);

  const Acquisition& acquisition_;
  std::size_t inner_;
  std::size_t outer_;
  std::size_t tiles_;
  Grid grid_;
  Work work_;
  Kernel kernel_;
  /// Only for a CPU.
  NDArray table_;
  NDArray weights_;
  NDArray roots_;
};

}  // namespace ndcl::detail
