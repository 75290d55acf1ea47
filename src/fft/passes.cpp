#include "fft/passes.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <bit>

#include "fft/axis_pass.hpp"
#include "fft/factor_chain.hpp"
#include "fft/tables.hpp"
#include "fft/transform.hpp"
#include "ndcl/engines/gather.hpp"
#include "process/conversion.hpp"
#include "process/hooked_kernel.hpp"
#include "process/machine.hpp"
#include "process/vector.hpp"

namespace ndcl::detail {
namespace {

/// `complex` is what is transformed: the builder's array, the result, or both.
void add_transform(PlanBuilder& builder, const FourierPasses& passes, const ArraySpec& complex,
                   const ArraySpec& result, bool is_inverse, bool is_centered = false) {
  FourierTransform transform(builder.app(), complex, passes.axes, is_centered,
                             [&](const ArraySpec& spec) { return builder.scratch(spec); });
  const std::size_t scratch_bytes = transform.scratch_bytes();
  builder.add_pass(
      fmt::format("{} along {}", passes.name, fmt::join(passes.axes, ",")), result,
      [transform = std::move(transform), scale = passes.scale, is_inverse](
          const Stream& stream, const NDArray& input, NDArray& output) mutable {
        is_inverse ? transform.inverse(stream, input, output, scale)
                   : transform.forward(stream, input, output, scale);
      },
      scratch_bytes);
}

enum class Conversion { to_half, to_whole, from_half };

/// The host's side of `spectrum_t` in kernels/fft/real_spectrum.cl.
struct SpectrumShape {
  cl_ulong half_length, rows, root_bits;
  std::array<std::array<cl_ulong, 2>, Shape::max_rank - 1> axes{};
};

void add_conversion(PlanBuilder& builder, const FourierPasses& passes, const ArraySpec& packed,
                    Conversion conversion) {
  const std::size_t halved = passes.axes.front();
  const std::size_t half = packed.shape[halved];
  const auto make = [=, axes = passes.axes](const CLapp& app, const Hooks& hooks) {
    SpectrumShape shape{half, packed.shape.count() / half,
                        std::max<std::size_t>(4, std::bit_width(half) / 2)};
    std::size_t rank = 0;
    for (std::size_t axis = halved + 1; axis < packed.shape.rank(); ++axis) {
      if (packed.shape[axis] > 1)
        shape.axes.at(rank++) = {packed.shape[axis], std::ranges::count(axes, axis) > 0 ? 1U : 0U};
    }
    std::size_t elements = is_cpu(app) ? cpu_vector_bytes / size_of(packed.dtype) : 1;
    if (half <= elements) elements = 1;
    const std::size_t sharers = is_cpu(app) ? 1 : std::min(warp_items, std::bit_ceil(half));
    const std::size_t turns = is_cpu(app) ? 1024 : tuned(app, "fft.spectrum_turns", 4);
    Defines defines = vector_defines(packed.dtype, elements);
    defines.insert({{"PART", defines.at("REAL") + (elements > 1 ? std::to_string(elements) : "")},
                    {"INDEX", index_type(app, 2 * packed.shape.count())}});
    add_numbers(defines, {{"IS_INVERSE", conversion == Conversion::from_half},
                          {"IS_WHOLE", conversion == Conversion::to_whole},
                          {"RANK", rank},
                          {"SHARERS", sharers},
                          {"TURNS", turns},
                          {"BATCH", is_cpu(app) ? 1 : turns}});
    HookedKernel kernel(app, hooks, "fft/real_spectrum.cl", elements, defines);
    const Grid grid = kernel.grid(
        shape.rows * sharers * divide_up(half, sharers * turns * elements), half > 1024 ? 1 : 16);
    return std::move(kernel).into_pass(
        grid, shape, roots_as(split_roots(2 * half, as_int(shape.root_bits)), packed.dtype));
  };
  const std::size_t length = conversion == Conversion::from_half ? half
                             : conversion == Conversion::to_half ? half + 1
                                                                 : 2 * half;
  StepBuilder::of(builder).add_hooked_pass(
      conversion == Conversion::from_half ? "pack spectrum" : "unpack spectrum",
      {packed.shape.with(halved, length), packed.dtype}, make);
}

void add_packed(PlanBuilder& builder, const FourierPasses& passes, Conversion conversion) {
  convert(builder, averaging_type(builder.spec().dtype));
  const auto [shape, dtype] = builder.spec();
  const ArraySpec packed{shape.with(passes.axes.front(), shape[passes.axes.front()] / 2),
                         complex_type(dtype)};
  add_transform(builder, passes, packed, packed, false);
  add_conversion(builder, passes, packed, conversion);
}

bool packs(PlanBuilder& builder, const FourierPasses& passes, std::size_t axis,
           std::size_t length) {
  return builder.spec().shape.count() > 0 && !passes.axes.empty() && passes.axes.front() == axis &&
         can_pack(StepBuilder::of(builder).whole_shape().with(axis, length), axis);
}

/// Cuts an axis short, or fills it up with zeros.
void give_length(PlanBuilder& builder, const std::string& name, std::size_t axis,
                 std::size_t length) {
  if (builder.spec().shape[axis] == length) return;
  std::vector<GatherAxis> axes = unmoved_axes(builder.spec().shape);
  axes[axis].length = length;
  axes[axis].border = Border::constant;
  add_gather(builder, name, axes);
}

FourierPasses only(const FourierPasses& passes, std::size_t axis, bool is_that) {
  FourierPasses part{passes.name, passes.axes, is_that ? passes.scale : 1, passes.kept};
  std::erase_if(part.axes, [=](std::size_t each) { return (each == axis) != is_that; });
  return part;
}

void crop(PlanBuilder& builder, const FourierPasses& passes, std::size_t axis) {
  if (passes.kept) give_length(builder, passes.name, axis, (*passes.kept)[axis]);
}

void add_axis(PlanBuilder& builder, const FourierPasses& passes, AxisPass pass) {
  if (passes.kept) pass.keep((*passes.kept)[pass.axis]);
  pass.add(builder, passes.name);
  crop(builder, passes, pass.axis);
}

/// The inverse takes the axes in reverse, so that its first pass meets a transform's last.
void add_complex(PlanBuilder& builder, FourierPasses passes, bool is_inverse, bool is_centered) {
  if (passes.axes.empty() && passes.scale != 1)
    builder.add(scaling(passes.name, builder.spec().dtype, passes.scale));
  if (is_inverse) std::ranges::reverse(passes.axes);
  for (const std::size_t axis : passes.axes) {
    const double scale = std::exchange(passes.scale, 1);
    const AxisPass pass = AxisPass::of(builder, axis, builder.spec().shape[axis], Halving::none,
                                       {is_inverse ? -1.0 : 1.0, scale}, is_centered);
    if (pass.fits(builder.app())) {
      add_axis(builder, passes, pass);
    } else {
      add_transform(builder, {passes.name, {axis}, scale}, builder.spec(), builder.spec(),
                    is_inverse, is_centered);
      crop(builder, passes, axis);
    }
  }
}

/// Has a GPU's pass of real rows take a stage down the columns too, if it can; see
/// `Lines::folded_height`.
AxisPass folding(PlanBuilder& builder, const FourierPasses& passes, AxisPass pass) {
  if (is_cpu(builder.app()) || passes.kept || passes.axes.size() < 2) return pass;
  const Shape whole = StepBuilder::of(builder).whole_shape();
  const std::size_t height = whole[passes.axes[1]];
  if (whole.stride(passes.axes[1]) != whole[pass.axis] || height % Lines::fold != 0 || height < 32)
    return pass;
  AxisPass folded = pass;
  folded.lines.folded_height = height;
  return folded.fits(builder.app()) ? folded : pass;
}

/// What the pass of real rows leaves to do on their half spectra.
void add_other_axes(PlanBuilder& builder, const FourierPasses& passes, const AxisPass& rows,
                    bool is_inverse) {
  StepBuilder& step = StepBuilder::of(builder);
  const ArraySpec spec = step.spec();
  if (const std::size_t height = rows.lines.folded_height; height > 0) {
    const Shape folded = spec.shape.with(rows.axis, spec.shape[rows.axis] * Lines::fold)
                             .with(passes.axes[1], height / Lines::fold);
    step.go_on_from({step.value().term, {folded, spec.dtype}});
  }
  only(passes, rows.axis, false).add(builder, is_inverse);
  if (rows.lines.folded_height > 0) step.go_on_from({step.value().term, spec});
}

/// A transform of complex values that a later one may undo in part.
struct AddedTransform {
  fusion::Value input;
  FourierPasses passes;
  bool is_inverse;
  bool is_centered;
};

/// Where the array is an opposite transform times some factors, the two cancel along each axis on
/// which those are constant. Then the first is added again without those axes, and they are taken
/// from `passes`.
void cancel_axes(StepBuilder& step, FourierPasses& passes, bool is_inverse, bool is_centered) {
  Planner& planner = step.planner();
  const auto& added = planner.notes<std::map<fusion::TermId, AddedTransform>>();
  const auto chain = FactorChain::behind(planner, step.value(), [&](fusion::TermId term) {
    const auto one = added.find(term);
    return one != added.end() && one->second.is_inverse != is_inverse &&
           one->second.is_centered == is_centered && one->second.input.spec == step.spec();
  });
  if (!chain) return;
  AddedTransform first = added.at(chain->start());
  const Shape shape = step.spec().shape;
  const auto cancels = [&](std::size_t axis) {
    if (chain->varies_along(planner, shape, axis) || std::erase(first.passes.axes, axis) == 0)
      return false;
    // The two would have multiplied by the length. Before the factors that could overflow, so
    // it comes there only to make up for a scale.
    const auto length = static_cast<double>(shape[axis]);
    (first.passes.scale * length <= 1 ? first.passes : passes).scale *= length;
    return true;
  };
  if (std::erase_if(passes.axes, cancels) == 0) return;
  step.go_on_from(first.input);
  add_complex(step, first.passes, first.is_inverse, is_centered);
  step.go_on_from(chain->applied_to(planner, step.value()));
}

}  // namespace

bool can_pack(const Shape& shape, std::size_t axis) {
  return shape.stride(axis) == 1 && shape[axis] % 2 == 0 && shape[axis] >= 4;
}

void FourierPasses::add(PlanBuilder& builder, bool is_inverse, bool is_centered) const {
  const auto [shape, dtype] = builder.spec();
  // Half the work on each axis has to make up for the pass that unpacks.
  if (!is_complex(dtype) && !is_inverse && !is_centered && !kept && !axes.empty() &&
      packs(builder, *this, axes.front(), shape[axes.front()]) &&
      (axes.size() > (is_cpu(builder.app()) ? 1 : 2) ||
       !AxisPass::of(builder, axes.front(), shape[axes.front()], Halving::none, {})
            .fits(builder.app())))
    return add_packed(builder, *this, Conversion::to_whole);
  convert(builder, complex_type(dtype));
  if (shape.count() == 0) return;
  StepBuilder& step = StepBuilder::of(builder);
  if (kept) return add_complex(builder, *this, is_inverse, is_centered);
  FourierPasses left = *this;
  cancel_axes(step, left, is_inverse, is_centered);
  const fusion::Value input = step.value();
  add_complex(builder, left, is_inverse, is_centered);
  if (left.axes.empty()) return;
  step.planner().notes<std::map<fusion::TermId, AddedTransform>>().insert(
      {step.value().term, {input, left, is_inverse, is_centered}});
}

void FourierPasses::add_halving(PlanBuilder& builder, std::size_t halved) const {
  const Shape shape = builder.spec().shape;
  const std::size_t length = shape[halved];
  if (packs(builder, *this, halved, length)) {
    convert(builder, averaging_type(builder.spec().dtype));
    const AxisPass pass = folding(
        builder, *this, AxisPass::of(builder, halved, length, Halving::to_half, {1, scale}));
    if (!pass.fits(builder.app())) return add_packed(builder, *this, Conversion::to_half);
    pass.add(builder, name);
    return add_other_axes(builder, *this, pass, false);
  }
  FourierPasses first = only(*this, halved, true);
  first.kept = shape.with(halved, length == 0 ? 0 : length / 2 + 1);
  first.add(builder, false);
  crop(builder, first, halved);
  only(*this, halved, false).add(builder, false);
}

void FourierPasses::add_doubling(PlanBuilder& builder, std::size_t halved,
                                 std::size_t length) const {
  const DType dtype = complex_type(builder.spec().dtype);
  const ArraySpec result{builder.spec().shape.with(halved, length), real_of(dtype)};
  const std::size_t frequencies = length == 0 ? 0 : length / 2 + 1;
  convert(builder, dtype);
  give_length(builder, name, halved, frequencies);
  if (packs(builder, *this, halved, length)) {
    const auto pass = [&] {
      return folding(builder, *this,
                     AxisPass::of(builder, halved, length, Halving::from_half, {-1, scale}));
    };
    if (pass().fits(builder.app())) {
      add_other_axes(builder, *this, pass(), true);
      return add_axis(builder, *this, pass());
    }
    const ArraySpec packed{result.shape.with(halved, length / 2), dtype};
    add_conversion(builder, *this, packed, Conversion::from_half);
    add_transform(builder, *this, packed, result, true);
    for (const std::size_t axis : axes) crop(builder, *this, axis);
    return;
  }

  // The real part stays the same if a frequency stands in for its opposite as well.
  only(*this, halved, false).add(builder, true);
  std::vector<double> counts(frequencies);
  for (std::size_t k = 0; k < frequencies; ++k) counts[k] = k == 0 || 2 * k == length ? 1 : 2;
  const auto table = std::make_shared<NDArray>(table_of(counts, dtype));
  table->reshape(Shape().with(halved, frequencies));
  builder.add({"", dtype, "x * count", {}, {{"count", table}}});
  give_length(builder, name, halved, length);
  only(*this, halved, true).add(builder, true);
  builder.add({"", result.dtype, "x.x"});
}

}  // namespace ndcl::detail
