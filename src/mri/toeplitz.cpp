#include "mri/toeplitz.hpp"

#include "fft/factors.hpp"
#include "fft/non_uniform.hpp"
#include "ndcl/ops/fourier/fft.hpp"
#include "ndcl/ops/pointwise/cast.hpp"
#include "ndcl/ops/pointwise/elementary.hpp"
#include "ndcl/process/pipeline.hpp"

namespace ndcl::detail {
namespace {

/// The spectrum of the point spread function on the padded grid, for each trajectory.
NDArray transfer_function(const CLapp& app, const Scatter& scatter, const NDArray& weights,
                          const Shape& padded, DType dtype) {
  const std::size_t rank = scatter.image.rank();
  NDArray stretched = scatter.coordinates.clone();
  for (std::size_t i = 0; double& value : stretched.update<double>()) {
    value *= static_cast<double>(padded[i % rank]) / static_cast<double>(scatter.image[i % rank]);
    ++i;
  }
  NonUniformTransform transform(app, {.image = Shape(std::span(padded.begin(), rank)),
                                      .dtype = dtype,
                                      .frames = stretched.shape()[2]});
  transform.set_trajectory(stretched);
  Shape shape = weights.shape();
  for (std::size_t axis = 0; axis < 3; ++axis) shape = shape.with(axis, padded[axis]);
  NDArray spread(shape, dtype);
  transform.adjoint(app, Cast({dtype}).run(app, weights), spread);
  return (Fft({{0, 1, 2}, true, FftNorm::ortho}) | Real()).run(app, spread);
}

}  // namespace

std::unique_ptr<ToeplitzNormal> ToeplitzNormal::make(const CLapp& app, const ArraySpec& coil_images,
                                                     const std::shared_ptr<const NDArray>& maps,
                                                     const Scatter& scatter,
                                                     const NDArray& weights) {
  auto normal = std::make_unique<ToeplitzNormal>();
  Shape padded = coil_images.shape;
  for (std::size_t axis = scatter.image.rank(); axis-- > 0;) {
    padded = padded.with(axis, smooth_length(2 * padded[axis] - 1));
    normal->stages_.push_back({app,
                               {padded, coil_images.dtype},
                               maps,
                               NDArray(),
                               frame_table(padded, maps->shape(), weights.shape())});
    normal->stages_.back().is_padded = true;
    if (!LinePass::takes(normal->stages_.back(), axis)) return nullptr;
  }
  normal->stages_.back().mask = transfer_function(app, scatter, weights, padded, coil_images.dtype);
  while (!normal->add_passes(scatter.image)) {
    for (std::size_t i = 0; i < normal->stages_.size(); ++i) {
      if (!LinePass::takes(normal->stages_[i], normal->stages_.size() - 1 - i)) return nullptr;
    }
  }
  normal->stages_.back().mask = NDArray();
  return normal;
}

bool ToeplitzNormal::add_passes(const Shape& image) {
  passes_.clear();
  arrays_.clear();
  const std::size_t last = stages_.size() - 1;
  std::vector<NDArray*> targets{nullptr};
  for (std::size_t i = 0; i < last; ++i)
    targets.push_back(&arrays_.emplace_back(stages_[i].kspace));
  const auto add = [&](std::size_t stage, LineWork work, NDArray* target) {
    work.axis = last - stage;
    work.space_length = image[last - stage];
    const Pass& pass = passes_.emplace_back(Pass{{stages_[stage], work}, target});
    const std::optional<std::size_t> limit = pass.lines.lower_group_limit();
    stages_[stage].group_limit = limit.value_or(stages_[stage].group_limit);
    return !limit;
  };
  for (std::size_t i = 0; i < last; ++i) {
    if (!add(i, {.expands = i == 0, .is_forward = true}, targets[i + 1])) return false;
  }
  const double scale = 1 / static_cast<double>(image.count());
  if (!add(last, {.is_forward = true, .weight = scale, .is_inverse = true}, targets[last]))
    return false;
  for (std::size_t i = last; i-- > 0;) {
    if (!add(i, {.is_inverse = true, .combines = i == 0}, targets[i])) return false;
  }
  return true;
}

void ToeplitzNormal::run(const NDArray& image, NDArray& result) {
  const NDArray* from = &image;
  for (auto& [lines, target] : passes_) {
    lines(*from, target != nullptr ? *target : result);
    from = target;
  }
}

}  // namespace ndcl::detail
