#include "io/nifti/header.hpp"

#include <fmt/format.h>
#include <nifti2_io.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <utility>

#include "data/axes.hpp"
#include "data/units.hpp"
#include "io/elements.hpp"
#include "ndcl/core/error.hpp"

namespace ndcl {
namespace {

constexpr std::array<Axis, 7> roles{Axis::x, Axis::y, Axis::z, Axis::time};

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

nifti_dmat44 homogeneous(const Affine& rows) {
  nifti_dmat44 matrix{};
  for (std::size_t row = 0; row < rows.size(); ++row)
    std::ranges::copy(rows.at(row), matrix.m[row]);
  matrix.m[3][3] = 1;
  return matrix;
}

/// As nibabel does, it prefers the sform.
template <class Header>
void read_forms(const Header& header, Geometry& geometry, NiftiFields& fields) {
  fields.qform_code = std::max<int>(header.qform_code, 0);
  fields.sform_code = std::max<int>(header.sform_code, 0);
  const int code = fields.sform_code > 0 ? fields.sform_code : fields.qform_code;
  if (code == 0) return;

  const std::array rows{header.srow_x, header.srow_y, header.srow_z};
  std::array<double, 3> spacing{};
  for (std::size_t axis = 0; axis < spacing.size(); ++axis) {
    const double in_sform = std::hypot(rows[0][axis], rows[1][axis], rows[2][axis]);
    if (geometry.spacing[axis] == 0 && fields.sform_code > 0 && is_positive(in_sform))
      geometry.spacing[axis] = in_sform;
    spacing.at(axis) = spacing_at(geometry, axis);
  }
  const nifti_dmat44 qform = nifti_quatern_to_dmat44(
      header.quatern_b, header.quatern_c, header.quatern_d, header.qoffset_x, header.qoffset_y,
      header.qoffset_z, spacing[0], spacing[1], spacing[2], header.pixdim[0]);
  nifti_dmat44 affine = qform;
  Orientation& orientation = geometry.orientation.emplace();
  orientation.world = static_cast<World>(
      std::min(code - NIFTI_XFORM_SCANNER_ANAT, static_cast<int>(World::other_template)));
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (fields.sform_code > 0) std::copy_n(rows.at(row), 4, affine.m[row]);
    orientation.origin.at(row) = affine.m[row][3];
    for (std::size_t axis = 0; axis < 3; ++axis)
      orientation.directions.at(axis).at(row) = affine.m[row][axis] / spacing[axis];
  }
  const nifti_dmat44 inverse = nifti_dmat44_inverse(affine);
  // That is how the library says that there is no inverse.
  if (fields.sform_code == 0 || fields.qform_code == 0 || inverse.m[3][3] == 0) return;
  const nifti_dmat44 between = nifti_dmat44_mul(qform, inverse);
  for (std::size_t row = 0; row < rows.size(); ++row)
    std::copy_n(between.m[row], 4, fields.qform_from_sform.at(row).begin());
}

template <class Header>
Geometry spacing_of(const Header& header) {
  Geometry geometry{.space_unit = SpaceUnit::mm};
  for (int axis = 0; axis < std::max<int>(3, static_cast<int>(header.dim[0])); ++axis) {
    const double spacing = std::abs(header.pixdim[axis + 1]);
    geometry.axes.push_back(roles.at(axis));
    // Writers fill the places that have no meaning with 1.
    const bool is_known = is_positive(spacing) && (roles.at(axis) != Axis::unknown || spacing != 1);
    geometry.spacing.push_back(is_known ? spacing : 0);
  }
  return geometry;
}

template <class Header>
NiftiHeader parse(const ByteSource& source, std::endian order) {
  Header header{};
  const std::string bytes = source(0, sizeof(header));
  if (bytes.size() < sizeof(header))
    throw UsageError("it is truncated within its header; copy or save it again");
  std::memcpy(&header, bytes.data(), sizeof(header));
  if (order != std::endian::native) swap_nifti_header(&header, version_of<Header>);
  const int version = NIFTI_VERSION(header);
  if (version != version_of<Header> && (version != 0 || version_of<Header> != 1))
    throw UsageError("its header is damaged; copy or save it again");
  const bool is_pair = version == 0 || !NIFTI_ONEFILE(header);

  const auto rank = header.dim[0];
  const auto offset = static_cast<double>(header.vox_offset);
  if (rank < 1 || rank > 7 || !(offset >= 0 && offset < 0x1p53) ||
      std::any_of(header.dim + 1, header.dim + 1 + rank, [](auto length) { return length < 0; }))
    throw UsageError("its header has no valid shape or offset; copy or save it again");
  const bool is_rgb = header.datatype == DT_RGB24 || header.datatype == DT_RGBA32;
  const auto dtype = is_rgb ? DType::uint8 : decode<DType>(datatypes, header.datatype);
  if (dtype == DType::boolean) {
    throw UsageError(fmt::format("its type is {}; save it as integers, float32, float64 or complex",
                                 nifti_datatype_string(header.datatype)));
  }

  const bool scales = !is_rgb && std::isfinite(header.scl_slope) && header.scl_slope != 0;
  std::vector<std::size_t> lengths(header.dim + 1, header.dim + 1 + rank);
  const std::size_t start = std::max(static_cast<std::size_t>(offset),
                                     is_pair ? 0 : sizeof(header) + extension_flag_bytes);
  Geometry geometry = spacing_of(header);
  // Analyze has other things in these places, and no orientation that programs agree on.
  if (version > 0) {
    if (const auto unit = decode<SpaceUnit>(space_units, XYZT_TO_SPACE(header.xyzt_units));
        unit != SpaceUnit::unknown)
      geometry.space_unit = unit;
    geometry.time_unit = decode<TimeUnit>(time_units, XYZT_TO_TIME(header.xyzt_units));
    NiftiFields fields = fields_of(header);
    fields.is_rgb = is_rgb;
    read_forms(header, geometry, fields);
    fields.extensions = parse_extensions(source, sizeof(header), is_pair ? SIZE_MAX : start, order);
    detail::Fields{.nifti = std::move(fields)}.put_into(geometry);
  }
  if (is_rgb) {
    lengths.resize(geometry.axes.size(), 1);
    lengths.push_back(header.datatype == DT_RGB24 ? 3 : 4);
    geometry.axes.push_back(Axis::channel);
    geometry.spacing.push_back(0);
  }
  return {version,
          is_pair,
          order,
          {Shape(lengths), dtype},
          is_rgb,
          start,
          scales ? header.scl_slope : 1,
          scales && std::isfinite(header.scl_inter) ? header.scl_inter : 0,
          std::move(geometry)};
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
  affine.m[3][3] = 1;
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
void set_orientation(Header& header, const nifti_dmat44& affine, World world,
                     const NiftiFields& own) {
  const std::array rows{header.srow_x, header.srow_y, header.srow_z};
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (std::size_t column = 0; column < 4; ++column)
      set(rows.at(row)[column], affine.m[row][column]);
  }
  const std::array fields{&header.quatern_b, &header.quatern_c, &header.quatern_d,
                          &header.qoffset_x, &header.qoffset_y, &header.qoffset_z,
                          &header.pixdim[0]};
  std::array<double, fields.size()> q{};
  nifti_dmat44_to_quatern(nifti_dmat44_mul(homogeneous(own.qform_from_sform), affine), q.data(),
                          &q[1], &q[2], &q[3], &q[4], &q[5], nullptr, nullptr, nullptr, &q[6]);
  for (std::size_t i = 0; i < fields.size(); ++i) set(*fields.at(i), q.at(i));
  const int code = NIFTI_XFORM_SCANNER_ANAT + static_cast<int>(world);
  set(header.sform_code, own.sform_code == 0 && own.qform_code > 0 ? 0 : code);
  set(header.qform_code, own.sform_code > 0 ? own.qform_code : code);
}

template <class Header>
std::string format(const ArraySpec& array, Geometry geometry, const AxisOrder& order,
                   std::size_t colours) {
  if (geometry.space_unit > SpaceUnit::um) change_unit(geometry, SpaceUnit::um);
  const NiftiFields fields = detail::Fields::of(geometry).nifti.value_or(NiftiFields());
  const std::string extensions = format_extensions(fields.extensions);
  Header header{};
  header.sizeof_hdr = sizeof(header);
  std::memcpy(header.magic, version_of<Header> == 1 ? "n+1" : "n+2\0\r\n\032\n",
              sizeof(header.magic));
  set(header.datatype, datatypes.at(static_cast<std::size_t>(array.dtype)));
  if (colours > 1) set(header.datatype, colours == 3 ? DT_RGB24 : DT_RGBA32);
  set(header.bitpix, 8 * size_of(array.dtype) * colours);
  set(header.vox_offset, sizeof(header) + extensions.size());
  set(header.xyzt_units, space_units.at(static_cast<std::size_t>(geometry.space_unit)) |
                             time_units.at(static_cast<std::size_t>(geometry.time_unit)));
  header.scl_slope = header.pixdim[0] = 1;
  header.dim[0] = 1;
  for (std::size_t slot = 0; slot < order.size(); ++slot) {
    const bool counts =
        array.shape[order[slot]] > 1 || slot < std::max<std::size_t>(3, fields.padded_rank);
    if (order[slot] < array.shape.rank() && counts) set(header.dim[0], slot + 1);
    set(header.dim[slot + 1], array.shape[order[slot]]);
    set(header.pixdim[slot + 1], known_spacing(geometry, order[slot]).value_or(0));
  }
  if (geometry.orientation) {
    set_orientation(header, affine_of(geometry, order), geometry.orientation->world, fields);
    // Only the qform can give directions without lengths.
    const auto lacks_spacing = [&](std::size_t axis) {
      return array.shape[axis] > 1 && !known_spacing(geometry, axis);
    };
    if (std::ranges::any_of(std::span(order).first(3), lacks_spacing))
      header.qform_code = std::max(header.qform_code, std::exchange(header.sform_code, 0));
  }
  set_fields(header, fields, geometry, order);
  return std::string(reinterpret_cast<const char*>(&header), sizeof(header)) + extensions;
}

}  // namespace

NiftiHeader parse_nifti_header(const ByteSource& bytes) {
  for (const std::endian order : {std::endian::little, std::endian::big}) {
    const std::size_t size = number_in(bytes(0, 4), order);
    if (size == sizeof(nifti_1_header)) return parse<nifti_1_header>(bytes, order);
    if (size == sizeof(nifti_2_header)) return parse<nifti_2_header>(bytes, order);
  }
  throw UsageError("it is not a NIfTI file, or is truncated; copy or save it again");
}

std::span<const Axis> nifti_roles() {
  return roles;
}

std::string format_nifti_header(const ArraySpec& array, const Geometry& geometry,
                                const AxisOrder& order, std::size_t colours) {
  const bool is_long =
      std::ranges::any_of(array.shape, [](std::size_t length) { return length > INT16_MAX; });
  return (is_long ? format<nifti_2_header> : format<nifti_1_header>)(array, geometry, order,
                                                                     colours);
}

}  // namespace ndcl
