#pragma once

#include <vector>

#include "engines/gather.hpp"
#include "engines/stencil.hpp"
#include "engines/stencil_tiles.hpp"
#include "process/long_launch.hpp"

namespace ndcl {

/// A stencil on one array, as all frames of kernels/engines/stencil.cl need it.
struct StencilPass {
  enum class Frame { marching, tiled, padded };

  StencilPass(PlanBuilder& builder, StencilKernel given, bool may_interleave);

  [[nodiscard]] std::size_t taps() const {
    return stencil.taps ? stencil.taps->size() : box.count();
  }
  /// Whether moving the elements takes about as long as filtering them.
  [[nodiscard]] bool is_light() const { return taps() <= 32; }

  /// Where the window lies in a frame's memory, and what its kernel is compiled for.
  struct Setting {
    Frame frame;
    std::vector<WalkAxis> axes;
    std::vector<std::size_t> strides;
    Defines defines;
  };

  /// Builds the kernel, and gives it STENCIL_PARAMETERS and then `own`. `grid_for` takes the
  /// kernel.
  template <class... Own>
  detail::PreparedPass prepare(const detail::Hooks& hooks, const Setting& setting,
                               const auto& grid_for, Own... own) const {
    detail::HookedKernel built = kernel(hooks, setting);
    const Grid grid = in_short_launches(app, grid_for(built), operations(hooks));
    return std::move(built).into_pass(grid, axis_table(setting.axes), centre(setting),
                                      offset_table(hooks, setting), taps(), weights(),
                                      std::move(own)...);
  }

  CLapp app;
  DType dtype;
  StencilKernel stencil;
  StencilLayout layout;
  Shape box;
  /// What a work item filters at once, unless it marches.
  std::size_t elements;
  std::size_t rows;

 private:
  [[nodiscard]] detail::HookedKernel kernel(const detail::Hooks& hooks,
                                            const Setting& setting) const;
  [[nodiscard]] double operations(const detail::Hooks& hooks) const;
  [[nodiscard]] std::size_t centre(const Setting& setting) const;
  [[nodiscard]] std::vector<double> offsets(const Setting& setting) const;
  [[nodiscard]] NDArray offset_table(const detail::Hooks& hooks, const Setting& setting) const;
  [[nodiscard]] NDArray weights() const;
};

/// Each adds the stencil in its frame. The first two give false, and add nothing, if it does not
/// suit.
bool add_marching(PlanBuilder& builder, const StencilPass& pass);
bool add_tiled(PlanBuilder& builder, const StencilPass& pass);
void add_padded(PlanBuilder& builder, const StencilPass& pass);

}  // namespace ndcl
