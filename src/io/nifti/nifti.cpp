// NIfTI-1 and -2, in one file or a pair, gzipped or not, and Analyze 7.5.

#include <fmt/format.h>

#include <memory>

#include "core/promotion.hpp"
#include "core/text.hpp"
#include "data/axes.hpp"
#include "io/elements.hpp"
#include "io/formats.hpp"
#include "io/gzip_file.hpp"
#include "io/location.hpp"
#include "io/nifti/header.hpp"
#include "ndcl/core/path.hpp"

namespace ndcl {
namespace {

/// The stored components lie at the end of `bytes`.
void scale(std::span<std::byte> bytes, const NiftiHeader& header, DType result) {
  dispatch(real_of(header.stored.dtype), [&]<class Stored>(Stored /*unused*/) {
    if constexpr (std::is_arithmetic_v<Stored>) {
      const auto scaled = [&](Stored value, std::size_t /*index*/) {
        return static_cast<double>(value) * header.slope + header.intercept;
      };
      if (real_of(result) == DType::float64) return widen_in_place<Stored>(bytes, scaled);
      widen_in_place<Stored>(bytes, [&](Stored value, std::size_t index) {
        return static_cast<float>(scaled(value, index));
      });
    }
  });
}

/// Slices with a known distance make a volume, unless each is one already.
std::vector<Axis> roles_in_file(const Shape& shape, const Geometry& geometry) {
  std::vector<Axis> axes = geometry.axes;
  if (geometry.spacing.empty() || shape[find_axis(axes, Axis::slice).value_or(no_axis)] == 1 ||
      shape[find_axis(axes, Axis::z).value_or(no_axis)] > 1)
    return axes;
  for (Axis& name : axes) {
    if (name == Axis::z || name == Axis::slice) name = name == Axis::z ? Axis::slice : Axis::z;
  }
  return axes;
}

/// What precedes the values, and their order.
struct NiftiStart {
  std::string header;
  AxisOrder order;
};

NiftiStart start_nifti(const SaveRequest& request) {
  const ArraySpec& spec = request.array.spec();
  const Geometry& geometry = request.geometry;
  const std::optional<NiftiFields>& fields = detail::Fields::of(geometry).nifti;
  const std::size_t channel = find_axis(geometry.axes, Axis::channel).value_or(no_axis);
  const bool is_rgb = fields && fields->is_rgb && spec.dtype == DType::uint8 &&
                      (spec.shape[channel] == 3 || spec.shape[channel] == 4);
  const Shape voxels = is_rgb ? spec.shape.with(channel, 1) : spec.shape;
  auto order = order_by_role(voxels, roles_in_file(voxels, geometry), nifti_roles());
  if (!order || request.array.count() == 0)
    request.refuse("NIfTI holds up to 7 axes, none of them empty", "use .mat or .npy");
  NiftiStart start{format_nifti_header(spec, geometry, *order, is_rgb ? spec.shape[channel] : 1),
                   *order};
  if (is_rgb) start.order.insert(start.order.begin(), channel);
  return start;
}

/// The pair's other file has the letter case of the one that is named, and may be gzipped or not.
std::filesystem::path pair_member(const std::filesystem::path& path, std::string_view lower,
                                  std::string_view upper) {
  std::filesystem::path member = path;
  if (to_lower(text_of(member.extension())) == ".gz") member.replace_extension();
  const std::string own = text_of(member.extension());
  if (to_lower(own) == lower) return path;
  member.replace_extension(path_of(own == to_lower(own) ? lower : upper));
  std::filesystem::path gzipped = path_of(text_of(member) + ".gz");
  if (!exists(member) && exists(gzipped)) return gzipped;
  if (!exists(member)) {
    refuse_read(path, fmt::format("the other file of its pair, '{}', is missing{}", text_of(member),
                                  lower == ".hdr" ? "; a raw file needs its layout" : ""));
  }
  return member;
}

NiftiHeader read_header(GzipFile& file) {
  return parse_nifti_header(
      [&](std::size_t offset, std::size_t count) { return file.text(offset, count); });
}

StoredArray open_values(const std::shared_ptr<GzipFile>& file, const NiftiHeader& header) {
  const ArraySpec& stored = header.stored;
  file->require(header.offset + stored.bytes());
  const bool is_scaled = header.slope != 1 || header.intercept != 0;
  const ArraySpec spec{stored.shape, is_scaled ? averaging_type(stored.dtype) : stored.dtype};
  const auto read = [=](std::size_t first, std::span<std::byte> bytes) {
    const DType dtype = header.stored.dtype;
    const std::span<std::byte> own =
        bytes.last(bytes.size() / size_of(spec.dtype) * size_of(dtype));
    file->read(header.offset + first * size_of(dtype), own);
    to_native_order(own, size_of(real_of(dtype)), header.order);
    if (is_scaled) scale(bytes, header, spec.dtype);
  };
  AxisOrder order(header.is_rgb ? spec.shape.rank() : 0);
  for (std::size_t slot = 0; slot < order.size(); ++slot)
    order[slot] = (slot + order.size() - 1) % order.size();
  return {header.version == 0
              ? "Analyze 7.5"
              : fmt::format("NIfTI-{}{}", header.version, header.is_pair ? " pair" : ""),
          spec,
          header.geometry,
          {},
          reading_ranges(spec, order, read),
          order};
}

}  // namespace

StoredArray open_nifti(const std::filesystem::path& path) {
  const auto file = std::make_shared<GzipFile>(path);
  const NiftiHeader header = read_header(*file);
  if (header.is_pair)
    refuse_read(path,
                "it is the header of an Analyze or NIfTI pair; name it .hdr, beside its .img");
  return open_values(file, header);
}

StoredArray open_nifti_pair(const std::filesystem::path& path) {
  GzipFile file(pair_member(path, ".hdr", ".HDR"));
  const NiftiHeader header = read_header(file);
  if (!header.is_pair) refuse_read(path, "its header is that of a single file; name that .nii");
  return open_values(std::make_shared<GzipFile>(pair_member(path, ".img", ".IMG")), header);
}

Blank begin_nifti(const SaveRequest& request) {
  const auto [header, order] = start_nifti(request);
  Blank blank = Blank::with_header(request.path, header, request.array.bytes());
  blank.room.order = order;
  return blank;
}

void pack_nifti(const SaveRequest& request, const PartReader& values) {
  const NiftiStart start = start_nifti(request);
  OutputFile file(request.path);
  file.append_deflated(Wrapper::gzip, [&](const Sink& sink) {
    sink(bytes_of(start.header));
    request.read_in_order(start.order, values, sink);
  });
  file.commit();
}

}  // namespace ndcl
