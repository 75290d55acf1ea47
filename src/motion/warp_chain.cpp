#include "motion/warp_chain.hpp"

#include <Eigen/LU>

#include "data/header_fields.hpp"
#include "engines/sample.hpp"
#include "motion/grids.hpp"
#include "ndcl/core/error.hpp"
#include "process/conversion.hpp"
#include "process/kernel_set.hpp"

namespace ndcl::detail {
namespace {

/// NIfTI's intents. ITK keeps the first along right, front and top, as NIfTI's world is, and the
/// second along left, back and top.
constexpr int displacement_intent = 1006;
constexpr int vector_intent = 1007;

NiftiFields::Intent intent_of(const Operand& field) {
  const auto& nifti = Fields::of(field.geometry()).nifti;
  return nifti ? nifti->intent : NiftiFields::Intent{};
}

/// From a displacement in a world field to one in its elements, and from those to the input's.
std::pair<Affine, Affine> placed_field(const WarpOptions& options, const WarpSetting& setting,
                                       const ArrayInfo& input) {
  const FrameGrid grid(setting.result, options.field.geometry(), setting.rank);
  const FrameGrid frame(input.spec.shape, input.geometry, setting.rank);
  const auto to_world = grid.to_world();
  if (!to_world || !frame.to_world())
    throw UsageError("warp: the field is in millimetres, so it and the array need an orientation");
  if (options.like.array() &&
      !grid.to_index_in({setting.result, options.like.geometry(), setting.rank}).isIdentity(1e-3))
    throw UsageError("warp: the result gets the field's grid, and like= has another");
  const double sign = intent_of(options.field).code == vector_intent ? -1 : 1;
  return {to_world->inverse() * Eigen::Vector4d(sign, sign, 1, 1).asDiagonal(),
          grid.to_index_in(frame)};
}

std::vector<Affine> chained(std::vector<Affine> matrices, const NDArray* later, bool inverts) {
  for (const Affine& next : later != nullptr ? as_matrices(*later) : std::vector<Affine>()) {
    for (Affine& matrix : matrices) matrix *= next;
  }
  if (!inverts) return matrices;
  for (Affine& matrix : matrices) {
    if (matrix.determinant() == 0) throw UsageError("warp: a matrix has no inverse");
    matrix = matrix.inverse().eval();
  }
  return matrices;
}

}  // namespace

bool is_world_field(const Operand& field) {
  const auto [code, parameters, name] = intent_of(field);
  // FSL numbers its own from 2006 to 2009.
  if (name == "NREG_TRANS" || (code >= 2006 && code <= 2009))
    throw UsageError("warp: the field is NiftyReg's or FSL's; convert it to ITK's form first");
  return code == displacement_intent || code == vector_intent;
}

void add_chained_warp(PlanBuilder& builder, const WarpOptions& options,
                      const WarpSetting& setting) {
  const CLapp& app = builder.app();
  const std::size_t rank = setting.rank;
  const DType real = coordinate_type(app, options.method, builder.spec().dtype);
  std::pair<Affine, Affine> placed{Affine::Identity(), Affine::Identity()};
  if (is_world_field(options.field))
    placed = placed_field(options, setting, {builder.spec(), builder.geometry()});
  const auto at_run = [&](const Operand& operand, const std::shared_ptr<const NDArray>& known) {
    return operand.is_given_at_run() ? builder.branch(use_as(operand, real)) : known;
  };
  const auto matrices = [rank, real, alone = placed.second, inverts = options.invert,
                         first = at_run(options.transforms, setting.transforms),
                         later = at_run(options.then, setting.later)] {
    return as_transforms(
        chained(first ? as_matrices(*first) : std::vector{alone}, later.get(), inverts), rank,
        real);
  };

  Sampler sampler(builder, setting.sampling(options), real);
  const ArraySpec result{setting.result, builder.spec().dtype};
  if (!options.field.array()) {
    builder.add_pass(WarpOptions::step, result,
                     [matrices, sampler = std::move(sampler)](
                         const Stream& stream, const NDArray& from, NDArray& to) mutable {
                       sampler.run(stream, from, matrices(), to);
                     });
    return;
  }
  const FrameLengths lengths = lengths_of(setting.result, rank);
  const std::size_t size = setting.result.stride(rank);
  const std::size_t frames = setting.motions;
  const auto fields = builder.branch(use_as(options.field, real));
  const auto whole = builder.scratch({{size, rank, frames}, real});
  Defines defines = sampling_defines(app, rank, Interpolation::linear, real, real);
  defines["INDEX"] = index_type(app, 2 * size * rank * frames);
  builder.add_pass(
      WarpOptions::step, result,
      [=, sampler = std::move(sampler), kernels = KernelSet(app, "motion/chain.cl", defines),
       to_elements = as_transforms({placed.first}, rank, real)](
          const Stream& stream, const NDArray& from, NDArray& to) mutable {
        if (to.count() == 0) return;
        const NDArray each = matrices();
        kernels.launch(stream, "chain_field", size * frames, *fields, to_elements, each,
                       overwrite(*whole), lengths, frames, fields->count() / (size * rank),
                       each.shape()[2]);
        sampler.run(stream, from, *whole, to);
      });
}

}  // namespace ndcl::detail
