#include "ops/declarations.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "data/step_axes.hpp"
#include "ndcl/core/error.hpp"
#include "process/resolver.hpp"

namespace ndcl {

void declare_size(Parameters& parameters, Lengths<int>& size) {
  parameters
      .add("size", size, "Window length n: n/2 elements before the centre and (n-1)/2 after.",
           {1, max_window})
      .neutral = 1;
}

void declare_border(Parameters& parameters, PerAxis<Border>& border, double& cval) {
  parameters.add("border", border, "What lies outside the array.");
  declare_cval(parameters, cval, std::ranges::count(border.values(), Border::constant) > 0);
}

void declare_cval(Parameters& parameters, double& cval, bool has_constant_border) {
  parameters.add("cval", cval, "The value outside the array for border=constant.").unread_without =
      cval != 0 && !has_constant_border ? "border=constant" : "";
}

void declare_nan(Parameters& parameters, NanPolicy& nan) {
  parameters.add("nan", nan, "Whether a NaN makes the result NaN or is left out.");
}

Parameter& declare_axes(Parameters& parameters, Axes& axes, DefaultAxes usual) {
  const char* const help =
      usual == DefaultAxes::all ? "The axes to work along; by default all."
      : usual == DefaultAxes::one_channel
          ? "The axes to take together; by default all but channels, coils, echoes and maps."
      : usual == DefaultAxes::space_and_time
          ? "The axes to work along; by default those in space and time, or all if none is named."
          : "The axes to work along; by default those in space, or all if none is named.";
  Parameter& parameter = parameters.add("axes", axes, help);
  parameter.is_all_about_axes = true;
  parameter.default_axes = usual;
  return parameter;
}

void declare_spacing(Parameters& parameters, PerAxis<double>& spacing, bool& physical) {
  parameters
      .add("physical", physical,
           "Whether to count in the unit of the array's spacing, and not in its smallest spacing.")
      .resolve = [&](detail::Resolver& resolver) {
    if (!resolver.setting || !spacing.values().empty()) return false;
    std::vector<std::size_t> axes = listed_axes(resolver.axes);
    if (axes.empty()) axes = default_axes(DefaultAxes::all, resolver.input);
    const std::vector<double> own = spacing_along(resolver.input, axes, physical);
    if (!physical && std::ranges::count(own, 1) == std::ssize(own)) return false;
    spacing = own;
    physical = false;
    return true;
  };
  parameters
      .add("spacing", spacing, "Or the distance between neighbours; 1 counts elements.",
           {1e-15, 1e9})
      .unread_without = physical && !spacing.values().empty() ? "physical=false" : "";
}

std::vector<double> spacing_for(const PerAxis<double>& spacing, const Shape& shape,
                                const Axes& axes) {
  return (spacing.values().empty() ? 1.0 : spacing).resolve(shape, 1, "spacing", axes);
}

std::vector<std::size_t> space_axes(const Axes& listed, const ArrayInfo& array) {
  return chosen_axes(listed.empty() ? as_axes(default_axes(DefaultAxes::space, array)) : listed,
                     array.spec.shape);
}

std::size_t frame_axis(std::string_view step, const std::optional<AxisName>& given,
                       const ArrayInfo& array) {
  return given ? listed_axes(Axes(*given)).front() : time_axis(step, array, "give axis=");
}

Axes as_axes(const std::vector<std::size_t>& numbers) {
  // No axes would mean all, and the last has the length 1 unless the array has 16.
  return numbers.empty() ? Axes{static_cast<int>(Shape::max_rank - 1)}
                         : Axes(numbers.begin(), numbers.end());
}

void declare_gaussian(Parameters& parameters, Lengths<double>& sigma,
                      std::optional<Lengths<double>>& fwhm, double& truncate) {
  parameters.add("sigma", sigma, "The standard deviation; 0 skips an axis.", {.min = 0}).neutral =
      0;
  Parameter& width =
      parameters.add("fwhm", fwhm, "In its place, the full width at half the maximum.", {.min = 0});
  width.replaces = "sigma";
  width.neutral = 0;
  parameters.add("truncate", truncate, "The window's radius in sigmas.", {.min = 0});
}

PerAxis<double> sigma_from(const PerAxis<double>& sigma,
                           const std::optional<Lengths<double>>& fwhm) {
  if (!fwhm) return sigma;
  if (sigma.values() != std::vector{1.0}) throw UsageError("give sigma or fwhm, not both");
  std::vector<double> sigmas = fwhm->values();
  for (double& width : sigmas) width /= std::sqrt(8 * std::numbers::ln2);
  return sigmas;
}

}  // namespace ndcl
