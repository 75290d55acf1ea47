#include "io/mrc/header.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <numbers>
#include <numeric>
#include <utility>

#include "data/axes.hpp"
#include "data/header_fields.hpp"
#include "data/units.hpp"
#include "io/elements.hpp"
#include "io/mrc/extended.hpp"
#include "ndcl/core/error.hpp"

namespace ndcl {
namespace {

struct MrcMode {
  std::int32_t code;
  DType dtype;
  MrcPacking packing = MrcPacking::none;
};

constexpr auto mrc_modes = std::to_array<MrcMode>({{0, DType::int8},
                                                   {1, DType::int16},
                                                   {2, DType::float32},
                                                   {4, DType::complex64},
                                                   {6, DType::uint16},
                                                   {3, DType::complex64, MrcPacking::complex_int16},
                                                   {12, DType::float32, MrcPacking::half},
                                                   {101, DType::uint8, MrcPacking::four_bits}});
constexpr std::int32_t imod_stamp = 1146047817;
constexpr std::int32_t first_volume_stack = 401;
constexpr std::int32_t max_extended_bytes = 256 << 20;
constexpr double degree = std::numbers::pi / 180;

/// Older files have no stamp, and then only one order gives a mode and lengths that are plausible.
std::endian order_of(std::string_view bytes) {
  const char stamp = bytes[offsetof(MrcHeader, machst)];
  if (stamp == 0x44 || stamp == 0x11) return stamp == 0x44 ? std::endian::little : std::endian::big;
  const auto size = [&](std::endian order) {
    return number_in(bytes.substr(0, 4), order) +
           number_in(bytes.substr(offsetof(MrcHeader, mode), 4), order);
  };
  return size(std::endian::big) < size(std::endian::little) ? std::endian::big
                                                            : std::endian::little;
}

/// As crystallographers set a cell up: a along x, and b in the plane of x and y.
std::array<Orientation::Vector, 3> cell_directions(const std::array<float, 3>& angles) {
  const auto cosine = [&](std::size_t i) {
    return angles.at(i) == 90 ? 0 : std::cos(angles.at(i) * degree);
  };
  const double sine = std::sqrt(1 - cosine(2) * cosine(2));
  const double y = (cosine(0) - cosine(1) * cosine(2)) / sine;
  const double z = std::sqrt(1 - cosine(1) * cosine(1) - y * y);
  if (!(z > 0 && sine > 0)) return Orientation().directions;
  return {{{1, 0, 0}, {cosine(2), sine, 0}, {cosine(1), y, z}}};
}

/// RELION and IMOD give volumes the space group 0 too, but with an MZ that counts their sections.
bool is_image_stack(const MrcHeader& header, const MrcFields& fields, bool names_stack) {
  if (header.ispg != 0) return names_stack && header.ispg == 1;
  return names_stack || header.m[2] <= 1 || fields.records.record_bytes > 0;
}

MrcFields fields_in(const MrcHeader& header) {
  const auto is_set = [](auto value) { return value != 0; };
  MrcFields fields{std::ranges::none_of(header.origin, is_set) &&
                   std::ranges::any_of(header.nstart, is_set)};
  if (std::ranges::is_permutation(header.map_crs, std::array{1, 2, 3}))
    std::ranges::transform(header.map_crs, fields.axes.begin(),
                           [](std::int32_t axis) { return static_cast<Axis>(axis); });
  for (const auto& label : std::span(header.labels).first(std::clamp(header.nlabl, 0, 10)))
    fields.labels.emplace_back(label.begin(), label.end());
  fields.crystal.space_group = std::max(header.ispg % (first_volume_stack - 1), 1);
  const auto fills_cell = [&](std::size_t slot) {
    return header.n.at(slot) == header.m.at(index_in_space(fields.axes.at(slot)));
  };
  if (header.ispg > 0 && header.ispg < first_volume_stack &&
      (header.ispg > 1 || !std::ranges::all_of(std::array{0U, 1U, 2U}, fills_cell)))
    std::ranges::copy(header.cella, fields.crystal.cell.begin());
  return fields;
}

Geometry geometry_in(const MrcHeader& header, MrcFields fields, bool is_stack) {
  Geometry geometry{{fields.axes.begin(), fields.axes.end()}};
  Orientation orientation{{}, cell_directions(header.cellb)};
  for (std::size_t slot = 0; slot < fields.axes.size(); ++slot) {
    const std::size_t i = index_in_space(fields.axes.at(slot));
    const double size = header.m.at(i) > 0 ? double{header.cella.at(i)} / header.m.at(i) : 0;
    const bool is_known = std::isnormal(size) && size > 0;
    geometry.spacing.push_back(is_known ? size : 0);
    if (is_known) geometry.space_unit = SpaceUnit::angstrom;
    if (std::isfinite(header.origin.at(i))) orientation.origin.at(i) += header.origin.at(i);
    for (std::size_t row = 0; row < 3 && fields.has_start; ++row)
      orientation.origin.at(row) += header.nstart.at(slot) * spacing_at(geometry, slot) *
                                    orientation.directions.at(i).at(row);
  }
  // The images of a stack have no common place in the world, unless the file says so.
  if ((!is_stack && geometry.space_unit != SpaceUnit::unknown) || orientation != Orientation())
    geometry.orientation = orientation;
  if (is_stack && geometry.axes.back() == Axis::z) {
    geometry.axes.back() = Axis::time;
    fields.stack_depth = std::exchange(geometry.spacing.back(), 0);
    fields.crystal = {};
  }
  if (geometry.space_unit == SpaceUnit::unknown) geometry.spacing.clear();
  fields.records.axis = geometry.axes.back();
  detail::Fields{.mrc = std::move(fields)}.put_into(geometry);
  return geometry;
}

/// Before 2014 bytes were mostly unsigned, which only IMOD's stamp or the stated range tells.
bool has_unsigned_bytes(const MrcHeader& header) {
  if (header.imod_stamp == imod_stamp) return (header.imod_flags & 1) == 0;
  return header.dmin >= 0 && header.dmax > INT8_MAX && header.dmax <= UINT8_MAX;
}

/// How many voxels the unit cell has along x, y and z. Nothing unless those are whole numbers.
std::optional<std::array<std::int32_t, 3>> sampling_of(const MrcFields::Crystal& crystal,
                                                       const std::array<double, 3>& voxel) {
  std::array<std::int32_t, 3> sampling{};
  for (std::size_t i = 0; i < sampling.size(); ++i) {
    const double count = crystal.cell.at(i) / voxel.at(i);
    if (!(count > 0.5 && count < INT32_MAX && std::abs(count - std::round(count)) < 1e-3))
      return std::nullopt;
    sampling.at(i) = static_cast<std::int32_t>(std::lround(count));
  }
  return sampling;
}

/// MRC has neither rotations nor reversed axes, so a flipped array keeps its box.
void set_origin(MrcHeader& header, const Shape& box, Orientation orientation,
                const std::array<double, 3>& voxel, bool prefers_start) {
  auto& [origin, directions, world] = orientation;
  for (std::size_t slot = 0; slot < 3; ++slot) {
    const std::size_t i = header.map_crs.at(slot) - 1;
    if (directions.at(i).at(i) >= 0) continue;
    for (std::size_t row = 0; row < 3; ++row) {
      origin.at(row) += directions.at(i).at(row) * voxel.at(i) * static_cast<double>(box[slot] - 1);
      directions.at(i).at(row) *= -1;
    }
  }
  for (std::size_t i = 0; i < 3; ++i) {
    const auto& a = directions.at((i + 1) % 3);
    const auto& b = directions.at((i + 2) % 3);
    const auto dot = [](const auto& u, const auto& v) {
      return std::inner_product(u.begin(), u.end(), v.begin(), 0.0);
    };
    const double angle = std::acos(dot(a, b) / std::sqrt(dot(a, a) * dot(b, b))) / degree;
    if (std::abs(angle - 90) > 1e-3) header.cellb.at(i) = static_cast<float>(angle);
  }
  // The cell's directions make a triangular system.
  const auto cell = cell_directions(header.cellb);
  std::array<double, 3> start{};
  Orientation::Vector rest = origin;
  for (std::size_t i = 3; i-- > 0;) {
    start.at(i) = std::round(rest.at(i) / cell.at(i).at(i) / voxel.at(i));
    for (std::size_t row = 0; row < 3; ++row)
      rest.at(row) -= start.at(i) * voxel.at(i) * cell.at(i).at(row);
    prefers_start = prefers_start && std::abs(rest.at(i)) < 1e-3 * voxel.at(i) &&
                    std::abs(start.at(i)) < INT32_MAX;
  }
  for (std::size_t i = 0; i < 3; ++i) {
    if (prefers_start)
      header.nstart.at(i) = static_cast<std::int32_t>(start.at(header.map_crs.at(i) - 1));
    if (!prefers_start) header.origin.at(i) = static_cast<float>(origin.at(i));
  }
}

}  // namespace

MrcLayout parse_mrc_header(
    const std::function<std::string(std::size_t offset, std::size_t count)>& bytes,
    bool names_stack) {
  MrcHeader header{};
  const std::string start = bytes(0, sizeof(header));
  if (start.size() < sizeof(header))
    throw UsageError("it is truncated within its header; copy or save it again");
  std::memcpy(&header, start.data(), sizeof(header));
  const std::endian order = order_of(start);
  to_native_order(std::as_writable_bytes(std::span(&header, 1)).first(offsetof(MrcHeader, labels)),
                  4, order);
  // These two words are no numbers of four bytes.
  start.copy(header.exttyp.data(), sizeof(header.exttyp), offsetof(MrcHeader, exttyp));
  if (order != std::endian::native) std::ranges::reverse(header.record_layout);

  const auto mode = std::ranges::find(mrc_modes, header.mode, &MrcMode::code);
  if (mode == mrc_modes.end() || std::ranges::min(header.n) < 1 || header.nsymbt < 0) {
    throw UsageError(fmt::format(
        "it is not an MRC file, or has a mode that ndcl does not read ({}); save it as float32",
        header.mode));
  }
  if (header.nsymbt > max_extended_bytes)
    throw UsageError("its extended header is longer than 256 MiB");
  MrcFields fields = fields_in(header);
  read_extended(fields, header, bytes(sizeof(header), header.nsymbt), order);
  const bool is_stack = is_image_stack(header, fields, names_stack);
  MrcLayout layout{{{header.n[0], header.n[1], header.n[2]}, mode->dtype},
                   mode->packing,
                   order,
                   sizeof(header) + header.nsymbt,
                   geometry_in(header, std::move(fields), is_stack)};
  if (header.mode == 0 && has_unsigned_bytes(header)) layout.spec.dtype = DType::uint8;
  if (const std::int32_t depth = header.m[2];
      header.ispg >= first_volume_stack && depth > 0 && header.n[2] % depth == 0) {
    layout.spec.shape = layout.spec.shape.with(2, depth).with(3, header.n[2] / depth);
    layout.geometry.axes.push_back(Axis::time);
  }
  if (is_stack && header.n[2] == 1) layout.spec.shape = {header.n[0], header.n[1]};
  return layout;
}

MrcStart make_mrc_header(const ArraySpec& stored, Geometry geometry, bool is_stack, bool is_ccp4) {
  const auto& [shape, dtype] = stored;
  const bool has_unit = geometry.space_unit != SpaceUnit::unknown;
  if (has_unit) change_unit(geometry, SpaceUnit::angstrom);
  const MrcFields fields = detail::Fields::of(geometry).mrc.value_or(MrcFields{is_ccp4});
  MrcHeader header{};
  header.mode = std::ranges::find(mrc_modes, dtype, &MrcMode::dtype)->code;
  std::ranges::transform(std::span(geometry.axes).first(3), header.map_crs.begin(),
                         [](Axis axis) { return is_spatial(axis) ? static_cast<int>(axis) : 3; });
  if (!std::ranges::is_permutation(header.map_crs, std::array{1, 2, 3})) header.map_crs = {1, 2, 3};
  std::array<double, 3> voxel{};
  for (std::size_t slot = 0; slot < 3; ++slot) {
    const std::size_t i = header.map_crs.at(slot) - 1;
    header.n.at(slot) = static_cast<std::int32_t>(shape[slot]);
    header.m.at(i) = is_stack && slot == 2 ? 1 : header.n.at(slot);
    const Axis name = geometry.axes[slot];
    if (has_unit && name != Axis::time) voxel.at(i) = known_spacing(geometry, slot).value_or(0);
    if (is_stack && slot == 2 && !is_spatial(name)) voxel.at(i) = fields.stack_depth;
  }
  header.n[2] *= static_cast<std::int32_t>(shape[3]);
  const auto sampling =
      is_stack || shape[3] > 1 ? std::nullopt : sampling_of(fields.crystal, voxel);
  if (sampling) header.m = *sampling;
  header.ispg = is_stack       ? 0
                : sampling     ? fields.crystal.space_group
                : shape[3] > 1 ? first_volume_stack
                               : 1;
  for (std::size_t i = 0; i < voxel.size(); ++i) {
    header.cella.at(i) = static_cast<float>(voxel.at(i) * header.m.at(i));
    if (voxel.at(i) == 0) voxel.at(i) = 1;
  }
  header.cellb = {90, 90, 90};
  if (geometry.orientation)
    set_origin(header, shape, *geometry.orientation, voxel, fields.has_start);
  header.dmax = -1;
  header.dmean = -2;
  header.rms = -1;
  header.nversion = 20140;
  header.map = {'M', 'A', 'P', ' '};
  header.machst = {0x44, 0x44, 0, 0};
  for (const std::string& label : fields.labels)
    std::ranges::copy(label, header.labels.at(header.nlabl++).begin());

  std::string extended = write_extended(header, fields, geometry.axes[2]);
  return {header, std::move(extended)};
}

}  // namespace ndcl
