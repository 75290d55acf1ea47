#include "data/regrid.hpp"

#include <algorithm>
#include <cmath>

#include "data/axes.hpp"
#include "data/header_fields.hpp"

namespace ndcl {
namespace {

// NIfTI's codes.
constexpr int last_statistic = 24;
constexpr int labels = 1002;
constexpr int last_of_labels = 1003;
constexpr int last_slice_order = 6;
constexpr int afni_extension = 4;
constexpr int cifti_extension = 32;

/// None unless each new place is an old one.
std::vector<std::string> moved_names(const std::vector<std::string>& names, std::size_t length,
                                     double first, double step) {
  std::vector<std::string> moved;
  for (std::size_t i = 0; i < length; ++i) {
    const double old = first + step * static_cast<double>(i);
    if (std::abs(step) != 1 || old < 0 || old >= static_cast<double>(names.size())) return {};
    moved.push_back(names[static_cast<std::size_t>(old)]);
  }
  return moved;
}

/// The orders come in pairs, of which the second is the first from the other end.
void reverse(NiftiFields::SliceTiming& slices, std::int64_t last) {
  if (slices.code > 0 && slices.code <= last_slice_order)
    slices.code += slices.code % 2 == 1 ? 1 : -1;
  if (slices.last > 0) slices.first = last - std::exchange(slices.last, last - slices.first);
}

/// These describe the grid once more.
void drop_grid_extensions(NiftiFields& nifti) {
  std::erase_if(nifti.extensions, [](const NiftiFields::Extension& extension) {
    return extension.code == afni_extension || extension.code == cifti_extension;
  });
}

std::size_t length_along(const ArrayInfo& info, Axis name) {
  std::size_t length = 1;
  for (std::size_t axis = 0; axis < info.spec.shape.rank(); ++axis) {
    if (name_at(info.geometry, axis) == name) length *= info.spec.shape[axis];
  }
  return length;
}

}  // namespace

void regrid(Geometry& geometry, std::size_t axis, std::size_t length, double first, double step) {
  const double spacing = spacing_at(geometry, axis);
  const Axis name = name_at(geometry, axis);
  if (axis == 1) geometry.columns = moved_names(geometry.columns, length, first, step);
  if (name == Axis::channel)
    geometry.channels = moved_names(geometry.channels, length, first, step);
  if (first == 0 && step == 1) return;
  detail::Fields::edit_nifti(geometry, [&](NiftiFields& nifti) {
    drop_grid_extensions(nifti);
    if (name == Axis::time) nifti.time_offset += first * spacing;
    if (name == Axis::unknown || name != nifti.encoded_axes.back()) return;
    if (step == -1) return reverse(nifti.slices, static_cast<std::int64_t>(first));
    nifti.slices = {};
  });
  if (axis < geometry.spacing.size()) geometry.spacing[axis] *= std::abs(step);
  if (!geometry.orientation || !is_spatial(name)) return;
  auto& direction = geometry.orientation->directions.at(index_in_space(name));
  for (std::size_t i = 0; i < direction.size(); ++i) {
    geometry.orientation->origin.at(i) += first * spacing * direction.at(i);
    if (step < 0) direction.at(i) = -direction.at(i);
  }
}

void drop_untrue(const ArrayInfo& before, ArrayInfo& after) {
  if (after.geometry.channels.size() != length_along(after, Axis::channel))
    after.geometry.channels.clear();
  if (before.spec == after.spec && before.geometry.axes == after.geometry.axes) return;
  const auto changes = [&](Axis name) {
    return length_along(before, name) != length_along(after, name);
  };
  detail::Fields::edit_nifti(after.geometry, [&](NiftiFields& nifti) {
    if (before.spec.shape != after.spec.shape || before.geometry.axes != after.geometry.axes)
      drop_grid_extensions(nifti);
    const Axis sliced = nifti.encoded_axes.back();
    if (changes(sliced == Axis::unknown ? Axis::z : sliced) ||
        (changes(Axis::time) && length_along(after, Axis::time) == 1))
      nifti.slices = {};
    // The components of a vector or a matrix lie on the axes without a name.
    const int code = nifti.intent.code;
    const DType dtype = after.spec.dtype;
    if (changes(Axis::unknown) ||
        (code <= last_statistic && is_complex(dtype) && !is_complex(before.spec.dtype)) ||
        (code >= labels && code <= last_of_labels && is_integer(before.spec.dtype) &&
         !is_integer(dtype)))
      nifti.intent = {};
  });
}

}  // namespace ndcl
