#include "io/mat/sparse.hpp"

#include <algorithm>

namespace ndcl {

VariableInfo as_sparse(VariableInfo dense) {
  if (!dense.dtype) return dense;
  const bool fits = ArraySpec{dense.shape, *dense.dtype}.bytes() <= max_unstored_bytes;
  dense.kind = fits ? "sparse" : "sparse, and beyond 4 GiB when dense";
  if (!fits) dense.dtype.reset();
  return dense;
}

bool SparseColumns::expand(const ArraySpec& spec, std::span<std::byte> bytes) const {
  const std::size_t height = spec.shape[0];
  if (starts.size() != spec.shape[1] + 1 || !std::ranges::is_sorted(starts) ||
      starts.back() > std::min(rows.size(), values.size()))
    return false;
  std::ranges::fill(bytes, std::byte{0});
  return dispatch(spec.dtype, [&]<class T>(T /*unused*/) {
    auto* const dense = reinterpret_cast<T*>(bytes.data());
    for (std::size_t column = 0; column < spec.shape[1]; ++column) {
      for (std::size_t i = starts[column]; i < starts[column + 1]; ++i) {
        if (rows[i] >= height) return false;
        if constexpr (std::is_arithmetic_v<T>) {
          dense[column * height + rows[i]] = static_cast<T>(values[i].real());
        } else {
          dense[column * height + rows[i]] = static_cast<T>(values[i]);
        }
      }
    }
    return true;
  });
}

}  // namespace ndcl
