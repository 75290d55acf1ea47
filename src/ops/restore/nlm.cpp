#include "ndcl/ops/restore/nlm.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "engines/stencil.hpp"
#include "engines/stencil_layout.hpp"
#include "ndcl/core/error.hpp"
#include "ops/declarations.hpp"
#include "ops/restore/noise.hpp"
#include "process/lazy/layout.hpp"
#include "process/lazy/pass_op.hpp"
#include "process/machine.hpp"
#include "process/vector.hpp"

namespace ndcl {
namespace {

const Builtin<Nlm> nlm_step(Subject::restore);

struct NlmDefaults {
  int size;
  int patch;
};
constexpr double usual_strength = 0.7;
/// For up to two axes, for three, and for more.
constexpr std::array<NlmDefaults, 3> nlm_defaults{{{15, 5}, {7, 3}, {5, 3}}};
constexpr std::size_t most_patch_places = 4096;

/// `windows` holds the patches of all that are averaged. The array is in units of the noise.
void add_nlm(PlanBuilder& builder, const Windows& windows, const std::vector<int>& patch,
             double strength) {
  const StencilLayout layout(builder, windows);
  const DType dtype = builder.spec().dtype;
  const std::vector<Position> lines = layout.lines();
  std::vector<std::int64_t> patch_lines;
  std::vector<std::size_t> centre_lines;
  for (std::size_t line = 0; line < lines.size(); ++line) {
    bool is_in_patch = true;
    bool is_centre = true;
    for (std::size_t i = 2; i < layout.axes().size() && layout.number(i) < Shape::max_rank; ++i) {
      const std::size_t axis = layout.number(i);
      const auto radius = as_long(windows[axis].before);
      const std::int64_t distance = std::abs(as_long(lines[line][axis]) - radius);
      is_in_patch = is_in_patch && distance <= patch[axis] / 2;
      is_centre = is_centre && distance <= radius - patch[axis] / 2;
    }
    if (is_in_patch) patch_lines.push_back(as_long(line) - as_long(lines.size() / 2));
    if (is_centre) centre_lines.push_back(line);
  }
  const auto patch_along = [&](std::size_t i) -> std::size_t {
    return layout.number(i) < Shape::max_rank ? patch[layout.number(i)] : 1;
  };
  const auto places = static_cast<double>(patch_lines.size() * patch_along(0) * patch_along(1) *
                                          channels_of(dtype));
  // The noise alone gives a mean square of 2, which does not count against a patch.
  const double slope = 1 / (16 * strength * strength);
  StencilKernel stencil{
      .name = NlmOptions::step,
      .kernel = "ops/restore/nlm.cl",
      .windows = windows,
      .output = dtype,
      .weights = {1 + 2 * slope, slope / places},
      .defines = {{"PATCH_LINES", fmt::format("{}", fmt::join(patch_lines, ","))},
                  {"CENTRE_LINES", fmt::format("{}", fmt::join(centre_lines, ","))}},
      .rows = tuned(builder.app(), "nlm.rows", 4),
      .operations_per_tap = 8 + places};
  add_numbers(stencil.defines, {{"PATCH_X", patch_along(0)}, {"PATCH_DEPTH", patch_along(1)}});
  add_stencil(builder, std::move(stencil));
}

class NlmOp final : public detail::PassOp {
 public:
  /// For each axis, the `radii` reach to the end of the furthest patch.
  NlmOp(const std::vector<std::size_t>& radii, const std::vector<int>& patch, double strength)
      : PassOp(NlmOptions::step, {}, radii, patch, strength), patch_(patch), strength_(strength) {
    for (const std::size_t radius : radii) windows_.push_back({radius, radius, Border::reflect});
    window_shape(NlmOptions::step, windows_);
  }

  [[nodiscard]] Reach reach(Specs /*inputs*/, std::size_t axis) const override {
    return reach_of(windows_[axis]);
  }

 private:
  void build(PlanBuilder& builder, Operands /*operands*/) const override {
    add_nlm(builder, windows_, patch_, strength_);
  }

  Windows windows_;
  std::vector<int> patch_;
  double strength_;
};

}  // namespace

void NlmOptions::declare(Parameters& parameters) {
  parameters.add("strength", strength,
                 "How far patches may differ, in units of the noise; by default 0.7.", {1e-3, 1e3});
  declare_noise(parameters, noise);
  parameters
      .add("size", size,
           "The odd length of the window that is averaged; by default 15, or 7 on three axes.",
           {1, 101})
      .neutral = 1;
  parameters
      .add("patch", patch,
           "That of the patches that are compared; by default 5, or 3 on three axes.", {1, 15})
      .neutral = 1;
  declare_axes(parameters, axes);
}

std::optional<Array> Nlm::expand(const Array& input, NamedArrays& results) const {
  const Shape& shape = input.shape();
  const std::vector<std::size_t> axes = space_axes(options().axes, detail::info_of(input));
  const NlmDefaults& usual = nlm_defaults.at(std::clamp<std::size_t>(axes.size(), 2, 4) - 2);
  const auto lengths = [&](const std::optional<Lengths<int>>& given, int otherwise,
                           std::string_view name) {
    const Lengths<int> own = given.value_or(otherwise);
    return own.resolve(shape, 1, name, own.values().size() == 1 ? as_axes(axes) : options().axes);
  };
  const std::vector<int> sizes = lengths(options().size, usual.size, "size");
  const std::vector<int> patch = lengths(options().patch, usual.patch, "patch");
  std::vector<std::size_t> radii(Shape::max_rank);
  std::size_t places = 1;
  for (std::size_t axis = 0; axis < Shape::max_rank; ++axis) {
    places *= patch[axis];
    if (sizes[axis] % 2 == 0 || patch[axis] % 2 == 0 || places > most_patch_places)
      throw UsageError(
          fmt::format("nlm: size and patch must be odd, and a patch holds up to {} elements",
                      most_patch_places));
    // Further out, a thin axis would only show its elements again.
    radii[axis] = std::min<std::size_t>(sizes[axis] / 2, shape[axis] / 2) + patch[axis] / 2;
  }
  return in_units_of_noise(input, axes, options().noise, results, [&](const Array& scaled) {
    const detail::InMemory stored(scaled);
    return stored.through(std::make_shared<NlmOp>(stored.arranged(radii), stored.arranged(patch),
                                                  options().strength.value_or(usual_strength)));
  });
}

}  // namespace ndcl
