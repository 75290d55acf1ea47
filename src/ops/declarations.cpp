#include "ops/declarations.hpp"

#include <cmath>
#include <numbers>

#include "ndcl/core/error.hpp"

namespace ndcl {

void declare_size(Parameters& parameters, Lengths<int>& size) {
  parameters.add("size", size, "Window length n: n/2 elements before the centre and (n-1)/2 after.",
                 {1, max_window});
}

void declare_border(Parameters& parameters, PerAxis<Border>& border, double& cval) {
  parameters.add("border", border, "What lies outside the array.");
  parameters.add("cval", cval, "The value outside the array for border=constant.");
}

void declare_nan(Parameters& parameters, NanPolicy& nan) {
  parameters.add("nan", nan, "Whether a NaN makes the result NaN or is left out.");
}

void declare_axes(Parameters& parameters, Axes& axes) {
  parameters.add("axes", axes, "The axes to work along; by default all.").is_all_about_axes = true;
}

Parameter& declare_window_axes(Parameters& parameters, Axes& axes) {
  Parameter& parameter = parameters.add(
      "axes", axes, "The axes to work along, and to which lists of values refer; by default all.");
  parameter.is_all_about_axes = true;
  return parameter;
}

void declare_gaussian(Parameters& parameters, Lengths<double>& sigma,
                      std::optional<Lengths<double>>& fwhm, double& truncate) {
  parameters.add("sigma", sigma, "The standard deviation; 0 skips an axis.", {.min = 0});
  parameters.add("fwhm", fwhm, "In its place, the full width at half the maximum.", {.min = 0})
      .replaces = "sigma";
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
