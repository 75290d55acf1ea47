#include <fmt/format.h>

#include <limits>

#include "core/arithmetic.hpp"
#include "ndcl/core/error.hpp"
#include "ndcl/solve/prior.hpp"
#include "process/machine.hpp"
#include "solve/vector_kernels.hpp"

namespace ndcl {
namespace {

constexpr std::size_t taps = 4;
constexpr std::size_t max_levels = 3;

std::size_t side_of(const Shape& shape, std::size_t axis) {
  return shape[axis] >= taps ? 2 : 1;
}

Program program_for(const CLapp& app, const ArraySpec& spec) {
  detail::check_floating(app, spec.dtype, "a wavelet");
  if (spec.shape.stride(3) > std::numeric_limits<int>::max())
    throw UsageError("a wavelet takes volumes of fewer than 2^31 elements");
  return app.compile("#include <ndcl/solve/wavelet.cl>",
                     {{"REAL", opencl_type(real_of(spec.dtype))},
                      {"ELEMENT", opencl_type(spec.dtype)},
                      {"SIDE_X", std::to_string(side_of(spec.shape, 0))},
                      {"SIDE_Y", std::to_string(side_of(spec.shape, 1))},
                      {"SIDE_Z", std::to_string(side_of(spec.shape, 2))}});
}

Grid grid_for(const CLapp& app, const Kernel& kernel, const Shape& blocks) {
  const std::size_t group =
      std::min<std::size_t>(is_cpu(app) ? 32 : 64, kernel.max_work_group_size());
  return {{round_up(blocks[0], group), blocks[1] * blocks[2], blocks[3]}, {group, 1, 1}};
}

}  // namespace

WaveletSparsity::WaveletSparsity(const CLapp& app, const ArraySpec& spec, double weight)
    : WaveletSparsity(app, program_for(app, spec), spec, weight) {}

WaveletSparsity::WaveletSparsity(const CLapp& app, const Program& program, const ArraySpec& spec,
                                 double weight)
    : app_(app),
      spec_(spec),
      weight_(weight),
      analyse_(program.kernel("analyse")),
      synthesise_(program.kernel("synthesise")) {
  if (!(weight >= 0)) throw UsageError("the weight of a wavelet must not be negative");
  if (spec.shape.count() == 0) return;
  Shape fine{spec.shape[0], spec.shape[1], spec.shape[2],
             spec.shape.count() / spec.shape.stride(3)};
  while (levels_.size() < max_levels) {
    cl_int4 lengths{{1, 1, 1, 1}};
    Shape blocks = fine;
    std::size_t block = 1;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      const std::size_t side = side_of(spec.shape, axis);
      if (side > side_of(fine, axis)) return;
      lengths.s[axis] = static_cast<cl_int>(fine[axis]);
      blocks = blocks.with(axis, divide_up(fine[axis], side));
      block *= side;
    }
    if (block == 1) return;
    levels_.push_back({lengths, blocks, NDArray({block, blocks.count()}, spec.dtype),
                       NDArray(blocks, spec.dtype)});
    fine = blocks;
  }
}

void WaveletSparsity::apply(NDArray& x, double step) {
  static_cast<void>(app_.device());  // It throws if this has been moved from.
  if (x.spec() != spec_)
    throw UsageError(
        fmt::format("this wavelet is for {}, not {}", to_string(spec_), to_string(x.spec())));
  if (step * weight_ == 0) return;
  const auto input_of = [&](std::size_t level) -> NDArray& {
    return level == 0 ? x : levels_[level - 1].coarse;
  };
  std::vector<cl_int4> shifts(levels_.size());
  for (std::size_t i = 0; i < levels_.size(); ++i) {
    for (std::size_t axis = 0; axis < 3; ++axis)
      shifts[i].s[axis] = static_cast<cl_int>(shifts_() % side_of(spec_.shape, axis));
    Level& level = levels_[i];
    analyse_.launch(app_, grid_for(app_, analyse_, level.blocks), input_of(i),
                    overwrite(level.details), overwrite(level.coarse), level.lengths, shifts[i],
                    step * weight_);
  }
  for (std::size_t i = levels_.size(); i-- > 0;) {
    const Level& level = levels_[i];
    synthesise_.launch(app_, grid_for(app_, synthesise_, level.blocks), overwrite(input_of(i)),
                       level.details, level.coarse, level.lengths, shifts[i]);
  }
}

}  // namespace ndcl
