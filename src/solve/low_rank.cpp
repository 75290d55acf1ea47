#include "ndcl/core/error.hpp"
#include "ndcl/solve/prior.hpp"
#include "process/machine.hpp"
#include "process/vector.hpp"
#include "solve/vector_kernels.hpp"

namespace ndcl {
namespace {

constexpr std::size_t most_block_frames = 24;

/// The host's side of `blocking_t` in kernels/solve/low_rank.cl.
struct Blocking {
  std::array<cl_int, 4> size, block, shift, blocks;
  cl_long inner, count;
};

std::size_t block_lanes(const CLapp& app, DType dtype) {
  return is_cpu(app) ? register_bytes(app) / size_of(real_of(dtype)) : 1;
}

Kernel low_rank_kernel(const CLapp& app, const ArraySpec& spec, std::size_t frame_axis) {
  detail::check_floating(app, spec.dtype, "a low rank");
  if (!is_complex(spec.dtype) || frame_axis == 0 || frame_axis >= Shape::max_rank)
    throw UsageError("a low rank takes complex frames, along an axis after those of space");
  const std::string real = opencl_type(real_of(spec.dtype));
  const std::size_t lanes = block_lanes(app, spec.dtype);
  Defines defines{{"REAL", real}, {"PART", real + (lanes > 1 ? std::to_string(lanes) : "")}};
  add_numbers(defines, {{"LANES", lanes},
                        {"FRAMES", even_piece(spec.shape[frame_axis], most_block_frames)}});
  return app.compile("#include <ndcl/solve/low_rank.cl>", defines).kernel("low_rank");
}

}  // namespace

LocalLowRank::LocalLowRank(const CLapp& app, const ArraySpec& spec, std::size_t frame_axis,
                           double weight)
    : app_(app),
      spec_(spec),
      frame_axis_(frame_axis),
      weight_(weight),
      kernel_(low_rank_kernel(app, spec, frame_axis)) {
  if (!(weight >= 0)) throw UsageError("the weight of a low rank must not be negative");
}

void LocalLowRank::apply(NDArray& x, double step) {
  if (x.spec() != spec_)
    throw UsageError("this prior is for " + to_string(spec_) + ", not " + to_string(x.spec()));
  if (!(step * weight_ > 0) || x.count() == 0) return;
  const Shape& shape = spec_.shape;
  const auto length = [&](std::size_t axis) { return axis < frame_axis_ ? shape[axis] : 1; };
  const std::array lengths{length(0), length(1), length(2), shape[frame_axis_]};
  const auto rank =
      std::count_if(lengths.begin(), lengths.end() - 1, [](std::size_t n) { return n > 1; });
  const std::size_t side = rank == 3 ? 4 : rank == 2 ? 8 : 64;

  Blocking blocking{{}, {}, {}, {}, as_long(shape.stride(frame_axis_)), as_long(shape.count())};
  for (std::size_t axis = 0; axis < lengths.size(); ++axis) {
    const std::size_t whole = lengths.at(axis);
    const std::size_t block =
        axis < 3 ? std::min(whole, side) : even_piece(whole, most_block_frames);
    const std::size_t shift = block < whole ? shifts_() % block : 0;
    blocking.size.at(axis) = as_int(whole);
    blocking.block.at(axis) = as_int(block);
    blocking.shift.at(axis) = as_int(shift);
    blocking.blocks.at(axis) = as_int(divide_up(whole + shift, block));
    blocking.count = blocking.count / as_long(whole) * blocking.blocks.at(axis);
  }
  const std::size_t items = divide_up(blocking.count, block_lanes(app_, spec_.dtype));
  // AMD's compiler gives any group the local memory of the largest.
  const std::size_t group = is_cpu(app_) ? 1 : has_few_registers(app_) ? 128 : 8;
  kernel_.launch(app_, in_groups(items, group, kernel_), x, blocking, step * weight_);
}

}  // namespace ndcl
