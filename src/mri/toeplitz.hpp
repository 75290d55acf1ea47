#pragma once

#include <list>
#include <memory>

#include "mri/line_pass.hpp"
#include "mri/scatter.hpp"

namespace ndcl::detail {

/// The normal operator of a non-Cartesian encoding. For each coil it is a convolution with the
/// trajectory's point spread function, which is exact on a grid of twice the image's size. Each
/// axis is padded only as it is transformed.
class ToeplitzNormal {
 public:
  /// Null if the line kernel does not take such lengths. `weights` are those of the samples.
  static std::unique_ptr<ToeplitzNormal> make(const CLapp& app, const ArraySpec& coil_images,
                                              const std::shared_ptr<const NDArray>& maps,
                                              const Scatter& scatter, const NDArray& weights);

  void run(const NDArray& image, NDArray& result);

 private:
  struct Pass {
    LinePass lines;
    /// Null for the last, which writes the result.
    NDArray* target;
  };

  /// False if a kernel turns out to need smaller work groups, which the stages then have.
  bool add_passes(const Shape& image);

  /// For each axis from the last to the first: the coil images with it and all later ones padded.
  std::vector<Acquisition> stages_;
  std::list<NDArray> arrays_;
  std::list<Pass> passes_;
};

}  // namespace ndcl::detail
