#include "io/nifti/header.hpp"

#include <fmt/format.h>
#include <nifti2_io.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>

#include "data/axes.hpp"
#include "io/elements.hpp"
#include "ndcl/core/error.hpp"

namespace ndcl {
namespace {

constexpr std::array<Axis, 7> roles{Axis::x, Axis::y, Axis::z, Axis::time};
constexpr std::size_t extension_flag_bytes = 4;

// In the orders of DType, SpaceUnit and TimeUnit.
constexpr std::array datatypes{DT_UINT8,   DT_INT8,      DT_INT16,     DT_INT32,  DT_INT64,
                               DT_UINT8,   DT_UINT16,    DT_UINT32,    DT_UINT64, DT_FLOAT32,
                               DT_FLOAT64, DT_COMPLEX64, DT_COMPLEX128};
constexpr std::array space_units{NIFTI_UNITS_UNKNOWN, NIFTI_UNITS_METER, NIFTI_UNITS_MM,
                                 NIFTI_UNITS_MICRON};
constexpr std::array time_units{NIFTI_UNITS_UNKNOWN, NIFTI_UNITS_SEC, NIFTI_UNITS_MSEC,
                                NIFTI_UNITS_USEC,    NIFTI_UNITS_HZ,  NIFTI_UNITS_PPM,
                                NIFTI_UNITS_RADS};

template <class Header>
constexpr int version_of = std::same_as<Header, nifti_1_header> ? 1 : 2;

/// The enumerator at the place of `code`, or the first.
template <class Enum>
Enum decode(const auto& codes, int code) {
  const auto found = std::find(codes.begin() + 1, codes.end(), code);
  return static_cast<Enum>(found == codes.end() ? 0 : found - codes.begin());
}

bool is_positive(double value) {
  return std::isfinite(value) && value > 0;
}

/// As nibabel does, it prefers the sform.
template <class Header>
Geometry geometry_of(const Header& header) {
  Geometry geometry{.space_unit = decode<SpaceUnit>(space_units, XYZT_TO_SPACE(header.xyzt_units)),
                    .time_unit = decode<TimeUnit>(time_units, XYZT_TO_TIME(header.xyzt_units))};
  for (int axis = 0; axis < std::max<int>(3, static_cast<int>(header.dim[0])); ++axis) {
    const double spacing = std::abs(header.pixdim[axis + 1]);
    geometry.axes.push_back(roles.at(axis));
    geometry.spacing.push_back(is_positive(spacing) ? spacing : 1);
  }
  const int code = header.sform_code > 0 ? header.sform_code : header.qform_code;
  if (code <= 0) return geometry;

  const std::vector<double>& spacing = geometry.spacing;
  nifti_dmat44 affine = nifti_quatern_to_dmat44(
      header.quatern_b, header.quatern_c, header.quatern_d, header.qoffset_x, header.qoffset_y,
      header.qoffset_z, spacing[0], spacing[1], spacing[2], header.pixdim[0]);
  const std::array rows{header.srow_x, header.srow_y, header.srow_z};
  Orientation& orientation = geometry.orientation.emplace();
  orientation.world = static_cast<World>(
      std::min(code - NIFTI_XFORM_SCANNER_ANAT, static_cast<int>(World::other_template)));
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (header.sform_code > 0) std::copy_n(rows.at(row), 4, affine.m[row]);
    orientation.origin.at(row) = affine.m[row][3];
    for (std::size_t axis = 0; axis < 3; ++axis)
      orientation.directions.at(axis).at(row) = affine.m[row][axis] / spacing[axis];
  }
  return geometry;
}

template <class Header>
NiftiHeader parse(std::string_view bytes, std::endian order) {
  Header header{};
  if (bytes.size() < sizeof(header))
    throw UsageError("it is truncated within its header; copy or save it again");
  std::memcpy(&header, bytes.data(), sizeof(header));
  if (order != std::endian::native) swap_nifti_header(&header, version_of<Header>);
  if (NIFTI_VERSION(header) != version_of<Header> || !NIFTI_ONEFILE(header))
    throw UsageError("it is the header of an Analyze or NIfTI pair; save it as one .nii file");

  const auto rank = header.dim[0];
  const auto offset = static_cast<double>(header.vox_offset);
  if (rank < 1 || rank > 7 || !(offset >= 0 && offset < 0x1p53) ||
      std::any_of(header.dim + 1, header.dim + 1 + rank, [](auto length) { return length < 0; }))
    throw UsageError("its header has no valid shape or offset; copy or save it again");
  const auto dtype = decode<DType>(datatypes, header.datatype);
  if (dtype == DType::boolean) {
    throw UsageError(fmt::format("its type is {}; save it as integers, float32, float64 or complex",
                                 nifti_datatype_string(header.datatype)));
  }

  const bool scales = std::isfinite(header.scl_slope) && header.scl_slope != 0;
  const std::vector<std::size_t> lengths(header.dim + 1, header.dim + 1 + rank);
  return {version_of<Header>,
          order,
          {Shape(lengths), dtype},
          std::max(static_cast<std::size_t>(offset), sizeof(header) + extension_flag_bytes),
          scales ? header.scl_slope : 1,
          scales && std::isfinite(header.scl_inter) ? header.scl_inter : 0,
          geometry_of(header)};
}

template <class Field>
void set(Field& field, auto value) {
  field = static_cast<Field>(value);
}

/// Its columns are the file's axes. One that the array lacks takes the direction that is left.
nifti_dmat44 affine_of(const Geometry& geometry, const AxisOrder& order) {
  std::vector<Axis> left{Axis::x, Axis::y, Axis::z};
  std::array<Axis, 3> names{};
  for (std::size_t slot = 0; slot < names.size(); ++slot) {
    names.at(slot) = name_at(geometry, order[slot]);
    std::erase(left, names.at(slot));
  }
  nifti_dmat44 affine{};
  for (std::size_t slot = 0; slot < names.size(); ++slot) {
    Axis name = names.at(slot);
    if (!is_spatial(name)) {
      name = left.front();
      left.erase(left.begin());
    }
    const auto& direction = geometry.orientation.value().directions.at(index_in_space(name));
    for (std::size_t row = 0; row < direction.size(); ++row) {
      affine.m[row][slot] = direction.at(row) * spacing_at(geometry, order[slot]);
      affine.m[row][3] = geometry.orientation.value().origin.at(row);
    }
  }
  return affine;
}

template <class Header>
void set_orientation(Header& header, const nifti_dmat44& affine, World world) {
  const std::array rows{header.srow_x, header.srow_y, header.srow_z};
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (std::size_t column = 0; column < 4; ++column)
      set(rows.at(row)[column], affine.m[row][column]);
  }
  const std::array fields{&header.quatern_b, &header.quatern_c, &header.quatern_d,
                          &header.qoffset_x, &header.qoffset_y, &header.qoffset_z,
                          &header.pixdim[0]};
  std::array<double, fields.size()> q{};
  nifti_dmat44_to_quatern(affine, q.data(), &q[1], &q[2], &q[3], &q[4], &q[5], nullptr, nullptr,
                          nullptr, &q[6]);
  for (std::size_t i = 0; i < fields.size(); ++i) set(*fields.at(i), q.at(i));
  set(header.sform_code, NIFTI_XFORM_SCANNER_ANAT + static_cast<int>(world));
  header.qform_code = header.sform_code;
}

template <class Header>
std::string format(const ArraySpec& array, const Geometry& geometry, const AxisOrder& order) {
  Header header{};
  header.sizeof_hdr = sizeof(header);
  std::memcpy(header.magic, version_of<Header> == 1 ? "n+1" : "n+2\0\r\n\032\n",
              sizeof(header.magic));
  set(header.datatype, datatypes.at(static_cast<std::size_t>(array.dtype)));
  set(header.bitpix, 8 * size_of(array.dtype));
  set(header.vox_offset, sizeof(header) + extension_flag_bytes);
  set(header.xyzt_units, space_units.at(static_cast<std::size_t>(geometry.space_unit)) |
                             time_units.at(static_cast<std::size_t>(geometry.time_unit)));
  header.scl_slope = header.pixdim[0] = 1;
  header.dim[0] = 1;
  for (std::size_t slot = 0; slot < order.size(); ++slot) {
    if (order[slot] < array.shape.rank()) set(header.dim[0], slot + 1);
    set(header.dim[slot + 1], array.shape[order[slot]]);
    set(header.pixdim[slot + 1], spacing_at(geometry, order[slot]));
  }
  if (geometry.orientation)
    set_orientation(header, affine_of(geometry, order), geometry.orientation->world);
  return std::string(reinterpret_cast<const char*>(&header), sizeof(header)) +
         std::string(extension_flag_bytes, '\0');
}

}  // namespace

NiftiHeader parse_nifti_header(std::string_view bytes) {
  for (const std::endian order : {std::endian::little, std::endian::big}) {
    const std::size_t size = number_in(bytes.substr(0, 4), order);
    if (size == sizeof(nifti_1_header)) return parse<nifti_1_header>(bytes, order);
    if (size == sizeof(nifti_2_header)) return parse<nifti_2_header>(bytes, order);
  }
  throw UsageError("it is not a NIfTI file, or is truncated; copy or save it again");
}

std::span<const Axis> nifti_roles() {
  return roles;
}

std::string format_nifti_header(const ArraySpec& array, const Geometry& geometry,
                                const AxisOrder& order) {
  const bool is_long =
      std::ranges::any_of(array.shape, [](std::size_t length) { return length > INT16_MAX; });
  return (is_long ? format<nifti_2_header> : format<nifti_1_header>)(array, geometry, order);
}

}  // namespace ndcl
