#include "data/part.hpp"

#include <cstring>

namespace ndcl {
namespace {

/// How many axes a run spans.
std::size_t run_rank(const Shape& array, const Part& part) {
  std::size_t axis = 0;
  while (axis < part.shape.rank() && part.shape[axis] == array[axis] &&
         part.shape[axis] == part.slab[axis])
    ++axis;
  return std::min(axis + 1, part.shape.rank());
}

}  // namespace

std::size_t run_length(const Shape& array, const Part& part) {
  return part.shape.stride(run_rank(array, part));
}

void for_each_run(const Shape& array, const Part& part, const std::function<void(Run)>& visit) {
  if (part.shape.count() == 0) return;
  const std::size_t first_axis = run_rank(array, part);
  Run run{0, part.offset, run_length(array, part)};
  Corner array_strides{};
  Corner slab_strides{};
  for (std::size_t axis = 0; axis < Shape::max_rank; ++axis) {
    array_strides[axis] = array.stride(axis);
    slab_strides[axis] = part.slab.stride(axis);
    run.in_array += part.start[axis] * array_strides[axis];
  }
  Corner place{};
  for (std::size_t left = part.shape.count() / run.length; left-- > 0;) {
    visit(run);
    for (std::size_t axis = first_axis; axis < part.shape.rank(); ++axis) {
      run.in_array += array_strides[axis];
      run.in_slab += slab_strides[axis];
      if (++place[axis] < part.shape[axis]) break;
      run.in_array -= place[axis] * array_strides[axis];
      run.in_slab -= place[axis] * slab_strides[axis];
      place[axis] = 0;
    }
  }
}

PartReader reading_from(const NDArray& array) {
  const auto bytes = std::make_shared<HostView<const std::byte>>(array.read<std::byte>());
  return [bytes, spec = array.spec()](const Part& part, std::byte* slab) {
    const std::size_t element = size_of(spec.dtype);
    for_each_run(spec.shape, part, [&](Run run) {
      std::memcpy(slab + run.in_slab * element, bytes->data() + run.in_array * element,
                  run.length * element);
    });
  };
}

PartWriter writing_to(NDArray& array) {
  const auto bytes = std::make_shared<HostView<std::byte>>(array.overwrite<std::byte>());
  return [bytes, spec = array.spec()](const Part& part, const std::byte* slab) {
    const std::size_t element = size_of(spec.dtype);
    for_each_run(spec.shape, part, [&](Run run) {
      std::memcpy(bytes->data() + run.in_array * element, slab + run.in_slab * element,
                  run.length * element);
    });
  };
}

NDArray read_part(const PartReader& read, const Part& part, DType dtype) {
  NDArray slab(part.slab, dtype);
  if (slab.count() > 0) read(part, slab.overwrite<std::byte>().data());
  return slab;
}

}  // namespace ndcl
