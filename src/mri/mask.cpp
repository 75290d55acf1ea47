#include "mri/mask.hpp"

#include <algorithm>

namespace ndcl::detail {

NDArray compact_mask(const NDArray& mask) {
  NDArray compact = mask.clone();
  for (std::size_t axis = 0; axis < mask.shape().rank(); ++axis) {
    const Shape shape = compact.shape();
    if (shape[axis] == 1) continue;
    const auto values = compact.read<bool>();
    const std::size_t inner = shape.stride(axis);
    const std::size_t block = inner * shape[axis];
    bool is_constant = true;
    for (const bool* start = values.begin(); is_constant && start != values.end(); start += block)
      is_constant = std::equal(start + inner, start + block, start);
    if (!is_constant) continue;

    NDArray first(shape.with(axis, 1), DType::boolean);
    const auto kept = first.overwrite<bool>();
    for (std::size_t i = 0; i < values.size() / block; ++i)
      std::copy_n(&values[i * block], inner, &kept[i * inner]);
    compact = std::move(first);
  }
  return compact;
}

}  // namespace ndcl::detail
