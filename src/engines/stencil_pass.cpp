#include "engines/stencil_pass.hpp"

#include <fmt/ranges.h>

#include <numeric>

#include "data/views.hpp"
#include "process/machine.hpp"
#include "process/vector.hpp"

namespace ndcl {
namespace {

std::size_t stencil_elements(const CLapp& app, DType dtype, bool only_compares, std::size_t width) {
  if (!is_cpu(app)) return only_compares && compares_pairs(app, dtype) ? 2 : 1;
  const std::size_t wide = wide_elements(app, size_of(dtype), cpu_vector_bytes);
  return only_compares && width >= wide ? wide : vector_elements(app, size_of(dtype));
}

}  // namespace

StencilPass::StencilPass(PlanBuilder& builder, StencilKernel given, bool may_interleave)
    : app(builder.app()),
      dtype(builder.spec().dtype),
      stencil(std::move(given)),
      layout(builder, stencil.windows, may_interleave),
      box(window_shape(stencil.name, stencil.windows)),
      elements(stencil_elements(app, dtype, stencil.only_compares, layout.axes()[0].length)),
      rows(stencil.rows.value_or(is_cpu(app)  ? 4
                                 : is_light() ? 8
                                              : 2)) {}

double StencilPass::operations(const detail::Hooks& hooks) const {
  return static_cast<double>(hooks.output().shape.count()) * static_cast<double>(taps()) *
         stencil.operations_per_tap * operations_of(dtype);
}

std::size_t StencilPass::centre(const Setting& setting) const {
  Position place(Shape::max_rank);
  std::ranges::transform(stencil.windows, place.begin(), &AxisWindow::before);
  return layout.offset_of(place, setting.strides);
}

std::vector<double> StencilPass::offsets(const Setting& setting) const {
  std::vector<double> table;
  const auto add = [&](std::size_t offset) { table.push_back(static_cast<double>(offset)); };
  if (stencil.rows) {
    const std::vector<Position> lines = layout.lines();
    for (const Position& line : lines) add(layout.offset_of(line, setting.strides));
    for (const Position& line : lines)
      add(std::inner_product(line.begin(), line.end(), stencil.weight_strides.begin(),
                             std::size_t{0}));
  } else {
    for (std::size_t i = 0; i < taps(); ++i)
      add(layout.offset_of(stencil.taps ? (*stencil.taps)[i] : box.position_of(i),
                           setting.strides));
  }
  return table;
}

NDArray StencilPass::offset_table(const detail::Hooks& hooks, const Setting& setting) const {
  return table_of(offsets(setting), index_dtype(app, hooks.input().shape.count()));
}

NDArray StencilPass::weights() const {
  return stencil.weight_array ? detail::Views::of(*stencil.weight_array)
                              : table_of(stencil.weights, dtype);
}

detail::HookedKernel StencilPass::kernel(const detail::Hooks& hooks, const Setting& setting) const {
  Defines defines = setting.defines;
  defines.merge(stencil_defines(app, stencil, hooks.input().shape.count()));
  add_numbers(defines, {{"FRAME", static_cast<std::size_t>(setting.frame)},
                        {"X_STEP", layout.x_step()},
                        {"GIVES_REAL", !is_complex(stencil.output)},
                        {"IS_LIGHT", !is_cpu(app) && is_light()}});
  if (!is_cpu(app) && setting.frame != Frame::padded) {
    add_numbers(defines, {{"PITCH", setting.strides[1]}, {"CENTRE", centre(setting)}});
    constexpr std::size_t most_listed = 64;
    if (const std::vector<double> table = offsets(setting);
        !table.empty() && table.size() <= most_listed)
      defines.emplace("OFFSETS", fmt::format("{:.0f}", fmt::join(table, ",")));
  }
  if (stencil.rows) {
    const auto numbers_along = [&](std::size_t axis) {
      return layout.number(axis) < Shape::max_rank ? stencil.weight_strides[layout.number(axis)]
                                                   : 0;
    };
    const std::size_t size_x = (layout.axes()[0].size - 1) / layout.x_step() + 1;
    add_numbers(defines, {{"SIZE_X", size_x},
                          {"DEPTH", layout.depth()},
                          {"LINES", box.count() / size_x / layout.depth()},
                          {"X_NUMBERS", numbers_along(0)},
                          {"PLANE_NUMBERS", numbers_along(1)}});
  }
  if (!stencil.appendix.empty())
    add_numbers(defines, {{"X_AXIS", layout.number(0)}, {"ROW_AXIS", layout.number(1)}});
  if (stencil.only_compares) defines.merge(comparing_defines(app, dtype));
  return {app, hooks, stencil.kernel, elements, defines, stencil.appendix};
}

}  // namespace ndcl
