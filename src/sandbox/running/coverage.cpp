#include "sandbox/running/coverage.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "ndcl/core/error.hpp"

namespace ndcl::detail {
namespace {

/// The number of bytes up to the last one that is not `blank`.
std::size_t bytes_in_use(const NDArray& array, std::byte blank) {
  const auto bytes = array.read<std::byte>();
  std::size_t end = bytes.size();
  while (end > 0 && bytes[end - 1] == blank) --end;
  return end;
}

}  // namespace

bool may_miss_slices(const BoundCall& bound, const UserKernel& kernel) {
  const BoundArray& output = bound.arrays[bound.first_output.value()];
  const Shape shape = output.stored().shape;
  if (output.has_values() || output.image || shape.significant_rank() < 2 || shape.count() == 0)
    return false;
  const std::size_t items = bound.launches.front().global.count();
  return kernel.axes > 1 || (items >= shape.stride(2) && items < shape.count());
}

void check_all_slices_written(const std::string& name, NDArray& output,
                              const std::function<void(NDArray&)>& launch) {
  const Shape shape = output.shape();
  const std::size_t last_axis = shape.significant_rank() - 1;
  // Most outputs are cleared of doubt by their last slice, which is all that has to leave the
  // device.
  NDArray slices = output.frames(0, shape[shape.rank() - 1]);
  slices.reshape({shape.stride(last_axis), shape[last_axis]});
  if (bytes_in_use(slices.frame(shape[last_axis] - 1), {}) > 0) return;

  const std::size_t element = size_of(output.dtype());
  const std::size_t used = bytes_in_use(output, {});
  if (used <= element || used > shape.stride(last_axis) * element) return;
  Shape written;
  while (written.count() * element < used)
    written = written.with(written.rank(), shape[written.rank()]);

  constexpr std::byte mark{0xA5};
  NDArray marked(output.spec());
  {
    const auto bytes = marked.update<std::byte>();
    std::fill(bytes.begin() + written.count() * element, bytes.end(), mark);
  }
  launch(marked);
  if (bytes_in_use(marked, mark) > written.count() * element) return;
  throw UsageError(fmt::format(
      "the kernel writes only the first {0} elements of {1}, which is {2}. Give it a grid with "
      "global= and an index that cover every axis. If it is meant, add {1}.shape= for a smaller "
      "result, or {1}.from=zeros",
      to_string(written), name, to_string(shape)));
}

}  // namespace ndcl::detail
