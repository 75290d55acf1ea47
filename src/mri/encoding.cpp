#include "ndcl/mri/encoding.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "mri/line_pass.hpp"
#include "mri/mask.hpp"
#include "ndcl/core/error.hpp"
#include "ndcl/ops/fourier/fft.hpp"

namespace ndcl {
namespace {

using detail::Acquisition;
using detail::LinePass;
using detail::LineWork;

ArraySpec checked_image(const Shape& kspace, const NDArray& maps, const NDArray& mask) {
  const std::size_t sets = maps.shape()[Encoding::set_axis];
  bool fits = kspace.count() > 0 && kspace[Encoding::set_axis] == 1 && sets >= 1 &&
              sets <= Encoding::max_sets && mask.shape()[Encoding::coil_axis] == 1 &&
              is_complex(maps.dtype()) && mask.dtype() == DType::boolean;
  for (std::size_t axis = 0; axis < Shape::max_rank; ++axis) {
    const std::size_t length = maps.shape()[axis];
    fits = fits && (mask.shape()[axis] == kspace[axis] || mask.shape()[axis] == 1) &&
           (length == kspace[axis] || axis == Encoding::set_axis ||
            (axis >= Encoding::first_frame_axis && length == 1));
  }
  if (!fits) {
    throw UsageError(fmt::format(
        "the maps ({}) and the mask ({}) do not fit the k-space ({}); the axes are three of space, "
        "the coils, up to {} sets of maps, and the frames",
        to_string(maps.spec()), to_string(mask.spec()), to_string(kspace), Encoding::max_sets));
  }
  return {kspace.with(Encoding::coil_axis, 1).with(Encoding::set_axis, sets), maps.dtype()};
}

}  // namespace

/// The passes of each of the three maps, made when they are first needed.
class Encoding::Routes {
 public:
  enum Way { forward, adjoint, normal };

  explicit Routes(Acquisition acquisition)
      : acquisition_(std::move(acquisition)),
        coils_(acquisition_.kspace),
        spare_(acquisition_.kspace) {}

  void run(Way way, const NDArray& input, NDArray& result) {
    std::vector<Pass>& passes = routes_.at(way);
    // Only once a kernel is built does it tell its own limit.
    while (passes.empty()) {
      const std::size_t limit = acquisition_.group_limit;
      passes = plan(way);
      if (acquisition_.group_limit < limit) passes.clear();
    }
    const NDArray* from = &input;
    for (Pass& pass : passes) {
      NDArray& to = &pass == &passes.back()               ? result
                    : pass.is_in_place || from != &coils_ ? coils_
                                                          : spare_;
      pass.run(*from, to);
      from = &to;
    }
    // A solver needs the adjoint once, and should not hold the coil images for that ever after.
    if (way != normal && routes_[normal].size() <= 1) coils_ = NDArray(acquisition_.kspace);
  }

 private:
  struct Pass {
    std::function<void(const NDArray&, NDArray&)> run;
    bool is_in_place;
  };

  /// In the normal, a transform cancels against its inverse unless the mask varies along it.
  [[nodiscard]] std::vector<std::size_t> axes_for(Way way) const {
    std::vector<std::size_t> axes;
    for (std::size_t axis = 0; axis < coil_axis; ++axis) {
      if ((way == normal ? acquisition_.mask.shape() : acquisition_.kspace.shape)[axis] > 1)
        axes.push_back(axis);
    }
    return axes;
  }

  [[nodiscard]] Pass line_pass(const LineWork& work) {
    const auto pass = std::make_shared<LinePass>(acquisition_, work);
    acquisition_.group_limit = pass->lower_group_limit().value_or(acquisition_.group_limit);
    return {[pass](const NDArray& from, NDArray& to) { (*pass)(from, to); }, true};
  }

  [[nodiscard]] std::vector<Pass> plan(Way way) {
    const std::vector<std::size_t> axes = axes_for(way);
    if (!std::ranges::all_of(axes,
                             [&](std::size_t axis) { return LinePass::takes(acquisition_, axis); }))
      return general_plan(way, axes);

    // The mask goes with the first axis, so that the maps go with one whose lines lie side by side.
    std::vector<LineWork> works(1);
    works[0] = {.is_forward = way != adjoint, .weight = 1, .is_inverse = way != forward};
    double weight = 1;
    for (const std::size_t axis : axes) {
      const auto length = static_cast<double>(acquisition_.kspace.shape[axis]);
      weight /= way == normal ? length : std::sqrt(length);
      if (axis == axes.front()) continue;
      if (way != adjoint) works.insert(works.begin(), {.axis = axis, .is_forward = true});
      if (way != forward) works.push_back({.axis = axis, .is_inverse = true});
    }
    works.front().expands = way != adjoint;
    works.back().combines = way != forward;
    std::vector<Pass> passes;
    for (LineWork& work : works) {
      if (work.weight) work.weight = weight;
      if (work.weight && !axes.empty()) work.axis = axes.front();
      passes.push_back(line_pass(work));
    }
    return passes;
  }

  /// For any lengths, with whole transforms between passes that transform nothing.
  [[nodiscard]] std::vector<Pass> general_plan(Way way, const std::vector<std::size_t>& axes) {
    const auto transform = [&](const Process& process) -> Pass {
      const CLapp& app = acquisition_.app;
      return {[app, plan = std::make_shared<Plan>(process.plan(app, acquisition_.kspace))](
                  const NDArray& from, NDArray& to) { plan->run(app, from, to); },
              false};
    };
    const std::vector<int> listed(axes.begin(), axes.end());
    std::vector<Pass> passes;
    if (way != adjoint) {
      passes.push_back(line_pass({.expands = true, .is_forward = true}));
      passes.push_back(transform(Fft({listed, true, FftNorm::ortho})));
    }
    passes.push_back(line_pass({.is_forward = true, .weight = 1}));
    if (way != forward) {
      passes.push_back(transform(Ifft({listed, true, FftNorm::ortho})));
      passes.push_back(line_pass({.is_inverse = true, .combines = true}));
    }
    return passes;
  }

  Acquisition acquisition_;
  NDArray coils_;
  NDArray spare_;
  std::array<std::vector<Pass>, 3> routes_;
};

Encoding::Encoding(const CLapp& app, const Shape& kspace, std::shared_ptr<const NDArray> maps,
                   const NDArray& mask)
    : Operator(app, checked_image(kspace, *maps, mask), {kspace, maps->dtype()}) {
  NDArray compact = detail::compact_mask(mask);
  NDArray frames = detail::frame_table(kspace, maps->shape(), compact.shape());
  routes_ = std::make_unique<Routes>(
      Acquisition{app, output(), std::move(maps), std::move(compact), std::move(frames)});
}

Encoding::Encoding(Encoding&&) noexcept = default;
Encoding& Encoding::operator=(Encoding&&) noexcept = default;
Encoding::~Encoding() = default;

void Encoding::apply_forward(const NDArray& x, NDArray& result) {
  routes_->run(Routes::forward, x, result);
}

void Encoding::apply_adjoint(const NDArray& y, NDArray& result) {
  routes_->run(Routes::adjoint, y, result);
}

void Encoding::apply_normal(const NDArray& x, NDArray& result) {
  routes_->run(Routes::normal, x, result);
}

}  // namespace ndcl
