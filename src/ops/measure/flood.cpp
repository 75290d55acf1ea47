#include "ops/measure/flood.hpp"

#include <fmt/format.h>

#include "data/axes.hpp"
#include "ndcl/core/error.hpp"

namespace ndcl::detail {
namespace {

/// In `faced_t`.
constexpr std::size_t faced_words = 3;

/// One barred place keeps the ends of an axis apart. The last axis has the margins for that.
Shape padded_for_flood(Shape shape, const std::vector<std::size_t>& axes, std::size_t last) {
  for (const std::size_t axis : axes) {
    if (axis != last) shape = shape.with(axis, shape[axis] + 1);
  }
  return shape;
}

}  // namespace

std::size_t Flood::Types::element_bytes(const Shape& shape,
                                        const std::vector<std::size_t>& axes) const {
  const std::size_t padded = padded_for_flood(shape, axes, last_axis(shape)).count();
  return divide_up((size_of(levels) + 4 * sizeof(cl_int) + 1) * padded,
                   std::max<std::size_t>(1, shape.count()));
}

Flood::Flood(const CLapp& app, const Shape& shape, Types types,
             const std::vector<std::size_t>& axes, int connectivity, const Scratch& scratch,
             std::optional<std::size_t> face_axis)
    : chunk_(tuned(app, "watershed.chunk", is_cpu(app) ? 64 : 4)),
      adjacency_(padded_for_flood(shape, axes, face_axis.value_or(last_axis(shape))), axes,
                 connectivity),
      kernels_(app, "ops/measure/flood.cl",
               {{"CHUNK", std::to_string(chunk_)},
                {"INDEX", is_cpu(app) ? "long" : "int"},
                {"LEVEL", opencl_type(types.levels)},
                {"MARKER", opencl_type(types.markers)},
                {"LABEL", opencl_type(types.labels)}}),
      frontier_(app, adjacency_.layout.neighbours, true),
      progress_({2}, DType::int32) {
  const Shape padded = padded_for_flood(shape, axes, face_axis.value_or(last_axis(shape)));
  const std::size_t together = is_cpu(app) ? chunk_ : warp_items * chunk_;
  layout_.count = shape.count();
  layout_.chunks = round_up(padded.count(), together) / chunk_;
  layout_.neighbours = adjacency_.layout.neighbours;
  layout_.face = face_axis ? padded.stride(*face_axis) : 0;
  std::size_t reach = layout_.face;
  for (const std::size_t axis : axes) {
    if (axis != face_axis) reach += padded.stride(axis);
    if (padded[axis] == shape[axis]) continue;
    layout_.blocks.at(layout_.padded_axes) = shape.stride(axis) * shape[axis];
    layout_.pads.at(layout_.padded_axes++) = padded.stride(axis);
  }
  layout_.first = round_up(reach + 1, warp_items);
  layout_.end = layout_.first + padded.count();
  const std::size_t all = 2 * layout_.first + layout_.chunks * chunk_;
  // Work groups reach a little further.
  if (all >= INT32_MAX - (1 << 16))
    throw MemoryError(
        fmt::format("watershed: a {} array is too large for one piece; run it in slabs",
                    to_string(shape)),
        shape.count() * types.element_bytes(shape, axes));

  levels_ = scratch({{all}, types.levels});
  steps_ = scratch({{all}, DType::uint32});
  is_open_ = scratch({{layout_.chunks}, DType::uint8});
  for (auto* const array : {&links_, &lists_.front(), &lists_.back()})
    *array = scratch({{all}, DType::int32});
  static_cast<void>(progress_.buffer(app, Access::overwrite));
}

void Flood::enter_faces(const Stream& stream, const Faces& beyond) {
  Face both;
  for (const Face& face : beyond) {
    both.insert(both.end(), face.begin(), face.end());
    if (face.empty()) both.insert(both.end(), faced_words * layout_.face, UINT64_MAX);
  }
  faces_ = NDArray({faced_words * layout_.face, 2}, std::move(both));
  kernels_.launch(stream, "enter_faces", 2 * layout_.face, std::as_const(faces_), *levels_, *steps_,
                  *links_, layout_);
}

Flood::Faces Flood::leave_faces(const Stream& stream, const NDArray& markers) {
  NDArray own = NDArray::like(faces_);
  kernels_.launch(stream, "leave_faces", 2 * layout_.face, *levels_, *steps_, *links_, markers,
                  std::as_const(faces_), overwrite(own), layout_);
  return {own.frame(0).to_vector<std::uint64_t>(), own.frame(1).to_vector<std::uint64_t>()};
}

bool Flood::follow_links(const Stream& stream, bool keeps_markers) {
  for (;;) {
    kernels_.launch(stream, "follow_links", layout_.chunks, *links_, *lists_[0], *is_open_,
                    progress_, ++round_, keeps_markers ? 1 : 0, layout_);
    if (const auto left = progress_.read<cl_int>(); left[0] != round_) return left[1] == round_;
  }
}

void Flood::raise_levels(const Stream& stream) {
  const NDArray& neighbours = adjacency_.table;
  const std::size_t items = layout_.chunks;
  NDArray& passes = *lists_[0];
  NDArray& targets = *lists_[1];
  kernels_.launch(stream, "descend", items, *levels_, *links_, *is_open_, layout_, neighbours);
  while (follow_links(stream, false)) {
    kernels_.launch(stream, "find_passes", items, *levels_, *links_, passes, *is_open_, layout_,
                    neighbours);
    kernels_.launch(stream, "cross_passes", items, *levels_, *links_, passes, targets, *is_open_,
                    layout_, neighbours);
    kernels_.launch(stream, "fill_basins", items, *levels_, *links_, passes, targets, *is_open_,
                    layout_);
  }
}

void Flood::count_steps(const Stream& stream) {
  const NDArray& neighbours = adjacency_.table;
  kernels_.launch(stream, "mark_flats", layout_.chunks, *levels_, *links_, *steps_, *is_open_,
                  layout_, neighbours);
  kernels_.launch(stream, "queue_shores", layout_.chunks, *levels_, *steps_, *lists_[0], *is_open_,
                  frontier_.start(), layout_, neighbours);
  Kernel& kernel = kernels_["count_steps"];
  frontier_.search(kernel, [&](const Grid& grid, NDArray& state, Frontier::Rounds rounds) {
    kernel.launch(stream, grid, *levels_, *steps_, *links_, *lists_[0], *lists_[1], state, rounds,
                  layout_, neighbours);
  });
}

Flood::Faces Flood::run(const Stream& stream, const NDArray& heights, const NDArray& markers,
                        NDArray& result, const Faces& beyond) {
  round_ = 0;
  progress_.fill(0);
  kernels_.launch(stream, "bar_all", divide_up(levels_->count(), warp_items * chunk_) * warp_items,
                  overwrite(*levels_), overwrite(*links_), levels_->count());
  kernels_.launch(stream, "start_flood", layout_.chunks, heights, markers, *levels_, *links_,
                  *lists_[0], *lists_[1], layout_);
  if (layout_.face > 0) enter_faces(stream, beyond);
  raise_levels(stream);
  count_steps(stream);
  kernels_.launch(stream, "link_elements", layout_.chunks, *levels_, *steps_, *links_, *is_open_,
                  layout_, adjacency_.table);
  follow_links(stream, true);
  kernels_.launch(stream, "take_labels", layout_.chunks, *links_, markers, std::as_const(faces_),
                  overwrite(result), layout_);
  return layout_.face > 0 ? leave_faces(stream, markers) : Faces();
}

}  // namespace ndcl::detail
