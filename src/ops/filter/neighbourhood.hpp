#pragma once

#include <optional>

#include "ndcl/engines/window.hpp"
#include "ndcl/ops/filter/footprint.hpp"
#include "ops/declarations.hpp"

namespace ndcl {

/// The windows of an order filter, and the places in them that count.
struct Neighbourhood {
  /// Throws UsageError if the footprint does not fit the other parameters.
  Neighbourhood(std::string_view step, const Shape& shape, const PerAxis<int>& size,
                const PerAxis<Border>& border, const Axes& axes, const Footprint& footprint);

  /// Turned about its centre.
  [[nodiscard]] Neighbourhood mirrored() const;

  Windows windows;
  /// From the first corner. Unset if all count.
  std::optional<std::vector<Position>> taps;
};

void declare_order(Parameters& parameters, auto& options) {
  declare_size(parameters, options.size);
  declare_border(parameters, options.border, options.cval);
  declare_nan(parameters, options.nan);
  declare_axes(parameters, options.axes);
  parameters.add("footprint", options.footprint, "The places of the window that count.").pairing =
      detail::Pairing::window;
}

}  // namespace ndcl
