#include "ops/measure/flood.hpp"

#include <fmt/format.h>

#include "data/views.hpp"
#include "ndcl/core/error.hpp"

namespace ndcl::detail {
namespace {

constexpr std::size_t flood_chunk = 32;
/// Between two looks at whether anything still changes. It is even.
constexpr int flood_rounds = 16;

Shape with_faces(const Shape& shape, std::optional<std::size_t> axis, Flood::Types types) {
  const Shape all = axis ? shape.with(*axis, shape[*axis] + 2) : shape;
  if (all.count() < INT32_MAX) return all;
  throw MemoryError(fmt::format("watershed: a {} array is too large for one piece; run it in slabs",
                                to_string(shape)),
                    all.count() * types.element_bytes());
}

}  // namespace

Flood::Flood(const CLapp& app, const Shape& shape, Types types,
             const std::vector<std::size_t>& axes, int connectivity,
             std::optional<std::size_t> face_axis)
    : types_(types),
      layout_{face_axis ? shape.stride(*face_axis) : 0, shape.count(),
              with_faces(shape, face_axis, types).count()},
      items_(is_cpu(app) ? divide_up(layout_.all, flood_chunk) : layout_.all),
      adjacency_(with_faces(shape, face_axis, types), axes, connectivity),
      kernels_(app, "ops/measure/flood.cl",
               {{"CHUNK", std::to_string(flood_chunk)},
                {"INDEX", index_type(app, layout_.all)},
                {"LEVEL_BITS", std::to_string(8 * size_of(types.levels))},
                {"MARKER", opencl_type(types.markers)},
                {"LABEL", opencl_type(types.labels)}},
               256),
      heights_({layout_.all}, types.levels),
      labels_({layout_.all}, types.labels),
      links_({layout_.all}, DType::int32) {
  for (NDArray& keys : keys_)
    keys = NDArray({size_of(types.levels) / 4, layout_.all}, DType::uint64);
  for (NDArray& stamps : stamps_)
    stamps = NDArray({divide_up(layout_.all, flood_chunk) + 1}, DType::int32);
  for (NDArray* const array : {&heights_, &labels_, &links_, &keys_.front(), &keys_.back()})
    static_cast<void>(array->buffer(app, Access::overwrite));
}

void Flood::lower_keys(const Stream& stream) {
  keys_[1].copy_from(keys_[0]);
  for (NDArray& stamps : stamps_) stamps.fill(0);
  const std::size_t last = stamps_[0].count() - 1;
  int round = 0;
  do {
    for (const int end = round + flood_rounds; round < end; ++round) {
      kernels_.launch(stream, "lower_keys", items_, heights_, keys_[0], keys_[1], stamps_[0],
                      stamps_[1], round, layout_, adjacency_.layout, adjacency_.table);
      std::swap(keys_[0], keys_[1]);
      std::swap(stamps_[0], stamps_[1]);
    }
  } while (stamps_[0].frames(last, 1).read<cl_int>()[0] == round);
}

void Flood::run(const Stream& stream, const NDArray& levels, const NDArray& markers,
                NDArray& result, const Faces& beyond) {
  kernels_.launch(stream, "start_flood", layout_.all, levels, markers, overwrite(heights_),
                  overwrite(keys_[0]), overwrite(labels_), layout_);
  const Shape face{layout_.first};
  for (std::size_t side = 0; side < 2 && face.count() > 0; ++side) {
    const std::size_t first = side * (layout_.first + layout_.count);
    NDArray keys = keys_[0].frames(first, face.count());
    NDArray labels = labels_.frames(first, face.count());
    Face own = beyond.at(side);
    own.keys.resize(keys.count(), UINT64_MAX);
    own.labels.resize(labels.bytes());
    keys.copy_from({keys.shape(), std::move(own.keys)});
    std::ranges::copy(own.labels, labels.overwrite<std::byte>().begin());
  }
  lower_keys(stream);
  kernels_.launch(stream, "link_elements", layout_.all, heights_, keys_[0], overwrite(links_),
                  layout_, adjacency_.layout, adjacency_.table);
  // The heights have served, and no path is longer than the array.
  NDArray spare = Views::start_of(heights_, links_.spec());
  for (std::size_t reach = 1; reach < layout_.all; reach *= 64) {
    kernels_.launch(stream, "follow_links", layout_.all, links_, overwrite(spare), layout_);
    kernels_.launch(stream, "follow_links", layout_.all, spare, overwrite(links_), layout_);
  }
  kernels_.launch(stream, "take_labels", layout_.count, links_, labels_, overwrite(result),
                  layout_);
}

Flood::Faces Flood::faces(const NDArray& result) const {
  NDArray labels = Views::of(result);
  labels.reshape({result.count()});
  const auto face_at = [&](std::size_t first) {
    const auto bytes = labels.frames(first, layout_.first).read<std::byte>();
    return Face{keys_[0].frames(layout_.first + first, layout_.first).to_vector<std::uint64_t>(),
                {bytes.begin(), bytes.end()}};
  };
  return {face_at(0), face_at(layout_.count - layout_.first)};
}

}  // namespace ndcl::detail
