#include "process/gather_pass.hpp"

#include <algorithm>
#include <bit>

#include "process/hooked_kernel.hpp"
#include "process/machine.hpp"
#include "process/vector.hpp"

namespace ndcl::detail {
namespace {

Defines gather_defines(const CLapp& app, const Hooks& hooks, const GatherPass& gather, DType dtype,
                       std::size_t elements, std::size_t rows) {
  Defines defines = vector_defines(dtype, elements);
  defines.insert({{"INDEX", index_type(app, std::max(hooks.input().shape.count(),
                                                     hooks.output().shape.count()))},
                  {"ROWS", std::to_string(rows)},
                  {"MISSING_VALUE", gather.missing}});
  return defines;
}

PreparedPass make_gathering(const CLapp& app, const Hooks& hooks, const GatherPass& gather,
                            const std::vector<WalkAxis>& axes, DType dtype) {
  std::size_t elements =
      vector_elements(app, std::max<std::size_t>(hooks.widest_element(), is_cpu(app) ? 1 : 4));
  const auto fills_vectors = [&] { return axes[0].length % elements == 0; };
  while (!is_cpu(app) && !fills_vectors()) elements /= 2;
  const std::size_t rows = tuned(app, "gather.rows", is_cpu(app) ? 16 : 8);
  const std::size_t width = is_cpu(app) && axes[1].source_stride != 1 ? 1024 : elements;
  HookedKernel kernel(app, hooks, "engines/gather.cl", elements,
                      gather_defines(app, hooks, gather, dtype, elements, rows));
  const Grid grid = kernel.grid(count_pieces(axes, width, rows), 16);
  return std::move(kernel).into_pass(grid, axis_table(axes), axes.size(), width,
                                     typed_number(dtype, gather.cval),
                                     fills_vectors() && may_stream(app, hooks.output()));
}

bool has_outside(const WalkAxis& axis) {
  return axis.border == Border::constant || axis.border == Border::shrink;
}

/// For a CPU: which of the two axes has a few places that alternate, in the output or the input.
std::optional<std::size_t> interleaved_axis(const std::vector<WalkAxis>& axes) {
  constexpr std::size_t few = 4;
  if (axes[0].length <= few && std::cmp_equal(axes[1].stride, axes[0].length)) return 0;
  if (axes[1].length <= few && std::cmp_equal(axes[0].source_stride, axes[1].length)) return 1;
  return std::nullopt;
}

/// Other short axes would leave a tile mostly empty.
bool suits_transposing(const CLapp& app, const std::vector<WalkAxis>& axes, DType dtype) {
  const std::size_t least = is_cpu(app) ? vector_elements(app, size_of(dtype)) : 12;
  const auto few = is_cpu(app) ? interleaved_axis(axes) : std::nullopt;
  const std::size_t length = few ? axes[1 - *few].length : std::min(axes[0].length, axes[1].length);
  return axes[1].source_stride == 1 && length >= least && std::ranges::none_of(axes, has_outside) &&
         (!is_cpu(app) || (copies(axes[0]) && copies(axes[1])));
}

PreparedPass make_cpu_transposing(const CLapp& app, const Hooks& hooks, const GatherPass& gather,
                                  const std::vector<WalkAxis>& axes, DType dtype) {
  const std::size_t elements = vector_elements(app, size_of(dtype));
  const std::size_t side = elements * tuned(app, "gather.squares", 8);
  std::array sides{side, side};
  const std::optional<std::size_t> few = interleaved_axis(axes);
  const std::size_t in_vectors = few == 0 ? 1 : 0;
  if (few) sides.at(*few) = axes[*few].length, sides.at(in_vectors) *= side;
  Defines defines = gather_defines(app, hooks, gather, dtype, elements, sides[1]);
  add_numbers(defines, {{"WIDTH", sides[0]}});
  if (few) add_numbers(defines, {{"FEW", axes[*few].length}, {"INTERLEAVES", in_vectors}});
  const bool fills_lines = elements * size_of(hooks.output().dtype) >= cpu_vector_bytes &&
                           axes[in_vectors].length % elements == 0;
  return HookedKernel(app, hooks, "engines/transpose_cpu.cl", elements, defines)
      .into_pass(in_groups(count_pieces(axes, sides[0], sides[1]), 1), axis_table(axes),
                 axes.size(), fills_lines && may_stream(app, hooks.output()));
}

PreparedPass make_gpu_transposing(const CLapp& app, const Hooks& hooks, const GatherPass& gather,
                                  const std::vector<WalkAxis>& axes, DType dtype) {
  const auto side = [&](const WalkAxis& axis) {
    const std::size_t longest = size_of(dtype) > 4 ? 32 : tuned(app, "gather.side", 64);
    return std::min(longest, std::bit_ceil(axis.length));
  };
  struct Built {
    HookedKernel kernel;
    Grid grid;
  };
  const std::size_t width = side(axes[0]);
  const std::size_t rows = side(axes[1]);
  Built built = within_group_limit(app, tuned(app, "gather.group", 256), [&](std::size_t limit) {
    const std::size_t group = std::bit_floor(limit);
    Defines defines = gather_defines(app, hooks, gather, dtype, 1, rows);
    add_numbers(defines, {{"WIDTH", width}, {"GROUP", group}});
    return Built{{app, hooks, "engines/transpose_gpu.cl", 1, defines},
                 in_groups(count_pieces(axes, width, rows) * group, group)};
  });
  return std::move(built.kernel).into_pass(built.grid, axis_table(axes), axes.size());
}

}  // namespace

PassMaker GatherPass::maker(DType dtype) const {
  return [gather = *this, dtype](const CLapp& app, const Hooks& hooks) {
    const std::vector<WalkAxis> walk = walking_order(gather.axes);
    const auto transposing = is_cpu(app) ? make_cpu_transposing : make_gpu_transposing;
    return (suits_transposing(app, walk, dtype) ? transposing : make_gathering)(app, hooks, gather,
                                                                                walk, dtype);
  };
}

PassRequest gather_pass(std::string description, std::span<const fusion::ViewAxis> axes,
                        const fusion::Value& source, const Shape& shape) {
  GatherPass gather;
  for (const fusion::ViewAxis& axis : axes) {
    gather.axes.push_back(
        {axis.length, axis.source_length, axis.source_stride, axis.start, axis.step, axis.border});
  }
  const DType dtype = source.spec.dtype;
  return {std::move(description), {source}, {{shape, dtype}}, gather.maker(dtype)};
}

}  // namespace ndcl::detail
