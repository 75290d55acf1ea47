#include "data/strided_copy.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <span>

#include "data/transpose.hpp"

namespace ndcl {
namespace {

/// The last axis is the outermost loop.
template <std::size_t Bytes>
void copy_loops(const std::byte* from, std::byte* to, std::span<const CopyAxis> axes) {
  const CopyAxis axis = axes.back();
  if (axes.size() == 1) {
    for (std::size_t i = 0; i < axis.length; ++i)
      std::memcpy(to + i * axis.to, from + i * axis.from, Bytes);
    return;
  }
  if (axes.size() == 2 && transpose(from, to, axes.front(), axis, Bytes)) return;
  for (std::size_t i = 0; i < axis.length; ++i)
    copy_loops<Bytes>(from + i * axis.from, to + i * axis.to, axes.first(axes.size() - 1));
}

}  // namespace

void copy_strided(const std::byte* from, std::byte* to, std::vector<CopyAxis> axes,
                  std::size_t element_bytes) {
  std::erase_if(axes, [](const CopyAxis& axis) { return axis.length == 1; });
  if (axes.empty()) axes.push_back({1, 0, 0});
  // The innermost loop writes neighbours, unless it would be too short, and the next reads them.
  const auto inner = std::ranges::min_element(
      axes, {}, [](const CopyAxis& axis) { return std::pair(axis.length < 8, axis.to); });
  std::iter_swap(axes.begin(), inner);
  std::ranges::sort(std::span(axes).subspan(1), {}, &CopyAxis::from);
  constexpr std::array loops{copy_loops<1>, copy_loops<2>, copy_loops<4>, copy_loops<8>,
                             copy_loops<16>};
  loops.at(std::countr_zero(element_bytes))(from, to, axes);
}

}  // namespace ndcl
