#include "data/units.hpp"
#include "data/axes.hpp"
#include "data/header_fields.hpp"

#include <algorithm>
#include <array>

namespace ndcl {
namespace {

double rescale(Geometry& geometry, const Unit& next) {
  const double factor = spacing_unit(geometry, next.is_time).value_or(next).size / next.size;
  for (std::size_t axis = 0; axis < geometry.spacing.size(); ++axis) {
    const Axis name = name_at(geometry, axis);
    if (next.is_time ? name == Axis::time : is_spatial(name)) geometry.spacing[axis] *= factor;
  }
  return factor;
}

}  // namespace

std::optional<Unit> find_unit(std::string_view name) {
  using Entry = std::pair<std::string_view, Unit>;
  // Keyboards give either the micro sign or the Greek letter.
  static constexpr std::array<Entry, 13> units{{{"m", {false, 1}},
                                                {"cm", {false, 1e-2}},
                                                {"mm", {false, 1e-3}},
                                                {"um", {false, 1e-6}},
                                                {"\u00b5m", {false, 1e-6}},
                                                {"\u03bcm", {false, 1e-6}},
                                                {"nm", {false, 1e-9}},
                                                {"angstrom", {false, 1e-10}},
                                                {"\u00c5", {false, 1e-10}},
                                                {"min", {true, 60}},
                                                {"s", {true, 1}},
                                                {"ms", {true, 1e-3}},
                                                {"us", {true, 1e-6}}}};
  const auto* const found = std::ranges::find(units, name, &Entry::first);
  return found == units.end() ? std::nullopt : std::optional(found->second);
}

std::optional<Unit> spacing_unit(const Geometry& geometry, bool is_time) {
  return find_unit(is_time ? name_of(geometry.time_unit) : name_of(geometry.space_unit));
}

void change_unit(Geometry& geometry, SpaceUnit wanted) {
  const double factor = rescale(geometry, find_unit(name_of(wanted)).value());
  geometry.space_unit = wanted;
  if (!geometry.orientation) return;
  for (double& coordinate : geometry.orientation->origin) coordinate *= factor;
  detail::Fields::edit_nifti(geometry, [&](NiftiFields& nifti) {
    for (auto& row : nifti.qform_from_sform) row.back() *= factor;
  });
}

void change_unit(Geometry& geometry, TimeUnit wanted) {
  const double factor = rescale(geometry, find_unit(name_of(wanted)).value());
  geometry.time_unit = wanted;
  detail::Fields::edit_nifti(geometry, [&](NiftiFields& nifti) {
    nifti.time_offset *= factor;
    nifti.slices.duration *= factor;
  });
}

}  // namespace ndcl
