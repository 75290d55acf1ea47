#pragma once

#include "engines/stencil.hpp"
#include "ndcl/process/pipeline.hpp"

namespace ndcl {

/// The weighted sum of a stencil's windows, as a product of spectra. `weights` gives them in the
/// order that the stencil's `weight_strides` are for, from the builder's array or, if `known` is
/// not null, from that.
void add_fft_weighting(PlanBuilder& builder, const StencilKernel& stencil, const Pipeline& weights,
                       const NDArray* known);

/// About how many times as long the direct sum takes.
double gain_of_fft(const Shape& shape, const Windows& windows);

}  // namespace ndcl
